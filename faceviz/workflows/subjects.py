"""From a photo to the face in it, and from that face to what the methods see."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.cover import Cover
from faceviz.engine.faces.face import Face, FaceFinder, Points
from faceviz.engine.faces.finding.upright import find_upright
from faceviz.engine.faces.scene import Scene
from faceviz.engine.faces.turns import turn_of
from faceviz.engine.methods import METHODS
from faceviz.engine.methods.patch_rules import Patches
from faceviz.engine.model import Model
from faceviz.errors import InputError, NoFaceError
from faceviz.storage.finders import load_finder, load_inspector, load_yaw_estimator
from faceviz.storage.photos import Photo
from faceviz.workflows.doubts import Doubts, doubts_about
from faceviz.workflows.quality import quality_faults

_YAW_TOLERANCE = 20.0


@dataclass(frozen=True)
class Subject:
    """A photo, the faces found in it (largest first), and the one in use, as the user may have edited it."""

    photo: Photo
    found: tuple[Face, ...]
    face: Face | None

    @property
    def central_face(self) -> Face | None:
        """The found face nearest the photo's centre."""
        centre = np.divide(self.photo.size, 2)
        return min(self.found, key=lambda face: float(np.linalg.norm(face.array.mean(axis=0) - centre)), default=None)

    def with_yaw(self, yaw: float | None) -> "Subject":
        if yaw is None or self.face is None:
            return self
        if not abs(yaw) <= 180:
            raise InputError(f"{self.photo.name}: {yaw:g} is not a yaw. Give degrees from -180 to 180.")
        return replace(self, face=replace(self.face, yaw=float(yaw)))

    def with_points(self, points: Points) -> "Subject":
        """A copy with these points. Moved ones keep the yaw, so one thing changes at a time; new ones estimate it."""
        if self.face is not None:
            is_nudged = sum(new != old for new, old in zip(points, self.face.points, strict=True)) <= 1
            return replace(
                self, face=Face(points, self.face.yaw, "given", self.face.turn if is_nudged else turn_of(points))
            )
        reduced = self.photo.to_reduced(Face(points, 0.0, "given"))
        yaw = load_yaw_estimator().estimate(self.photo.grey, reduced.array)
        return replace(self, face=Face(points, yaw, "given", turn_of(points)))


@dataclass(frozen=True, eq=False)
class AlignedFace:
    """All that a comparison needs of a photo: each method's description of it. `patches` are those of the `preset`."""

    name: str
    rendered: bool
    face: Face
    faults: tuple[str, ...]
    descriptions: Mapping[str, Any]
    preset: str
    scene: Scene | None = None
    doubts: Doubts = field(default_factory=Doubts)

    @property
    def cover(self) -> Cover | None:
        return self.doubts.cover

    @property
    def is_doubtful(self) -> bool:
        """Whether the face is covered or its points are impossible, so that a high score must not be called `same`."""
        return bool(self.doubts.faults)

    @property
    def patches(self) -> Patches:
        patches: Patches = self.descriptions[self.preset]
        return patches

    @property
    def crop(self) -> Floats:
        return self.patches.crop

    @property
    def features(self) -> Floats:
        return self.patches.features

    def in_preset(self, key: str) -> "AlignedFace":
        return self if key == self.preset else replace(self, preset=key)

    def has_yaw_of(self, other: "AlignedFace") -> bool:
        return abs(self.face.yaw - other.face.yaw) <= _YAW_TOLERANCE


def find_subject(photo: Photo, finder: FaceFinder | None = None) -> Subject:
    finder = finder or load_finder()
    faces = finder.find(photo.grey) if photo.is_as_rendered else find_upright(photo.grey, finder, load_inspector())
    found = tuple(map(photo.from_reduced, faces))
    if not found and photo.exact_face:
        found = (photo.exact_face,)
    return Subject(photo, found, found[0] if found else None)


def align_subject(subject: Subject, model: Model) -> AlignedFace:
    photo, face = subject.photo, subject.face
    if face is None:
        raise NoFaceError(
            f"{photo.name}: no face was found. Use a photo that shows the face larger and bare, "
            "or open it in the window and click the five points."
        )
    reduced = photo.to_reduced(face)
    try:
        descriptions = {key: METHODS[key].look_at(each, photo.grey, reduced) for key, each in model.trained.items()}
    except InputError as error:
        raise InputError(f"{photo.name}: {error}") from error
    doubts = doubts_about(photo, face)
    faults = doubts.faults + quality_faults(descriptions[model.preset].crop, face, model.worlds.recipe.crop, photo.size)
    if len(subject.found) > 1 and face.points == subject.found[0].points:
        faults.insert(0, f"has {len(subject.found)} faces, and the largest was used")
    return AlignedFace(photo.name, photo.rendered, face, tuple(faults), descriptions, model.preset, photo.scene, doubts)
