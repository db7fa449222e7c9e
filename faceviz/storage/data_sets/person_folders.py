"""A folder for each person."""

import re

from faceviz.errors import InputError
from faceviz.storage.data_sets.cells import some
from faceviz.storage.data_sets.entries import DataSet, Entry, Skipped
from faceviz.storage.data_sets.listing import Listing

_NOT_A_PERSON = re.compile(
    r"((train|training|test|testing|val|valid|validation|dev|eval|gallery|probes?|enroll?|front|frontal|profile|side"
    r"|left|right|half|quarter|neutral|smiling|images|photos|(session|pose|yaw)[ _]?[+-]?\d+)[ _-]?)+",
    re.IGNORECASE,
)
_USE_A_MANIFEST = "or list the photos in a manifest with the columns path and person"


def read_person_folders(listing: Listing) -> DataSet | None:
    """Return None unless most photos lie in folders. Folders that only wrap the whole set are passed through."""
    paths = [file.folders for file in listing.photos]
    depth = 0
    while len({tuple(path[: depth + 1]) for path in paths if len(path) > depth}) == 1:
        depth += 1
    entries = []
    loose: list[str] = []
    deep: list[str] = []
    for file, path in zip(listing.photos, paths, strict=True):
        if len(path) == depth + 1:
            entries.append(Entry(file.name, file.path, path[depth]))
        else:
            (deep if len(path) > depth else loose).append(file.name)
    if len(loose) >= len(entries) + len(deep):
        return None
    if len(deep) >= len(entries):
        raise InputError(
            f"{listing.root}: has photos in folders within folders, such as {deep[0]}, so it is unclear which folder "
            f"names the person. Choose the folder that holds one folder per person, {_USE_A_MANIFEST}."
        )
    people = sorted({entry.person for entry in entries})
    if all(_NOT_A_PERSON.fullmatch(person) for person in people):
        raise InputError(
            f"{listing.root}: its folders ({some(people)}) are named like poses or parts of a set, not people. "
            f"Make one folder per person, {_USE_A_MANIFEST}."
        )
    skipped = [Skipped(name, "is not in a person's folder") for name in loose]
    skipped += [Skipped(name, "is in a folder within a person's folder") for name in deep]
    return DataSet(listing.root, "Folder per person", tuple(entries), tuple(skipped))
