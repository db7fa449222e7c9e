"""Error rates with 95% intervals from resampling people, as the accuracy benchmarks print them."""

import numpy as np

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.evaluation.bootstrap import Estimate, People, interval, resample
from faceviz.engine.evaluation.roc import Roc


def equal_error_rates(scores: Floats, genuine: Bools, people: People) -> Floats:
    """The EER, followed by those of `Resamples`. One seed draws the same people for every method and yaw."""
    roc = Roc(np.sort(scores[genuine]), np.sort(scores[~genuine]))
    (drawn,) = resample([(scores, roc)], genuine, people, seed=0)
    return np.append(roc.equal_error.rate, drawn.equal_error_rates())


def with_interval(rates: Floats | Estimate, least: float = 0.0) -> str:
    """A rate with its resamples, or an estimate, in percent."""
    low, high = rates[1:] if isinstance(rates, Estimate) else interval(float(rates[0]), rates[1:], least)
    return f"{100 * rates[0]:.1f}" + ("" if low is None or high is None else f" ({100 * low:.1f} to {100 * high:.1f})")
