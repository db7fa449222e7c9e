"""Errors by group. A system has one threshold for everyone, so the groups' errors are counted at a shared one."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.evaluation.bootstrap import FEWEST_GENUINE, Estimate, People, interval, resample, share
from faceviz.engine.evaluation.roc import Roc
from faceviz.progress import Progress
from faceviz.workflows.study.results import Evaluation


class GroupRow(NamedTuple):
    """`frr` and `far` are at the `threshold`, which all groups share. A measure is None without its trials."""

    method: str
    yaw: float | None
    group: str
    people: int
    genuine: int
    impostor: int
    threshold: float
    eer: Estimate | None
    frr: Estimate | None
    far: Estimate | None

    def as_json(self) -> dict[str, Any]:
        entry = self._asdict()
        for name in ("eer", "frr", "far"):
            entry |= Estimate.columns(name, entry.pop(name))
        return entry


def measure_groups(
    evaluation: Evaluation, thresholds: Mapping[tuple[str, float | None], float | None], progress: Progress
) -> Iterator[GroupRow]:
    """`thresholds` are by method and yaw."""
    trials, groups, seed = evaluation.trials, evaluation.groups, evaluation.study.settings.seed
    if groups is None or trials.claimed is None or trials.real is None:
        return
    for number, group in enumerate(groups.names):
        progress("Measuring the groups", number / len(groups.names))
        inside = np.flatnonzero(groups.of_trial == number)
        for (method, yaw), threshold in thresholds.items():
            at = inside[(np.asarray(trials.yaw)[inside] == yaw) & ~np.isnan(trials.scores[method][inside])]
            if threshold is None or not len(at):
                continue
            scores, genuine, people = (
                trials.scores[method][at],
                trials.genuine[at],
                People.of(trials.claimed[at], trials.real[at]),
            )
            wrong = (scores >= threshold) != genuine
            frr, far = (_share(wrong[kind], people[kind], seed) for kind in (genuine, ~genuine))
            counts = len(np.unique(people.real)), int(genuine.sum()), int((~genuine).sum())
            yield GroupRow(method, yaw, group, *counts, threshold, _eer(scores, genuine, people, seed), frr, far)


def _share(wrong: Bools, people: People, seed: int) -> Estimate | None:
    return share(wrong, People.of(people.claimed, people.real), seed) if len(wrong) else None


def _eer(scores: Floats, genuine: Bools, people: People, seed: int) -> Estimate | None:
    if (roc := Roc.of(scores, genuine)) is None:
        return None
    rate = roc.equal_error.rate
    # Without an error there is nothing to resample, and an interval of 0 to 0 would mislead.
    if genuine.sum() < FEWEST_GENUINE or not rate:
        return Estimate(rate, None, None)
    (drawn,) = resample([(scores, roc)], genuine, people, seed)
    return Estimate(rate, *interval(rate, drawn.equal_error_rates()))
