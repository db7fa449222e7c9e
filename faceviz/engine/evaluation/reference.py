"""Reference scores from people outside training, and the verdicts that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.metrics import EqualError, equal_error

Verdict: TypeAlias = Literal["same", "different", "inconclusive"]

FEWEST_GENUINE_TRIALS = 100
VERDICT_ERROR_RATE = 0.05
# The kind of photo in the references of a model that the user trained.
OWN_KIND = "held-out"


@dataclass(frozen=True, eq=False)
class Trials:
    genuine: Floats
    impostor: Floats

    @cached_property
    def equal_error(self) -> EqualError:
        return equal_error(self.genuine, self.impostor)


@dataclass(frozen=True, eq=False)
class Reference:
    """One method's trials in one band of pose difference, by kind of photo, such as studio or everyday."""

    by_kind: Mapping[str, Trials]

    @cached_property
    def pooled(self) -> Trials:
        kinds = self.by_kind.values()
        return Trials(np.concatenate([t.genuine for t in kinds]), np.concatenate([t.impostor for t in kinds]))

    @property
    def threshold(self) -> float:
        return self.pooled.equal_error.threshold

    @property
    def is_enough(self) -> bool:
        return len(self.pooled.genuine) >= FEWEST_GENUINE_TRIALS

    @cached_property
    def same_above(self) -> float:
        return max(self.threshold, *(_rarely_exceeded(trials.impostor) for trials in self._binding))

    @cached_property
    def different_below(self) -> float:
        return min(self.threshold, *(-_rarely_exceeded(-trials.genuine) for trials in self._binding))

    def verdict(self, score: float) -> Verdict | None:
        if not self.is_enough:
            return None
        if score > self.same_above:
            return "same"
        return "different" if score < self.different_below else "inconclusive"

    @property
    def _binding(self) -> list[Trials]:
        """Nobody tells us which kind of photo a user brings, so the error rate must hold for each."""
        return [self.pooled, *(t for t in self.by_kind.values() if len(t.genuine) >= FEWEST_GENUINE_TRIALS)]


@dataclass(frozen=True, eq=False)
class MethodScore:
    """A score. `reference` is None where the model has no trials that it could be held against.

    `withholds_same` is for a face unlike any in the reference, such as a covered one, where strangers score high too.
    """

    score: float
    reference: Reference | None
    withholds_same: bool = False

    @property
    def threshold(self) -> float | None:
        return self.reference.threshold if self.reference else None

    @property
    def verdict(self) -> Verdict | None:
        verdict = self.reference.verdict(self.score) if self.reference else None
        return "inconclusive" if verdict == "same" and self.withholds_same else verdict

    @property
    def leaning(self) -> Verdict | None:
        """The side of the equal-error threshold that the score lies on."""
        if self.verdict is None or self.threshold is None:
            return None
        return "same" if self.score > self.threshold else "different"

    @cached_property
    def impostors_below(self) -> float | None:
        """The share of the reference impostors that score lower."""
        return float(np.mean(self.reference.pooled.impostor < self.score)) if self.reference else None

    @property
    def reference_eer(self) -> float | None:
        return self.reference.pooled.equal_error.rate if self.reference else None

    def as_json(self) -> dict[str, float | str | None]:
        return {name: getattr(self, name) for name in ("score", "threshold", "verdict", "reference_eer")}


@dataclass(frozen=True, eq=False)
class Band:
    """References by method, for pairs whose model poses are `low` to `high` degrees apart, ends included.

    `gallery_turn` is the range of the gallery's pose without its sign. At one pose difference, a frontal
    gallery scores higher than a turned one, impostors too, so the two cannot share thresholds.
    """

    low: float
    high: float
    references: Mapping[str, Reference]
    gallery_turn: tuple[float, float] = (0.0, 180.0)

    def holds(self, gallery_pose: float, probe_pose: float) -> bool:
        least, most = self.gallery_turn
        return self.low <= abs(gallery_pose - probe_pose) <= self.high and least <= abs(gallery_pose) <= most


def _rarely_exceeded(scores: Floats) -> float:
    """The value that at most VERDICT_ERROR_RATE of the scores lie above."""
    return float(np.sort(scores)[-1 - int(VERDICT_ERROR_RATE * len(scores))])
