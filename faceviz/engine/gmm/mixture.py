"""A Gaussian mixture with diagonal covariances. `fast_arithmetic.py` does its products."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.gmm.fast_arithmetic import Coefficients, Expansion, log_densities, responsibilities, weighted_sums


@dataclass(frozen=True, eq=False)
class Statistics:
    """Each component's soft count (K,), and the mean and variance (K, d) of the rows it explains."""

    counts: Floats
    means: Floats
    variances: Floats
    mean_log_likelihood: float


@dataclass(frozen=True, eq=False)
class Mixture:
    """A mixture's weights (K,), means and variances (K, d). Rows given as a plain array keep their precision."""

    weights: Floats
    means: Floats
    variances: Floats

    def log_density(self, rows: Floats | Expansion) -> Floats:
        """log p(x) (n,) of rows (n, d)."""
        data = self.expansion(rows)
        return log_densities(self._coefficients(data), data)

    def responsibilities(self, rows: Floats | Expansion) -> Floats:
        """P(component | x) (n, K)."""
        data = self.expansion(rows)
        return responsibilities(self._coefficients(data), data)

    def e_step(
        self, rows: Floats | Expansion, row_weights: Floats | None = None, tally: Floats | None = None
    ) -> Statistics:
        """Share the rows out among the components. The responsibilities are added to `tally` (K, n), if it is given."""
        data = self.expansion(rows)
        log_density, sums = weighted_sums(self._coefficients(data), data, row_weights, tally)
        log_likelihood = float((log_density if row_weights is None else log_density * row_weights).sum())
        counts = np.maximum(sums[:, -1], np.finfo(np.float64).tiny)
        first, second = np.hsplit(sums[:, :-1] / counts[:, None], 2)
        return Statistics(counts, first + data.centre, np.maximum(second - first**2, 0), log_likelihood / counts.sum())

    def expansion(self, rows: Floats | Expansion) -> Expansion:
        return rows if isinstance(rows, Expansion) else Expansion(rows, self.centre, rows.dtype == np.float32)

    @cached_property
    def centre(self) -> Floats:
        """The mixture's mean, rounded to float32 where that can hold it, so that float32 rows need no conversion."""
        centre = self.weights @ self.means
        rounded = np.clip(centre, -1e38, 1e38).astype(np.float32).astype(np.float64)
        return rounded if ((rounded - centre) ** 2 <= self.variances.min(axis=0)).all() else centre

    @cached_property
    def _known(self) -> dict[tuple[bytes, bool, float], Coefficients]:
        return {}

    def _coefficients(self, data: Expansion) -> Coefficients:
        """log w N(x; μ, σ²) is linear in [x, x², 1]. These are its coefficients for each component."""
        key = data.centre.tobytes(), data.may_round, data.slack
        if key not in self._known:
            means, precisions = self.means - data.centre, 1 / self.variances
            log_weights = np.log(np.maximum(self.weights, np.finfo(np.float64).tiny))
            heights = log_weights - 0.5 * np.log(2 * np.pi * self.variances).sum(axis=1)
            constant = heights - heights.max() - 0.5 * (means**2 * precisions).sum(axis=1)
            double = np.column_stack([means * precisions, -0.5 * precisions, constant])
            single = double.astype(np.float32) if data.rounds_for(self.means, self.variances) else None
            self._known[key] = Coefficients(float(heights.max()), double, single)
        return self._known[key]
