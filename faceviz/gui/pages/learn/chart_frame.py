"""A chart's room, axes and legend."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from faceviz.engine.arrays import Floats
from faceviz.figures.theme import Mark
from faceviz.gui import style
from faceviz.gui.pages.learn.board import LINE_HEIGHT, TITLE_HEIGHT, Board
from faceviz.gui.widgets.canvas import CENTRE, RIGHT, fitted
from faceviz.gui.widgets.markers import draw_marker
from faceviz.learn.pictures import Area, Axis, Chart, Dots, Line

_KEY_WIDTH, _KEY_GAP = 20, 10
# Far outside any window, and still small enough for the rasteriser.
_FARTHEST = 2e4

Keyed = Line | Area | Dots


@dataclass(frozen=True)
class ChartFrame:
    """`plot` is where the data go, inside the chart's `box`."""

    chart: Chart
    box: QRectF
    plot: QRectF

    def to_screen(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """(n, 2)"""
        across, up = (
            (np.asarray(values, float) - axis.low) / (axis.high - axis.low)
            for values, axis in ((x, self.chart.x), (y, self.chart.y))
        )
        places = self.plot.left() + across * self.plot.width(), self.plot.bottom() - up * self.plot.height()
        return np.clip(np.column_stack(np.broadcast_arrays(*places)), -_FARTHEST, _FARTHEST)

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(*self.to_screen(x, y)[0])

    def to_data(self, point: QPointF) -> tuple[float, float]:
        x, y, plot = self.chart.x, self.chart.y, self.plot
        across, up = (point.x() - plot.left()) / plot.width(), (plot.bottom() - point.y()) / plot.height()
        return x.low + across * (x.high - x.low), y.low + up * (y.high - y.low)


def frame_chart(board: Board, box: QRectF, chart: Chart) -> ChartFrame:
    line = board.px(LINE_HEIGHT)
    room = board.under_title(box, chart.title).adjusted(0, 0, 0, -line * len(_legend_rows(board, box, chart)))
    if not chart.bare:
        across, up = _ticks(board, chart.x, room.width()), _ticks(board, chart.y, room.height())
        left = max((board.width_of(text) + board.px(4) for _, text in up), default=0) + line * bool(chart.y.label)
        overhang = board.width_of(across[-1][1]) / 2 if across else 0
        room.adjust(left + 1, board.px(3), -overhang, -line * (bool(across) + bool(chart.x.label)) - board.px(3))
    room.setSize(room.size().expandedTo(QRectF(0, 0, 1, 1).size()))
    if not chart.to_scale:
        return ChartFrame(chart, box, room)
    plot = fitted(room, abs(chart.x.high - chart.x.low), abs(chart.y.high - chart.y.low))
    # The title and the legend stay beside the plot, however much room is left over.
    spare = (room.height() - plot.height()) / 2
    return ChartFrame(chart, box.adjusted(0, spare, 0, -spare), plot)


def draw_frame(board: Board, painter: QPainter, frame: ChartFrame) -> None:
    chart, box, plot, line = frame.chart, frame.box, frame.plot, board.px(LINE_HEIGHT)
    # Over the plot's middle where it fits there.
    half = max(min(plot.center().x() - box.left(), box.right() - plot.center().x()), 0)
    above = QRectF(plot.center().x() - half, box.top(), 2 * half, board.px(TITLE_HEIGHT))
    board.titled(painter, above if board.width_of(chart.title, style.BODY, True) < 2 * half else box, chart.title)
    legend = _legend_rows(board, box, chart)
    for number, row in enumerate(legend):
        _draw_legend_row(board, painter, frame, row, box.bottom() - line * (len(legend) - number))
    if chart.bare:
        return
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(board.pen(board.theme.line))
    painter.drawRect(plot)
    room = board.under_title(box, chart.title)
    across, up = _ticks(board, chart.x, room.width()), _ticks(board, chart.y, room.height())
    tick, widest = board.px(3), max((board.width_of(text) for _, text in up), default=0)
    for value, text in across:
        x, width = frame.point(value, chart.y.low).x(), board.width_of(text)
        painter.setPen(board.pen(board.theme.line))
        painter.drawLine(QPointF(x, plot.bottom()), QPointF(x, plot.bottom() + tick))
        place = QRectF(max(x - width / 2, box.left()), plot.bottom() + tick, width, line)
        board.text(painter, place, text, board.theme.muted, align=CENTRE)
    for value, text in up:
        y = frame.point(chart.x.low, value).y()
        painter.setPen(board.pen(board.theme.line))
        painter.drawLine(QPointF(plot.left() - tick, y), QPointF(plot.left(), y))
        top = min(y - line / 2, plot.bottom() - 0.7 * line)
        board.text(
            painter, QRectF(plot.left() - tick - widest - 1, top, widest, line), text, board.theme.muted, align=RIGHT
        )
    under = QRectF(plot.center().x() - half, plot.bottom() + tick + line * bool(across), 2 * half, line)
    board.text(painter, under, chart.x.label, align=CENTRE)
    painter.save()
    painter.translate(plot.left() - widest - board.px(4) * bool(up) - line - 1, plot.center().y())
    painter.rotate(-90)
    board.text(
        painter, QRectF(-plot.height() / 2 - line, 0, plot.height() + 2 * line, line), chart.y.label, align=CENTRE
    )
    painter.restore()


def _ticks(board: Board, axis: Axis, length: float) -> Sequence[tuple[float, str]]:
    if axis.ticks is not None:
        return axis.ticks
    low, high = sorted((axis.low, axis.high))
    least = (high - low) / min(max(length / board.px(48), 2), 6)
    power = 10.0 ** math.floor(math.log10(least))
    gap = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    values = (gap * index for index in range(math.ceil(low / gap - 1e-9), math.floor(high / gap + 1e-9) + 1))
    return [(value, f"{value:g}".replace("-", "−")) for value in values]


def _legend_rows(board: Board, box: QRectF, chart: Chart) -> list[list[Keyed]]:
    keyed = {layer.label: layer for layer in chart.layers if isinstance(layer, Keyed) and layer.label}
    rows: list[list[Keyed]] = []
    for layer in keyed.values():
        if rows and _row_width(board, [*rows[-1], layer]) <= box.width():
            rows[-1].append(layer)
        else:
            rows.append([layer])
    return rows


def _row_width(board: Board, row: Sequence[Keyed]) -> float:
    return sum(board.width_of(layer.label) + board.px(_KEY_WIDTH + _KEY_GAP) for layer in row) - board.px(_KEY_GAP)


def _draw_legend_row(board: Board, painter: QPainter, frame: ChartFrame, row: Sequence[Keyed], top: float) -> None:
    width, line = _row_width(board, row), board.px(LINE_HEIGHT)
    left = max(min(frame.plot.center().x() - width / 2, frame.box.right() - width), frame.box.left())
    for layer in row:
        key = QRectF(left, top + board.px(3), board.px(_KEY_WIDTH - 4), line - board.px(5))
        colour = board.colour(layer.colour)
        if isinstance(layer, Line):
            pen = board.pen(colour, min(layer.width, 2.5))
            pen.setDashPattern([2, 2] if layer.dashed else [])
            painter.setPen(pen)
            painter.drawLine(QPointF(key.left() + 1, key.center().y()), QPointF(key.right() - 1, key.center().y()))
        elif isinstance(layer, Area):
            painter.fillRect(key, style.tinted(colour, layer.opacity))
        else:
            draw_marker(board, painter, Mark(QColor(colour).name(), layer.marker, False, (), False), key.center(), 4)
        left += board.px(_KEY_WIDTH)
        board.text(
            painter,
            QRectF(left, top, min(board.width_of(layer.label), frame.box.right() - left + 1), line),
            layer.label,
        )
        left += board.width_of(layer.label) + board.px(_KEY_GAP)
