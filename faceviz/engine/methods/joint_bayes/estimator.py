"""Joint Bayesian as a scikit-learn estimator."""

import numbers
import warnings
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from faceviz.engine.arrays import Floats
from faceviz.engine.methods.joint_bayes.em import STARTS, EmRecipe, fit_joint_model
from faceviz.engine.methods.joint_bayes.scatter import Scatter
from faceviz.engine.methods.joint_bayes.terms import Terms
from faceviz.engine.parameters import check_number
from faceviz.errors import InputError
from faceviz.pools.threads import allowed_cores


@dataclass(frozen=True, kw_only=True, eq=False)
class Explanation:
    """A pair's score is the sum of `terms`, and also of `by_direction` (k,), the most discriminative first."""

    score: float
    terms: dict[str, float]
    by_direction: Floats = field(repr=False)


class JointBayesian(BaseEstimator):
    """Faces as identity plus variation, two Gaussians learned by EM. Scores are log-likelihood ratios.

    It works on X as given, with no PCA or scaling, and ignores directions in which X never varies.

    `em` is "exact", or "paper" for the published update, which leaves out the posterior covariances.
    `init` is "scatter", "random_within", "random_between" or "random"; `max_iter=0` keeps that start.
    EM stops early once the log likelihood per row moves by less than `tol`. Afterwards, `shrinkage`
    from 0 to 1 blends each covariance with a sphere.

    After `fit`: `mean_` (d,), `between_` and `within_` (d, d), `n_iter_`, `converged_`, and
    `log_likelihoods_`, per row, of the start and after each iteration.
    """

    def __init__(
        self,
        *,
        max_iter: int = 10,
        tol: float = 1e-4,
        em: str = "exact",
        init: str = "scatter",
        shrinkage: float = 0.0,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.max_iter = max_iter
        self.tol = tol
        self.em = em
        self.init = init
        self.shrinkage = shrinkage
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to rows (n, d) and the person (n,) that each shows."""
        check_number(self.max_iter, "max_iter", numbers.Integral, min_val=0)
        check_number(self.tol, "tol", numbers.Real, min_val=0)
        check_number(self.shrinkage, "shrinkage", numbers.Real, min_val=0, max_val=1)
        for name, value, choices in (("em", self.em, ["exact", "paper"]), ("init", self.init, list(STARTS))):
            if value not in choices:
                raise InputError(f"{name}={value!r} is unknown. Choose one of: {', '.join(choices)}.")
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        recipe = EmRecipe(self.max_iter, self.tol, self.em == "exact", self.init, self.shrinkage)
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        with allowed_cores() as side_by_side:
            fit = fit_joint_model(Scatter.of(rows, labels, side_by_side), recipe, seed, side_by_side)
        if fit.within_is_singular and not self.shrinkage:
            warnings.warn(
                "In some directions of X no person's rows differ, so scores will be overconfident. "
                "Reduce X by PCA, give more photos of each person, or set shrinkage.",
                stacklevel=2,
            )
        self._model = fit.model
        self.mean_, self.between_, self.within_ = fit.model.mean, fit.between, fit.within
        self.log_likelihoods_, self.converged_ = fit.log_likelihoods, fit.converged
        self.n_iter_ = len(fit.log_likelihoods) - 1
        return self

    def score_pairs(self, A: ArrayLike, B: ArrayLike) -> Floats:
        """Scores (n,) of each row of A against the same row of B."""
        first, second = self._checked(A), self._checked(B)
        if len(first) != len(second):
            raise InputError(f"A has {len(first)} rows and B has {len(second)}. For all pairs, use score_matrix.")
        with allowed_cores():
            return self._model.form.score_pairs(first, second)

    def score_matrix(self, A: ArrayLike, B: ArrayLike) -> Floats:
        """Scores (n, m) of every row of A against every row of B."""
        first, second = self._checked(A), self._checked(B)
        with allowed_cores() as side_by_side:
            return self._model.form.score_matrix(first, second, side_by_side)

    def score_sets(self, gallery_rows: ArrayLike, probe_rows: ArrayLike) -> float:
        """The exact score of several rows of one person against several rows of one person."""
        first, second = self._checked(gallery_rows), self._checked(probe_rows)
        with allowed_cores():
            return self._model.score_sets(first, second)

    def explain(self, a: ArrayLike, b: ArrayLike) -> Explanation:
        """Take the score of two rows (d,) apart, by term (gallery, probe, cross, constant) and by direction."""
        first, second = self._checked(a), self._checked(b)
        for name, rows in (("a", first), ("b", second)):
            if len(rows) != 1:
                raise InputError(f"{name} has {len(rows)} rows, and explain takes one pair. Give one row of each.")
        form = self._model.form
        parts = Terms(self._model, (form.project(first)[0], form.project(second)[0]))
        return Explanation(score=parts.score, terms=parts.terms, by_direction=parts.by_direction)

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, np.atleast_2d(X) if np.ndim(X) == 1 else X, dtype=np.float64, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
