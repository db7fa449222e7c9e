"""The sums of squares that EM works from, and the threads that compute them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from faceviz.engine.arrays import Floats, Ints
from faceviz.errors import InputError
from faceviz.pools.threads import SideBySide, in_turn

_GROUP_PHOTOS = 512
_NEGLIGIBLE_VARIANCE = 1e-12


@dataclass(frozen=True, eq=False)
class Scatter:
    """Each person's photo count (P,) and mean less `mean` (P, d), and the sum of squares (d, d) around those means."""

    mean: Floats
    counts: Ints
    person_means: Floats
    within_sum: Floats

    @classmethod
    def of(cls, rows: Floats, labels: ArrayLike, side_by_side: SideBySide = in_turn) -> "Scatter":
        _, people, counts = np.unique(np.asarray(labels), return_inverse=True, return_counts=True)
        if len(counts) < 2:
            raise InputError("The labels name one person (1 class). Give photos of at least two people.")
        if counts.max() < 2:
            raise InputError(
                "Nobody is photographed twice, so the variation within a person cannot be learned. "
                "Give several photos of at least some people."
            )
        # Not the mean, which in a constant column is off by rounding that would pass for variation.
        origin = rows[0].astype(np.float64)
        order, ends = np.argsort(people, kind="stable"), np.cumsum(counts)
        person_means = np.empty((len(counts), len(origin)))

        def summed(groups: list[Ints]) -> Floats:
            within_sum = np.zeros((len(origin), len(origin)))
            for alike in groups:
                count = counts[alike[0]]
                photos = rows[order[ends[alike] - np.arange(count, 0, -1)[:, None]]].astype(np.float64, copy=False)
                photos -= origin
                person_means[alike] = means = photos.mean(axis=0) if count > 1 else photos[0]
                if count > 1:
                    photos -= means
                    residuals = photos.reshape(-1, len(origin))
                    within_sum += residuals.T @ residuals
            return within_sum

        groups = list(_equally_photographed(counts, len(origin)))
        first, second = side_by_side(summed, [groups[::2], groups[1::2]])
        shift = counts @ person_means / len(rows)
        person_means -= shift
        return cls(origin + shift, counts, person_means, first + second)

    @property
    def photos(self) -> int:
        return int(self.counts.sum())

    @property
    def between(self) -> Floats:
        return self.person_means.T @ self.person_means / len(self.counts)

    @property
    def within(self) -> Floats:
        return self.within_sum / (self.photos - len(self.counts))

    @property
    def total_sum(self) -> Floats:
        weighted = self.person_means * np.sqrt(self.counts)[:, None]
        return self.within_sum + weighted.T @ weighted

    def about_origin(self) -> "Scatter":
        """The scatter for a model whose mean is fixed at zero."""
        return Scatter(np.zeros_like(self.mean), self.counts, self.person_means + self.mean, self.within_sum)


def _equally_photographed(counts: Ints, dimensions: int) -> Iterator[Ints]:
    """Yield the people in groups with equal numbers of photos, each small enough to stay in a core's cache."""
    for count in np.unique(counts):
        alike, size = np.flatnonzero(counts == count), max(_GROUP_PHOTOS, 2 * dimensions) // count + 1
        yield from (alike[start : start + size] for start in range(0, len(alike), size))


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
            by_count = scaled.T @ scaled
            scaled *= roots[group]
            return by_count, scaled.T @ scaled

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
