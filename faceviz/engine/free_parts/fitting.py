"""Estimating mixtures: EM for a world model, relevance (MAP) adaptation for a client."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.free_parts.mixture import Mixture, Statistics

_SEEDING_ROWS = 10_000


@dataclass(frozen=True)
class AdaptationRecipe:
    """`weighted` is the paper's section 6: a gallery patch counts as far as it could occur in the probe's pose.

    With `mirrored`, a frontal gallery's mirror image is enrolled too.
    """

    relevance: float = 16.0
    passes: int = 3
    weighted: bool = False
    mirrored: bool = False


def variance_floor(rows: Floats, fraction: float) -> Floats:
    """The least variance (d,) that a component may have: a fraction of the data's, and never zero."""
    spread = rows.var(axis=0, dtype=np.float64)
    # A constant column's computed variance is rounding noise, not zero.
    varies = np.ptp(rows, axis=0) > 0
    return fraction * np.where(varies, spread, spread[varies].mean() if varies.any() else 1.0)


def initial_mixture(rows: Floats, components: int, floor: Floats, seed: int) -> Mixture:
    """Start from the best of a few short k-means runs on a sample of the rows."""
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


def em_steps(
    mixture: Mixture, rows: Floats, floor: Floats, row_weights: Floats | None = None
) -> Iterator[tuple[Mixture, float]]:
    """Endless EM: each new mixture, with the mean log likelihood of the one before it."""
    while True:
        seen = mixture.statistics(rows, row_weights)
        mixture = Mixture(seen.counts / seen.counts.sum(), seen.means, np.maximum(seen.variances, floor))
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
        mixture = _blend(prior, mixture.statistics(rows, row_weights), recipe.relevance)
    return mixture


def trust_in(counts: Floats, relevance: float) -> Floats:
    """How far (K,), from 0 to 1, each component moves from the prior to the rows that it saw."""
    return counts / (counts + relevance)


def _blend(prior: Mixture, seen: Statistics, relevance: float) -> Mixture:
    trust = trust_in(seen.counts, relevance)
    weights = trust * seen.counts / seen.counts.sum() + (1 - trust) * prior.weights
    trust = trust[:, None]
    shift = seen.means - prior.means
    # The usual blend of second moments, rearranged so that nothing large is subtracted.
    variances = trust * seen.variances + (1 - trust) * (prior.variances + trust * shift**2)
    return Mixture(weights / weights.sum(), prior.means + trust * shift, np.maximum(variances, 1e-3 * prior.variances))
