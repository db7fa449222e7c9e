"""A folder for each person."""

import re
from collections import Counter

from faceviz.errors import InputError
from faceviz.storage.data_sets.entries import DataSet, Entry, Skipped
from faceviz.storage.data_sets.listing import Listing
from faceviz.storage.tables.cells import number_series, some, tidy_name

_NOT_A_PERSON = re.compile(
    r"((train|training|test|testing|val|valid|validation|dev|eval|gallery|probes?|enroll?|front|frontal|profile|side"
    r"|left|right|half|quarter|neutral|smiling|images|photos|(session|pose|yaw)[ _]?[+-]?\d+)[ _-]?)+",
    re.IGNORECASE,
)
_SITTING = re.compile(r"(session|visit|day)[ _-]?\d+|\d{4}-\d\d-\d\d", re.IGNORECASE)
_USE_A_MANIFEST = "or list the photos in a manifest with the columns path and person"


def read_person_folders(listing: Listing) -> DataSet | None:
    """Return None unless most photos lie in folders. Folders that only wrap the whole set are passed through."""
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
    """People repeat too, as under `cam1` and `cam2`, but they outnumber the folders above them."""
    folders = {(path[0], path[1].casefold()) for path in paths if len(path) > 1}
    uses = Counter(name for _, name in folders)
    repeated = [name for name, count in uses.items() if count > 1]
    are_few = len(repeated) <= len({top for top, _ in folders})
    are_parts = all(_NOT_A_PERSON.fullmatch(name) or _SITTING.fullmatch(name) for name in repeated)
    return 2 * sum(uses[name] for name in repeated) > len(folders) and (are_few or are_parts)
