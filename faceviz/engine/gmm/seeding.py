"""A start for EM that costs about one of its iterations: k-means++ on a small sample."""

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.gmm.mixture import Mixture
from faceviz.pools.threads import SideBySide, in_turn

_FEWEST_ROWS, _ROWS_PER_COMPONENT = 2000, 50
_RUNS, _TRIES, _STEPS = 2, 10, 4


def quick_start(rows: Floats, components: int, floor: Floats, seed: int, side_by_side: SideBySide = in_turn) -> Mixture:
    random = np.random.default_rng(seed)
    count = min(len(rows), max(_FEWEST_ROWS, _ROWS_PER_COMPONENT * components))
    sample = rows[random.choice(len(rows), count, replace=False)].astype(np.float64)
    centre = sample.mean(axis=0)
    sample -= centre
    draws = [(int(random.integers(count)), random.random((components - 1, _TRIES))) for _ in range(_RUNS)]
    runs = side_by_side(lambda drawn: _k_means(sample, _spread_out(sample, *drawn)), draws)
    means, nearest = min(runs, key=lambda run: np.square(sample - run[0][run[1]]).sum())
    members, squares = _membership(nearest, components), np.square(sample - means[nearest])
    # Each cluster gains a row of average spread, so that one of a single row, or of none, can still grow.
    sizes = members.sum(axis=1) + 1
    variances = (members @ squares + squares.mean(axis=0)) / sizes[:, None]
    return Mixture(sizes / sizes.sum(), means + centre, np.maximum(variances, floor))


def _spread_out(sample: Floats, first: int, uniform: Floats) -> Floats:
    """The k-means++ seeds (Arthur and Vassilvitskii), each the best of a few drawn by squared distance."""
    norms, ones = np.square(sample).sum(axis=1), np.ones(len(sample))
    # A row of one times a column of the other is a squared distance.
    left, right = np.column_stack([-2 * sample, norms, ones]), np.vstack([sample.T, ones, norms])
    chosen = [first]
    nearest = left[chosen[0]] @ right
    for draws in uniform:
        running = np.abs(nearest).cumsum()
        tried = running[:-1].searchsorted(draws * running[-1])
        distances = np.minimum(left[tried] @ right, nearest)
        best = distances.sum(axis=1).argmin()
        chosen.append(tried[best])
        nearest = distances[best]
    return sample[chosen]


def _k_means(sample: Floats, means: Floats) -> tuple[Floats, Ints]:
    for _ in range(_STEPS):
        nearest = (sample @ means.T - 0.5 * np.square(means).sum(axis=1)).argmax(axis=1)
        sizes = np.bincount(nearest, minlength=len(means))[:, None]
        means = np.where(sizes > 0, _membership(nearest, len(means)) @ sample / np.maximum(sizes, 1), means)
    return means, nearest


def _membership(nearest: Ints, components: int) -> Floats:
    members = np.zeros((components, len(nearest)))
    members[nearest, np.arange(len(nearest))] = 1
    return members
