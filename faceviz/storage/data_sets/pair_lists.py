"""Lists of pairs, in LFW's form and those of its successors, and LFW's list of people."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

from faceviz.errors import InputError
from faceviz.storage.data_sets.entries import Entry
from faceviz.storage.data_sets.listing import is_photo_name
from faceviz.storage.tables.cells import (
    SUMMARY_WORDS,
    is_label,
    most,
    parse_label,
    parse_score,
    plain_name,
    tidy_name,
)
from faceviz.storage.tables.csv_reader import TableLine, read_grids
from faceviz.storage.tables.header_and_records import Tally, find_body
from faceviz.storage.tables.records import Table, body_with

# A person and the number of their photo, or else the photo's name.
Side: TypeAlias = tuple[str, int] | str

SIDES = ("gallery", "probe")

_COUNT = re.compile(r"\d{1,9}([.,]0+)?|\d(\.\d+)?[eE]\+?0?\d")
_EXTENSION = re.compile(r"\.[A-Za-z]\w{1,4}$")
_SIDE_COLUMN = re.compile(
    r"(gallery|probe|left|right|enroll?|test|reference|query)(_?(image|img|path|file))?"
    r"|(name|person|(image|img|photo|face|file)(_?(num|number|name|path))?|path)_?([12abxy]|\.1)?"
)
_LABEL_COLUMN = "label|(is_?)?(same|match|genuine)|target|decision|y"
_FORMS = "Write `name 1 2`, `name 1 other 2`, or two photos and 1 or 0."


@dataclass(frozen=True)
class ListedPair:
    """One pair of a list. `same` is the list's label, if it has one."""

    first: Side
    second: Side
    same: bool | None = None
    line: int = field(default=0, compare=False)


def read_pair_list(path: Path) -> tuple[list[list[ListedPair]], Tally]:
    """Return the pairs of each fold, and what the lines were. LFW's header is `folds count`, or `count` alone."""
    grid = read_grids(path)[0]
    first = next(filter(_is_record, grid.sample), None)
    counts = _counts(first) if first and not first.starts_with_hash else []

    def known_columns(line: TableLine, _width: int) -> bool:
        is_above = not line.starts_with_hash and (not first or line.number < first.number)
        return line is first if counts else is_above and len(_Columns(line.cells).sides) > 1

    body = find_body(grid, known_columns, _is_record)
    lines = list((tally := Tally(body)).records())
    if lines and not counts and _half(lines[0]):
        return _of_halves(path, lines), tally
    columns = _Columns(() if counts else body.header)
    pairs = [columns.pair(path, line) for line in lines]
    if counts:
        folds, size = counts[0] if counts[1:] else 1, 2 * counts[-1]
        if len(pairs) != folds * size:
            raise InputError(
                f"{path}: has {len(pairs)} pairs, and its header promises {folds * size}. Use a whole list."
            )
        return [pairs[start : start + size] for start in range(0, len(pairs), size)], tally
    if not pairs:
        raise InputError(f"{path}: holds no pairs. {_FORMS}")
    by_fold: dict[str, list[ListedPair]] = {}
    for pair, line in zip(pairs, lines, strict=True):
        by_fold.setdefault(columns.cell("fold", line), []).append(pair)
    return list(by_fold.values()) if len(by_fold) > 1 else folds_of(pairs), tally


def read_photo_pairs(path: Path) -> Table:
    """Read a table with the columns gallery and probe. Without those names, its two columns of photos are used."""
    grids = read_grids(path)
    if body := body_with(grids, SIDES):
        return Table.of(body, body.header)
    body = find_body(grids[0], lambda *_: 0, lambda line: any(map(is_photo_name, line.cells)))
    cells = [[line.cells[at] for line in body.sample if line.cells[at:]] for at in range(body.width)]
    photos = [at for at, column in enumerate(cells) if most(is_photo_name, column)]
    if len(photos) != 2:
        raise InputError(f"{path}: has no header row, nor two columns of photos. Start it with the line: gallery,probe")
    header = list(body.header) or [f"column {at + 1}" for at in range(body.width)]
    if not body.header and body.width == 3 and most(is_label, cells[other := 3 - sum(photos)]):
        header[other] = "label"
    header[photos[0]], header[photos[1]] = SIDES
    return Table.of(body, header)


def read_people_list(path: Path) -> list[set[str]]:
    """Return each fold's people. After the number of folds, a fold is a count and then `name photos` lines."""
    folds: list[set[str]] = []
    for line in [line for line in read_grids(path)[0].lines() if line.cells][1:]:
        if len(_counts(line)) == 1:
            folds.append(set())
        elif folds and (cells := next((cells for cells in _spellings(line) if len(cells) == 2 and cells[0]), None)):
            folds[-1].add(tidy_name(cells[0]))
        else:
            raise InputError(
                f"{path}: line {line.number} is neither a count nor `name photos`. Mend it, or remove the file."
            )
    return folds


def rows_by_side(entries: Sequence[Entry]) -> dict[Side, int]:
    """Index the entries by each way in which a list may name them. A name that several share names none."""
    rows: dict[Side, int] = {}
    for row, entry in enumerate(entries):
        if number := re.search(r"\d+$", Path(entry.name).stem):
            rows[entry.person, int(number[0])] = row
    names = [*map(side_of, entries)]
    endings = [(ending, row) for row, name in enumerate(names) for ending in _endings(name)]
    uses = Counter(ending for ending, _ in endings)
    # A leading slash marks a whole name.
    return rows | {end: row for end, row in endings if uses[end] == 1} | {f"/{n}": row for row, n in enumerate(names)}


def side_of(entry: Entry) -> str:
    return _photo_name(entry.name)


def row_of(side: Side, rows: dict[Side, int]) -> int | None:
    """Find the entry that a list names, perhaps with fewer or more folders than the set has, or as LFW would."""
    if isinstance(side, tuple):
        return rows.get(side)
    spellings = [side, *(f"/{ending}" for ending in _endings(side)), _numbered(side) or side]
    return next((rows[spelling] for spelling in spellings if spelling in rows), None)


def _endings(name: str) -> list[str]:
    parts = name.split("/")
    return ["/".join(parts[at:]) for at in range(len(parts))]


def person_of(side: Side) -> str | None:
    """Return the person that the list itself names."""
    if isinstance(side, tuple):
        return side[0]
    return numbered[0] if (numbered := _numbered(side)) else side.rpartition("/")[0] or None


def person_in(name: str) -> str:
    """The person of a photo's name, by LFW's rule or by its folder. Any other name is a person's own."""
    return (person_of(_photo_name(name)) or name).rpartition("/")[2]


def _numbered(name: str) -> tuple[str, int] | None:
    match = re.fullmatch(r"(?:.*/)?(.+)_(\d{4})", name)
    return (match[1], int(match[2])) if match else None


def _photo_name(cell: str) -> str:
    return _EXTENSION.sub("", tidy_name(cell).replace("\\", "/"))


def _spellings(line: TableLine) -> Iterator[list[str]]:
    """Yield the line's cells, then the line split at any separator, since a typed line often differs from the rest."""
    yield line.cells
    yield re.findall(r'[^\s,;"]+', line.text)


def _count(cell: str) -> int:
    return round(parse_score(cell)) if _COUNT.fullmatch(cell) else 0


def _counts(line: TableLine) -> list[int]:
    found = ([*map(_count, cells)] for cells in _spellings(line))
    return next((counts for counts in found if len(counts) <= 2 and all(counts)), [])


def _is_record(line: TableLine) -> bool:
    """Whether a line is meant as a record. A mistyped one counts, so that it is refused and not taken for a title."""
    cells = re.findall(r'[^\s,;"]+', line.text)
    is_like_lfws = 3 <= len(cells) <= 4 and any(map(_count, cells)) and ("_" in cells[0] or cells[1][0].isdigit())
    has_photo = any(is_photo_name(cell) or re.search(r"\w[/\\]\w*\d", cell) for cell in cells)
    return bool(is_like_lfws or has_photo or _counts(line) or _pair(line) or _half(line))


class _Columns:
    """A header's columns: those that name the two photos, the label, the fold, and others that are passed over."""

    def __init__(self, header: Sequence[str]) -> None:
        self.names = [plain_name(cell) for cell in header]
        self.sides = [at for at, name in enumerate(self.names) if _SIDE_COLUMN.fullmatch(name)]

    def cell(self, pattern: str, line: TableLine) -> str:
        """The line's cell in the named column. Those after the photos shift where an impostor pair has a cell more."""
        at = next((at for at, name in enumerate(self.names) if re.fullmatch(pattern, name)), None)
        at = at if at is None or at < max(self.sides, default=0) else at + max(len(line.cells) - len(self.names), 0)
        return "" if at is None else "".join(line.cells[at : at + 1])

    def pair(self, path: Path, line: TableLine) -> ListedPair:
        pair = None if line.cells[0].lower() in SUMMARY_WORDS else _pair(line)
        if len(self.sides) > 1 and sum(map(bool, self.names)) + (not self.names[0]) > len(self.sides):
            # Kaggle's copy of LFW's list has no name for the fourth cell of an impostor pair.
            after = self.sides[-1] + 1
            is_longer = len(line.cells) > len(self.names) or self.names[after : after + 1] in ([], [""])
            cells = [cell for at in (*self.sides, *[after] * is_longer) for cell in line.cells[at : at + 1] if cell]
            label = self.cell(_LABEL_COLUMN, line)
            found = _pair(line._replace(cells=cells + [label] * (len(cells) == 2 and bool(label)), text=""))
            if label and not is_label(label):
                found = pair = None
            pair = replace(found, same=parse_label(label)) if found and label else found or pair
        if pair is None:
            raise InputError(f"{path}: line {line.number} is not a pair. {_FORMS}")
        return pair


def _pair(line: TableLine) -> ListedPair | None:
    for cells in _spellings(line):
        if len(cells) == 3 and not _EXTENSION.search(cells[0]) and _count(cells[1]) and _count(cells[2]):
            cells = [*cells[:2], cells[0], cells[2]]
        if len(cells) == 4 and all(cells) and _count(cells[1]) and _count(cells[3]):
            first, second = ((tidy_name(cells[at]), _count(cells[at + 1])) for at in (0, 2))
            return ListedPair(first, second, line=line.number)
        photos = [_photo_name(cell) for cell in cells if not is_label(cell) and re.search(r"[\d/\\]|\.\w", cell)]
        labels = [parse_label(cell) for cell in cells if is_label(cell)]
        has_two = len(photos) == 2 == len(cells) - len(labels) and not any(map(_count, photos[: not labels]))
        if has_two and (len(labels) == 1 or (not labels and all(map(_EXTENSION.search, cells)))):
            return ListedPair(photos[0], photos[1], labels[0] if labels else None, line.number)
    return None


def _half(line: TableLine) -> tuple[str, int] | None:
    """Read half of a CALFW or CPLFW pair: a photo and a number, which is 0 for impostors, else 1 or the fold."""
    cells = next((cells for cells in _spellings(line) if len(cells) == 2), None)
    if cells and (_EXTENSION.search(cells[0]) or _numbered(cells[0])) and _COUNT.fullmatch(cells[1]):
        return _photo_name(cells[0]), _count(cells[1])
    return None


def _of_halves(path: Path, lines: list[TableLine]) -> list[list[ListedPair]]:
    by_mark: dict[int, list[ListedPair]] = {}
    for line, below in itertools.zip_longest(lines[::2], lines[1::2]):
        first, second = _half(line), below and _half(below)
        if not (first and second and first[1] == second[1]):
            raise InputError(
                f"{path}: line {line.number} and the next are not one pair. Give each a photo, and both one number."
            )
        by_mark.setdefault(first[1], []).append(ListedPair(first[0], second[0], first[1] > 0, line.number))
    impostors = by_mark.pop(0, [])
    if len(by_mark) < 2:
        return folds_of(sorted(itertools.chain(impostors, *by_mark.values()), key=lambda pair: pair.line))
    ends = [len(impostors) * number // len(by_mark) for number in range(len(by_mark) + 1)]
    return [by_mark[mark] + impostors[ends[n] : ends[n + 1]] for n, mark in enumerate(sorted(by_mark))]


def folds_of(pairs: list[ListedPair]) -> list[list[ListedPair]]:
    """Split pairs into folds, each a genuine and an impostor run, if all runs are equally long; else one fold."""
    kinds = (person_of(pair.first) == person_of(pair.second) if pair.same is None else pair.same for pair in pairs)
    runs = [len(list(run)) for _, run in itertools.groupby(kinds)]
    size = 2 * runs[0] if len(set(runs)) == 1 and len(runs) % 2 == 0 and runs[0] > 1 else len(pairs)
    return [pairs[start : start + size] for start in range(0, len(pairs), size)]
