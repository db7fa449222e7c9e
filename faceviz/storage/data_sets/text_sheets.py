"""Embeddings and labels as text, with or without a header."""

import itertools
import re
import statistics
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.errors import InputError, NoLabelsError
from faceviz.storage.chosen_columns import Columns
from faceviz.storage.data_sets.cells import SUMMARY_WORDS, plain_name, some, to_number
from faceviz.storage.data_sets.sheets import OTHER, PATH_NAMES, Sheet, find_roles
from faceviz.storage.grids import Grid, Line, later_rows, read_grids

_SAMPLE_ROWS = 50
# With fewer columns of numbers than this, a table of paths is a manifest.
_FEWEST_BESIDE_PATHS = 16
_NO_FEATURES = ("age", "gender", "sex", "fold", "split")
_NUMBERED = re.compile(r"(\D*)\d+\W?")
_SAVED_AS_FLOAT = re.compile(r"-?\d\.\d{6,}e\+\d\d")


@dataclass(frozen=True)
class Body:
    """A body is a grid's rows after line `start`, under any title and header."""

    grid: Grid
    start: int
    header: list[str] | None
    header_text: str | None

    @property
    def path(self) -> Path:
        return self.grid.path

    def lines(self) -> Iterator[tuple[int, list[str]]]:
        below = (line for line in self.grid.rows(self.start) if line.text != self.header_text)
        return ((line.number, _cells(line, self.grid)) for line in below)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row is as wide as the header, or as the first row."""
        width = len(self.header or ())
        for number, cells in self.lines():
            width = width or len(cells)
            if len(cells) > width or (len(cells) < width and not self.header):
                raise InputError(
                    f"{self.path}: line {number} has {len(cells)} cells, not {width}. Give every row the same columns."
                )
            yield number, cells + [""] * (width - len(cells))


def body_of(grid: Grid) -> Body:
    sample = grid.sample[:_SAMPLE_ROWS]
    rows = [_cells(line, grid) for line in sample]
    start, has_header = _start(rows)
    header = [plain_name(cell.lstrip("# ")) for cell in rows[start]] if has_header else None
    return Body(grid, sample[start].number - 1 if sample else 0, header, sample[start].text if has_header else None)


def holds_embeddings(body: Body) -> bool:
    _, first = next(body.lines(), (0, []))
    if body.header is None or not first:
        return sum(map(_is_number, first)) >= 2
    lists_photos = set(body.header) & set(PATH_NAMES)
    return len(_feature_places(body.header, first)) >= (_FEWEST_BESIDE_PATHS if lists_photos else 2)


def read_embedding_sheet(body: Body, chosen: Columns) -> Sheet:
    name, header, first = body.path.name, body.header, next(body.rows())[1]
    values, label = chosen.places(body.path, header or (), len(first))
    if header:
        roles, features = _header_roles(body.path, header), _feature_places(header, first)
    else:
        roles, features = ({}, []) if values and chosen.label else _guess_columns(body, label)
    if chosen.label:
        roles = {role: place for role, place in roles.items() if role != "person" and place != label}
        roles |= {} if label is None else {"person": label}
    features = list(values) or [place for place in features if place != label]
    used = {*roles.values(), *features}
    others = _other_columns(header or [], used)
    unused = some([key.removeprefix(OTHER) for key in others])
    warnings = [f"These columns of {name} are not used, unless you group by one: {unused}."] if others else []
    if not (header or chosen.label):
        warnings = [f"{name} has no header, so column {p + 1} is read as the {role}." for role, p in roles.items()]
    columns: dict[str, list[str]] = {role: [] for role in roles | others}
    numbers, last = array("d"), 0
    for last, cells in body.rows():
        numbers.frombytes(_numbers(body.path, last, [cells[place] for place in features]).tobytes())
        for role, place in (roles | others).items():
            columns[role].append(_label(cells[place]))
    if not features:
        raise InputError(f"{body.path}: has labels, but no columns of embeddings. Add a header: person,f0,f1,…")
    matrix = np.asarray(numbers).reshape(-1, len(features))
    for texts in map(columns.__getitem__, roles):
        if texts[-1].lower() in SUMMARY_WORDS and texts.count(texts[-1]) == 1:
            raise InputError(f"{body.path}: line {last} is a {texts[-1]} row, not a photo. Remove it.")
    titles = [header[place] if header else str(place + 1) for place in features]
    is_named = not all(map(_NUMBERED.fullmatch, titles))
    if is_named and not values and (odd := _odd_columns(matrix, titles)):
        warnings.append(
            f"{name} has {some(odd)} among its dimensions, with whole numbers or on another scale. If it is "
            "no part of the embedding, remove it, or choose the columns with --column or in the window."
        )
    span = some(titles, 20) if is_named or values else f"{titles[0]} to {titles[-1]}"
    sources = [f"{role} from column {place + 1}" for role, place in roles.items()]
    return Sheet(matrix, columns, warnings, ", ".join([*sources, f"{len(features):,} dimensions from columns {span}"]))


def read_label_sheet(path: Path) -> Sheet:
    """The file has one label a line, or is a table."""
    grids = read_grids(path)
    grid = grids[0] if grids[0].delimiter else replace(grids[0], delimiter="\t")  # A name may have blanks.
    lines = list(grid.rows())
    if grids[0].delimiter is None and (spaced := _spaced_table(grids[0], lines)):
        grid, lines = grids[0], spaced
    body = body_of(grid)
    if not next(body.lines(), None):
        raise InputError(f"{path}: holds no labels. Write one person on each line.")
    if body.header and (roles := _header_roles(path, body.header)):
        rows, roles = [cells for _, cells in body.rows()], roles | _other_columns(body.header, {*roles.values()})
        return Sheet(None, {role: [_label(cells[place]) for cells in rows] for role, place in roles.items()})
    # Names such as `Smith, Ann` look like a header or a title, so start again from the first line.
    rows = [line.cells for line in lines]
    widths = {len(row) for row in rows}
    if widths == {1}:
        return Sheet(None, {"person": [_label(row[0]) for row in rows]})
    if widths == {2} and (named := _people_and_names(rows)):
        return Sheet(None, named)
    if path.suffix.lower() == ".txt" and grid.delimiter == "," and max(widths) == 2:
        return Sheet(None, {"person": [line.text.strip() for line in lines]})
    raise InputError(f"{path}: it is unclear which column names the person. Add a header that calls it person.")


def _other_columns(header: list[str], used: set[int]) -> dict[str, int]:
    return {OTHER + column: place for place, column in enumerate(header) if place not in used and column}


def _spaced_table(grid: Grid, lines: list[Line]) -> list[Line] | None:
    """Blanks part the cells where whole lines could not be people, since none repeats, as in CelebA's `file id`."""
    if len({line.text for line in lines}) < len(lines) or len({len(row.cells) for row in later_rows(grid.sample)}) > 1:
        return None
    rows, header = list(grid.rows()), body_of(grid).header or []
    is_two = bool(rows) and all(len(row.cells) == 2 for row in rows)
    named = _people_and_names([row.cells for row in rows]) if is_two else None
    return rows if len(find_roles(header)) > 1 or (named and len(set(named["person"])) > 1) else None


def _people_and_names(rows: list[list[str]]) -> dict[str, list[str]] | None:
    columns = ([*map(_label, column)] for column in zip(*rows, strict=True))
    people, names = sorted(columns, key=lambda column: len(set(column)))
    return {"person": people, "name": names} if len(set(people)) < len(set(names)) == len(names) else None


def _odd_columns(matrix: Floats, titles: list[str]) -> list[str]:
    with np.errstate(all="ignore"):
        is_whole, sizes = (matrix % 1 == 0).all(axis=0), np.abs(matrix).mean(axis=0)
        is_odd = (is_whole & (is_whole.mean() < 0.5)) | (sizes > 10 * np.median(sizes))
    return list(itertools.compress(titles, is_odd))


def _cells(line: Line, grid: Grid) -> list[str]:
    """`np.savetxt` starts its header with a #."""
    return line.cells[1:] if grid.delimiter is None and line.cells[0] == "#" else line.cells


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
    numeric = [place for place in numeric if header[place] not in _NO_FEATURES]
    largest = max(families.values(), key=len, default=[])
    return largest if 2 * len(largest) > len(numeric) else numeric


def _guess_columns(body: Body, person: int | None) -> tuple[dict[str, int], list[int]]:
    """With no header, labels lie at either end: text, or whole numbers beside columns that have fractions."""
    sample = [cells for _, cells in itertools.islice(body.rows(), _SAMPLE_ROWS)]
    width = len(sample[0])
    ends = sorted({0, 1, width - 2, width - 1})
    values = dict(zip(ends, zip(*([cells[p] for p in ends] for _, cells in body.rows()), strict=True), strict=True))
    has_fractions = not _all_whole(sample)

    def is_label(place: int) -> bool:
        cells = values[place]
        if 2 * sum(map(_is_number, cells)) <= len(cells):
            return True
        whole = all(_label(cell).isdecimal() for cell in cells)
        padded = any(re.match(r"0\d", cell) for cell in cells)
        return whole and len(set(cells)) > 1 and (has_fractions or padded)

    places = sorted({*itertools.takewhile(is_label, ends[:2]), *itertools.takewhile(is_label, ends[:-3:-1])})
    repeating = [place for place in places if len(set(values[place])) < len(values[place])]
    distinct = [place for place in places if place not in repeating]
    if (len(repeating) > 1 or len(distinct) > 1) and person is None:
        raise NoLabelsError(
            f"{body.path}: has no header, and columns {some([place + 1 for place in places])} could all be labels. "
            "Name the person's with --label-column, or add a header that calls it person, and the embeddings f0, f1…"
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
