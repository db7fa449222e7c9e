"""The one table reader: from CSV, plain text, `.xlsx` or `.npy` to lines of cells, whatever those mean."""

import contextlib
import csv
import datetime
import functools
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from faceviz.errors import InputError
from faceviz.storage.array_files import read_npy, unpacked_size
from faceviz.storage.tables.text_files import Text, decoded, read_bytes, read_start

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")

HASH_AND_NAME = re.compile(r"\s*#[^\s#]")
# Text that a spreadsheet would run. It is written with one more apostrophe in front.
FORMULA = re.compile(r"'*\s*[=+\-@]")

# The comma comes late, since beside another separator it marks decimals. None is any run of blanks.
_DELIMITERS = ("\t", ";", "|", ",", None)
_SAMPLE_ROWS = 200
_NO_ROW = re.compile(r'[\s,;|"]*|sep=.\s*|```\w*\s*')
# A spreadsheet's errors, such as #N/A, are cells.
_HASH = re.compile(r"\s*#(?!(N/A|DIV/0!|VALUE!|NUM!|REF!|NAME\?)(\W|$))", re.IGNORECASE)
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
_DECIMAL_COMMA = re.compile(r"(?<!\S)[-+−]?\d+,\d+([eE][-+]?\d+)?(?!\S)")
MAX_UNPACKED_BYTES = 2**28
MAX_CELLS = 2**24

_MOST_ROWS = 2**20  # Excel's own limit.
_MOST_ROWS_OF_NOTES = 10


class TableLine(NamedTuple):
    """One line of a table. `cells` are stripped and leave out trailing empty ones, which `fields` still counts."""

    number: int
    text: str
    cells: list[str]
    fields: int

    @property
    def starts_with_hash(self) -> bool:
        return "#" in self.text and bool(_HASH.match(self.text))


@dataclass(frozen=True)
class Grid:
    """A grid is a file's text with one way to part its cells. `doubts` are about its encoding."""

    path: Path
    blocks: Callable[[], Iterator[str]]
    doubts: tuple[str, ...]
    delimiter: str | None

    @functools.cached_property
    def sample(self) -> list[TableLine]:
        """The first lines that are not blank. It stops quietly at one that is not CSV, which `lines` reports."""
        sample, rows, block = [], 0, next(self.blocks(), "")
        with contextlib.suppress(InputError):
            for line in self.lines_of(iter(block.split("\n"))):
                sample += [line] * bool(line.cells)
                if (rows := rows + (bool(line.cells) and not line.starts_with_hash)) == _SAMPLE_ROWS:
                    break
        return sample

    def lines(self) -> Iterator[TableLine]:
        return self.lines_of(text for block in self.blocks() for text in block.removesuffix("\n").split("\n"))

    def lines_of(self, texts: Iterator[str], number: int = 1) -> Iterator[TableLine]:
        """Split lines into cells, numbering them from `number`. A blank line has no cells."""
        for text in texts:
            try:
                cells, taken = ([], 1) if _NO_ROW.fullmatch(text) else self._split(text, texts)
            except csv.Error as error:
                raise InputError(f"{self.path}: line {number} is not CSV ({error}). Close its quote.") from error
            fields = len(cells)
            while cells and not cells[-1]:
                cells.pop()
            yield TableLine(number, text, [*map(unescaped, cells)] if "'" in text or taken > 1 else cells, fields)
            number += taken

    def _split(self, text: str, following: Iterator[str]) -> tuple[list[str], int]:
        """Return the cells, and how many lines they took: an open quote goes on in the next."""
        if '"' not in text:
            return [cell.strip() for cell in text.split(self.delimiter)], 1
        if self.delimiter is None:
            return [quoted.replace('""', '"') or bare for quoted, bare in _SPACED_CELL.findall(text)], 1
        is_open = text.count('"') % 2 == 1 and not _HASH.match(text)
        lines = (f"{line}\n" for line in itertools.chain([text], following if is_open else ()))
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=is_open)
        return [cell.strip() for cell in next(reader)], reader.line_num


def unescaped(cell: str) -> str:
    return cell[1:].strip() if cell.startswith("'") and FORMULA.match(cell) else cell


def read_grids(path: Path, streamed: bool = False) -> list[Grid]:
    """Return each way to part the file's cells, the likeliest first. A `streamed` text file may have any size."""
    data = read_start(path) if streamed else read_bytes(path)
    if data.startswith(b"PK\x03\x04"):
        data, streamed = workbook_text(path, read_bytes(path) if streamed else data).encode(), False
    text = (
        _array_text(path) if data.startswith(np.lib.format.MAGIC_PREFIX) else decoded(path, data, "CSV", not streamed)
    )
    start = next(text.blocks(), "")
    grids = [Grid(path, *text, mark) for mark in _DELIMITERS if mark is None or mark in start]
    return sorted(grids, key=_unlikeliness)


def later_rows(lines: list[TableLine]) -> list[TableLine]:
    """The second half of the rows. They show what the table is like, where a title or a comment may hold anything."""
    rows = [line for line in lines if not line.starts_with_hash]
    named = [line for line in lines if HASH_AND_NAME.match(line.text)]
    if named and named[-1] is lines[-1] and len(rows) < min(len(named), 4):  # Every name is like #12.
        rows = named
    return rows[len(rows) // 2 :]


def _array_text(path: Path) -> Text:
    """A NumPy array of numbers, with a line for each row."""
    data = read_bytes(path)
    try:
        rows = np.atleast_1d(read_npy(io.BytesIO(data), len(data)).squeeze())
        if rows.dtype.kind not in "buif" or rows.ndim > 2:
            raise ValueError(f"it has the type {rows.dtype} and the shape {rows.shape}")
    except ValueError as error:
        raise InputError(f"{path}: is not a list or a matrix of numbers ({error}). Save it as one.") from error

    def blocks() -> Iterator[str]:
        for part in filter(np.size, np.array_split(rows, rows.size // 2**16 + 1)):
            yield "".join("\t".join(map(str, row)) + "\n" for row in part.reshape(len(part), -1).tolist())

    return Text(blocks)


def _unlikeliness(grid: Grid) -> int:
    later = later_rows(grid.sample)
    if 2 * sum(line.fields > 1 for line in later) <= len(later):
        return 2 if grid.delimiter is None else 3
    # As in `1 0,93`.
    marks_decimals = all("," not in _DECIMAL_COMMA.sub("", line.text) and line.text.split()[1:] for line in later)
    return int(grid.delimiter == "," and marks_decimals)


def workbook_text(path: Path, data: bytes) -> str:
    """A workbook's table as tab-separated text. It is the longest visible sheet; short ones are taken for notes."""
    import openpyxl

    try:
        if unpacked_size(zipfile.ZipFile(io.BytesIO(data))) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path}: unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Save it as CSV.")
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions, which do not matter here.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = {sheet.title: _rows(path, sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    except InputError:
        raise
    except Exception as error:  # The library raises all sorts on damaged data.
        raise InputError(f"{path}: is not a text file or an intact .xlsx. Save it as CSV, or unpack it.") from error
    lengths = {title: sum(map(any, rows)) for title, rows in sheets.items()}
    least = max(min(max(lengths.values(), default=0), _MOST_ROWS_OF_NOTES + 1), 1)
    tables = [title for title, length in lengths.items() if length >= least]
    if tables[1:]:
        raise InputError(f"{path}: has tables on several sheets ({', '.join(tables)}). Save each as a file of its own.")
    rows, text = sheets[tables[0]] if tables else [], io.StringIO()
    width = max(map(len, rows), default=0)
    # A table may start further right than column A.
    left = min((next(at for at, cell in enumerate(row) if cell) for row in rows if any(row)), default=0)
    padded = ((row + [""] * (width - len(row)))[left:] if any(row) else [] for row in rows)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(padded)
    return text.getvalue()


def _rows(path: Path, sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    rows, width, filled = [], 0, 0
    for values in itertools.islice(sheet.iter_rows(values_only=True), _MOST_ROWS):
        width, filled = max(width, len(values)), filled + bool(values)
        if width * filled > MAX_CELLS:
            raise InputError(f"{path}: has over {MAX_CELLS:,} cells on one sheet. Save it as CSV.")
        rows.append([_text(value) for value in values])
    return rows


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return "" if value is None else str(value).replace("\r", "").replace("\n", " ")
