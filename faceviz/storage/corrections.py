"""The user's corrections to photos, kept by each photo's digest so that her files stay as they are and may move."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from faceviz.engine.faces.face import Points, as_points
from faceviz.errors import InputError
from faceviz.storage import locations
from faceviz.storage.json_files import read_json, write_json

FORMAT, VERSION = "faceviz-correction", 1


@dataclass(frozen=True)
class Correction:
    points: Points | None = None
    yaw: float | None = None
    left_out: bool = False

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, entry: dict[str, Any]) -> "Correction":
        points = None if entry["points"] is None else as_points(entry["points"])
        yaw = None if entry["yaw"] is None else float(entry["yaw"])
        if not (np.isfinite(points or 0).all() and abs(yaw or 0) <= 180):
            raise ValueError("a point or the yaw is out of range")
        return cls(points, yaw, bool(entry["left_out"]))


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
