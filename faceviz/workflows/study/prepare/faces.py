"""From a data set's entries to faces that are ready to train on and to score."""

import functools
import hashlib
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from faceviz.engine.faces.crops import CropKind, CropRecipe, Crops, cut_crops
from faceviz.engine.faces.face import Face, Points, as_points, nearest_pose
from faceviz.engine.faces.finding.yunet import YuNetFinder
from faceviz.engine.methods.descriptors.views import HEAD
from faceviz.engine.methods.registry import crops_needed
from faceviz.errors import InputError
from faceviz.pools.tasks import run_tasks, stage
from faceviz.pools.threads import allowed_cores
from faceviz.progress import Progress
from faceviz.storage import cache
from faceviz.storage.corrections import Correction, read_correction
from faceviz.storage.data_sets.entries import DataSet, Entry, Skipped
from faceviz.storage.data_sets.reading import read_data_set
from faceviz.storage.models.face_finders import chosen_detector, finder_from
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.face_records import FACE_FIELDS, face_of, finder_name, finding_digest, store_face, stored_quality
from faceviz.workflows.pair.subjects import Subject, find_subject, quality_of
from faceviz.workflows.study.results import FaceSet, Item
from faceviz.workflows.study.settings import Study
from faceviz.workflows.wording import named_few, poor_photos

# LFW comes roughly aligned, with the named person at the centre.
_LFW_SIZE, LFW_POINTS = (250, 250), HEAD.points + np.array([63, 38])
_CorrectionOf = Callable[[str], Correction | None]

# Wider than the yaw estimate's error, so that frontal photos stay together.
_BINS = tuple(22.5 * step for step in range(-4, 5))
_MOST_GIVEN_POSES = 25
_PHOTOS_PER_TASK = 12
_FACE_IN_HEAD = np.s_[36:151, 13:111]
_NO_FACE = "no face was found. Place its five points in the window's Study page."


@dataclass(frozen=True)
class Order:
    """A request to crop one photo. `points` and `yaw` are found if None. The pose is the nearest of `poses`.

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
    """For each photo, a record of its face and crops, or why it cannot be used. `faces` is 0 if none was found."""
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


def prepare_faces(study: Study, progress: Progress, corrections: Mapping[str, Correction] | None = None) -> FaceSet:
    """Read the study's data set and prepare its faces. `corrections`, by digest, replace the stored ones."""
    return prepare_data_set(data_set_of(study), progress, read_correction if corrections is None else corrections.get)


def prepare_data_set(data: DataSet, progress: Progress, correction_of: _CorrectionOf, **options: Any) -> FaceSet:
    """Prepare a data set's faces. `options` are `keeps_repeats`, `crops` (by default all) and `is_lfw`."""
    items = []
    for number, entry in enumerate(data.entries):
        progress("Reading the data set", 0.05 * number / len(data.entries))
        items.append(_unprepared(entry, None if data.embeddings is None else data.embeddings[number]))
    return _prepared(data, items, progress, correction_of, {}, **options)


def data_set_of(study: Study) -> DataSet:
    if study.source is None:
        raise InputError("No data set is open. Open a folder, a manifest or a file of embeddings.")
    return read_data_set(study.source, study.companion, study.chosen_columns)


def with_corrections(faces: FaceSet, progress: Progress) -> FaceSet:
    """Prepare the faces again with the stored corrections. Only unreadable files keep their old fault."""
    items = [
        Item(item.entry, item.digest, 0.0, vector=item.vector, fault="" if item.digest else item.fault)
        for item in faces.items
    ]
    return _prepared(faces.data, items, progress, read_correction, dict(faces.records))


def with_crops(faces: FaceSet, kinds: Sequence[CropKind], progress: Progress) -> FaceSet:
    """The faces with these crops too. A finished model may need some that no method trains on, as a network's."""

    def cut(item: Item) -> Item:
        if not (item.face and item.entry.path and (lacking := [kind for kind in kinds if kind not in item.crops])):
            return item
        photo = read_photo(item.entry.path)
        return replace(
            item, crops={**item.crops, **cut_crops(lacking, photo.grey, photo.to_reduced(item.face), photo.pixels)}
        )

    items: list[Item] = []
    with allowed_cores() as side_by_side:
        for start in range(0, len(faces.items), _PHOTOS_PER_TASK):
            progress("Cutting the model's crops", start / len(faces.items))
            items += side_by_side(cut, faces.items[start : start + _PHOTOS_PER_TASK])
    return faces if all(map(operator.is_, items, faces.items)) else replace(faces, items=tuple(items))


def poses_of(data: DataSet) -> tuple[float, ...]:
    """The poses to which yaws are rounded: the set's own angles if they are few, and standard bins in the gaps."""
    given = {entry.yaw for entry in data.entries if entry.yaw is not None}
    own = {side * yaw + 0.0 for yaw in given for side in (-1, 1)} if len(given) <= _MOST_GIVEN_POSES else set()
    half_bin = (_BINS[1] - _BINS[0]) / 2
    return tuple(sorted(own | {pose for pose in _BINS if all(abs(pose - yaw) > half_bin for yaw in own)}))


def _unprepared(entry: Entry, vector: np.ndarray | None) -> Item:
    if entry.path is None:
        return Item(entry, hashlib.sha256(np.asarray(vector, np.float64).tobytes()).hexdigest(), 0.0, vector=vector)
    try:
        return Item(entry, cache.file_digest(entry.path), 0.0)
    except InputError as error:
        return Item(entry, "", 0.0, fault=str(error).removeprefix(f"{entry.path}: "))


def _prepared(
    data: DataSet,
    items: list[Item],
    progress: Progress,
    correction_of: _CorrectionOf,
    known: dict[Path, np.ndarray],
    keeps_repeats: bool = False,
    crops: tuple[CropKind, ...] = (),
    is_lfw: bool = False,
) -> FaceSet:
    crops = crops or crops_needed()
    poses, warnings, finder = poses_of(data), list(data.warnings), "none"
    items = [replace(item, correction=correction_of(item.digest)) if item.digest else item for item in items]
    if data.embeddings is None:
        detector = chosen_detector()
        finder = finder_name(detector)
        orders = [_order(item, poses, data, crops, is_lfw) for item in items]
        records = _records(orders, items, detector, finder, known, progress)
        flips = _flips(items, records) if data.sign_from_faces else set()
        items = [_cropped(item, record, crops, flips) for item, record in zip(items, records, strict=True)]
        warnings += _warnings(data, items, records)
    else:
        items = [replace(item, pose=nearest_pose(poses, _yaw(item) or 0.0), yaw=_yaw(item) or 0.0) for item in items]
    items = items if keeps_repeats else list(_without_repeats(items))
    faults = [Skipped(item.entry.name, item.fault) for item in items if item.fault]
    corrected = sum(item.correction is not None for item in items)
    news = (f"Your corrections apply to {corrected} of the photos.",) if corrected else ()
    return FaceSet(data, tuple(items), (*data.skipped, *faults), (*warnings, *news), finder, known, news)


def _yaw(item: Item) -> float | None:
    return item.correction.yaw if item.correction and item.correction.yaw is not None else item.entry.yaw


def _order(
    item: Item, poses: tuple[float, ...], data: DataSet, crops: tuple[CropKind, ...], is_lfw: bool
) -> Order | None:
    points = (item.correction or Correction()).points or item.entry.points
    return (
        Order(item.entry.path, points, _yaw(item), poses, data.central_faces, crops, is_lfw)
        if item.entry.path and not item.fault
        else None
    )


def _records(
    orders: Sequence[Order | None],
    items: Sequence[Item],
    detector: Path | None,
    finder: str,
    known: dict[Path, np.ndarray],
    progress: Progress,
) -> list[np.ndarray | str]:
    """Each photo's record, from `known`, the cache or a worker. It is cached at once, so a cancel loses little."""
    networks = finding_digest()
    records: list[np.ndarray | str] = [item.fault for item in items]
    missing: list[tuple[int, Order, Path]] = []
    for number, (item, order) in enumerate(zip(items, orders, strict=True)):
        progress("Reading the cache", 0.05 + 0.05 * number / len(items))
        if order:
            placed_by = "" if order.points and not order.is_lfw else finder
            path = cache.entry_path(networks, item.digest, placed_by, repr(replace(order, path=Path())))
            if (found := known[path] if path in known else cache.read_entry(path)) is None:
                missing.append((number, order, path))
            else:
                records[number] = known[path] = found
    batches = [missing[start : start + _PHOTOS_PER_TASK] for start in range(0, len(missing), _PHOTOS_PER_TASK)]
    tasks = [
        partial(crop_photos, [replace(order, path=order.path.absolute()) for _, order, _ in batch], detector)
        for batch in batches
    ]
    for done, made in enumerate(run_tasks(tasks, stage(progress, "Finding faces", 0.1, 1.0))):
        for (number, _, path), record in zip(batches[done], made, strict=True):
            records[number] = record
            if not isinstance(record, str):
                known[path] = record
                cache.write_entry(path, record)
    return records


def _flips(items: Sequence[Item], records: Sequence[np.ndarray | str]) -> set[float | None]:
    """The listed yaws whose sign is wrong, judging by the median estimated yaw of their faces."""
    estimates: dict[float, list[float]] = {}
    for item, record in zip(items, records, strict=True):
        if item.entry.yaw and not isinstance(record, str) and record["faces"]:
            estimates.setdefault(item.entry.yaw, []).append(float(record["estimate"]))
    return {yaw for yaw, seen in estimates.items() if yaw * np.median(seen) < 0}


def _cropped(item: Item, record: np.ndarray | str, kinds: Sequence[CropKind], flips: set[float | None]) -> Item:
    side = -1 if item.entry.yaw in flips and (item.correction or Correction()).yaw is None else 1
    if isinstance(record, str) or not record["faces"]:
        return replace(item, pose=side * (_yaw(item) or 0.0), fault=record if isinstance(record, str) else _NO_FACE)
    pose, crops = side * float(record["pose"]), crops_of(record, kinds)
    return replace(
        item,
        pose=pose,
        yaw=float(record["estimate"]) if (given := _yaw(item)) is None else side * given,
        face=face_of(record, pose),
        crop=crops[CropRecipe()] if CropRecipe() in crops else crops[HEAD][_FACE_IN_HEAD],
        crops=crops,
        rendered=bool(record["rendered"]),
        quality=stored_quality(record),
    )


def _without_repeats(items: Sequence[Item]) -> Iterator[Item]:
    """Mark duplicates and left-out photos as faults. A duplicate could meet itself, or cross a train/test split."""
    seen: dict[str, Item] = {}
    for item in items:
        if item.correction and item.correction.left_out:
            yield replace(item, fault="was left out by you.")
        elif item.fault:
            yield item
        else:
            pixels = item.digest if item.crop is None else hashlib.sha256(item.crop.tobytes()).hexdigest()
            first = seen.setdefault(item.digest, seen.setdefault(pixels, item))
            whose = "" if first.entry.person == item.entry.person else f", which is listed as {first.entry.person}"
            yield item if first is item else replace(item, fault=f"is the same as {first.entry.name}{whose}.")


def _warnings(data: DataSet, items: Sequence[Item], records: Sequence[np.ndarray | str]) -> Iterator[str]:
    found = [(item, record) for item, record in zip(items, records, strict=True) if not isinstance(record, str)]
    crowded = [item.entry.name for item, record in found if record["faces"] > 1]
    if crowded and not data.central_faces:
        yield f"{len(crowded)} of the photos have several faces, and the largest was used. The first is {crowded[0]}."
    if lying := [item.entry.name for item in items if item.face and item.face.turn]:
        yield f"{len(lying)} of the photos were turned upright: {named_few(lying)}"
    yield from poor_photos((item.entry.name, item.quality) for item in items)
    turned = [item.pose * record["estimate"] for item, record in found if abs(item.pose) >= 30 and record["faces"]]
    if len(turned) >= 5 and np.mean(np.less(turned, 0)) > 0.8:
        yield "The faces look the other way from their yaws, which are positive when the nose points to the right."
    if data.trains_built_in and any(item.face and item.face.finder == "builtin" for item in items):
        yield (
            "The built-in face finder was trained on some of these people, so the figures are not clean. "
            "Run `faceviz data get detector`."
        )
