"""A face in a photo: five points and a yaw.

Points are (x, y) pixels with whole numbers at pixel centres. Left means the image's left.
Yaw is in degrees, positive when the nose points to the image's right.
In a photo that lies on its side or upside down the points are still the file's, but left and right are the upright
picture's.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple, Protocol, TypeAlias

import cv2
import numpy as np
from msgspec import Meta
from numpy.typing import ArrayLike

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.schemas import MOST_PIXELS_ACROSS, OPTIONAL

# How far off a finder's points are taken to be: each coordinate's standard deviation, as a fraction of the face's size.
JITTER = 0.02
POINT_NAMES = ("left_eye", "right_eye", "nose", "left_mouth", "right_mouth")
MIRRORED_ORDER = (1, 0, 2, 4, 3)
FRONTAL_WITHIN = 25.0

Coordinate: TypeAlias = Annotated[float, Meta(ge=-MOST_PIXELS_ACROSS, le=MOST_PIXELS_ACROSS)]
Points: TypeAlias = Annotated[tuple[tuple[Coordinate, Coordinate], ...], Meta(min_length=5, max_length=5)]
Yaw: TypeAlias = Annotated[float, Meta(ge=-180, le=180)]
FinderName: TypeAlias = Literal["yunet", "builtin", "given"]
# The degrees clockwise by which a photo lies turned from upright.
Turn: TypeAlias = Literal[0, 90, 180, 270]
TURNS: tuple[Turn, ...] = (0, 90, 180, 270)


@dataclass(frozen=True)
class Face:
    points: Points
    yaw: Yaw
    finder: FinderName
    turn: Turn = field(default=0, metadata=OPTIONAL)

    @property
    def array(self) -> Floats:
        """The points, (5, 2)."""
        return np.array(self.points, dtype=np.float64)

    @property
    def size(self) -> float:
        """Pixels from between the eyes to the middle of the mouth, which turning barely changes."""
        points = self.array
        return float(np.linalg.norm(points[3:].mean(axis=0) - points[:2].mean(axis=0)))


class Findings(NamedTuple):
    """The faces that a finder found. If there are none, `near_misses` are the best candidates that it rejected."""

    faces: list[Face]
    near_misses: list[Face]


class FaceFinder(Protocol):
    def search(self, image: Pixels) -> Findings:
        """Find the faces in an RGB (H, W, 3) or grey (H, W) image, without trying it turned."""

    def find(self, image: Pixels) -> list[Face]:
        """Every face in the image, largest first, without trying it turned."""
        return self.search(image).faces

    def guess(self, image: Pixels) -> list[Face]:
        """Rough points wherever there may be a face that is too covered for `search` to find."""
        return []


def as_points(array: ArrayLike) -> Points:
    return tuple((float(x), float(y)) for x, y in np.asarray(array).reshape(len(POINT_NAMES), 2))


def rotation(turn: Turn) -> Floats:
    """The exact matrix (2, 2) that takes directions in the upright picture to those in the file."""
    cos, sin = ((1, 0), (0, 1), (-1, 0), (0, -1))[turn // 90]
    return np.array([[cos, -sin], [sin, cos]], float)


def nearest_pose(poses: Iterable[float], yaw: float) -> float:
    """The pose nearest the yaw. Ties go to the more frontal, so that a mirrored photo gets the mirrored pose."""
    return min(poses, key=lambda pose: (abs(pose - yaw), abs(pose)))


def to_grey(image: Pixels) -> Pixels:
    return image if image.ndim == 2 else np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))
