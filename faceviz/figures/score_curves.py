"""A method's reference scores as two smooth histograms on one axis."""

import functools
from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.reference import Reference

_BINS = 72
_SMOOTHING = np.exp(-0.5 * (np.arange(-5, 6) / 1.6) ** 2)


@dataclass(frozen=True, eq=False)
class ScoreCurves:
    """Heights (bins,) from 0 to 1, evenly spaced from `low` to `high`. Both curves have the same area."""

    low: float
    high: float
    genuine: Floats
    impostor: Floats

    def place(self, score: float) -> float:
        """Along the axis, from 0 to 1. A score beyond an end stays at that end."""
        return float(min(max((score - self.low) / (self.high - self.low), 0), 1))


@functools.lru_cache(maxsize=64)
def score_curves(reference: Reference) -> ScoreCurves:
    trials = reference.pooled
    low = min(float(np.quantile(trials.impostor, 0.01)), reference.different_below)
    high = max(float(np.quantile(trials.genuine, 0.99)), reference.same_above)
    margin = max(0.08 * (high - low), 1e-6)
    span = low - margin, high + margin
    genuine, impostor = (
        np.convolve(np.histogram(scores, _BINS, span)[0] / len(scores), _SMOOTHING, "same")
        for scores in (trials.genuine, trials.impostor)
    )
    peak = max(genuine.max(), impostor.max(), 1e-12)
    return ScoreCurves(*span, genuine / peak, impostor / peak)
