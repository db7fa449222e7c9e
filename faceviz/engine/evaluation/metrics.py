"""Error rates of genuine against impostor scores. A score at or above the threshold is accepted."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class EqualError(NamedTuple):
    rate: float
    threshold: float


def equal_error(genuine: ArrayLike, impostor: ArrayLike) -> EqualError:
    """Where the ROC, with ties grouped and points joined by straight lines, crosses FAR = FRR."""
    genuine, impostor = (np.sort(np.asarray(scores, np.float64), axis=None) for scores in (genuine, impostor))
    if not len(genuine) or not len(impostor):
        raise ValueError("an equal error rate needs at least one genuine and one impostor score")
    scores = np.union1d(genuine, impostor)
    # One threshold below all scores, one between each two neighbours, one above all.
    thresholds = np.concatenate([scores[:1], (scores[:-1] + scores[1:]) / 2, scores[-1:]])
    false_rejects = np.append(np.searchsorted(genuine, scores) / len(genuine), 1.0)
    false_accepts = np.append(1 - np.searchsorted(impostor, scores) / len(impostor), 0.0)
    gap = false_rejects - false_accepts
    return EqualError(float(np.interp(0, gap, false_accepts)), float(np.interp(0, gap, thresholds)))
