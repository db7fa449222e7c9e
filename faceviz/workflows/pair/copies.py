"""Telling a copy of a photo, even one that was saved again, from another photo of the same face."""

from collections.abc import Sequence

import cv2
import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.crops import CropRecipe
from faceviz.errors import InputError
from faceviz.workflows.pair.subjects import Subject

_SAME_PHOTO_CORRELATION = 0.995
_MINIATURE_SIZE = (32, 32)


def look_identical(first: Floats, second: Floats) -> bool:
    """Whether two crops are of one photo."""
    first, second = first - first.mean(), second - second.mean()
    return bool((first * second).mean() > _SAME_PHOTO_CORRELATION * first.std() * second.std())


def without_copies(
    offered: Sequence[Subject], present: Sequence[Subject]
) -> tuple[list[Subject], list[tuple[Subject, Subject]]]:
    """Split `offered` into new photos and (copy, original) pairs, so that no photo counts twice as evidence."""
    seen = [(subject, _miniature(subject)) for subject in present]
    fresh, copies = [], []
    for subject in offered:
        miniature = _miniature(subject)
        originals = (other for other, small in seen if look_identical(miniature, small) and _same_face(subject, other))
        if original := next(originals, None):
            copies.append((subject, original))
        else:
            fresh.append(subject)
            seen.append((subject, miniature))
    return fresh, copies


def _miniature(subject: Subject) -> Floats:
    return np.asarray(cv2.resize(subject.photo.grey, _MINIATURE_SIZE, interpolation=cv2.INTER_AREA), float)


def _same_face(subject: Subject, other: Subject) -> bool:
    """Whether crops cut at the subject's points match. Miniatures alone would confuse two shots from a tripod."""
    if subject.face is None:
        return False
    grey, face = subject.photo.grey, subject.photo.to_reduced(subject.face)
    other_grey = np.asarray(cv2.resize(other.photo.grey, grey.shape[::-1], interpolation=cv2.INTER_AREA), np.uint8)
    try:
        return look_identical(CropRecipe().cut(grey, face), CropRecipe().cut(other_grey, face))
    except InputError:  # The comparison says what is wrong with the points.
        return False
