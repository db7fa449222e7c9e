"""Telling a table's lines apart. Each is a record, a header, a title, blank or a comment, and each is counted."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from faceviz.storage.tables.cells import is_fraction, is_score, is_value, most, parse_score
from faceviz.storage.tables.csv_reader import HASH_AND_NAME, Grid, TableLine, later_rows

# Given a line and the table's width, how many of its cells name a column that the reader knows.
KnownColumns: TypeAlias = Callable[[TableLine, int], int]

# Only a matrix is wider, so no more columns than this are looked at.
MOST_COLUMNS = 256


@dataclass(frozen=True, eq=False)
class Body:
    """A grid's records, which follow line `start`. `is_guessed` marks a header that names no known column."""

    grid: Grid
    width: int
    header: tuple[str, ...] = ()
    start: int = 0
    is_guessed: bool = False
    doubts: tuple[str, ...] = ()

    @cached_property
    def sample(self) -> list[TableLine]:
        return [line for line in self.grid.sample if self.kind_of(line) == "record"]

    def kind_of(self, line: TableLine) -> str:
        if not line.cells:
            return "blank line"
        if self.header and len(line.cells) <= self.width + 1 and _spelling(line.cells) == self._header_spelling:
            return "header"
        if line.starts_with_hash and not (self.fits(line) and (self.grid.delimiter or self._all_have_hashes)):
            return "comment"
        return "record" if line.number > self.start else "title"

    def fits(self, line: TableLine, cells: Sequence[str] = ()) -> bool:
        """Whether a line is as wide as the records, and has a number or a label where they do."""
        cells = [*(cells or line.cells), *[""] * (self.width - len(line.cells))]
        is_named = not line.starts_with_hash or bool(HASH_AND_NAME.match(line.text))
        has_width = len(line.cells) <= self.width <= line.fields
        # Any one value will do, since a mistyped record must be refused and not passed over.
        values = [at for at in self.value_columns if is_value(cells[at])]
        has_values = not self.value_columns or (0 in values if 0 in self.value_columns else bool(values))
        return is_named and has_width and has_values

    @cached_property
    def value_columns(self) -> list[int]:
        rows = [line.cells for line in later_rows(self.grid.sample)]
        columns = ([row[at] for row in rows if row[at:]] for at in range(min(self.width, MOST_COLUMNS)))
        return [at for at, cells in enumerate(columns) if most(is_value, cells, 0.75)]

    @cached_property
    def _header_spelling(self) -> list[str]:
        return _spelling(self.header)

    @cached_property
    def _all_have_hashes(self) -> bool:
        return all(line.starts_with_hash for line in later_rows(self.grid.sample))


@dataclass
class Tally:
    """One pass through a body, which counts its lines by kind. `str` gives those counts as a sentence."""

    body: Body
    counts: Counter[str] = field(default_factory=Counter)
    _doubts: dict[str, str] = field(default_factory=dict)
    _title: str = ""

    def records(self, lines: Iterable[TableLine] | None = None) -> Iterator[TableLine]:
        """Yield the records of the whole table, or among these `lines`, and count every line."""
        for line in self.body.grid.lines() if lines is None else lines:
            self.counts[kind := self.body.kind_of(line)] += 1
            if kind == "record":
                yield line
            elif kind in ("title", "comment"):
                self._title = self._title or line.text.strip(' \t,;|"')[:40] * (kind == "title")
                bare = [line.cells[0].lstrip("#"), *line.cells[1:]]
                if self.body.value_columns and self.body.fits(line, bare):
                    why = "starts with #" if kind == "comment" else "is above the header"
                    self._doubts.setdefault(why, f"line {line.number} looks like a record but {why}")

    @property
    def warnings(self) -> list[str]:
        doubts = [
            *self.body.doubts,
            *(f"{each}, so it is left out, as are any like it" for each in self._doubts.values()),
        ]
        return [f"{self.body.grid.path}: {doubt}." for doubt in (*self.body.grid.doubts, *doubts)]

    def __str__(self) -> str:
        kinds = [kind for kind in ("record", "header", "title", "comment", "blank line") if self.counts[kind]]
        parts = [f"{self.counts[kind]:,} {kind}{'s' * (self.counts[kind] > 1)}" for kind in kinds]
        parts = [f"{part} ({self._title!r})" if "title" in part else part for part in parts]
        return f"{self.body.grid.path.name} has {', '.join(parts) or 'no lines'}."


def find_body(grid: Grid, known_columns: KnownColumns, is_record: Callable[[TableLine], bool] | None = None) -> Body:
    """Find the header: the line that names most known columns, or else one as wide as the records, just above them.

    What lies above is a title. By default, the first record is the first line that has a number or a label.
    """
    later = later_rows(grid.sample)
    all_have_hashes = any(line.starts_with_hash for line in later)
    rows = [line for line in grid.sample if not line.starts_with_hash or all_have_hashes]
    widths = Counter(len(line.cells) for line in (later if len(rows) > 5 else rows))
    width = max(widths, key=lambda each: (widths[each], each), default=0)

    def under(header: TableLine, is_guessed: bool = False, doubt: str = "") -> Body:
        cells, below = header.cells, [line.cells for line in rows if line.number > header.number]
        if header.starts_with_hash and (cells[0] == "#" or header.text.lstrip().startswith("# ")):
            # As `np.savetxt` writes it. Between blanks the sign is a cell of its own.
            cells = cells[1:] if cells[0] == "#" and not grid.delimiter else [cells[0].lstrip("# ") or "#", *cells[1:]]
        # R leaves the column of row numbers out of the header.
        if len(cells) + 1 == width and below[2:] and all(row[0] == str(n) for n, row in enumerate(below, 1)):
            cells = ["", *cells]
        return Body(grid, len(cells), tuple(cells), header.number, is_guessed, (doubt,) * bool(doubt))

    if named := [(line, count) for line in grid.sample if (count := known_columns(line, width))]:
        return under(max(named, key=lambda each: (len(each[0].cells) == width, each[1]))[0])
    is_record = is_record or _has_values(grid, later, width)
    first = next((at for at, line in enumerate(rows) if is_record(line)), 0)
    is_header, doubt = _numbers_columns(rows[first:]) if rows and len(rows[first].cells) == width else (False, "")
    if is_header:
        return under(rows[first], doubt=doubt)
    if first and (len(rows[first - 1].cells) == width or (grid.delimiter and len(rows[first - 1].cells) > width > 1)):
        return under(rows[first - 1], is_guessed=True, doubt=doubt)
    return Body(grid, width, start=rows[first - 1].number if first else 0, doubts=(doubt,) * bool(doubt))


def is_counted(cells: Sequence[str], start: int = 0) -> bool:
    """Whether the cells count up, as pandas names the columns that have no name."""
    numbers = list(cells[not cells[0] :])
    return numbers == [str(start + n) for n in range(len(numbers))]


def _has_values(grid: Grid, later: list[TableLine], width: int) -> Callable[[TableLine], bool]:
    """A test for whether a line is a record. A mistyped one passes, so that it is refused and not taken for a title."""
    is_bare = width == 1 and all(is_score(cell) for line in later for cell in line.cells)
    has_fractions = any(is_fraction(cell) for line in later for cell in line.cells[:MOST_COLUMNS])

    def is_record(line: TableLine) -> bool:
        cells = line.cells[:MOST_COLUMNS]
        if is_bare:  # Above bare numbers, any line with a word in it is a title, even `Run 3`.
            return all(map(is_score, cells))
        if has_fractions and len(line.cells) == width:
            return any(map(is_score, filter(None, cells)))
        if width > 5 and 2 * len(line.cells) <= width:
            return most(is_value, cells, 0.6)
        lacks_only_score = grid.delimiter is not None and 1 < len(line.cells) == width - 1
        return lacks_only_score or any(map(is_value, cells))

    return is_record


def _numbers_columns(rows: list[TableLine]) -> tuple[bool, str]:
    """Whether the first row is a header of column numbers, and any doubt about that."""
    (line, *below), numbers = rows, [cell for cell in rows[0].cells if is_value(cell)]
    is_long = len(numbers) > 2 and (is_counted(numbers) or is_counted(numbers, 1))
    if not (below and (is_long or is_counted(line.cells))):
        return False, ""
    columns = ([row.cells[at] for row in below] for at in (0, -1))
    has_points = any(most(lambda cell: is_score(cell) and bool({".", ","} & {*cell}), each, 0.9) for each in columns)
    has_points = has_points or (len(numbers) > 3 and any(map(is_fraction, below[0].cells)))
    if not line.cells[0] or (has_points and len(numbers) > 3):
        return True, ""
    if has_points:
        return True, f"line {line.number} is read as pandas' header. If it is a record, write its last number with .0"
    others = [parse_score(row.cells[-1]) for row in below if is_score(row.cells[-1])]
    if len(others) > 4 and is_score(line.cells[-1]) and min(others) > parse_score(line.cells[-1]):
        return False, f"line {line.number} is read as a record. If it is pandas' header, remove it"
    return False, ""


def _spelling(cells: Sequence[str]) -> list[str]:
    return [name for cell in cells if (name := cell.lstrip("\ufeff# ").lower())]
