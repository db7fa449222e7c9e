"""A diagonal Gaussian mixture, evaluated as blocked matrix products.

log w N(x; μ, σ²) is linear in [x, x², 1], so one product gives every component's log density for a
block of rows, and a second one with the responsibilities gives all the sufficient statistics.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from faceviz.engine.arrays import Floats

# A block and its responsibilities stay in a core's L2 cache. A power of two would make its rows collide there.
_BLOCK_ROWS = 1008
# Below this, exp gives denormal numbers, which slow the next product many times over.
_NEGLIGIBLE = -60.0
# The expansion subtracts terms this large from each other; float32 then errs by about 1e-3.
_LARGEST_SINGLE_TERM = 1e4


@dataclass(frozen=True, eq=False)
class Statistics:
    """Per component: the soft count (K,), and the mean and variance (K, d) of the rows it explains."""

    counts: Floats
    means: Floats
    variances: Floats
    mean_log_likelihood: float


@dataclass(frozen=True, eq=False)
class Mixture:
    """Weights (K,), means and variances (K, d)."""

    weights: Floats
    means: Floats
    variances: Floats

    def log_density(self, rows: Floats) -> Floats:
        """log p(x) (n,) of rows (n, d)."""
        result = np.empty(len(rows))
        for block, _, _, _, log_density in self._blocks(rows):
            result[block] = log_density
        return result

    def responsibilities(self, rows: Floats) -> Floats:
        """P(component | x) (n, K)."""
        result = np.empty((len(rows), len(self.weights)))
        for block, _, joint, total, _ in self._blocks(rows):
            result[block] = (joint / total).T
        return result

    def statistics(self, rows: Floats, row_weights: Floats | None = None) -> Statistics:
        """The E-step. Products run in the rows' precision; sums across blocks are always float64."""
        dimensions = self.means.shape[1]
        sums = np.zeros(self._coefficients.shape)
        log_likelihood = 0.0
        for block, expanded, joint, total, log_density in self._blocks(rows):
            weights = 1 if row_weights is None else row_weights[block].astype(joint.dtype)
            joint *= weights / total
            log_density *= weights
            sums += joint @ expanded.T
            log_likelihood += float(log_density.sum(dtype=np.float64))
        counts = np.maximum(sums[:, -1], np.finfo(np.float64).tiny)
        first, second = np.split(sums[:, : 2 * dimensions] / counts[:, None], 2, axis=1)
        return Statistics(counts, first + self._centre, np.maximum(second - first**2, 0), log_likelihood / counts.sum())

    @cached_property
    def _centre(self) -> Floats:
        """Subtracted before squaring, so that a large offset in the data costs no precision."""
        centre = self.weights @ self.means
        # Exact in float32 where that can hold it, so that float32 rows need no conversion.
        rounded = _in_single(centre)
        return rounded if ((rounded - centre) ** 2 <= self.variances.min(axis=0)).all() else centre

    @cached_property
    def _coefficients(self) -> Floats:
        """(K, 2d + 1), to multiply [x, x², 1]."""
        means, precisions = self.means - self._centre, 1 / self.variances
        log_weights = np.log(np.maximum(self.weights, np.finfo(np.float64).tiny))
        constant = log_weights - 0.5 * (np.log(2 * np.pi * self.variances) + means**2 * precisions).sum(axis=1)
        return np.column_stack([means * precisions, -0.5 * precisions, constant])

    @cached_property
    def _suits_single_precision(self) -> bool:
        terms = ((self.means - self._centre) ** 2 / self.variances).sum(axis=1)
        in_range = self.variances.min() > 1e-20 and self.variances.max() < 1e20
        return bool(
            in_range and (_in_single(self._centre) == self._centre).all() and terms.max() < _LARGEST_SINGLE_TERM
        )

    def _blocks(self, rows: Floats) -> Iterator[tuple[slice, Floats, Floats, Floats, Floats]]:
        """Per block of b rows: its slice, [x, x², 1] (2d + 1, b), scaled densities (K, b), their sum, log p(x)."""
        single = rows.dtype == np.float32 and self._suits_single_precision
        dtype: np.dtype[Any] = np.dtype("float32" if single else "float64")
        coefficients, centre = self._coefficients.astype(dtype), self._centre.astype(dtype)[:, None]
        dimensions = rows.shape[1]
        buffer = np.ones((2 * dimensions + 1, min(len(rows), _BLOCK_ROWS)), dtype)
        for start in range(0, len(rows), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            expanded = buffer[:, : len(rows) - start]
            centred = expanded[:dimensions]
            centred[:] = rows[block].T
            centred -= centre
            np.square(centred, out=expanded[dimensions:-1])
            joint = coefficients @ expanded
            peak = joint.max(axis=0)
            joint -= peak
            np.exp(np.maximum(joint, _NEGLIGIBLE, out=joint), out=joint)
            total = joint.sum(axis=0)
            yield block, expanded, joint, total, peak + np.log(total)


def _in_single(values: Floats) -> Floats:
    return np.clip(values, -1e38, 1e38).astype(np.float32).astype(np.float64)
