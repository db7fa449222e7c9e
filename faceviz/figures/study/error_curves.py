"""A summary's figures. Each method has its own marker and dashes, so they read in grey.

Margins are set in inches, because matplotlib's layout engines would double the time that a report takes.
Sizes are those of a journal's page, and a slide multiplies them all by its larger font.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.roc import Roc, deviates
from faceviz.figures.report.tables import percent, rank_ticks, yaw_name
from faceviz.figures.theme import LIGHT, mark_of
from faceviz.workflows.study.analyse.summary import Measures, Summary

COLUMN, POINTS = 3.4, 8

_LEFT, _RIGHT, _BOTTOM, _LEGEND_ROW = 0.52, 0.14, 0.42, 0.16
_SMALL_POINTS, _LEAST_HEIGHT = 7, 1.2
_LABEL_GAP, _OVERHANG = 0.06, 0.07
_HANDLE, _HANDLE_GAP, _COLUMN_GAP = 3.0, 0.4, 0.9  # In units of the legend's font size.
_MARKER_SIZES = {"s": 3.0, "D": 3.0, "*": 5.2}
_DET_TICKS = (1e-5, 1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5, 0.8)

Names = Mapping[str, str]


def draw_eer(figure: Figure, summary: Summary, names: Names) -> None:
    axes, styles = _single(figure, names, height=2.0), _styles(names)
    yaws = np.array(summary.yaws, float)
    room = float(np.diff(yaws).min()) if len(yaws) > 1 else 30.0
    # Side by side, so that no interval hides another.
    step = min(0.55 * room / len(names), max(np.ptp(yaws), room) / 85)
    for place, method in enumerate(names):
        rows = [summary.row(method, yaw) for yaw in summary.yaws]
        eer, low, high = 100 * np.array([(row.eer, row.low, row.high) for row in rows], float).T
        at = yaws + step * (place - (len(names) - 1) / 2)
        axes.vlines(at, low, high, styles[method]["color"], linewidth=_scaled(0.6), alpha=0.6)
        thin = np.array([row.is_thin for row in rows])
        axes.plot(at[~thin], eer[~thin], **styles[method], clip_on=False, zorder=3)
        if thin.any():
            (lone,) = axes.plot(at[thin], eer[thin], **styles[method], alpha=0.35, clip_on=False)
            lone.set_linestyle("none")
    axes.set(xlim=(yaws[0] - 0.4 * room, yaws[-1] + 0.4 * room), ylim=(0, max(axes.get_ylim()[1], 0.1)))
    _label_apart(axes, {yaw: yaw_name(yaw, summary.either_side) for yaw in sorted(yaws, key=abs)})
    axes.set_xticks(yaws, minor=True)
    axes.set(xlabel="Probe yaw", ylabel="Equal error rate (%)")
    axes.grid(False, axis="x")


def draw_accuracy(figure: Figure, rows: Sequence[Measures], names: Names) -> None:
    axes = _single(figure, names, height=2.1)
    for method, style in _styles(names).items():
        points = [(row.trained.people, row.accuracy) for row in rows if row.trained and row.trained.method == method]
        axes.plot(*(np.array(points) * (1, 100)).T, **style)
    axes.set(xlabel="Training people", ylabel="Accuracy (%)")


def draw_det(figure: Figure, rows: Sequence[Measures], names: Names) -> None:
    axes, rocs = _single(figure, names, height=COLUMN - _LEFT - _RIGHT), _rocs(rows)
    styles = _styles(names)
    across = _det_axis(axes.xaxis, max(len(roc.impostor) for roc in rocs.values()))
    up = _det_axis(axes.yaxis, max(len(roc.genuine) for roc in rocs.values()))
    axes.plot(across, across, color=LIGHT.line, linewidth=_scaled(0.6), zorder=1)
    for place, (method, roc) in enumerate(rocs.items()):
        far, frr = _path(roc)
        axes.plot(deviates(far), deviates(frr), **styles[method], markevery=_marked(place, len(rocs)))
    axes.set(xlim=across, ylim=up, xlabel="False accept rate (%)", ylabel="False reject rate (%)")
    _name_pose(axes, rows, 0.94)
    if perfect := [_shortened(names[method], 30) for method, roc in rocs.items() if roc.equal_error.rate == 0]:
        words = "\n".join(["No errors, so no curve:", *perfect])
        axes.text(0.04, 0.04, words, transform=axes.transAxes, fontsize=_scaled(_SMALL_POINTS))


def draw_roc(figure: Figure, rows: Sequence[Measures], names: Names) -> None:
    axes, rocs = _single(figure, names, height=2.1), _rocs(rows)
    styles, least = _styles(names), min(0.9 / max(len(roc.impostor) for roc in rocs.values()), 0.1)
    for place, (method, roc) in enumerate(rocs.items()):
        far, frr = _path(roc)
        at = np.log10(np.maximum(far, least / 10))
        axes.plot(at, 100 * (1 - frr), **styles[method], markevery=_marked(place, len(rocs)))
    ticks = np.arange(0, np.log10(least) - 0.01, -1 if least > 1e-6 else -2)
    axes.set_xticks(ticks, [np.format_float_positional(10 ** (tick + 2), 8, trim="-") for tick in ticks])
    axes.set(xlim=(np.log10(least), 0), ylim=(0, 102))
    axes.set(xlabel="False accept rate (%)", ylabel="True accept rate (%)")
    _name_pose(axes, rows, 0.04)


def draw_cmc(figure: Figure, rows: Sequence[Measures], names: Names) -> None:
    axes, styles = _single(figure, names, height=2.1), _styles(names)
    curves = {row.method: row.cmc.rates for row in rows if row.cmc}
    for place, (method, rates) in enumerate(curves.items()):
        ranks = np.log10(np.arange(len(rates)) + 1)
        axes.plot(ranks, 100 * rates, **styles[method], markevery=_marked(place, len(curves)), clip_on=False)
    size = max(map(len, curves.values()))
    axes.set_xticks(np.log10(rank_ticks(size)), map(str, rank_ticks(size)))
    axes.set(xlim=(0, np.log10(size)), ylim=(0, 102), xlabel=f"Rank among {size} people", ylabel="Identified (%)")
    _name_pose(axes, rows, 0.04)


def draw_histograms(figure: Figure, rows: Sequence[Measures], names: Names) -> None:
    for axes, row in _panels(figure, rows, "Score", "Share of each kind's trials", left=0.26):
        assert row.roc is not None and row.threshold is not None
        edges, genuine, impostor = row.roc.histogram(int(np.clip(2 * np.cbrt(row.genuine) + 12, 12, 60)))
        handles = [
            axes.stairs(genuine, edges, color=LIGHT.genuine, linewidth=0.9, zorder=3),
            axes.stairs(impostor, edges, fill=True, color=LIGHT.impostor, alpha=0.55, linewidth=0),
            axes.axvline(row.threshold, color=LIGHT.text, linewidth=0.7, dashes=(2, 1.5), zorder=4),
        ]
        ticks = MaxNLocator(6 if len(rows) == 1 else 4, steps=[1, 2, 5, 10]).tick_values(*axes.get_xlim())
        _label_apart(axes, {tick: _number(tick) for tick in ticks})
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)
        _title(axes, names[row.method], f"EER {percent(row.eer)}", len(rows))
    _legend(figure, handles, ["Genuine", "Impostor", "EER threshold"], 3)


def draw_tippett(figure: Figure, rows: Sequence[Measures], names: Names) -> None:
    curves = {row.method: row.tippett for row in rows if row.tippett}
    # One axis for all, wide enough for all but 2% of each tail of a typical method.
    shown = [t.log_ratios[(t.impostor < 0.98) & (t.genuine > 0.02)] for t in curves.values()]
    reach = float(np.clip(np.ceil(np.median([np.abs(ratios).max(initial=0) for ratios in shown])), 1, 8))
    for axes, row in _panels(figure, rows, "log₁₀ likelihood ratio", "Trials at or above (%)"):
        log_ratios, genuine, impostor = curves[row.method]
        at = np.concatenate([[min(-reach, log_ratios[0])], log_ratios, [max(reach, log_ratios[-1])]])
        axes.axvline(0, color=LIGHT.line, linewidth=0.6)
        handles = [
            *axes.plot(at, 100 * np.pad(genuine, 1, "edge"), color=LIGHT.genuine, linewidth=1),
            *axes.plot(at, 100 * np.pad(impostor, 1, "edge"), color=LIGHT.impostor, linewidth=1, dashes=(3, 1.3)),
        ]
        axes.set(
            xlim=(-reach, reach),
            ylim=(-2, 102),
            xticks=[-reach, 0, reach] if len(rows) > 1 else np.linspace(-reach, reach, 5),
        )
        axes.set_yticks([0, 50, 100] if axes.get_position().x0 < 0.5 else [])
        _title(axes, names[row.method], f"Cllr {row.cllr:.2f}", len(rows))
    _legend(figure, handles, ["Genuine", "Impostor"], 2)


def _scaled(size: float) -> float:
    return size * float(rcParams["font.size"]) / POINTS


def _width(figure: Figure) -> float:
    return figure.get_figwidth() / _scaled(1)


def _styles(names: Names) -> dict[str, dict[str, Any]]:
    marks = {key: mark_of(LIGHT, key, names) for key in names}
    return {
        key: {
            "color": mark.colour,
            "linestyle": (0, mark.dashes) if mark.dashes and len(names) > 1 else "-",
            "linewidth": _scaled(0.95),
            "marker": mark.marker,
            "markersize": _scaled(_MARKER_SIZES.get(mark.marker, 3.7)),
            "markeredgewidth": _scaled(0.7 if mark.hollow else 0.4),
            "markerfacecolor": "white" if mark.hollow else mark.colour,
        }
        for key, mark in marks.items()
    }


def _rocs(rows: Sequence[Measures]) -> dict[str, Roc]:
    return {row.method: row.roc for row in rows if row.roc}


def _single(figure: Figure, names: Names, height: float) -> Axes:
    """One plot, under a legend of the methods. A figure wider than a column keeps the height that it came with."""
    labels, width = [_shortened(name, 44) for name in names.values()], _width(figure)
    columns = next((count for count in range(9, 1, -1) if _legend_width(labels, count) <= width - 0.1), 1)
    margins = _BOTTOM + 0.12 + _LEGEND_ROW * -(-len(names) // columns)
    if width > COLUMN:
        height = max(figure.get_figheight() / _scaled(1) - margins, _LEAST_HEIGHT)
    figure.set_figheight(_scaled(margins + height))
    axes = _add_axes(figure, _LEFT, _BOTTOM, width - _LEFT - _RIGHT, height)
    axes.grid(color="#E6E8EC", linewidth=_scaled(0.4))
    axes.set_axisbelow(True)
    _legend(figure, [Line2D([], [], **style) for style in _styles(names).values()], labels, columns)
    return axes


def _panels(
    figure: Figure, rows: Sequence[Measures], across: str, up: str, left: float = _LEFT
) -> Iterator[tuple[Axes, Measures]]:
    """A small plot for each method, two abreast."""
    columns = min(len(rows), 2)
    lines, gap = -(-len(rows) // columns), 0.2
    width, height = (COLUMN - left - _RIGHT - gap * (columns - 1)) / columns, 0.62 if lines > 1 else 1.5
    total = 0.42 + lines * (height + 0.42)
    figure.set_size_inches(COLUMN, total)
    pose = "" if rows[0].yaw is None else f", probe at {yaw_name(rows[0].yaw, rows[0].either_side)}"
    figure.text((COLUMN + left - _RIGHT) / 2 / COLUMN, 0.07 / total, across + pose, ha="center")
    figure.text(0.06 / COLUMN, 0.5, up, rotation=90, va="center")
    for place, row in enumerate(rows):
        line, column = divmod(place, columns)
        bottom = _BOTTOM + (lines - 1 - line) * (height + 0.42)
        axes = _add_axes(figure, left + column * (width + gap), bottom, width, height)
        axes.xaxis.set_major_formatter(lambda value, _: _number(value))
        yield axes, row


def _add_axes(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    across, total = figure.get_size_inches() / _scaled(1)
    axes = figure.add_axes((left / across, bottom / total, width / across, height / total))
    axes.tick_params(labelsize=_scaled(_SMALL_POINTS), length=_scaled(2.5), width=_scaled(0.6), pad=_scaled(2))
    axes.spines[:].set_linewidth(_scaled(0.6))
    # Fixed places spare matplotlib from measuring every tick.
    axes.xaxis.set_label_coords(0.5, -0.24 / height)
    axes.yaxis.set_label_coords(-0.34 / width, 0.5)
    axes.set_title("", y=1)
    return axes


def _legend(figure: Figure, handles: Sequence[Any], labels: Sequence[str], columns: int) -> None:
    # matplotlib fills a legend downwards, and people read it across.
    order = sorted(range(len(labels)), key=lambda place: place % columns)
    figure.legend(
        [handles[place] for place in order],
        [labels[place] for place in order],
        loc="upper center",
        bbox_to_anchor=(0.5, 1),
        ncols=columns,
        frameon=False,
        fontsize=_scaled(_SMALL_POINTS),
        handlelength=_HANDLE if isinstance(handles[0], Line2D) else 1.6,
        handletextpad=_HANDLE_GAP,
        columnspacing=_COLUMN_GAP,
        borderaxespad=0.25,
    )


def _legend_width(labels: Sequence[str], columns: int) -> float:
    """The legend's width in inches, with the labels set in that many columns."""
    widths = [_text_width(label) for label in labels]
    around = _SMALL_POINTS * (_HANDLE + _HANDLE_GAP + _COLUMN_GAP) / 72
    return sum(max(widths[first::columns]) + around for first in range(min(columns, len(labels))))


def _text_width(text: str) -> float:
    """The text's width in inches, at the font size of legends and tick labels."""
    return text_to_path.get_text_width_height_descent(text, FontProperties(size=_SMALL_POINTS), ismath=False)[0] / 72


def _label_apart(axes: Axes, labels: Mapping[float, str]) -> None:
    """Ticks the x axis, leaving out a label that would touch an earlier one or reach into the next panel."""
    (low, high), width = axes.get_xlim(), axes.bbox.width / axes.figure.dpi / _scaled(1)
    kept: dict[float, tuple[float, float]] = {}
    for value, label in labels.items():
        middle, half = width * (value - low) / (high - low), _text_width(label) / 2
        is_inside = low <= value <= high and half - _OVERHANG <= middle <= width + _OVERHANG - half
        if is_inside and all(abs(middle - other) >= half + reach + _LABEL_GAP for other, reach in kept.values()):
            kept[value] = middle, half
    axes.set_xticks(sorted(kept), [labels[value] for value in sorted(kept)])


def _number(value: float) -> str:
    return f"{round(value, 12) + 0:g}".replace("-", "−")


def _title(axes: Axes, name: str, measure: str, panels: int) -> None:
    name = _shortened(name, 14 if panels > 1 else 36)
    axes.text(0, 1.08, name, transform=axes.transAxes, fontsize=7)
    value = measure if len(name) < 12 or panels == 1 else measure.split()[-1]
    axes.text(1, 1.08, value, transform=axes.transAxes, fontsize=6.5, ha="right", color=LIGHT.muted)


def _path(roc: Roc) -> Floats:
    """FAR and FRR (2, points) to plot. Steps caused by tied scores are subdivided, so they curve on warped axes."""
    points = np.array(roc.curve()[1:])
    ties = np.flatnonzero(np.abs(np.diff(points)).min(axis=0) > 0.02)
    along = np.union1d(np.arange(points.shape[1]), ties[:, None] + 1 - np.geomspace(1e-3, 1, 40))
    return np.array([np.interp(along, np.arange(len(rates)), rates) for rates in points])


def _det_axis(axis: Axis, trials: int) -> Floats:
    """Sets the ticks, and returns limits that reach down to a single error."""
    least = np.clip(0.7 / trials, 0.8e-5, 0.008)
    ticks = np.array([tick for tick in _DET_TICKS if tick >= least and (tick != 1e-4 or least > 1e-5)])
    axis.set_ticks(deviates(ticks), [f"{100 * tick:g}" for tick in ticks])
    return deviates(np.array([least, 0.9]))


def _marked(place: int, curves: int) -> tuple[float, float]:
    """A curve's `markevery`: evenly spaced markers, offset for each curve so that they do not pile up."""
    return 0.03 + 0.17 * place / curves, 0.17


def _name_pose(axes: Axes, rows: Sequence[Measures], height: float) -> None:
    if rows[0].yaw is not None:
        pose, backing = f"Probe at {yaw_name(rows[0].yaw, rows[0].either_side)}", {"color": "white", "pad": 1}
        axes.text(
            0.98,
            height,
            pose,
            transform=axes.transAxes,
            fontsize=_scaled(_SMALL_POINTS),
            ha="right",
            bbox=backing,
            zorder=1.9,
        )


def _shortened(name: str, most: int) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"
