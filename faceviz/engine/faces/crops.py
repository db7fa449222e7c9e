"""From a face's five points to the crops that the methods look at."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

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
# Where ArcFace and SFace put the five points in 112 by 112 pixels.
_NETWORK_POINTS = ((38.2946, 51.6963), (73.5318, 51.5014), (56.0252, 71.7366), (41.5493, 92.3655), (70.7299, 92.2041))

LARGEST_CROP = 512
CropPixels: TypeAlias = Annotated[int, Meta(ge=1, le=LARGEST_CROP)]
CropLength: TypeAlias = Annotated[float, Meta(ge=1, le=LARGEST_CROP)]
CropOffset: TypeAlias = Annotated[float, Meta(ge=-LARGEST_CROP, le=LARGEST_CROP)]
# A face's crops, by their CropKind.
Crops: TypeAlias = Mapping[Any, np.ndarray]


class CropKind:
    """A way to cut a face out of a photo. Around its `width` and `height`, a crop has a `border` on each side."""

    width: int
    height: int
    border = 0
    colour = False
    beyond_photo = cv2.BORDER_REPLICATE

    @property
    def shape(self) -> tuple[int, int]:
        """The crop's height and width, with the border."""
        return self.height + 2 * self.border, self.width + 2 * self.border

    def transform(self, face: Face) -> Floats:
        """The similarity (2, 3) that takes the photo's pixels to the crop's."""
        raise NotImplementedError

    def cut(self, image: Pixels, face: Face) -> np.ndarray:
        """The crop, in levels from 0 to 255. The `image` is RGB for a crop in colour, and grey for any other."""
        # Rounding keeps a pure shift from being taken for a slight reduction, which would blur it.
        (height, width), transform = self.shape, self.transform(face).round(9)
        return np.rint(warp(image, transform, width, height, self.beyond_photo)).astype(np.uint8)

    def without_border(self, crop: np.ndarray) -> np.ndarray:
        return crop[self.border : self.border + self.height, self.border : self.border + self.width]

    def outline(self, face: Face) -> Floats:
        """The four corners (4, 2) inside the border, in photo pixels, clockwise from the top left."""
        return self.to_photo(face, np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (self.width, self.height))

    def to_photo(self, face: Face, places: Floats) -> Floats:
        """Places (n, 2) in the photo's pixels, from pixels measured from the crop's corner inside the border."""
        transform = self.transform(face)
        return (places + self.border - 0.5 - transform[:, 2]) @ np.linalg.inv(transform[:, :2]).T


@dataclass(frozen=True)
class Crop(CropKind):
    """The crop that most face networks take: the five points are brought near fixed places, by least squares.

    It is (height, width) bytes, or in `colour` (height, width, 3). The face's size follows the shorter side.
    """

    width: int = 112
    height: int = 112
    colour: bool = False
    # Black, as networks are trained. On tight photos, repeated edges nearly double their errors.
    beyond_photo = cv2.BORDER_CONSTANT

    def __post_init__(self) -> None:
        if not all(isinstance(side, int) and 8 <= side <= LARGEST_CROP for side in self.shape):
            raise InputError(f"{self}: give a width and a height from 8 to {LARGEST_CROP} pixels.")

    def transform(self, face: Face) -> Floats:
        from_centre = (np.array(_NETWORK_POINTS) - 55.5) * min(self.shape) / 112
        return similarity(face.array, from_centre + (np.array([self.width, self.height]) - 1) / 2)


@dataclass(frozen=True)
class CropRecipe(CropKind):
    """The first paper's crop, levelled on the eyes. `whole_levels` rounds it to bytes, which saves space.

    Its scale comes from the drop from the eye line to the nose tip, or with a `mouth_drop` to the mouth. Turning the
    head shrinks the distance between the eyes, but leaves those drops alone.
    """

    width: CropPixels = 98
    height: CropPixels = 115
    eye_row: CropOffset = 35.0
    nose_drop: CropLength = 28.0
    # The crop shifts sideways by this mix of the mouth's and nose's offsets, to stay on the cheek as the head turns.
    mouth_pull: CropOffset = 0.9
    nose_push: CropOffset = 1.1
    mouth_drop: CropOffset = 0.0
    whole_levels: bool = False

    def transform(self, face: Face) -> Floats:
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
        shift = (self.mouth_pull * (mouth - eyes) - self.nose_push * (nose - eyes)) @ along
        scale = self.mouth_drop / max((mouth - eyes) @ down, drop) if self.mouth_drop else self.nose_drop / drop
        linear = np.array([along, down]) * scale
        anchor = np.array([(self.width - 1) / 2, self.eye_row])
        return np.column_stack([linear, anchor - linear @ (eyes + shift * along)])

    def cut(self, image: Pixels, face: Face) -> np.ndarray:
        crop = warp(image, self.transform(face), self.width, self.height)
        return np.rint(crop).astype(np.uint8) if self.whole_levels else crop


def cut_crops(kinds: Collection[CropKind], grey: Pixels, face: Face, rgb: Pixels | None = None) -> Crops:
    """Each kind of crop of one face. Without `rgb`, one in colour is made from the grey."""
    if rgb is None and any(kind.colour for kind in kinds):
        rgb = np.dstack([grey] * 3)
    return {kind: kind.cut(rgb if kind.colour and rgb is not None else grey, face) for kind in kinds}


def similarity(points: Floats, targets: Floats) -> Floats:
    """The turn, scale and shift (2, 3) that take points (n, 2) nearest to their targets."""
    source, target = points @ (1, 1j), targets @ (1, 1j)
    centred = source - source.mean()
    turn = np.vdot(centred, target) / np.vdot(centred, centred)
    shift = target.mean() - turn * source.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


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


def warp(image: Pixels, transform: Floats, width: int, height: int, beyond: int = cv2.BORDER_REPLICATE) -> Floats:
    """Resample an image through a similarity (2, 3), never aliasing. `beyond` is OpenCV's rule for its edges."""
    # Averaging a finer warp keeps the result the same whatever the photo's resolution.
    finer = int(np.clip(np.ceil(1 / np.hypot(*transform[0, :2])), 1, 16))
    fine_transform = transform * finer
    fine_transform[:, 2] += (finer - 1) / 2
    fine = cv2.warpAffine(
        image,
        fine_transform,
        (width * finer, height * finer),
        flags=cv2.INTER_LINEAR,
        borderMode=beyond,
    )
    return np.asarray(cv2.resize(fine.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA))


def standardise(crop: Floats) -> Floats:
    """Zero mean and unit variance. A flat crop becomes all zeros."""
    centred = crop - crop.mean(dtype=np.float64)
    return (centred / max(float(centred.std()), 1e-3)).astype(np.float32)
