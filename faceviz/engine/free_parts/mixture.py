"""A diagonal Gaussian mixture, evaluated as blocked matrix products.

log w N(x; μ, σ²) is linear in [x, x², 1], so one product gives every component's log density for a
block of rows, and a second one with the responsibilities gives all the sufficient statistics.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.free_parts.expansion import Expansion, aligned, blocks_of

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
    """Of b rows: their terms in tiles, scaled densities (K, b), the sum of those (b,), and log p(x) (b,)."""

    terms: Floats
    joint: Floats
    total: Floats
    log_density: Floats


@dataclass(frozen=True, eq=False)
class Mixture:
    """Weights (K,), means and variances (K, d). Plain rows are multiplied in their own precision, or better."""

    weights: Floats
    means: Floats
    variances: Floats

    def log_density(self, rows: Floats | Expansion) -> Floats:
        """log p(x) (n,) of rows (n, d)."""
        data = self.expansion(rows)
        form, result = self._form(data), np.empty(len(data.rows))

        def fill(block: slice) -> None:
            result[block] = _evaluated(form, data, block).log_density

        data.spread(fill, blocks_of(data.rows))
        return result

    def responsibilities(self, rows: Floats | Expansion) -> Floats:
        """P(component | x) (n, K)."""
        data = self.expansion(rows)
        form, result = self._form(data), np.empty((len(data.rows), len(self.weights)))

        def fill(block: slice) -> None:
            _, joint, total, _ = _evaluated(form, data, block)
            result[block] = (joint / total).T

        data.spread(fill, blocks_of(data.rows))
        return result

    def statistics(self, rows: Floats | Expansion, row_weights: Floats | None = None) -> Statistics:
        """The E-step. Sums across tiles are always float64, and always in the rows' order."""
        data = self.expansion(rows)
        form = self._form(data)

        def summed(block: slice) -> tuple[Floats, float]:
            terms, joint, total, log_density = _evaluated(form, data, block)
            if row_weights is None:
                joint *= 1 / total
            else:
                joint *= row_weights[block].astype(joint.dtype) / total
                log_density *= row_weights[block]
            # The copy costs less than a product with a transpose would.
            shares = aligned(joint.T.shape, joint.dtype)
            shares[:] = joint.T
            by_tile = terms @ shares.reshape(len(terms), -1, len(joint))
            return by_tile.sum(axis=0, dtype=np.float64), log_density.sum()

        sums, log_likelihood = np.zeros(form.double.shape), 0.0
        for block_sums, block_likelihood in data.spread(summed, blocks_of(data.rows)):
            sums += block_sums.T
            log_likelihood += float(block_likelihood)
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


def _evaluated(form: _Form, data: Expansion, block: slice) -> _Block:
    if form.single is not None:
        with np.errstate(over="ignore", invalid="ignore"):
            terms = data.terms(block, single=True)
            joint = _product(form.single, terms)
            peak = joint.max(axis=0)
    # Written so that NaN, from a row that overflowed, counts as far too.
    if form.single is None or not peak.min() > -0.5 * _FARTHEST_ROW:
        terms = data.terms(block, single=False)
        joint = _product(form.double, terms)
        peak = joint.max(axis=0)
    joint -= peak
    # Against an array, since NumPy is three times slower against a number.
    np.maximum(joint, np.full(joint.shape[-1], _NEGLIGIBLE, joint.dtype), out=joint)
    total = np.exp(joint, out=joint).sum(axis=0)
    return _Block(terms, joint, total, np.add(peak + np.log(total), form.level, dtype=np.float64))
