"""Tables with named columns, and CSV that spreadsheets open safely."""

import contextlib
import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from faceviz.errors import InputError
from faceviz.storage.atomic import replacing
from faceviz.storage.grids import Grid, Line, read_grids

_NUMBER = re.compile(r"[+-]?[\d.,]+(e[+-]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    """`cells` has a value for every column. `fault` says why the row cannot be trusted, if it cannot."""

    line: int
    cells: dict[str, str]
    fault: str | None = None


@dataclass(frozen=True)
class Table:
    """`titles` are the columns' names as the file spells them, by their lower case, which is how rows know them."""

    titles: dict[str, str]
    rows: list[Row]

    @property
    def columns(self) -> list[str]:
        return list(self.titles)


def read_table(path: Path, required: Sequence[str]) -> Table:
    """Read the rows under the first line that names every required column."""
    grids = read_grids(path)
    if not (found := find_header(grids, required)):
        raise InputError(f"{path}: has no header row. Start it with the line: {','.join(required)}")
    grid, line = found
    header = [cell.lower() for cell in line.cells]
    titles = {cell.lower(): cell for cell in line.cells if cell}
    if len(titles) < sum(map(bool, header)):
        raise InputError(f"{path}: line {line.number} names a column twice. Rename one.")
    below = (row for row in grid.rows() if row.number > line.number and [c.lower() for c in row.cells] != header)
    return Table(titles, [_row(path, row, header, line.fields) for row in below])


def find_header(grids: list[Grid], required: Sequence[str]) -> tuple[Grid, Line] | None:
    for grid in grids:
        # Prose may have the same words, but is not all of one width.
        if grid.delimiter or len({len(line.cells) for line in grid.sample}) == 1:
            for line in grid.sample:
                if {*required} <= {cell.lower() for cell in line.cells}:
                    return grid, line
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
    with _writing(path) as file:
        csv.writer(file).writerows([_inert(cell) for cell in row] for row in itertools.chain([columns], rows))


def write_quoted(path: Path, blocks: Iterable[Iterable[Sequence[str]]]) -> None:
    """Write a long table whose cells repeat from blocks of rows, with any text already through `quoted`."""
    with _writing(path) as file:
        for rows in blocks:
            file.write("\r\n".join(map(",".join, rows)) + "\r\n")


def quoted(cell: object) -> str:
    """Quote a cell as `write_table` would."""
    line = io.StringIO()
    csv.writer(line).writerow([_inert(cell), ""])
    return line.getvalue().removesuffix(",\r\n")


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[TextIO]:
    with (
        replacing(path) as temporary,
        temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield file


def _row(path: Path, line: Line, header: list[str], width: int) -> Row:
    named = {name: cell for name, cell in itertools.zip_longest(header, line.cells, fillvalue="") if name}
    if len(line.cells) > width:
        fault = f"{path}: line {line.number} has more cells than the header. Quote any cell that holds a separator."
        return Row(line.number, named, fault)
    return Row(line.number, named)


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
