"""Arrays that are slow to compute, kept under the digest of all that they depend on."""

import contextlib
import functools
import hashlib
import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceviz.errors import InputError
from faceviz.storage import locations
from faceviz.storage.array_files import read_npy
from faceviz.storage.atomic import replacing

MAX_BYTES = 10 * 10**9

_ENTRY_FOLDERS = "[0-9a-f][0-9a-f]"
# By cache folder: how much more may be written before its size is measured again.
_allowance: dict[Path, int] = {}


def cached(compute: Callable[[], NDArray[Any]], *depends_on: str | NDArray[Any]) -> NDArray[Any]:
    path = entry_path(*depends_on)
    result = read_entry(path)
    if result is None:
        result = compute()
        write_entry(path, result)
    return result


def entry_path(*depends_on: str | NDArray[Any], suffix: str = ".npy") -> Path:
    """Where a result is kept. faceviz's own code is part of every name, so an upgrade meets no stale entry."""
    digest = hashlib.sha256(_own_code().encode())
    for part in depends_on:
        array = np.ascontiguousarray(part)
        digest.update(f"{array.dtype}{array.shape}".encode())
        digest.update(array.view(np.uint8).data)
    name = digest.hexdigest()[:32]
    return private_folder() / name[:2] / f"{name}{suffix}"


def private_folder() -> Path:
    """The cache's folder, which holds crops of faces, and so is closed to other users."""
    folder = locations.cache_folder()
    with contextlib.suppress(OSError):  # The program works without a cache.
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if (mode := folder.stat().st_mode) & 0o077 and os.name == "posix":
            folder.chmod(mode & 0o700)
    return folder


def read_entry(path: Path) -> NDArray[Any] | None:
    """The cached array, or None if the entry is missing or damaged."""
    with contextlib.suppress(OSError, ValueError), path.open("rb") as file:
        array = read_npy(file, path.stat().st_size)
        if file.read(8) == _checksum(array):
            with contextlib.suppress(OSError):
                os.utime(path)  # An entry in use is not old.
            return array
    return None


def write_entry(path: Path, array: NDArray[Any]) -> None:
    """Cache an array as `.npy` and a checksum, and evict old entries if need be. A failure to write is ignored."""
    with contextlib.suppress(InputError), replacing(path, durable=False) as temporary, temporary.open("wb") as file:
        np.save(file, array, allow_pickle=False)
        file.write(_checksum(array))
    folder = locations.cache_folder()
    _allowance[folder] = _allowance.get(folder, 0) - array.nbytes
    if _allowance[folder] < 0:
        _allowance[folder] = MAX_BYTES // 20
        _evict(MAX_BYTES - MAX_BYTES // 20)


def size() -> int:
    return sum(status.st_size for _, status in _files("*"))


def clear(keep_examples: bool = False) -> int:
    """Delete what faceviz has put in the cache, and return the bytes that it took."""
    before, folder = size(), locations.cache_folder()
    for part in (*folder.glob(_ENTRY_FOLDERS), *(() if keep_examples else folder.glob("examples"))):
        shutil.rmtree(part, ignore_errors=True)
    if left := next(_files(_ENTRY_FOLDERS), None):
        raise InputError(f"{left[0]}: cannot be deleted. Close other faceviz programs, and check its permissions.")
    return before - size()


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error


def code_digest(*roots: Path) -> str:
    """A digest of these Python files, and of all those in these folders."""
    files = [file for root in roots for file in (sorted(root.rglob("*.py")) if root.is_dir() else [root])]
    return hashlib.sha256("".join(map(file_digest, files)).encode()).hexdigest()


@functools.cache
def _own_code() -> str:
    return code_digest(*(Path(__file__).parents[1] / layer for layer in ("engine", "storage", "workflows")))


def _checksum(array: NDArray[Any]) -> bytes:
    """The array's CRC, followed by a fixed mark so that a tail of zeros never passes."""
    is_by_columns = array.flags.f_contiguous and not array.flags.c_contiguous
    data = np.ascontiguousarray(array.T if is_by_columns else array).reshape(-1).view(np.uint8)
    start = zlib.crc32(f"{array.dtype.descr}{array.shape}{is_by_columns}".encode())
    return zlib.crc32(data.data, start).to_bytes(4) + b"CRC."


def _evict(most_bytes: int) -> None:
    """Delete the least recently used entries, down to `most_bytes`. For a model, only the access time shows use."""
    kept = 0
    for path, status in sorted(_files(_ENTRY_FOLDERS), key=lambda file: -max(file[1].st_mtime, file[1].st_atime)):
        if (kept := kept + status.st_size) > most_bytes:
            with contextlib.suppress(OSError):
                path.unlink()


def _files(folders: str) -> Iterator[tuple[Path, os.stat_result]]:
    for folder in locations.cache_folder().glob(folders):
        for parent, _, names in os.walk(folder):
            for path in (Path(parent, name) for name in names):
                with contextlib.suppress(OSError):  # Another process may be evicting too.
                    yield path, path.stat()
