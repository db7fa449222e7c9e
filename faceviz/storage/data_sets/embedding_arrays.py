"""Embeddings and labels in NumPy's and MATLAB's files. Nothing is unpickled."""

import math
import sys
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from faceviz.errors import InputError
from faceviz.storage.array_files import Pickled, read_npy, unpacked_size
from faceviz.storage.data_sets.embedding_rows import Arrays, Sheet, check_size, find_roles
from faceviz.storage.data_sets.matlab_files import read_hdf5, read_mat
from faceviz.storage.tables.cells import some

ARRAY_SUFFIXES = (".npy", ".npz", ".mat")
_MATRIX_NAMES = ("embeddings", "embedding", "features", "feature", "feats", "feat", "fea", "vectors", "x", "data")
# A label takes some hundred bytes once it is text.
MOST_LABELS = 2**22


def read_array_sheet(path: Path, labels_only: bool = False) -> Sheet:
    arrays = _read_arrays(path)
    keys = list(arrays)
    roles = {role: keys[place] for role, place in find_roles([_short(key) for key in keys]).items()}
    rest = [key for key in keys if key not in roles.values()]
    matrix = None
    if not labels_only:
        chosen = _matrix_key(path, arrays, rest)
        matrix = _usable(path, arrays, chosen)
        check_size(path, 4 * matrix.size)  # Bytes and booleans grow when they become real numbers.
        rest.remove(chosen)
    # A lone array of labels, or the second of `np.savez(file, embeddings, labels)`.
    if "person" not in roles and (rest == ["arr_1"] or (labels_only and len(keys) == len(rest) == 1)):
        roles["person"] = rest.pop()
    columns = {role: _texts(path, key, _usable(path, arrays, key)) for role, key in roles.items()}
    unused = [f"These arrays of {path.name} are not used: {some(rest)}."] if rest else []
    used = [key for key in keys if key not in rest]
    return Sheet(matrix, columns, unused, f"the arrays {', '.join(used)}" if used[1:] else "one matrix")


def _short(key: str) -> str:
    return key.rpartition(".")[2].lower()


def _matrix_key(path: Path, arrays: Arrays, keys: list[str]) -> str:
    matrices = [key for key in keys if _is_matrix(arrays[key])]
    found = [key for key in matrices if _short(key) in _MATRIX_NAMES] or matrices
    if len(found) > 1:
        raise InputError(f"{path}: holds several matrices ({some(found)}). Call only the right one `embeddings`.")
    if not found:
        held = [f"{key} has shape {np.shape(_usable(path, arrays, key))}" for key in keys]
        raise InputError(
            f"{path}: holds no matrix of numbers{f' ({some(held)})' if held else ''}. Save one with a row for each "
            "photo and at least two rows and columns."
        )
    return found[0]


def _is_matrix(array: NDArray[Any] | str) -> bool:
    return not isinstance(array, str) and array.dtype.kind in "buif" and array.size > 0 and array.squeeze().ndim == 2


def _usable(path: Path, arrays: Arrays, key: str) -> NDArray[Any]:
    array = arrays[key]
    if isinstance(array, str):
        raise InputError(f"{path}: {key} {array}")
    return array.squeeze()


def _texts(path: Path, key: str, array: NDArray[Any]) -> list[str]:
    if array.ndim > 1 or array.dtype.kind not in "buifSUO":
        raise InputError(f"{path}: {key} has shape {array.shape}, and is not a list. Give one value for each row.")
    if array.size > MOST_LABELS:
        raise InputError(f"{path}: {key} has over {MOST_LABELS:,} values. Save fewer rows.")
    if array.dtype.kind == "U" and array.itemsize:
        code_points = np.ascontiguousarray(array).view(np.dtype(np.uint32).newbyteorder(array.dtype.byteorder))
        if (code_points > sys.maxunicode).any():
            raise InputError(f"{path}: {key} holds damaged text. Save the file again.")
    texts = []
    for value in array.ravel().tolist():
        if isinstance(value, np.ndarray):  # One of MATLAB's cells.
            if value.size > 1:
                raise InputError(f"{path}: a cell of {key} holds several values. Give one value for each row.")
            value = value.item() if value.size else ""
        if isinstance(value, float):
            value = "" if math.isnan(value) else int(value) if value.is_integer() else value
        texts.append((value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)).strip())
    return texts


def _read_arrays(path: Path) -> Arrays:
    try:
        check_size(path, path.stat().st_size)
        with path.open("rb") as file:
            start = file.read(1024)
            file.seek(0)
            if start.startswith(np.lib.format.MAGIC_PREFIX):
                return {"the array": _npy(file, path.stat().st_size)}
            if start.startswith(b"PK"):
                return _npz(path, file)
            # MATLAB puts 512 bytes of its own first, and they do not always say 7.3.
            if b"\x89HDF" in (start[:4], start[512:516]):
                return read_hdf5(path)
            if path.suffix.lower() == ".mat" or start.startswith(b"MATLAB"):
                return read_mat(path, file)
        raise ValueError("it does not start as one")
    except InputError:
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    except Exception as error:  # The three libraries raise all sorts on damaged data.
        raise InputError(f"{path}: is damaged or not a NumPy or MATLAB file ({error}). Save it again.") from error


def _npy(file: IO[bytes], size: int) -> NDArray[Any] | str:
    try:
        return read_npy(file, size)
    except Pickled:
        return "holds pickled Python objects, which are unsafe to open. Save it after .astype(str) or .astype(float)."


def _npz(path: Path, file: IO[bytes]) -> Arrays:
    arrays = {}
    with zipfile.ZipFile(file) as archive:
        check_size(path, unpacked_size(archive))
        for member in archive.infolist():
            if member.filename.endswith(".npy"):
                with archive.open(member) as stream:
                    arrays[member.filename.removesuffix(".npy")] = _npy(stream, member.file_size)
    return arrays
