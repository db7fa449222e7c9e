"""Embeddings and labels as text, with or without a header."""

import csv
import itertools
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.errors import InputError
from faceviz.storage.data_sets.cells import plain_name, some, to_number
from faceviz.storage.data_sets.sheets import PATH_NAMES, Sheet, find_roles
from faceviz.storage.text_files import read_text

# The comma comes late, since beside another separator it marks decimals.
_DELIMITERS = "\t;|,"
_SAMPLE_ROWS = 50
# With fewer columns of numbers than this, a table of paths is a manifest.
_FEWEST_BESIDE_PATHS = 16
_SUMMARY_WORDS = ("total", "grand total", "sum", "mean", "average")
_NUMBERED = re.compile(r"(\D*)\d+\W?")
_SAVED_AS_FLOAT = re.compile(r"-?\d\.\d{6,}e\+\d\d")


@dataclass(frozen=True)
class Grid:
    """`lines` are the numbered lines under the header. With no `delimiter`, spaces part the cells."""

    path: Path
    delimiter: str | None
    header: list[str] | None
    lines: list[tuple[int, str]]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row is as wide as the header, or as the first row."""
        width = len(self.header or _split(self.lines[0][1], self.delimiter))
        for number, line in self.lines:
            cells = _split(line, self.delimiter)
            if line.count('"') % 2:
                raise InputError(f"{self.path}: line {number} has an unclosed quote. Keep each row on one line.")
            if len(cells) > width or (len(cells) < width and not self.header):
                raise InputError(
                    f"{self.path}: line {number} has {len(cells)} cells, not {width}. Give every row the same columns."
                )
            yield number, cells + [""] * (width - len(cells))


def read_grid(path: Path, spaces_part_cells: bool = True) -> Grid:
    lines = [(number, line) for number, line in enumerate(read_text(path).splitlines(), 1) if line.strip(' \t;|,"')]
    sample = [line for _, line in lines[:_SAMPLE_ROWS]]
    # The later lines decide, since a title may hold any separator.
    later = sample[len(sample) // 2 :]
    found = (each for each in _DELIMITERS if 2 * sum(len(_split(line, each)) > 1 for line in later) > len(later))
    delimiter = next(found, None if spaces_part_cells else "\t")
    rows = [_split(line, delimiter) for line in sample]
    start, has_header = _start(rows)
    header = [plain_name(cell.lstrip("# ")) for cell in rows[start]] if has_header else None
    body = [line for line in lines[start + has_header :] if not (has_header and line[1] == sample[start])]
    return Grid(path, delimiter, header, body)


def holds_embeddings(grid: Grid) -> bool:
    if not grid.lines:
        return False
    first = _split(grid.lines[0][1], grid.delimiter)
    if grid.header is None:
        return sum(map(_is_number, first)) >= 2
    lists_photos = set(grid.header) & set(PATH_NAMES)
    return len(_feature_places(grid.header, first)) >= (_FEWEST_BESIDE_PATHS if lists_photos else 2)


def read_embedding_sheet(grid: Grid) -> Sheet:
    name = grid.path.name
    if grid.header:
        roles = _header_roles(grid.path, grid.header)
        features = _feature_places(grid.header, next(grid.rows())[1])
        used = {*roles.values(), *features}
        unused = [column for place, column in enumerate(grid.header) if place not in used and column]
        warnings = [f"These columns of {name} are not used: {some(unused)}."] if unused else []
    else:
        roles, features = _guess_columns(grid)
        warnings = [f"{name} has no header, so column {p + 1} is read as the {role}." for role, p in roles.items()]
    columns: dict[str, list[str]] = {role: [] for role in roles}
    matrix = np.empty((len(grid.lines), len(features)))
    for row, (number, cells) in enumerate(grid.rows()):
        matrix[row] = _numbers(grid.path, number, [cells[place] for place in features])
        for role, place in roles.items():
            columns[role].append(_label(cells[place]))
    for values in columns.values():
        if values[-1].lower() in _SUMMARY_WORDS and values.count(values[-1]) == 1:
            raise InputError(f"{grid.path}: line {grid.lines[-1][0]} is a {values[-1]} row, not a photo. Remove it.")
    return Sheet(matrix, columns, warnings)


def read_label_sheet(path: Path) -> Sheet:
    """The file has one label a line, or is a table."""
    grid = read_grid(path, spaces_part_cells=False)
    if not grid.lines:
        raise InputError(f"{path}: holds no labels. Write one person on each line.")
    if grid.header and (roles := _header_roles(path, grid.header)):
        rows = [cells for _, cells in grid.rows()]
        return Sheet(None, {role: [_label(cells[place]) for cells in rows] for role, place in roles.items()})
    # Names such as `Smith, Ann` look like a header or a title, so start again from the first line.
    lines = [line.strip() for line in read_text(path).splitlines() if line.strip(' \t;|,"')]
    rows = [_split(line, grid.delimiter) for line in lines]
    widths = {len(row) for row in rows}
    if widths == {1}:
        return Sheet(None, {"person": [_label(row[0]) for row in rows]})
    if widths == {2}:
        people, names = sorted((list(column) for column in zip(*rows, strict=True)), key=lambda c: len(set(c)))
        if len(set(people)) < len(set(names)) == len(names):
            return Sheet(None, {"person": people, "name": names})
    if path.suffix.lower() == ".txt" and grid.delimiter == "," and max(widths) == 2:
        return Sheet(None, {"person": lines})
    raise InputError(f"{path}: it is unclear which column names the person. Add a header that calls it person.")


def _split(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return line.removeprefix("#").split()
    quoted = '"' in line and len(line) < 2**24
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) if quoted else None
    except csv.Error:
        cells = None
    cells = [cell.strip() for cell in cells or line.split(delimiter)]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _start(rows: list[list[str]]) -> tuple[int, bool]:
    """Return the first row under any title, and whether it is a header."""
    typical = statistics.median_low([len(row) for row in rows[len(rows) // 2 :]] or [0])
    for place, row in enumerate(rows):
        numbers = [cell for cell in row if cell and _is_number(cell)]
        # pandas numbers the columns that have no name.
        counted = len(numbers) > 1 and numbers in ([str(n + first) for n in range(len(numbers))] for first in (0, 1))
        is_whole = 2 * len(row) > typical
        if is_whole and find_roles([plain_name(cell) for cell in row]) and (counted or not numbers):
            # In a plain list, a word that recurs or a lone y further down is somebody's label.
            is_label = len(row) == 1 and (rows.count(row) > 1 or (place > 0 and len(row[0]) == 1))
            return (0, False) if is_label else (place, True)
        if len(row) >= typical > 1 and (not numbers or (counted and not _all_whole(rows[place + 1 :]))):
            return place, True
        if is_whole and 2 * len(numbers) > len(row):
            return place, False
    return 0, False


def _all_whole(rows: list[list[str]]) -> bool:
    return all(cell.lstrip("-").isdecimal() for row in rows for cell in row if _is_number(cell))


def _header_roles(path: Path, header: list[str]) -> dict[str, int]:
    roles = find_roles(header)
    if any(header.count(header[place]) > 1 for place in roles.values()):
        raise InputError(f"{path}: names a column twice. Rename one.")
    return roles


def _feature_places(header: list[str], first: list[str]) -> list[int]:
    """Choose columns numbered alike, such as f0, f1, …, so that ages stay out; or else all with numbers."""
    others = [
        place for place, name in enumerate(header) if name not in ("", "unnamed:_0", "index") and not find_roles([name])
    ]
    families = defaultdict(list)
    for place in others:
        if match := _NUMBERED.fullmatch(header[place]):
            families[match[1]].append(place)
    numeric = [place for place in others if place >= len(first) or _is_number(first[place])]
    largest = max(families.values(), key=len, default=[])
    return largest if 2 * len(largest) > len(numeric) else numeric


def _guess_columns(grid: Grid) -> tuple[dict[str, int], list[int]]:
    """With no header, labels lie at either end: text, or whole numbers beside columns that have fractions."""
    sample = [cells for _, cells in itertools.islice(grid.rows(), _SAMPLE_ROWS)]
    width = len(sample[0])
    ends = sorted({0, 1, width - 2, width - 1})
    values = dict(zip(ends, zip(*([cells[p] for p in ends] for _, cells in grid.rows()), strict=True), strict=True))
    has_fractions = not _all_whole(sample)

    def is_label(place: int) -> bool:
        cells = values[place]
        if 2 * sum(map(_is_number, cells)) <= len(cells):
            return True
        whole = all(_label(cell).isdecimal() for cell in cells)
        padded = any(re.match(r"0\d", cell) for cell in cells)
        return whole and len(set(cells)) > 1 and (has_fractions or padded)

    places = sorted({*itertools.takewhile(is_label, ends[:2]), *itertools.takewhile(is_label, ends[:-3:-1])})
    repeating = [place for place in places if len(set(values[place])) < len(grid.lines)]
    distinct = [place for place in places if place not in repeating]
    if len(repeating) > 1 or len(distinct) > 1:
        raise InputError(
            f"{grid.path}: has no header, and columns {some([place + 1 for place in places])} could all be labels. "
            "Add a header that calls one person, and the embeddings f0, f1 and so on."
        )
    roles = {role: found[0] for role, found in (("person", repeating), ("name", distinct)) if found}
    return roles, [place for place in range(width) if place not in places]


def _is_number(cell: str) -> bool:
    try:
        to_number(cell)
    except ValueError:
        return False
    return True


def _numbers(path: Path, line: int, cells: list[str]) -> Floats:
    try:
        return np.array(cells, dtype=float)
    except ValueError:
        pass
    try:
        return np.array([to_number(cell) for cell in cells])
    except ValueError as error:
        text = next(cell for cell in cells if not _is_number(cell))
        raise InputError(f"{path}: line {line} has {text} where a number belongs. Mend or remove the row.") from error


def _label(cell: str) -> str:
    """`np.savetxt` writes person 7 as 7.000000000000000000e+00."""
    return str(int(float(cell))) if _SAVED_AS_FLOAT.fullmatch(cell) and float(cell).is_integer() else cell
