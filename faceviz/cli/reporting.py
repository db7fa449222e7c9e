"""An evaluation on the terminal or as JSON: of our methods, or of other systems' scores."""

from typing import TYPE_CHECKING, Any

from faceviz.cli.own_rules import print_differences
from faceviz.cli.terminal import print_json, print_table, progress_bar, tell_skipped, tell_warnings

if TYPE_CHECKING:
    from faceviz.workflows.study.analyse.groups import GroupRow
    from faceviz.workflows.study.analyse.summary import Measures, Summary
    from faceviz.workflows.study.results import Evaluation

_MOST_IN_JSON, _MOST_PRINTED = 100, 5


def show_evaluation(evaluation: "Evaluation", as_json: bool) -> "tuple[Evaluation, Summary]":
    from faceviz.workflows.study.analyse.summary import summarise
    from faceviz.workflows.wording import spelt_out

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
        methods = () if is_scores else evaluation.method_names.values()
        print("", spelt_out([*methods, "EER AUC ROC FRR FAR HTER Cllr"]), *summary.notes, sep="\n")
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


def scores_json(evaluation: "Evaluation", summary: "Summary") -> dict[str, Any]:
    from faceviz.workflows.study.analyse.errors import disagreements, sole_errors

    def measured(row: "Measures") -> dict[str, Any]:
        entry = {name: value for name, value in row.as_json().items() if name not in ("method", "yaw")}
        return entry | {"threshold": _own_threshold(evaluation, row)}

    groups = [row.as_json() | {"threshold": _own_threshold(evaluation, row)} for row in summary.groups]
    common = {"distances": evaluation.study.distances, "groups": groups}
    if len(summary.rows) == 1:
        return measured(summary.rows[0]) | common
    pairs = summary.differences
    counts = [map(len, sole_errors(evaluation, summary, pair)) for pair in pairs]
    return {
        "systems": [{"name": row.method} | measured(row) for row in summary.rows],
        "differences": [
            pair._asdict() | {"only_first_wrong": first, "only_second_wrong": second}
            for pair, (first, second) in zip(pairs, counts, strict=True)
        ],
        "disagreements": [
            each._asdict() | {name: _strict(getattr(each, name)) for name in ("first_score", "second_score")}
            for pair in pairs
            for each in disagreements(evaluation, summary, pair, _MOST_IN_JSON)
        ],
        **common,
    }


def print_scores(evaluation: "Evaluation", summary: "Summary") -> None:
    from faceviz.figures.report.tables import measures

    side = "a distance at or below" if evaluation.study.distances else "a score at or above"
    if len(summary.rows) == 1:
        accepts = f"{_own_threshold(evaluation, summary.rows[0]):.6g} (accept {side} it)"
        for name, value in (measures(summary.rows[0], intervals=True) | {"Threshold": accepts}).items():
            print(f"{name:20}{value}")
        return
    shown = ["EER", "95% interval", "Threshold", "AUC", "FRR at 1% FAR", "Cllr", "Genuine", "Impostor", "Failed"]
    rows = {row.method: measures(row) | {"Threshold": f"{_own_threshold(evaluation, row):.6g}"} for row in summary.rows}
    print_table([["System", *shown], *([name, *map(row.__getitem__, shown)] for name, row in rows.items())])
    if summary.differences:
        _print_differences(evaluation, summary)


def _print_differences(evaluation: "Evaluation", summary: "Summary") -> None:
    from faceviz.figures.report.tables import DIFFERENCE_HEADINGS, difference_cells
    from faceviz.workflows.study.analyse.errors import disagreements, sole_errors

    rows = [["Paired, B − A", *DIFFERENCE_HEADINGS[1:], "Only A wrong", "Only B wrong"]]
    for pair in summary.differences:
        counts = (f"{len(errors):,}" for errors in sole_errors(evaluation, summary, pair))
        rows.append([f"{pair.second} − {pair.first}", *difference_cells(pair)[1:], *counts])
    print()
    print_table(rows)
    pair = summary.differences[0]
    rows = [["Trial", "Kind", pair.first, pair.second, "Wrong"]]
    for each in disagreements(evaluation, summary, pair, _MOST_PRINTED):
        scores = (f"{score:.6g}" for score in (each.first_score, each.second_score))
        rows.append([each.trial, "genuine" if each.genuine else "impostor", *scores, each.wrong])
    if rows[1:]:
        print(f"\nWhere {pair.first} and {pair.second} disagree. --report lists every such trial.")
        print_table(rows)


def _own_threshold(evaluation: "Evaluation", row: "Measures | GroupRow") -> float:
    """The threshold is in the file's units, so that the user can hand it to her system."""
    threshold = row.threshold or 0.0
    return 0.0 - threshold if evaluation.study.distances else threshold


def _strict(score: float) -> float | None:
    """JSON has no infinity."""
    return score if abs(score) < float("inf") else None
