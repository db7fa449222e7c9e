"""From five points to the crop that is compared.

The scale comes from the drop from the eye line to the nose tip, because turning the head
shrinks the distance between the eyes but leaves that drop alone.
"""

from dataclasses import dataclass
from typing import Annotated, TypeAlias

import cv2
import numpy as np
from msgspec import Meta

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.face import Face, rotation
from faceviz.errors import InputError

_THREE_QUARTER = 45.0
# At three-quarter, nodding and point errors tilt an upright face's lines by up to this much.
_DOUBTFUL_ROLL = np.radians(10.0)
# Between these yaws the far eye disappears, and levelling fades to nothing.
_LEVELLING_FADE = (55.0, 75.0)
_SMALLEST_DROP = 1.0

LARGEST_CROP = 512
CropPixels: TypeAlias = Annotated[int, Meta(ge=1, le=LARGEST_CROP)]
CropLength: TypeAlias = Annotated[float, Meta(ge=1, le=LARGEST_CROP)]
CropOffset: TypeAlias = Annotated[float, Meta(ge=-LARGEST_CROP, le=LARGEST_CROP)]


@dataclass(frozen=True)
class CropRecipe:
    """A crop's size and placing. A `mouth_drop` sets the scale instead of `nose_drop`. `whole_levels` saves space."""

    width: CropPixels = 98
    height: CropPixels = 115
    eye_row: CropOffset = 35.0
    nose_drop: CropLength = 28.0
    # The nose swings out further than the mouth, so this mix of the two tracks the cheek.
    mouth_pull: CropOffset = 0.9
    nose_push: CropOffset = 1.1
    mouth_drop: CropOffset = 0.0
    whole_levels: bool = False


def crop_transform(face: Face, recipe: CropRecipe) -> Floats:
    """The similarity (2, 3) that takes photo pixels to crop pixels."""
    points = face.array
    eyes, nose, mouth = points[:2].mean(axis=0), points[2], points[3:].mean(axis=0)
    # A profile is not levelled, so the photo's turn is undone first.
    to_file = rotation(face.turn)
    roll = _roll((points[1] - points[0]) @ to_file, (mouth - eyes) @ to_file, abs(face.yaw))
    along = to_file @ (np.cos(roll), np.sin(roll))
    down = np.array([-along[1], along[0]])

    drop = (nose - eyes) @ down
    if not drop >= _SMALLEST_DROP:
        raise InputError(
            "the nose tip is not below the eye line, so the face cannot be aligned. "
            "Put the points in this order: left eye, right eye, nose tip, left and right mouth corner."
        )
    shift = (recipe.mouth_pull * (mouth - eyes) - recipe.nose_push * (nose - eyes)) @ along
    scale = recipe.mouth_drop / max((mouth - eyes) @ down, drop) if recipe.mouth_drop else recipe.nose_drop / drop
    linear = np.array([along, down]) * scale
    anchor = np.array([(recipe.width - 1) / 2, recipe.eye_row])
    return np.column_stack([linear, anchor - linear @ (eyes + shift * along)])


def _roll(eye_line: Floats, eyes_to_mouth: Floats, turn: float) -> float:
    """Radians to level by: the eye line's slope when frontal, and ever less of it as the head turns.

    On a turned face the nose stands far to one side, so a wrong roll also spoils the scale.
    """
    weight = min(turn / _THREE_QUARTER, 1.0)
    slopes = np.arctan2([eye_line[1], -eyes_to_mouth[0]], [eye_line[0], eyes_to_mouth[1]])
    roll = float(np.angle(np.exp(1j * slopes) @ (1 - weight, weight)))
    doubt = weight * _DOUBTFUL_ROLL
    belief = roll**2 / (roll**2 + doubt**2) if roll else 0.0
    return roll * belief * float(np.interp(turn, _LEVELLING_FADE, (1.0, 0.0)))


def crop_outline(face: Face, recipe: CropRecipe) -> Floats:
    """The crop's four corners (4, 2) in photo pixels, clockwise from the top left."""
    transform = crop_transform(face, recipe)
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (recipe.width, recipe.height) - 0.5
    return np.linalg.solve(transform[:, :2], (corners - transform[:, 2]).T).T


def warp(grey: Pixels, transform: Floats, width: int, height: int) -> Floats:
    """Resample (H, W) through a similarity (2, 3), repeating edge pixels and never aliasing."""
    # Averaging a finer warp keeps the result the same whatever the photo's resolution.
    finer = int(np.clip(np.ceil(1 / np.hypot(*transform[0, :2])), 1, 16))
    fine_transform = transform * finer
    fine_transform[:, 2] += (finer - 1) / 2
    fine = cv2.warpAffine(
        grey,
        fine_transform,
        (width * finer, height * finer),
        flags=cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return np.asarray(cv2.resize(fine.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA))


def align(grey: Pixels, face: Face, recipe: CropRecipe) -> Floats:
    """The crop (height, width), in grey levels from 0 to 255."""
    crop = warp(grey, crop_transform(face, recipe), recipe.width, recipe.height)
    return np.rint(crop) if recipe.whole_levels else crop


def standardise(crop: Floats) -> Floats:
    """Zero mean and unit variance. A flat crop becomes all zeros."""
    centred = crop - crop.mean(dtype=np.float64)
    return (centred / max(float(centred.std()), 1e-3)).astype(np.float32)
