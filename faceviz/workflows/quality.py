"""Signs that a photo will not score as the reference photos do."""

import cv2
import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.alignment import CropRecipe, crop_outline
from faceviz.engine.faces.face import Face

_TINY_BELOW_SCALE = 0.5
# Of the highlights, which depend less on skin tone than the mean does.
_DARK_BELOW_LEVEL = 75.0
_BLURRED_BELOW_DETAIL = 0.30
_MOSTLY_INSIDE = 0.75
_SAME_PHOTO_CORRELATION = 0.995
_LIES = {90: "lies on its side, 90° clockwise", 180: "is upside down", 270: "lies on its side, 90° anticlockwise"}


def quality_faults(crop: Floats, face: Face, recipe: CropRecipe, photo_size: tuple[int, int]) -> list[str]:
    """Phrases that complete "The photo ...", from a face and its crop (H, W)."""
    faults = []
    outline = crop_outline(face, recipe)
    width = float(np.linalg.norm(outline[1] - outline[0]))
    if face.turn:
        faults.append(f"{_LIES[face.turn]}, and was turned upright")
    if width < _TINY_BELOW_SCALE * crop.shape[1]:
        faults.append(f"has a tiny face, {width:.0f} pixels wide where the crop has {crop.shape[1]}")
    elif fine_detail(crop) < _BLURRED_BELOW_DETAIL:
        faults.append("is blurred")
    if np.quantile(crop, 0.95) < _DARK_BELOW_LEVEL:
        faults.append("is too dark")
    if _fraction_inside(outline, photo_size) < _MOSTLY_INSIDE:
        faults.append("cuts off part of the face, so edge pixels fill the crop")
    return faults


def fine_detail(crop: Floats) -> float:
    """The contrast of the finest features over that of middling ones, whatever the lighting."""
    fine, middling, coarse = (cv2.GaussianBlur(crop, (0, 0), sigma) for sigma in (0.7, 1.5, 4.0))
    return float((fine - middling).std() / max((middling - coarse).std(), 1e-6))


def look_identical(first: Floats, second: Floats) -> bool:
    """Whether two crops are one photo, even if it was saved again."""
    first, second = first - first.mean(), second - second.mean()
    return bool((first * second).mean() > _SAME_PHOTO_CORRELATION * first.std() * second.std())


def _fraction_inside(outline: Floats, photo_size: tuple[int, int]) -> float:
    frame = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * photo_size - 0.5
    overlap, _ = cv2.intersectConvexConvex(outline.astype(np.float32), frame.astype(np.float32))
    return overlap / max(cv2.contourArea(outline.astype(np.float32)), 1e-6)
