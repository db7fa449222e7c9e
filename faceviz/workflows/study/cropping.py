"""One photo's face and crops, as a worker computes them and the cache keeps them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from faceviz.engine.crops import Crops, cut
from faceviz.engine.faces.face import Face, FinderName, Points, as_points, nearest_pose
from faceviz.engine.joint_bayes.crop import FACE
from faceviz.engine.methods import CROP_KINDS, cut_all
from faceviz.errors import InputError
from faceviz.storage.finders import finder_from
from faceviz.storage.photos import read_photo
from faceviz.workflows.subjects import Subject, find_subject

_FINDERS: tuple[FinderName, ...] = ("yunet", "builtin", "given")
_BLANK_CROPS = cut_all(np.zeros((1, 1), np.uint8), Face(as_points(FACE.points), 0.0, "given"))
_RECORD = np.dtype(
    [
        ("faces", np.int32),
        ("finder", np.int8),
        ("rendered", bool),
        ("estimate", np.float64),
        ("pose", np.float64),
        ("points", np.float64, (5, 2)),
        *((name, crop.dtype, crop.shape) for name, crop in zip(CROP_KINDS, _BLANK_CROPS.values(), strict=True)),
    ]
)


@dataclass(frozen=True)
class Order:
    """`points` and `yaw` are found where they are None. The pose is the nearest of `poses`.

    `central` takes the face nearest the centre, in place of the largest.
    """

    path: Path
    points: Points | None
    yaw: float | None
    poses: tuple[float, ...]
    central: bool


def crop_photos(orders: list[Order], detector: Path | None) -> list[np.ndarray | str]:
    """For each photo a record, in which `faces` may be 0; or why it cannot be used."""
    made: list[np.ndarray | str] = []
    for order in orders:
        try:
            made.append(_crop(order, detector))
        except InputError as error:
            made.append(str(error).removeprefix(f"{order.path}: "))
    return made


def face_of(record: np.ndarray, pose: float) -> Face:
    return Face(as_points(record["points"]), pose, _FINDERS[int(record["finder"])])


def crops_of(record: np.ndarray) -> Crops:
    return {kind: record[name] for name, kind in CROP_KINDS.items()}


def _crop(order: Order, detector: Path | None) -> np.ndarray:
    photo, record = read_photo(order.path), np.zeros((), _RECORD)
    if order.points:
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
    record["faces"], record["finder"] = max(len(subject.found), 1), _FINDERS.index(face.finder)
    record["estimate"], record["pose"], record["points"] = face.yaw, pose, face.array
    for name, kind in CROP_KINDS.items():
        record[name] = cut(kind, photo.grey, reduced)
    return record


def _check_inside(points: Points, size: tuple[int, int]) -> None:
    middle = np.mean(points, axis=0)
    if not ((middle >= 0) & (middle <= size)).all():
        raise InputError("its points lie outside the photo. Give them in its pixels, or place them again.")
