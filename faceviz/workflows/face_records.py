"""A found face as fields of a NumPy record, which is how workers return it and the cache keeps it."""

from pathlib import Path
from typing import Any

import numpy as np

from faceviz.engine.faces.face import TURNS, Face, FinderName, as_points
from faceviz.engine.faces.quality import FLAWS, Quality
from faceviz.storage import cache
from faceviz.storage.models.face_finders import finder_from, network_path

# `faces` is the number of faces in the photo. It is 0 if none was found, and no face is stored then.
FACE_FIELDS: list[Any] = [
    ("faces", np.int32),
    ("finder", np.int8),
    ("turn", np.int16),
    ("estimate", float),
    ("points", float, (5, 2)),
    ("rendered", bool),
    ("severities", np.float32, len(FLAWS)),
]
_FINDERS: tuple[FinderName, ...] = ("yunet", "builtin", "given")


def store_face(record: np.ndarray, face: Face, found: int, quality: Quality) -> None:
    record["faces"], record["finder"], record["turn"] = max(found, 1), _FINDERS.index(face.finder), face.turn
    record["estimate"], record["points"] = face.yaw, face.array
    record["severities"] = [quality.severities.get(flaw, 0.0) for flaw in FLAWS]


def face_of(record: np.ndarray, yaw: float) -> Face:
    return Face(as_points(record["points"]), yaw, _FINDERS[int(record["finder"])], TURNS[int(record["turn"]) // 90])


def stored_quality(record: np.ndarray) -> Quality:
    return Quality(dict(zip(FLAWS, record["severities"].tolist(), strict=True)))


def finder_name(detector: Path | None) -> str:
    """The name by which recipes and the cache know a finder. A detector that cannot be used is refused here."""
    finder_from(detector)
    return f"yunet {cache.file_digest(detector)[:12]}" if detector else "builtin"


def finding_digest() -> str:
    """A digest of all that a record depends on, besides the photo and the finder."""
    return "".join(cache.file_digest(network_path(name)) for name in ("inspector", "grader"))
