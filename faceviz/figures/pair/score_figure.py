"""One method's score, taken apart, as one figure for print. Joint Bayesian's also has its components."""

import textwrap
from dataclasses import replace
from pathlib import Path

from matplotlib.axes import Axes

from faceviz.engine.methods.base import ExplainedScore
from faceviz.engine.methods.joint_bayes.breakdown import JointScore
from faceviz.figures.charts.chart import Chart
from faceviz.figures.charts.printing import draw_chart
from faceviz.figures.charts.saving import saved_figure
from faceviz.figures.pair import components, region_maps, waterfall
from faceviz.figures.pair.patch_maps import DEFAULT_OPACITY, Look
from faceviz.figures.pair.score_curves import Pin
from faceviz.figures.theme import LIGHT, mark_of
from faceviz.workflows import wording
from faceviz.workflows.pair import story
from faceviz.workflows.pair.comparison import Comparison


def save_joint_figure(
    path: Path,
    comparison: Comparison,
    explained: ExplainedScore,
    variant: str,
    as_distance: bool,
    credit: str,
    opacity: float = DEFAULT_OPACITY,
    term: str = "score",
) -> None:
    key, notes, bars = explained.method.key, [story.region_sentence(comparison, explained, variant, term)], None
    pin = Pin(explained.judged(variant), mark_of(LIGHT, key, [key]))
    if isinstance(explained, JointScore):
        breakdown, ranks = explained.explanation(variant), components.ranks_around(explained.system.joined, 0)
        notes = [waterfall.SYMBOLS, f"{notes[0]} {components.component_sum(breakdown, ranks)}."]
        bars = components.component_bars(breakdown, ranks, pin.mark.colour)
    notes.append(f"{wording.method_note(explained, variant)} {wording.method_grounds(explained, variant)}")
    notes += [*comparison.warnings, f"{wording.CAUTION} {credit}"]
    lines = [line for note in notes for line in textwrap.wrap(wording.printable(note), 200)]
    with saved_figure(path, (12, 3.6 + 0.14 * len(lines)), layout="constrained") as figure:
        figure.suptitle(
            wording.method_answer(comparison, explained, variant), x=0.01, ha="left", size=14, weight="bold"
        )
        figure.supxlabel("\n".join(lines), x=0.01, ha="left", size=7.5, color=LIGHT.muted)
        last = "components" if bars else "terms"
        mosaic = [["gallery", "probe", "terms", last], ["scale", "scale", "terms", last]]
        panels = figure.subplot_mosaic(mosaic, width_ratios=(1, 1, 1.25, 1.3), height_ratios=(24, 1))  # type: ignore[arg-type]
        maps = region_maps.region_maps(explained, variant, term)
        sides = ("gallery", 0, comparison.gallery), ("probe", -1, comparison.probe)
        for (role, face, side), cells in zip(sides, maps, strict=True):
            title = f"{cells.title} {cells.subtitle}{' (rendered)' * side.rendered}"
            draw_chart(
                panels[role], replace(region_maps.region_chart(explained, face, cells, Look(opacity)), title=title)
            )
        draw_chart(panels["scale"], maps[0].colour_bar())
        low, *_, high = panels["scale"].get_xticklabels()
        low.set_horizontalalignment("left")
        high.set_horizontalalignment("right")

        terms = waterfall.waterfall_chart(waterfall.waterfall(explained, variant, as_distance), pin, term)
        title = "Score by term (Eq. 10 of Chen et al.)" if as_distance and bars else "Score by term"
        layers = [*terms.layers, *waterfall.waterfall_key(pin, explained.method.decimals)]
        _draw_keyed(panels["terms"], replace(terms, title=title, layers=layers))
        if bars:
            _draw_keyed(panels["components"], replace(bars, title="Score by component"))


def _draw_keyed(axes: Axes, chart: Chart) -> None:
    draw_chart(axes, chart)
    if chart.legend:
        axes.legend(loc="upper right", bbox_to_anchor=(1, -0.06), ncols=3, frameon=False, fontsize=7, columnspacing=1)
