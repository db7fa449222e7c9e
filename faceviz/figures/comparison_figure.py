"""A comparison as one figure for print."""

import textwrap
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from faceviz.figures import patch_maps
from faceviz.figures.saving import saved_figure
from faceviz.figures.score_curves import score_curves
from faceviz.figures.theme import LIGHT, METHOD_MARKERS
from faceviz.workflows import wording
from faceviz.workflows.checks.geometry import true_visibility
from faceviz.workflows.comparison import Comparison
from faceviz.workflows.subjects import AlignedFace

# Inches.
_WIDTH, _MARGIN, _PANEL, _GAP, _LINE = 12.0, 0.25, 1.62, 0.16, 0.17
_SCORE_ROW, _LEGEND = 0.34, 0.45
_KEY = "Under the curves, red is different and blue is same; the dotted line is equal error."


def save_comparison_figure(
    path: Path,
    comparison: Comparison,
    rule: str = "wiam",
    *,
    opacity: float = patch_maps.DEFAULT_OPACITY,
    smooth: bool = False,
    as_log_odds: bool = False,
    credit: str = "",
    with_truth: bool = False,
    spreads: Mapping[str, float] | None = None,
) -> None:
    """`with_truth` puts a rendered pair's true visibility in place of the share map. `spreads` are error bars."""
    truth = true_visibility(comparison) if with_truth else None
    maps = (
        patch_maps.posterior_map(comparison, as_log_odds),
        patch_maps.delta_map(comparison),
        patch_maps.share_map(comparison, rule) if truth is None else patch_maps.truth_map(comparison, truth),
    )
    notes = [note for note in (*(each.note for each in maps), *comparison.warnings) if note]
    lines = [line for note in notes for line in textwrap.wrap(wording.printable(note), 190)]
    panel_height = _PANEL * comparison.probe.crop.shape[0] / comparison.probe.crop.shape[1]
    scores_height = max(panel_height + _LEGEND, _SCORE_ROW * len(comparison.scores))
    top = 0.5 + _LINE * len(lines) + scores_height
    bottom = top - panel_height

    with saved_figure(path, (_WIDTH, top + 1.2)) as figure:

        def axes(left: float, base: float, width: float, height: float) -> Axes:
            across, up = figure.get_size_inches()
            added = figure.add_axes((left / across, base / up, width / across, height / up))
            added.set_axis_off()
            return added

        inches = figure.dpi_scale_trans
        figure.text(_MARGIN, top + 0.85, wording.headline(comparison), transform=inches, size=14, weight="bold")
        figure.text(_MARGIN, top + 0.62, wording.reference_note(comparison), transform=inches, color=LIGHT.muted)
        figure.text(_MARGIN, 0.36, "\n".join(lines), transform=inches, color=LIGHT.warning, linespacing=1.5)
        footnote = f"{_KEY} {wording.CAUTION} {credit}"
        figure.text(_MARGIN, 0.15, footnote, transform=inches, size=7, color=LIGHT.muted)

        lefts = [_MARGIN + column * (_PANEL + _GAP) for column in range(6)]
        panels = [axes(left, bottom, _PANEL, panel_height) for left in lefts[:5]]
        _draw_side(panels[0], "Gallery", comparison.gallery)
        _draw_side(panels[1], "Probe", comparison.probe)
        for panel, left, patch_map in zip(panels[2:], lefts[2:], maps, strict=False):
            _draw_map(panel, comparison, patch_map, opacity, smooth)
            _draw_legend(axes(left, bottom - 0.16, _PANEL, 0.09), patch_map)
        _draw_scores(
            axes(lefts[5] + 0.1, top - scores_height, _WIDTH - _MARGIN - lefts[5] - 0.1, scores_height),
            comparison,
            spreads or {},
        )


def _caption(panel: Axes, title: str, detail: str, room: int = 25) -> None:
    """A title of more than `room` letters is made smaller."""
    for text, rise, style in (
        (title, 16, {"weight": "bold", "size": min(8, 8 * room / len(title))}),
        (detail, 5, {"color": LIGHT.muted}),
    ):
        panel.annotate(text, (0, 1), (0, rise), xycoords="axes fraction", textcoords="offset points", **style)


def _draw_crop(panel: Axes, side: AlignedFace) -> None:
    height, width = side.crop.shape
    grey = patch_maps.display_grey(side.crop)
    panel.imshow(grey, cmap="gray", vmin=0, vmax=255, extent=(0, width, height, 0), interpolation="bilinear")
    panel.set_autoscale_on(False)


def _draw_side(panel: Axes, role: str, side: AlignedFace) -> None:
    _draw_crop(panel, side)
    name = wording.printable(wording.file_name(side.name))
    title = f"{role} {wording.degrees(side.face.yaw)}{', rendered' if side.rendered else ''}"
    _caption(panel, title, name if len(name) <= 26 else f"…{name[-25:]}")


def _draw_map(
    panel: Axes, comparison: Comparison, patch_map: patch_maps.PatchMap, opacity: float, smooth: bool
) -> None:
    _draw_crop(panel, comparison.probe)
    rgba, (left, top, width, height) = patch_maps.overlay(patch_map, comparison.grid, comparison.used, opacity, smooth)
    panel.imshow(rgba, extent=(left, left + width, top + height, top), interpolation="nearest")
    panel.imshow(patch_maps.ink(comparison.probe.crop, opacity), extent=panel.axis(), interpolation="bilinear")
    _caption(panel, patch_map.title, patch_map.subtitle)


def _draw_legend(bar: Axes, patch_map: patch_maps.PatchMap) -> None:
    bar.imshow(patch_map.colours[None], aspect="auto", extent=(0, 1, 0, 1))
    for place, align, tick in zip((0, 0.5, 1), ("left", "center", "right"), patch_map.ticks, strict=True):
        bar.text(place, -0.4, tick, ha=align, va="top", size=7, color=LIGHT.muted)
    for place, align, word in zip((0, 1), ("left", "right"), patch_map.words, strict=True):
        bar.text(place, -1.9, word, ha=align, va="top", size=7)


def _draw_scores(panel: Axes, comparison: Comparison, spreads: Mapping[str, float]) -> None:
    panel.set(xlim=(-0.95, 1), ylim=(0, len(comparison.scores)))
    legend = "impostors grey, genuine blue, jitter bars" if spreads else "impostor pairs grey, genuine blue"
    _caption(panel, "Each method against its own reference", legend, room=40)
    for base, (key, method) in enumerate(reversed(comparison.scores.items())):
        colour = LIGHT.methods[key]
        value = wording.number(method.score, 3 if abs(method.score) < 1 else 1)
        panel.text(-0.95, base + 0.55, comparison.method_label(key), color=colour)
        panel.text(-0.06, base + 0.17, value, color=LIGHT.muted, ha="right")
        verdict = method.verdict
        panel.text(-0.95, base + 0.17, wording.VERDICT_LABELS[verdict], color=LIGHT.verdict_colour(verdict))
        if method.reference is None:
            continue
        curves, floor = score_curves(method.reference), base + 0.15
        along = np.linspace(0, 1, len(curves.genuine))
        for heights, fill in ((curves.impostor, LIGHT.impostor), (curves.genuine, LIGHT.genuine)):
            panel.fill_between(along, floor, floor + 0.7 * heights, color=fill, alpha=0.45, linewidth=0)
        panel.vlines(curves.place(method.reference.threshold), floor, floor + 0.7, LIGHT.muted, ":", linewidth=0.8)
        if method.reference.is_enough:
            panel.hlines(floor, 0, curves.place(method.reference.different_below), LIGHT.different)
            panel.hlines(floor, curves.place(method.reference.same_above), 1, LIGHT.same)
        place = curves.place(method.score)
        style = "--" if key == "igm" else "-"
        panel.plot([place] * 2, [floor, floor + 0.6], color=colour, linestyle=style, clip_on=False)
        panel.plot(place, floor + 0.6, METHOD_MARKERS[key], color=colour, markersize=5, clip_on=False)
        if spread := spreads.get(key):
            ends = [curves.place(method.score + side * spread) for side in (-1, 1)]
            panel.plot(ends, [floor + 0.25] * 2, "|-", color=LIGHT.text, linewidth=0.7, markersize=3, clip_on=False)
