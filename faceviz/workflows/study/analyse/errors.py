"""Single trials that went wrong: the worst, and those on which two methods or two systems disagree."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.evaluation.trials import TrialTable
from faceviz.workflows.study.analyse.summary import Difference, Summary
from faceviz.workflows.study.results import Evaluation


class Errors(NamedTuple):
    """Genuine trials from the lowest score up, and impostor trials from the highest down."""

    false_rejects: Ints
    false_accepts: Ints


class Changes(NamedTuple):
    """The errors that only the first method makes (`fixed`), and that only the second makes (`introduced`)."""

    fixed: Errors
    introduced: Errors


def worst_trials(trials: TrialTable, method: str, yaw: float | None, threshold: float | None = None) -> Errors:
    """The errors at this threshold, the worst first. Without a threshold, every scored trial in that order."""
    scores = trials.scores[method]
    chosen = _scored(trials, method, yaw)
    return _ranked(trials, scores, chosen if threshold is None else chosen & _wrong(trials, method, threshold))


def changed_errors(trials: TrialTable, summary: Summary, first: str, second: str, yaw: float | None) -> Changes:
    """The errors that only one of two methods makes, each at its own equal-error threshold, the worst first."""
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


class Disagreement(NamedTuple):
    """A trial that only one of two systems gets `wrong`. The scores are in the files' own units."""

    first: str
    second: str
    trial: str
    genuine: bool
    wrong: str
    first_score: float
    second_score: float


def sole_errors(evaluation: Evaluation, summary: Summary, pair: Difference) -> tuple[Ints, Ints]:
    """Return the trials that only the first system gets wrong, and those that only the second does."""
    first, second = changed_errors(evaluation.trials, summary, pair.first, pair.second, pair.yaw)
    return np.concatenate(first), np.concatenate(second)


def disagreements(
    evaluation: Evaluation, summary: Summary, pair: Difference, most: int | None = None
) -> Iterator[Disagreement]:
    """Yield up to `most` errors of each system: false rejects and then false accepts, the worst first."""
    trials, systems, sign = evaluation.trials, (pair.first, pair.second), -1 if evaluation.study.distances else 1
    for wrong, rows in zip(systems, sole_errors(evaluation, summary, pair), strict=True):
        for row in rows[:most].tolist():
            first, second = (sign * float(trials.scores[system][row]) for system in systems)
            name = " ".join(filter(None, trial_names(evaluation, row)))
            yield Disagreement(*systems, name, bool(trials.genuine[row]), wrong, first, second)


def trial_names(evaluation: Evaluation, row: int) -> tuple[str, str]:
    """Names for a trial's two sides: its people if known, or its names in a score file, or just its number."""
    trials, people = evaluation.trials, evaluation.people
    names = [str(column[row]) for column in trials.names]
    if trials.claimed is not None and trials.real is not None and people:
        claimed, real = people[trials.claimed[row]], people[trials.real[row]]
        return claimed, f"{real} ({names[-1]})" if names else real
    return (names[0], "".join(names[1:])) if names else (f"trial {row + 1:,}", "")
