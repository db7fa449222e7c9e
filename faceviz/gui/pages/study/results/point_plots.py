"""The plots of the selected point: its score distributions, DET, ROC and Tippett, CMC, and errors by group."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from faceviz.engine.arrays import Floats
from faceviz.figures.charts.chart import Axis, Boxes, Chart, Dots, Layer, Line, Note
from faceviz.figures.report.tables import group_table, rank_ticks, with_interval
from faceviz.figures.theme import mark_of
from faceviz.gui.charts.view import Pointer
from faceviz.gui.pages.study.results import words
from faceviz.gui.pages.study.results.panel import ResultsPlot, percent_axis
from faceviz.gui.pages.study.results.state import KINDS, Point, ResultsState
from faceviz.gui.widgets.canvas import ARROWS
from faceviz.workflows.study.analyse.groups import GroupRow
from faceviz.workflows.wording import counted, printable

if TYPE_CHECKING:
    from faceviz.workflows.study.analyse.summary import Tippett

# Each side is 1 tall. However few trials a bar holds, it can be seen and hit.
_TALLEST, _LEAST_BAR, _LEAST_TARGET, _BASE = 0.86, 0.015, 0.1, 0.006
_HANDLE_HEIGHT, _NAME_WIDTH = 22, 80  # In pixels.
_PALE = 0.42
_UP = {"genuine": 1, "impostor": -1}
_DET_TICKS = (1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8)
_WIDEST_LOG_RATIO = 6
# Each measure's field, name, colour, marker, and place in its group's line.
_MEASURES = (
    ("far", "false accepts", "impostor", "D", 0.2),
    ("frr", "false rejects", "genuine", "o", 0.0),
    ("eer", "own EER", "text", "s", -0.2),
)
# In their place, for a finished model.
_VERDICT_MEASURES = (
    ("impostor_same", "impostors called same", "impostor", "D", 0.12),
    ("genuine_same", "genuine pairs called same", "genuine", "o", -0.12),
)
_LONGEST_NAME = 16


class ThresholdPlot(ResultsPlot):
    _before_press: float | None = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._before_press = self.state.selection.threshold
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """It enlarges the card, so its first click was not meant to move the threshold."""
        self.state.set(threshold=self._before_press)
        super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        right, down = ARROWS.get(event.key(), (0, 0))
        if right:
            self.state.step_threshold(right * (10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1))
        elif down:
            self.state.list_trials("impostor" if down > 0 else "genuine")
        elif event.key() == Qt.Key.Key_Home:
            self.state.set(threshold=None)
        elif event.key() == Qt.Key.Key_Escape and self.state.selection.bin is not None:
            self.state.list_trials(self.state.selection.listing)
        else:
            super().keyPressEvent(event)


class Histograms(ThresholdPlot):
    """A drag from anywhere moves the threshold. A click lists a bar's trials or, beside the bars, that side's."""

    def __init__(self, state: ResultsState) -> None:
        super().__init__(state, "Score distributions")

    def backdrop_of(self, point: Point) -> Chart:
        low, high = point.histogram.edges[[0, -1]].tolist()
        top = 1 + 2 * self.px(_HANDLE_HEIGHT) / max(self.height() - 2 * self.px(_HANDLE_HEIGHT), 20)
        return Chart("", Axis(low, high), Axis(-1, top, ticks=()), ())

    def marks_of(self, point: Point, backdrop: Chart) -> list[Layer]:
        across, top, colour = backdrop.x, backdrop.y.high, self.cursor_colour
        x = min(max(self.state.threshold, across.low), across.high)
        room = self.px(_NAME_WIDTH) / max(self.width(), 1) * (across.high - across.low)
        # Each name is in the corner with the fewest bars, unless the threshold would cross it.
        genuine_x = across.low if x - across.low > room else across.high
        impostor_x = across.high if across.high - x > room else across.low
        handle = f" ‹ threshold {words.score(self.state.threshold, point)} › "
        return [
            self._listed(point),
            *(bars for kind in KINDS for bars in _bars(point, kind, x)),
            Note((genuine_x, 1), KINDS["genuine"], "same", "below", fill=""),
            Note((impostor_x, -1), KINDS["impostor"], "muted", "above", fill=""),
            Line((x, x), (-1, top), colour, width=1.5),
            Note((x, top), handle, "card", "on", bold=False, fill=colour),
        ]

    def tip_at(self, pointer: Pointer) -> str:
        (kind, index), point = self._target(pointer), self.state.point
        if kind is None or point is None:
            return "Drag the threshold, or use the arrow keys. Home goes back to equal error."
        if index is None:
            return f"Click for all {kind} trials, or drag to move the threshold"
        count = round(getattr(point.histogram, kind)[index] * getattr(point.row, kind))
        return f"Click for {counted(count, f'{kind} trial')}"

    def on_hover(self, pointer: Pointer | None) -> None:
        if pointer:
            near = abs(pointer.position.x() - self.to_widget(self.state.threshold, 0).x()) < self.px(5)
            slides = near or self._target(pointer)[0] is None
            self.setCursor(Qt.CursorShape.SizeHorCursor if slides else Qt.CursorShape.PointingHandCursor)

    def on_drag(self, start: Pointer, pointer: Pointer) -> None:
        if self.chart:
            self.setCursor(Qt.CursorShape.SizeHorCursor)
            self.state.set(threshold=min(max(pointer.x, self.chart.x.low), self.chart.x.high))

    def on_click(self, pointer: Pointer) -> None:
        kind, index = self._target(pointer)
        if kind:
            self.state.list_trials(kind, index)
        else:
            self.on_drag(pointer, pointer)

    def _target(self, pointer: Pointer) -> tuple[str | None, int | None]:
        """Returns the side and the bin. Above and below the plot there is neither."""
        if (point := self.state.point) is None or abs(pointer.y) > 1:
            return None, None
        kind = "genuine" if pointer.y > 0 else "impostor"
        index = int(point.histogram.edges[1:-1].searchsorted(pointer.x))
        height = _heights(point, kind)[index]
        return kind, index if height and abs(pointer.y) <= max(height + 0.02, _LEAST_TARGET) else None

    def _listed(self, point: Point) -> Boxes:
        """Shades the side or the bin whose trials are in the list."""
        chosen, edges = self.state.selection, point.histogram.edges
        up = _UP.get(chosen.listing, 0)
        if chosen.bin is None:
            return Boxes(edges[0], edges[-1], 0, up, "well")
        return Boxes(edges[chosen.bin], edges[chosen.bin + 1], 0, up, "accent", opacity=0.2)


def _heights(point: Point, kind: str) -> Floats:
    shares, most = getattr(point.histogram, kind), max(point.histogram.genuine.max(), point.histogram.impostor.max())
    return np.where(shares > 0, np.maximum(_TALLEST * shares / most, _LEAST_BAR), 0)


def _bars(point: Point, kind: str, threshold: float) -> tuple[Boxes, Boxes]:
    """Returns the bars' parts below the threshold, and those above it. The errors are solid, as in the lessons."""
    edges, heights, up = point.histogram.edges, _heights(point, kind), _UP[kind]
    gap, held = 0.05 * (edges[1] - edges[0]), heights > 0
    left, right, tips = edges[:-1][held] + gap, edges[1:][held] - gap, up * (_BASE + heights[held])
    cut = np.clip(threshold, left, right)
    below, above = (1, _PALE) if kind == "genuine" else (_PALE, 1)
    base = up * _BASE
    return Boxes(left, cut, base, tips, kind, opacity=below), Boxes(cut, right, base, tips, kind, opacity=above)


class TradeOffs(ThresholdPlot):
    """A press or a drag moves the threshold to the nearest place on the curve."""

    why_empty = "There are too few people or trials to calibrate on some and test on others."

    def __init__(self, state: ResultsState) -> None:
        super().__init__(state, "Trade-off between the two errors")
        self.setCursor(Qt.CursorShape.CrossCursor)

    def backdrop_of(self, point: Point) -> Chart | None:
        plot, row = self.state.selection.plot, point.row
        if plot == "tippett":
            return _tippett_chart(row.tippett) if row.tippett else None
        if plot == "det":
            x, y = _det_axis(row.impostor, "false accepts (%)"), _det_axis(row.genuine, "false rejects (%)")
        else:
            x, y = percent_axis(1, "false accepts"), percent_axis(1, "true accepts")
        layers = [self._line(point, (0, 1), (0, 1), "muted", 0.8, 0.6, dashed=True)]
        others = [each for each in self.state.measured(shown_only=True) if each.yaw == row.yaw]
        for each in sorted(others, key=lambda each: each is row):
            if each.roc:
                mark, curve = mark_of(self.theme, each.method, point.summary.methods), each.roc.curve()
                width, opacity = (2.2, 1) if each is row else (1, 0.55)
                layers.append(self._line(point, curve.far, curve.frr, mark.colour, width, opacity, mark.is_oracle))
        title = "Detection error trade-off (DET)" if plot == "det" else "Receiver operating characteristic (ROC)"
        return Chart(title, x, y, layers)

    def marks_of(self, point: Point, backdrop: Chart) -> list[Layer]:
        rates = point.roc.rates_at(self.state.threshold)
        places = _held(self._trace(point, [rates.far], [rates.frr]), backdrop)
        return [Dots(places, self.cursor_colour, radius=5, edge="card")]

    def tip_at(self, pointer: Pointer) -> str:
        if (point := self.state.point) and self.state.selection.plot == "tippett":
            return f"Calibrated on other {point.summary.resampled}. The dots mark the threshold's two rates: drag them."
        return "The dot is the threshold: drag it. Thin lines are the other methods; the diagonal is equal error."

    def on_press(self, pointer: Pointer) -> None:
        self.on_drag(pointer, pointer)

    def on_drag(self, start: Pointer, pointer: Pointer) -> None:
        if (point := self.state.point) and self.chart:
            curve = point.roc.curve()
            places = _held(self._trace(point, curve.far, curve.frr), self.chart)
            nearest = np.linalg.norm((places - (pointer.x, pointer.y)) / self.box.viewPixelSize(), axis=1).argmin()
            self.state.set(threshold=float(curve.thresholds[nearest % len(curve.thresholds)]))

    def _line(
        self, point: Point, far: ArrayLike, frr: ArrayLike, colour: str, width: float, opacity: float, dashed: bool
    ) -> Line:
        x, y = self._trace(point, far, frr).T
        return Line(x, y, colour, width=width, dashed=dashed, opacity=opacity)

    def _trace(self, point: Point, far: ArrayLike, frr: ArrayLike) -> Floats:
        """Returns where these rates lie on the plot, as (n, 2). A Tippett plot has two places for each pair."""
        plot, tippett, (far, frr) = self.state.selection.plot, point.row.tippett, np.array([far, frr], float)
        if plot == "det":
            return _deviates(np.column_stack([far, frr]))
        if plot != "tippett" or tippett is None:
            return np.column_stack([far, 1 - frr])
        # Each fold has its own calibration, so a threshold is no one ratio: each rate is found on its own curve.
        curves = (1 - frr, tippett.genuine), (far, tippett.impostor)
        return np.hstack([(np.interp(-rate, -shares, tippett.log_ratios), rate) for rate, shares in curves]).T


def _tippett_chart(tippett: "Tippett") -> Chart:
    reach = float(np.clip(np.abs(tippett.log_ratios).max(), 0.5, _WIDEST_LOG_RATIO))
    layers = (
        Line((0, 0), (0, 1), "muted", width=1, opacity=0.6),
        Line(tippett.log_ratios, tippett.impostor, "impostor", width=2.2),
        Line(tippett.log_ratios, tippett.genuine, "genuine", width=2.2),
        Note((reach, 1), "Genuine", "same", "below"),
        Note((-reach, 0), "Impostor", "muted", "above"),
    )
    across = Axis(-reach, reach, "log₁₀ likelihood ratio", grid=True)
    return Chart("", across, percent_axis(1, "trials at or above"), layers)


def _held(places: Floats, chart: Chart) -> Floats:
    """What lies outside the chart is held just inside its edge."""
    low, high = np.array([(chart.x.low, chart.y.low), (chart.x.high, chart.y.high)])
    inset = 0.02 * (high - low)
    return np.asarray(np.clip(places, low + inset, high - inset))


def _deviates(rates: Floats) -> Floats:
    from faceviz.engine.evaluation.roc import deviates

    return deviates(rates)


def _det_axis(trials: int, label: str) -> Axis:
    """The axis reaches down to the least rate that so many trials can show."""
    least = min(max(0.7 / trials, _DET_TICKS[0]), 0.04)
    rates = [rate for rate in _DET_TICKS if rate >= least]
    low, *places = _deviates(np.array([least, *rates])).tolist()
    ticks = [(place, f"{100 * rate:g}") for place, rate in zip(places, rates, strict=True)]
    return Axis(low, places[-1] + 0.05, label, ticks, grid=True)


class CmcPlot(ResultsPlot):
    why_empty = "A CMC curve needs each client's probe to meet other people's galleries, as under the protocol Halves."

    def __init__(self, state: ResultsState) -> None:
        super().__init__(state, "Cumulative match characteristic")
        self.setToolTip("How often the probe's own person is among the best so many. Thin lines are the others")

    def backdrop_of(self, point: Point) -> Chart | None:
        if (own := point.row.cmc) is None:
            return None
        layers: list[Layer] = []
        rows = [row for row in self.state.measured(shown_only=True) if row.yaw == point.row.yaw]
        for row in sorted(rows, key=lambda row: row is point.row):
            if row.cmc:
                mark, ranks = mark_of(self.theme, row.method, point.summary.methods), np.arange(len(row.cmc.rates)) + 1
                width, opacity = (2.2, 1) if row is point.row else (1, 0.55)
                layers.append(
                    Line(np.log10(ranks), row.cmc.rates, mark.colour, "", width, mark.is_oracle, opacity=opacity)
                )
        size = len(own.rates)
        layers.append(Dots([(0, own.rank1.value)], "text", radius=4.5, edge="card"))
        layers.append(Note((np.log10(size), 0.02), f"Rank 1: {with_interval(own.rank1)}", side="left"))
        ticks = [(float(np.log10(rank)), str(rank)) for rank in rank_ticks(size)]
        across = Axis(-0.03 * np.log10(size), np.log10(size), f"rank among {size} people", ticks, grid=True)
        return Chart("Cumulative match characteristic (CMC)", across, percent_axis(1, "identified"), layers)


class GroupPlot(ResultsPlot):
    why_empty = "Choose a column of the manifest under Grouping, at the left, to see each group's errors."

    def __init__(self, state: ResultsState) -> None:
        super().__init__(state, "Errors by group")
        self._rows: list[GroupRow] = []

    def backdrop_of(self, point: Point) -> Chart | None:
        self._rows = [row for row in point.summary.groups if (row.method, row.yaw) == (point.row.method, point.row.yaw)]
        is_audit = any(row.genuine_same or row.impostor_same for row in self._rows)
        layers: list[Layer] = []
        highest = 0.0
        for field, name, colour, marker, shift in _VERDICT_MEASURES if is_audit else _MEASURES:
            found = {shift - line: each for line, row in enumerate(self._rows) if (each := getattr(row, field))}
            layers += (Line([each.low, each.high], y, colour, width=1.4) for y, each in found.items() if each.high)
            layers.append(
                Dots([(each.value, y) for y, each in found.items()], colour, name, 4, marker=marker, edge="card")
            )
            highest = max([highest, *(each.high or each.value for each in found.values())])
        sizes = (f" ({row.people})" if row.people else "" for row in self._rows)
        names = [printable(row.group)[:_LONGEST_NAME] + size for row, size in zip(self._rows, sizes, strict=True)]
        up = Axis(0.5 - len(names), 0.5, ticks=[(-line, name) for line, name in enumerate(names)])
        across = percent_axis(highest, "by its verdict" if is_audit else "at the shared equal-error threshold")
        return Chart("", across, up, layers) if names else None

    def tip_at(self, pointer: Pointer) -> str:
        row = self._rows[min(max(round(-pointer.y), 0), len(self._rows) - 1)]
        return "\n".join(map("{}: {}".format, *group_table([row])))
