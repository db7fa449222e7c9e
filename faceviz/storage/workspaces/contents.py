"""What a workspace holds, as frozen values. Paths are absolute here, and relative in the file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

from faceviz.engine.faces.face import Face
from faceviz.engine.joint_bayes import system
from faceviz.storage.corrections import Correction


@dataclass(frozen=True)
class Link:
    """A file or folder outside the workspace. Photos and models have the SHA-256 of their bytes as `digest`."""

    kind: Literal["photo", "model", "data set", "score file", "companion file"]
    path: Path
    digest: str = ""


@dataclass(frozen=True)
class Embedded:
    """A picture that has no file."""

    name: str
    png: bytes = field(repr=False)
    rendered: bool


@dataclass(frozen=True)
class SavedSubject:
    """`size` (width, height) is that of the photo that the faces' points belong to."""

    photo: Link | Embedded
    size: tuple[int, int]
    found: tuple[Face, ...]
    face: Face | None


# A model file, the name of a built-in model, or None for the automatic choice.
SavedModel: TypeAlias = Link | str | None


@dataclass(frozen=True)
class Origin:
    """The example or trial that a pair came from. An example has a `credit`, and a trial may have a `model`."""

    is_trial: bool
    genuine: bool
    credit: str = ""
    model: SavedModel = None
    is_folds_model: bool = False


@dataclass(frozen=True)
class SavedPair:
    galleries: tuple[SavedSubject, ...] = ()
    probe: SavedSubject | None = None
    oracle: SavedSubject | None = None
    painted_out: frozenset[int] = frozenset()
    model: SavedModel = None
    origin: Origin | None = None
    tuned: bool = False
    joint_method: str = system.KEY
    against: SavedSubject | None = None
    against_is_genuine: bool | None = None


@dataclass(frozen=True)
class SavedStudy:
    """`corrections` go by their photo's digest."""

    settings: dict[str, Any]
    source: Link | None = None
    companion: Link | None = None
    distances: bool = False
    model: SavedModel = None
    evaluated: bool = False
    corrections: Mapping[str, Correction] = field(default_factory=dict)


@dataclass(frozen=True)
class Workspace:
    """`page` is the key of the one that shows, and `views` has each page's own state by its key."""

    pair: SavedPair
    study: SavedStudy
    page: str
    views: Mapping[str, dict[str, Any]] = field(default_factory=dict)

    def relinked(self, change: Callable[[Link], Link]) -> "Workspace":
        def link(value: Any) -> Any:
            return change(value) if isinstance(value, Link) else value

        def subject(saved: Any) -> Any:
            return saved and replace(saved, photo=link(saved.photo))

        pair, study = self.pair, self.study
        pair = replace(
            pair,
            galleries=tuple(map(subject, pair.galleries)),
            probe=subject(pair.probe),
            oracle=subject(pair.oracle),
            against=subject(pair.against),
            model=link(pair.model),
            origin=pair.origin and replace(pair.origin, model=link(pair.origin.model)),
        )
        study = replace(study, source=link(study.source), companion=link(study.companion), model=link(study.model))
        return replace(self, pair=pair, study=study)

    @property
    def links(self) -> list[Link]:
        seen: dict[Link, Link] = {}
        self.relinked(lambda link: seen.setdefault(link, link))
        return list(seen)
