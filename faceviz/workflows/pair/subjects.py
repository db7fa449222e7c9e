"""From a photo to the face in it, and from that face to what the methods see."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.verdict import Side
from faceviz.engine.faces.crops import CropKind, Crops, cut_crops
from faceviz.engine.faces.face import Face, FaceFinder, Points
from faceviz.engine.faces.finding.upright import find_upright
from faceviz.engine.faces.inspector import Cover, grader_view
from faceviz.engine.faces.quality import Quality, measure_quality
from faceviz.engine.faces.rotation import turn_of
from faceviz.engine.heads.scene import Scene
from faceviz.engine.methods.base import CroppedFace
from faceviz.engine.methods.free_parts.method import Patches
from faceviz.engine.methods.registry import METHODS
from faceviz.engine.model import Model
from faceviz.errors import InputError, NoFaceError
from faceviz.storage.models.face_finders import load_finder, load_grader, load_inspector, load_yaw_estimator
from faceviz.storage.photos.photo import Photo

_YAW_TOLERANCE = 20.0
_LIES = {90: "lies on its side, 90° clockwise", 180: "is upside down", 270: "lies on its side, 90° anticlockwise"}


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

    def each_face(self) -> tuple["Subject", ...]:
        """A subject for every found face, largest first. The face in use replaces the found face nearest to it."""
        if self.face is None or len(self.found) < 2:
            return (self,)
        in_use = self.number_in_use
        faces = (self.face if number == in_use else found for number, found in enumerate(self.found))
        return tuple(Subject(self.photo, (face,), face) for face in faces)

    @property
    def number_in_use(self) -> int:
        """The index of the found face that is nearest to the face in use."""
        assert self.face
        centre = self.face.array.mean(axis=0)
        return int(np.argmin([abs(face.array.mean(axis=0) - centre).sum() for face in self.found]))

    def with_face(self, number: int | None) -> "Subject":
        """The subject with only that one of its found faces, counted from 1."""
        if number is None or not self.found:
            return self
        if not 1 <= number <= len(self.found):
            count = "one face" if len(self.found) == 1 else f"{len(self.found)} faces"
            raise InputError(
                f"{self.photo.name}: has {count}, so there is no face {number}. `faceviz detect` lists them, from 1."
            )
        return Subject(self.photo, (self.found[number - 1],), self.found[number - 1])

    def with_yaw(self, yaw: float | None) -> "Subject":
        if yaw is None or self.face is None:
            return self
        if not abs(yaw) <= 180:
            raise InputError(f"{self.photo.name}: {yaw:g} is not a yaw. Give degrees from -180 to 180.")
        return replace(self, face=replace(self.face, yaw=float(yaw)))

    def with_points(self, points: Points) -> "Subject":
        """A copy with these points. An existing face keeps its yaw; for a new face, the yaw is estimated."""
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
    """All that a comparison needs of a photo: each method's description of it. `patches` are those of the `preset`.

    `faults` are phrases that complete "The photo ...". `signature` is for the model's upside-down control.
    """

    name: str
    rendered: bool
    face: Face
    faults: tuple[str, ...]
    crops: Crops
    descriptions: Mapping[str, Any]
    preset: str
    scene: Scene | None = None
    quality: Quality = field(default_factory=Quality)
    signature: Floats | None = None

    @property
    def cover(self) -> Cover | None:
        return self.quality.cover

    @property
    def side(self) -> Side:
        return Side(self.face.yaw, self.quality, self.rendered, self.signature)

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


def cropped_face(subject: Subject, kinds: Collection[CropKind]) -> CroppedFace:
    photo, face = subject.photo, subject.face
    if face is None:
        raise NoFaceError(
            f"{photo.name}: no face was found. Use a photo that shows the face larger and bare, "
            "or open it in the window and click the five points."
        )
    reduced = photo.to_reduced(face)
    try:
        return CroppedFace(cut_crops(kinds, photo.grey, reduced, photo.pixels), reduced)
    except InputError as error:
        raise InputError(f"{photo.name}: {error}") from error


def align_subject(subject: Subject, model: Model, quality: Quality | None = None) -> AlignedFace:
    cropped, photo, face = cropped_face(subject, model.crop_kinds), subject.photo, subject.face
    assert face
    crops, descriptions = cropped.crops, dict[str, Any]()
    for key, trained in model.trained.items():
        descriptions[key] = METHODS[key].describe(trained, cropped._replace(described=descriptions))
    quality, signature = quality or quality_of(photo, face), None
    if control := model.control:
        signature = control.signature(descriptions[control.system.key], crops)
    faults = [quality.phrase(flaw) for flaw in quality.flaws]
    if face.turn:
        faults.insert(0, f"{_LIES[face.turn]}, and was turned upright")
    if len(subject.found) > 1 and face.points == subject.found[0].points:
        faults.insert(0, f"has {len(subject.found)} faces, and the largest was used")
    seen = crops, descriptions, model.preset
    return AlignedFace(photo.name, photo.rendered, face, tuple(faults), *seen, photo.scene, quality, signature)


def quality_of(photo: Photo, face: Face) -> Quality:
    """Measure a face's quality. The trained model plays no part, so that every model sees the same flaws."""
    points = photo.to_reduced(face).array
    face_view = grader_view(photo.grey, points)
    # The window opens on rendered heads, and need not wait for the networks.
    if photo.is_as_rendered:
        return measure_quality(face, photo.size, face_view, None, {})
    grades = load_grader().grade(face_view) | ({"drawn": 0.0} if photo.rendered else {})
    return measure_quality(face, photo.size, face_view, load_inspector().inspect(photo.grey, points), grades)
