"""A diagonal Gaussian mixture, evaluated as blocked matrix products.

log w N(x; μ, σ²) is linear in [x, x², 1], so one product gives every component's log density for a
block of rows, and a second one with the responsibilities gives all the sufficient statistics.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any, NamedTuple, TypeVar

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.free_parts.expansion import Expansion, aligned, blocks_of

Result = TypeVar("Result")

# Below this, exp gives denormal numbers, which slow the next product many times over.
_NEGLIGIBLE = -60.0
# The product subtracts terms as large as these squared distances, in standard deviations: of a component from the
# centre, and of a row from its component. Up to here single precision errs by under 1e-3.
_FARTHEST_COMPONENT, _FARTHEST_ROW = 1000.0, 1000.0


@dataclass(frozen=True, eq=False)
class Statistics:
    """Per component: the soft count (K,), and the mean and variance (K, d) of the rows it explains."""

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
    """Of b rows: their terms in tiles, their scaled densities (K, b), and the sum of those (b,)."""

    rows: slice
    terms: Floats
    joint: Floats
    total: Floats


@dataclass(frozen=True, eq=False)
class Mixture:
    """Weights (K,), means and variances (K, d). Plain rows are multiplied in their own precision, or better."""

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

    def statistics(self, rows: Floats | Expansion, row_weights: Floats | None = None) -> Statistics:
        """The E-step. Sums across tiles are always float64, and always in the rows' order."""
        data = self.expansion(rows)

        def summed(block: _Block) -> Floats:
            at, terms, joint, total = block
            if row_weights is None:
                joint /= total
            else:
                joint *= row_weights[at].astype(joint.dtype) / total
            # The copy costs less than a product with a transpose would.
            shares = aligned(joint.T.shape, joint.dtype)
            shares[:] = joint.T
            return (terms @ shares.reshape(len(terms), -1, len(joint))).sum(axis=0, dtype=np.float64)

        log_density, by_block = _over_blocks(self._form(data), data, summed)
        sums = np.ascontiguousarray(reduce(np.add, by_block).T)
        log_likelihood = float((log_density if row_weights is None else log_density * row_weights).sum())
        counts, dimensions = np.maximum(sums[:, -1], np.finfo(np.float64).tiny), len(data.centre)
        moments = sums / counts[:, None]
        first, second = moments[:, :dimensions], moments[:, dimensions:-1]
        return Statistics(counts, first + data.centre, np.maximum(second - first**2, 0), log_likelihood / counts.sum())

    def expansion(self, rows: Floats | Expansion) -> Expansion:
        return rows if isinstance(rows, Expansion) else Expansion(rows, self.centre, rows.dtype == np.float32)

    def suits_single_precision(self, centre: Floats) -> bool:
        in_range = self.variances.min() > 1e-20 and self.variances.max() < 1e20
        return bool(in_range and ((self.means - centre) ** 2 / self.variances).sum(axis=1).max() < _FARTHEST_COMPONENT)

    @cached_property
    def centre(self) -> Floats:
        """The mean. Exact in float32 where that can hold it, so that float32 rows need no conversion."""
        centre = self.weights @ self.means
        rounded = np.clip(centre, -1e38, 1e38).astype(np.float32).astype(np.float64)
        return rounded if ((rounded - centre) ** 2 <= self.variances.min(axis=0)).all() else centre

    @cached_property
    def _forms(self) -> dict[tuple[bytes, bool], _Form]:
        return {}

    def _form(self, data: Expansion) -> _Form:
        key = data.centre.tobytes(), data.may_round
        if key not in self._forms:
            means, precisions = self.means - data.centre, 1 / self.variances
            log_weights = np.log(np.maximum(self.weights, np.finfo(np.float64).tiny))
            heights = log_weights - 0.5 * np.log(2 * np.pi * self.variances).sum(axis=1)
            constant = heights - heights.max() - 0.5 * (means**2 * precisions).sum(axis=1)
            double = np.column_stack([means * precisions, -0.5 * precisions, constant])
            rounds = data.may_round and self.suits_single_precision(data.centre)
            self._forms[key] = _Form(float(heights.max()), double, double.astype(np.float32) if rounds else None)
        return self._forms[key]


def _product(coefficients: Floats, terms: Floats) -> Floats:
    """(K, b), with the tiles side by side, since NumPy is quicker along long rows."""
    joint = aligned((len(coefficients), len(terms), terms.shape[2]), terms.dtype)
    np.matmul(coefficients, terms, out=joint.swapaxes(0, 1))
    return joint.reshape(len(joint), -1)


def _over_blocks(form: _Form, data: Expansion, use: Callable[[_Block], Result]) -> tuple[Floats, list[Result]]:
    """log p(x) (n,), and what `use` makes of each block. Steps on short arrays wait until the threads are done."""
    blocks, rounds = blocks_of(data.rows), form.single is not None
    if not blocks:
        return np.empty(0), []
    # An array, since NumPy compares with a number three times slower.
    least = np.full(len(data.rows[blocks[0]]), _NEGLIGIBLE, np.float32)

    def evaluate(block: slice, coefficients: Floats) -> tuple[Floats, Floats, Result]:
        terms = data.terms(block, single=coefficients is form.single)
        joint = _product(coefficients, terms)
        peak = joint.max(axis=0)
        joint -= peak
        np.maximum(joint, least[: len(peak)].astype(joint.dtype, copy=False), out=joint)
        total = np.exp(joint, out=joint).sum(axis=0)
        return peak, total, use(_Block(block, terms, joint, total))

    found: list[Any] = [None] * len(blocks)
    if form.single is not None:
        with np.errstate(over="ignore", invalid="ignore"):
            found = data.spread(partial(evaluate, coefficients=form.single), blocks)
    # Written so that NaN, from a row that overflowed, counts as far too.
    precise = [at for at, each in enumerate(found) if not (rounds and each[0].min() > -0.5 * _FARTHEST_ROW)]
    for at, each in zip(precise, data.spread(lambda at: evaluate(blocks[at], form.double), precise), strict=True):
        found[at] = each
    log_density = np.concatenate([peak + np.log(total) for peak, total, _ in found], dtype=np.float64)
    return log_density + form.level, [result for _, _, result in found]
