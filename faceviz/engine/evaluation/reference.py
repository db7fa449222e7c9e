"""Reference scores from people outside training, and the thresholds and ratios that follow from them."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.calibration import fit_calibration
from faceviz.engine.evaluation.metrics import EqualError, equal_error

FEWEST_GENUINE_TRIALS = 100
VERDICT_ERROR_RATE = 0.05
# After a method's key, this names the references of its adjusted scores.
ADJUSTED = ".adjusted"
# The share of impostors whose adjusted score may be called `same`. It is low, since look-alikes pass several times as
# often as these random strangers. A shared room or look raises a score most at like poses.
_LIKE_POSES_RATE, _UNLIKE_POSES_RATE = 0.005, 0.01
# The kind of photo in the references of a model that the user trained.
OWN_KIND = "held-out"
# Calibration favours everyday photos, which users bring. Fitted to studio pairs, it would be overconfident on them.
EVERYDAY_KIND, _EVERYDAY_WEIGHT = "everyday", 9.0
# The least calibration slope. A method no better than chance gets ratios near 1 that still rise with its score.
_LEAST_SLOPE = 1e-3
_NEAR_CHANCE_EER = 0.4

# The bands, in whole degrees with ends included. The first is for faces that share a world model, where WIAM equals AM.
YAW_DIFFERENCES = ((0.0, 0.0), (1.0, 32.0), (33.0, 68.0), (69.0, 117.0), (118.0, 180.0), (181.0, 360.0))
LIKE_POSES_WITHIN = YAW_DIFFERENCES[1][1]
GALLERY_TURNS = ((0.0, 32.0), (33.0, 180.0))


@dataclass(frozen=True, eq=False)
class Trials:
    genuine: Floats
    impostor: Floats

    @cached_property
    def equal_error(self) -> EqualError:
        return equal_error(self.genuine, self.impostor)

    def share_reaching(self, score: float) -> float:
        """The share of impostors at or above the score. A search needs rates too small to count, so the top
        VERDICT_ERROR_RATE is continued as an exponential, which falls more slowly than a Gaussian."""
        start, scale = self._tail
        if score <= start:
            return float(np.mean(self.impostor >= score))
        return VERDICT_ERROR_RATE * math.exp((start - score) / scale) if scale else 0.0

    def score_reached_by(self, share: float) -> float:
        """The inverse of `share_reaching`, for a share of at most VERDICT_ERROR_RATE."""
        start, scale = self._tail
        return start + scale * math.log(VERDICT_ERROR_RATE / share)

    @cached_property
    def _tail(self) -> tuple[float, float]:
        """Where the top impostors start, and by how much they exceed that on average."""
        start = _rarely_exceeded(self.impostor)
        excess = self.impostor[self.impostor > start] - start
        return start, float(excess.mean()) if len(excess) else 0.0


@dataclass(frozen=True, eq=False)
class Reference:
    """One method's trials in one band of pose difference, by kind of photo, such as studio or everyday.

    Nobody tells us which kind a user brings, so every bound holds for each kind, and the EER is the worst kind's.
    """

    by_kind: Mapping[str, Trials]
    most_false_accepts: float = VERDICT_ERROR_RATE

    @cached_property
    def pooled(self) -> Trials:
        kinds = self.by_kind.values()
        return Trials(np.concatenate([t.genuine for t in kinds]), np.concatenate([t.impostor for t in kinds]))

    @property
    def threshold(self) -> float:
        return self.pooled.equal_error.threshold

    @cached_property
    def middle_impostor(self) -> float:
        return float(np.median(self.pooled.impostor))

    @cached_property
    def plain_stranger(self) -> float:
        """The score that four impostors in five stay below."""
        return float(np.quantile(self.pooled.impostor, 0.8))

    @cached_property
    def average_impostor(self) -> float:
        return float(self.pooled.impostor.mean(dtype=float))

    @cached_property
    def worst_eer(self) -> float:
        return max(trials.equal_error.rate for trials in self.by_kind.values())

    @property
    def is_enough(self) -> bool:
        return len(self.pooled.genuine) >= FEWEST_GENUINE_TRIALS

    @property
    def is_near_chance(self) -> bool:
        return all(trials.equal_error.rate > _NEAR_CHANCE_EER for trials in self.by_kind.values())

    @property
    def neutral_score(self) -> float:
        """The score whose calibrated likelihood ratio is 1."""
        return self._line[0]

    @cached_property
    def log10_lr_bounds(self) -> tuple[float, float]:
        """The least and greatest log10 likelihood ratio: n pairs cannot show anything rarer than one in n + 1."""
        kinds = self.by_kind.values()
        genuine, impostor = min(len(t.genuine) for t in kinds), min(len(t.impostor) for t in kinds)
        return -math.log10(genuine + 1), math.log10(impostor + 1)

    @cached_property
    def same_above(self) -> float:
        rare = (trials.score_reached_by(self.most_false_accepts) for trials in self.by_kind.values())
        return max(self.threshold, self.neutral_score, *rare)

    @cached_property
    def different_below(self) -> float:
        rare = (-_rarely_exceeded(-trials.genuine) for trials in self.by_kind.values())
        return min(self.threshold, self.neutral_score, *rare)

    def log10_lr(self, score: float) -> float | None:
        if not self.is_enough:
            return None
        (neutral, slope), (least, most) = self._line, self.log10_lr_bounds
        return float(min(max(slope * (score - neutral), least), most))

    def false_accept_rate(self, score: float) -> float:
        """The share of impostors that reach the score, in the worst kind of photo."""
        return max(trials.share_reaching(score) for trials in self.by_kind.values())

    @cached_property
    def _line(self) -> tuple[float, float]:
        """The neutral score, and what a unit of score adds to the log10 likelihood ratio."""
        weights = np.array([_EVERYDAY_WEIGHT if kind == EVERYDAY_KIND else 1.0 for kind in self.by_kind])
        groups = [(np.sort(trials.genuine), np.sort(trials.impostor)) for trials in self.by_kind.values()]
        line = fit_calibration(groups, (weights / weights.sum()).tolist())
        neutral = line.centre - line.spread * line.offset / line.slope if line.slope > _LEAST_SLOPE else self.threshold
        return neutral, max(line.slope, _LEAST_SLOPE) / line.spread / math.log(10)


@dataclass(frozen=True, eq=False)
class Band:
    """Each method's references for pairs whose yaws differ by `low` to `high`, widened to whole `YAW_DIFFERENCES`.

    `gallery_turn` is the range of the gallery's yaw without its sign. At one difference, a frontal
    gallery scores higher than a turned one, impostors too, so the two cannot share thresholds.
    `decider` is a method that was added later, and beat the model's own on the same pairs.
    """

    low: float
    high: float
    references: Mapping[str, Reference]
    gallery_turn: tuple[float, float] = (0.0, 180.0)
    decider: str = ""

    @property
    def poses(self) -> tuple[tuple[float, float], ...]:
        """Two bands with the same of these serve the same pairs."""
        return self.span, (self.gallery_turn[0], self.gallery_turn[1])

    @property
    def has_like_poses(self) -> bool:
        return self.low <= LIKE_POSES_WITHIN

    @cached_property
    def adjusted(self) -> dict[str, Reference]:
        """The references of adjusted scores, by their method's key, with their higher bar for `same`."""
        rate = _LIKE_POSES_RATE if self.has_like_poses else _UNLIKE_POSES_RATE
        found = {key: each for key, each in self.references.items() if key.endswith(ADJUSTED) and each.is_enough}
        return {key.removesuffix(ADJUSTED): Reference(each.by_kind, rate) for key, each in found.items()}

    @property
    def span(self) -> tuple[float, float]:
        """The range of yaw differences that it serves. It is widened, since older files leave gaps between bands."""
        return _range_of(self.low)[0], _range_of(self.high)[1]

    @property
    def is_near_chance(self) -> bool:
        return all(reference.is_near_chance for reference in self.references.values())

    def holds(self, gallery_yaw: float, probe_yaw: float, share_a_world: bool) -> bool:
        apart, turn = band_coordinates(np.array(gallery_yaw), np.array(probe_yaw), np.array(share_a_world))
        (low, high), (least, most) = self.span, self.gallery_turn
        return bool(low <= apart <= high and least <= turn <= most)


def band_coordinates(
    gallery_yaws: Floats, probe_yaws: Floats, share_a_world: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's place among `YAW_DIFFERENCES` and `GALLERY_TURNS`, for drawing references and for finding them."""
    apart = np.maximum(np.rint(np.abs(gallery_yaws - probe_yaws)), 1)
    # Beyond a model's last pose, faces share a world however far apart they are.
    return np.where(share_a_world & (apart <= LIKE_POSES_WITHIN), 0, apart), np.rint(np.abs(gallery_yaws))


def _range_of(difference: float) -> tuple[float, float]:
    return YAW_DIFFERENCES[bisect_left([high for _, high in YAW_DIFFERENCES[:-1]], difference)]


def _rarely_exceeded(scores: Floats) -> float:
    """The value that at most VERDICT_ERROR_RATE of the scores lie above."""
    return float(np.sort(scores)[-1 - int(VERDICT_ERROR_RATE * len(scores))])
