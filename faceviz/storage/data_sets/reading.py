"""Recognising what a folder or a file holds. Photos are listed, not decoded."""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from faceviz.errors import InputError, NoPeopleError
from faceviz.storage.data_sets.embedding_arrays import ARRAY_SUFFIXES, read_array_sheet
from faceviz.storage.data_sets.embedding_tables import body_of, holds_embeddings, read_embedding_sheet
from faceviz.storage.data_sets.embeddings import labels_beside, read_embeddings
from faceviz.storage.data_sets.entries import DataSet, Entry, Skipped
from faceviz.storage.data_sets.listing import File, Listing, is_photo, list_folder
from faceviz.storage.data_sets.manifests import REQUIRED, read_manifest
from faceviz.storage.data_sets.named_sets import read_named_set
from faceviz.storage.data_sets.point_files import point_files_beside, with_point_files
from faceviz.storage.outputs import identity
from faceviz.storage.tables.cells import near_namesakes, number_series, some, tidy_name
from faceviz.storage.tables.chosen_columns import AUTOMATIC, Columns
from faceviz.storage.tables.csv_reader import TABLE_SUFFIXES, read_grids
from faceviz.storage.tables.records import body_with

LAYOUTS = (
    "a folder with one folder of photos per person; a manifest (CSV or .xlsx with the columns path and person); "
    "London, Pointing'04, LFW, FERET, Multi-PIE, FEI or AgeDB under their own file names; "
    "or a file of embeddings (.npy, .npz, .csv or .mat) with labels"
)
_NOT_A_PERSON = re.compile(
    r"((train|training|test|testing|val|valid|validation|dev|eval|gallery|probes?|enroll?|front|frontal|profile|side"
    r"|left|right|half|quarter|neutral|smiling|images|photos|(session|pose|yaw)[ _]?[+-]?\d+)[ _-]?)+",
    re.IGNORECASE,
)
_SITTING = re.compile(r"(session|visit|day)[ _-]?\d+|\d{4}-\d\d-\d\d", re.IGNORECASE)
_USE_A_MANIFEST = "or list the photos in a manifest with the columns path and person"


def read_data_set(source: Path, labels: Path | None = None, chosen: Columns = AUTOMATIC) -> DataSet:
    """Read a folder, a manifest or a file of embeddings. A `labels` file says whose the embeddings are."""
    # The label is in the file of labels, if there is one.
    has_labels_apart = chosen.label and not chosen.has_no_label and (labels or source.suffix.lower() in ARRAY_SUFFIXES)
    label_column, chosen = (chosen.label, chosen._replace(label=None)) if has_labels_apart else (None, chosen)
    if chosen != AUTOMATIC and source.suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(f"{source}: is not a table, so it has no columns to choose. Leave the columns out.")
    if os.path.isdir(source):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        if labels:
            raise InputError(
                f"{labels}: labels belong to a file of embeddings, and {source} is a folder. Leave out --labels, or "
                "choose the file of embeddings."
            )
        data_set = _read_folder(source)
    elif os.path.isfile(source):  # noqa: PTH113
        data_set = _read_file(source, labels, chosen, label_column)
    else:
        raise InputError(f"{source}: there is no such folder or file. Check the path.")
    namesakes = near_namesakes(dict.fromkeys(entry.person for entry in data_set.entries))
    warnings = (*data_set.unused_warnings(), *data_set.warnings, *namesakes)
    return replace(data_set, source=source, skipped=tuple(sorted(data_set.skipped)), warnings=warnings)


def files_of(source: Path, labels: Path | None = None) -> Iterator[Path | None]:
    """Every file that belongs to a data set, so that no output replaces one. Embeddings are not read for this."""
    yield from (source, labels)
    with contextlib.suppress(InputError):  # Reading the set will say what is wrong with it.
        if os.path.isdir(source):  # noqa: PTH112 (never raises)
            listing = list_folder(source)
            yield from (source / "pairs.txt", source / "people.txt", *(file.path for file in listing.photos))
            yield manifest.path if (manifest := _find_manifest(listing)) else None
        elif source.suffix.lower() in ARRAY_SUFFIXES or not _is_manifest(source):
            yield labels or labels_beside(source)
            return
        data_set = read_data_set(source)
        yield from (entry.path for entry in data_set.entries)
        yield from (file.path for file in point_files_beside(data_set))


def _read_file(path: Path, labels: Path | None, chosen: Columns, label_column: str | None) -> DataSet:
    if is_photo(path):
        raise _unrecognised(path, "is a single photo")
    if path.suffix.lower() in ARRAY_SUFFIXES:
        return read_embeddings(path, read_array_sheet(path), labels, label_column)
    if path.suffix.lower() not in TABLE_SUFFIXES and not _is_manifest(path):
        raise _unrecognised(path, "is no kind of data set that faceviz reads, so unpack it or save it as CSV")
    grids = read_grids(path)
    if holds_embeddings(body := body_of(grids[0])) or (chosen.values and body.sample):
        return read_embeddings(path, read_embedding_sheet(body, chosen), labels, label_column)
    if not body_with(grids, REQUIRED):
        raise _unrecognised(path, "has neither a header with the columns path and person, nor rows of embeddings")
    if labels:
        raise InputError(f"{labels}: labels belong to embeddings, and {path} is a manifest. Leave out --labels.")
    data_set = read_manifest(path)
    return with_point_files(data_set, point_files_beside(data_set))


def _read_folder(root: Path) -> DataSet:
    listing = list_folder(root)
    if manifest := _find_manifest(listing):
        data_set, others = _through_manifest(listing, manifest)
    elif named := read_named_set(listing):
        data_set, others = named
    elif by_person := read_person_folders(listing):
        data_set, others = by_person, listing.others
    elif listing.photos:
        cause = f"neither folders nor names such as {listing.photos[0].name} say who is shown"
        raise NoPeopleError(*_unrecognised(root, cause).args)
    else:
        files = f", only {some([file.name for file in listing.others], 3)}" if listing.others else ""
        raise _unrecognised(root, f"holds no photos{files}")
    if not data_set.entries:
        name, reason = data_set.skipped[0]
        raise InputError(f"{root}: none of its photos can be used: {name} {reason}. Choose more of the set.")
    return with_point_files(replace(data_set, skipped=(*data_set.skipped, *listing.skipped)), others)


def _find_manifest(listing: Listing) -> File | None:
    """Find a table named `manifest` at any depth, or else one at the top that has a manifest's columns."""
    tables = [file for file in listing.others if file.path.suffix.lower() in TABLE_SUFFIXES]
    # A workbook is often the original of a CSV beside it.
    copied = {file.path.with_suffix("") for file in tables if file.path.suffix.lower() != ".xlsx"}
    tables = [file for file in tables if file.path.suffix.lower() != ".xlsx" or file.path.with_suffix("") not in copied]
    named = [file for file in tables if file.stem.lower() == "manifest"]
    # A MANIFEST.txt is as often a list of checksums.
    named = [file for file in named if file.path.suffix.lower() != ".txt" or _is_manifest(file.path)]
    found = (
        [file for file in named if not file.folders]
        or [file for file in tables if not file.folders and _is_manifest(file.path)]
        or named
    )
    if len(found) > 1:
        names = some([file.name for file in found])
        raise InputError(f"{listing.root}: holds several manifests ({names}). Choose one of them, not the folder.")
    return found[0] if found else None


def _is_manifest(path: Path) -> bool:
    try:
        return body_with(read_grids(path, streamed=True), REQUIRED) is not None
    except InputError:
        return False


def _through_manifest(listing: Listing, manifest: File) -> tuple[DataSet, list[File]]:
    data_set = read_manifest(manifest.path)
    folder = manifest.path.parent
    paths = [entry.path for entry in data_set.entries if entry.path]
    listed = {identity(path) for path in paths + [folder / skip.path for skip in data_set.skipped]}
    omitted = [file for file in listing.photos if identity(file.path) not in listed]
    skipped = [Skipped(file.name, f"is not listed in {manifest.name}") for file in omitted]
    others = {identity(file.path): file for file in listing.others + point_files_beside(data_set)}
    unlisted = [file for key, file in others.items() if key not in listed and key != identity(manifest.path)]
    return replace(data_set, skipped=(*data_set.skipped, *skipped)), unlisted


def _unrecognised(source: Path, cause: str) -> InputError:
    return InputError(f"{source}: {cause}. Give {LAYOUTS}.")


def read_person_folders(listing: Listing) -> DataSet | None:
    """Read a folder per person, or return None unless most photos lie in folders. Wrapping folders are skipped."""
    paths = [file.folders for file in listing.photos]
    depth = 0
    while len({tuple(path[: depth + 1]) for path in paths if len(path) > depth}) == 1:
        depth += 1
    below = {file: path[depth:] for file, path in zip(listing.photos, paths, strict=True)}
    loose = [file.name for file, path in below.items() if not path]
    deep = [file.name for file, path in below.items() if len(path) > 1]
    if 2 * len(loose) >= len(paths):
        return None
    is_nested = 2 * len(deep) >= len(paths) - len(loose)
    if is_nested and not _subfolders_repeat(list(below.values())):
        raise InputError(
            f"{listing.root}: has photos in folders within folders, such as {deep[0]}, so it is unclear which folder "
            f"names the person. Choose the folder that holds one folder per person, {_USE_A_MANIFEST}."
        )
    used = {file: path for file, path in below.items() if path and (is_nested or len(path) == 1)}
    people = sorted({path[0] for path in used.values()})
    if all(_NOT_A_PERSON.fullmatch(person) for person in people):
        raise InputError(
            f"{listing.root}: its folders ({some(people)}) are named like poses or parts of a set, not people. "
            f"Make one folder per person, {_USE_A_MANIFEST}."
        )
    skipped = [Skipped(name, "is not in a person's folder") for name in loose]
    skipped += [Skipped(name, "is in a folder within a person's folder") for name in deep if not is_nested]
    owners = [tidy_name(path[0]) or path[0] for path in used.values()]
    sittings = [next(filter(_SITTING.fullmatch, path[1:]), "") for path in used.values()]
    entries = tuple(
        Entry(file.name, file.path, person, series=series)
        for file, person, series in zip(used, owners, number_series(owners, sittings), strict=True)
    )
    return DataSet(listing.root, "Folder per person" + ", with subfolders" * is_nested, entries, tuple(skipped))


def _subfolders_repeat(paths: list[list[str]]) -> bool:
    """Whether the subfolders look like poses or sessions: their names repeat, and are few or are known words."""
    folders = {(path[0], path[1].casefold()) for path in paths if len(path) > 1}
    uses = Counter(name for _, name in folders)
    repeated = [name for name, count in uses.items() if count > 1]
    are_few = len(repeated) <= len({top for top, _ in folders})
    are_parts = all(_NOT_A_PERSON.fullmatch(name) or _SITTING.fullmatch(name) for name in repeated)
    return 2 * sum(uses[name] for name in repeated) > len(folders) and (are_few or are_parts)
