"""Aligned faces with a person's name, made just as the product makes them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.face import FaceFinder, as_points
from faceviz.engine.faces.heads import render_head
from faceviz.engine.free_parts.worlds import Recipe
from faceviz.storage.photos import photo_from_array, read_photo
from faceviz.storage.public_sets import Shot
from faceviz.workflows.subjects import Subject, align_subject, find_subject

# As a fraction of the face's size: about what a finder errs by.
_POINT_NOISE = 0.02


@dataclass(frozen=True, eq=False)
class Sample:
    source: str
    person: str
    series: int
    yaw: float
    crop: Floats


def named_subject(shot: Shot, finder: FaceFinder) -> Subject:
    """In all three sets the named person is the face nearest the centre."""
    subject = find_subject(read_photo(shot.path), finder)
    centre = np.divide(subject.photo.size, 2)
    nearest = min(subject.found, key=lambda f: float(np.linalg.norm(f.array.mean(axis=0) - centre)), default=None)
    return replace(subject, face=nearest)


def photo_samples(source: str, shots: Iterable[Shot], finder: FaceFinder, recipe: Recipe) -> list[Sample]:
    """Points and yaw are the finder's. A photo with no face is left out."""
    subjects = ((shot, named_subject(shot, finder)) for shot in shots)
    return [
        Sample(source, shot.person, shot.series, subject.face.yaw, align_subject(subject, recipe).crop)
        for shot, subject in subjects
        if subject.face
    ]


def rendered_samples(people: int, seed: int, yaws: list[float], recipe: Recipe) -> list[Sample]:
    """Every picture is a shot of its own, with its exact points shaken a little."""
    random = np.random.default_rng(seed)
    samples = []
    for person in range(people):
        for shot, yaw in enumerate(yaws):
            head = render_head(person, yaw, seed=seed, shot=shot)
            shaken = head.face.array + random.normal(0, _POINT_NOISE * head.face.size, (5, 2))
            subject = Subject(photo_from_array(head.image, ""), (), replace(head.face, points=as_points(shaken)))
            samples.append(Sample("rendered", str(person), shot, yaw, align_subject(subject, recipe).crop))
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
