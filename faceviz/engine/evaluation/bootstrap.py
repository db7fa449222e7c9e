"""Confidence intervals by the bootstrap. It resamples people if known, as one person's trials are not independent.

A resample draws people with replacement. A genuine trial counts as often as its person was drawn, and an impostor
trial as the product for its two people. Scores are binned first, so a resample's ROC is one row of a matrix product.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.evaluation.roc import Roc, bins_of

RESAMPLES = 1000
# With more genuine or more impostor trials than this, only a sample is used, which can only widen an interval.
MOST_TRIALS = 100_000
# With fewer genuine trials than this, an interval would be falsely narrow: one alone may give 0% (0–0).
FEWEST_GENUINE = 5
_MOST_EDGES = 400
_MOST_BATCHES, _EDGES_NEAR_EER = 2000, 40
_BLOCK = 1024


class Estimate(NamedTuple):
    """A value with its 95% interval. The ends are None if there are too few people for one."""

    value: float
    low: float | None
    high: float | None

    @staticmethod
    def columns(name: str, estimate: "Estimate | None") -> dict[str, float | None]:
        return dict(zip((name, f"{name}_low", f"{name}_high"), estimate or (None,) * 3, strict=True))


@dataclass(frozen=True, eq=False)
class People:
    """Each trial's claimed and real person (trials,), as numbers below `count`."""

    claimed: Ints
    real: Ints
    count: int

    @classmethod
    def of(cls, claimed: np.ndarray, real: np.ndarray) -> "People":
        """Number the people who occur in the trials, whether they are given by name or by number."""
        present, numbers = np.unique([claimed, real], return_inverse=True)
        return cls(numbers[0], numbers[1], len(present))

    def __getitem__(self, rows: Bools | Ints | slice) -> "People":
        return People(self.claimed[rows], self.real[rows], self.count)


@dataclass(frozen=True, eq=False)
class Resamples:
    """ROCs (1 + resamples, points) by rising threshold: first of the trials as they are, then of each resample.

    Each measure is (1 + resamples,), with NaN where a resample lacks one kind of trial.
    """

    far: Floats
    frr: Floats

    def equal_error_rates(self) -> Floats:
        gap, rows = self.frr - self.far, np.arange(len(self.far))
        after = (gap > 0).argmax(axis=1)
        share = gap[rows, after - 1] / (gap[rows, after - 1] - gap[rows, after])
        return self.far[rows, after - 1] * (1 - share) + self.far[rows, after] * share

    def areas(self) -> Floats:
        return np.asarray(-np.trapezoid(1 - self.frr, self.far, axis=1))

    def frrs_at_far(self, far: float) -> Floats:
        found = self.frr[np.arange(len(self.far)), (self.far <= far + 1e-12).argmax(axis=1)]
        return np.where(np.isnan(self.far[:, 0]), np.nan, found)


def resample(
    methods: Sequence[tuple[Floats, Roc]], genuine: Bools, people: People | None, seed: int
) -> list[Resamples]:
    """Bootstrap each method's ROC from its scores (trials,), free of NaN. With `people`, all share the resamples."""
    edges = [roc.bin_edges(_MOST_EDGES) for _, roc in methods]
    sizes = [2 * len(marks) + 1 for marks in edges]
    kept: Ints | slice = slice(None)
    if people and is_thinned(int(genuine.sum()), int((~genuine).sum())):
        kept = _sample(genuine, seed)
        people = People.of(people.claimed[kept], people.real[kept])
    bins = [bins_of(scores[kept], marks) for (scores, _), marks in zip(methods, edges, strict=True)]
    random = np.random.default_rng(seed)
    counts = []
    for kind in (genuine[kept], ~genuine[kept]):
        chosen = [column[kind] for column in bins]
        by_trials = (_over_trials(column, size, random) for column, size in zip(chosen, sizes, strict=True))
        counts.append(_over_people(chosen, sizes, people[kind], seed) if people else list(by_trials))
    return [Resamples(1 - _shares_below(i), _shares_below(g)) for g, i in zip(*counts, strict=True)]


def dealt_into_batches(columns: Sequence[Floats], genuine: Bools, seed: int) -> Ints:
    """Put each trial in a random batch. Resampling batches stands in for resampling trials, at a fixed cost.

    The trials are put in order by their scores first, so that the order of a file's lines changes nothing.
    """
    order, batches = np.lexsort([*columns, genuine]), np.empty(len(genuine), np.int32)
    batches[order] = np.random.default_rng(seed).permutation(len(genuine)) % _MOST_BATCHES
    return batches


def eers_over_batches(scores: Floats, roc: Roc, genuine: Bools, batches: Ints, count: int, seed: int) -> Floats:
    """One method's EER in each resample of `count` batches. Methods share resamples, so EERs can be subtracted."""
    # No resample's threshold strays by six standard errors, so only the scores within that need fine bins.
    rate, nearby = roc.equal_error.rate, []
    reach = 6 * np.sqrt(rate * (1 - rate) / (fewest := min(len(roc.genuine), len(roc.impostor)))) + 6 / fewest
    for ordered, middle in ((roc.genuine, rate), (roc.impostor, 1 - rate)):
        shares = np.linspace(middle - reach, middle + reach, _EDGES_NEAR_EER).clip(0, 1)
        nearby.append(ordered[np.rint(shares * (len(ordered) - 1)).astype(int)])
    edges = np.union1d(*nearby)
    bins, times = bins_of(scores, edges), draws(count, seed).astype(np.float32)
    tallies = (
        csr_array((np.ones(kind.sum(), np.float32), (bins[kind], batches[kind])), (2 * len(edges) + 1, count))
        for kind in (genuine, ~genuine)
    )
    below_genuine, below_impostor = (_shares_below((tally @ times).astype(np.float64)) for tally in tallies)
    return Resamples(1 - below_impostor, below_genuine).equal_error_rates()


def share(happened: Bools, people: People, seed: int) -> Estimate:
    """The share of the trials in which something happened, with its interval.

    A share of 0 or 1 is the same in every resample, so it gets the exact binomial bound, with a person as one trial.
    """
    value, reach = float(happened.mean()), 1 - 0.025 ** (1 / people.count)
    if value in (0, 1):
        return Estimate(value, max(value - reach, 0.0), min(value + reach, 1.0))
    (counts,) = _over_people([happened.astype(int)], [2], people, seed)
    with np.errstate(invalid="ignore"):
        return Estimate(value, *interval(value, counts[1] / counts.sum(axis=0)))


def is_thinned(genuine: int, impostor: int) -> bool:
    return max(genuine, impostor) > MOST_TRIALS


def interval(estimate: float, values: Floats, least: float = 0.0) -> tuple[float, float] | tuple[None, None]:
    """The 95% interval from a measure of `Resamples`, shifted to undo the bias of binning and thinning."""
    drawn = values[1:][~np.isnan(values[1:])]
    if len(drawn) < RESAMPLES / 2:
        return None, None
    low, high = np.clip(np.quantile(drawn, [0.025, 0.975]) + estimate - values[0], least, 1).round(12)
    return min(float(low), estimate), max(float(high), estimate)


@functools.lru_cache(maxsize=1)
def draws(people: int, seed: int) -> Ints:
    """How often each person is drawn in each resample, (people, 1 + resamples). The first column is all ones."""
    random = np.random.default_rng(seed)
    times = np.ones((1 + RESAMPLES, people), np.uint8)
    for row in times[1:]:
        row[:] = np.bincount(random.integers(people, size=people), minlength=people)
    return np.ascontiguousarray(times.T)


def _over_people(bins: list[Ints], sizes: list[int], people: People, seed: int) -> list[Floats]:
    times = draws(people.count, seed)
    counts = [np.zeros((size, 1 + RESAMPLES)) for size in sizes]
    for start in range(0, len(people.claimed), _BLOCK):
        block = slice(start, start + _BLOCK)
        claimed, real = people.claimed[block], people.real[block]
        second = times[real]
        second[claimed == real] = 1
        weights = np.multiply(times[claimed], second, dtype=np.float32)
        for total, column in zip(counts, bins, strict=True):
            total += _membership(column[block], len(total)) @ weights
    return list(counts)


def _over_trials(bins: Ints, size: int, random: np.random.Generator) -> Floats:
    """Each bin's count (size, 1 + resamples) when trials are resampled. One multinomial draw gives a resample."""
    tally, counts = np.bincount(bins), np.zeros((size, 1 + RESAMPLES))
    cells = np.flatnonzero(tally)
    counts[cells] = np.vstack([tally[cells], random.multinomial(len(bins), tally[cells] / len(bins), RESAMPLES)]).T
    return counts


def _membership(bins: Ints, size: int) -> csc_array:
    return csc_array((np.ones(len(bins), np.float32), bins, np.arange(len(bins) + 1)), (size, len(bins)))


def _shares_below(counts: Floats) -> Floats:
    below = np.pad(counts.T.cumsum(axis=1), ((0, 0), (1, 0)))
    with np.errstate(invalid="ignore"):
        return below / below[:, -1:]


def _sample(genuine: Bools, seed: int) -> Ints:
    random = np.random.default_rng(seed)
    kinds = (np.flatnonzero(kind) for kind in (genuine, ~genuine))
    return np.concatenate([random.choice(rows, min(len(rows), MOST_TRIALS), replace=False) for rows in kinds])
