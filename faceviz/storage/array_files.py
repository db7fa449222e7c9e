"""Arrays in files: a model's `.npz` with its manifest, and `.npy` data.

No size that a file claims is believed, and nothing is unpickled.
"""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from faceviz.engine.arrays import Arrays
from faceviz.engine.schemas import MISSHAPEN, Json, parse_json
from faceviz.errors import InputError
from faceviz.pools.threads import thread_pool
from faceviz.storage.atomic import replacing
from faceviz.storage.json_files import check_format, damaged

MAX_UNPACKED_BYTES = 512 * 2**20

_MANIFEST = "manifest.npy"
_LARGE_MEMBER_BYTES = 2**17
_LONGEST_HEADER = 2**16
_BLOCK_BYTES = 2**22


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
    """Read all arrays, the large ones on threads, since unpacking is most of the time that a model takes to open."""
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


class Pickled(ValueError):
    """The array holds Python objects."""


def unpacked_size(archive: zipfile.ZipFile) -> int:
    """The archive's stated size when unpacked. No member can exceed its own, if it is read a block at a time."""
    # zipfile unpacks bzip2 and LZMA whole, however little is asked for.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in archive.infolist()):
        raise zipfile.BadZipFile("it is packed with a method other than deflate")
    return sum(member.file_size for member in archive.infolist())


def read_npy(file: IO[bytes], size: int) -> NDArray[Any]:
    """Read an array from a file of `size` bytes. NumPy's own reader would allocate whatever the header claims."""
    shape, by_columns, dtype = _header(file)
    if dtype.hasobject:
        raise Pickled("it holds pickled objects")
    if min(shape, default=0) < 0 or math.prod(shape) * max(dtype.itemsize, 1) > size:
        raise ValueError("an array is shorter than its header says")
    data = np.empty(math.prod(shape) * dtype.itemsize, np.uint8)
    for start in range(0, len(data), _BLOCK_BYTES):
        block = data[start : start + _BLOCK_BYTES]
        if len(read := file.read(len(block))) < len(block):
            raise ValueError("an array is shorter than its header says")
        block[:] = np.frombuffer(read, np.uint8)
    return np.ndarray(shape, dtype, data, order="F" if by_columns else "C")


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    is_first_version = np.lib.format.read_magic(file) == (1, 0)
    length = file.read(2 if is_first_version else 4)
    header = io.BytesIO(length + file.read(min(int.from_bytes(length, "little"), _LONGEST_HEADER)))
    parse = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
    try:
        return parse(header)
    except Exception as error:  # It is parsed as Python source, which fails in many ways.
        raise ValueError("an array's header cannot be read") from error
