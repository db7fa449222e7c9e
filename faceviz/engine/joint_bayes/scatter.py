"""All that the estimators need to know of labelled faces."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from faceviz.engine.arrays import Floats, Ints
from faceviz.errors import InputError

_NEGLIGIBLE_VARIANCE = 1e-12


@dataclass(frozen=True, eq=False)
class Scatter:
    """Per person, the photo count (P,) and the mean less `mean` (P, d); and the sum of squares (d, d) around them."""

    mean: Floats
    counts: Ints
    person_means: Floats
    within_sum: Floats

    @classmethod
    def of(cls, rows: Floats, labels: ArrayLike) -> "Scatter":
        _, people, counts = np.unique(np.asarray(labels), return_inverse=True, return_counts=True)
        if len(counts) < 2:
            raise InputError("The labels name one person (1 class). Give photos of at least two people.")
        if counts.max() < 2:
            raise InputError(
                "Nobody is photographed twice, so the variation within a person cannot be learned. "
                "Give several photos of at least some people."
            )
        mean = rows.mean(axis=0, dtype=np.float64)
        # The mean of a constant column is off by rounding, which would pass for variation.
        origin = np.where(np.ptp(rows, axis=0) > 0, mean, rows[0])
        order, starts = np.argsort(people, kind="stable"), np.cumsum(counts) - counts
        person_means, within_sum = np.empty((len(counts), len(mean))), np.zeros((len(mean), len(mean)))
        for count in np.unique(counts):
            alike = np.flatnonzero(counts == count)
            photos = rows[order[starts[alike, None] + np.arange(count)]].astype(np.float64, copy=False)
            photos -= origin
            person_means[alike] = means = photos.mean(axis=1)
            if count > 1:
                photos -= means[:, None]
                residuals = photos.reshape(-1, len(mean))
                within_sum += residuals.T @ residuals
        return cls(mean, counts, person_means, within_sum)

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
        """For a model whose mean is fixed at zero."""
        return Scatter(np.zeros_like(self.mean), self.counts, self.person_means + self.mean, self.within_sum)

    def mapped(self, matrix: Floats) -> "Scatter":
        """The scatter of the rows times a matrix (d, r)."""
        return Scatter(self.mean @ matrix, self.counts, self.person_means @ matrix, matrix.T @ self.within_sum @ matrix)

    def whitening(self) -> tuple[Floats, Floats]:
        """Into (d, r) and back from (r, d) the space where the rows vary, with unit variance every way."""
        total = self.total_sum / self.photos
        if not total.any():
            raise InputError("All rows are the same, so there is nothing to learn. Check the features.")
        # Scaling the columns first keeps their units from deciding which directions are empty.
        scale = np.sqrt(np.where(total.diagonal() > 0, total.diagonal(), 1))
        variances, axes = np.linalg.eigh(total / np.outer(scale, scale))
        kept = variances > _NEGLIGIBLE_VARIANCE * variances[-1]
        axes, spread = axes[:, kept], np.sqrt(variances[kept])
        return axes / spread / scale[:, None], (axes * spread * scale[:, None]).T
