"""Aligned faces with a person's name, made just as the product makes them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.crops import Crops, cut_crops
from faceviz.engine.faces.face import Face, FaceFinder, as_points, to_grey
from faceviz.engine.heads.render import render_head
from faceviz.engine.methods.descriptors.views import CHEEK, MIDLINE, View
from faceviz.engine.methods.registry import crops_needed, presets, systems
from faceviz.pools.tasks import run_tasks
from faceviz.storage.cache import cached, file_digest
from faceviz.storage.data_sets.london import Shot
from faceviz.storage.models.face_finders import load_yunet
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.pair.subjects import Subject, find_subject
from training.alterations import altered_crop, cut_tight, out_of_the_studio

# As a fraction of the face's size: about what a finder errs by.
_POINT_NOISE = 0.02
_KINDS = crops_needed([*presets(), *systems()])
_BATCH = 100


@dataclass(frozen=True, eq=False)
class Sample:
    """`digest` is of its file, if it has one."""

    source: str
    person: str
    series: int
    face: Face
    crops: Crops
    digest: str = ""
    vector = None

    @property
    def pose(self) -> float:
        return self.face.yaw


def named_subject(shot: Shot, finder: FaceFinder) -> Subject:
    """In every set the named person is the face nearest the centre."""
    subject = find_subject(read_photo(shot.path), finder)
    return replace(subject, face=subject.central_face)


def found_faces(shots: Sequence[Shot], yunet: Path) -> Iterator[tuple[Shot, Pixels, Face]]:
    """Each grey photo with the finder's points and yaw. A photo with no face is left out."""

    batches = (shots[start : start + _BATCH] for start in range(0, len(shots), _BATCH))
    rows = np.vstack(list(run_tasks([partial(_find, batch, yunet) for batch in batches], lambda _: None)))
    for shot, row in zip(shots, rows, strict=True):
        if np.isfinite(row).all():
            photo = read_photo(shot.path)
            yield shot, photo.grey, photo.to_reduced(Face(as_points(row[1:]), float(row[0]), "yunet"))


def training_samples(
    source: str, shots: Sequence[Shot], yunet: Path, studio_copies: int, random: np.random.Generator
) -> Iterator[Sample]:
    """The systems' crops are altered. A studio photo also gives copies that look everyday, for cross-pose alone."""
    for shot, grey, face in found_faces(shots, yunet):
        crops = {
            kind: altered_crop(grey, face, kind, random) if isinstance(kind, View) else kind.cut(grey, face)
            for kind in _KINDS
        }
        yield Sample(source, shot.person, shot.series, face, crops, file_digest(shot.path))
        for _ in range(studio_copies):
            moved = out_of_the_studio(grey, face, random)
            yield Sample(
                source, shot.person, shot.series, face, {v: altered_crop(*moved, v, random) for v in (CHEEK, MIDLINE)}
            )


def plain_samples(source: str, shots: Sequence[Shot], yunet: Path) -> Iterator[Sample]:
    """For a set that is varied enough as it is."""
    for shot, grey, face in found_faces(shots, yunet):
        yield Sample(source, shot.person, shot.series, face, cut_crops(_KINDS, grey, face), file_digest(shot.path))


def reference_samples(
    source: str, shots: Sequence[Shot], yunet: Path, tight_fraction: float, random: np.random.Generator
) -> Iterator[Sample]:
    """Some are cut tight, as users' photos are, so that a method gets no credit for hair that may not be there."""
    for shot, grey, face in found_faces(shots, yunet):
        seen = cut_tight(grey, face, random) if random.random() < tight_fraction else (grey, face)
        yield Sample(source, shot.person, shot.series, seen[1], cut_crops(_KINDS, *seen))


def _find(shots: Sequence[Shot], yunet: Path) -> Floats:
    """The yaw and the points (shots, 11), or NaN."""

    def find(shot: Shot) -> Floats:
        # Only the faces that YuNet itself is sure of, as the photo lies.
        photo = read_photo(shot.path)
        face = Subject(photo, tuple(map(photo.from_reduced, load_yunet(yunet).find(photo.grey))), None).central_face
        return np.append(face.yaw, face.array) if face else np.full(11, np.nan)

    detector = file_digest(yunet)
    return np.array([cached(partial(find, shot), file_digest(shot.path), detector) for shot in shots])


def rendered_samples(people: int, seed: int, yaws: list[float]) -> list[Sample]:
    """Every picture is a shot of its own, with its exact points shaken a little."""
    random = np.random.default_rng(seed)
    samples = []
    for person in range(people):
        for shot, yaw in enumerate(yaws):
            head = render_head(person, yaw, seed=seed, shot=shot)
            shaken = head.face.array + random.normal(0, _POINT_NOISE * head.face.size, (5, 2))
            face = replace(head.face, points=as_points(shaken))
            samples.append(Sample("rendered", str(person), shot, face, cut_crops(_KINDS, to_grey(head.image), face)))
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
