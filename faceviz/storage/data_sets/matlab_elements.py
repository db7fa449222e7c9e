"""A check of a MATLAB 5 file's structure. SciPy believes every tag, and a wrong one can crash the process."""

import math
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

from faceviz.storage.data_sets.sheets import check_size

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_PLAIN = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
# By class, how many plain elements follow the flags. Numbers and text have their shape, their name and their data.
_PLAIN_COUNTS = {_CELL: 2, _STRUCT: 4, _OBJECT: 5, _SPARSE: 5, _FUNCTION: 2, _OPAQUE: 3}
_COMPLEX_FLAG = 0x800
_DEEPEST = 32

Element: TypeAlias = tuple[int, memoryview]


def check_elements(path: Path, content: bytes) -> None:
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
