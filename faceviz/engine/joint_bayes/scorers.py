"""What a fitted baseline is: a few arrays that score two aligned lists of rows (n, d), and that a file can hold."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from faceviz.engine.arrays import Floats, log_sum
from faceviz.engine.joint_bayes.model import PairForm

# Pairs times people: both grow with a data set, so all at once would take the square of the memory.
_POSTERIORS_AT_ONCE = 250_000


@dataclass(frozen=True, eq=False)
class Cosine:
    def score_pairs(self, first: Floats, second: Floats) -> Floats:
        lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
        return (first * second).sum(axis=1) / np.maximum(lengths, 1e-300)


@dataclass(frozen=True, eq=False)
class ReferenceFaces:
    """Eq. 11: how much two faces agree on whom they resemble among `people` (P, k), along `directions` (d, k)."""

    mean: Floats
    directions: Floats
    people: Floats

    def score_pairs(self, first: Floats, second: Floats) -> Floats:
        scores, step = np.empty(len(first)), max(_POSTERIORS_AT_ONCE // len(self.people), 16)
        for start in range(0, len(first), step):
            block = slice(start, start + step)
            scores[block] = self._scores(first[block], second[block])
        return scores

    def _scores(self, first: Floats, second: Floats) -> Floats:
        agreement = self._log_posteriors(first) + self._log_posteriors(second)
        return log_sum(agreement) + np.log(len(self.people))

    def _log_posteriors(self, faces: Floats) -> Floats:
        logs = (faces - self.mean) @ self.directions @ self.people.T - 0.5 * (self.people**2).sum(axis=1)
        return logs - log_sum(logs)[:, None]


Scorer: TypeAlias = PairForm | Cosine | ReferenceFaces
SCORER_KINDS: dict[str, type[Scorer]] = {"quadratic": PairForm, "cosine": Cosine, "reference_faces": ReferenceFaces}
