"""What a study's steps produce."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.trials import TrialTable
from faceviz.engine.faces.crops import Crops
from faceviz.engine.faces.face import Face
from faceviz.engine.faces.quality import Quality
from faceviz.storage.corrections import Correction
from faceviz.storage.data_sets.entries import DataSet, Entry, Skipped
from faceviz.workflows.study.settings import Study


@dataclass(frozen=True, eq=False)
class Item:
    """A prepared entry of a data set. `digest` is of its content, and `pose` is its yaw after correction and binning.

    `face` has that pose as its yaw. `crops` are all that the methods look at, and `crop` is the first paper's.
    A row of embeddings has `vector` instead. An item with a `fault` is not used, but the user may be able to fix it.
    One of poor `quality` is used, since leaving out hard photos would flatter the figures.
    """

    entry: Entry
    digest: str
    pose: float
    face: Face | None = None
    crop: Floats | None = None
    crops: Crops = field(default_factory=dict)
    vector: Floats | None = None
    rendered: bool = False
    correction: Correction | None = None
    fault: str = ""
    quality: Quality = field(default_factory=Quality)
    yaw: float = 0.0  # Before binning.


@dataclass(frozen=True, eq=False)
class FaceSet:
    """A prepared data set. `skipped` lists all that is not used: files skipped in reading, and items with a fault.

    `finder` names what placed the points, for the recipe. `records` are the cache's entries behind the items.
    `news` are the `warnings` that only report the user's own corrections.
    """

    data: DataSet
    items: tuple[Item, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[str, ...]
    finder: str
    records: Mapping[Path, np.ndarray] = field(default_factory=dict, repr=False)
    news: tuple[str, ...] = ()

    @property
    def usable(self) -> list[Item]:
        return [item for item in self.items if not item.fault]

    @cached_property
    def numbers(self) -> Ints:
        """The place of each usable item among all the items."""
        return np.flatnonzero([not item.fault for item in self.items])

    @property
    def has_photos(self) -> bool:
        return self.data.embeddings is None


class Trained(NamedTuple):
    """The method behind a score, and the most people that any fold trained it on."""

    method: str
    people: int


class Groups(NamedTuple):
    """The trials' groups: `of_trial` indexes `names`, or is -1. If `of_people`, a pair across two groups is in none."""

    column: str
    names: tuple[str, ...]
    of_trial: Ints
    of_people: bool


class Origin(NamedTuple):
    """Where an overlaid score came from. `rows` (trials,) are the trials' numbers there, or -1."""

    evaluation: "Evaluation"
    method: str
    rows: Ints


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A study's scored trials. Their person numbers index `people`, and their photo numbers `faces.items`, if any.

    `method_names` are for display, in order. `poses` are all that the set has, so that one with no trials shows as a
    gap. `fold_models` can be given to `load_model`. `protocol` is a sentence for captions. `digests` are of the inputs.
    The scores in `trained` have had their fold's threshold subtracted, so their accuracy is measured at threshold 0.
    """

    study: Study
    trials: TrialTable
    method_names: Mapping[str, str]
    people: tuple[str, ...] = ()
    poses: tuple[float, ...] = ()
    faces: FaceSet | None = None
    fold_models: tuple[str, ...] = ()
    protocol: str = ""
    warnings: tuple[str, ...] = ()
    digests: Mapping[str, str] = field(default_factory=dict)
    trained: Mapping[str, Trained] = field(default_factory=dict)
    own_rules: tuple[str, ...] = ()  # The keys of the scores that came from the user's code.
    groups: Groups | None = None
    origins: Mapping[str, Origin] = field(default_factory=dict)
    account: str = ""  # How the lines of the score files, or of the list of pairs, were read.

    @property
    def understood(self) -> str:
        """How every input was read."""
        return f"{self.faces.data.understood if self.faces else self.protocol} {self.account}".rstrip()


def content_digest(items: Sequence[Item], with_crops: bool = False) -> str:
    digest = hashlib.sha256()
    for item in items:
        digest.update(repr((item.digest, item.entry.person, item.entry.series, item.entry.spare, item.pose)).encode())
        for crop in item.crops.values() if with_crops else ():
            digest.update(crop.tobytes())
    return digest.hexdigest()
