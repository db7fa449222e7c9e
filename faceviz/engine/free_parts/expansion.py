"""Rows as the terms [x, x², 1] that a mixture multiplies, a block at a time."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from faceviz.engine.arrays import Floats
from faceviz.engine.cores import Spread, in_turn

# OpenBLAS multiplies a tile this narrow without copying it first. A block of tiles stays in a core's L2 cache.
_TILE_ROWS = 320
_BLOCK_ROWS = 6 * _TILE_ROWS
_LINE_BYTES = 64


def blocks_of(rows: Floats) -> list[slice]:
    return [slice(start, start + _BLOCK_ROWS) for start in range(0, len(rows), _BLOCK_ROWS)]


def aligned(shape: tuple[int, ...], dtype: DTypeLike) -> Floats:
    """An empty array that starts on a cache line, which saves the products a tenth of their time."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + _LINE_BYTES, np.uint8)
    return np.ndarray(shape, dtype, memory.data, -memory.ctypes.data % _LINE_BYTES)


@dataclass(frozen=True, eq=False)
class Expansion:
    """`centre` (d,) is subtracted from the rows (n, d) before anything is rounded, so an offset costs no precision.

    `may_round` allows single precision wherever it is accurate. With `kept`, such terms are made only once.
    """

    rows: Floats
    centre: Floats
    may_round: bool
    spread: Spread = in_turn
    kept: dict[int, Floats] | None = None

    def terms(self, block: slice, single: bool) -> Floats:
        """(tiles, 2d + 1, rows of a tile)."""
        if not single or self.kept is None:
            return self._expanded(self.rows[block], np.float32 if single else np.float64)
        if block.start not in self.kept:
            self.kept[block.start] = self._expanded(self.rows[block], np.float32)
        return self.kept[block.start]

    def _expanded(self, rows: Floats, dtype: type[np.float32] | type[np.float64]) -> Floats:
        count, dimensions = rows.shape
        width = count if count % _TILE_ROWS else _TILE_ROWS
        terms = aligned((count // width, 2 * dimensions + 1, width), dtype)
        centred, centre = terms[:, :dimensions], self.centre.astype(dtype)
        if rows.itemsize <= terms.itemsize and (centre == self.centre).all():
            centred[:] = rows.reshape(-1, width, dimensions).mT
            np.subtract(centred, centre[:, None], out=centred)
        else:
            centred[:] = (rows - self.centre).reshape(-1, width, dimensions).mT
        np.square(centred, out=terms[:, dimensions:-1])
        terms[:, -1] = 1
        return terms
