"""A first look at a table, for the window: what kind it is, and which columns it has."""

from pathlib import Path
from typing import NamedTuple

from faceviz.errors import InputError
from faceviz.storage.data_sets.embedding_rows import PATH_NAMES
from faceviz.storage.data_sets.embedding_tables import body_of
from faceviz.storage.scores.files import MOST_SYSTEMS
from faceviz.storage.scores.layouts import Sample, find_layout
from faceviz.storage.tables.chosen_columns import AUTOMATIC
from faceviz.storage.tables.csv_reader import TABLE_SUFFIXES, read_grids

_SCORE_SUFFIXES = (*TABLE_SUFFIXES, ".dat", ".lst", ".scores", "")
_MOST_PLAIN_COLUMNS = 5
_EXAMPLES = 3


class Column(NamedTuple):
    """A column as the window lists it. `key` is its name or number, as `Columns` takes it."""

    key: str
    title: str
    examples: list[str]


def has_labelled_scores(path: Path) -> bool:
    """Guess from the first lines whether a file has scores with labels. If wrong, reading it will say so."""
    try:
        layout = find_layout(read_grids(path, streamed=True), AUTOMATIC, lambda each: each.scores and each.is_labelled)
    except InputError:
        return False
    return layout is not None and len(layout.scores) <= MOST_SYSTEMS


def holds_scores(path: Path) -> bool:
    if path.suffix.lower() not in _SCORE_SUFFIXES:
        return False
    try:
        sample = Sample(read_grids(path, streamed=True)[0])
    except InputError:
        return False
    if {*sample.names} & {"person", *PATH_NAMES}:
        return "score" in sample.names and "path" not in sample.names
    return "score" in sample.names or 0 < sample.width <= _MOST_PLAIN_COLUMNS or has_labelled_scores(path)


def preview_columns(path: Path, is_scores: bool) -> list[Column]:
    grid = read_grids(path, streamed=True)[0]
    body = Sample(grid).body if is_scores else body_of(grid)
    header, rows = list(body.header), [line.cells for line in body.sample[:_EXAMPLES]]
    columns = []
    for at in range(max(map(len, [header, *rows]))):
        name = "".join(header[at : at + 1])
        key = name if name and header.count(name) == 1 else str(at + 1)
        columns.append(Column(key, name or f"Column {at + 1}", [cell for row in rows for cell in row[at : at + 1]]))
    return columns
