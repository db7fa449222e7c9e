"""The contract of a method. Commands, pages, figures and files go through it, and so work with any method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from faceviz.engine.arrays import Arrays, Floats, Ints, Pixels
from faceviz.engine.evaluation.pose_protocol import PhotoTable, TrialPairs
from faceviz.engine.evaluation.verdict import Judgement, MethodScore
from faceviz.engine.faces.crops import Crop, CropKind, Crops
from faceviz.engine.faces.face import Face
from faceviz.engine.methods.setting import Setting
from faceviz.engine.schemas import Json
from faceviz.errors import InputError
from faceviz.pools.tasks import OnFraction

Trained = TypeVar("Trained")
Description = TypeVar("Description")
# A callback for training curves. It gets a curve's name, and the log likelihoods so far.
OnCurve: TypeAlias = Callable[[str, tuple[float, ...]], object]


class Cropped(Protocol):
    """What a method sees of one photo. `pose` is its yaw in degrees. A row of embeddings has a `vector` instead."""

    @property
    def crops(self) -> Crops: ...
    @property
    def face(self) -> Face | None: ...
    @property
    def pose(self) -> float: ...
    @property
    def vector(self) -> Floats | None: ...


class CroppedFace(NamedTuple):
    """`described` has other methods' descriptions of this face, for a method that builds on them."""

    crops: Crops
    face: Face | None = None
    vector: Floats | None = None
    described: Mapping[str, Any] | None = None

    @property
    def pose(self) -> float:
        return self.face.yaw if self.face else 0.0


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """What a method trains on. `table` has a row for each of the `faces`, and the model must serve all `poses`."""

    faces: Sequence[Cropped]
    table: PhotoTable
    poses: Sequence[float]
    settings: Any
    on_curve: OnCurve | None = None

    @property
    def people(self) -> Ints:
        """The number of each face's person."""
        return self.table.person


@dataclass(frozen=True)
class Plan(Generic[Trained]):
    """Tasks that may run side by side, each with its relative cost, and how their results become the trained method."""

    tasks: Sequence[tuple[Callable[[OnFraction], Any], float]]
    finish: Callable[[list[Any]], Trained] = lambda results: results[0]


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


class Explanation:
    """A score, taken apart.

    `by_region` has a map (rows, columns) over the method's first crop for each gallery photo, and then for the probe.
    Each cell is its share of the score, and what they all leave over is shown as a constant.
    `terms` are other shares of the score, by their titles.
    """

    # The terms that have maps of their own.
    mapped_terms: tuple[str, ...] = ()

    def __init__(self, by_region: ArrayLike, terms: Mapping[str, float] | None = None) -> None:
        self._by_region, self._terms = by_region, terms or {}

    @cached_property
    def by_region(self) -> Floats:
        return np.array(self._by_region, float)

    @cached_property
    def terms(self) -> dict[str, float]:
        return {title: float(share) for title, share in self._terms.items()}

    @property
    def map_shape(self) -> tuple[int, ...]:
        return self.by_region.shape[1:]

    def maps_of(self, term: str) -> Floats:
        """Maps like `by_region` that sum to one of the `mapped_terms`. Any other term gets `by_region` itself."""
        return self.by_region

    @property
    def by_term(self) -> dict[str, Floats]:
        return {term: self.maps_of(term) for term in self.mapped_terms}


@dataclass(frozen=True, eq=False)
class ExplainedScore:
    """A pair's score with its explanation and its verdict: what pages, figures and checks draw.

    `galleries` and `probe` are the method's descriptions, and `crops` those faces' crops, the probe's last. A subclass
    may add variants of the score. "both" is the score itself.
    """

    method: "Method[Any, Any]"
    trained: Any
    galleries: Sequence[Any]
    probe: Any
    crops: Sequence[Crops]
    judgement: Judgement = field(default_factory=Judgement)

    @property
    def kin_means(self) -> str:
        """What `kin` shows, in a sentence. Empty if the method cannot link a cell with the other face."""
        return ""

    def kin(self, side: int, cell: int) -> Floats:
        """How alike, from 0 to 1, each cell of the other face is to a cell of the gallery (side 0) or the probe."""
        raise NotImplementedError

    @property
    def caveat(self) -> str:
        """Why its maps are only approximate, if they are."""
        return ""

    @property
    def canvas(self) -> CropKind:
        """The crop that its maps lie on."""
        return self.method.crops_of(self.trained)[0]

    def picture(self, face: int) -> Pixels:
        return self.canvas.without_border(self.crops[face][self.canvas])

    def judged(self, variant: str = "both") -> MethodScore:
        return self._judged

    def explanation(self, variant: str = "both") -> Explanation:
        return self._explanation

    @property
    def impostor_terms(self) -> dict[str, float]:
        """The terms of the average reference impostor, where they are known."""
        return {}

    def as_json(self) -> dict[str, Any]:
        shares = self.explanation()
        regions = shares.by_region
        found = {
            "terms": shares.terms | {"constant": shares.terms.get("constant", 0.0)},
            "approximate": bool(self.caveat),
        }
        found |= {"by_region": regions.ravel().tolist(), "region_shape": regions.shape}
        by_term = {term: maps.ravel().tolist() for term, maps in shares.by_term.items()}
        return found | ({"by_term": by_term} if by_term else {})

    @cached_property
    def _judged(self) -> MethodScore:
        return judged_scores(self.method, self.trained, self.galleries, self.probe, self.judgement)[self.method.key]

    @cached_property
    def _explanation(self) -> Explanation:
        made = self.method.explain(self.trained, self.galleries, self.probe)
        if made.by_region.ndim != 3 or len(made.by_region) != len(self.crops):
            raise InputError(
                f"{self.method.key}: its maps have the shape {made.by_region.shape}. "
                f"Let `explain` give {len(self.crops)} of equal size: one for each gallery photo, then the probe's."
            )
        terms = made.terms or {"cells": float(made.by_region.sum())}
        left_over = self._judged.score - sum(terms.values())
        is_whole = abs(left_over) <= 1e-6 * sum(map(abs, terms.values()))
        return Explanation(
            made.by_region, terms if is_whole else {**terms, "constant": terms.get("constant", 0.0) + left_over}
        )


class Method(Generic[Trained, Description]):
    """A way to score pairs of faces. A subclass needs a `key`, a `title`, `describe` and `score`.

    It may also `train`, `explain` its score, and have `crops`, `settings` and a `fingerprint` of its own. The rest has
    defaults that build on these, and is for the built-in methods.
    """

    key: ClassVar[str]
    title: ClassVar[str]
    meaning: ClassVar[str] = ""
    crops: ClassVar[Sequence[CropKind]] = (Crop(),)
    settings: ClassVar[Sequence[Setting]] = ()
    # The share of the score at which a map's colour scale ends. With None, it ends at the pair's largest cell.
    cell_reach: ClassVar[float | None] = None

    def describe(self, trained: Trained, face: Cropped) -> Description:
        """All that scoring needs of one photo: an array whose shape is the same for every photo."""
        raise NotImplementedError

    def score(self, trained: Trained, galleries: Sequence[Description], probe: Description) -> float | dict[str, float]:
        """How alike a probe is to one person's photos. A method with several `labels` gives a score for each."""
        raise NotImplementedError

    def train(self, data: TrainingSet) -> Trained:
        """Learn from the data, and return arrays or numbers by name. They are saved, and passed in as `trained`."""
        return cast(Trained, {})

    def explain(self, trained: Trained, galleries: Sequence[Description], probe: Description) -> Explanation:
        raise NotImplementedError

    def fingerprint(self) -> str:
        """A text that changes when its scores would change with no change of code: a digest of its weights, say."""
        return ""

    # How it is shown and chosen.

    style: ClassVar[Style | None] = None
    decimals: ClassVar[int] = 3
    is_optional: ClassVar[bool] = True
    for_embeddings: ClassVar[bool] = False
    # One that the user brings to a finished model is never trained, and shows only where a model has it.
    is_brought: ClassVar[bool] = False
    # One that learns from nobody can be evaluated on anyone.
    learns_from_people: ClassVar[bool] = True
    explained_as: ClassVar[type[ExplainedScore]] = ExplainedScore

    @property
    def labels(self) -> Sequence[Label]:
        return [Label(self.key, self.title, self.key, self.meaning, self.style)]

    @property
    def switch(self) -> Setting:
        """The setting that turns an optional method's training on and off."""
        return Setting(
            self.key, True, f"Train {self.title}" + f", {self.meaning}" * bool(self.meaning), title=self.title
        )

    @property
    def has_map(self) -> bool:
        return type(self).explain is not Method.explain

    def crops_of(self, trained: Trained) -> Sequence[CropKind]:
        """The crops that it needs once it is trained. Its maps lie on the first."""
        return self.crops

    def control_weight(self, trained: Trained) -> float | None:
        """How much of the upside-down control's discount its score bears, if it has references of adjusted scores.

        With None, `same` is withheld from it wherever the control withholds it.
        """
        return None

    def embedding(self, description: Description) -> Floats | None:
        """The vector that it scores a face by, if it has one that means anything by itself."""
        return None

    # How it is trained and stored.

    # The methods that it uses. They come before it, and a model has it only with them.
    builds_on: ClassVar[tuple[str, ...]] = ()
    # The settings that only `with_settings` reads, so that a sweep of them trains once.
    scoring_settings: ClassVar[tuple[str, ...]] = ()

    def plan(self, data: TrainingSet) -> Plan[Trained] | None:
        """The training tasks. None leaves the method out of a model, as when the set is too small for it."""
        return Plan([(partial(_train, self, data), len(data.faces))])

    def with_settings(self, trained: Trained, data: TrainingSet) -> Trained:
        return trained

    def to_stored(self, trained: Trained) -> tuple[Json, Arrays]:
        """The method's entry in a model file's manifest, and its arrays."""
        return {}, cast(Arrays, trained)

    def from_stored(self, entry: Json, arrays: Arrays) -> Trained:
        """The inverse of `to_stored`, which also gets what each method that it `builds_on` has learned.

        Damage is raised as one of `MISSHAPEN`.
        """
        return cast(Trained, arrays)

    def check_stored(self, trained: Trained) -> None:
        """Make slower checks of a file from elsewhere. The built-in models are spared these."""

    def sample_score(self, trained: Trained) -> float:
        """The score of two made-up faces. A model keeps it, to tell later whether the method still scores alike."""
        random, sides = np.random.default_rng(0), []
        for _ in range(2):
            shapes = {kind: (*kind.shape, *[3] * kind.colour) for kind in self.crops_of(trained)}
            crops = {kind: (255 * random.random(shape)).astype(np.uint8) for kind, shape in shapes.items()}
            sides.append(self.describe(trained, CroppedFace(crops)))
        return float(np.nan_to_num(cast(float, self.score(trained, sides[:1], sides[1]))))

    # Fast paths, which give what `score` gives.

    def while_dragging(self, trained: Trained) -> Trained:
        """A quicker, perhaps less exact form of `trained`, for scoring while the user drags a point."""
        return trained

    def template(self, trained: Trained, description: Description) -> Floats:
        """What a search keeps of a gallery photo."""
        return np.asarray(description)

    def score_templates(
        self, trained: Trained, templates: Any, probe: Description, on_fraction: OnFraction
    ) -> dict[str, Floats]:
        """A search's scores (galleries,), by label."""
        return {self.key: np.array([self.score(trained, [each], probe) for each in templates], float)}

    def score_trials(
        self,
        trained: Trained,
        faces: Sequence[Cropped],
        pairs: TrialPairs,
        in_full: Ints,
        on_fraction: OnFraction,
        known: Mapping[str, Floats],
    ) -> dict[str, Floats]:
        """A study's scores (trials,) by label, or NaN. Variants of a score are needed only for the trials `in_full`.

        `known` has the scores of the methods before it.
        """
        photos, described = np.union1d(pairs.gallery, pairs.probe).tolist(), {}
        for done, photo in enumerate(photos):
            on_fraction(done / len(photos))
            described[photo] = self.describe(trained, faces[photo])
        trials = zip(pairs.gallery.tolist(), pairs.probe.tolist(), strict=True)
        return {self.key: np.array([self.score(trained, [described[a]], described[b]) for a, b in trials], float)}


def scores_by_label(method: Method[Any, Any], trained: Any, galleries: Sequence[Any], probe: Any) -> dict[str, float]:
    found = method.score(trained, galleries, probe)
    scores = found if isinstance(found, dict) else {method.key: float(found)}
    if not np.isfinite(list(scores.values())).all():
        raise InputError(f"{method.key}: gives no finite score for these photos. Mend the method, or leave it out.")
    return scores


def judged_scores(
    method: Method[Any, Any], trained: Any, galleries: Sequence[Any], probe: Any, judgement: Judgement
) -> dict[str, MethodScore]:
    """A pair's scores with their verdicts. References are for one gallery photo, so several are also scored singly."""
    singles = judgement.photos if galleries[1:] else ()
    singly = [scores_by_label(method, trained, [galleries[photo]], probe) for photo in singles]
    return judgement.of_each(scores_by_label(method, trained, galleries, probe), singly)


def _train(method: Method[Any, Any], data: TrainingSet, on_fraction: OnFraction) -> Arrays:
    trained = {name: np.asarray(value) for name, value in method.train(data).items()}
    if odd := [name for name, array in trained.items() if array.dtype.kind not in "biuf"]:
        raise InputError(f"{method.key}: {odd[0]!r} cannot go in a model file. Let `train` give arrays of numbers.")
    return trained
