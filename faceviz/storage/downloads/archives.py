"""Unpacking downloaded archives safely."""

import gzip
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from faceviz.errors import InputError
from faceviz.storage.array_files import unpacked_size

MAX_UNPACKED_BYTES = 2 * 2**30

# No dots in a folder's name and none leading a file's, so neither can climb out of the target.
_PLAIN_MEMBER = re.compile(r"(?:^|/)([\w'-]+)/([\w'-]+\.(?:jpg|tem))\Z")


def unpack_photos(archive: Path, target: Path) -> None:
    """Write each photo or point file of a zip or tar as `target/its folder/its name`. Skip all else."""
    try:
        for name, source in _members(archive):
            plain = _PLAIN_MEMBER.search(name)
            if plain:
                (target / plain[1]).mkdir(parents=True, exist_ok=True)
                with (target / plain[1] / plain[2]).open("wb") as file:
                    shutil.copyfileobj(source, file)
    except (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{archive}: is not an intact archive. Delete it and download it again.") from error


def _members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Yield each member's name and content, within the size limit. A tar's links and devices are skipped."""
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            _check_size(archive, unpacked_size(zipped))
            for info in zipped.infolist():
                with zipped.open(info) as source:
                    yield info.filename, source
    else:
        with tarfile.open(archive) as tarred:
            size = 0
            for member in tarred:
                _check_size(archive, size := size + member.size)
                if member.isfile() and (contents := tarred.extractfile(member)):
                    yield member.name, contents


def _check_size(archive: Path, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{archive}: unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB, which no supported data set does. "
            "Delete it and download it again."
        )
