"""Error rates with 95% intervals from resampling people, as the accuracy benchmarks print them."""

import numpy as np

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.evaluation.bootstrap import People, draws, interval, resample
from faceviz.engine.evaluation.roc import Roc


def people_of(claimed: np.ndarray, real: np.ndarray) -> People:
    """Number the people who occur in the trials, whether they are given by name or by number."""
    present, numbers = np.unique([claimed, real], return_inverse=True)
    return People(numbers[0], numbers[1], len(present))


def equal_error_rates(scores: Floats, genuine: Bools, people: People) -> Floats:
    """The EER, followed by those of `Resamples`. One seed draws the same people for every method and yaw."""
    roc = Roc(np.sort(scores[genuine]), np.sort(scores[~genuine]))
    (drawn,) = resample([(scores, roc)], genuine, people, seed=0)
    return np.append(roc.equal_error.rate, drawn.equal_error_rates())


def shares(happened: Bools, people: People) -> Floats:
    """The share of the trials in which it happened, in the form of `equal_error_rates`."""
    times = draws(people.count, 0).astype(np.float32)
    weights = times[people.claimed] * np.where((people.claimed == people.real)[:, None], 1, times[people.real])
    with np.errstate(invalid="ignore"):
        return np.append(happened.mean(), happened @ weights / weights.sum(axis=0))


def with_interval(rates: Floats, least: float = 0.0) -> str:
    """A rate and its resamples, in percent."""
    low, high = interval(float(rates[0]), rates[1:], least)
    return f"{100 * rates[0]:.1f}" + ("" if low is None or high is None else f" ({100 * low:.1f} to {100 * high:.1f})")
