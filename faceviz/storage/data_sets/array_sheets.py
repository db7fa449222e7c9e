"""Embeddings and labels in NumPy's and MATLAB's files. Nothing is unpickled."""

import math
import struct
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from faceviz.errors import InputError
from faceviz.storage.data_sets import sheets
from faceviz.storage.data_sets.cells import some
from faceviz.storage.data_sets.sheets import Sheet, find_roles

ARRAY_SUFFIXES = (".npy", ".npz", ".mat")
_MATRIX_NAMES = ("embeddings", "embedding", "features", "feature", "feats", "feat", "fea", "vectors", "x", "data")
_MAT_HEADER_BYTES = 128
_MAT_COMPRESSED = 15
_MATLAB_OBJECT = "is a MATLAB string, table or other object, which only MATLAB reads. Save it with cellstr or double."
_MATLAB_SPARSE = "is a sparse matrix. Save it with full."

# In place of an array that cannot be read stands the reason, which matters only if the array is needed.
Arrays = dict[str, NDArray[Any] | str]


def read_array_sheet(path: Path, labels_only: bool = False) -> Sheet:
    arrays = _read_arrays(path)
    keys = list(arrays)
    roles = {role: keys[place] for role, place in find_roles([_short(key) for key in keys]).items()}
    rest = [key for key in keys if key not in roles.values()]
    matrix = None
    if not labels_only:
        chosen = _matrix_key(path, arrays, rest)
        matrix = _usable(path, arrays, chosen)
        rest.remove(chosen)
    # A lone array of labels, or the second of `np.savez(file, embeddings, labels)`.
    if "person" not in roles and (rest == ["arr_1"] or (labels_only and len(keys) == len(rest) == 1)):
        roles["person"] = rest.pop()
    columns = {role: _texts(path, key, _usable(path, arrays, key)) for role, key in roles.items()}
    unused = [f"These arrays of {path.name} are not used: {some(rest)}."] if rest else []
    return Sheet(matrix, columns, unused)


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
        _check_size(path, path.stat().st_size)
        with path.open("rb") as file:
            start = file.read(1024)
            file.seek(0)
            if start.startswith(np.lib.format.MAGIC_PREFIX):
                return {"the array": _npy(file, path.stat().st_size)}
            if start.startswith(b"PK"):
                return _npz(path, file)
            # MATLAB puts 512 bytes of its own first, and they do not always say 7.3.
            if b"\x89HDF" in (start[:4], start[512:516]):
                return _Hdf5Reader(path).read()
            if path.suffix.lower() == ".mat" or start.startswith(b"MATLAB"):
                return _mat(path, file)
        raise ValueError("it does not start as one")
    except InputError:
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    except Exception as error:  # The three libraries raise all sorts on damaged data.
        raise InputError(f"{path}: is damaged or not a NumPy or MATLAB file ({error}). Save it again.") from error


def _check_size(path: Path, size: int) -> None:
    if size > sheets.MAX_UNPACKED_BYTES:
        raise InputError(
            f"{path}: unpacks to more than {sheets.MAX_UNPACKED_BYTES >> 20} MB. Save fewer rows, as 32-bit numbers."
        )


def _npy(file: IO[bytes], size: int) -> NDArray[Any] | str:
    # NumPy allocates whatever the header claims, so hold the claim against the bytes first.
    is_first_version = np.lib.format.read_magic(file) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        return "holds pickled Python objects, which are unsafe to open. Save it after .astype(str) or .astype(float)."
    if math.prod(shape) * max(dtype.itemsize, 1) > size:
        raise ValueError("an array is shorter than its header says")
    file.seek(0)
    return np.lib.format.read_array(file, allow_pickle=False)


def _npz(path: Path, file: IO[bytes]) -> Arrays:
    arrays = {}
    with zipfile.ZipFile(file) as archive:
        _check_size(path, sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            if member.filename.endswith(".npy"):
                with archive.open(member) as stream:
                    arrays[member.filename.removesuffix(".npy")] = _npy(stream, member.file_size)
    return arrays


def _mat(path: Path, file: IO[bytes]) -> Arrays:
    from scipy.io import loadmat
    from scipy.io.matlab import MatlabOpaque

    _check_mat_size(path, file)
    file.seek(0)
    with warnings.catch_warnings(action="ignore"):
        pending = [(key, value) for key, value in loadmat(file).items() if not key.startswith("__")]
    arrays: Arrays = {}
    while pending:
        key, value = pending.pop(0)
        if isinstance(value, MatlabOpaque):
            # Older SciPy files every object under "None", and keeps its name in the first field.
            arrays[value[0][0].decode() if key == "None" else key] = _MATLAB_OBJECT
        elif not isinstance(value, np.ndarray):
            arrays[key] = _MATLAB_SPARSE
        elif value.dtype.names and value.size == 1:
            pending += [(f"{key}.{name}", value[name].item()) for name in value.dtype.names]
        else:
            arrays[key] = value
    return arrays


def _check_mat_size(path: Path, file: IO[bytes]) -> None:
    """Unpack each variable in pieces and only count, since SciPy has no limit."""
    order = {b"IM": "<", b"MI": ">"}.get(file.read(_MAT_HEADER_BYTES)[-2:])
    size = 0
    while order and len(tag := file.read(8)) == 8:
        kind, length = struct.unpack(f"{order}II", tag)
        end = file.tell() + length
        unpacker = zlib.decompressobj()
        while kind == _MAT_COMPRESSED and (piece := file.read(min(2**14, end - file.tell()))):
            size += len(unpacker.decompress(piece))
            _check_size(path, size)
        file.seek(end)


class _Hdf5Reader:
    """MATLAB 7.3, which stores every array transposed and text as UTF-16 numbers."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._size = 0

    def read(self) -> Arrays:
        import h5py

        with h5py.File(self._path, "r") as file:
            arrays: Arrays = {}

            # This visit follows no link into another file.
            def take(key: str, node: Any) -> None:
                if key.startswith("#") or "MATLAB_sparse" in node.parent.attrs:
                    return
                if "MATLAB_sparse" in node.attrs:
                    arrays[key] = _MATLAB_SPARSE
                elif "MATLAB_object_decode" in node.attrs:
                    arrays[key.replace("/", ".")] = _MATLAB_OBJECT
                elif isinstance(node, h5py.Dataset):
                    arrays[key.replace("/", ".")] = self._array(node)

            file.visititems(take)
        return arrays

    def _array(self, node: Any) -> NDArray[Any]:
        if node.external or node.is_virtual:
            raise ValueError(f"{node.name} is stored in another file")
        self._size += node.size * node.dtype.itemsize
        _check_size(self._path, self._size)
        if node.attrs.get("MATLAB_empty"):
            return np.empty(0)
        array = np.asarray(node[()]).T
        kind = node.attrs.get("MATLAB_class")
        kind = kind.decode() if isinstance(kind, bytes) else kind
        if kind == "char":
            return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in np.atleast_2d(array)])
        if kind == "cell":
            for place in np.ndindex(array.shape):
                array[place] = self._array(node.file[array[place]])
        return array
