"""Faces that must not get a confident verdict: covered ones, and those whose points cannot be right."""

from dataclasses import dataclass

import numpy as np

from faceviz.engine.faces.alignment import CropRecipe, crop_transform
from faceviz.engine.faces.cover import Cover, cover_of
from faceviz.engine.faces.face import Face
from faceviz.engine.faces.finding.frames import frame_of, to_frame, to_photo
from faceviz.errors import InputError
from faceviz.storage.finders import load_inspector
from faceviz.storage.photos import Photo

# The mouth lies this many times as far from the eyes as the nose tip lies below them.
_MOUTH_DROPS = (1.1, 4.0)
# In face units: the furthest that any point lies to the side of the line from the eyes to the mouth.
_WIDEST = 1.0
_NO_FACE_BELOW_ODDS = -2.0
_MISSHAPEN = "has five points that are not laid out like a face"
_COVERS = {"eyes": "its eyes covered, as by sunglasses", "mouth": "its nose and mouth covered, as by a mask"}


@dataclass(frozen=True)
class Doubts:
    """`point_fault` completes "The photo ...", and is empty if the points are possible."""

    point_fault: str = ""
    cover: Cover | None = None

    @property
    def faults(self) -> list[str]:
        covered = self.cover and f"has {', and '.join(_COVERS[part] for part in self.cover.parts)}"
        return [fault for fault in (self.point_fault, covered) if fault]


def doubts_about(photo: Photo, face: Face) -> Doubts:
    """Judge a face. No model takes part, so that every model has the same doubts."""
    fault = _layout_fault(face)
    # The window opens on rendered heads, and need not wait for the inspector.
    if photo.is_as_rendered:
        return Doubts(fault)
    inspection = load_inspector().inspect(photo.grey, photo.to_reduced(face).array)
    if inspection.face_odds < _NO_FACE_BELOW_ODDS:
        return Doubts(fault or "has five points that do not seem to lie on a face")
    return Doubts(fault, cover_of(inspection))


def _layout_fault(face: Face) -> str:
    recipe, points = CropRecipe(), face.array
    try:
        transform = crop_transform(face, recipe)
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
