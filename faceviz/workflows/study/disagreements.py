"""The trials on which two systems disagree, each at its own equal-error threshold."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Ints
from faceviz.workflows.study.errors import changed_errors
from faceviz.workflows.study.results import Evaluation
from faceviz.workflows.study.summary import Difference, Summary


class Disagreement(NamedTuple):
    """`wrong` is the system that errs. The scores are in the files' own units."""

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
    """A trial goes by its people, else by its names in a score file, else by its number."""
    trials, people = evaluation.trials, evaluation.people
    names = [str(column[row]) for column in trials.names]
    if trials.claimed is not None and trials.real is not None and people:
        claimed, real = people[trials.claimed[row]], people[trials.real[row]]
        return claimed, f"{real} ({names[-1]})" if names else real
    return (names[0], "".join(names[1:])) if names else (f"trial {row + 1:,}", "")
