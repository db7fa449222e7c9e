"""Arrays that are slow to compute, kept under the digest of all that they depend on."""

import contextlib
import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceviz.errors import InputError
from faceviz.storage import locations
from faceviz.storage.atomic import replacing


def cached(compute: Callable[[], NDArray[Any]], *depends_on: str | NDArray[Any]) -> NDArray[Any]:
    """A damaged entry is computed again, and a cache that cannot be written is done without."""
    digest = hashlib.sha256()
    for part in depends_on:
        array = np.ascontiguousarray(part)
        digest.update(f"{array.dtype}{array.shape}".encode())
        digest.update(array.view(np.uint8).data)
    path = locations.cache_folder() / f"{digest.hexdigest()[:32]}.npy"
    with contextlib.suppress(OSError, ValueError, EOFError):
        return np.load(path, allow_pickle=False)
    result = compute()
    with contextlib.suppress(InputError), replacing(path) as temporary:
        np.save(temporary, result)
    return result
