"""The arrays in MATLAB's files, old and new."""

import io
import math
import struct
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from faceviz.storage.data_sets.embedding_rows import Arrays, check_size

_MATLAB_OBJECT = "is a MATLAB string, table or other object, which only MATLAB reads. Save it with cellstr or double."
_MATLAB_SPARSE = "is a sparse matrix. Save it with full."
_BYTES_PER_CELL = 512
_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_PLAIN = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
# By class, how many plain elements follow the flags. Numbers and text have their shape, their name and their data.
_PLAIN_COUNTS = {_CELL: 2, _STRUCT: 4, _OBJECT: 5, _SPARSE: 5, _FUNCTION: 2, _OPAQUE: 3}
_COMPLEX_FLAG = 0x800
_DEEPEST = 32

Element: TypeAlias = tuple[int, memoryview]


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
    """Reads MATLAB 7.3's HDF5 files, which store every array transposed and text as UTF-16 numbers."""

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


def check_elements(path: Path, content: bytes) -> None:
    """Check a MATLAB file's structure and stated sizes before SciPy, which trusts them, reads it."""
    header = content[:_HEADER_BYTES]
    if 0 in header[:4]:  # Version 4, which has no tags.
        return
    order, size = "<" if header.endswith(b"IM") else ">", 0
    for kind, data in _elements(memoryview(content)[_HEADER_BYTES:], order):
        if kind == _COMPRESSED:
            unpacker = zlib.decompressobj()
            kind, length = struct.unpack(f"{order}II", unpacker.decompress(data, 8))
            check_size(path, size := size + length)
            data = memoryview(unpacker.decompress(unpacker.unconsumed_tail, max(length, 1)))
        if not data:
            raise ValueError("a variable is empty")
        _check_matrix((kind, data), order, 0)


def _elements(data: memoryview, order: str) -> Iterator[Element]:
    start = 0
    while start < len(data):
        kind, length = struct.unpack_from(f"{order}II", data, start)
        if kind >> 16:  # Up to four bytes share the tag's eight.
            if kind >> 16 > 4 or kind & 0xFFFF not in _PLAIN:
                raise ValueError("a tag is not valid")
            yield kind & 0xFFFF, data[start + 4 : start + 4 + (kind >> 16)]
            length = 0
        elif start + 8 + length > len(data):
            raise ValueError("it is cut short")
        else:
            yield kind, data[start + 8 : start + 8 + length]
        start += 8 + length + (0 if kind == _COMPRESSED else -length % 8)


def _check_matrix(element: Element, order: str, depth: int) -> None:
    kind, data = element
    if kind != _MATRIX or depth > _DEEPEST:
        raise ValueError("a variable is of no known kind, or nested too deeply")
    if not data:
        return
    parts = _elements(data, order)
    flags, _ = struct.unpack(f"{order}II", next(parts)[1])
    of_class = flags & 0xFF
    holds_matrices = of_class in _PLAIN_COUNTS and of_class != _SPARSE
    is_complex = bool(flags & _COMPLEX_FLAG) and not holds_matrices and of_class != _CHAR
    plain = [next(parts, (0, data)) for _ in range(_PLAIN_COUNTS.get(of_class, 3) + is_complex)]
    if not {kind for kind, _ in plain} <= _PLAIN:
        raise ValueError("a variable's parts are not valid")
    if of_class not in (_SPARSE, _OPAQUE):
        shape = [side for (side,) in struct.iter_unpack(f"{order}i", plain[0][1])]
        # SciPy makes room for every field of every item before it reads one.
        fields = len(plain[-1][1]) // max(_number(plain[-2][1], order), 1) if of_class in (_STRUCT, _OBJECT) else 1
        if len(shape) < 2 or min(shape) < 0 or math.prod(shape) * max(fields, 1) > len(data):
            raise ValueError("an array is shorter than its header says")
    for part in parts:
        if not holds_matrices:
            raise ValueError("a variable's parts are not valid")
        _check_matrix(part, order, depth + 1)


def _number(data: memoryview, order: str) -> int:
    return int(struct.unpack(f"{order}i", data)[0])
