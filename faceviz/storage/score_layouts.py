"""Telling a score file's layout from its first lines, and reading one line of it."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

BOB_CLAIMED, BOB_REAL = "bio_ref_subject_id", "probe_subject_id"

_PEOPLE_COLUMNS = ((BOB_CLAIMED, BOB_REAL), ("claimed_id", "real_id"), ("claimed", "real"))
_LABELS = dict.fromkeys(("1", "+1", "true", "genuine", "target"), True) | dict.fromkeys(
    ("0", "-1", "false", "impostor", "imposter", "nontarget"), False
)
_FAILURES = {"", "na", "n/a", "#n/a", "none", "null"}
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')


@dataclass(frozen=True)
class Layout:
    """Columns go by number. A `delimiter` of None is any run of blanks. The trials start after line `header_line`.

    A list of one kind's scores has neither `label` nor `people`.
    """

    title: str
    delimiter: str | None
    width: int
    score: int
    label: int | None = None
    people: tuple[int, int] | None = None
    header_line: int = 0
    header: tuple[str, ...] = ()

    def cells(self, line: str) -> list[str] | None:
        """A line that holds no trial gives None, and a faulty one raises ValueError with its fault."""
        cells = [] if is_comment(line) else split_line(line, self.delimiter)
        if not any(cells) or (self.header and cells[: len(self.header)] == list(self.header)):
            return None
        if self.score == -1 and self.delimiter is None:
            return cells
        if len(cells) < self.width or any(cells[self.width :]):
            raise ValueError(f"has {len(cells)} {'columns' if cells[1:] else 'column'}, not {self.width}")
        return cells[: self.width]

    def fits(self, line: str) -> bool:
        try:
            parse_score((self.cells(line) or ["?"] * self.width)[self.score])
        except ValueError:
            return False
        return True


def find_layout(lines: list[str], is_list: bool) -> Layout | None:
    """The layout is the header's, if there is one, or else the one that the most lines fit."""
    # In a list, a lone 0,93 is one number. Elsewhere a comma more often parts two columns.
    delimiters = (";", "\t", None, ",", "|") if is_list else (";", "\t", ",", None, "|")
    content = [(number, line) for number, line in enumerate(lines, 1) if line.strip() and not is_comment(line)]
    plain: list[Layout] = []
    for number, line in content:
        rows = list(_splits(line, delimiters))
        headed = next(filter(None, (_headed(cells, mark, number, is_list) for mark, cells in rows)), None)
        if headed and not plain:
            return headed
        plain += filter(None, (_plain(cells, mark, is_list) for mark, cells in rows))
    return max(plain, key=lambda found: (plain.count(found), -delimiters.index(found.delimiter)), default=None)


def is_comment(line: str) -> bool:
    return line.lstrip().startswith("#") and line.strip().lower() not in _FAILURES


def split_line(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return [quoted.replace('""', '"') or bare for quoted, bare in _SPACED_CELL.findall(line)]
    try:
        (cells,) = csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
    except csv.Error as error:
        raise ValueError(f"is not CSV ({error})") from error
    return [cell.strip() for cell in cells]


def parse_score(cell: str) -> float:
    if cell.lower() in _FAILURES:
        return float("nan")
    try:
        return float(cell.replace(",", ".").replace("−", "-").replace("_", " "))
    except ValueError:
        raise ValueError(f"has {cell[:40]!r} where a score is expected") from None


def parse_label(cell: str) -> bool:
    word = re.sub(r"[.,]0*$", "", cell.strip().lower().replace("−", "-"))
    if word not in _LABELS:
        raise ValueError(f"has the label {cell[:40]!r}, not 1 for genuine, or 0 or -1 for impostor")
    return _LABELS[word]


def _splits(line: str, delimiters: tuple[str | None, ...]) -> Iterator[tuple[str | None, list[str]]]:
    for delimiter in delimiters:
        if delimiter is None or delimiter in line:
            try:
                cells = split_line(line, delimiter)
            except ValueError:
                continue
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield delimiter, cells


def _headed(cells: list[str], delimiter: str | None, number: int, is_list: bool) -> Layout | None:
    names = [re.sub(r"[\s-]+", "_", cell.lower()) for cell in cells]
    scores = [at for at, name in enumerate(names) if name in ("score", "scores")]
    scores = scores or [at for at, name in enumerate(names) if name in ("distance", "similarity")]
    if not scores:
        return None
    pair = next((pair for pair in _PEOPLE_COLUMNS if {*pair} <= {*names}), None)
    if len(scores) > 1 or any(names.count(name) > 1 for name in ("label", *(pair or ()))):
        raise ValueError(f"line {number} names a column twice")
    people = (names.index(pair[0]), names.index(pair[1])) if pair else None
    label = names.index("label") if "label" in names else None
    if is_list:
        # A title such as "Genuine scores" is not a header of two columns.
        score = -1 if delimiter is None and scores[0] == len(names) - 1 else scores[0]
        return Layout("two lists", delimiter, len(names), score, None, None, number, tuple(cells))
    if people is None and label is None:
        return None
    title = "bob's CSV" if people else "labels and scores"
    return Layout(title, delimiter, len(names), scores[0], label, people, number, tuple(cells))


def _plain(cells: list[str], delimiter: str | None, is_list: bool) -> Layout | None:
    width = len(cells)
    try:
        parse_score(cells[-1])
        if is_list:
            return Layout("two lists", delimiter, width, -1)
        if width == 2:
            parse_label(cells[0])
            return Layout("labels and scores", delimiter, 2, 1, label=0)
    except ValueError:
        return None
    people = {4: (0, 1), 5: (0, 2)}.get(width)
    return Layout(f"bob's {width} columns", delimiter, width, width - 1, people=people) if people else None
