"""CSV as spreadsheets save it, and CSV that spreadsheets open safely."""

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
from faceviz.storage.text_files import read_text

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_ROWS = 50
_NUMBER = re.compile(r"[+-]?[\d.,]+(e[+-]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    """`cells` has a value for every column. `fault` says why the row cannot be trusted, if it cannot."""

    line: int
    cells: dict[str, str]
    fault: str | None = None


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[Row]


def read_table(path: Path, required: Sequence[str]) -> Table:
    """Read the rows under the first line that names every required column. Names come back in lower case."""
    text = read_text(path)
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            headers = ([cell.strip().lower() for cell in cells] for cells in reader)
            header = next((h for h in itertools.islice(headers, _HEADER_WITHIN_ROWS) if {*required} <= {*h}), None)
            if header:
                columns = [name for name in header if name]
                if len(set(columns)) < len(columns):
                    raise InputError(f"{path}: line {reader.line_num} names a column twice. Rename one.")
                rows = (_row(path, reader.line_num, header, cells) for cells in reader)
                return Table(columns, [row for row in rows if row])
        except csv.Error as error:
            raise InputError(f"{path}: line {reader.line_num} is not CSV ({error}). Save it as CSV.") from error
    raise InputError(f"{path}: has no header row. Start it with the line: {','.join(required)}")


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


def _row(path: Path, line: int, header: list[str], cells: list[str]) -> Row | None:
    cells = [cell.strip() for cell in cells]
    if not any(cells) or [cell.lower() for cell in cells] == header:
        return None
    named = {name: cell for name, cell in itertools.zip_longest(header, cells, fillvalue="") if name}
    if any(cells[len(header) :]):
        fault = f"{path}: line {line} has more cells than the header. Quote any cell that holds a separator."
        return Row(line, named, fault)
    return Row(line, named)


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
