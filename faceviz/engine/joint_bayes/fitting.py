"""Learning the two covariances by EM.

In the diagonal basis, a person with n photos whose mean is z has an identity with posterior variance
c = λ / (1 + nλ) and mean n c z. So an iteration needs one eigendecomposition, and no inverse per person.
The paper's M-step uses those means alone. Exact EM adds the variances, and never lowers the likelihood.

People with the same n enter only through the sum of squares of their means, so d rows stand in for any number of them.
"""

from dataclasses import dataclass, replace

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.cores import Spread, in_turn
from faceviz.engine.joint_bayes.model import JointModel, diagonalise
from faceviz.engine.joint_bayes.scatter import Scatter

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
    """`log_likelihoods` are per photo: of the start, then after each iteration, all before shrinkage."""

    model: JointModel
    between: Floats
    within: Floats
    log_likelihoods: Floats
    converged: bool
    within_is_singular: bool


@dataclass(frozen=True, eq=False)
class _Pooled:
    """Groups of `people` (G,) with `counts` (G, 1) photos each. `group` (R,) says whose each of `means` (R, d) is."""

    counts: Floats
    people: Ints
    means: Floats
    group: Ints
    within_sum: Floats

    @property
    def photos(self) -> float:
        return float(self.people @ self.counts[:, 0])

    def mapped(self, matrix: Floats) -> "_Pooled":
        return replace(self, means=self.means @ matrix, within_sum=matrix.T @ self.within_sum @ matrix)


def fit_joint_model(scatter: Scatter, recipe: EmRecipe, seed: int, spread: Spread = in_turn) -> Fit:
    into, back = scatter.whitening()
    white = scatter.mapped(into)
    singular = bool(np.linalg.eigvalsh(white.within_sum)[0] < _WITHIN_FLOOR * white.photos)
    between, within = _start(white, recipe.start, np.random.default_rng(seed))

    pooled, history = _pooled(white), list[float]()
    while True:
        within = _floored(within) if singular else within
        ratios, directions = diagonalise(between, within)
        diagonal = pooled.mapped(directions)
        history.append(_log_likelihood(diagonal, ratios) - 0.5 * np.linalg.slogdet(within)[1])
        converged = len(history) > 1 and abs(history[-1] - history[-2]) < recipe.tolerance
        if converged or len(history) > recipe.iterations:
            break
        between, within = _maximise(diagonal, ratios, within @ directions, recipe.exact, spread)

    if recipe.shrinkage:
        between, within = (_shrunk(covariance, into, back, recipe.shrinkage) for covariance in (between, within))
        ratios, directions = diagonalise(between, within)
    log_volume = np.log(np.abs(np.linalg.qr(back.T).R.diagonal())).sum()
    return Fit(
        JointModel(scatter.mean, into @ directions, ratios),
        back.T @ between @ back,
        back.T @ within @ back,
        np.array(history) - log_volume,
        bool(converged),
        singular,
    )


def _start(white: Scatter, name: str, random: np.random.Generator) -> tuple[Floats, Floats]:
    def random_covariance() -> Floats:
        rows = random.standard_normal((2 * len(white.mean) + 2, len(white.mean)))
        return rows.T @ rows / len(rows)

    random_between, random_within = STARTS[name]
    return (
        random_covariance() if random_between else white.between,
        random_covariance() if random_within else white.within,
    )


def _pooled(white: Scatter) -> _Pooled:
    counts, people = np.unique(white.counts, return_counts=True)
    groups = [_condensed(white.person_means[white.counts == count]) for count in counts]
    group = np.repeat(np.arange(len(counts)), [len(rows) for rows in groups])
    return _Pooled(counts[:, None].astype(np.float64), people, np.vstack(groups), group, white.within_sum)


def _condensed(rows: Floats) -> Floats:
    """At most d rows with the same sum of squares (d, d)."""
    if len(rows) <= rows.shape[1]:
        return rows
    try:
        return np.linalg.cholesky(rows.T @ rows).T
    except np.linalg.LinAlgError:  # They do not vary every way.
        return np.linalg.qr(rows).R


def _maximise(diagonal: _Pooled, ratios: Floats, undo: Floats, exact: bool, spread: Spread) -> list[Floats]:
    """The new S_μ and S_ε, taken out of the diagonal basis by `undo`."""
    counts, people = diagonal.counts, diagonal.people
    doubt = ratios / (1 + counts * ratios)

    def between() -> Floats:
        identities = (counts * doubt)[diagonal.group] * diagonal.means
        return (identities.T @ identities + exact * np.diag(people @ doubt)) / people.sum()

    def within() -> Floats:
        left_over = (np.sqrt(counts) / (1 + counts * ratios))[diagonal.group] * diagonal.means
        total = diagonal.within_sum + left_over.T @ left_over + exact * np.diag(people @ (counts * doubt))
        return total / diagonal.photos

    return spread(lambda covariance: undo @ covariance() @ undo.T, [between, within])


def _log_likelihood(diagonal: _Pooled, ratios: Floats) -> float:
    counts = diagonal.counts
    distances = np.vdot((counts / (1 + counts * ratios))[diagonal.group] * diagonal.means, diagonal.means)
    total = (diagonal.people @ np.log1p(counts * ratios)).sum() + distances + diagonal.within_sum.trace()
    return -0.5 * float(len(ratios) * np.log(2 * np.pi) + total / diagonal.photos)


def _floored(covariance: Floats) -> Floats:
    """The likeliest covariance above the floor, so that EM stays monotone."""
    variances, axes = np.linalg.eigh(covariance)
    return (axes * np.maximum(variances, _WITHIN_FLOOR)) @ axes.T


def _shrunk(covariance: Floats, into: Floats, back: Floats, amount: float) -> Floats:
    """Towards a sphere of the same mean variance, in the rows' own units."""
    mean_variance = np.trace(covariance @ back @ back.T) / len(back)
    return (1 - amount) * covariance + amount * mean_variance * into.T @ into
