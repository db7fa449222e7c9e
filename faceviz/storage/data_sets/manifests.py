"""A table that lists photos: `path, person`, and optionally `yaw`, `series` and points."""

import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from faceviz.engine.faces.face import MIRRORED_ORDER, POINT_NAMES, Points, as_points
from faceviz.engine.schemas import MOST_PIXELS_ACROSS
from faceviz.errors import InputError
from faceviz.storage.data_sets.entries import DataSet, Entry, Skipped
from faceviz.storage.data_sets.listing import is_photo, portable
from faceviz.storage.data_sets.point_files import is_mirrored
from faceviz.storage.tables.cells import (
    grouped_thousand,
    number_series,
    plain_name,
    some,
    tidy_name,
    to_number,
    to_yaw,
)
from faceviz.storage.tables.records import Record, read_table, resolve_path

REQUIRED = ("path", "person")
POINT_COLUMNS = tuple(f"{name}_{axis}" for name in POINT_NAMES for axis in "xy")
_OPTIONAL = ("yaw", "series", "session", *POINT_COLUMNS)
_GROUPED_OR_DECIMAL = re.compile(r"[1-9],\d{3}")


def read_manifest(path: Path) -> DataSet:
    """Read a manifest, whose paths are relative to it. An unusable row is skipped, and its line number noted."""
    table = read_table(path, REQUIRED)
    columns = [plain_name(column) for column in table.titles]
    if len(set(columns)) < len(columns):
        raise InputError(f"{path}: names a column twice, in two spellings. Rename one.")
    rows = [replace(row, cells={plain_name(name): cell for name, cell in row.cells.items()}) for row in table.rows]
    has_points = set(POINT_COLUMNS) <= set(columns)
    decimal_points = any("." in row.cells.get(column, "") for row in rows for column in POINT_COLUMNS)
    listed: dict[str, tuple[Entry, Record]] = {}
    skipped = []
    for row in rows:
        photo = resolve_path(path.parent, row.cells["path"])
        name = _name(path.parent, photo) if row.cells["path"] else path.name
        try:
            _check(row, photo)
            points = _points(row, decimal_points) if has_points else None
            entry = Entry(name, photo, tidy_name(row.cells["person"]), to_yaw(row.cells.get("yaw", "")), points=points)
        except ValueError as error:
            skipped.append(Skipped(name, f"line {row.line} of {path.name}: {error}"))
            continue
        others = {name: cell for name, cell in row.cells.items() if name not in (*REQUIRED, "yaw", *POINT_COLUMNS)}
        entry = replace(entry, columns=tuple(others.items()))
        first, first_row = listed.setdefault(name, (entry, row))
        if (first.person, first.yaw) != (entry.person, entry.yaw):
            raise InputError(
                f"{path}: lines {first_row.line} and {row.line} give {name} different people or yaws. Remove one."
            )
        if first is not entry:
            skipped.append(Skipped(name, f"line {row.line} of {path.name}: repeats line {first_row.line}"))
    if not listed:
        cause = f" ({skipped[0].path}, {skipped[0].reason})" if skipped else ""
        raise InputError(f"{path}: lists no usable photo{cause}. Give each photo's path from the manifest's folder.")
    sittings = [row.cells.get("series") or row.cells.get("session", "") for _, row in listed.values()]
    try:
        numbers = number_series([entry.person for entry, _ in listed.values()], sittings)
    except ValueError as error:
        raise InputError(f"{path}: {error}.") from error
    entries = [replace(entry, series=series) for (entry, _), series in zip(listed.values(), numbers, strict=True)]
    warnings, lacking = table.tally.warnings, [column for column in POINT_COLUMNS if column not in columns]
    if 0 < len(lacking) < len(POINT_COLUMNS):
        warnings.append(f"{path.name} lacks the columns {some(lacking, 10)}, so the finder places all five points.")
    mirrored = [is_mirrored(np.array(entry.points)) for entry in entries if entry.points]
    # By majority, since in a single profile the far eye may well lie beyond the near one.
    if 2 * sum(mirrored) > len(mirrored):
        entries = [replace(e, points=e.points and tuple(e.points[i] for i in MIRRORED_ORDER)) for e in entries]
        warnings.append(f"In {path.name}, the left eye lies on the image's right, so left and right were swapped.")
    used = [name for name in columns if name in REQUIRED + _OPTIONAL and name not in POINT_COLUMNS]
    reading = f"the columns {', '.join(used)}" + " and the points" * has_points
    data_set = DataSet(path, "Manifest", tuple(entries), tuple(skipped), tuple(warnings), reading=reading)
    unused = tuple(column for column in columns if column not in REQUIRED + _OPTIONAL)
    return replace(data_set, table=path.name, account=str(table.tally), unused=unused)


def _name(folder: Path, photo: Path) -> str:
    """A photo's name: its path from the manifest's folder, or its whole path if it lies outside that folder."""
    folder, photo = folder.absolute(), photo.absolute()
    within = photo.relative_to(folder) if photo.is_relative_to(folder) else photo
    return portable(Path(os.path.normpath(within)).as_posix())


def _check(row: Record, photo: Path) -> None:
    if row.fault:
        raise ValueError("has more cells than the header; quote any cell that holds a separator")
    for column in REQUIRED:
        if not tidy_name(row.cells[column]):
            raise ValueError(f"the {column} is blank")
    if not os.path.isfile(photo):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise ValueError("there is no such file")
    if not is_photo(photo):
        raise ValueError("is not a photo")


def _points(row: Record, decimal_points: bool) -> Points | None:
    values = []
    for column in POINT_COLUMNS:
        cell = row.cells[column]
        if decimal_points and _GROUPED_OR_DECIMAL.fullmatch(cell):
            raise ValueError(f"the comma in {column} {cell} may mark thousands or decimals; write it without")
        try:
            values.append(to_number(cell))
        except ValueError as error:
            raise ValueError(f"{column} {cell} is not a number") from error
    if np.isnan(values).all():
        return None
    if not np.isfinite(values).all():
        raise ValueError("some points are missing; give all five or none")
    number = grouped_thousand(np.array(values), lambda: map(row.cells.__getitem__, POINT_COLUMNS))
    if number and min(values) < 10:  # No point lies at the photo's very edge.
        raise ValueError(f"the mark in {number} may be for thousands or for decimals; write it without")
    if np.abs(values).max() > MOST_PIXELS_ACROSS:
        raise ValueError("a point lies far outside any photo")
    if np.ptp(np.reshape(values, (-1, 2)), axis=0).max() <= 1:
        raise ValueError("the points lie within one pixel; give them in pixels, or leave them blank")
    return as_points(values)
