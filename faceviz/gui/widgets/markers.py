"""The methods' markers, in the shapes that matplotlib gives them."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPolygonF, QTransform

from faceviz.figures.theme import Mark
from faceviz.gui.widgets.canvas import Canvas


def _polygon(corners: int, first: float, radii: tuple[float, ...] = ()) -> QPolygonF:
    """`first` is an angle. Without `radii`, which repeat, it is regular and looks as large as the unit circle."""
    angles = np.radians(first + np.arange(corners) * 360 / corners)
    reaches = np.resize(radii or 1 + 1 / corners, corners)
    return QPolygonF(list(map(QPointF, np.cos(angles) * reaches, np.sin(angles) * reaches)))


_SHAPES = {
    "o": _polygon(20, 0),
    "s": _polygon(4, 45),
    "D": _polygon(4, 0),
    "^": _polygon(3, -90),
    "v": _polygon(3, 90),
    "<": _polygon(3, 180),
    ">": _polygon(3, 0),
    "p": _polygon(5, -90),
    "h": _polygon(6, 30),
    "*": _polygon(10, -90, (1.6, 0.75)),
    "X": _polygon(12, 0, (0.62, 1.35, 1.35)),
}


def draw_marker(canvas: Canvas, painter: QPainter, mark: Mark, centre: QPointF, radius: float) -> None:
    reach = canvas.px(radius - 0.7 * mark.hollow)
    painter.setPen(canvas.pen(mark.colour, 1.5) if mark.hollow else canvas.pen(canvas.theme.card, 0.8))
    painter.setBrush(QColor(canvas.theme.card if mark.hollow else mark.colour))
    painter.drawPolygon(QTransform(reach, 0, 0, reach, centre.x(), centre.y()).map(_SHAPES[mark.marker]))
