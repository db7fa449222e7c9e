"""Aligned faces with a person's name, made just as the product makes them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.face import Face, FaceFinder, as_points
from faceviz.engine.faces.heads import render_head
from faceviz.engine.free_parts.worlds import Recipe
from faceviz.engine.joint_bayes.crop import FACE
from faceviz.storage.cache import cached
from faceviz.storage.finders import load_yunet
from faceviz.storage.photos import photo_from_array, read_photo
from faceviz.storage.public_sets import Shot
from faceviz.workflows.subjects import Subject, align_subject, find_subject
from training.alterations import altered_crop

# As a fraction of the face's size: about what a finder errs by.
_POINT_NOISE = 0.02
_BATCH = 100


@dataclass(frozen=True, eq=False)
class Sample:
    """`crop` is for the free parts, and `face_crop` for Joint Bayesian."""

    source: str
    person: str
    series: int
    pose: float
    crop: Floats
    face_crop: Pixels


def named_subject(shot: Shot, finder: FaceFinder) -> Subject:
    """In all three sets the named person is the face nearest the centre."""
    subject = find_subject(read_photo(shot.path), finder)
    centre = np.divide(subject.photo.size, 2)
    nearest = min(subject.found, key=lambda f: float(np.linalg.norm(f.array.mean(axis=0) - centre)), default=None)
    return replace(subject, face=nearest)


def photo_samples(
    source: str, shots: Sequence[Shot], yunet: Path, recipe: Recipe, alter: np.random.Generator | None = None
) -> Iterator[Sample]:
    """Points and yaw are the finder's. A photo with no face is left out. `alter` changes the face crops at random."""

    def find_all() -> Floats:
        batches = (shots[start : start + _BATCH] for start in range(0, len(shots), _BATCH))
        return np.vstack(Parallel(-1)(delayed(_find)(batch, yunet) for batch in batches))

    for shot, row in zip(shots, cached(find_all, repr(shots), np.fromfile(yunet, np.uint8)), strict=True):
        if np.isfinite(row).all():
            photo, face = read_photo(shot.path), Face(as_points(row[1:]), float(row[0]), "yunet")
            crop, reduced = align_subject(Subject(photo, (), face), recipe).crop, photo.to_reduced(face)
            face_crop = (
                altered_crop(photo.grey, reduced, FACE, alter) if alter else FACE.crop(photo.grey, reduced.array)
            )
            yield Sample(source, shot.person, shot.series, face.yaw, crop, face_crop)


def _find(shots: Sequence[Shot], yunet: Path) -> Floats:
    """The yaw and the points (shots, 11), or NaN."""
    faces = (named_subject(shot, load_yunet(yunet)).face for shot in shots)
    return np.array([np.append(face.yaw, face.array) if face else np.full(11, np.nan) for face in faces])


def rendered_samples(people: int, seed: int, yaws: list[float], recipe: Recipe) -> list[Sample]:
    """Every picture is a shot of its own, with its exact points shaken a little."""
    random = np.random.default_rng(seed)
    samples = []
    for person in range(people):
        for shot, yaw in enumerate(yaws):
            head = render_head(person, yaw, seed=seed, shot=shot)
            shaken = head.face.array + random.normal(0, _POINT_NOISE * head.face.size, (5, 2))
            subject = Subject(photo_from_array(head.image, ""), (), replace(head.face, points=as_points(shaken)))
            crops = align_subject(subject, recipe).crop, FACE.crop(subject.photo.grey, shaken)
            samples.append(Sample("rendered", str(person), shot, yaw, *crops))
    return samples


def at_most(count: int, shots: Iterable[Shot]) -> list[Shot]:
    """Each person's first photos, so that the much photographed do not dominate."""
    seen: Counter[str] = Counter()
    kept = []
    for shot in shots:
        seen[shot.person] += 1
        if seen[shot.person] <= count:
            kept.append(shot)
    return kept
