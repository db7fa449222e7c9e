"""The container of every model: an `.npz` whose `manifest` member is JSON with a format name and version."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceviz.engine.arrays import Arrays
from faceviz.engine.schemas import MISSHAPEN, Json, parse_json
from faceviz.errors import InputError
from faceviz.pools.threads import thread_pool
from faceviz.storage.atomic import replacing
from faceviz.storage.json_files import check_format, damaged
from faceviz.storage.packed import read_npy, unpacked_size

MAX_UNPACKED_BYTES = 512 * 2**20

_MANIFEST = "manifest.npy"
_LARGE_MEMBER_BYTES = 2**17


def write_arrays(
    path: Path, format_name: str, version: int, manifest: Json, arrays: Mapping[str, NDArray[Any]]
) -> None:
    text = json.dumps({"format": format_name, "version": version, **manifest}, allow_nan=False)
    members: dict[str, Any] = {"manifest": np.frombuffer(text.encode(), np.uint8), **arrays}
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, **members)


def read_arrays(path: Path, format_name: str, newest_version: int) -> tuple[Json, Arrays]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error}). Check the path.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            if unpacked_size(archive) > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"{path}: unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB, the limit for a model. "
                    "Use a model that faceviz wrote."
                )
            if _MANIFEST not in archive.namelist():
                raise ValueError("it has no manifest")
            manifest = parse_json(_read_member(archive, archive.getinfo(_MANIFEST)).tobytes())
            check_format(path, manifest, format_name, newest_version)
            return manifest, _read_members(archive)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, *MISSHAPEN) as error:
        raise damaged(path, format_name, error) from error


def _read_members(archive: zipfile.ZipFile) -> Arrays:
    """Unpacking is most of the time that a model takes to open, and zlib lets other threads run."""
    members = [member for member in archive.infolist() if member.filename != _MANIFEST]
    with thread_pool("unpacking", 2) as pool:
        large = [member for member in members if member.file_size > _LARGE_MEMBER_BYTES]
        begun = {member: pool.submit(_read_member, archive, member) for member in large}
        arrays = {member: _read_member(archive, member) for member in members if member not in begun}
        arrays |= {member: task.result() for member, task in begun.items()}
    return {member.filename.removesuffix(".npy"): arrays[member] for member in members}


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> NDArray[Any]:
    with archive.open(member) as file:
        array = read_npy(file, member.file_size)
        # zipfile compares the checksum only at the end.
        if file.read(1):
            raise ValueError("an array is longer than its header says")
    return array
