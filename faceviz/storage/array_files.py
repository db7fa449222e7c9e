"""The container of every model: an `.npz` whose `manifest` member is JSON with a format name and version."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceviz.engine.arrays import Floats
from faceviz.errors import InputError
from faceviz.storage.atomic import replacing
from faceviz.storage.json_files import check_format

MAX_UNPACKED_BYTES = 512 * 2**20

Manifest = dict[str, Any]
Arrays = dict[str, NDArray[Any]]


def write_arrays(
    path: Path, format_name: str, version: int, manifest: Manifest, arrays: Mapping[str, NDArray[Any]]
) -> None:
    text = json.dumps({"format": format_name, "version": version, **manifest}, allow_nan=False)
    members: dict[str, Any] = {"manifest": np.frombuffer(text.encode(), np.uint8), **arrays}
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, **members)


def read_arrays(path: Path, format_name: str, newest_version: int) -> tuple[Manifest, Arrays]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"{path}: unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB, the limit for a model. "
                    "Use a model that faceviz wrote."
                )
            manifest = json.loads(_read_member(archive, "manifest.npy").tobytes())
            check_format(path, manifest, format_name, newest_version)
            names = [name for name in archive.namelist() if name != "manifest.npy"]
            return manifest, {name.removesuffix(".npy"): _read_member(archive, name) for name in names}
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error}). Check the path.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise damaged(path, error) from error


def damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path}: is damaged or not a faceviz model ({cause}). Use an intact copy.")


def _read_member(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    data = archive.read(name)
    stream = io.BytesIO(data)
    # NumPy allocates whatever the header claims, so hold the claim against the bytes first.
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    if math.prod(shape) * dtype.itemsize > len(data):
        raise ValueError(f"{name} is shorter than its header says")
    return np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)


def finite(values: Any, dimensions: int) -> Floats:
    array = np.asarray(values)
    if array.dtype.kind not in "uif" or array.ndim != dimensions or not array.size or not np.isfinite(array).all():
        raise ValueError("an array is empty, misshapen or not finite")
    return array.astype(np.float64)
