"""The files under a folder, told apart into photos and the rest."""

import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from faceviz.errors import InputError
from faceviz.storage.data_sets.entries import Skipped

# What systems, network drives and photo programs leave beside the photos, often with small copies of them.
_SYSTEM_NAME = re.compile(
    r"\._.*|\.ds_store|thumbs\.db|desktop\.ini|__macosx|@eadir|@recycle|@recently-snapshot|#recycle|#snapshot"
    r"|\$recycle\.bin|recycler|system volume information|\.?@__thumb|[._]*thumb(nail)?s|\.appledouble|.*\.lrdata",
    re.IGNORECASE,
)
_PHOTO_EXTENSION = re.compile(
    r"\.(jpe?g|jpe|jfif|mpo|png|tiff?|webp|bmp|gif|p[pgbn]m|jp2|j2k|avif|hei[cf])(\.bz2)?$", re.IGNORECASE
)
_PHOTO_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG|II\*\x00|MM\x00\*|RIFF....WEBP|BM....\x00{4}|GIF8[79]a|P[1-6]\s+[#\d]"
    rb"|....jP  |\xff\x4f\xff\x51|....ftyp(hei[cxms]|mif1|avif)",
    re.DOTALL,
)
# Starts with a letter, so that the end of a name such as `visit.2` is not taken for one.
_ANY_EXTENSION = re.compile(r"(\.[a-z]\w{0,4})?(\.bz2)?$", re.IGNORECASE)


class File(NamedTuple):
    """A file in a data set. `name` is its path within the set, spelled alike on every system."""

    name: str
    path: Path

    @property
    def stem(self) -> str:
        return _ANY_EXTENSION.sub("", self.name.rpartition("/")[2], count=1)

    @property
    def folders(self) -> list[str]:
        return self.name.split("/")[:-1]


@dataclass(frozen=True)
class Listing:
    root: Path
    photos: list[File]
    others: list[File]
    skipped: list[Skipped]


def list_folder(root: Path) -> Listing:
    listing = Listing(root, [], [], [])
    try:
        files = sorted(_walk(root, "", {root.resolve()}, listing.skipped))
    except OSError as error:
        raise InputError(f"{root}: cannot be read ({error.strerror}). Choose a folder that you may open.") from error
    for file in files:
        (listing.photos if is_photo(file.path) else listing.others).append(file)
    return listing


def is_photo_name(name: str) -> bool:
    return bool(_PHOTO_EXTENSION.search(name))


def is_photo(path: Path) -> bool:
    if is_photo_name(path.name):
        return True
    try:
        with path.open("rb") as file:
            return bool(_PHOTO_START.match(file.read(16)))
    except OSError:
        return False


def portable(name: str) -> str:
    """Spell a name alike on every system, since macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)


def _walk(folder: Path, prefix: str, ancestors: set[Path], skipped: list[Skipped]) -> Iterator[File]:
    with os.scandir(folder) as scan:
        children = [child for child in scan if not _SYSTEM_NAME.fullmatch(child.name)]
    for child in children:
        name, path = prefix + portable(child.name), folder / child.name
        try:
            if child.name.startswith("."):
                skipped.append(Skipped(name, "is hidden"))
            elif child.is_file():
                yield File(name, path)
            elif not child.is_dir():
                skipped.append(Skipped(name, "is a broken link, or not an ordinary file"))
            elif (target := path.resolve()) in ancestors:
                skipped.append(Skipped(name, "is a link to a folder that holds it"))
            else:
                yield from _walk(path, f"{name}/", ancestors | {target}, skipped)
        except OSError as error:
            skipped.append(Skipped(name, f"cannot be read ({error.strerror})"))
