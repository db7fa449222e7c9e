"""The selection in words."""

import math
from typing import TYPE_CHECKING

from faceviz.figures.report import tables
from faceviz.figures.report.tables import percent
from faceviz.gui.pages.study.answer import has_poses
from faceviz.gui.pages.study.results.state import CHANGES, Point, ResultsState
from faceviz.workflows.wording import counted, number

if TYPE_CHECKING:
    from faceviz.workflows.study.analyse.summary import Measures

_KIND_ERRORS = {"genuine": "rejected", "impostor": "accepted"}


def interval(low: float | None, high: float | None) -> str:
    return "no interval" if low is None or high is None else f"{tables.span(low, high)}%"


def score(value: float, point: Point) -> str:
    """A score gets enough digits to tell the bins apart, whatever the method's scale."""
    width = point.histogram.edges[1] - point.histogram.edges[0]
    digits = 1 - math.floor(math.log10(width)) if width > 0 else 3
    return number(value, max(digits, 0)) if digits <= 6 and abs(value) < 1e7 else f"{value:.4g}".replace("-", "−")


def point_name(state: ResultsState, row: "Measures") -> str:
    pose = _pose(state, row)
    return state.name(row.method) + (pose and f" at {pose}")


def trial_counts(row: "Measures") -> str:
    failed = f"; {row.failed:,} failed" if row.failed else ""
    return f"{row.genuine:,} genuine and {counted(row.impostor, 'impostor trial')}{failed}"


def point_tip(state: ResultsState, row: "Measures") -> str:
    rates = f"EER {percent(row.eer)} ({interval(row.low, row.high)})"
    rates += f", accuracy {percent(row.accuracy)}" if row.trained else ""
    return f"{point_name(state, row)}: {rates}\n{trial_counts(row)}"


def headline(state: ResultsState) -> tuple[str, str]:
    point, chosen = state.point, state.selection
    if point is None:
        if state.study.summary is None:
            return "Nothing has been evaluated yet.", ""
        return "There is no error rate to show.", "No method has both genuine and impostor trials at any pose."
    row, name = point.row, state.name(chosen.method)
    if len(point.summary.methods) == 1 and point.evaluation.study.is_scores:
        first = f"These scores have an equal error rate of {percent(row.eer)}"
    else:
        pose = _pose(state, row)
        first = f"{pose and f'At {pose}, '}{name} has an EER of {percent(row.eer)}"
    if chosen.against:
        first += f"; {state.name(chosen.against)} has {percent(point.summary.row(chosen.against, row.yaw).eer)}"
        best = state.lowest
        lowest = f" The lowest here is {state.name(best.method)}, at {percent(best.eer)}."
        is_news = best.method != chosen.against and best.eer != row.eer
        return f"{first}.", difference(state) + (lowest if is_news else "")
    spread = "There are too few people or trials for an interval"
    if row.low is not None:
        spread = f"Its 95% interval, from resampling the {point.summary.resampled}, is {interval(row.low, row.high)}"
    return f"{first}.", f"{spread}. It rests on {trial_counts(row)}."


def difference(state: ResultsState) -> str:
    found, name, baseline = state.difference, state.name(state.selection.method), state.name(state.selection.against)
    if found is None:
        return f"{name} and {baseline} share too few trials to be compared."
    points = number(100 * abs(found.difference), 1)
    way = "lower" if found.difference < 0 else "higher"
    size = f"{points} points {way} than" if found.difference else "the same as"
    said = f"On the same trials, {name}'s EER is {size} {baseline}'s"
    if found.low is None or found.high is None:
        return f"{said}, with too few people or trials for an interval."
    low, high = sorted(100 * (-end if found.difference < 0 else end) + 0.0 for end in (found.low, found.high))
    verdict = f"a clear {'gain' if found.difference < 0 else 'loss'}" if found.is_clear else "this could be chance"
    return f"{said} (95% interval {number(low, 1)} to {number(high, 1)}): {verdict}."


def list_heading(state: ResultsState, point: Point, opens: bool) -> tuple[str, str]:
    chosen, count = state.selection, len(state.listed)
    if state.worst is None:
        return "Ranking the trials…", ""
    if state.changes and chosen.listing in CHANGES:
        name, baseline = state.name(chosen.method), state.name(chosen.against)
        rejects, accepts = map(len, getattr(state.changes, chosen.listing))
        title = f"{name} fixes {count:,} of {baseline}'s errors"
        if chosen.listing == "introduced":
            title = f"{name} introduces {counted(count, 'error')} over {baseline}"
        return (
            title,
            f"{counted(rejects, 'false reject')}, {counted(accepts, 'false accept')}, at each EER",
        )
    detail = "Worst first. Click a pair to see why" if opens else "Worst first"
    if chosen.bin is not None:
        edges = point.histogram.edges
        low, high = (score(edge, point) for edge in edges[chosen.bin : chosen.bin + 2])
        span = {0: f"below {high}", len(edges) - 2: f"from {low} up"}.get(chosen.bin, f"from {low} to {high}")
        return f"{counted(count, f'{chosen.listing} trial')} scoring {span}", detail
    rates = point.roc.rates_at(state.threshold)
    wrong = rates.false_rejects if chosen.listing == "genuine" else rates.false_accepts
    verb = "is" if wrong == 1 else "are"
    return f"{wrong:,} of {counted(count, f'{chosen.listing} trial')} {verb} {_KIND_ERRORS[chosen.listing]}", detail


def _pose(state: ResultsState, row: "Measures") -> str:
    faces = state.point.evaluation.faces if state.point else None
    return "" if row.yaw is None or (faces and not has_poses(faces)) else tables.yaw_name(row.yaw, row.either_side)
