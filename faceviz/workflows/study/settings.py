"""All that the user chooses in a study, as frozen values that a workspace or a recipe can hold."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from faceviz.engine.free_parts.fitting import AdaptationRecipe
from faceviz.engine.free_parts.patches import PatchRecipe
from faceviz.engine.free_parts.worlds import Recipe
from faceviz.engine.joint_bayes.descriptors import DESCRIPTORS
from faceviz.engine.schemas import checked_settings
from faceviz.errors import InputError
from faceviz.storage.chosen_columns import Columns


class ProtocolEntry(NamedTuple):
    """`implementation` is "module:Class" in `protocols`. `only` lists the settings it obeys, if not all."""

    title: str
    short_title: str
    implementation: str
    only: tuple[str, ...] = ()
    takes_corrections: bool = True


_SCORE_FILE = ProtocolEntry("A score file", "scores", "score_file:ScoreFile", ("seed", "group_by"), False)
PROTOCOLS = {
    "auto": ProtocolEntry("The set's own", "the set's own", "poses:Poses"),
    "halves": ProtocolEntry("Halves, swapped", "halves", "poses:Poses"),
    "paper": ProtocolEntry("The paper's 90/90/20, swapped", "90/90/20", "poses:Poses"),
    "pairs": ProtocolEntry("Listed pairs", "listed pairs", "listed_pairs:ListedPairs", ("experiment", "seed"), False),
}
EXPERIMENT_KEYS = ("fusion", "initialisation", "matrices", "baselines", "fisher")
ORACLES = {
    "auto": "The set's spare photos, if it has any",
    "second": "Set a second photo aside at each pose",
    "leaky": "The genuine probe itself (leaky)",
}
GROUPING = ("pool_sides", "bands", "group_by")
# The least and the most of each number.
RANGES: dict[str, tuple[float, float]] = {
    "patch_size": (4, 48),
    "overlap": (0.0, 0.9),
    "coefficients": (1, 256),
    "components": (1, 512),
    "relevance": (0.0, 10_000.0),
    "dimensions": (1, 2000),
    "impostors": (1, 1_000_000),
    "seed": (0, 2**32 - 1),
}


@dataclass(frozen=True)
class Settings:
    """With no descriptors no Joint Bayesian system is trained. A probe meets at most `impostors` other people.

    The `GROUPING` settings only sort the scored trials: each probe goes to the nearest of any `bands`.
    """

    patch_size: int = 16
    overlap: float = 0.75
    coefficients: int = 35
    components: int = 32
    relevance: float = 16.0
    weighted_adaptation: bool = False
    t_norm: bool = False
    descriptors: tuple[str, ...] = ("sift", "lbp", "le")
    dimensions: int = 300
    cross_pose: bool = True
    tuned: bool = True
    protocol: str = "auto"
    oracle: str = "auto"
    impostors: int = 100
    seed: int = 0
    experiment: str = "fusion"
    fisher: bool = True
    pool_sides: bool = False
    bands: tuple[float, ...] = ()
    group_by: str = ""

    def __post_init__(self) -> None:
        for name, (least, most) in RANGES.items():
            value, whole = getattr(self, name), isinstance(least, int)
            if not isinstance(value, int if whole else int | float) or not least <= value <= most:
                kind = "a whole number" if whole else "a number"
                raise InputError(f"{name.replace('_', ' ')} {value}: give {kind} from {least} to {most}.")
        if self.coefficients > self.patch_size**2:
            raise InputError(
                f"coefficients {self.coefficients}: a patch of size {self.patch_size} has only {self.patch_size**2}. "
                "Keep fewer, or use larger patches."
            )
        if not all(isinstance(band, int | float) and 0 <= band <= 180 for band in self.bands):
            raise InputError(f"bands {', '.join(map(str, self.bands))}: give yaws from 0 to 180, such as 0,45,90.")
        if not isinstance(self.group_by, str):
            raise InputError(f"group by {self.group_by}: give the name of a column.")
        choices = [("protocol", self.protocol, list(PROTOCOLS)), ("oracle", self.oracle, list(ORACLES))]
        choices.append(("experiment", self.experiment, list(EXPERIMENT_KEYS)))
        for name, chosen, known in choices + [("descriptor", key, list(DESCRIPTORS)) for key in self.descriptors]:
            if chosen not in known:
                raise InputError(f"{name} {chosen}: is not known. Choose from {', '.join(known)}.")

    @property
    def recipe(self) -> Recipe:
        stride = max(round(self.patch_size * (1 - self.overlap)), 1)
        return Recipe(
            patches=PatchRecipe(self.patch_size, stride, self.coefficients),
            adaptation=AdaptationRecipe(float(self.relevance), weighted=self.weighted_adaptation),
        )

    @property
    def for_training(self) -> "Settings":
        """The settings that only choose people or trials are put back to their defaults."""
        return self.taking(Settings(), "protocol", "oracle", "impostors", *GROUPING)

    def taking(self, other: "Settings", *names: str) -> "Settings":
        """These settings, with the named ones as the other has them."""
        return replace(self, **{name: getattr(other, name) for name in names})

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, entry: dict[str, Any]) -> "Settings":
        return checked_settings(entry, cls)


def numbers_in(text: str, name: str) -> tuple[float, ...]:
    """A typed list such as "4, 8, 16". Whole numbers come as integers."""
    try:
        values = [float(word) for word in re.split(r"[,;\s°]+", text) if word]
    except ValueError as error:
        raise InputError(f"{name} {text}: give numbers with commas between them, such as 0,45,90.") from error
    return tuple(dict.fromkeys(int(value) if value.is_integer() else value for value in values))


@dataclass(frozen=True)
class Study:
    """`source` is a data set or, with `is_scores`, another system's score file.

    `companion` is the labels of a file of embeddings, or the impostor list beside a genuine list. `distances` flips
    scores that are low for one person. `model` is evaluated as it is, in place of training a model in each fold.
    `pair_list` takes the place of the set's `pairs.txt`, or is the trial list of score files. Other systems' files are
    `companion` and then `more_scores`. `columns` and `label_column` correct how they, or embeddings, are read.
    """

    source: Path | None = None
    is_scores: bool = False
    companion: Path | None = None
    distances: bool = False
    model: str | None = None
    settings: Settings = field(default_factory=Settings)
    pair_list: Path | None = None
    more_scores: tuple[Path, ...] = ()
    columns: tuple[str, ...] = ()
    label_column: str | None = None

    @property
    def chosen_columns(self) -> Columns:
        return Columns(self.columns, self.label_column, self.settings.group_by if self.is_scores else "")

    @property
    def score_files(self) -> tuple[Path, ...]:
        return tuple(filter(None, (self.source, self.companion, *self.more_scores)))

    def inputs(self) -> Iterator[Path | None]:
        """Every file that it reads, so that no output replaces one."""
        from faceviz.storage.data_sets.reading import files_of
        from faceviz.storage.models import files_in_use

        yield from (*self.score_files, self.pair_list, *files_in_use(self.model))
        if self.source and not self.is_scores:
            yield from files_of(self.source, self.companion)

    @property
    def protocol(self) -> ProtocolEntry:
        return _SCORE_FILE if self.is_scores else PROTOCOLS[self.settings.protocol]
