"""A score file's columns, read a block at a time so that ten million rows fit in memory."""

import re
from array import array
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.errors import InputError
from faceviz.storage.scores.layouts import Layout
from faceviz.storage.tables.cells import SUMMARY_WORDS, parse_label, parse_score, tidy_name
from faceviz.storage.tables.csv_reader import TableLine
from faceviz.storage.tables.header_and_records import Tally

# A comment, an escaped formula, or a quote after a blank: NumPy would take each for part of a name.
_NOT_PLAIN = re.compile(r"""^\s*#|'+\s*[=+\-@]|[,;|\t] +\"""", re.MULTILINE)


class Texts(NamedTuple):
    """A column of text, held as its distinct `values` and each row's number among them, `codes` (rows,)."""

    values: list[str]
    codes: Ints

    def cells(self) -> np.ndarray:
        return np.array(self.values, object)[self.codes]


class Loaded(NamedTuple):
    """The columns that were read: an array (rows,) for each of the layout's `scores`, and `texts` by column."""

    scores: list[Floats]
    texts: dict[int, Texts]
    warnings: list[str]
    account: str


def load_columns(layout: Layout, texts: Iterable[int], on_fraction: Callable[[float], None]) -> Loaded:
    columns, grid = _Columns(layout, texts), layout.body.grid
    size, read, number, last = max(grid.path.stat().st_size, 1), 0, 1, ""
    for block in grid.blocks():
        on_fraction(min(read / size, 1.0))
        lines = block.removesuffix("\n").split("\n")
        above = min(max(layout.body.start + 1 - number, 0), len(lines))
        columns.add_slowly(lines[:above], number)
        columns.add("\n".join(lines[above:]) if above else block, lines[above:] if above else lines, number + above)
        read, number, last = read + len(block), number + len(lines), block[-500:].strip(' \t\n,;|"') or last
    word = re.match(r'"?([a-z ]*[a-z])(?![^\s,;|:"])', last.rpartition("\n")[2].lower())
    if word and word[1] in SUMMARY_WORDS and layout.label is None and not layout.people:
        raise InputError(f"{grid.path}: its last line is a {word[1]}, not a trial. Remove it.")
    return columns.finish()


class _Codes(dict[str, int]):
    """Numbers a column's distinct values, however they are spaced. `check` raises ValueError on an invalid one."""

    def __init__(self, check: Callable[[str], object]) -> None:
        self.check, self.numbers, self.column = check, dict[str, int](), array("i")

    def __missing__(self, cell: str) -> int:
        self.check(cell.strip())
        return self.setdefault(cell, self.numbers.setdefault(tidy_name(cell), len(self.numbers)))


def _check_person(name: str) -> None:
    if not name or "\n" in name:
        raise ValueError("lacks a person's name, or has a stray quote in one")


def _check_name(name: str) -> None:
    if "\n" in name:
        raise ValueError("has a stray quote in a name")


class _Columns:
    def __init__(self, layout: Layout, texts: Iterable[int]) -> None:
        self.layout, self.grid, self.tally = layout, layout.body.grid, Tally(layout.body)
        self.path = self.grid.path
        checks: dict[int | None, Any] = dict.fromkeys(layout.people, _check_person) | {layout.label: parse_label}
        self.texts = {at: _Codes(checks.get(at, _check_name)) for at in texts}
        self.scores = {at: array("d") for at in layout.scores}
        self._comma_line = self._lone_comma_line = 0
        self._has_points = False

    def add_slowly(self, lines: list[str], first: int) -> None:
        for line in self.tally.records(self.grid.lines_of(iter(lines), first)):
            try:
                self._add_line(line)
            except ValueError as fault:
                raise InputError(f"{self.path}: line {line.number} {fault}. Mend or remove the line.") from fault

    def add(self, text: str, lines: list[str], first: int) -> None:
        try:
            self._add_plain(text, lines)
        except ValueError:
            self.add_slowly(lines, first)
        if self._comma_line and self._has_points:
            raise InputError(
                f"{self.path}: line {self._comma_line} has a comma in its score, and other scores have a decimal "
                "point. Use one decimal mark, and no thousands separator."
            )

    def finish(self) -> Loaded:
        texts = {at: Texts([*codes.numbers], np.asarray(codes.column)) for at, codes in self.texts.items()}
        warnings = [*self.tally.warnings, *self.layout.doubts]
        if line := self._lone_comma_line:
            doubt = "has a comma, which without --label-column 1 is read as a decimal mark, as are any like it"
            warnings.append(f"{self.path}: line {line} {doubt}.")
        return Loaded([*map(np.asarray, self.scores.values())], texts, warnings, str(self.tally))

    def _add_plain(self, text: str, lines: list[str]) -> None:
        """Parse the lines quickly with NumPy. If any is not plain, raise ValueError before adding anything."""
        layout = self.layout
        if (
            layout.is_matrix
            or text.isspace()
            or not text
            or (any(map(text.__contains__, "#'\"")) and _NOT_PLAIN.search(text))
        ):
            raise ValueError
        kinds: list[Any] = [object if at in self.texts else "U1" for at in range(layout.width)]
        for at in self.scores:
            kinds[at] = np.float64
        fields = np.dtype([(f"f{at}", kind) for at, kind in enumerate(kinds)])
        table = np.loadtxt(lines, fields, delimiter=self.grid.delimiter, comments=None, quotechar='"', ndmin=1)
        if '"' in text and len(table) != sum(map(bool, lines)):
            raise ValueError  # A quote has swallowed lines.
        cells = {at: map(codes.__getitem__, table[f"f{at}"].tolist()) for at, codes in self.texts.items()}
        found = {at: np.fromiter(numbers, np.intc, len(table)) for at, numbers in cells.items()}
        self.tally.counts.update({"record": len(table), "blank line": len(lines) - len(table)})
        for at, codes in self.texts.items():
            codes.column.frombytes(found[at].tobytes())
        for at, column in self.scores.items():
            scores = table[f"f{at % layout.width}"]
            column.frombytes(scores.tobytes())
            self._has_points = self._has_points or bool((np.modf(np.abs(scores))[0] > 0).any())

    def _add_line(self, line: TableLine) -> None:
        layout, cells = self.layout, line.cells
        if self.grid.delimiter is None and line.text.count('"') % 2:
            raise ValueError("has a stray quote")
        if layout.names if layout.is_matrix else layout.scores != (-1,):
            if line.fields < layout.width or len(cells) > layout.width:
                count = max(len(cells), min(line.fields, layout.width))
                raise ValueError(f"has {count} {'column' if count == 1 else 'columns'}, not {layout.width}")
            cells += [""] * (layout.width - len(cells))
        for at, column in self.scores.items():
            for score in cells[at:] if layout.is_matrix else (cells[at],):
                column.append(parse_score(score))
                self._has_points = self._has_points or "." in score
                if "," in score:
                    self._comma_line = self._comma_line or line.number
                    # It could also be a number, a comma, and a whole score.
                    if len(cells) == 1 and not layout.body.start and '"' not in line.text:
                        self._lone_comma_line = self._lone_comma_line or line.number
        for at, codes in self.texts.items():
            codes.column.append(codes[cells[at]])
