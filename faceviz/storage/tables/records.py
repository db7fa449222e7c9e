"""Tables with named columns, and CSV that spreadsheets open safely and that faceviz reads back as it was."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from faceviz.errors import InputError
from faceviz.storage.atomic import replacing
from faceviz.storage.tables.csv_reader import FORMULA, Grid, TableLine, read_grids
from faceviz.storage.tables.header_and_records import Body, Tally, find_body

_NUMBER = re.compile(r"[+-]?[\d.,]+(e[+-]?\d+)?", re.IGNORECASE)
# Any separator that a reader may try, and what would start a comment.
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]|^\s*#')


@dataclass(frozen=True)
class Record:
    """One row. `cells` has a value for every column. `fault` says why the row cannot be trusted, if it cannot."""

    line: int
    cells: dict[str, str]
    fault: str | None = None


@dataclass(frozen=True)
class Table:
    """A table's rows. They use lower-case column names, which `titles` maps to the file's own spelling."""

    titles: dict[str, str]
    rows: list[Record]
    tally: Tally

    @classmethod
    def of(cls, body: Body, header: Sequence[str]) -> "Table":
        path, names, tally = body.grid.path, [cell.lower() for cell in header], Tally(body)
        titles = {cell.lower(): cell for cell in header if cell}
        if len(titles) < sum(map(bool, header)):
            raise InputError(f"{path}: line {body.start} names a column twice. Rename one.")
        # A spreadsheet pads the header too, so an empty heading still marks a column.
        width = max([len(header), *(line.fields for line in body.grid.sample if line.number == body.start)])
        return cls(titles, [_row(path, line, names, width) for line in tally.records()], tally)


def read_table(path: Path, required: Sequence[str]) -> Table:
    """Read the rows under the line that names every required column."""
    if not (body := body_with(read_grids(path), required)):
        raise InputError(f"{path}: has no header row. Start it with the line: {','.join(required)}")
    return Table.of(body, body.header)


def body_with(grids: list[Grid], required: Sequence[str]) -> Body | None:
    def known_columns(line: TableLine, _width: int) -> bool:
        return {*required} <= {cell.lower().removeprefix("# ") for cell in line.cells}

    for grid in grids:
        # Prose may have the same words, but is not all of one width.
        is_table = grid.delimiter or len({len(line.cells) for line in grid.sample if not line.starts_with_hash}) == 1
        if is_table and any(known_columns(line, 0) for line in grid.sample):
            return find_body(grid, known_columns)
    return None


def resolve_path(folder: Path, cell: str) -> Path:
    """Find a cell's path, relative to `folder`, also if Windows or macOS spelled it in their own way."""
    spellings = [cell, cell.replace("\\", "/")]
    spellings += [unicodedata.normalize(form, spellings[1]) for form in ("NFC", "NFD")]
    candidates = [folder / spelling for spelling in spellings]
    try:
        return next((path for path in candidates if path.exists()), candidates[1])
    except OSError:
        return candidates[1]


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    write_quoted(path, ([[*map(quoted, row)]] for row in itertools.chain([columns], rows)))


def write_quoted(path: Path, blocks: Iterable[Iterable[Sequence[str]]]) -> None:
    """Write blocks of rows whose cells are already `quoted`, so that a cell that repeats is quoted only once."""
    with (
        replacing(path) as temporary,
        temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        for rows in blocks:
            file.write("\r\n".join(map(",".join, rows)) + "\r\n")


def quoted(cell: object) -> str:
    """A cell as CSV. Text that a spreadsheet would run gets a leading apostrophe, which the reader takes off again."""
    text = "" if cell is None else str(cell)
    if isinstance(cell, str) and FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _row(path: Path, line: TableLine, header: list[str], width: int) -> Record:
    named = {name: cell for name, cell in itertools.zip_longest(header, line.cells, fillvalue="") if name}
    if len(line.cells) > width:
        fault = f"{path}: line {line.number} has more cells than the header. Quote any cell that holds a separator."
        return Record(line.number, named, fault)
    return Record(line.number, named)
