"""What a workspace holds, as frozen values. Paths are absolute here, and relative in the file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

from msgspec import Meta

from faceviz.engine.faces.face import Face
from faceviz.engine.methods.joint_bayes import system
from faceviz.engine.schemas import MOST_PIXELS_ACROSS, OPTIONAL, Digest
from faceviz.storage.corrections import Correction

LinkKind: TypeAlias = Literal["photo", "model", "data set", "score file", "companion file"]
_Side: TypeAlias = Annotated[int, Meta(ge=1, le=MOST_PIXELS_ACROSS)]
_PatchNumber: TypeAlias = Annotated[int, Meta(ge=0, le=MOST_PIXELS_ACROSS)]


@dataclass(frozen=True)
class Link:
    """A link names a file or folder outside the workspace. A photo's or model's `digest` is its bytes' SHA-256."""

    kind: LinkKind
    path: Path
    digest: str = ""


@dataclass(frozen=True)
class Embedded:
    """A picture that has no file of its own, and so is stored inside the workspace."""

    name: str
    png: bytes = field(repr=False)
    rendered: bool


if TYPE_CHECKING:
    SavedPhoto: TypeAlias = Link | Embedded
    SavedFile: TypeAlias = Link | None
    # A model file, the name of a built-in model, or None for the automatic choice.
    SavedModel: TypeAlias = Link | str | None
else:
    # A file does not state a link's kind, so msgspec leaves these for `files.py` to read by their place.
    SavedPhoto = SavedFile = SavedModel = Any


@dataclass(frozen=True)
class SavedSubject:
    """A photo and its faces. `size` (width, height) is that of the photo that the faces' points belong to."""

    photo: SavedPhoto
    size: tuple[_Side, _Side]
    found: tuple[Face, ...]
    face: Face | None


@dataclass(frozen=True)
class Decision:
    """What a study made of a trial: the `score` by a `method` with that `name`, and the threshold that it met."""

    method: str
    name: str
    score: float
    threshold: float


@dataclass(frozen=True)
class Origin:
    """Where a pair came from: an example, which has a `credit`, or a trial, which may have a `model`."""

    is_trial: bool
    genuine: bool | None
    credit: str = ""
    model: SavedModel = None
    is_folds_model: bool = False
    outcome: str = field(default="", metadata=OPTIONAL)
    decisions: tuple[Decision, ...] = field(default=(), metadata=OPTIONAL)


@dataclass(frozen=True)
class SavedEmbeddings:
    names: tuple[str, str]
    vectors: tuple[list[float], list[float]]
    model: SavedModel


@dataclass(frozen=True)
class SavedPair:
    galleries: tuple[SavedSubject, ...] = ()
    probe: SavedSubject | None = None
    oracle: SavedSubject | None = None
    painted_out: frozenset[_PatchNumber] = frozenset()
    model: SavedModel = None
    origin: Origin | None = None
    tuned: bool = field(default=False, metadata=OPTIONAL)
    joint_method: str = field(default=system.KEY, metadata=OPTIONAL)
    against: SavedSubject | None = field(default=None, metadata=OPTIONAL)
    against_is_genuine: bool | None = field(default=None, metadata=OPTIONAL)
    embeddings: SavedEmbeddings | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True)
class SavedStudy:
    """A study's settings and sources. `corrections` are keyed by their photo's digest."""

    settings: dict[str, Any]
    source: SavedFile = None
    companion: SavedFile = None
    distances: bool = False
    model: SavedModel = None
    evaluated: bool = False
    corrections: Mapping[Digest, Correction] = field(default_factory=dict)
    pair_list: SavedFile = field(default=None, metadata=OPTIONAL)
    more_scores: tuple[SavedFile, ...] = field(default=(), metadata=OPTIONAL)
    columns: tuple[str, ...] = field(default=(), metadata=OPTIONAL)
    label_column: str | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True)
class SavedRun:
    name: str
    study: SavedStudy


@dataclass(frozen=True)
class SavedRuns:
    """The kept runs. `shown` numbers the one on show, and then those that are overlaid on it by `method`."""

    runs: tuple[SavedRun, ...] = ()
    shown: tuple[int, ...] = ()
    method: str = ""


@dataclass(frozen=True)
class Workspace:
    """A saved session. `page` is the open page's key, `views` has each page's state, and `gallery` is the search's."""

    pair: SavedPair
    study: SavedStudy
    page: str
    views: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    runs: SavedRuns = field(default=SavedRuns(), metadata=OPTIONAL)
    gallery: SavedFile = field(default=None, metadata=OPTIONAL)

    def relinked(self, change: Callable[[Link], Link]) -> "Workspace":
        return self.mapped(lambda value, _: change(value) if isinstance(value, Link) else value)

    def mapped(self, change: Callable[[Any, LinkKind], Any]) -> "Workspace":
        """A copy with `change` applied to every field that can hold a link. It gets the value and the kind of link."""

        def subject(saved: Any) -> Any:
            return saved and replace(saved, photo=change(saved.photo, "photo"))

        def of_study(study: SavedStudy) -> SavedStudy:
            return replace(
                study,
                source=change(study.source, "data set"),
                companion=change(study.companion, "companion file"),
                model=change(study.model, "model"),
                pair_list=change(study.pair_list, "companion file"),
                more_scores=tuple(change(file, "score file") for file in study.more_scores),
            )

        pair = self.pair
        pair = replace(
            pair,
            galleries=tuple(map(subject, pair.galleries)),
            probe=subject(pair.probe),
            oracle=subject(pair.oracle),
            against=subject(pair.against),
            model=change(pair.model, "model"),
            origin=pair.origin and replace(pair.origin, model=change(pair.origin.model, "model")),
            embeddings=pair.embeddings and replace(pair.embeddings, model=change(pair.embeddings.model, "model")),
        )
        study = of_study(self.study)
        runs = replace(self.runs, runs=tuple(replace(run, study=of_study(run.study)) for run in self.runs.runs))
        return replace(self, pair=pair, study=study, runs=runs, gallery=change(self.gallery, "data set"))

    @property
    def links(self) -> list[Link]:
        seen: dict[Link, Link] = {}
        self.relinked(lambda link: seen.setdefault(link, link))
        return list(seen)
