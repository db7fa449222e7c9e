"""The methods that the paper compares Joint Bayesian with, and cosine similarity.

Each takes training rows (n, d) with their people (n,), and returns a `Scorer`.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from faceviz.engine.arrays import Floats, Ints, log_sum
from faceviz.engine.evaluation.metrics import equal_error
from faceviz.engine.evaluation.pairs import deal_folds, draw_pairs
from faceviz.engine.methods.joint_bayes.model import JointModel, PairForm, diagonalise
from faceviz.engine.methods.joint_bayes.scatter import Scatter
from faceviz.errors import InputError

# Pairs times people: both grow with a data set, so all at once would take the square of the memory.
_POSTERIORS_AT_ONCE = 250_000
# The paper found this best for LDA and PLDA.
_SUBSPACE = 100
_TRAINING_PAIRS = 20_000
_RIDGE = 1e-4
_PLDA_ITERATIONS = 10
_METRIC_STEPS, _METRIC_PENALTY = 30, 0.01


@dataclass(frozen=True, eq=False)
class Cosine:
    def score_pairs(self, first: Floats, second: Floats) -> Floats:
        lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
        return (first * second).sum(axis=1) / np.maximum(lengths, 1e-300)


@dataclass(frozen=True, eq=False)
class ReferenceFaces:
    """Eq. 11's scorer: whether two faces resemble the same reference `people` (P, k), along `directions` (d, k)."""

    mean: Floats
    directions: Floats
    people: Floats

    def score_pairs(self, first: Floats, second: Floats) -> Floats:
        scores, step = np.empty(len(first)), max(_POSTERIORS_AT_ONCE // len(self.people), 16)
        for start in range(0, len(first), step):
            block = slice(start, start + step)
            scores[block] = self._scores(first[block], second[block])
        return scores

    def _scores(self, first: Floats, second: Floats) -> Floats:
        agreement = self._log_posteriors(first) + self._log_posteriors(second)
        return log_sum(agreement) + np.log(len(self.people))

    def _log_posteriors(self, faces: Floats) -> Floats:
        logs = (faces - self.mean) @ self.directions @ self.people.T - 0.5 * (self.people**2).sum(axis=1)
        return logs - log_sum(logs)[:, None]


Scorer: TypeAlias = PairForm | Cosine | ReferenceFaces
SCORER_KINDS: dict[str, type[Scorer]] = {"quadratic": PairForm, "cosine": Cosine, "reference_faces": ReferenceFaces}


@dataclass(frozen=True)
class Baseline:
    key: str
    title: str
    fit: Callable[[Floats, Ints], Scorer]


def _regular(covariance: Floats) -> Floats:
    """The covariance plus a ridge, so that it is invertible even with fewer samples than dimensions."""
    return covariance + _RIDGE * max(covariance.diagonal().mean(), 1e-12) * np.eye(len(covariance))


def difference_ratio(same: Floats, different: Floats) -> PairForm:
    """log N(a − b; 0, same) − log N(a − b; 0, different)."""
    variances, directions = diagonalise(_regular(different), _regular(same))
    weights = 1 / variances - 1
    return PairForm(np.zeros(len(same)), directions, weights, weights, 0.5 * np.log(variances))


def _closeness(projection: Floats) -> PairForm:
    """A form that scores minus the squared distance."""
    weights = np.full(projection.shape[1], -2.0)
    return PairForm(np.zeros(len(projection)), projection, weights, weights, np.zeros_like(weights))


def _bayesian_face(rows: Floats, labels: Ints) -> Scorer:
    """Moghaddam, Jebara and Pentland: two Gaussians for the difference of the faces."""
    return difference_ratio(2 * Scatter.of(rows, labels).within, 2 * np.atleast_2d(np.cov(rows.T)))


def _naive_joint(rows: Floats, labels: Ints) -> Scorer:
    """The naive model of section 2.1. With each pair taken both ways round, its sum and difference are uncorrelated."""
    mean, pairs = rows.mean(axis=0), draw_pairs(labels, np.ones(len(rows), bool), _TRAINING_PAIRS, seed=0)
    first, second = rows[pairs.first] - mean, rows[pairs.second] - mean
    of_sum, of_difference = (
        difference_ratio(*(x[kind].T @ x[kind] / kind.sum() for kind in (pairs.same, ~pairs.same)))
        for x in (first + second, first - second)
    )
    return PairForm(
        mean,
        np.hstack([of_sum.directions, of_difference.directions]),
        np.append(of_sum.own, of_difference.own),
        np.append(-of_sum.cross, of_difference.cross),
        np.append(of_sum.constant, of_difference.constant),
    )


def _lda_directions(scatter: Scatter) -> Floats:
    return diagonalise(scatter.between, _regular(scatter.within))[1][:, :_SUBSPACE]


def _lda(rows: Floats, labels: Ints) -> Scorer:
    return _closeness(_lda_directions(Scatter.of(rows, labels)))


def _unified_subspace(rows: Floats, labels: Ints) -> Scorer:
    """Wang and Tang: leading columns, then their leading within-person directions whitened, then LDA.

    The three sizes are chosen on a fifth of the people, with the others for training.
    """

    def projection(scatter: Scatter, sizes: tuple[float, ...]) -> Floats:
        columns, within, between = (math.ceil(size * rows.shape[1]) for size in sizes)
        variances, axes = np.linalg.eigh(_regular(scatter.within)[:columns, :columns])
        whitening = np.eye(rows.shape[1], columns) @ (axes / np.sqrt(variances))[:, -within:]
        return whitening @ np.linalg.eigh(whitening.T @ scatter.between @ whitening)[1][:, -between:]

    choices = list(itertools.product((1.0, 0.75), (1.0, 0.7), (0.5, 0.25, 0.125)))
    held_out = deal_folds(labels, np.ones(len(rows), bool), 5, seed=0)[0]
    try:
        others, pairs = Scatter.of(rows[~held_out], labels[~held_out]), draw_pairs(labels, held_out, 2000, seed=0)
    except InputError:  # Too few people to spare any.
        return _closeness(projection(Scatter.of(rows, labels), choices[0]))
    first, second = rows[pairs.first], rows[pairs.second]
    tried = {sizes: _closeness(projection(others, sizes)).score_pairs(first, second) for sizes in choices}
    errors = {sizes: equal_error(scores[pairs.same], scores[~pairs.same]) for sizes, scores in tried.items()}
    best = min(choices, key=errors.__getitem__)
    closeness = _closeness(projection(Scatter.of(rows, labels), best))
    # Distances grow with the sizes, and two fits may choose different ones, yet must share a threshold.
    return closeness.weighted(1 / max(-errors[best].threshold, 1e-12))


def _plda(rows: Floats, labels: Ints) -> Scorer:
    """Prince and Elder: x = Bα + Wβ + ξ, with B and W of low rank and ξ diagonal.

    Each iteration is an EM step for B, then a factor-analysis step for W and ξ on what B leaves.
    """
    scatter = Scatter.of(rows, labels)
    counts, rank = scatter.counts[:, None], min(_SUBSPACE, max(rows.shape[1] // 2, 1))
    sums = scatter.person_means * counts
    total = scatter.total_sum

    def leading(covariance: Floats) -> Floats:
        variances, axes = np.linalg.eigh(covariance)
        return axes[:, -rank:] * np.sqrt(np.maximum(variances[-rank:], 0))

    identity, variation = leading(scatter.between), leading(scatter.within)
    noise = _regular(scatter.within).diagonal() / 2
    for _ in range(_PLDA_ITERATIONS):
        weighted = np.linalg.solve(variation @ variation.T + np.diag(noise), identity)
        gains, rotation = np.linalg.eigh(identity.T @ weighted)
        doubt = 1 / (1 + counts * gains)
        factors = doubt * (sums @ weighted @ rotation)
        cross = sums.T @ factors
        identity = np.linalg.solve((factors * counts).T @ factors + np.diag((counts * doubt).sum(axis=0)), cross.T).T
        left = _regular((total - identity @ cross.T) / scatter.photos)
        to_factors = np.linalg.solve(variation @ variation.T + np.diag(noise), variation).T
        moments = np.eye(rank) - to_factors @ variation + to_factors @ left @ to_factors.T
        variation = np.linalg.solve(moments, to_factors @ left).T
        # Where no person's rows differ, rounding would take it below zero.
        noise = np.maximum(np.diagonal(left - variation @ to_factors @ left), 1e-12)
    ratios, directions = diagonalise(identity @ identity.T, variation @ variation.T + np.diag(noise))
    return JointModel(scatter.mean, directions[:, :rank], ratios[:rank]).form


def _mahalanobis(rows: Floats, labels: Ints) -> Scorer:
    """Guillaumin, Verbeek and Schmid's LDML: a logistic loss on the distance, held near LDA's metric."""
    from scipy.optimize import minimize
    from scipy.special import expit

    directions = _lda_directions(Scatter.of(rows, labels))
    pairs = draw_pairs(labels, np.ones(len(rows), bool), _TRAINING_PAIRS, seed=0)
    differences = (rows[pairs.first] - rows[pairs.second]) @ directions
    unit = np.sqrt(max((differences**2).sum(axis=1).std(), 1e-12))
    differences, size = differences / unit, directions.shape[1]
    signs = np.where(pairs.same, 1.0, -1.0)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        mapped = differences @ parameters[1:].reshape(size, size)
        margins = signs * (parameters[0] - (mapped**2).sum(axis=1))
        pull = -signs * expit(-margins) / len(signs)
        strayed = parameters[1:].reshape(size, size) - np.eye(size)
        gradient = _METRIC_PENALTY * strayed - 2 * (differences.T * pull) @ mapped
        penalty = _METRIC_PENALTY * (strayed**2).sum() / 2
        return np.logaddexp(0, -margins).mean() + penalty, np.append(pull.sum(), gradient)

    start = np.append(np.median((differences**2).sum(axis=1)), np.eye(size))
    learned = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _METRIC_STEPS}).x
    return _closeness(directions @ learned[1:].reshape(size, size) / unit)


def _reference_based(rows: Floats, labels: Ints) -> Scorer:
    """The reference-based score of Eq. 11, with each training person's mean as a reference, in LDA's subspace."""
    scatter = Scatter.of(rows, labels)
    directions = _lda_directions(scatter)
    return ReferenceFaces(scatter.mean, directions, scatter.person_means @ directions)


BASELINES = {
    baseline.key: baseline
    for baseline in (
        Baseline("bayesian_face", "Bayesian face", _bayesian_face),
        Baseline("naive_joint", "naive joint", _naive_joint),
        Baseline("unified_subspace", "unified subspace", _unified_subspace),
        Baseline("lda", "LDA", _lda),
        Baseline("plda", "PLDA", _plda),
        Baseline("mahalanobis", "Mahalanobis metric", _mahalanobis),
        Baseline("reference_based", "reference-based", _reference_based),
        Baseline("cosine", "cosine", lambda _rows, _labels: Cosine()),
    )
}
