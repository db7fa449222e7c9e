"""Zip members and `.npy` arrays, read without believing the sizes that they claim. Nothing is unpickled."""

import io
import math
import zipfile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

_LONGEST_HEADER = 2**16
_BLOCK_BYTES = 2**22


class Pickled(ValueError):
    """The array holds Python objects."""


def unpacked_size(archive: zipfile.ZipFile) -> int:
    """No member gives more than it claims here, if it is read a block at a time."""
    # zipfile unpacks bzip2 and LZMA whole, however little is asked for.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in archive.infolist()):
        raise zipfile.BadZipFile("it is packed with a method other than deflate")
    return sum(member.file_size for member in archive.infolist())


def read_npy(file: IO[bytes], size: int) -> NDArray[Any]:
    """`size` is the file's. NumPy's own reader would allocate whatever the header claims."""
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
