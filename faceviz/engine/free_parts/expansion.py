"""Rows as the terms [x, x², 1] that a mixture multiplies, a block at a time."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import DTypeLike

from faceviz.engine.arrays import Floats
from faceviz.pools.threads import Spread, in_turn

# OpenBLAS multiplies a tile this narrow without copying it first. Larger blocks would leave one core idle at the end,
# and with smaller ones threads spend their time passing the interpreter's lock.
_TILE_ROWS = 384
_BLOCK_ROWS = 16 * _TILE_ROWS
_LINE_BYTES = 64


def blocks_of(rows: Floats) -> list[slice]:
    """Slices of whole tiles, and then of what is left over. Rows that fit one block stay together."""
    tiled = len(rows) - len(rows) % _TILE_ROWS if len(rows) > _BLOCK_ROWS else 0
    edges = sorted({*range(0, tiled, _BLOCK_ROWS), tiled, len(rows)})
    return list(map(slice, edges, edges[1:]))


def aligned(shape: tuple[int, ...], dtype: DTypeLike) -> Floats:
    """An empty array that starts on a cache line, which saves the products a tenth of their time."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + _LINE_BYTES, np.uint8)
    return np.ndarray(shape, dtype, memory.data, -memory.ctypes.data % _LINE_BYTES)


@dataclass(frozen=True, eq=False)
class Expansion:
    """Rows (n, d) as terms. `centre` (d,) is subtracted before anything is rounded, so an offset costs no precision.

    `may_round` allows single precision wherever it is accurate, and `slack` multiplies the error that counts as such.
    """

    rows: Floats
    centre: Floats
    may_round: bool
    spread: Spread = in_turn
    slack: float = 1.0
    kept: dict[int, Floats] = field(default_factory=dict)

    def keeping(self) -> "Expansion":
        """A copy that keeps its single-precision terms, all in one array, since a large one gets large pages."""
        if not self.may_round:
            return self
        blocks, store = blocks_of(self.rows), aligned((len(self.rows), 2 * len(self.centre) + 1), np.float32)
        with np.errstate(over="ignore", invalid="ignore"):  # A block that overflows is done again in double.
            made = self.spread(lambda block: self._fill(store[block], self.rows[block]), blocks)
        return replace(self, kept={block.start: terms for block, terms in zip(blocks, made, strict=True)})

    def terms(self, block: slice, single: bool) -> Floats:
        """A block's terms (tiles, 2d + 1, rows of a tile)."""
        if single and self.kept:
            return self.kept[block.start]
        rows = self.rows[block]
        return self._fill(aligned((len(rows), 2 * len(self.centre) + 1), np.float32 if single else np.float64), rows)

    def _fill(self, memory: Floats, rows: Floats) -> Floats:
        count, dimensions = rows.shape
        width = count if count % _TILE_ROWS else _TILE_ROWS
        terms = memory.reshape(count // width, -1, width)
        centred, centre = terms[:, :dimensions], self.centre.astype(terms.dtype)
        if rows.itemsize <= terms.itemsize and (centre == self.centre).all():
            centred[:] = rows.reshape(-1, width, dimensions).mT
            np.subtract(centred, centre[:, None], out=centred)
        else:
            moved = np.subtract(rows, self.centre, out=np.empty(rows.shape, terms.dtype))
            centred[:] = moved.reshape(-1, width, dimensions).mT
        np.square(centred, out=terms[:, dimensions:-1])
        terms[:, -1] = 1
        return terms
