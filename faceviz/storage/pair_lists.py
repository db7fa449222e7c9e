"""Lists of pairs, in LFW's form and those of its successors, and LFW's list of people."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from faceviz.errors import InputError
from faceviz.storage.data_sets.cells import SUMMARY_WORDS, is_label, parse_label, parse_score, tidy_name
from faceviz.storage.data_sets.entries import Entry
from faceviz.storage.grids import Line, read_grids

# A person and the number of their photo, or else the photo's name.
Side: TypeAlias = tuple[str, int] | str

_COUNT = re.compile(r"\d{1,9}([.,]0+)?|\d(\.\d+)?[eE]\+?0?\d")
_EXTENSION = re.compile(r"\.[A-Za-z]\w{1,4}$")
_FORMS = "Write `name 1 2`, `name 1 other 2`, or two photos and 1 or 0."


@dataclass(frozen=True)
class ListedPair:
    """`same` is the list's label, if it has one."""

    first: Side
    second: Side
    same: bool | None = None
    line: int = field(default=0, compare=False)


def read_pair_list(path: Path) -> list[list[ListedPair]]:
    """Return the pairs of each fold. LFW's header is `folds count`, or `count` alone for one fold."""
    lines = list(read_grids(path)[0].rows())
    lines = list(itertools.dropwhile(lambda line: not (_counts(line) or _pair(line) or _half(line)), lines)) or lines
    if lines and (counts := _counts(lines[0])):
        pairs = [_required(path, line) for line in lines[1:]]
        folds, size = counts[0] if counts[1:] else 1, 2 * counts[-1]
        if len(pairs) != folds * size:
            raise InputError(
                f"{path}: has {len(pairs)} pairs, and its header promises {folds * size}. Use a whole list."
            )
        return [pairs[start : start + size] for start in range(0, len(pairs), size)]
    if not lines:
        raise InputError(f"{path}: holds no pairs. {_FORMS}")
    if _half(lines[0]):
        return _of_halves(path, lines)
    return _folds([_required(path, line) for line in lines])


def read_people_list(path: Path) -> list[set[str]]:
    """Return each fold's people. After the number of folds, a fold is a count and then `name photos` lines."""
    folds: list[set[str]] = []
    for line in list(read_grids(path)[0].rows())[1:]:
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
    names = [_photo_name(entry.name) for entry in entries]
    endings = [(ending, row) for row, name in enumerate(names) for ending in _endings(name)]
    uses = Counter(ending for ending, _ in endings)
    # A leading slash marks a whole name.
    return rows | {end: row for end, row in endings if uses[end] == 1} | {f"/{n}": row for row, n in enumerate(names)}


def row_of(side: Side, rows: dict[Side, int]) -> int | None:
    """A list may name a photo with fewer or more folders than the set does, or as LFW would."""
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


def _numbered(name: str) -> tuple[str, int] | None:
    match = re.fullmatch(r"(?:.*/)?(.+)_(\d{4})", name)
    return (match[1], int(match[2])) if match else None


def _photo_name(cell: str) -> str:
    return _EXTENSION.sub("", tidy_name(cell).replace("\\", "/"))


def _spellings(line: Line) -> Iterator[list[str]]:
    """A line typed into a list often has other separators than the rest."""
    yield line.cells
    yield re.findall(r'[^\s,;"]+', line.text)


def _count(cell: str) -> int:
    return round(parse_score(cell)) if _COUNT.fullmatch(cell) else 0


def _counts(line: Line) -> list[int]:
    found = ([*map(_count, cells)] for cells in _spellings(line))
    return next((counts for counts in found if len(counts) <= 2 and all(counts)), [])


def _pair(line: Line) -> ListedPair | None:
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


def _required(path: Path, line: Line) -> ListedPair:
    if line.cells[0].lower() not in SUMMARY_WORDS and (pair := _pair(line)):
        return pair
    raise InputError(f"{path}: line {line.number} is not a pair. {_FORMS}")


def _half(line: Line) -> tuple[str, int] | None:
    """CALFW and CPLFW give a pair two lines, each a photo and a number: 0 for impostors, else 1 or the fold."""
    cells = next((cells for cells in _spellings(line) if len(cells) == 2), None)
    if cells and (_EXTENSION.search(cells[0]) or _numbered(cells[0])) and _COUNT.fullmatch(cells[1]):
        return _photo_name(cells[0]), _count(cells[1])
    return None


def _of_halves(path: Path, lines: list[Line]) -> list[list[ListedPair]]:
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
        return _folds(sorted(itertools.chain(impostors, *by_mark.values()), key=lambda pair: pair.line))
    ends = [len(impostors) * number // len(by_mark) for number in range(len(by_mark) + 1)]
    return [by_mark[mark] + impostors[ends[n] : ends[n + 1]] for n, mark in enumerate(sorted(by_mark))]


def _folds(pairs: list[ListedPair]) -> list[list[ListedPair]]:
    """With no header, a fold is a run of genuine pairs and one of impostors, if all runs are equally long."""
    kinds = (person_of(pair.first) == person_of(pair.second) if pair.same is None else pair.same for pair in pairs)
    runs = [len(list(run)) for _, run in itertools.groupby(kinds)]
    size = 2 * runs[0] if len(set(runs)) == 1 and len(runs) % 2 == 0 and runs[0] > 1 else len(pairs)
    return [pairs[start : start + size] for start in range(0, len(pairs), size)]
