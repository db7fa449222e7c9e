"""All that the user chooses in a study, as frozen values that a workspace or a recipe can hold."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

from faceviz.engine.methods.registry import METHODS, is_built_in, settings_of
from faceviz.engine.methods.setting import Setting
from faceviz.errors import InputError
from faceviz.storage.tables.chosen_columns import Columns


class ProtocolEntry(NamedTuple):
    """A protocol on offer. `implementation` is "module:Class" in `protocols`; `only` its settings, if not all."""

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
ORACLES = {
    "auto": "The set's spare photos, if it has any",
    "second": "Set a second photo aside at each pose",
    "leaky": "The genuine probe itself (leaky)",
}
GROUPING = ("pool_sides", "bands", "group_by")
_EXPERIMENTS = ("fusion", "initialisation", "matrices", "baselines", "fisher", "methods")
# The settings that apply to an evaluation, and not to training a model.
FOR_EVALUATION = {
    each.name: each
    for each in (
        Setting("protocol", "auto", "How people are split between training and testing", choices=(*PROTOCOLS,)),
        Setting("oracle", "auto", "Where IGM's second photo comes from", choices=(*ORACLES,)),
        Setting("impostors", 100, "The most other people that a probe meets", least=1, step=10),
        Setting("experiment", "fusion", "What listed pairs train in each fold", choices=_EXPERIMENTS),
        Setting("pool_sides", False, "Join left and right"),
        Setting("bands", (), "Count each probe at the nearest of these yaws", most=180),
        Setting("group_by", "", "Also give errors by this column"),
    )
}
SEED = Setting("seed", 0, "For splits and starts", most=2**32 - 1)
# In a file, the settings of other packages' methods are under this key, so that it opens without those packages.
_OF_OTHER_METHODS = "other_methods"


def declared_settings() -> dict[str, Setting]:
    return {**settings_of(METHODS.values()), SEED.name: SEED, **FOR_EVALUATION}


class Settings:
    """A checked value for each of the `declared_settings`, as an attribute. It never changes."""

    def __init__(self, **values: Any) -> None:
        declared = declared_settings()
        if unknown := values.keys() - declared.keys():
            raise InputError(f"{min(unknown)!r:.40} is not known as a setting. Choose from {', '.join(declared)}.")
        vars(self).update({name: each.checked(values.get(name, each.default)) for name, each in declared.items()})
        if self.coefficients > self.patch_size**2:
            raise InputError(
                f"coefficients {self.coefficients}: a patch of size {self.patch_size} has only {self.patch_size**2}. "
                "Keep fewer, or use larger patches."
            )

    def __getattr__(self, name: str) -> Any:
        """Tells a type checker that there are attributes which it cannot see."""
        raise AttributeError(name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).items()))

    def __repr__(self) -> str:
        return f"Settings(**{vars(self)})"

    def changed(self, **values: Any) -> "Settings":
        return Settings(**vars(self) | values)

    def taking(self, other: "Settings", *names: str) -> "Settings":
        """These settings, with the named ones as the other has them."""
        return self.changed(**{name: getattr(other, name) for name in names})

    def as_json(self) -> dict[str, Any]:
        own = dict(vars(self))
        others = {name: own.pop(name) for name in settings_of(filterfalse(is_built_in, METHODS.values()))}
        return own | ({_OF_OTHER_METHODS: others} if others else {})

    @classmethod
    def from_json(cls, entry: dict[str, Any]) -> "Settings":
        own, declared = dict(entry), declared_settings()
        others = {name: value for name, value in own.pop(_OF_OTHER_METHODS, {}).items() if name in declared}
        return cls(**others | own)


@dataclass(frozen=True)
class Study:
    """What to evaluate, and how. `source` is a data set or, with `is_scores`, another system's score file.

    `companion` is the labels of embeddings, an impostor list, or a second system's scores; `more_scores` has the rest.
    `distances` says that low scores mean the same person. `model` is evaluated instead of training in each fold.
    `pair_list` replaces the set's `pairs.txt`, or is the trial list of score files.
    `columns` and `label_column` override how score files or embeddings are read.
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
        from faceviz.storage.models.files import files_in_use

        yield from (*self.score_files, self.pair_list, *files_in_use(self.model))
        if self.source and not self.is_scores:
            yield from files_of(self.source, self.companion)

    @property
    def protocol(self) -> ProtocolEntry:
        return _SCORE_FILE if self.is_scores else PROTOCOLS[self.settings.protocol]
