"""Single trials, as row numbers of the trial table: the worst, and those on which two methods disagree."""

from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.evaluation.trials import TrialTable
from faceviz.workflows.study.summary import Summary


class Errors(NamedTuple):
    """Genuine trials from the lowest score up, and impostor trials from the highest down."""

    false_rejects: Ints
    false_accepts: Ints


class Changes(NamedTuple):
    """Errors of the first method alone, and of the second alone."""

    fixed: Errors
    introduced: Errors


def worst_trials(trials: TrialTable, method: str, yaw: float | None, threshold: float | None = None) -> Errors:
    """The errors at this threshold. With none, every scored trial, in the same order."""
    scores = trials.scores[method]
    chosen = _scored(trials, method, yaw)
    return _ranked(trials, scores, chosen if threshold is None else chosen & _wrong(trials, method, threshold))


def changed_errors(trials: TrialTable, summary: Summary, first: str, second: str, yaw: float | None) -> Changes:
    """Each method judges the shared trials at its own equal-error threshold. The worst errors come first."""
    both = _scored(trials, first, yaw) & _scored(trials, second, yaw)
    thresholds = [summary.row(method, yaw).threshold for method in (first, second)]
    both &= None not in thresholds
    before, after = (both & _wrong(trials, key, at or 0.0) for key, at in zip((first, second), thresholds, strict=True))
    return Changes(
        _ranked(trials, trials.scores[first], before & ~after),
        _ranked(trials, trials.scores[second], after & ~before),
    )


def _scored(trials: TrialTable, method: str, yaw: float | None) -> Bools:
    scored = ~np.isnan(trials.scores[method])
    return scored if trials.yaw is None or yaw is None else scored & (trials.yaw == yaw)


def _wrong(trials: TrialTable, method: str, threshold: float) -> Bools:
    return (trials.scores[method] >= np.float64(threshold)) != trials.genuine


def _ranked(trials: TrialTable, scores: Floats, chosen: Bools) -> Errors:
    genuine, impostor = np.flatnonzero(chosen & trials.genuine), np.flatnonzero(chosen & ~trials.genuine)
    return Errors(
        genuine[np.argsort(scores[genuine], kind="stable")], impostor[np.argsort(-scores[impostor], kind="stable")]
    )
