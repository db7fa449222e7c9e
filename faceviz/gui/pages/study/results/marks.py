"""One colour, marker and line for each method, also for those that the theme does not know."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from faceviz.figures.theme import METHOD_MARKERS, Theme
from faceviz.gui.widgets.canvas import Canvas

# A marker as a regular polygon: its corners, and the angle of the first.
_SHAPES = {
    "o": (20, 0),
    "s": (4, 45),
    "D": (4, 0),
    "^": (3, -90),
    "v": (3, 90),
    "p": (5, -90),
    "<": (3, 180),
    ">": (3, 0),
    "h": (6, 30),
}
# Mid tones, which read on light and on dark. Their counts share no factor, so 35 methods pass before a mark repeats.
_SPARE_COLOURS = ("#B8860B", "#159AA8", "#D6456F", "#6F9A1E", "#8A8F9C", "#A8643C", "#6A7BE8")
_SPARE_MARKERS = "h<>os"


class Mark(NamedTuple):
    colour: str
    marker: str
    hollow: bool
    dashed: bool

    def pen(self, canvas: Canvas, width: float) -> QPen:
        return canvas.pen(self.colour, width, self.dashed)


def mark_of(theme: Theme, method: str, methods: Sequence[str]) -> Mark:
    """Unknown methods are hollow. IGM is dashed, since it is an oracle and no real system."""
    is_oracle = method.split("_")[0] == "igm"
    if method in theme.methods:
        return Mark(theme.methods[method], METHOD_MARKERS.get(method, "o"), False, is_oracle)
    place = [key for key in methods if key not in theme.methods].index(method)
    colour, marker = (spare[place % len(spare)] for spare in (_SPARE_COLOURS, _SPARE_MARKERS))
    return Mark(colour, marker, True, is_oracle)


def draw_marker(canvas: Canvas, painter: QPainter, mark: Mark, centre: QPointF, radius: float) -> None:
    corners, first = _SHAPES.get(mark.marker, _SHAPES["o"])
    angles = np.radians(first + np.arange(corners) * 360 / corners)
    reach = canvas.px(radius - 0.7 * mark.hollow) * (1 + 1.1 / corners)
    painter.setPen(canvas.pen(mark.colour, 1.5) if mark.hollow else canvas.pen(canvas.theme.card, 0.8))
    painter.setBrush(QColor(canvas.theme.card if mark.hollow else mark.colour))
    painter.drawPolygon(QPolygonF([centre + QPointF(np.cos(angle), np.sin(angle)) * reach for angle in angles]))
