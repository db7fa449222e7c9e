"""The Joint Bayesian score, in the basis where both covariances are diagonal.

A face is x = μ + ε. `between` is the paper's S_μ and `within` its S_ε. Along each column of `directions`, the
within-person variance is 1 and the identity variance is that direction's λ, here `ratios`.

Scores are the true log-likelihood ratio. The paper's Eq. 4 is twice that, less a constant.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.pools.threads import SideBySide, in_turn

# The five forms of the paper's Table 2.
VARIANTS = {"both": "A and G", "a_to_0": "A → 0", "g_to_0": "G → 0", "a_to_g": "A → G", "g_to_a": "G → A"}
_BLOCK_ROWS = 640


def diagonalise(between: Floats, within: Floats) -> tuple[Floats, Floats]:
    """Solve S_μ v = λ S_ε v: the ratios (d,), largest first, and the directions (d, d)."""
    whitening = _inverse_of_lower(np.linalg.cholesky(within))
    ratios, rotation = np.linalg.eigh(whitening @ between @ whitening.T)
    return np.maximum(ratios[::-1], 0), whitening.T @ rotation[:, ::-1]


def _inverse_of_lower(lower: Floats) -> Floats:
    """A lower triangle's inverse, by halves. NumPy's ignores the zeros, and SciPy's brings a second thread pool."""
    half = len(lower) // 2
    if half < 24:
        return np.linalg.inv(lower)
    inverse = np.zeros_like(lower)
    inverse[:half, :half] = first = _inverse_of_lower(lower[:half, :half])
    inverse[half:, half:] = second = _inverse_of_lower(lower[half:, half:])
    inverse[half:, :half] = -second @ lower[half:, :half] @ first
    return inverse


@dataclass(frozen=True, eq=False)
class PairForm:
    """A pair's score: ½ [A (a² + b²) − 2 G a b] + constant, summed over directions. `own` is A and `cross` G, (k,)."""

    mean: Floats
    directions: Floats
    own: Floats
    cross: Floats
    constant: Floats

    def project(self, rows: Floats) -> Floats:
        return (rows - self.mean) @ self.directions

    def by_direction(self, first: Floats, second: Floats) -> Floats:
        """Each direction's part (n, k) of the scores of two aligned lists of faces (n, d)."""
        return self.shares(self.project(first), self.project(second))

    def shares(self, a: Floats, b: Floats) -> Floats:
        """Each direction's part (n, k) of the scores of faces that are already projected."""
        return 0.5 * self.own * (a * a + b * b) - self.cross * (a * b) + self.constant

    def against(self, galleries: Floats, probe: Floats) -> Floats:
        """The scores (n,) of projected faces (n, k) against one more."""
        own = np.einsum("nk,nk,k->n", galleries, galleries, self.own) + self.own @ probe**2
        return np.asarray(own / 2 - galleries @ (self.cross * probe) + self.constant.sum())

    def score_pairs(self, first: Floats, second: Floats) -> Floats:
        return self.by_direction(first, second).sum(axis=1)

    def score_matrix(self, first: Floats, second: Floats, side_by_side: SideBySide = in_turn) -> Floats:
        """The scores (n, m) of all pairs, as one product: two extra columns carry each face's own term."""
        right, scores = np.ones((len(second), len(self.own) + 2)), np.empty((len(first), len(second)))

        def fill_right(block: slice) -> None:
            b = self.project(second[block])
            right[block, :-2], right[block, -1] = b, (b * b) @ (self.own / 2)

        def fill_scores(block: slice) -> None:
            a = self.project(first[block])
            left = np.column_stack([a * -self.cross, (a * a) @ (self.own / 2) + self.constant.sum(), np.ones(len(a))])
            np.matmul(left, right.T, out=scores[block])

        for fill, rows in ((fill_right, second), (fill_scores, first)):
            side_by_side(fill, [slice(start, start + _BLOCK_ROWS) for start in range(0, len(rows), _BLOCK_ROWS)])
        return scores

    def weighted(self, weights: Floats | float) -> "PairForm":
        return replace(self, own=self.own * weights, cross=self.cross * weights, constant=self.constant * weights)

    def variants(self) -> dict[str, "PairForm"]:
        """The forms, by the keys of VARIANTS. All but the first need a threshold of their own."""
        zero = np.zeros_like(self.own)
        return {
            "both": self,
            "a_to_0": replace(self, own=zero),
            "g_to_0": replace(self, cross=zero),
            "a_to_g": replace(self, own=self.cross),
            "g_to_a": replace(self, cross=self.own),
        }


@dataclass(frozen=True, eq=False)
class JointModel:
    """A diagonalised model: its `mean` (d,), `directions` (d, k) and variance `ratios` (k,)."""

    mean: Floats
    directions: Floats
    ratios: Floats

    @cached_property
    def form(self) -> PairForm:
        ratios = self.ratios
        cross = -ratios / (1 + 2 * ratios)
        # 1/(1+λ) − (1+λ)/(1+2λ), rearranged so that nothing cancels at small λ.
        own = cross * ratios / (1 + ratios)
        return PairForm(self.mean, self.directions, own, cross, np.log1p(ratios) - 0.5 * np.log1p(2 * ratios))

    def covariances(self) -> tuple[Floats, Floats]:
        """S_μ and S_ε, each (d, d)."""
        undo = np.linalg.pinv(self.directions)
        return (undo.T * self.ratios) @ undo, undo.T @ undo

    def identity_part(self, projected: Floats) -> Floats:
        """The expected μ (k,) behind photos (n, k) of one person. What is left of each is its ε."""
        return self.ratios * projected.sum(axis=0) / (1 + len(projected) * self.ratios)

    def identity_variance(self, photos: int) -> Floats:
        """The variance (k,) of μ around that expectation."""
        return self.ratios / (1 + photos * self.ratios)

    def score_sets(self, first: Floats, second: Floats) -> float:
        """The log-likelihood ratio that photos (n, d) of one person and (m, d) of one person show the same person."""
        a, b = self.form.project(first), self.form.project(second)
        return self._one_person(np.vstack([a, b])) - self._one_person(a) - self._one_person(b)

    def _one_person(self, projected: Floats) -> float:
        """The log density of rows that share an identity, less the terms that cancel in a ratio."""
        gain = len(projected) * self.ratios
        return 0.5 * float((self.ratios * projected.sum(axis=0) ** 2 / (1 + gain) - np.log1p(gain)).sum())
