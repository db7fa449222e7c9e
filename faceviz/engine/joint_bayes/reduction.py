"""PCA, whitening and length normalisation: from a descriptor to what the models see."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from faceviz.engine.arrays import Bools, Floats

_OVERSAMPLING = 100
_POWER_STEPS = 3


@dataclass(frozen=True, eq=False)
class Reduction:
    mean: Floats
    matrix: Floats

    def apply(self, rows: Floats) -> Floats:
        """Unit rows (n, k) from descriptors (n, D)."""
        reduced = (rows @ self.matrix - self.mean @ self.matrix).astype(np.float64)
        return reduced / np.maximum(np.linalg.norm(reduced, axis=1, keepdims=True), 1e-12)

    def as_bytes(self) -> tuple[np.ndarray, Floats]:
        """The matrix as small integers (D, k) times a step for each column (k,)."""
        steps = (np.abs(self.matrix).max(axis=0) / 127).astype(np.float32)
        return np.rint(self.matrix / steps).astype(np.int8), steps

    @classmethod
    def from_bytes(cls, mean: Floats, integers: np.ndarray, steps: Floats) -> "Reduction":
        """The inverse of `as_bytes`, in double precision, so that the regions' shares add up to the score exactly."""
        return cls(mean.astype(np.float64), integers * steps.astype(np.float64))

    def rounded(self) -> "Reduction":
        """The reduction as a file holds it, so that a model is fitted to just what it will later be given."""
        return Reduction.from_bytes(self.mean, *self.as_bytes())


class Reducer:
    """Fits PCA to many subsets of one table (n, D), float32.

    A large subset's sum of squares is the table's less the other rows', which saves most of the work
    and leaves nothing of those rows but rounding.
    """

    def __init__(self, rows: Floats) -> None:
        self._rows = rows

    def shared(self) -> "Reducer":
        """Makes the table's sum of squares now, so that tasks which fit side by side do not each make it."""
        if len(self._rows) > self._rows.shape[1]:
            _ = self._whole
        return self

    def fit(self, chosen: Bools, dimensions: int, seed: int) -> Reduction:
        count, rows = int(chosen.sum()), self._rows
        mean = (chosen.astype(np.float32) @ rows) / np.float32(count)
        if 2 * count > len(rows) > rows.shape[1]:
            others, drift = rows[~chosen] - self._centre, mean - self._centre

            def scatter_times(basis: Floats) -> Floats:
                return self._whole @ basis - others.T @ (others @ basis) - count * np.outer(drift, drift @ basis)

        else:
            centred = rows[chosen] - mean

            def scatter_times(basis: Floats) -> Floats:
                return centred.T @ (centred @ basis)

        # Subspace iteration: scikit-learn's randomised PCA needs the rows themselves, and would redo the sum.
        width = min(dimensions + _OVERSAMPLING, count - 1, rows.shape[1])
        basis = np.random.default_rng(seed).standard_normal((rows.shape[1], width), np.float32)
        for _ in range(_POWER_STEPS):
            basis = _orthonormal(scatter_times(basis))
        variances, rotation = np.linalg.eigh((basis.T @ scatter_times(basis)).astype(np.float64) / count)
        kept = np.flatnonzero(variances > 1e-6 * variances[-1])[::-1][:dimensions]
        return Reduction(mean, basis @ (rotation[:, kept] / np.sqrt(variances[kept])).astype(np.float32))

    @cached_property
    def _centre(self) -> Floats:
        return self._rows.mean(axis=0)

    @cached_property
    def _whole(self) -> Floats:
        centred = self._rows - self._centre
        return centred.T @ centred


def _orthonormal(columns: Floats) -> Floats:
    """An orthonormal basis from the small Gram matrix, many times quicker than QR. Empty directions are dropped."""
    precise = columns.astype(np.float64)
    squares, rotation = np.linalg.eigh(precise.T @ precise)
    kept = squares > 1e-13 * squares[-1]
    return (precise @ (rotation[:, kept] / np.sqrt(squares[kept]))).astype(np.float32)
