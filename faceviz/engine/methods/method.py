"""What a method declares. Panels, flags, tables, figures and files iterate over methods, and name none."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np

from faceviz.engine.arrays import Arrays, Floats, Ints, Pixels
from faceviz.engine.crops import CropKind, Crops, cut
from faceviz.engine.evaluation.pose_protocol import PhotoTable, TrialPairs
from faceviz.engine.evaluation.verdict import Judgement, MethodScore
from faceviz.engine.faces.alignment import CropRecipe
from faceviz.engine.faces.face import Face
from faceviz.engine.schemas import Json
from faceviz.pools.tasks import OnFraction

Trained = TypeVar("Trained")
Description = TypeVar("Description")
# It gets a curve's name, and the log likelihoods so far.
OnCurve: TypeAlias = Callable[[str, tuple[float, ...]], object]


class Style(NamedTuple):
    """A score's look. `colour` is a name in the palette, `marker` a matplotlib letter, and `dashes` are for print."""

    colour: str
    marker: str = "o"
    dashes: tuple[float, ...] = ()
    hollow: bool = False


@dataclass(frozen=True)
class Label:
    """One score that a `method` gives. `rule` is the patch rule behind it, if one is."""

    key: str
    title: str
    method: str
    meaning: str = ""
    style: Style | None = None
    rule: str = ""
    needs_oracle: bool = False


class Switch(NamedTuple):
    """The study's `setting` that turns a method's training on and off."""

    setting: str
    title: str
    tip: str


class Cropped(Protocol):
    @property
    def pose(self) -> float: ...
    @property
    def face(self) -> Face | None: ...
    @property
    def crops(self) -> Crops: ...


class Explanation(Protocol):
    @property
    def method(self) -> MethodScore: ...

    def as_json(self) -> dict[str, Any]: ...


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """What a method trains on. `table` has a row for each of the `faces`, and the model must serve all `poses`."""

    faces: Sequence[Cropped]
    table: PhotoTable
    poses: Sequence[float]
    settings: Any
    on_curve: OnCurve | None = None


@dataclass(frozen=True)
class Plan(Generic[Trained]):
    """Tasks that may run side by side, each with its relative cost, and how their results become the trained method."""

    tasks: Sequence[tuple[Callable[[OnFraction], Any], float]]
    finish: Callable[[list[Any]], Trained] = lambda results: results[0]


class Method(Generic[Trained, Description]):
    """A way to score pairs. A subclass needs a key, a title, `train`, `describe`, `score_matrix`, `members` and `read`.

    The other methods have defaults that build on those, and are overridden for speed or for more detail.
    """

    key: ClassVar[str]
    title: ClassVar[str]
    meaning: ClassVar[str] = ""
    style: ClassVar[Style | None] = None
    # The crops that it needs of each photo of a study, by a name of their own.
    crops: ClassVar[Mapping[str, CropKind]] = {"published": CropRecipe()}
    switch: ClassVar[Switch | None] = None
    # The settings that training reads, or None for any. A study trains it again only when one of them changes.
    trains_on: ClassVar[tuple[str, ...] | None] = None
    # The settings that `with_settings` applies afterwards.
    scores_on: ClassVar[tuple[str, ...]] = ()

    @property
    def labels(self) -> Sequence[Label]:
        return [Label(self.key, self.title, self.key, self.meaning, self.style)]

    def train(self, data: TrainingSet, on_fraction: OnFraction) -> Trained:
        raise NotImplementedError

    def describe(self, trained: Trained, crops: Crops, face: Face) -> Description:
        """All that scoring needs of one photo."""
        raise NotImplementedError

    def score_matrix(self, trained: Trained, galleries: Sequence[Description], probes: Sequence[Description]) -> Floats:
        """The scores (galleries, probes), which are higher for one person."""
        raise NotImplementedError

    def members(self, trained: Trained) -> tuple[Json, Arrays]:
        """The method's entry in a model file's manifest, and its arrays."""
        raise NotImplementedError

    def read(self, entry: Json, arrays: Arrays) -> Trained:
        """The inverse of `members`. Damage is raised as one of `MISSHAPEN`."""
        raise NotImplementedError

    def try_out(self, trained: Trained) -> None:
        """Further checks of a file from elsewhere, which the built-in models are spared."""

    def plan(self, data: TrainingSet) -> Plan[Trained] | None:
        """The training tasks. None leaves the method out of a model, as when the set is too small for it."""
        return Plan([(partial(self.train, data), len(data.faces))])

    def with_settings(self, trained: Trained, data: TrainingSet) -> Trained:
        """The method as if it had been trained with the data's values of `scores_on`."""
        return trained

    def crop_kinds(self, trained: Trained) -> Sequence[CropKind]:
        return list(self.crops.values())

    def look_at(self, trained: Trained, grey: Pixels, face: Face) -> Description:
        return self.describe(trained, {kind: cut(kind, grey, face) for kind in self.crop_kinds(trained)}, face)

    def score_pair(self, trained: Trained, galleries: Sequence[Description], probe: Description) -> dict[str, float]:
        """The scores by label, of one probe against all the photos of one person."""
        return {self.key: float(self.score_matrix(trained, galleries, [probe]).mean())}

    def template(self, trained: Trained, description: Description) -> Floats:
        """What a search keeps of a gallery photo. Its shape is the same for every photo."""
        return np.asarray(description)

    def score_templates(
        self, trained: Trained, templates: Any, probe: Description, on_fraction: OnFraction
    ) -> dict[str, Floats]:
        """The scores (galleries,) by label that `score_pair` gives, from the stacked templates."""
        return {self.key: self.score_matrix(trained, list(templates), [probe])[:, 0]}

    def explain(
        self, trained: Trained, galleries: Sequence[Description], probe: Description, judgement: Judgement
    ) -> Explanation | None:
        return None

    def score_trials(
        self, trained: Trained, faces: Sequence[Cropped], pairs: TrialPairs, in_full: Ints, on_fraction: OnFraction
    ) -> dict[str, Floats]:
        """The scores (trials,) by label, NaN where one does not apply. Minor scores need only the trials `in_full`."""
        photos, described = np.union1d(pairs.gallery, pairs.probe).tolist(), {}
        for done, photo in enumerate(photos):
            on_fraction(done / len(photos))
            face = faces[photo].face
            assert face
            described[photo] = self.describe(trained, faces[photo].crops, face)
        scores = np.empty(len(pairs.probe))
        for probe in np.unique(pairs.probe).tolist():
            trials = np.flatnonzero(pairs.probe == probe)
            galleries = [described[photo] for photo in pairs.gallery[trials].tolist()]
            scores[trials] = self.score_matrix(trained, galleries, [described[probe]])[:, 0]
        return {self.key: scores}
