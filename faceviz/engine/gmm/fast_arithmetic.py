"""A mixture's arithmetic, arranged for speed. Nothing here changes the mathematics.

Rows become the terms [x, x², 1]. One product then gives every component's log density for a block of rows, and a
second one, with the responsibilities, gives all the sums that EM needs.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from faceviz.engine.arrays import Floats
from faceviz.pools.threads import SideBySide, in_turn

# OpenBLAS multiplies a tile this narrow without copying it first. Larger blocks would leave one core idle at the end,
# and with smaller ones threads spend their time passing the interpreter's lock.
_TILE_ROWS = 384
_BLOCK_ROWS = 16 * _TILE_ROWS
_LINE_BYTES = 64
# Below this, exp gives denormal numbers, which slow the next product many times over.
_NEGLIGIBLE = -60.0
# The product subtracts terms as large as these squared distances, in standard deviations: of a component from the
# centre, and of a row from its component. Up to here single precision errs by under 1e-3.
_FARTHEST_COMPONENT, _FARTHEST_ROW = 1000.0, 1000.0
# OpenBLAS multiplies by a transpose without copying it, and twice as fast, if the result has no more numbers than this.
_UNCOPIED_RESULTS = 1200
# Each such piece reads the rows again, so with more of them one product is quicker.
_MOST_PIECES = 8

Result = TypeVar("Result")


class Coefficients(NamedTuple):
    """Coefficients (K, 2d + 1) of the log densities less `level`, which is the highest that any component reaches."""

    level: float
    double: Floats
    single: Floats | None


class _Block(NamedTuple):
    """A block of b rows: their terms in tiles, their scaled densities (K, b), and the sum of those (b,)."""

    rows: slice
    terms: Floats
    joint: Floats
    total: Floats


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
    """Rows (n, d) as the terms [x, x², 1]. `centre` (d,) is subtracted first, so that an offset costs no precision.

    `may_round` allows single precision wherever its error is small enough, and `slack` multiplies the error allowed.
    """

    rows: Floats
    centre: Floats
    may_round: bool
    side_by_side: SideBySide = in_turn
    slack: float = 1.0
    kept: dict[int, Floats] = field(default_factory=dict)

    def rounds_for(self, means: Floats, variances: Floats) -> bool:
        """Whether single precision is allowed, and is accurate for these components."""
        if not (self.may_round and variances.min() > 1e-20 and variances.max() < 1e20):
            return False
        return bool(((means - self.centre) ** 2 / variances).sum(axis=1).max() < self.slack * _FARTHEST_COMPONENT)

    def keeping(self) -> "Expansion":
        """A copy that stores its single-precision terms for reuse. They share one array, which gets large pages."""
        if not self.may_round:
            return self
        blocks, store = blocks_of(self.rows), aligned((len(self.rows), 2 * len(self.centre) + 1), np.float32)
        with np.errstate(over="ignore", invalid="ignore"):  # A block that overflows is done again in double.
            made = self.side_by_side(lambda block: self._fill(store[block], self.rows[block]), blocks)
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


def log_densities(form: Coefficients, data: Expansion) -> Floats:
    return _over_blocks(form, data, lambda _: None)[0]


def responsibilities(form: Coefficients, data: Expansion) -> Floats:
    result = np.empty((len(data.rows), len(form.double)))
    _over_blocks(form, data, lambda block: np.divide(block.joint, block.total, result[block.rows].T))
    return result


def weighted_sums(
    form: Coefficients, data: Expansion, row_weights: Floats | None, tally: Floats | None
) -> tuple[Floats, Floats]:
    """log p(x) (n,), and each component's sums (K, 2d + 1) of the terms. Tiles are added in float64, in order."""

    def summed(block: _Block) -> Floats:
        at, terms, joint, total = block
        joint *= (1 if row_weights is None else row_weights[at].astype(joint.dtype)) / total
        if tally is not None:
            tally[:, at] += joint
        return _block_sums(terms, joint)

    log_density, by_block = _over_blocks(form, data, summed)
    return log_density, np.ascontiguousarray(reduce(np.add, by_block).T)


def _product(coefficients: Floats, terms: Floats) -> Floats:
    """The product (K, b), with the tiles side by side, since NumPy is quicker along long rows."""
    joint = aligned((len(coefficients), len(terms), terms.shape[2]), terms.dtype)
    np.matmul(coefficients, terms, out=joint.swapaxes(0, 1))
    return joint.reshape(len(joint), -1)


def _log_joint(form: Coefficients, data: Expansion, block: slice) -> tuple[Floats, Floats, Floats]:
    """A block's terms, log densities (K, b), and the largest of those (b,). In single precision if no row is far."""

    def with_coefficients(coefficients: Floats) -> tuple[Floats, Floats, Floats]:
        terms = data.terms(block, single=coefficients is form.single)
        joint = _product(coefficients, terms)
        return terms, joint, joint.max(axis=0)

    if form.single is not None:
        with np.errstate(over="ignore", invalid="ignore"):
            terms, joint, peak = with_coefficients(form.single)
        if peak.min() > -0.5 * data.slack * _FARTHEST_ROW:  # False too for NaN, from a row that overflowed.
            return terms, joint, peak
    return with_coefficients(form.double)


def _block_sums(terms: Floats, shares: Floats) -> Floats:
    """The sums (2d + 1, K) of the rows' terms, weighted by each component's shares (K, b) in them."""
    tiles, count, width = terms.shape
    by_tile = shares.reshape(-1, tiles, width).transpose(1, 2, 0)
    sums, at_once = np.empty((tiles, count, len(shares)), terms.dtype), max(_UNCOPIED_RESULTS // count, 8)
    if len(shares) > _MOST_PIECES * at_once:
        at_once = len(shares)
    for first in range(0, len(shares), at_once):
        some = slice(first, first + at_once)
        np.matmul(terms, by_tile[:, :, some], out=sums[:, :, some])
    return sums.sum(axis=0, dtype=np.float64)


def _over_blocks(form: Coefficients, data: Expansion, use: Callable[[_Block], Result]) -> tuple[Floats, list[Result]]:
    """log p(x) (n,), and what `use` makes of each block."""
    blocks, log_density = blocks_of(data.rows), np.empty(len(data.rows))
    # An array, since NumPy compares with a number three times slower.
    least = np.full(len(data.rows[blocks[0]]) if blocks else 0, _NEGLIGIBLE, np.float32)

    def evaluate(block: slice) -> Result:
        terms, joint, peak = _log_joint(form, data, block)
        joint -= peak
        np.maximum(joint, least[: len(peak)].astype(joint.dtype, copy=False), out=joint)
        total = np.exp(joint, out=joint).sum(axis=0)
        np.add(peak + np.log(total), form.level, out=log_density[block], dtype=np.float64)
        return use(_Block(block, terms, joint, total))

    return log_density, data.side_by_side(evaluate, blocks)
