"""The panels of Compare and Joint Bayesian that a teacher's step can keep, as pictures, by their keys on the pages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.joint_bayes.breakdown import JointScore, baseline_title
from faceviz.engine.methods.joint_bayes.model import VARIANTS
from faceviz.figures.charts.chart import Chart
from faceviz.figures.pair import components, patch_views, region_maps, waterfall
from faceviz.learn.pictures import Picture, Row, Table
from faceviz.workflows import wording
from faceviz.workflows.pair import story
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.inspection import inspect_patch, telling_patch


def _steps(rows: Sequence[Comparison], *_: object) -> Picture:
    return replace(waterfall.step_chart(story.courses(*rows), brief=True), title="From GM to WIAM")


def _inspector(_: object, comparison: Comparison, pin: int | None, rule: str) -> Picture:
    patch = telling_patch(comparison, rule) if pin is None else pin
    detail, place = inspect_patch(comparison, patch, rule), divmod(patch, comparison.grid.columns)
    values = {"P": f"{detail.rule_posterior:.3f}", "δ": f"{detail.delta:.3f}", "Share": f"{detail.share:.2%}"}
    charts = {
        "Row {}, column {}".format(*place): patch_views.pictures(detail),
        "Its DCT": patch_views.coefficients(detail),
        "Log densities": patch_views.densities(comparison, detail, RULES[rule].needs_oracle),
    }
    return Row([*_titled(charts), Table("", [("In", RULES[rule].name), *values.items()])], [6, 4, 6, 4])


def _scatter(_: object, comparison: Comparison, pin: int | None, __: str) -> Picture:
    return patch_views.scatter(comparison, patch_views.scatter_dots(comparison), pin)


def _verdict(rows: Sequence[Comparison], *_: object) -> Picture:
    if rows[0].judgement.shared is None:
        return Table("", [["This model has no discount."]])
    return waterfall.with_brief_names(
        waterfall.discount_chart(rows[0].judgement), f"Verdict: {wording.verdict_word(rows[0].verdict)}"
    )


class JointView(NamedTuple):
    comparison: Comparison
    joint: JointScore
    variant: str
    component: int
    descriptor: int


def _components(view: JointView) -> Picture:
    system, breakdown = view.joint.system, view.joint.explanation(view.variant)
    if components.are_alike(system.joined):
        return components.agreement_chart(breakdown)
    order = components.direction_order(system.joined)
    rank = min(view.component, len(order)) - 1 if view.component else components.telling_rank(view.joint.explanation())
    bars = components.component_bars(breakdown, components.ranks_around(system.joined, rank), system.key, rank)
    charts = {"Score by component": bars, f"Component {rank + 1}": components.component_plane(breakdown, order[rank])}
    return Row([*_titled(charts), *region_maps.component_sketches(system, order[rank])], [5, 3, 1.3, 1.3])


def _split(view: JointView) -> Picture:
    faces = {"Gallery": list(view.joint.galleries), "Probe": [view.joint.probe]}
    charts = [chart for role, own in faces.items() for chart in region_maps.split_charts(view.joint.system, role, own)]
    return Row([replace(chart, title=chart.title.removesuffix(" as seen")) for chart in charts])


def _model(view: JointView) -> Picture:
    system = view.joint.system
    part = system.parts[view.descriptor % len(system.parts)]
    charts = (
        components.spectra_chart(part, system.key),
        *components.matrix_charts(part),
        components.course_chart(part, system.key),
    )
    return Row(_titled(dict(zip(("Covariances", "A", "G", "Learning by EM"), charts, strict=True))), [5, 3, 3, 5])


def _worth(view: JointView) -> Picture:
    if (worth := view.joint.system.worth) is None:
        return Table("", [["This model has no reference people to measure it on."]])
    return Row(region_maps.pose_charts(worth, view.joint.system.region, view.joint.probe.face.yaw))


def _variants(view: JointView) -> Picture:
    return _answers({name: view.joint.variants[key] for key, name in VARIANTS.items()})


def _baselines(view: JointView) -> Picture:
    others = {view.comparison.method_label(key): each for key, each in view.comparison.scores.items()}
    return _answers({baseline_title(key): each for key, each in view.joint.baselines.items()} or others)


def _answers(scores: Mapping[str, MethodScore]) -> Picture:
    rows = [
        (name, wording.verdict_label(each), "" if each.reference_eer is None else f"{each.reference_eer:.0%}")
        for name, each in scores.items()
    ]
    return Row([Table("", [("", "Verdict", "EER"), *rows[first : first + 5]]) for first in range(0, len(rows), 5)])


def _titled(charts: Mapping[str, Chart]) -> list[Chart]:
    return [replace(chart, title=title) for title, chart in charts.items()]


# Each takes the probes' comparisons, the one that is pinned on, its patch, and the rule.
OF_COMPARE: dict[str, Callable[[Sequence[Comparison], Comparison, int | None, str], Picture]] = {
    "steps": _steps,
    "patch": _inspector,
    "scatter": _scatter,
    "verdict": _verdict,
}
OF_JOINT_BAYES: dict[str, Callable[[JointView], Picture]] = {
    "directions": _components,
    "split": _split,
    "model": _model,
    "worth": _worth,
    "variants": _variants,
    "baselines": _baselines,
}
