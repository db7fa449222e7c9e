"""Arrays that are slow to compute, kept under the digest of all that they depend on."""

import contextlib
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceviz.errors import InputError
from faceviz.storage import locations
from faceviz.storage.atomic import replacing
from faceviz.storage.packed import read_npy


def cached(compute: Callable[[], NDArray[Any]], *depends_on: str | NDArray[Any]) -> NDArray[Any]:
    path = entry_path(*depends_on)
    result = read_entry(path)
    if result is None:
        result = compute()
        write_entry(path, result)
    return result


def entry_path(*depends_on: str | NDArray[Any], suffix: str = ".npy") -> Path:
    digest = hashlib.sha256()
    for part in depends_on:
        array = np.ascontiguousarray(part)
        digest.update(f"{array.dtype}{array.shape}".encode())
        digest.update(array.view(np.uint8).data)
    name = digest.hexdigest()[:32]
    return locations.cache_folder() / name[:2] / f"{name}{suffix}"


def read_entry(path: Path) -> NDArray[Any] | None:
    """A damaged entry counts as missing."""
    with contextlib.suppress(OSError, ValueError), path.open("rb") as file:
        return read_npy(file, path.stat().st_size)
    return None


def write_entry(path: Path, array: NDArray[Any]) -> None:
    """A cache that cannot be written is done without."""
    with contextlib.suppress(InputError), replacing(path, durable=False) as temporary:
        np.save(temporary, array, allow_pickle=False)


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error


@functools.cache
def code_digest(*parts: str) -> str:
    """Digest files or folders of this package. In a key, this keeps changed code from meeting a stale entry."""
    roots = [Path(__file__).parents[1] / part for part in parts]
    files = [file for root in roots for file in (sorted(root.rglob("*.py")) if root.is_dir() else [root])]
    return hashlib.sha256("".join(map(file_digest, files)).encode()).hexdigest()
