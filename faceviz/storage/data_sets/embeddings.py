"""A matrix with a row for each photo, and the labels that say whose the rows are."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import LARGEST_NUMBER, Bools
from faceviz.errors import InputError, NoLabelsError
from faceviz.storage.data_sets.embedding_arrays import ARRAY_SUFFIXES, read_array_sheet
from faceviz.storage.data_sets.embedding_rows import OTHER, Sheet
from faceviz.storage.data_sets.embedding_tables import read_label_sheet
from faceviz.storage.data_sets.entries import DataSet, Entry
from faceviz.storage.tables.cells import is_label, number_series, parse_label, some, tidy_name, to_yaw

_LABEL_SUFFIXES = (".txt", ".csv", ".tsv", *ARRAY_SUFFIXES)
_EMBEDDING_WORD = re.compile(r"embeddings?|features?|feats?|vectors?")
_IN_PAIRS = (
    "There is a label for every two rows, so they are read as pairs. Nobody is named, so a person who is in several "
    "pairs may be both trained and tested on, which flatters the trained methods."
)


def read_embeddings(path: Path, sheet: Sheet, labels: Path | None, label_column: str | None) -> DataSet:
    """Make a data set of the `sheet` read from `path`. The columns of a `labels` file replace the sheet's own."""
    assert sheet.matrix is not None
    matrix, columns, warnings = sheet.matrix, dict(sheet.columns), list(sheet.warnings)
    origins, accounts = dict.fromkeys(columns, path), [sheet.account]
    if labels is None and "person" not in columns and (labels := labels_beside(path)):
        warnings.append(f"The labels are read from {labels.name}, which lies beside {path.name}.")
    is_table = labels and labels.suffix.lower() not in ARRAY_SUFFIXES
    if label_column and not is_table:
        raise InputError(f"{labels or path}: is not a table, so it has no columns to choose. Leave the columns out.")
    if labels:
        given = read_label_sheet(labels, label_column) if is_table else read_array_sheet(labels, labels_only=True)
        warnings += given.warnings if is_table else ()
        accounts.append(given.account)
        given_columns = _in_order_of(columns.get("name", []), _with_people(labels, given.columns), labels)
        columns |= given_columns
        origins |= dict.fromkeys(given_columns, labels)
    columns = _with_people(path, columns)
    count = len(columns["person"])
    # Many MATLAB toolboxes keep a sample in each column.
    if path.suffix.lower() == ".mat" and len(matrix) != count == matrix.shape[1]:
        matrix = matrix.T
        warnings.append(f"{path.name} has as many columns as labels, so each column is read as one photo.")
    pairs: tuple[bool, ...] = ()
    if 2 * count == len(matrix) and all(map(is_label, columns["person"])):
        pairs = tuple(map(parse_label, columns["person"]))
        columns = {role: cells for role, cells in columns.items() if len(cells) > count}
        columns["person"] = _people_of_pairs(matrix, pairs)
        warnings.append(_IN_PAIRS)
    for role, values in columns.items():
        if len(values) != len(matrix):
            remedy = "Transpose the matrix." if len(values) == matrix.shape[1] else "Give one for each row, in order."
            what = "labels" if role == "person" else f"{role} values"
            origin = origins.get(role, path).name
            raise InputError(f"{path}: has {len(matrix):,} rows, but {origin} has {len(values):,} {what}. {remedy}")
    _refuse_rows(path, ~np.isfinite(matrix).all(axis=1), "NaN, a blank or infinity")
    with np.errstate(over="ignore"):
        embeddings = np.ascontiguousarray(matrix, dtype=np.float64)
    peaks = np.maximum(embeddings.max(axis=1), -embeddings.min(axis=1))
    _refuse_rows(path, peaks > LARGEST_NUMBER, f"a number beyond ±{LARGEST_NUMBER:g}")
    _refuse_rows(
        origins.get("person", path), np.array([not tidy_name(person) for person in columns["person"]]), "no label"
    )
    if len(set(columns["person"])) == len(matrix):
        warnings.append("No two rows have the same label. Labels should name the person, not the photo.")
    entries = _entries(origins.get("yaw") or origins.get("series", path), columns)
    reading = sheet.reading + (f", labels from {labels.name}" if labels else "")
    data_set = DataSet(path, "Embeddings", entries, warnings=tuple(warnings), embeddings=embeddings, reading=reading)
    account = " ".join(filter(None, accounts))
    return replace(data_set, table=path.name, account=account, unused=sheet.unused, pairs=pairs)


def _people_of_pairs(matrix: np.ndarray, pairs: Sequence[bool]) -> list[str]:
    """Make up a person for each row. Rows share one if a genuine pair joins them, or if they are equal."""
    from scipy.cluster.hierarchy import DisjointSet

    photos = np.unique(matrix, axis=0, return_inverse=True)[1].ravel().tolist()
    people = DisjointSet(photos)
    for first, second in itertools.compress(zip(photos[::2], photos[1::2], strict=True), pairs):
        people.merge(first, second)
    numbers: dict[int, int] = {}
    return [f"person {numbers.setdefault(people[photo], len(numbers) + 1)}" for photo in photos]


def labels_beside(path: Path) -> Path | None:
    stem = path.stem.lower()
    own = {f"{stem}{joint}labels" for joint in "_-."} | {_EMBEDDING_WORD.sub("labels", stem)} - {"labels"}
    own.add(re.sub(r"^x(?![a-z])", "y", stem))
    files = sorted(file for file in path.parent.glob("*.*") if file.suffix.lower() in _LABEL_SUFFIXES)
    for stems in (own - {stem}, {"labels"} - {stem}):
        found = [file for file in files if file.stem.lower() in stems]
        if len(found) > 1:
            names = some([file.name for file in found])
            raise NoLabelsError(
                f"{path}: several files beside it may hold its labels ({names}). Name one with --labels."
            )
        if found:
            return found[0]
    return None


def _with_people(path: Path, columns: dict[str, list[str]]) -> dict[str, list[str]]:
    """The columns, with one for the person. If there is none, a column of names that repeat is taken for it."""
    if "person" in columns:
        return columns
    names = columns.get("name", [])
    if len(set(names)) == len(names):
        raise NoLabelsError(
            f"{path}: has no labels that say whose each row is. Add a column or array called person, or give a file "
            "with one person on each line with --labels."
        )
    return {"person" if role == "name" else role: values for role, values in columns.items()}


def _in_order_of(names: list[str], columns: dict[str, list[str]], labels: Path) -> dict[str, list[str]]:
    """Put the labels in the embeddings' order, if both files name their rows: either may have been sorted."""
    rows = {name: row for row, name in enumerate(columns.get("name", []))}
    if not rows.keys() & set(names) or names == columns["name"] or len({len(c) for c in columns.values()}) > 1:
        return columns
    if len(rows) < len(columns["name"]):
        raise InputError(f"{labels}: repeats a name, so its rows cannot be paired with the embeddings. Mend the names.")
    if lacking := [name for name in names if name not in rows]:
        raise InputError(f"{labels}: has no row for {some(lacking)}. Add a row for every embedding.")
    return {role: [values[rows[name]] for name in names] for role, values in columns.items()}


def _refuse_rows(path: Path, faulty: Bools, fault: str) -> None:
    if rows := (np.flatnonzero(faulty) + 1).tolist():
        which = f"rows {some(rows, 10)} have" if len(rows) > 1 else f"row {rows[0]} has"
        raise InputError(f"{path}: {which} {fault} (counting from 1, without a header). Mend or remove each.")


def _entries(yaw_file: Path, columns: dict[str, list[str]]) -> tuple[Entry, ...]:
    people = [tidy_name(person) for person in columns["person"]]
    blank = [""] * len(people)
    try:
        series = number_series(people, columns.get("series", blank))
    except ValueError as error:
        raise InputError(f"{yaw_file}: {error}.") from error
    names = columns.get("name", blank)
    uses = Counter(names)
    others = {role.removeprefix(OTHER): texts for role, texts in columns.items() if role.startswith(OTHER)}
    entries = []
    for row, (name, person, cell) in enumerate(zip(names, people, columns.get("yaw", blank), strict=True)):
        try:
            yaw = to_yaw(cell)
        except ValueError as error:
            raise InputError(f"{yaw_file}: in row {row + 1}, {error}. Mend it.") from error
        unique = name if name and uses[name] == 1 else f"{name} row {row + 1}".lstrip()
        cells = tuple((column, texts[row]) for column, texts in others.items())
        entries.append(Entry(unique, None, person, yaw, series[row], columns=cells))
    return tuple(entries)
