"""LFW's lists of pairs and of people."""

from dataclasses import dataclass
from pathlib import Path

from faceviz.errors import InputError
from faceviz.storage.text_files import read_text


@dataclass(frozen=True)
class ListedPair:
    """Each side is a person and the number of their photo."""

    first: tuple[str, int]
    second: tuple[str, int]


def read_pair_list(path: Path) -> list[list[ListedPair]]:
    """Return the pairs of each fold. The header is `folds count`, or `count` alone for one fold."""
    lines = _fields(path)
    number, header = lines[0] if lines else (1, [])
    if len(header) not in (1, 2) or not all(_is_count(field) for field in header):
        raise InputError(f"{path}: line {number} is not a header. Start with the folds and their size, as in: 10 300")
    folds, size = int(header[0]) if len(header) == 2 else 1, 2 * int(header[-1])
    pairs = [_pair(path, *line) for line in lines[1:]]
    if len(pairs) != folds * size:
        raise InputError(f"{path}: has {len(pairs)} pairs, and its header promises {folds * size}. Use a whole list.")
    return [pairs[start : start + size] for start in range(0, len(pairs), size)]


def read_people_list(path: Path) -> list[set[str]]:
    """Return each fold's people. After the number of folds, a fold is a count and then `name photos` lines."""
    folds: list[set[str]] = []
    for number, fields in _fields(path)[1:]:
        if len(fields) == 1 and _is_count(fields[0]):
            folds.append(set())
        elif len(fields) == 2 and folds:
            folds[-1].add(fields[0])
        else:
            raise InputError(
                f"{path}: line {number} is neither a count nor `name photos`. Mend it, or remove the file."
            )
    return folds


def _fields(path: Path) -> list[tuple[int, list[str]]]:
    numbered = enumerate(read_text(path).replace(",", " ").replace(";", " ").splitlines(), 1)
    return [(number, line.split()) for number, line in numbered if line.strip()]


def _pair(path: Path, number: int, fields: list[str]) -> ListedPair:
    if len(fields) == 3:
        fields = [*fields[:2], fields[0], fields[2]]
    if len(fields) != 4 or not (_is_count(fields[1]) and _is_count(fields[3])):
        raise InputError(f"{path}: line {number} is not a pair. Write `name 1 2`, or `name 1 other 2`.")
    return ListedPair((fields[0], int(fields[1])), (fields[2], int(fields[3])))


def _is_count(field: str) -> bool:
    return field.isdecimal() and len(field) < 10 and int(field) > 0
