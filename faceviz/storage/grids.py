"""The one table reader: from CSV, plain text or `.xlsx` to rows of cells. What the columns mean is decided above it."""

import contextlib
import csv
import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from faceviz.errors import InputError
from faceviz.storage.text_files import Blocks, read_bytes, read_start, text_blocks
from faceviz.storage.workbooks import workbook_text

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")

# The comma comes late, since beside another separator it marks decimals. None is any run of blanks.
_DELIMITERS = ("\t", ";", "|", ",", None)
_SAMPLE_ROWS = 200
_NO_ROW = re.compile(r'[\s,;|"]*|sep=.\s*|```\w*\s*')
# A spreadsheet's errors, such as #N/A, are cells.
_COMMENT = re.compile(r"\s*#(?!(N/A|DIV/0!|VALUE!|NUM!|REF!|NAME\?)(\W|$))", re.IGNORECASE)
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
_DECIMAL_COMMA = re.compile(r"(?<!\S)[-+−]?\d+,\d+([eE][-+]?\d+)?(?!\S)")


class Line(NamedTuple):
    """`cells` are stripped, and end with the last that is not empty. `fields` also counts the empty ones after it."""

    number: int
    text: str
    cells: list[str]
    fields: int

    @property
    def is_comment(self) -> bool:
        return "#" in self.text and bool(_COMMENT.match(self.text))


@dataclass(frozen=True)
class Grid:
    """A grid is a file's text with one way to part its cells. Empty rows are passed over, but keep their numbers."""

    path: Path
    blocks: Blocks
    delimiter: str | None

    @functools.cached_property
    def sample(self) -> list[Line]:
        """The first rows, with any comments among them. A row that is not CSV ends it, and `rows` says why."""
        sample, rows, block = [], 0, next(self.blocks(), "")
        with contextlib.suppress(InputError):
            for line in self.rows_of(iter(block.split("\n"))):
                sample.append(line)
                if (rows := rows + (not line.is_comment)) == _SAMPLE_ROWS:
                    break
        return sample

    def rows(self, after: int = 0) -> Iterator[Line]:
        texts = (text for block in self.blocks() for text in block.removesuffix("\n").split("\n"))
        return self.rows_of(itertools.islice(texts, after, None), after + 1)

    def rows_of(self, texts: Iterator[str], number: int = 1) -> Iterator[Line]:
        """`number` is that of the first of these lines."""
        for text in texts:
            if _NO_ROW.fullmatch(text):
                number += 1
                continue
            try:
                cells, taken = self._split(text, texts)
            except csv.Error as error:
                raise InputError(f"{self.path}: line {number} is not CSV ({error}). Close its quote.") from error
            fields = len(cells)
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Line(number, text, cells, fields)
            number += taken

    def _split(self, text: str, following: Iterator[str]) -> tuple[list[str], int]:
        """Return the cells, and how many lines they took: an open quote goes on in the next."""
        if '"' not in text:
            return [cell.strip() for cell in text.split(self.delimiter)], 1
        if self.delimiter is None:
            return [quoted.replace('""', '"') or bare for quoted, bare in _SPACED_CELL.findall(text)], 1
        is_open = text.count('"') % 2 == 1 and not _COMMENT.match(text)
        lines = (f"{line}\n" for line in itertools.chain([text], following if is_open else ()))
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=is_open)
        return [cell.strip() for cell in next(reader)], reader.line_num


def read_grids(path: Path, streamed: bool = False) -> list[Grid]:
    """Return each way to part the file's cells, the likeliest first. A `streamed` text file may have any size."""
    data = read_start(path) if streamed else read_bytes(path)
    if data.startswith(b"PK\x03\x04"):
        data, streamed = workbook_text(path, read_bytes(path) if streamed else data).encode(), False
    blocks = text_blocks(path, data, is_whole=not streamed)
    start = next(blocks(), "")
    grids = [Grid(path, blocks, mark) for mark in _DELIMITERS if mark is None or mark in start]
    return sorted(grids, key=_unlikeliness)


def later_rows(lines: list[Line]) -> list[Line]:
    """These show what the table is like, since a title above it may hold anything."""
    rows = [line for line in lines if not line.is_comment] or lines
    return rows[len(rows) // 2 :]


def _unlikeliness(grid: Grid) -> int:
    later = later_rows(grid.sample)
    if 2 * sum(line.fields > 1 for line in later) <= len(later):
        return 2 if grid.delimiter is None else 3
    # As in `1 0,93`.
    marks_decimals = all("," not in _DECIMAL_COMMA.sub("", line.text) and line.text.split()[1:] for line in later)
    return int(grid.delimiter == "," and marks_decimals)
