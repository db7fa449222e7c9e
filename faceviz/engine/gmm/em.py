"""Estimating mixtures: EM for a world model, relevance (MAP) adaptation for a client."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from faceviz.engine.arrays import LARGEST_NUMBER, Floats
from faceviz.engine.gmm.fast_arithmetic import Expansion, blocks_of
from faceviz.engine.gmm.mixture import Mixture, Statistics
from faceviz.pools.threads import SideBySide, in_turn

_SEEDING_ROWS = 10_000


@dataclass(frozen=True)
class AdaptationRecipe:
    """MAP's settings. If `weighted` (section 6), a gallery patch counts as far as it could occur in the probe's pose.

    With `mirrored`, a frontal gallery's mirror image is enrolled too.
    """

    relevance: Annotated[float, Meta(ge=0, le=LARGEST_NUMBER)] = 16.0
    passes: Annotated[int, Meta(ge=1, le=100)] = 3
    weighted: bool = False
    mirrored: bool = False


def variance_floor(rows: Floats, fraction: float, side_by_side: SideBySide = in_turn) -> Floats:
    """The least variance (d,) that a component may have: a fraction of the data's, and never zero."""
    # Measured from the first row, so that an offset costs no digits and a constant column gives exactly zero.
    origin = rows[0].astype(np.float64)

    def sums(block: slice) -> tuple[Floats, Floats]:
        moved, ones = rows[block] - origin, np.ones(len(rows[block]))
        return ones @ moved, ones @ np.square(moved, out=moved)

    first, second = np.sum(side_by_side(sums, blocks_of(rows)), axis=0) / len(rows)
    variances = second - first**2
    varies = variances > 0
    return fraction * np.where(varies, variances, variances[varies].mean() if varies.any() else 1.0)


def initial_mixture(rows: Floats, components: int, floor: Floats, seed: int) -> Mixture:
    """Start from the best of a few short k-means runs on a sample of the rows. The published figures rest on it."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    count = min(len(rows), max(_SEEDING_ROWS, 10 * components))
    sample = rows[np.random.default_rng(seed).choice(len(rows), count, replace=False)].astype(np.float64)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        nearest = KMeans(components, n_init=3, max_iter=10, random_state=seed).fit_predict(sample)
    # Duplicate rows can leave a cluster empty, so such a one borrows a row.
    groups = [sample[nearest == k] if (nearest == k).any() else sample[k : k + 1] for k in range(components)]
    sizes = np.array([len(group) for group in groups])
    return Mixture(
        sizes / sizes.sum(),
        np.array([group.mean(axis=0) for group in groups]),
        np.maximum([group.var(axis=0) for group in groups], floor),
    )


def m_step(seen: Statistics, floor: Floats) -> Mixture:
    return Mixture(seen.counts / seen.counts.sum(), seen.means, np.maximum(seen.variances, floor))


def em_steps(mixture: Mixture, rows: Floats | Expansion, floor: Floats) -> Iterator[tuple[Mixture, float]]:
    """Run EM without end, yielding each new mixture with the mean log likelihood of the one before it."""
    data = mixture.expansion(rows).keeping()
    while True:
        seen = mixture.e_step(data)
        fitted = m_step(seen, floor)
        # A component that has just shrunk to a spike would get its variance from rounding errors.
        if data.rounds_for(mixture.means, mixture.variances) and not data.rounds_for(fitted.means, fitted.variances):
            seen = mixture.e_step(replace(data, may_round=False))
            fitted = m_step(seen, floor)
        mixture = fitted
        yield mixture, seen.mean_log_likelihood


def train_mixture(rows: Floats, components: int, iterations: int, floor_fraction: float, seed: int) -> Mixture:
    floor = variance_floor(rows, floor_fraction)
    mixture = initial_mixture(rows, components, floor, seed)
    steps = em_steps(mixture, rows, floor)
    for _ in range(iterations):
        mixture, _ = next(steps)
    return mixture


def adapt(prior: Mixture, rows: Floats, recipe: AdaptationRecipe, row_weights: Floats | None = None) -> Mixture:
    """Move weights, means and variances towards the rows (n, d), as far as each component saw any.

    Every pass aligns the rows with the latest mixture but blends with the same prior.
    """
    mixture = prior
    for _ in range(recipe.passes):
        mixture = _blend(prior, mixture.e_step(rows, row_weights), recipe.relevance)
    return mixture


def adaptation_coefficients(counts: Floats, relevance: float) -> Floats:
    """α (K,): how far, from 0 to 1, each component moves from the prior to the rows that it saw."""
    return counts / (counts + relevance)


def _blend(prior: Mixture, seen: Statistics, relevance: float) -> Mixture:
    alpha = adaptation_coefficients(seen.counts, relevance)
    weights = alpha * seen.counts / seen.counts.sum() + (1 - alpha) * prior.weights
    alpha = alpha[:, None]
    shift = seen.means - prior.means
    # The usual blend of second moments, rearranged so that nothing large is subtracted.
    variances = alpha * seen.variances + (1 - alpha) * (prior.variances + alpha * shift**2)
    return Mixture(weights / weights.sum(), prior.means + alpha * shift, np.maximum(variances, 1e-3 * prior.variances))
