"""Which offered photos may join the gallery, and why the others may not."""

from collections.abc import Callable, Iterable, Sequence

import cv2
import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.alignment import CropRecipe, align
from faceviz.errors import InputError
from faceviz.workflows.quality import look_identical
from faceviz.workflows.subjects import Subject
from faceviz.workflows.wording import file_name

_MINIATURE_SIZE = (32, 32)


def load_each(loaders: Iterable[Callable[[], Subject]]) -> tuple[list[Subject], list[str]]:
    """The photos with a face, and a notice for each of the others. One bad file does not cost the rest."""
    usable, notices = [], []
    for load in loaders:
        try:
            subject = load()
        except InputError as error:
            notices.append(str(error))
            continue
        if subject.face:
            usable.append(subject)
        else:
            name = file_name(subject.photo.name)
            notices.append(f"{name}: no face was found, so it was not added. Use one with a larger, upright face.")
    return usable, notices


def without_repeats(offered: Sequence[Subject], present: Sequence[Subject]) -> tuple[list[Subject], list[str]]:
    """The photos that are new, and notices of the rest. Even saved again, a repeat would count as fresh evidence."""
    seen = [(subject, _miniature(subject)) for subject in present]
    fresh, notices = [], []
    for subject in offered:
        miniature = _miniature(subject)
        twins = (other for other, small in seen if look_identical(miniature, small) and _same_face(subject, other))
        if twin := next(twins, None):
            name, twin_name = file_name(subject.photo.name), file_name(twin.photo.name)
            alias = "" if name == twin_name else f" as {twin_name}"
            notices.append(f"{name}: is already in the gallery{alias}, so it was not added.")
        else:
            fresh.append(subject)
            seen.append((subject, miniature))
    return fresh, notices


def _miniature(subject: Subject) -> Floats:
    return np.asarray(cv2.resize(subject.photo.grey, _MINIATURE_SIZE, interpolation=cv2.INTER_AREA), float)


def _same_face(subject: Subject, other: Subject) -> bool:
    """Whether crops cut at one set of points match. A finder's points vary, and tripod shots' miniatures match."""
    if subject.face is None:
        return False
    grey, face = subject.photo.grey, subject.photo.to_reduced(subject.face)
    other_grey = np.asarray(cv2.resize(other.photo.grey, grey.shape[::-1], interpolation=cv2.INTER_AREA), np.uint8)
    try:
        return look_identical(align(grey, face, CropRecipe()), align(other_grey, face, CropRecipe()))
    except InputError:  # The comparison says what is wrong with the points.
        return False
