"""The selected point as a DET, ROC or Tippett plot, with the threshold's place on it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from faceviz.engine.arrays import Floats
from faceviz.figures.theme import mark_of
from faceviz.gui import style
from faceviz.gui.pages.study.results.axes import Axes, Axis, axes_in, draw_axes, percent_axis, round_ticks
from faceviz.gui.pages.study.results.panel import draw_vacancy
from faceviz.gui.pages.study.results.state import Point, ResultsState
from faceviz.gui.pages.study.results.threshold_plot import ThresholdPlot
from faceviz.gui.widgets.canvas import LEFT, RIGHT

_DET_TICKS = (1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8)
_WIDEST_LOG_RATIO = 6


class TradeOffs(ThresholdPlot):
    """A press or a drag moves the threshold to the nearest place on the curve."""

    def __init__(self, state: ResultsState) -> None:
        super().__init__(state, "Trade-off between the two errors")
        self.setCursor(Qt.CursorShape.CrossCursor)

    def axes(self, point: Point) -> Axes:
        plot, tippett = self.state.selection.plot, point.row.tippett
        if plot == "det":
            x, y = _det_axis(point.row.impostor, "false accepts (%)"), _det_axis(point.row.genuine, "false rejects (%)")
        elif plot == "tippett" and tippett:
            reach = float(np.clip(np.abs(tippett.log_ratios).max(), 0.5, _WIDEST_LOG_RATIO))
            ticks = round_ticks(-reach, reach, lambda value: f"{value:g}".replace("-", "−"))
            x, y = Axis(-reach, reach, ticks, "log₁₀ likelihood ratio"), percent_axis(1, "trials at or above")
        else:
            x, y = percent_axis(1, "false accepts"), percent_axis(1, "true accepts")
        return axes_in(self, QRectF(self.rect()), x, y)

    def threshold_places(self, point: Point) -> list[QPointF]:
        rates, axes = point.roc.rates_at(self.state.threshold), self.axes(point)
        return [axes.point(x[0], y[0]) for x, y in self._traces(point, np.array([rates.far]), np.array([rates.frr]))]

    def draw_point(self, painter: QPainter, point: Point) -> None:
        plot, axes = self.state.selection.plot, self.axes(point)
        if plot == "tippett" and point.row.tippett is None:
            draw_vacancy(self, painter, "There are too few people or trials to calibrate on some and test on others.")
            return
        draw_axes(self, painter, axes, upright_grid=True)
        painter.save()
        painter.setClipRect(axes.box.adjusted(-2, -2, 2, 2))
        (self._draw_tippett if plot == "tippett" else self._draw_curves)(painter, point, axes)
        painter.restore()
        painter.setPen(self.pen(self.theme.card, 1.5))
        painter.setBrush(QColor(self.theme.accent if self.hasFocus() else self.theme.text))
        for place in self.threshold_places(point):
            painter.drawEllipse(place, self.px(5), self.px(5))

    def tip_at(self, position: QPointF, point: Point) -> str:
        if self.state.selection.plot == "tippett":
            return f"Calibrated on other {point.summary.resampled}. The dots mark the threshold's two rates: drag them."
        return "The dot is the threshold: drag it. Thin lines are the other methods; the dotted line is equal error."

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if point := self.state.point:
            curve = point.roc.curve()
            if traces := self._traces(point, curve.far, curve.frr):
                xs, ys = np.concatenate(traces, axis=1)
                nearest = self.axes(point).nearest(xs, ys, event.position())
                self.state.set(threshold=float(curve.thresholds[nearest % len(curve.thresholds)]))

    def _traces(self, point: Point, far: Floats, frr: Floats) -> list[tuple[Floats, Floats]]:
        """Where these rates lie on the plot."""
        plot, tippett = self.state.selection.plot, point.row.tippett
        if plot == "det":
            return [(_deviates(far), _deviates(frr))]
        if plot != "tippett":
            return [(far, 1 - frr)]
        # Each fold has its own calibration, so a threshold is no one ratio: each rate is found on its own curve.
        curves = ((1 - frr, tippett.genuine), (far, tippett.impostor)) if tippett else ()
        return [(np.interp(-rate, -shares, tippett.log_ratios), rate) for rate, shares in curves if tippett]

    def _draw_curves(self, painter: QPainter, point: Point, axes: Axes) -> None:
        dotted = self.pen(self.theme.muted)
        dotted.setStyle(Qt.PenStyle.DotLine)
        painter.setPen(dotted)
        ends = np.array([0.0, 1.0])
        painter.drawPolyline(axes.line(*self._traces(point, ends, ends)[0]))
        others = [row for row in self.state.measured(shown_only=True) if row.yaw == point.row.yaw]
        for row in sorted(others, key=lambda row: row is point.row):
            if row.roc:
                curve, chosen = row.roc.curve(), row is point.row
                painter.setOpacity(1 if chosen else 0.55)
                mark = mark_of(self.theme, row.method, point.summary.methods)
                painter.setPen(self.pen(mark.colour, 2.2 if chosen else 1, mark.is_oracle))
                painter.drawPolyline(axes.line(*self._traces(point, curve.far, curve.frr)[0]))

    def _draw_tippett(self, painter: QPainter, point: Point, axes: Axes) -> None:
        theme, box, tippett = self.theme, axes.box, point.row.tippett
        if tippett is None:
            return
        painter.setPen(self.pen(style.tinted(theme.muted, 0.6)))
        painter.drawLine(axes.point(0, 0), axes.point(0, 1))
        for shares, colour in ((tippett.impostor, theme.impostor), (tippett.genuine, theme.genuine)):
            painter.setPen(self.pen(colour, 2.2))
            painter.drawPolyline(axes.line(tippett.log_ratios, shares))
        line = QRectF(box.left() + 4, box.top() + 3, box.width() - 8, self.px(15))
        self.text(painter, line, "Genuine", theme.same, bold=True, align=RIGHT)
        line.moveBottom(box.bottom() - 3)
        self.text(painter, line, "Impostor", theme.muted, bold=True, align=LEFT)


def _deviates(rates: Floats) -> Floats:
    from faceviz.engine.evaluation.roc import deviates

    return deviates(rates)


def _det_axis(trials: int, title: str) -> Axis:
    """Down to the least rate that so many trials can show."""
    least = min(max(0.7 / trials, _DET_TICKS[0]), 0.04)
    rates = [rate for rate in _DET_TICKS if rate >= least]
    low, *places = _deviates(np.array([least, *rates])).tolist()
    return Axis(low, places[-1], [(place, f"{100 * rate:g}") for place, rate in zip(places, rates, strict=True)], title)
