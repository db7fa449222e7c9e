"""A frame is a square laid over a face: a similarity (2, 3) from face units to photo pixels.

The origin lies midway between the eyes and the mouth, and one unit is the distance between them.
Both finders look at a face through its frame, so neither sees the photo's resolution or the head's roll.
"""

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.face import MIRRORED_ORDER


def frame_at(centre: Floats, unit: float, roll: float = 0.0) -> Floats:
    cos, sin = unit * np.cos(roll), unit * np.sin(roll)
    return np.array([[cos, -sin, centre[0]], [sin, cos, centre[1]]])


def frame_of(points: Floats) -> Floats:
    """The frame of five points (5, 2)."""
    eyes, mouth = (points[0] + points[1]) / 2, (points[3] + points[4]) / 2
    down = mouth - eyes
    across = points[1] - points[0] + points[4] - points[3]
    # Turning shortens the lines across the face, so the line down it then counts for more in the roll.
    along = across * np.hypot(*across) + np.array([down[1], -down[0]]) * np.hypot(*down)
    return frame_at((eyes + mouth) / 2, max(float(np.hypot(*down)), 1.0), np.arctan2(along[1], along[0]))


def unit_of(frame: Floats) -> float:
    return float(np.hypot(*frame[:, 0]))


def roll_of(frame: Floats) -> float:
    """The frame's roll in radians, clockwise."""
    return float(np.arctan2(frame[1, 0], frame[0, 0]))


def to_photo(frame: Floats, points: Floats) -> Floats:
    return points @ frame[:, :2].T + frame[:, 2]


def to_frame(frame: Floats, points: Floats) -> Floats:
    return (points - frame[:, 2]) @ frame[:, :2] / unit_of(frame) ** 2


def mirrored(points: Floats) -> Floats:
    """Points (..., 5, 2) in face units, as the face's mirror image has them."""
    return points[..., MIRRORED_ORDER, :] * (-1.0, 1.0)


def view(grey: Pixels, frame: Floats, side: int, pixels_per_unit: float) -> Pixels:
    """The frame's surroundings as a (side, side) image. Beyond the photo its edge pixels repeat."""
    step = unit_of(frame) / pixels_per_unit
    # Averaging a finer warp avoids aliasing.
    finer = int(np.clip(np.ceil(step - 0.2), 1, 8))
    linear = frame[:, :2] / (pixels_per_unit * finer)
    corner = frame[:, 2] - linear.sum(axis=1) * (side * finer - 1) / 2
    fine = cv2.warpAffine(
        grey,
        np.column_stack([linear, corner]),
        (side * finer, side * finer),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return np.asarray(cv2.resize(fine, (side, side), interpolation=cv2.INTER_AREA))
