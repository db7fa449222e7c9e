"""All that the estimators need to know of labelled faces."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from faceviz.engine.arrays import Floats, Ints
from faceviz.errors import InputError
from faceviz.pools.threads import SideBySide, in_turn

_GROUP_PHOTOS = 512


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
    """Everyone, in groups with the same number of photos, and few enough of those to stay in a core's cache."""
    for count in np.unique(counts):
        alike, size = np.flatnonzero(counts == count), max(_GROUP_PHOTOS, 2 * dimensions) // count + 1
        yield from (alike[start : start + size] for start in range(0, len(alike), size))
