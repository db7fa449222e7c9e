"""From a photo to the face in it, and from that face to patch features."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.alignment import align
from faceviz.engine.faces.face import Face, FaceFinder, Points
from faceviz.engine.faces.scene import Scene
from faceviz.engine.free_parts.patches import patch_features
from faceviz.engine.joint_bayes.system import Encoding
from faceviz.engine.model import Model
from faceviz.errors import InputError, NoFaceError
from faceviz.storage.finders import load_finder, load_yaw_estimator
from faceviz.storage.photos import Photo
from faceviz.workflows.quality import quality_faults


@dataclass(frozen=True)
class Subject:
    """A photo, the faces found in it (largest first), and the one in use, as the user may have edited it."""

    photo: Photo
    found: tuple[Face, ...]
    face: Face | None

    @property
    def central_face(self) -> Face | None:
        """Of those found, the one nearest the photo's centre."""
        centre = np.divide(self.photo.size, 2)
        return min(self.found, key=lambda face: float(np.linalg.norm(face.array.mean(axis=0) - centre)), default=None)

    def with_yaw(self, yaw: float | None) -> "Subject":
        if yaw is None or self.face is None:
            return self
        if not abs(yaw) <= 180:
            raise InputError(f"{self.photo.name}: {yaw:g} is not a yaw. Give degrees from -180 to 180.")
        return replace(self, face=replace(self.face, yaw=float(yaw)))

    def with_points(self, points: Points) -> "Subject":
        """Moved points keep the yaw, so that one thing changes at a time. New ones get an estimate."""
        if self.face is not None:
            return replace(self, face=Face(points, self.face.yaw, "given"))
        reduced = self.photo.to_reduced(Face(points, 0.0, "given"))
        yaw = load_yaw_estimator().estimate(self.photo.grey, reduced.array)
        return replace(self, face=Face(points, yaw, "given"))


@dataclass(frozen=True, eq=False)
class AlignedFace:
    """All that a comparison needs of a photo: the crop (H, W) in grey levels and features (patches, d).

    `encodings` are by system, and `tuned` is the same face as the tuned preset sees it.
    """

    name: str
    rendered: bool
    face: Face
    crop: Floats
    features: Floats
    faults: tuple[str, ...]
    encodings: Mapping[str, Encoding]
    tuned: "AlignedFace | None" = None
    scene: Scene | None = None


def find_subject(photo: Photo, finder: FaceFinder | None = None) -> Subject:
    found = tuple(photo.from_reduced(face) for face in (finder or load_finder()).find(photo.pixels))
    if not found and photo.exact_face:
        found = (photo.exact_face,)
    return Subject(photo, found, found[0] if found else None)


def align_subject(subject: Subject, model: Model) -> AlignedFace:
    photo, face, recipe = subject.photo, subject.face, model.worlds.recipe
    if face is None:
        raise NoFaceError(
            f"{photo.name}: no face was found. Use a photo that shows the face larger and upright, "
            "or open it in the window and click the five points."
        )
    reduced = photo.to_reduced(face)
    try:
        crop = align(photo.grey, reduced, recipe.crop)
    except InputError as error:
        raise InputError(f"{photo.name}: {error}") from error
    faults = quality_faults(crop, face, recipe.crop, photo.size)
    if len(subject.found) > 1 and face.points == subject.found[0].points:
        faults.insert(0, f"has {len(subject.found)} faces, and the largest was used")
    encodings = {key: system.look_at(photo.grey, reduced) for key, system in model.systems.items()}
    features = patch_features(crop, recipe.patches)
    aligned = AlignedFace(photo.name, photo.rendered, face, crop, features, tuple(faults), encodings, scene=photo.scene)
    if model.tuned is None:
        return aligned
    crop = align(photo.grey, reduced, model.tuned.recipe.crop)
    return replace(
        aligned, tuned=replace(aligned, crop=crop, features=patch_features(crop, model.tuned.recipe.patches))
    )
