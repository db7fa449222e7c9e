"""Learning the two covariances by EM: the second paper's model learning.

In the diagonal basis, a person with n photos whose mean is z has an identity with posterior variance
c = λ / (1 + nλ) and mean n c z. So an iteration needs one eigendecomposition, and no inverse per person.
The paper's M-step uses those means alone. Exact EM adds the variances, and never lowers the likelihood.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.methods.joint_bayes.model import JointModel, diagonalise
from faceviz.engine.methods.joint_bayes.scatter import Pooled, Scatter
from faceviz.pools.threads import SideBySide, in_turn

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


class Expectations(NamedTuple):
    """The E-step's result, along the model's directions. `log_volume` is the log determinant of those.

    `identity_variance` (groups, k) is c, for each number of photos. `variation_sum` (k, k) is Σ ε εᵀ over the photos,
    and `pull_sum` is Σ (μ/λ)(μ/λ)ᵀ over the people, which stays finite where λ is 0.
    """

    identity_variance: Floats
    variation_sum: Floats
    pull_sum: Floats
    log_volume: float


def fit_joint_model(scatter: Scatter, recipe: EmRecipe, seed: int, side_by_side: SideBySide = in_turn) -> Fit:
    pooled = Pooled.of(scatter, side_by_side)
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
        expected = e_step(white, ratios, directions, side_by_side)
        between, within = m_step(white, ratios, expected, recipe.exact)
        history.append(log_likelihood(white, ratios, expected))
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


def e_step(data: Pooled, ratios: Floats, directions: Floats, side_by_side: SideBySide) -> Expectations:
    """What the model expects of each person's identity μ and of each photo's variation ε."""
    shrinking = 1 / (1 + data.counts * ratios)
    around_means, of_means, pull_sum, log_volume = data.sums_of_squares(directions, shrinking, side_by_side)
    return Expectations(ratios * shrinking, around_means + of_means, pull_sum, log_volume)


def m_step(data: Pooled, ratios: Floats, expected: Expectations, exact: bool) -> tuple[Floats, Floats]:
    """S_μ and S_ε, as the covariances of the expected μ and ε. Exact EM adds what is uncertain about them."""
    between, within = np.outer(ratios, ratios) * expected.pull_sum, expected.variation_sum
    if exact:
        between = between + np.diag(data.people @ expected.identity_variance)
        within = within + np.diag(data.people @ (data.counts * expected.identity_variance))
    return between / data.people.sum(), within / data.photos


def log_likelihood(data: Pooled, ratios: Floats, expected: Expectations) -> float:
    """The log likelihood per photo, of the model that the E-step used."""
    distances = expected.variation_sum.trace() + ratios @ expected.pull_sum.diagonal()
    log_determinants = (data.people @ np.log1p(data.counts * ratios)).sum()
    per_photo = len(ratios) * np.log(2 * np.pi) + (distances + log_determinants) / data.photos
    return float(expected.log_volume - per_photo / 2)


def _start(white: Pooled, name: str, random: np.random.Generator) -> tuple[Floats, Floats]:
    def random_covariance() -> Floats:
        rows = random.standard_normal((2 * len(white.within_sum) + 2, len(white.within_sum)))
        return rows.T @ rows / len(rows)

    random_between, random_within = STARTS[name]
    return (
        random_covariance() if random_between else white.between,
        random_covariance() if random_within else white.within,
    )


def _floored(covariance: Floats, directions: Floats) -> Floats:
    """The likeliest covariance with no variance below the floor, so that EM still never lowers the likelihood."""
    undo = np.linalg.inv(directions)
    variances, axes = np.linalg.eigh(undo.T @ covariance @ undo)
    axes = directions.T @ axes
    return (axes * np.maximum(variances, _WITHIN_FLOOR)) @ axes.T


def _orthonormal_axes(back: Floats) -> tuple[Floats, Floats]:
    """QR of `back` transposed, (d, r) and (r, r). Rows go in largest first, so that small ones keep their digits."""
    order = np.argsort(-np.abs(back).max(axis=0))
    axes, triangle = np.linalg.qr(back.T[order])
    return axes[np.argsort(order)], triangle


def shrunk(covariance: Floats, amount: float) -> Floats:
    """The covariance, shrunk towards a sphere of the same mean variance."""
    return (1 - amount) * covariance + amount * covariance.diagonal().mean() * np.eye(len(covariance))
