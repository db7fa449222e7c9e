"""A plot's axes: where values fall, and the grid and labels around them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QPainter, QPolygonF

from faceviz.engine.arrays import Floats
from faceviz.gui import style
from faceviz.gui.widgets.canvas import CENTRE, RIGHT, Canvas

Ticks = Sequence[tuple[float, str]]

_LABEL_SIZE = 10


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Ticks = ()
    title: str = ""


@dataclass(frozen=True)
class Axes:
    box: QRectF
    x: Axis
    y: Axis

    def x_of(self, value: float) -> float:
        return self.box.left() + self.box.width() * (value - self.x.low) / (self.x.high - self.x.low)

    def y_of(self, value: float) -> float:
        return self.box.bottom() - self.box.height() * (value - self.y.low) / (self.y.high - self.y.low)

    def value_at(self, x: float) -> float:
        along = min(max((x - self.box.left()) / max(self.box.width(), 1), 0), 1)
        return self.x.low + along * (self.x.high - self.x.low)

    def point(self, x: float, y: float) -> QPointF:
        """What lies outside is held at the edge."""
        return QPointF(self.x_of(min(max(x, self.x.low), self.x.high)), self.y_of(min(max(y, self.y.low), self.y.high)))

    def line(self, xs: Floats, ys: Floats) -> QPolygonF:
        return QPolygonF([QPointF(self.x_of(x), self.y_of(y)) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)])

    def nearest(self, xs: Floats, ys: Floats, position: QPointF) -> int:
        offsets = [self.point(x, y) - position for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]
        return int(np.argmin([math.hypot(offset.x(), offset.y()) for offset in offsets]))


def axes_in(canvas: Canvas, box: QRectF, x: Axis, y: Axis) -> Axes:
    """The box, less the room that the labels need."""
    widest = max((text_width(canvas, words, _LABEL_SIZE) for _, words in y.ticks), default=0)
    left = widest + canvas.px(6 + 15 * bool(y.title))
    return Axes(box.adjusted(left, canvas.px(7), -canvas.px(10), -canvas.px(17 + 14 * bool(x.title))), x, y)


def draw_axes(canvas: Canvas, painter: QPainter, axes: Axes, upright_grid: bool = False) -> None:
    """A label that would touch the one before is left out."""
    box, theme, line = axes.box, canvas.theme, canvas.px(14)

    def write(room: QRectF, words: str, centred: bool = True) -> None:
        canvas.text(painter, room, words, theme.muted, size=_LABEL_SIZE, align=CENTRE if centred else RIGHT)

    grid, last = canvas.pen(style.tinted(theme.line, 0.7), 0.8), math.inf
    for value, words in axes.y.ticks:
        y = axes.y_of(value)
        painter.setPen(grid)
        painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
        if abs(y - last) >= canvas.px(12):
            write(QRectF(0, y - line / 2, box.left() - canvas.px(5), line), words, centred=False)
            last = y
    last = -math.inf
    for value, words in axes.x.ticks:
        x, half = axes.x_of(value), text_width(canvas, words, _LABEL_SIZE) / 2 + 1
        painter.setPen(grid)
        painter.drawLine(QPointF(x, box.top() if upright_grid else box.bottom()), QPointF(x, box.bottom() + 3))
        if x - half >= last:
            write(QRectF(min(x - half, canvas.width() - 2 * half), box.bottom() + 3, 2 * half, line), words)
            last = x + half + canvas.px(4)
    painter.setPen(canvas.pen(style.tinted(theme.muted, 0.6)))
    painter.drawLine(box.bottomLeft(), box.bottomRight())
    write(QRectF(box.left(), box.bottom() + canvas.px(17), box.width(), line), axes.x.title)
    painter.save()
    painter.translate(0, box.bottom())
    painter.rotate(-90)
    write(QRectF(0, 0, box.height(), line), axes.y.title)
    painter.restore()


def text_width(canvas: Canvas, words: str, size: float = style.SMALL, bold: bool = False) -> float:
    return QFontMetricsF(style.font(canvas.px(size), bold)).horizontalAdvance(words)


def round_step(span: float, most: int) -> float:
    """1, 2 or 5 times a power of ten, the least that cuts the span into no more than `most` steps."""
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power * most >= span * (1 - 1e-9))


def round_ticks(low: float, high: float, word: Callable[[float], str], most: int = 6) -> Ticks:
    step = round_step(high - low, most)
    steps = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [(index * step, word(index * step)) for index in steps]


def percent_axis(highest: float, title: str = "") -> Axis:
    """From 0 to a round rate at or above `highest`."""
    highest = max(highest, 0.01)
    step = round_step(highest, 7)
    top = math.ceil(highest / step - 1e-9) * step
    return Axis(0, top, round_ticks(0, top, lambda rate: f"{100 * rate:g}%", 7), title)
