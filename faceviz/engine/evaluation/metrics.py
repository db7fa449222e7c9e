"""Error rates of genuine against impostor scores. A score at or above the threshold is accepted."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from faceviz.engine.arrays import Floats


class EqualError(NamedTuple):
    rate: float
    threshold: float


def equal_error(genuine: ArrayLike, impostor: ArrayLike) -> EqualError:
    """Where the ROC, with ties grouped and points joined by straight lines, crosses FAR = FRR."""
    genuine, impostor = (np.sort(np.asarray(scores, np.float64), axis=None) for scores in (genuine, impostor))
    return equal_error_of_sorted(genuine, impostor)


def equal_error_of_sorted(genuine: Floats, impostor: Floats) -> EqualError:
    """`equal_error` for sorted scores, by bisection, which needs no more memory. Thresholds lie between scores."""
    if not len(genuine) or not len(impostor):
        raise ValueError("an equal error rate needs at least one genuine and one impostor score")
    both = genuine, impostor

    def gap(score: float) -> float:
        return float(genuine.searchsorted(score) / len(genuine) + impostor.searchsorted(score) / len(impostor) - 1)

    # The ROC crosses while the threshold passes this score.
    crossing = max(scores[count - 1] for scores in both if (count := bisect_right(scores, 0.0, key=gap)))
    starts = [scores.searchsorted(crossing) for scores in both]
    ends = [scores.searchsorted(crossing, "right") for scores in both]
    below = max((scores[at - 1] for scores, at in zip(both, starts, strict=True) if at), default=crossing)
    above = min((scores[at] for scores, at in zip(both, ends, strict=True) if at < len(scores)), default=crossing)
    false_rejects = np.array([starts[0], ends[0]]) / len(genuine)
    false_accepts = 1 - np.array([starts[1], ends[1]]) / len(impostor)
    gaps, thresholds = false_rejects - false_accepts, [below / 2 + crossing / 2, crossing / 2 + above / 2]
    return EqualError(float(np.interp(0, gaps, false_accepts)), float(np.interp(0, gaps, thresholds)))
