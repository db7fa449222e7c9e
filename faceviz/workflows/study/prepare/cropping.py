"""One photo's face and crops, as a worker computes them and the cache keeps them."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from faceviz.engine.faces.crops import CropKind, Crops, cut_crops
from faceviz.engine.faces.face import Face, Points, as_points, nearest_pose
from faceviz.engine.faces.finding.yunet import YuNetFinder
from faceviz.engine.methods.descriptors.views import HEAD
from faceviz.errors import InputError
from faceviz.storage.models.finders import finder_from
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.face_records import FACE_FIELDS, store_face
from faceviz.workflows.pair.subjects import Subject, find_subject, quality_of

# LFW comes roughly aligned, with the named person at the centre.
_LFW_SIZE, LFW_POINTS = (250, 250), HEAD.points + np.array([63, 38])


@dataclass(frozen=True)
class Order:
    """`points` and `yaw` are found where they are None. The pose is the nearest of `poses`.

    `central` takes the face nearest the centre, in place of the largest. `is_lfw` starts from LFW's own alignment.
    """

    path: Path
    points: Points | None
    yaw: float | None
    poses: tuple[float, ...]
    central: bool
    crops: tuple[CropKind, ...]
    is_lfw: bool = False


def crop_photos(orders: list[Order], detector: Path | None) -> list[np.ndarray | str]:
    """Each photo gives a record, in which `faces` may be 0, or the reason why it cannot be used."""
    made: list[np.ndarray | str] = []
    for order in orders:
        try:
            made.append(_crop(order, detector))
        except InputError as error:
            made.append(str(error).removeprefix(f"{order.path}: "))
    return made


def crops_of(record: np.ndarray, kinds: Sequence[CropKind]) -> Crops:
    return {kind: record[repr(kind)] for kind in kinds}


def _crop(order: Order, detector: Path | None) -> np.ndarray:
    photo, record = read_photo(order.path), np.zeros((), _record_type(order.crops))
    if order.is_lfw and photo.size == _LFW_SIZE:
        # Never the built-in finder: it was trained on some of LFW's people.
        finder = finder_from(detector)
        points = finder.yunet.adjust(photo.grey, LFW_POINTS) if isinstance(finder, YuNetFinder) else LFW_POINTS
        subject = Subject(photo, (), None).with_points(as_points(points))
    elif order.points:
        _check_inside(order.points, photo.size)
        subject = Subject(photo, (), None).with_points(order.points)
    else:
        subject = find_subject(photo, finder_from(detector))
    face = subject.central_face if order.central and subject.found else subject.face
    record["rendered"] = photo.rendered
    if face is None:
        return record
    pose = nearest_pose(order.poses, face.yaw if order.yaw is None else order.yaw)
    reduced = photo.to_reduced(replace(face, yaw=pose))
    store_face(record, face, len(subject.found), quality_of(photo, replace(face, yaw=pose)))
    record["pose"] = pose
    for kind, crop in cut_crops(order.crops, photo.grey, reduced, photo.pixels).items():
        record[repr(kind)] = crop
    return record


@functools.cache
def _record_type(kinds: tuple[CropKind, ...]) -> np.dtype:
    face = Face(as_points(HEAD.points), 0.0, "given")
    blanks = cut_crops(kinds, np.zeros((1, 1), np.uint8), face)
    crops = [(repr(kind), crop.dtype, crop.shape) for kind, crop in blanks.items()]
    return np.dtype([*FACE_FIELDS, ("pose", float), *crops])


def _check_inside(points: Points, size: tuple[int, int]) -> None:
    middle = np.mean(points, axis=0)
    if not ((middle >= 0) & (middle <= size)).all():
        raise InputError("its points lie outside the photo. Give them in its pixels, or place them again.")
