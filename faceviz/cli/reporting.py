"""Showing an evaluation in the terminal."""

from typing import TYPE_CHECKING, Any

from faceviz.cli.own_rules import print_differences
from faceviz.cli.systems import print_scores, scores_json
from faceviz.cli.terminal import print_json, print_table, progress_bar, tell_skipped, tell_warnings

if TYPE_CHECKING:
    from faceviz.workflows.study.analyse.summary import Summary
    from faceviz.workflows.study.results import Evaluation


def show_evaluation(evaluation: "Evaluation", as_json: bool) -> "tuple[Evaluation, Summary]":
    from faceviz.workflows.study.analyse.summary import summarise

    with progress_bar() as progress:
        summary = summarise(evaluation, progress)
    tell_warnings(evaluation.warnings)
    tell_skipped(evaluation.faces.skipped if evaluation.faces else ())

    is_scores = evaluation.study.is_scores
    if as_json:
        print_json(
            (scores_json if is_scores else rows_json)(evaluation, summary)
            | {"protocol": evaluation.protocol, "resampled": summary.resampled}
            | {"notes": summary.notes, "warnings": evaluation.warnings, "understood": evaluation.understood}
        )
    else:
        print(*[evaluation.protocol] * (not is_scores), evaluation.understood, sep="\n", end="\n\n")
        (print_scores if is_scores else _print_rows)(evaluation, summary)
        if summary.groups:
            _print_groups(summary)
        print_differences(evaluation, summary)
        print("", *summary.notes, sep="\n")
    return evaluation, summary


def rows_json(evaluation: "Evaluation", summary: "Summary") -> dict[str, Any]:
    return {
        "results": [row.as_json() for row in summary.rows],
        "differences": [difference._asdict() for difference in summary.differences],
        "groups": [row.as_json() for row in summary.groups],
        "skipped": [skipped._asdict() for skipped in evaluation.faces.skipped] if evaluation.faces else [],
    }


def _print_rows(evaluation: "Evaluation", summary: "Summary") -> None:
    from faceviz.figures.report.tables import measures, yaw_name

    counts = "Genuine", "Impostor", "Failed"
    shown = ["Yaw", "EER", "95% interval", "AUC", "FRR at 1% FAR", "Rank 1", "HTER", "Cllr", *counts]
    if evaluation.trained:
        shown = ["People", "Accuracy", "± s.e.", "EER", "95% interval", "AUC", "FRR at 1% FAR"]
    rows = [{"Method": row.method, "Yaw": yaw_name(row.yaw, row.either_side)} | measures(row) for row in summary.rows]
    shown = [name for name in ("Method", *shown) if name in rows[0]]
    print_table([shown, *([row[name] for name in shown] for row in rows)])


def _print_groups(summary: "Summary") -> None:
    from faceviz.figures.report.tables import group_table, yaw_name

    headings, *cells = group_table(summary.groups)
    has_yaws = summary.yaws != (None,)
    firsts = ([row.method, *[yaw_name(row.yaw, summary.either_side)] * has_yaws] for row in summary.groups)
    print()
    print_table([["Method", *["Yaw"] * has_yaws, *headings], *map(list.__add__, firsts, cells)])
