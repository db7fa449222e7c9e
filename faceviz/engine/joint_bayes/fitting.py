"""Learning the two covariances by EM.

In the diagonal basis, a person with n photos whose mean is z has an identity with posterior variance
c = λ / (1 + nλ) and mean n c z. So an iteration needs one eigendecomposition, and no inverse per person.
The paper's M-step uses those means alone. Exact EM adds the variances, and never lowers the likelihood.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.joint_bayes.model import JointModel, diagonalise
from faceviz.engine.joint_bayes.pooling import Pooled
from faceviz.engine.joint_bayes.scatter import Scatter
from faceviz.pools.threads import Spread, in_turn

# Whether (between, within) start at random. With no iterations, "scatter" is the paper's fifth start.
STARTS = {
    "scatter": (False, False),
    "random_within": (False, True),
    "random_between": (True, False),
    "random": (True, True),
}
# As a fraction of the total variance. Without it, a direction in which nobody varies has infinite likelihood.
_WITHIN_FLOOR = 1e-6


@dataclass(frozen=True)
class EmRecipe:
    iterations: int = 10
    tolerance: float = 0.0
    exact: bool = True
    start: str = "scatter"
    shrinkage: float = 0.0


@dataclass(frozen=True, eq=False)
class Fit:
    """EM's result. `log_likelihoods` are per photo: at the start and after each iteration, all before shrinkage."""

    model: JointModel
    between: Floats
    within: Floats
    log_likelihoods: Floats
    converged: bool
    within_is_singular: bool


def fit_joint_model(scatter: Scatter, recipe: EmRecipe, seed: int, spread: Spread = in_turn) -> Fit:
    pooled = Pooled.of(scatter, spread)
    into, back = pooled.whitening()
    white = pooled.mapped(into)
    singular = bool(np.linalg.eigvalsh(white.within_sum)[0] < _WITHIN_FLOOR * white.photos)
    between, within = _start(white, recipe.start, np.random.default_rng(seed))

    # Both covariances are kept along the latest `directions`, where each step leaves them.
    directions: Floats = np.eye(len(between))
    history: list[float] = []
    while True:
        within = _floored(within, directions) if singular else within
        ratios, turn = diagonalise(between, within)
        directions = directions @ turn
        likelihood, between, within = _em_step(white, ratios, directions, recipe.exact, spread)
        history.append(likelihood)
        converged = len(history) > 1 and abs(history[-1] - history[-2]) < recipe.tolerance
        if converged or len(history) > recipe.iterations:
            break

    undo = np.linalg.inv(directions)
    between, within = (undo.T * ratios) @ undo, undo.T @ undo
    axes, stretch = _orthonormal_axes(back)
    log_volume = np.log(np.abs(stretch.diagonal())).sum()
    if recipe.shrinkage:
        # In the rows' own units. Whitened, a sphere can be too thin to invert.
        into, back = axes, axes.T
        between, within = (shrunk(stretch @ each @ stretch.T, recipe.shrinkage) for each in (between, within))
        ratios, directions = diagonalise(between, within)
    return Fit(
        JointModel(scatter.mean, into @ directions, ratios),
        back.T @ between @ back,
        back.T @ within @ back,
        np.array(history) - log_volume,
        bool(converged),
        singular,
    )


def _start(white: Pooled, name: str, random: np.random.Generator) -> tuple[Floats, Floats]:
    def random_covariance() -> Floats:
        rows = random.standard_normal((2 * len(white.within_sum) + 2, len(white.within_sum)))
        return rows.T @ rows / len(rows)

    random_between, random_within = STARTS[name]
    return (
        random_covariance() if random_between else white.between,
        random_covariance() if random_within else white.within,
    )


def _em_step(
    white: Pooled, ratios: Floats, directions: Floats, exact: bool, spread: Spread
) -> tuple[float, Floats, Floats]:
    """A model's log likelihood per photo, and the next S_μ and S_ε along its directions."""
    counts, people, photos = white.counts, white.people, white.photos
    doubt, scales = ratios / (1 + counts * ratios), np.sqrt(counts) / (1 + counts * ratios)

    def squares(rows: slice) -> tuple[Floats, Floats]:
        """Σ n u uᵀ and Σ n² u uᵀ, where u = z / (1 + nλ) is what a mean keeps once its identity n λ u is taken."""
        group, scaled = white.group[rows], white.means[rows] @ directions
        scaled *= scales[group]
        once = scaled.T @ scaled
        scaled *= np.sqrt(counts)[group]
        return once, scaled.T @ scaled

    half = len(white.means) // 2
    parts = [
        partial(squares, slice(half)),
        partial(squares, slice(half, None)),
        lambda: directions.T @ white.within_sum @ directions,
        lambda: np.linalg.slogdet(directions).logabsdet,
    ]
    first, second, around_means, log_volume = spread(lambda part: part(), parts)
    within_sum, twice = around_means + first[0] + second[0], first[1] + second[1]
    penalty = within_sum.trace() + ratios @ twice.diagonal() + (people @ np.log1p(counts * ratios)).sum()
    return (
        float(log_volume - 0.5 * (len(ratios) * np.log(2 * np.pi) + penalty / photos)),
        (np.outer(ratios, ratios) * twice + np.diag(exact * people @ doubt)) / people.sum(),
        (within_sum + np.diag(exact * people @ (counts * doubt))) / photos,
    )


def _floored(covariance: Floats, directions: Floats) -> Floats:
    """The likeliest covariance above the floor, so that EM stays monotone."""
    undo = np.linalg.inv(directions)
    variances, axes = np.linalg.eigh(undo.T @ covariance @ undo)
    axes = directions.T @ axes
    return (axes * np.maximum(variances, _WITHIN_FLOOR)) @ axes.T


def _orthonormal_axes(back: Floats) -> tuple[Floats, Floats]:
    """QR of `back` transposed, (d, r) and (r, r). It keeps the digits of small rows only if they come last."""
    order = np.argsort(-np.abs(back).max(axis=0))
    axes, triangle = np.linalg.qr(back.T[order])
    return axes[np.argsort(order)], triangle


def shrunk(covariance: Floats, amount: float) -> Floats:
    """The covariance, shrunk towards a sphere of the same mean variance."""
    return (1 - amount) * covariance + amount * covariance.diagonal().mean() * np.eye(len(covariance))
