"""The user's corrections to photos, stored by each photo's digest, so that photos are not changed and may be moved."""

from dataclasses import dataclass
from pathlib import Path

from faceviz.engine.faces.face import Points, Yaw
from faceviz.engine.schemas import checked
from faceviz.errors import InputError
from faceviz.storage import locations
from faceviz.storage.json_files import read_json, write_json

FORMAT, VERSION = "faceviz-correction", 1


@dataclass(frozen=True)
class Correction:
    points: Points | None = None
    yaw: Yaw | None = None
    left_out: bool = False


def read_correction(digest: str) -> Correction | None:
    path = _path(digest)
    return read_json(path, FORMAT, VERSION, lambda content: checked(content, Correction)) if path.exists() else None


def write_correction(digest: str, correction: Correction) -> None:
    """Save a photo's correction. An empty one deletes what was saved."""
    if correction != Correction():
        write_json(_path(digest), FORMAT, VERSION, correction)
        return
    try:
        _path(digest).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{_path(digest)}: cannot be removed ({error.strerror}). Check its permissions.") from error


def _path(digest: str) -> Path:
    if not (digest.isascii() and digest.isalnum()):
        raise InputError(f"{digest!r}: is not a photo's digest. Use a file that faceviz wrote.")
    return locations.home() / "corrections" / f"{digest}.json"
