"""A figure for each check. Bars and bands are 95% intervals over people."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from faceviz.engine.arrays import Floats
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.figures.charts.saving import saved_figure
from faceviz.figures.theme import LIGHT, mark_of
from faceviz.workflows.checks.deletion import ORDERS, DeletionRow
from faceviz.workflows.checks.delta import HALVES, DeltaRow
from faceviz.workflows.checks.findings import Estimate, turn_name
from faceviz.workflows.checks.geometry import AgreementRow
from faceviz.workflows.checks.jitter import JitterRow

_INCHES = (7.0, 2.5)
# Line styles for what is tested, a rival, the baseline and the opposite. They differ in grey print too.
_CLAIM, _RIVAL, _BASELINE, _OPPOSITE = (
    {"color": LIGHT.accent, "marker": "o", "linestyle": "-"},
    {"color": LIGHT.warning, "marker": "^", "linestyle": "-."},
    {"color": LIGHT.impostor, "marker": "s", "linestyle": ":"},
    {"color": LIGHT.warning, "marker": "v", "linestyle": "--"},
)


def write_check_figure(path: Path, check: str, rows: Sequence[Any]) -> None:
    with saved_figure(path, _INCHES, "constrained") as figure:
        DRAWINGS[check](figure, rows)


def draw_deletion(figure: Figure, rows: Sequence[DeletionRow]) -> None:
    methods = list(dict.fromkeys(row.method for row in rows))
    for axes, method in zip(_panels(figure, [METHOD_NAMES[key] for key in methods]), methods, strict=True):
        curve = [row for row in rows if row.method == method and row.fraction is not None]
        at = 100 * np.array([0, *(row.fraction for row in curve)])
        for (order, label), style in zip(ORDERS.items(), (_CLAIM, _RIVAL, _BASELINE, _OPPOSITE), strict=True):
            change, high, low = -_columns([Estimate(0, 0, 0), *(row.falls[order] for row in curve)])
            axes.fill_between(at, low, high, color=style["color"], alpha=0.13, linewidth=0)
            axes.plot(at, change, label=label, markersize=3, linewidth=1.1, **style)  # type: ignore[arg-type]
        axes.set(xticks=at, xlabel="Map hidden (%)")
    figure.axes[0].set_ylabel("Change in a genuine score")
    _legend(figure)


def draw_delta(figure: Figure, rows: Sequence[DeltaRow]) -> None:
    for axes, own in _by_preset(figure, rows):
        for place, (half, style) in enumerate(zip(HALVES, (_CLAIM, _OPPOSITE, _BASELINE), strict=True)):
            _bars(axes, 0.08 * (place - 1), 100 * _columns([row.eers[half] for row in own]), HALVES[half], style)
    figure.axes[0].set(ylabel="Equal error rate (%)", ylim=(0, None))
    _legend(figure)


def draw_geometry(figure: Figure, rows: Sequence[AgreementRow]) -> None:
    for axes, own in _by_preset(figure, rows):
        _bars(axes, 0, _columns([row.correlation for row in own]), "δ", _CLAIM)
        _bars(axes, 0, _columns([row.shuffled for row in own]), "Shuffled δ", _BASELINE)
    figure.axes[0].set(ylabel="Rank correlation with true visibility", ylim=(None, 1))
    _legend(figure)


def draw_jitter(figure: Figure, rows: Sequence[JitterRow]) -> None:
    overall = [row for row in rows if row.turn is None]
    spreads, changes = _panels(figure, ["Spread of the score", "Verdicts that change"], sharey=True)
    for place, row in enumerate(overall):
        for axes, estimate in ((spreads, row.spread), (changes, row.changed)):
            value, low, high = 100 * _columns([estimate])
            axes.hlines(place, low, high, LIGHT.colour(row.method), linewidth=1.1)
            axes.plot(value, place, mark_of(LIGHT, row.method).marker, color=LIGHT.colour(row.method), markersize=5)
    spreads.set_yticks(range(len(overall)), [METHOD_NAMES[row.method] for row in overall])
    spreads.set(xlabel="% of the gap between genuine and impostor", xlim=(0, None), ylim=(len(overall) - 0.5, -0.5))
    changes.set(xlabel="% of jittered comparisons", xlim=(0, None))


DRAWINGS: dict[str, Callable[[Figure, Sequence[Any]], None]] = {
    "deletion": draw_deletion,
    "delta": draw_delta,
    "geometry": draw_geometry,
    "jitter": draw_jitter,
}


def _panels(figure: Figure, titles: Sequence[str], sharey: bool = False) -> list[Axes]:
    panels = list(figure.subplots(1, len(titles), sharey=sharey, squeeze=False)[0])
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title, loc="left", fontsize=8, fontweight="bold")
        axes.grid(axis="y", color=LIGHT.line, linewidth=0.4)
        axes.set_axisbelow(True)
    return panels


def _by_preset(figure: Figure, rows: Sequence[Any]) -> list[tuple[Axes, list[Any]]]:
    groups = {preset: [row for row in rows if row.preset == preset] for preset in (row.preset for row in rows)}
    panels = _panels(figure, [f"{preset.capitalize()} preset" for preset in groups], sharey=True)
    for axes, own in zip(panels, groups.values(), strict=True):
        axes.set_xticks(range(len(own)), [turn_name(row.turn) for row in own])
        axes.set(xlabel="Probe yaw", xlim=(-0.5, len(own) - 0.5))
    return list(zip(panels, groups.values(), strict=True))


def _columns(estimates: Sequence[Estimate]) -> Floats:
    """Values, lows and highs (3, n), with NaN where there is no interval."""
    return np.array([(each.value, each.low, each.high) for each in estimates], float).T


def _bars(axes: Axes, shift: float, columns: Floats, label: str, style: dict[str, Any]) -> None:
    at = np.arange(columns.shape[1]) + shift
    axes.vlines(at, columns[1], columns[2], style["color"], linewidth=0.8)
    axes.plot(at, columns[0], label=label, markersize=3.5, linewidth=1.1, **style)


def _legend(figure: Figure) -> None:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=len(labels), frameon=False)
