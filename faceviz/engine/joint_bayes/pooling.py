"""People with equally many photos enter EM only through the sum of squares of their means.

So d rows stand in for any number of them.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.joint_bayes.scatter import Scatter
from faceviz.errors import InputError
from faceviz.pools.threads import SideBySide

_NEGLIGIBLE_VARIANCE = 1e-12


@dataclass(frozen=True, eq=False)
class Pooled:
    """The scatter as EM needs it: groups of `people` (G,) with `counts` (G, 1) photos each.

    Such a group enters EM only through the sum of squares of its people's means, so d rows stand in for any number of
    them. `group` (R,) says whose each of those `means` (R, d) is.
    """

    counts: Floats
    people: Ints
    means: Floats
    group: Ints
    within_sum: Floats

    @classmethod
    def of(cls, scatter: Scatter, side_by_side: SideBySide) -> "Pooled":
        counts, people = np.unique(scatter.counts, return_counts=True)
        groups = side_by_side(lambda count: _condensed(scatter.person_means[scatter.counts == count]), counts.tolist())
        group = np.repeat(np.arange(len(counts)), [len(rows) for rows in groups])
        return cls(counts[:, None].astype(np.float64), people, np.vstack(groups), group, scatter.within_sum)

    @property
    def photos(self) -> float:
        return float(self.people @ self.counts[:, 0])

    @property
    def between(self) -> Floats:
        return self.means.T @ self.means / self.people.sum()

    @property
    def within(self) -> Floats:
        return self.within_sum / (self.photos - self.people.sum())

    def mapped(self, matrix: Floats) -> "Pooled":
        """The same statistics for the rows times a matrix (d, r)."""
        return replace(self, means=self.means @ matrix, within_sum=matrix.T @ self.within_sum @ matrix)

    def sums_of_squares(
        self, directions: Floats, factors: Floats, side_by_side: SideBySide
    ) -> tuple[Floats, Floats, Floats, float]:
        """The E-step's products, which are most of EM's time, and so are shared between the cores.

        Along the `directions`, they are: the photos' sum of squares around their people's means; Σ n u uᵀ and
        Σ n² u uᵀ, where u is a person's mean times their group's `factors` (G, k); and the directions' log determinant.
        """
        roots = np.sqrt(self.counts)

        def squares(rows: slice) -> tuple[Floats, Floats]:
            group, scaled = self.group[rows], self.means[rows] @ directions
            scaled *= (roots * factors)[group]
            once = scaled.T @ scaled
            scaled *= roots[group]
            return once, scaled.T @ scaled

        half = len(self.means) // 2
        parts = [
            partial(squares, slice(half)),
            partial(squares, slice(half, None)),
            lambda: directions.T @ self.within_sum @ directions,
            lambda: np.linalg.slogdet(directions).logabsdet,
        ]
        first, second, around_means, log_volume = side_by_side(lambda part: part(), parts)
        return around_means, first[0] + second[0], first[1] + second[1], log_volume

    def whitening(self) -> tuple[Floats, Floats]:
        """Matrices into (d, r) and back from (r, d) the space where the rows vary, with unit variance every way."""
        weighted = self.means * np.sqrt(self.counts)[self.group]
        total = (self.within_sum + weighted.T @ weighted) / self.photos
        if not total.any():
            raise InputError("All rows are the same, so there is nothing to learn. Check the features.")
        # Scaling the columns first keeps their units from deciding which directions are empty.
        scale = np.sqrt(np.where(total.diagonal() > 0, total.diagonal(), 1))
        variances, axes = np.linalg.eigh(total / np.outer(scale, scale))
        kept = variances > _NEGLIGIBLE_VARIANCE * variances[-1]
        axes, deviations = axes[:, kept], np.sqrt(variances[kept])
        return axes / deviations / scale[:, None], (axes * deviations * scale[:, None]).T


def _condensed(rows: Floats) -> Floats:
    """At most d rows with the same sum of squares (d, d)."""
    if len(rows) <= rows.shape[1]:
        return rows
    try:
        return np.linalg.cholesky(rows.T @ rows).T
    except np.linalg.LinAlgError:  # They do not vary every way.
        return np.linalg.qr(rows).R
