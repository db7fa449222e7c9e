"""Points in a file beside a photo: iBUG `.pts`, WebMorph `.tem` and bob's JSON."""

import json
import posixpath
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.face import MIRRORED_ORDER, Points, as_points
from faceviz.engine.schemas import MOST_PIXELS_ACROSS
from faceviz.errors import InputError
from faceviz.storage.data_sets.entries import DataSet, Entry, Skipped
from faceviz.storage.data_sets.listing import File
from faceviz.storage.tables.cells import to_number
from faceviz.storage.tables.text_files import read_text

# bob names the sides as the person would, so its right is the image's left.
_BOB_NAMES = ("reye", "leye", "nose", "mouthright", "mouthleft")


def read_points(path: Path) -> Points | None:
    """Read the five points, or return None if the file has only the eyes. A ValueError says what is wrong."""
    try:
        with np.errstate(all="ignore"):
            points = _READERS[path.suffix.lower()](read_text(path))
    except InputError as error:
        raise ValueError("it cannot be read as text") from error
    if points is None:
        return None
    if not np.isfinite(points).all():
        raise ValueError("a point is missing")
    if np.abs(points).max() > MOST_PIXELS_ACROSS:
        raise ValueError("a point lies far outside any photo")
    return as_points(points[list(MIRRORED_ORDER)] if is_mirrored(points) else points)


def is_mirrored(points: Floats) -> bool:
    """Tell whether the sides of (5, 2) points are named from the person's view, however the head is rolled."""
    across = points[1] - points[0] + points[4] - points[3]
    down = points[3:].sum(axis=0) - points[:2].sum(axis=0)
    return bool(across[0] * down[1] < across[1] * down[0])


def point_files_beside(data_set: DataSet) -> list[File]:
    """Find the point files of photos that were named one by one, wherever they lie."""
    folders = {entry.path.parent for entry in data_set.entries if entry.path}
    beside = _by_stem([File(path.name, path) for folder in folders for path in folder.glob("*.*")])
    return [
        File(posixpath.join(posixpath.dirname(entry.name), file.name), file.path)
        for entry in data_set.entries
        for file in _belonging_to(entry, beside)
    ]


def with_point_files(data_set: DataSet, others: list[File]) -> DataSet:
    """Give points to the entries that lack them, and a reason to each of `others` that is left over."""
    unused = {file.path: file for file in others}
    beside = _by_stem(list(unused.values()))
    entries, skipped, eyes_only = list(data_set.entries), list(data_set.skipped), []
    for index, entry in enumerate(entries):
        for file in _belonging_to(entry, beside):
            unused.pop(file.path, None)
            if entries[index].points:
                skipped.append(Skipped(file.name, "its photo already has points"))
                continue
            try:
                entries[index] = replace(entry, points=read_points(file.path))
            except ValueError as error:
                skipped.append(Skipped(file.name, f"gives no points, since {error}; the finder places them"))
                continue
            if not entries[index].points:
                eyes_only.append(file.name)
    for file in unused.values():
        is_points = file.path.suffix.lower() in (".pts", ".tem")
        skipped.append(Skipped(file.name, "holds points, but for no photo in use" if is_points else "is not a photo"))
    warnings = data_set.warnings
    if eyes_only:
        warnings += (
            f"The eyes are given without the nose and mouth in {len(eyes_only):,} of the point files, such as "
            f"{eyes_only[0]}. The finder places all five points on those photos.",
        )
    return replace(data_set, entries=tuple(entries), skipped=tuple(skipped), warnings=warnings)


def _by_stem(files: list[File]) -> dict[tuple[Path, str], list[File]]:
    """Index the point files among `files`, by their folder and their name without its extension."""
    beside: dict[tuple[Path, str], list[File]] = {}
    for file in sorted(file for file in files if file.path.suffix.lower() in _READERS):
        beside.setdefault((file.path.parent, file.path.stem), []).append(file)
    return beside


def _belonging_to(entry: Entry, beside: dict[tuple[Path, str], list[File]]) -> list[File]:
    """The point files of an entry's photo. Both `a.pts` and `a.jpg.pts` belong to `a.jpg`."""
    if not (beside and entry.path):
        return []
    stems = dict.fromkeys([entry.path.name, File(entry.path.name, entry.path).stem])
    return [file for stem in stems for file in beside.get((entry.path.parent, stem), [])]


def _ibug(text: str) -> Floats:
    lines = text.partition("{")[2].partition("}")[0].strip().splitlines()
    points = _coordinates([line for line in lines if line.strip()], 68) - 1  # iBUG counts pixels from 1.
    return np.array([points[36:42].mean(axis=0), points[42:48].mean(axis=0), points[30], points[48], points[54]])


def _webmorph(text: str) -> Floats:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if lines[:1] != ["189"]:
        raise ValueError("it does not start with 189, the count of WebMorph's standard template")
    points = _coordinates(lines[1:190], 189)
    # The template has no point where the finders put the tip of the nose.
    nose = (points[55] + (points[54] + points[60]) / 2) / 2
    return np.array([points[0], points[1], nose, points[87], points[93]])


def _bob(text: str) -> Floats | None:
    try:
        named = json.loads(text)
    except (RecursionError, ValueError) as error:
        raise ValueError("it is not JSON") from error
    if not isinstance(named, dict) or not {"reye", "leye"} <= named.keys():
        raise ValueError("it does not name reye and leye, as bob's annotations do")
    if any(named.get(name) is None for name in _BOB_NAMES):
        return None
    try:
        points = np.array([(x, y) for y, x in (named[name] for name in _BOB_NAMES)], dtype=float).reshape(5, 2)
    except (OverflowError, TypeError, ValueError) as error:
        raise ValueError("a point is not [y, x]") from error
    # Swapping x and y lays a face on its side and mirrors it, which no turn of the photo does.
    across, down = np.abs(points[3:].sum(axis=0) - points[:2].sum(axis=0))
    if across > down and is_mirrored(points):
        raise ValueError("its points make a sideways face: they seem to be [x, y], and bob's are [y, x]")
    return points


def _coordinates(lines: list[str], count: int) -> Floats:
    if len(lines) != count:
        raise ValueError(f"it has {len(lines)} points, not {count}")
    try:
        return np.array([(to_number(x), to_number(y)) for x, y in map(str.split, lines)])
    except ValueError as error:
        raise ValueError("a point is not two numbers") from error


_READERS: dict[str, Callable[[str], Floats | None]] = {".pts": _ibug, ".tem": _webmorph, ".json": _bob}
