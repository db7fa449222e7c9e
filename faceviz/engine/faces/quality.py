"""A face's quality: the flaws that would make its photo score unlike the reference photos."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.crops import CropRecipe
from faceviz.engine.faces.face import Face
from faceviz.engine.faces.finding.frames import frame_of, to_frame, to_photo
from faceviz.engine.faces.inspector import Cover, Inspection, cover_of
from faceviz.errors import InputError

# Each flaw's word, and a phrase that completes "The photo ...".
FLAWS = {
    "misplaced": "has five points that cannot be right",
    "covered": "has a covered face",
    "small": "has a tiny face",
    "dark": "is too dark",
    "overexposed": "is overexposed",
    "blurred": "is blurred",
    "smeared": "is smeared, as by a moving camera",
    "grainy": "is grainy",
    "compressed": "is compressed into blocks",
    "filtered": "is filtered, or has a pattern over it",
    "drawn": "looks drawn or rendered",
    "cropped": "cuts off part of the face, so edge pixels fill the crop",
}
FLAWED_ABOVE = 0.5

# The measures at a severity of 0 and of 1. Highlights depend less on skin tone than the mean does.
_CROP_SCALE, _HIGHLIGHT_LEVEL, _CLIPPED_SHARE, _SHARE_INSIDE = (0.8, 0.2), (130, 20), (0.0, 0.5), (0.95, 0.55)
_CLIPPED_FROM = 250
# The mouth lies this many times as far from the eyes as the nose tip lies below them.
_MOUTH_DROPS = (1.1, 4.0)
# In face units: the furthest that any point lies to the side of the line from the eyes to the mouth.
_WIDEST = 1.0
_NO_FACE_BELOW_ODDS = -2.0
_MISSHAPEN = "has five points that are not laid out like a face"
_COVERS = {"eyes": "its eyes covered, as by sunglasses", "mouth": "its nose and mouth covered, as by a mask"}


@dataclass(frozen=True, eq=False)
class Quality:
    """The `severities` of `FLAWS`, from 0 to 1. `details` replace their phrases where more is known."""

    severities: Mapping[str, float] = field(default_factory=dict)
    details: Mapping[str, str] = field(default_factory=dict)
    cover: Cover | None = None

    @property
    def value(self) -> float:
        """The overall quality, from 0 to 1. A face under 1 − `FLAWED_ABOVE` has a flaw."""
        return 1 - max(self.severities.values(), default=0.0)

    @property
    def flaws(self) -> list[str]:
        """The flaws whose severity is above `FLAWED_ABOVE`, worst first."""
        found = [flaw for flaw in FLAWS if self.severities.get(flaw, 0) > FLAWED_ABOVE]
        return sorted(found, key=lambda flaw: -self.severities[flaw])

    def phrase(self, flaw: str) -> str:
        return self.details.get(flaw, FLAWS[flaw])


def measure_quality(
    face: Face,
    photo_size: tuple[int, int],
    face_view: Pixels,
    inspection: Inspection | None,
    grades: Mapping[str, float],
) -> Quality:
    """Measure a face's flaws, from its points, its `grader_view`, and what the inspector and the grader found."""
    fault, cover = _layout_fault(face), None
    if inspection and inspection.face_odds < _NO_FACE_BELOW_ODDS:
        return Quality({"misplaced": 1.0}, {"misplaced": fault or "has five points that do not seem to lie on a face"})
    severities, details = {**grades, **_exposure(face_view, face.yaw)}, {}
    if inspection and (cover := cover_of(inspection)):
        severities["covered"], details["covered"] = 1.0, f"has {', and '.join(_COVERS[part] for part in cover.parts)}"
    if fault:
        return Quality(severities | {"misplaced": 1.0}, details | {"misplaced": fault}, cover)
    recipe = CropRecipe()
    outline = recipe.outline(face)
    width = float(np.linalg.norm(outline[1] - outline[0]))
    severities["small"] = _severity(width / recipe.width, _CROP_SCALE)
    severities["cropped"] = _severity(_share_inside(outline, photo_size), _SHARE_INSIDE)
    details["small"] = f"has a tiny face, {width:.0f} pixels wide where the crop has {recipe.width}"
    return Quality(severities, details, cover)


def _exposure(face_view: Pixels, yaw: float) -> dict[str, float]:
    side = len(face_view)
    # A backdrop may be white, so only the face's middle counts as clipped. It moves aside as the head turns.
    left = round(side * (0.3 - 0.25 * np.sin(np.radians(yaw))))
    middle = face_view[side // 5 : -side // 5, left : left + round(0.4 * side)]
    return {
        "dark": _severity(float(np.quantile(face_view, 0.95)), _HIGHLIGHT_LEVEL),
        "overexposed": _severity(float(np.mean(middle >= _CLIPPED_FROM)), _CLIPPED_SHARE),
    }


def _severity(measure: float, ends: tuple[float, float]) -> float:
    return min(max((measure - ends[0]) / (ends[1] - ends[0]), 0.0), 1.0)


def _layout_fault(face: Face) -> str:
    """A phrase for points that no face could have, or nothing."""
    recipe, points = CropRecipe(), face.array
    try:
        transform = recipe.transform(face)
    except InputError:  # A crop that is fitted to all five points can still be cut.
        return _MISSHAPEN
    drops = face.size * np.hypot(*transform[0, :2]) / recipe.nose_drop
    if (
        not _MOUTH_DROPS[0] < drops < _MOUTH_DROPS[1]
        or np.abs(to_frame(frame_of(points), points)[:, 0]).max() > _WIDEST
    ):
        return _MISSHAPEN
    if to_photo(transform, points[3:].mean(axis=0))[1] > recipe.height - 1:
        return "has five points that leave the mouth out of the crop"
    return ""


def _share_inside(outline: Floats, photo_size: tuple[int, int]) -> float:
    frame = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * photo_size - 0.5
    overlap, _ = cv2.intersectConvexConvex(outline.astype(np.float32), frame.astype(np.float32))
    return overlap / max(cv2.contourArea(outline.astype(np.float32)), 1e-6)
