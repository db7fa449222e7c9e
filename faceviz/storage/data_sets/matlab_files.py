"""The arrays in MATLAB's files, old and new."""

import io
import math
import warnings
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from faceviz.storage.data_sets.matlab_elements import check_elements
from faceviz.storage.data_sets.sheets import Arrays, check_size

_MATLAB_OBJECT = "is a MATLAB string, table or other object, which only MATLAB reads. Save it with cellstr or double."
_MATLAB_SPARSE = "is a sparse matrix. Save it with full."
_BYTES_PER_CELL = 512


def read_hdf5(path: Path) -> Arrays:
    return _Hdf5Reader(path).read()


def read_mat(path: Path, file: IO[bytes]) -> Arrays:
    from scipy.io import loadmat
    from scipy.io.matlab import MatlabOpaque

    # From memory, where a read makes room only for what is there, however much the file claims.
    data = file.read()
    check_elements(path, data)
    with warnings.catch_warnings(action="ignore"):
        pending = [(key, value) for key, value in loadmat(io.BytesIO(data)).items() if not key.startswith("__")]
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


class _Hdf5Reader:
    """MATLAB 7.3 stores every array transposed and text as UTF-16 numbers."""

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

    def _array(self, node: Any, in_cell: bool = False) -> NDArray[Any]:
        if node.external or node.is_virtual:
            raise ValueError(f"{node.name} is stored in another file")
        item = _BYTES_PER_CELL if node.dtype.hasobject else node.dtype.itemsize
        self._size += (node.size or 0) * item
        # A chunk is unpacked whole, and may be far larger than its array.
        check_size(self._path, max(self._size, math.prod(node.chunks or ()) * item))
        if node.attrs.get("MATLAB_empty"):
            return np.empty(0)
        array = np.asarray(node[()]).T
        kind = node.attrs.get("MATLAB_class")
        kind = kind.decode() if isinstance(kind, bytes) else kind
        if kind == "char":
            return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in np.atleast_2d(array)])
        # Cells within cells are no labels, and may hold each other.
        if kind == "cell" and not in_cell:
            for place in np.ndindex(array.shape):
                array[place] = self._array(node.file[array[place]], True)
        return array
