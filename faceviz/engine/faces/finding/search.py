"""Before and after detecting: pad and rescale the photo, then sort out the candidates."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.crops import CropRecipe
from faceviz.engine.faces.face import Face, FinderName, Findings, as_points
from faceviz.engine.faces.finding.frames import frame_of, unit_of
from faceviz.engine.faces.finding.yaw import YawEstimator
from faceviz.errors import InputError

SMALLEST_PHOTO = 12
MOST_NEAR_MISSES = 4
_GREATEST_GAIN = 12.0


@dataclass(frozen=True)
class Canvas:
    """A rescaled, padded copy of a photo."""

    pixels: Pixels
    scale: Floats
    margin: int

    def to_photo(self, points: Floats) -> Floats:
        return (points - self.margin + 0.5) / self.scale - 0.5


def canvas_of(grey: Pixels, scale: float, margin: int) -> Canvas:
    size = np.maximum(np.rint(np.multiply(grey.shape[::-1], scale)), 1).astype(int)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    resized = np.asarray(cv2.resize(grey, size.tolist(), interpolation=method), np.uint8)
    padded = np.pad(stretched(resized), (margin, margin), mode="edge")
    return Canvas(padded, size / grey.shape[::-1], margin)


def stretched(grey: Pixels) -> Pixels:
    """Stretch a dark or faded image's contrast over the whole range of grey levels."""
    darkest, brightest = cv2.minMaxLoc(grey)[:2]
    gain = min(255 / max(brightest - darkest, 1), _GREATEST_GAIN)
    return np.asarray(cv2.convertScaleAbs(grey, alpha=gain, beta=-darkest * gain))


def same_place(frame: Floats, other: Floats) -> bool:
    """Whether two frames are too close to belong to two faces."""
    return bool(np.hypot(*(frame[:, 2] - other[:, 2])) < max(unit_of(frame), unit_of(other)))


def findings(
    grey: Pixels, found: Iterable[Floats], rejected: Callable[[], Iterable[Floats]], yaw: YawEstimator, name: FinderName
) -> Findings:
    """Turn candidates' points (5, 2), best first, into `Findings`. `rejected` is called only if there is no face."""

    def placed(points: Floats) -> tuple[Face, Floats]:
        return Face(as_points(points), yaw.estimate(grey, points), name), frame_of(points)

    if faces := distinct_faces(map(placed, found), grey.shape):
        return Findings(faces, [])
    return Findings([], [face for points in rejected() for face in distinct_faces([placed(points)], grey.shape)])


def distinct_faces(best_first: Iterable[tuple[Face, Floats]], shape: tuple[int, ...]) -> list[Face]:
    """One alignable face per place inside the photo, largest first, from (face, frame) pairs."""
    kept: list[tuple[Face, Floats]] = []
    for face, frame in best_first:
        inside = 0 <= frame[0, 2] < shape[1] and 0 <= frame[1, 2] < shape[0]
        if inside and _alignable(face) and not any(same_place(frame, other) for _, other in kept):
            kept.append((face, frame))
    return sorted((face for face, _ in kept), key=lambda face: -face.size)


def _alignable(face: Face) -> bool:
    try:
        CropRecipe().transform(face)
    except InputError:
        return False
    return True
