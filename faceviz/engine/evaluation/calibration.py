"""Calibration: the line that turns a raw score into a log likelihood ratio, by logistic regression.

It needs NumPy alone, because the window's first verdict waits for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from faceviz.engine.arrays import Floats

_PENALTY = 0.1
_MOST_FITTED = 50_000
# In standard deviations: a stand-in such as -1e30 for "no match" must not set the slope.
_FARTHEST = 50.0
_MOST_STEPS, _MOST_HALVINGS, _TOLERANCE = 100, 30, 1e-10


@dataclass(frozen=True)
class Calibration:
    """The line from a score to its log likelihood ratio: slope × (score − centre) / spread + offset."""

    centre: float
    spread: float
    slope: float = 1.0
    offset: float = 0.0

    def log_ratios(self, scores: Floats) -> Floats:
        """The natural log likelihood ratios of the scores."""
        reach = _FARTHEST * self.spread
        standard = (np.clip(scores, self.centre - reach, self.centre + reach) - self.centre) / self.spread
        return standard * self.slope + self.offset


def fit_calibration(groups: Sequence[tuple[Floats, Floats]], shares: Sequence[float] = (1.0,)) -> Calibration:
    """Fit the line of least Cllr to groups of sorted (genuine, impostor) scores, weighted by `shares`, not size.

    Equal priors make the log odds a log likelihood ratio. A mild penalty keeps the slope finite if no scores overlap.
    """
    sides = [_evenly(scores) for group in groups for scores in group]
    marks = [side[round(quantile * (len(side) - 1))] for side in sides for quantile in (0.16, 0.84)]
    low, high = float(min(marks)), float(max(marks))
    standard = Calibration(low / 2 + high / 2, (high / 2 - low / 2) or 1.0)
    sizes = np.array([len(side) for side in sides])
    slope, offset = _fit_logistic(
        standard.log_ratios(np.concatenate(sides).astype(np.float64)),
        np.repeat(np.tile([1.0, -1.0], len(groups)), sizes),
        np.repeat(np.repeat(shares, 2) / sizes, sizes),
        _PENALTY / min(sizes[::2].sum(), sizes[1::2].sum()),
    )
    return replace(standard, slope=slope, offset=offset)


def _fit_logistic(scores: Floats, signs: Floats, weights: Floats, penalty: float) -> tuple[float, float]:
    """The slope and offset, by Newton's method. `signs` is 1 for a genuine score and -1 for an impostor's."""
    design, ridge = np.array([signs * scores, signs]), np.array([penalty, 0.0])

    def judged(line: Floats) -> tuple[float, Floats]:
        losses = np.logaddexp(0, -line @ design)
        return float(weights @ losses + ridge @ line**2 / 2), losses

    line = np.zeros(2)
    cost, losses = judged(line)
    for _ in range(_MOST_STEPS):
        wrong = -np.expm1(-losses)
        gradient = ridge * line - design @ (weights * wrong)
        step = np.linalg.solve((design * (weights * wrong * (1 - wrong))) @ design.T + np.diag(ridge), gradient)
        if step @ gradient < _TOLERANCE:
            break
        # A whole step can overshoot where a few scores lie far out.
        for _ in range(_MOST_HALVINGS):
            lower, losses = judged(line - step)
            if lower <= cost:
                break
            step /= 2
        line, cost = line - step, lower
    return float(line[0]), float(line[1])


def _evenly(ordered: Floats) -> Floats:
    step = -(-len(ordered) // _MOST_FITTED)
    return ordered[step // 2 :: step]
