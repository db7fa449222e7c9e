"""PCA, whitening and length normalisation: from a descriptor to what the models see."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.methods.joint_bayes.em import EmRecipe

_REPEATS_PER_DIMENSION = 4
# In fewer dimensions, length normalisation leaves little but a sign.
_FEWEST_DIMENSIONS = 8
_SCARCE_SHRINKAGE = 0.5
_OVERSAMPLING = 100
_POWER_STEPS = 3
_GRAM_COLUMNS = 4096
_LARGE_MATRIX = 2**22


def can_learn_variation(labels: Ints) -> bool:
    """Whether there are two people, and someone is photographed twice."""
    return 2 <= len(np.unique(labels)) < len(labels)


def affordable_dimensions(labels: Ints, wanted: int) -> int:
    """The most dimensions, up to `wanted`, that leave enough photos to estimate the covariances from."""
    return int(np.clip((len(labels) - len(np.unique(labels))) // _REPEATS_PER_DIMENSION, 1, wanted))


def is_scarce(labels: Ints) -> bool:
    return affordable_dimensions(labels, _FEWEST_DIMENSIONS) < _FEWEST_DIMENSIONS


def sized(labels: Ints, wanted: int, em: EmRecipe) -> tuple[int, EmRecipe]:
    """The number of dimensions and the EM recipe that suit the data. Scarce data gets a minimum, and shrinkage."""
    if is_scarce(labels):
        return min(wanted, _FEWEST_DIMENSIONS), replace(em, shrinkage=_SCARCE_SHRINKAGE)
    return affordable_dimensions(labels, wanted), em


@dataclass(frozen=True, eq=False)
class Reduction:
    """A fitted PCA: `mean` (D,) and `matrix` (D, k). Files round the matrix to ±`levels`; fewer compress better."""

    mean: Floats
    matrix: Floats
    levels: int = 127

    def apply(self, rows: Floats) -> Floats:
        """Unit rows (n, k) from descriptors (n, D)."""
        return at_unit_length(rows @ self.matrix - self.mean.astype(self.matrix.dtype) @ self.matrix)

    def as_bytes(self) -> tuple[np.ndarray, Floats]:
        """The matrix as small integers (D, k) times a step for each column (k,)."""
        steps = (np.abs(self.matrix).max(axis=0) / self.levels).astype(np.float32)
        return np.rint(self.matrix / steps).astype(np.int8), steps

    @classmethod
    def from_bytes(cls, mean: Floats, integers: np.ndarray, steps: Floats) -> "Reduction":
        """The inverse of `as_bytes`. A large matrix is in single precision, since reading it takes most of the time."""
        precision = np.float32 if integers.size > _LARGE_MATRIX else np.float64
        levels = min(max(int(integers.max()), -int(integers.min()), 1), cls.levels)
        return cls(mean.astype(np.float64), integers * steps.astype(precision), levels)

    def rounded(self) -> "Reduction":
        """The reduction rounded as in a model file, so that a model trains on the same rows as it will later score."""
        return Reduction.from_bytes(self.mean, *self.as_bytes())


class Reducer:
    """Fits PCA to many subsets of one table (n, D), float32.

    For a large subset, it subtracts the other rows from the whole table's sum of squares. That saves most of the work,
    and those rows affect the result only through rounding.
    """

    def __init__(self, rows: Floats) -> None:
        self._rows = rows

    def shared(self) -> "Reducer":
        """Compute the table's sum of squares in advance, so that parallel fits do not each compute it."""
        if len(self._rows) > self._rows.shape[1]:
            _ = self._whole
        return self

    def reduced(self, chosen: Bools, dimensions: int) -> Floats:
        """All the rows (n, k), by a PCA of the chosen ones."""
        return self.fit(chosen, dimensions, seed=0).apply(self._rows)

    def fit(self, chosen: Bools, dimensions: int, seed: int, whitening: float = 0.5) -> Reduction:
        """Fit a PCA to the chosen rows. Each axis is divided by its variance to the power `whitening`."""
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

        variances, basis, rotation = _leading_axes(scatter_times, rows.shape[1], count, dimensions, seed)
        return Reduction(mean, basis @ (rotation / variances**whitening).astype(np.float32))

    @cached_property
    def _centre(self) -> Floats:
        return self._rows.mean(axis=0)

    @cached_property
    def _whole(self) -> Floats:
        centred = self._rows - self._centre
        return centred.T @ centred


@dataclass(frozen=True, eq=False)
class GramReducer:
    """PCA through the rows' Gram matrix (n, n), for a table with more columns than rows."""

    gram: Floats
    whitening: float

    def reduced(self, chosen: Bools, dimensions: int) -> Floats:
        """All the rows (n, k), by a PCA of the chosen ones."""

        def centred(columns: Floats) -> Floats:
            return (columns - columns[chosen].mean(axis=0)) * chosen[:, None]

        variances, basis, rotation = _leading_axes(
            lambda basis: centred(self.gram @ centred(basis)), len(chosen), int(chosen.sum()), dimensions, seed=0
        )
        along = self.gram @ centred(basis @ rotation.astype(np.float32))
        return at_unit_length((along - along[chosen].mean(axis=0)) / variances ** (0.5 + self.whitening))


def gram_matrix(rows: Floats, on_fraction: Callable[[float], None]) -> Floats:
    """The products (n, n) of the centred rows (n, D), which are widened to float32 a block of columns at a time."""
    gram = np.zeros((len(rows), len(rows)), np.float32)
    for start in range(0, rows.shape[1], _GRAM_COLUMNS):
        on_fraction(start / rows.shape[1])
        block = rows[:, start : start + _GRAM_COLUMNS].astype(np.float32)
        block -= block.mean(axis=0)
        gram += block @ block.T
    return gram


def _leading_axes(
    scatter_times: Callable[[Floats], Floats], length: int, count: int, dimensions: int, seed: int
) -> tuple[Floats, Floats, Floats]:
    """The largest variances (k,) of `count` rows, and their axes as a basis (length, w) times a rotation (w, k).

    It is subspace iteration: scikit-learn's randomised PCA needs the rows themselves, and would redo the sum.
    """
    width = min(dimensions + _OVERSAMPLING, count - 1, length)
    basis = np.random.default_rng(seed).standard_normal((length, width), np.float32)
    for _ in range(_POWER_STEPS):
        basis = _orthonormal(scatter_times(basis))
    variances, rotation = np.linalg.eigh((basis.T @ scatter_times(basis)).astype(np.float64) / count)
    kept = np.flatnonzero(variances > 1e-6 * variances[-1])[::-1][:dimensions]
    return variances[kept], basis, rotation[:, kept]


def at_unit_length(rows: Floats) -> Floats:
    precise = rows.astype(np.float64)
    return precise / np.maximum(np.linalg.norm(precise, axis=1, keepdims=True), 1e-12)


def _orthonormal(columns: Floats) -> Floats:
    """An orthonormal basis from the small Gram matrix, many times quicker than QR. Empty directions are dropped."""
    precise = columns.astype(np.float64)
    squares, rotation = np.linalg.eigh(precise.T @ precise)
    kept = squares > 1e-13 * squares[-1]
    return (precise @ (rotation[:, kept] / np.sqrt(squares[kept]))).astype(np.float32)
