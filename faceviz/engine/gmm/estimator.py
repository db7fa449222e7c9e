"""The mixture as a scikit-learn estimator."""

import copy
import itertools
import numbers
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.gmm import em
from faceviz.engine.gmm.fast_arithmetic import Expansion
from faceviz.engine.gmm.mixture import Mixture
from faceviz.engine.gmm.seeding import quick_start
from faceviz.engine.parameters import check_number
from faceviz.errors import InputError
from faceviz.pools.threads import SideBySide, allowed_cores

_FEWEST_TO_ROUND = 20_000


class DiagonalGMM(DensityMixin, BaseEstimator):
    """A Gaussian mixture with diagonal covariances, fitted by EM and adaptable to a client.

    EM stops after `max_iter` iterations, or once the mean log likelihood moves by less than `tol`.
    No variance falls below `variance_floor` times the data's variance in that column.

    From 20,000 rows on, float64 rows too are multiplied in single precision, wherever that keeps log densities
    within 1e-3. Results do not depend on the number of threads.

    After `fit`: `weights_` (K,), `means_` and `variances_` (K, d), `n_iter_`, `converged_`, and
    `log_likelihoods_`, the mean log likelihood at the start of each iteration.
    """

    def __init__(
        self,
        n_components: int = 32,
        *,
        max_iter: int = 20,
        tol: float = 1e-3,
        variance_floor: float = 1e-6,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_components = n_components
        self.max_iter = max_iter
        self.tol = tol
        self.variance_floor = variance_floor
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Fit to rows (n, d). `y` is ignored."""
        check_number(self.n_components, "n_components", numbers.Integral, min_val=1)
        check_number(self.max_iter, "max_iter", numbers.Integral, min_val=1)
        check_number(self.tol, "tol", numbers.Real, min_val=0)
        check_number(self.variance_floor, "variance_floor", numbers.Real, min_val=0, include_boundaries="neither")
        rows = validate_data(self, X, dtype=[np.float64, np.float32])
        if len(rows) < self.n_components:
            raise InputError(
                f"X has n_samples={len(rows)}, fewer than n_components={self.n_components}. "
                "Give more rows or ask for fewer components."
            )
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        history: list[float] = []
        with allowed_cores() as side_by_side:
            floor = em.variance_floor(rows, self.variance_floor, side_by_side)
            start = quick_start(rows, self.n_components, floor, seed, side_by_side)
            steps = em.em_steps(start, _expansion(rows, start, side_by_side), floor)
            for mixture, likelihood in itertools.islice(steps, self.max_iter):
                self._take(mixture)
                self.converged_ = bool(history and abs(likelihood - history[-1]) < self.tol)
                history.append(likelihood)
                if self.converged_:
                    break
        self.log_likelihoods_ = np.array(history)
        self.n_iter_ = len(history)
        return self

    def adapt(self, X: ArrayLike, *, relevance: float = 16.0, passes: int = 3) -> Self:
        """A new model, moved towards a client's rows (n, d) by MAP adaptation. This one is unchanged."""
        check_number(relevance, "relevance", numbers.Real, min_val=0)
        check_number(passes, "passes", numbers.Integral, min_val=1)
        rows = self._checked(X)
        client = copy.copy(self)
        with allowed_cores():
            client._take(em.adapt(self._mixture(), rows, em.AdaptationRecipe(relevance, passes)))
        return client

    def score_samples(self, X: ArrayLike) -> Floats:
        """The log density (n,) of each row."""
        rows, mixture = self._checked(X, ensure_all_finite=False), self._mixture()
        with allowed_cores() as side_by_side, np.errstate(invalid="ignore"):
            densities = mixture.log_density(_expansion(rows, mixture, side_by_side))
        # NaN or infinity in a row shows in its density, so X needs no pass of its own unless it is to be refused.
        if not np.isfinite(densities).all():
            self._checked(X)
        return densities

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The mean log density."""
        return float(self.score_samples(X).mean())

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each component's responsibility (n, K) for each row."""
        rows, mixture = self._checked(X), self._mixture()
        with allowed_cores() as side_by_side:
            return mixture.responsibilities(_expansion(rows, mixture, side_by_side))

    def predict(self, X: ArrayLike) -> Ints:
        """The most responsible component (n,) of each row."""
        return self.predict_proba(X).argmax(axis=1)

    def _checked(self, X: ArrayLike, ensure_all_finite: bool = True) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, dtype=[np.float64, np.float32], reset=False, ensure_all_finite=ensure_all_finite)

    def _mixture(self) -> Mixture:
        return Mixture(self.weights_, self.means_, self.variances_)

    def _take(self, mixture: Mixture) -> None:
        self.weights_, self.means_, self.variances_ = mixture.weights, mixture.means, mixture.variances


def _expansion(rows: Floats, mixture: Mixture, side_by_side: SideBySide) -> Expansion:
    return Expansion(rows, mixture.centre, rows.dtype == np.float32 or len(rows) >= _FEWEST_TO_ROUND, side_by_side)
