"""Several runs of one data set as one evaluation, in which each method of each run is a score of its own.

Every plot, paired difference and list of errors then works on runs as it does on methods.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from faceviz.engine.evaluation.trials import TrialTable
from faceviz.progress import Progress
from faceviz.workflows.study.analyse.runs import Run, differing, titles
from faceviz.workflows.study.analyse.summary import Measures, Summary, paired_differences, yaws_of
from faceviz.workflows.study.results import Evaluation, Origin


def overlaid(runs: Sequence[Run], methods: Sequence[str], names_alone: bool = False) -> tuple[Evaluation, Summary]:
    """Join runs into one evaluation and summary, without differences. `names_alone` leaves the method out of titles."""
    results = [run.results for run in runs if run.results]
    first, first_summary = results[0]
    trials, places, people = _joined([evaluation for evaluation, _ in results])
    names, origins, summaries = dict[str, str](), dict[str, Origin](), dict[str, Summary]()
    for number, ((evaluation, summary), title) in enumerate(zip(results, titles(runs), strict=True)):
        for method in (key for key in methods if key in summary.methods):
            key, name = f"{method}@{number + 1}" if runs[1:] else method, evaluation.method_names[method]
            names[key] = name if len(runs) == 1 else title if names_alone else f"{name}, {title}"
            origins[key], summaries[key] = Origin(evaluation, method, places[number]), summary
    scores = {
        key: np.where(each.rows < 0, np.nan, each.evaluation.trials.scores[each.method][each.rows])
        for key, each in origins.items()
    }
    changes = "; ".join(f"{name} ({', '.join(values)})" for name, values in differing(runs).items())
    joined = replace(
        first,
        trials=replace(trials, scores=scores),
        method_names=names,
        people=people,
        poses=tuple(sorted({pose for evaluation, _ in results for pose in evaluation.poses})),
        protocol=f"The runs differ in {changes}." if changes else first.protocol,
        trained={},
        groups=None,
        origins=origins,
    )
    yaws = yaws_of(joined)
    rows = (
        replace(each.row(origins[key].method, yaw), method=key) if yaw in each.yaws else Measures(key, yaw)
        for key, each in summaries.items()
        for yaw in yaws
    )
    groups = (
        row._replace(method=key)
        for key, each in summaries.items()
        for row in each.groups
        if row.method == origins[key].method
    )
    return joined, replace(
        first_summary, methods=tuple(names), yaws=yaws, rows=tuple(rows), differences=(), groups=tuple(groups)
    )


def compared(runs: Sequence[Run], method: str, progress: Progress) -> tuple[Evaluation, Summary]:
    """One method of each run, with the paired differences on the trials that two runs share."""
    evaluation, summary = overlaid(runs, [method], names_alone=True)
    return evaluation, replace(summary, differences=tuple(paired_differences(evaluation, progress)))


def _joined(evaluations: Sequence[Evaluation]) -> tuple[TrialTable, np.ndarray, tuple[str, ...]]:
    """The runs' distinct trials, unscored; each trial's row (runs, trials) in each run, or -1; and people's names."""
    tables = [evaluation.trials for evaluation in evaluations]
    if len(tables) == 1:
        return tables[0], np.arange(len(tables[0].genuine))[None], evaluations[0].people
    people = sorted({name for evaluation in evaluations for name in evaluation.people})

    def stacked(column: str) -> np.ndarray:
        parts = [getattr(table, column) for table in tables]
        if column in ("claimed", "real"):
            parts = [np.searchsorted(people, each.people)[part] for each, part in zip(evaluations, parts, strict=True)]
        return np.concatenate(parts)

    columns = ["gallery", "probe", *(["yaw"] * (tables[0].yaw is not None))]
    _, firsts, numbers = np.unique(
        np.column_stack([*map(stacked, columns)]), axis=0, return_index=True, return_inverse=True
    )
    places = np.full((len(tables), len(firsts)), -1)
    for row, own in zip(
        places, np.split(numbers.ravel(), np.cumsum([len(t.genuine) for t in tables])[:-1]), strict=True
    ):
        row[own] = np.arange(len(own))
    kept: dict[str, Any] = {column: stacked(column)[firsts] for column in ("genuine", "claimed", "real", *columns)}
    return TrialTable(scores={}, **kept), places, tuple(people)
