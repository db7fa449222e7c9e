"""A diagonal Gaussian mixture, evaluated as blocked matrix products.

log w N(x; μ, σ²) is linear in [x, x², 1], so one product gives every component's log density for a
block of rows, and a second one with the responsibilities gives all the sufficient statistics.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple, TypeVar

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.free_parts.expansion import Expansion, aligned, blocks_of

Result = TypeVar("Result")

# Below this, exp gives denormal numbers, which slow the next product many times over.
_NEGLIGIBLE = -60.0
# The product subtracts terms as large as these squared distances, in standard deviations: of a component from the
# centre, and of a row from its component. Up to here single precision errs by under 1e-3.
_FARTHEST_COMPONENT, _FARTHEST_ROW = 1000.0, 1000.0
# OpenBLAS multiplies by a transpose without copying it, and twice as fast, if the result has no more numbers than this.
_UNCOPIED_RESULTS = 1200
# Each such piece reads the rows again, so with more of them one product is quicker.
_MOST_PIECES = 8


@dataclass(frozen=True, eq=False)
class Statistics:
    """Each component's soft count (K,), and the mean and variance (K, d) of the rows it explains."""

    counts: Floats
    means: Floats
    variances: Floats
    mean_log_likelihood: float


class _Form(NamedTuple):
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


@dataclass(frozen=True, eq=False)
class Mixture:
    """A mixture's weights (K,), means and variances (K, d). Plain rows are multiplied in at least their precision."""

    weights: Floats
    means: Floats
    variances: Floats

    def log_density(self, rows: Floats | Expansion) -> Floats:
        """log p(x) (n,) of rows (n, d)."""
        data = self.expansion(rows)
        return _over_blocks(self._form(data), data, lambda _: None)[0]

    def responsibilities(self, rows: Floats | Expansion) -> Floats:
        """P(component | x) (n, K)."""
        data = self.expansion(rows)
        result = np.empty((len(data.rows), len(self.weights)))
        _over_blocks(self._form(data), data, lambda block: np.divide(block.joint, block.total, result[block.rows].T))
        return result

    def statistics(
        self, rows: Floats | Expansion, row_weights: Floats | None = None, tally: Floats | None = None
    ) -> Statistics:
        """The E-step. Sums across tiles are always float64, and always in the rows' order.

        The weighted responsibilities are added to `tally` (K, n), if one is given.
        """
        data = self.expansion(rows)

        def summed(block: _Block) -> Floats:
            at, terms, joint, total = block
            joint *= (1 if row_weights is None else row_weights[at].astype(joint.dtype)) / total
            if tally is not None:
                tally[:, at] += joint
            return _weighted_sums(terms, joint)

        log_density, by_block = _over_blocks(self._form(data), data, summed)
        sums = np.ascontiguousarray(reduce(np.add, by_block).T)
        log_likelihood = float((log_density if row_weights is None else log_density * row_weights).sum())
        counts, dimensions = np.maximum(sums[:, -1], np.finfo(np.float64).tiny), len(data.centre)
        moments = sums / counts[:, None]
        first, second = moments[:, :dimensions], moments[:, dimensions:-1]
        return Statistics(counts, first + data.centre, np.maximum(second - first**2, 0), log_likelihood / counts.sum())

    def expansion(self, rows: Floats | Expansion) -> Expansion:
        return rows if isinstance(rows, Expansion) else Expansion(rows, self.centre, rows.dtype == np.float32)

    def suits_single_precision(self, data: Expansion) -> bool:
        in_range = self.variances.min() > 1e-20 and self.variances.max() < 1e20
        farthest = ((self.means - data.centre) ** 2 / self.variances).sum(axis=1).max() if in_range else np.inf
        return bool(farthest < data.slack * _FARTHEST_COMPONENT)

    @cached_property
    def centre(self) -> Floats:
        """The mixture's mean, rounded to float32 where that can hold it, so that float32 rows need no conversion."""
        centre = self.weights @ self.means
        rounded = np.clip(centre, -1e38, 1e38).astype(np.float32).astype(np.float64)
        return rounded if ((rounded - centre) ** 2 <= self.variances.min(axis=0)).all() else centre

    @cached_property
    def _forms(self) -> dict[tuple[bytes, bool, float], _Form]:
        return {}

    def _form(self, data: Expansion) -> _Form:
        key = data.centre.tobytes(), data.may_round, data.slack
        if key not in self._forms:
            means, precisions = self.means - data.centre, 1 / self.variances
            log_weights = np.log(np.maximum(self.weights, np.finfo(np.float64).tiny))
            heights = log_weights - 0.5 * np.log(2 * np.pi * self.variances).sum(axis=1)
            constant = heights - heights.max() - 0.5 * (means**2 * precisions).sum(axis=1)
            double = np.column_stack([means * precisions, -0.5 * precisions, constant])
            rounds = data.may_round and self.suits_single_precision(data)
            self._forms[key] = _Form(float(heights.max()), double, double.astype(np.float32) if rounds else None)
        return self._forms[key]


def _product(coefficients: Floats, terms: Floats) -> Floats:
    """The product (K, b), with the tiles side by side, since NumPy is quicker along long rows."""
    joint = aligned((len(coefficients), len(terms), terms.shape[2]), terms.dtype)
    np.matmul(coefficients, terms, out=joint.swapaxes(0, 1))
    return joint.reshape(len(joint), -1)


def _log_joint(form: _Form, data: Expansion, block: slice) -> tuple[Floats, Floats, Floats]:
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


def _weighted_sums(terms: Floats, shares: Floats) -> Floats:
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


def _over_blocks(form: _Form, data: Expansion, use: Callable[[_Block], Result]) -> tuple[Floats, list[Result]]:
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

    return log_density, data.spread(evaluate, blocks)
