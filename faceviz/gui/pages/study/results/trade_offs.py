"""The selected point as a DET, ROC or Tippett plot, with the threshold's place on it."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt

from faceviz.engine.arrays import Floats
from faceviz.figures.charts import Axis, Chart, Dots, Layer, Line, Note
from faceviz.figures.theme import mark_of
from faceviz.gui.charts.view import Pointer
from faceviz.gui.pages.study.results.panel import percent_axis
from faceviz.gui.pages.study.results.state import Point, ResultsState
from faceviz.gui.pages.study.results.threshold_plot import ThresholdPlot

if TYPE_CHECKING:
    from faceviz.workflows.study.summary import Tippett

_DET_TICKS = (1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8)
_WIDEST_LOG_RATIO = 6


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
        return Chart("", x, y, layers)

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
