"""Showing an evaluation in the terminal, and writing its report."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from faceviz.cli.own_rules import print_differences
from faceviz.cli.terminal import print_json, print_table, progress_bar, tell, tell_skipped, tell_warnings

if TYPE_CHECKING:
    from faceviz.workflows.study.results import Evaluation
    from faceviz.workflows.study.summary import Summary


def show_evaluation(
    evaluation: "Evaluation", as_json: bool, report: Path | None, with_faces: bool = False
) -> "Summary":
    """A score file's one row has a form of its own."""
    from faceviz.workflows.study.summary import summarise

    with progress_bar() as progress:
        summary = summarise(evaluation, progress)
    tell_warnings(evaluation.warnings)
    tell_skipped(evaluation.faces.skipped if evaluation.faces else ())

    # Printed first, so that a report folder that cannot be written does not cost the run.
    is_scores = evaluation.study.is_scores
    if as_json:
        print_json(
            (_scores_json if is_scores else rows_json)(evaluation, summary)
            | {"protocol": evaluation.protocol, "resampled": summary.resampled}
            | {"notes": summary.notes, "warnings": evaluation.warnings}
        )
    else:
        print(evaluation.protocol, end="\n\n")
        (_print_scores if is_scores else _print_rows)(evaluation, summary)
        print_differences(evaluation, summary)
        print("", *summary.notes, sep="\n")
    if report:
        from faceviz.figures.report import write_report

        with progress_bar() as progress:
            page = write_report(report, evaluation, summary, progress, with_faces)
        tell(f"Wrote the report: {page}")
    return summary


def rows_json(evaluation: "Evaluation", summary: "Summary") -> dict[str, Any]:
    return {
        "results": [row.as_json() for row in summary.rows],
        "differences": [difference._asdict() for difference in summary.differences],
        "groups": [row.as_json() for row in summary.groups],
        "skipped": [skipped._asdict() for skipped in evaluation.faces.skipped] if evaluation.faces else [],
    }


def _scores_json(evaluation: "Evaluation", summary: "Summary") -> dict[str, Any]:
    entry = {name: value for name, value in summary.rows[0].as_json().items() if name not in ("method", "yaw")}
    return entry | {"threshold": _own_threshold(evaluation, summary), "distances": evaluation.study.distances}


def _own_threshold(evaluation: "Evaluation", summary: "Summary") -> float:
    """The threshold is in the file's units, so that the user can hand it to her system."""
    threshold = summary.rows[0].threshold or 0.0
    return 0.0 - threshold if evaluation.study.distances else threshold


def _print_scores(evaluation: "Evaluation", summary: "Summary") -> None:
    from faceviz.figures.report_tables import measures

    side = "a distance at or below" if evaluation.study.distances else "a score at or above"
    accepts = f"{_own_threshold(evaluation, summary):.6g} (accept {side} it)"
    for name, value in (measures(summary.rows[0], intervals=True) | {"Threshold": accepts}).items():
        print(f"{name:20}{value}")


def _print_rows(evaluation: "Evaluation", summary: "Summary") -> None:
    from faceviz.figures.report_tables import GROUP_HEADINGS, group_cells, measures, yaw_name

    shown = [
        "Yaw",
        "EER",
        "95% interval",
        "AUC",
        "FRR at 1% FAR",
        "Rank 1",
        "HTER",
        "Cllr",
        "Genuine",
        "Impostor",
        "Failed",
    ]
    if evaluation.trained:
        shown = ["People", "Accuracy", "± s.e.", "EER", "95% interval", "AUC", "FRR at 1% FAR"]
    rows = [{"Method": row.method, "Yaw": yaw_name(row.yaw, row.either_side)} | measures(row) for row in summary.rows]
    shown = [name for name in ("Method", *shown) if name in rows[0]]
    print_table([shown, *([row[name] for name in shown] for row in rows)])
    if groups := sorted(summary.groups, key=lambda row: (summary.methods.index(row.method), row.yaw or 0)):
        lines = ([row.method, yaw_name(row.yaw, summary.either_side), *group_cells(row)] for row in groups)
        print()
        print_table([["Method", "Yaw", *GROUP_HEADINGS], *lines])
