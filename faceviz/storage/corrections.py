"""The user's corrections to photos, kept by each photo's digest so that her files stay as they are and may move."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from faceviz.engine.faces.face import Points
from faceviz.engine.schemas import Json, read_digest, read_points, read_yaw, typed
from faceviz.errors import InputError
from faceviz.storage import locations
from faceviz.storage.json_files import read_json, write_json

FORMAT, VERSION = "faceviz-correction", 1


@dataclass(frozen=True)
class Correction:
    points: Points | None = None
    yaw: float | None = None
    left_out: bool = False

    def as_json(self) -> Json:
        return {"points": self.points, "yaw": self.yaw, "left_out": self.left_out}

    @classmethod
    def from_json(cls, entry: Json) -> "Correction":
        points = None if entry["points"] is None else read_points(entry["points"])
        return cls(points, None if entry["yaw"] is None else read_yaw(entry["yaw"]), typed(entry["left_out"], bool))


def corrections_as_json(corrections: Mapping[str, Correction]) -> Json:
    return {digest: correction.as_json() for digest, correction in corrections.items()}


def corrections_from_json(entries: Json) -> dict[str, Correction]:
    return {read_digest(digest): Correction.from_json(entry) for digest, entry in entries.items()}


def read_correction(digest: str) -> Correction | None:
    path = _path(digest)
    return read_json(path, FORMAT, VERSION, Correction.from_json) if path.exists() else None


def write_correction(digest: str, correction: Correction) -> None:
    """An empty correction takes the old one away."""
    if correction != Correction():
        write_json(_path(digest), FORMAT, VERSION, correction.as_json())
        return
    try:
        _path(digest).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{_path(digest)}: cannot be removed ({error.strerror}). Check its permissions.") from error


def _path(digest: str) -> Path:
    if not (digest.isascii() and digest.isalnum()):
        raise InputError(f"{digest!r}: is not a photo's digest. Use a file that faceviz wrote.")
    return locations.home() / "corrections" / f"{digest}.json"
