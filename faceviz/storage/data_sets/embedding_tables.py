"""Embeddings and labels as text, with or without a header."""

import itertools
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.errors import InputError, NoLabelsError
from faceviz.storage.data_sets.embedding_rows import OTHER, PATH_NAMES, Sheet, find_roles
from faceviz.storage.data_sets.listing import is_photo_name
from faceviz.storage.tables.cells import SUMMARY_WORDS, most, plain_name, refuse_grouped_thousands, some, to_number
from faceviz.storage.tables.chosen_columns import Columns
from faceviz.storage.tables.csv_reader import Grid, TableLine, later_rows, read_grids
from faceviz.storage.tables.header_and_records import Body, Tally, find_body, is_counted

_SAMPLE_ROWS = 50
# With fewer columns of numbers than this, a table of paths is a manifest.
_FEWEST_BESIDE_PATHS = 16
_NO_FEATURES = ("age", "gender", "sex", "fold", "split")
_NUMBERED = re.compile(r"(\D*)(\d{1,9})\W?")
_VECTOR = re.compile(r"(?:\w*\()?[\[{]+([^][{}]*\d[^][{}]*[\s,;][^][{}]*)[\]}]+(?:,[^][]*)?\)?")
_SAVED_AS_FLOAT = re.compile(r"-?\d\.\d{6,}e\+\d\d")


def body_of(grid: Grid, is_record: Callable[[TableLine], bool] | None = None) -> Body:
    def known_columns(line: TableLine, width: int) -> int:
        cells, above = line.cells, [each for each in grid.sample if each.number < line.number]
        numbers = [cell for cell in cells if cell and _is_number(cell)]
        is_counting = len(numbers) > 1 and (is_counted(numbers) or is_counted(numbers, 1))
        if 2 * len(cells) <= width or (numbers and not is_counting):
            return 0
        if width > 1 and any(len(each.cells) >= width and not each.starts_with_hash for each in above):
            return 0
        # In a plain list, a word that recurs or a lone y further down is somebody's label.
        is_label = len(cells) == 1 and sum(each.cells == cells for each in grid.sample) > 1
        names = [plain_name(cell.lstrip("# ")) for cell in cells]
        is_numbered = line.starts_with_hash and width > 1 and most(_NUMBERED.fullmatch, names)
        return 0 if is_label or (above and names == ["y"]) else len(find_roles(names)) + is_numbered

    return find_body(grid, known_columns, is_record)


def holds_embeddings(body: Body) -> bool:
    header, first = _names(body), body.sample[0].cells if body.sample else []
    if any(map(_VECTOR.fullmatch, first)):
        return True
    if not (header and first):
        return sum(map(_is_number, first)) >= 2
    return len(_feature_places(header, first)) >= (_FEWEST_BESIDE_PATHS if {*header} & {*PATH_NAMES} else 2)


def read_embedding_sheet(body: Body, chosen: Columns) -> Sheet:
    path, header, first, tally = body.grid.path, _names(body), next(_rows(Tally(body)))[1], Tally(body)
    values, label = chosen.places(path, header, len(first))
    if header:
        roles, features = _header_roles(path, header), _feature_places(header, first)
    else:
        roles, features = ({}, []) if values and chosen.label else _guess_columns(body, label)
    if chosen.label:
        roles = _with_person(roles, label)
    features = list(values) or _vector_places(header, first) or [place for place in features if place != label]
    others, warnings = _other_columns(header, {*roles.values(), *features}), []
    if not (header or chosen.label):
        warnings = [f"{path.name} has no header, so column {p + 1} is read as the {role}." for role, p in roles.items()]
    if not features:
        raise InputError(f"{path}: has labels, but no columns of embeddings. Add a header: person,f0,f1,…")
    columns: dict[str, list[str]] = {role: [] for role in roles | others}
    numbers, last, size = array("d"), 0, 0
    for last, cells in _rows(tally):
        row = _numbers(path, last, [cells[place] for place in features])
        if len(row) != (size := size or len(row)):
            raise InputError(f"{path}: line {last} has {len(row):,} numbers, not {size:,}. Mend or remove the row.")
        numbers.frombytes(row.tobytes())
        for role, place in (roles | others).items():
            columns[role].append(_label(cells[place]))
    matrix = np.asarray(numbers).reshape(-1, size)
    for texts in map(columns.__getitem__, roles):
        if texts[-1].lower() in SUMMARY_WORDS and texts.count(texts[-1]) == 1:
            raise InputError(f"{path}: line {last} is a {texts[-1]} row, not a photo. Remove it.")
    refuse_grouped_thousands(path, matrix, body.grid.blocks)
    titles = [header[place] if header else str(place + 1) for place in features]
    is_named = not all(map(_NUMBERED.fullmatch, titles))
    if is_named and not values and size == len(titles) and (odd := _odd_columns(matrix, titles)):
        warnings.append(
            f"{path.name} has {some(odd)} among its dimensions, with whole numbers or on another scale. If it is "
            "no part of the embedding, remove it, or choose the columns with --column or in the window."
        )
    span = some(titles, 20) if is_named or values or not titles[1:] else f"{titles[0]} to {titles[-1]}"
    sources = [f"{role} from column {place + 1}" for role, place in roles.items()]
    reading = ", ".join([*sources, f"{size:,} dimensions from column{'s' * bool(titles[1:])} {span}"])
    unused = tuple(key.removeprefix(OTHER) for key in others)
    return Sheet(matrix, columns, [*tally.warnings, *warnings], reading, str(tally), unused)


def read_label_sheet(path: Path, label_column: str | None = None) -> Sheet:
    """Read a file of labels, which has one label a line or is a table."""
    grids = read_grids(path)
    is_table = grids[0].delimiter or _is_spaced_table(grids[0], label_column)
    # A name may have blanks. And `Smith, Ann` looks like a header or a title, so only a known word makes a header.
    body = body_of(grids[0] if is_table else replace(grids[0], delimiter="\t"), lambda _: True)
    if label_column and not label_column.isdecimal() and not body.header:
        body = find_body(body.grid, lambda line, _: plain_name(label_column) in map(plain_name, line.cells))
    elif label_column and not body.header:
        body = find_body(body.grid, lambda *_: 0)
    tally, header = Tally(body), _names(body)
    if not body.sample:
        raise InputError(f"{path}: holds no labels. Write one person on each line.")
    roles = _header_roles(path, header)
    if label_column:
        photos = [at for at, cell in enumerate(body.sample[0].cells) if is_photo_name(cell)]
        roles = dict(zip(["name"], photos, strict=False)) | roles
        roles = _with_person(roles, Columns(label=label_column).places(path, header, body.width)[1])
    if roles:
        rows, roles = [cells for _, cells in _rows(tally)], roles | _other_columns(header, {*roles.values()})
        columns = {role: [_label(cells[place]) for cells in rows] for role, place in roles.items()}
    else:
        columns = _unnamed_labels(body.grid, list(tally.records()))
    return Sheet(None, columns, tally.warnings, account=str(tally))


def _unnamed_labels(grid: Grid, lines: list[TableLine]) -> dict[str, list[str]]:
    widths = {len(line.cells) for line in lines}
    if widths == {1}:
        return {"person": [_label(line.cells[0]) for line in lines]}
    if widths == {2} and (named := _people_and_names([line.cells for line in lines])):
        return named
    if grid.path.suffix.lower() == ".txt" and grid.delimiter == "," and max(widths) == 2:
        return {"person": [line.text.strip() for line in lines]}
    raise NoLabelsError(
        f"{grid.path}: it is unclear which column names the person. Give --label-column, or add a header that calls it "
        "person."
    )


def _names(body: Body) -> list[str]:
    return [plain_name(cell) for cell in body.header]


def _rows(tally: Tally) -> Iterator[tuple[int, list[str]]]:
    """Each record's line number and cells, which are as many as the header's, or as the first record's."""
    body, width = tally.body, len(tally.body.header)
    for number, _, cells, _ in tally.records():
        width = width or len(cells)
        if len(cells) > width or (len(cells) < width and not body.header):
            remedy = "Give every row the same columns."
            raise InputError(f"{body.grid.path}: line {number} has {len(cells)} cells, not {width}. {remedy}")
        yield number, cells + [""] * (width - len(cells))


def _with_person(roles: dict[str, int], label: int | None) -> dict[str, int]:
    others = {role: place for role, place in roles.items() if role != "person" and place != label}
    return others | ({} if label is None else {"person": label})


def _vector_places(header: list[str], first: list[str]) -> list[int]:
    """The column, if any, whose cells each hold a whole vector. The longest wins over a box or landmarks."""
    lengths = {at: len(_parted(cell)) for at, cell in enumerate(first) if _VECTOR.fullmatch(cell)}
    longest = max(lengths, key=lengths.__getitem__, default=None)
    return [] if longest is None or (header and lengths[longest] < len(_feature_places(header, first))) else [longest]


def _parted(cell: str) -> list[str]:
    vector = _VECTOR.fullmatch(cell)
    return re.findall(r"[^\s,;]+", re.sub(r"np\.float\d+\((.*?)\)", r"\1", vector[1])) if vector else [cell]


def _other_columns(header: list[str], used: set[int]) -> dict[str, int]:
    return {OTHER + column: place for place, column in enumerate(header) if place not in used and column}


def _is_spaced_table(grid: Grid, label_column: str | None) -> bool:
    """Whether a file of labels has columns parted by blanks, as CelebA's `file id`, and not names with blanks."""
    if len({len(row.cells) for row in later_rows(grid.sample)}) > 1:
        return False
    body = body_of(grid, lambda _: True)
    rows = [tuple(line.cells) for line in Tally(body).records()]
    named = _people_and_names(rows) if {*map(len, rows)} == {2} else None
    has_columns = len(find_roles(_names(body))) > 1 or (named and len(set(named["person"])) > 1)
    return bool(label_column or (has_columns and len(set(rows)) == len(rows)))


def _people_and_names(rows: Sequence[Sequence[str]]) -> dict[str, list[str]] | None:
    columns = ([*map(_label, column)] for column in zip(*rows, strict=True))
    people, names = sorted(columns, key=lambda column: len(set(column)))
    return {"person": people, "name": names} if len(set(people)) < len(set(names)) == len(names) else None


def _odd_columns(matrix: Floats, titles: list[str]) -> list[str]:
    with np.errstate(all="ignore"):
        is_whole, sizes = (matrix % 1 == 0).all(axis=0), np.abs(matrix).mean(axis=0)
        is_odd = (is_whole & (is_whole.mean() < 0.5)) | (sizes > 10 * np.median(sizes))
    return list(itertools.compress(titles, is_odd))


def _all_whole(rows: list[list[str]]) -> bool:
    return all(cell.lstrip("-").isdecimal() for row in rows for cell in row if _is_number(cell))


def _header_roles(path: Path, header: list[str]) -> dict[str, int]:
    roles = find_roles(header)
    if any(header.count(header[place]) > 1 for place in roles.values()):
        raise InputError(f"{path}: names a column twice. Rename one.")
    return roles


def _feature_places(header: list[str], first: list[str]) -> list[int]:
    """The embedding's columns: those numbered alike, such as f0, f1, …, if they are most; else all with numbers."""
    others = [
        place for place, name in enumerate(header) if name not in ("", "unnamed:_0", "index") and not find_roles([name])
    ]
    families = defaultdict(list)
    for place in others:
        if match := _NUMBERED.fullmatch(header[place]):
            families[match[1]].append((int(match[2]), place))
    numeric = [place for place in others if place >= len(first) or _is_number(first[place])]
    numeric = [place for place in numeric if header[place] not in _NO_FEATURES]
    # By number, since a sorted table has f10 before f2, and a trained model takes the dimensions by position.
    family: list[tuple[int, int]] = max(families.values(), key=len, default=[])
    largest = [place for _, place in sorted(family)]
    return largest if 2 * len(largest) > len(numeric) else numeric


def _guess_columns(body: Body, person: int | None) -> tuple[dict[str, int], list[int]]:
    """Guess the label and feature columns without a header. Labels lie at either end, as text or whole numbers."""
    sample = [cells for _, cells in itertools.islice(_rows(Tally(body)), _SAMPLE_ROWS)]
    width = len(sample[0])
    ends = sorted({0, 1, width - 2, width - 1} & {*range(width)})
    rows = ([cells[place] for place in ends] for _, cells in _rows(Tally(body)))
    values = dict(zip(ends, zip(*rows, strict=True), strict=True))
    has_fractions = not _all_whole(sample) or any(map(_VECTOR.fullmatch, sample[0]))

    def is_label(place: int) -> bool:
        cells = values[place]
        if _VECTOR.fullmatch(cells[0]):
            return False
        if 2 * sum(map(_is_number, cells)) <= len(cells):
            return True
        whole = all(_label(cell).isdecimal() for cell in cells)
        padded = any(re.match(r"0\d", cell) for cell in cells)
        return whole and len(set(cells)) > 1 and (has_fractions or padded)

    places = sorted({*itertools.takewhile(is_label, ends[:2]), *itertools.takewhile(is_label, ends[:-3:-1])})
    repeating = [place for place in places if len(set(values[place])) < len(values[place])]
    distinct = [place for place in places if place not in repeating]
    if (len(repeating) > 1 or len(distinct) > 1) and person is None:
        raise NoLabelsError(
            f"{body.grid.path}: has no header, and columns {some([place + 1 for place in places])} could all be "
            "labels. Name the person's with --label-column, or add a header that calls it person, and the rest f0, f1…"
        )
    roles = {role: found[0] for role, found in (("person", repeating), ("name", distinct)) if found}
    return roles, [place for place in range(width) if place not in places]


def _is_number(cell: str) -> bool:
    try:
        to_number(cell)
    except ValueError:
        return False
    return True


def _numbers(path: Path, line: int, cells: list[str]) -> Floats:
    try:
        return np.array(cells, dtype=float)
    except ValueError:
        cells = [number for cell in cells for number in _parted(cell)]
    if "..." in cells:
        raise InputError(f"{path}: line {line} has ... where NumPy left numbers out. Save each with .tolist().")
    try:
        return np.array([to_number(cell) for cell in cells])
    except ValueError as error:
        text = next(cell for cell in cells if not _is_number(cell))
        raise InputError(f"{path}: line {line} has {text} where a number belongs. Mend or remove the row.") from error


def _label(cell: str) -> str:
    """A cell as a label. `np.savetxt` writes person 7 as 7.000000000000000000e+00, which becomes 7 again."""
    return str(int(float(cell))) if _SAVED_AS_FLOAT.fullmatch(cell) and float(cell).is_integer() else cell
