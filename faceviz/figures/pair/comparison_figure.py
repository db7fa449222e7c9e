"""A comparison as one figure for print."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from faceviz.engine.faces.crops import CropRecipe
from faceviz.figures.charts.chart import photo
from faceviz.figures.charts.printing import draw_chart
from faceviz.figures.charts.saving import PrintFigure, print_figure, save_figure
from faceviz.figures.pair import patch_maps
from faceviz.figures.pair.hatching import crop_hatching
from faceviz.figures.pair.score_curves import method_strip
from faceviz.figures.pair.waterfall import step_chart
from faceviz.figures.theme import LIGHT, mark_of
from faceviz.workflows import wording
from faceviz.workflows.pair import story
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.subjects import AlignedFace
from faceviz.workflows.pair.visibility import true_visibility, why_no_truth

# Inches.
_WIDTH, _MARGIN, _PANEL, _GAP, _LINE = 12.0, 0.25, 1.72, 0.23, 0.16
_HEAD, _CAPTION, _COLOUR_BAR, _SCORE_ROW, _FOOT = 1.2, 0.4, 0.45, 0.5, 0.45
_SCORE_COLUMNS, _STEPS_WIDTH = 2, 3.9
_KEY = "Strips: impostors grey, genuine blue, a likelihood ratio of 1 dashed; over red, different; over blue, same."


def save_comparison_figure(path: Path, comparison: Comparison, **options: Any) -> None:
    save_figure(path, comparison_figure(comparison, **options))


def comparison_figure(
    comparison: Comparison,
    *,
    fourth_map: str = "averaging",
    rule: str = "wiam",
    look: patch_maps.Look = patch_maps.Look(),  # noqa: B008 (frozen)
    as_log_odds: bool = False,
    credit: str = "",
    spreads: Mapping[str, float] | None = None,
    against: Comparison | None = None,
) -> PrintFigure:
    """Draw a comparison. `fourth_map` is "averaging", the `rule`'s "share", or "truth". `spreads` are error bars."""
    probes = [each for each in (comparison, against) if each]
    recipe = comparison.model.worlds.recipe.crop
    maps = [_maps(each, probes, fourth_map, rule, as_log_odds) for each in probes]
    notes = dict.fromkeys(
        [*(each.note for row in maps for each in row), *(w for each in probes for w in each.warnings)]
    )
    lines = [line for note in notes for line in textwrap.wrap(wording.printable(note), 190)]
    panel = _PANEL * comparison.probe.crop.shape[0] / comparison.probe.crop.shape[1]
    lower = _HEAD + len(probes) * (_CAPTION + panel) + _COLOUR_BAR + _CAPTION
    score_row = _SCORE_ROW + _LINE * bool(against)
    height = max(score_row * -(-len(comparison.scores) // _SCORE_COLUMNS), 2.0)

    with print_figure((_WIDTH, lower + height + _LINE * len(lines) + _FOOT)) as figure:
        _write(figure, 0.2, wording.headline(comparison, against), size=14, weight="bold")
        _write(figure, 0.47, textwrap.fill(story.sentence(comparison, against), 165), size=9)
        why = " ".join([*comparison.withheld[:1], wording.deciding_ratio(comparison)])
        grounds = wording.reference_note(comparison), why
        _write(figure, 0.85, "\n".join(grounds), color=LIGHT.muted)
        lefts = [_MARGIN + column * (_PANEL + _GAP) for column in range(6)]
        _draw_side(_axes(figure, lefts[0], _HEAD + _CAPTION, _PANEL, panel), "Gallery", comparison.gallery, recipe)
        for row, (each, name) in enumerate(zip(probes, story.PROBE_NAMES if against else ["Probe"], strict=False)):
            top = _HEAD + _CAPTION + row * (_CAPTION + panel)
            _draw_side(_axes(figure, lefts[1], top, _PANEL, panel), name, each.probe, recipe)
            for left, patch_map in zip(lefts[2:], maps[row], strict=True):
                axes = _axes(figure, left, top, _PANEL, panel)
                draw_chart(axes, patch_maps.face_chart(each, patch_map, look))
                _caption(axes, patch_map.title, patch_map.subtitle)
                if each is probes[-1]:
                    _draw_colour_bar(_axes(figure, left, top + panel + 0.07, _PANEL, 0.09), patch_map)
        steps = _axes(figure, _MARGIN + 0.5, lower, _STEPS_WIDTH - 0.7, height - 0.35)
        draw_chart(steps, step_chart(story.courses(comparison, against)))
        steps.legend(loc="lower left", bbox_to_anchor=(-0.03, 1), ncols=4, frameon=False, columnspacing=1)
        _draw_scores(figure, lower - _LINE, score_row, probes, spreads or {})
        _write(figure, lower + height + 0.05, "\n".join(lines), color=LIGHT.warning, linespacing=1.4)
        foot = f"{_KEY} {wording.CAUTION} {credit}"
        _write(figure, figure.get_figheight() - 0.3, textwrap.fill(foot, 220), size=7, color=LIGHT.muted)
    return figure


def _maps(
    comparison: Comparison, rows: Sequence[Comparison], fourth_map: str, rule: str, as_log_odds: bool
) -> list[patch_maps.PatchMap]:
    if fourth_map == "truth":
        fourth = patch_maps.truth_map(comparison, None if why_no_truth(comparison) else true_visibility(comparison))
    elif fourth_map == "share" or all(each.poses_are_equal for each in rows):
        fourth = patch_maps.share_map(comparison, rule if rule in comparison.scores else "wiam")
    else:
        fourth = patch_maps.averaging_map(comparison)
    posterior = patch_maps.posterior_map(comparison, as_log_odds)
    return [posterior, *(make(comparison) for make in patch_maps.pose_maps(rows)), fourth]


def _axes(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    across, down = figure.get_size_inches()
    return figure.add_axes((left / across, 1 - (top + height) / down, width / across, height / down))


def _write(figure: Figure, top: float, text: str, left: float = _MARGIN, **style: object) -> None:
    # In fractions of the figure, since text placed in inches stays behind when a notebook trims the margins.
    across, down = figure.get_size_inches()
    figure.text(left / across, 1 - top / down, text, va="top", **style)  # type: ignore[arg-type]


def _caption(axes: Axes, title: str, subtitle: str) -> None:
    for text, rise, style in ((title, 16, {"weight": "bold"}), (subtitle, 5, {"color": LIGHT.muted, "size": 7})):
        axes.annotate(text, (0, 1), (0, rise), xycoords="axes fraction", textcoords="offset points", **style)


def _draw_side(axes: Axes, role: str, side: AlignedFace, recipe: CropRecipe) -> None:
    draw_chart(axes, photo("", patch_maps.display_grey(side.crop), *crop_hatching(side, recipe)))
    name = wording.printable(wording.file_name(side.name))
    title = f"{role} {wording.degrees(side.face.yaw)}{', rendered' if side.rendered else ''}"
    _caption(axes, title, name if len(name) <= 26 else f"…{name[-25:]}")


def _draw_colour_bar(axes: Axes, patch_map: patch_maps.PatchMap) -> None:
    draw_chart(axes, patch_map.colour_bar())
    low, *_, high = axes.get_xticklabels()
    low.set_horizontalalignment("left")
    high.set_horizontalalignment("right")


def _draw_scores(
    figure: Figure, top: float, row_height: float, probes: Sequence[Comparison], spreads: Mapping[str, float]
) -> None:
    rows, width = -(-len(probes[0].scores) // _SCORE_COLUMNS), (_WIDTH - _STEPS_WIDTH - 2 * _MARGIN) / _SCORE_COLUMNS
    for place, key in enumerate(probes[0].scores):
        left, y = _MARGIN + _STEPS_WIDTH + 0.2 + place // rows * width, top + place % rows * row_height
        methods = [each.scores[key] for each in probes if key in each.scores]
        colour = mark_of(LIGHT, key, probes[0].scores).colour
        _write(figure, y, probes[0].method_label(key), left, color=colour, weight="bold")
        if len(probes) == 1:
            _write(figure, y + 1.85 * _LINE, wording.ratio_label(methods[0]), left, size=7, color=LIGHT.muted)
        for line, method in enumerate(methods, 1):
            words = f"{f'{line}: ' * (len(probes) > 1)}{wording.number(method.score)}  {wording.verdict_label(method)}"
            _write(figure, y + line * _LINE, words, left, size=7, color=LIGHT.verdict_colour(method.verdict))
        if strip := method_strip(LIGHT, key, probes, spreads.get(key)):
            draw_chart(_axes(figure, left + 1.75, y, width - 2.0, row_height - 0.1), strip)
