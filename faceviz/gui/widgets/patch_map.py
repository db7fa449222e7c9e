"""A patch map's place over its crop, and its legend."""

import math

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from faceviz.engine.arrays import Floats
from faceviz.figures.patch_maps import PatchMap
from faceviz.gui.widgets.canvas import CENTRE, LEFT, RIGHT, Canvas, rows, split_top, to_image

LEGEND_HEIGHT = 46


def in_picture(picture: QRectF, crop: Floats, left: float, top: float, width: float, height: float) -> QRectF:
    """From the crop's pixels to the screen's."""
    zoom = picture.width() / crop.shape[1]
    return QRectF(picture.left() + left * zoom, picture.top() + top * zoom, width * zoom, height * zoom)


def draw_legend(canvas: Canvas, painter: QPainter, picture: QRectF, patch_map: PatchMap) -> None:
    """Under the picture."""
    box = QRectF(picture.left(), picture.bottom() + canvas.px(7), picture.width(), canvas.px(LEGEND_HEIGHT - 7))
    bar, rest = split_top(box, canvas.px(8))
    painter.drawImage(bar, to_image(patch_map.colours[None]))
    ticks, words = rows(rest.adjusted(0, 2, 0, 0), 2)
    for tick, align in zip(patch_map.ticks, (LEFT, CENTRE, RIGHT), strict=True):
        canvas.text(painter, ticks, tick, canvas.theme.muted, size=10, align=align)
    split = words.width() * (len(patch_map.words[0]) + 1) / (len("".join(patch_map.words)) + 2)
    canvas.text(painter, words.adjusted(0, 0, split - words.width() - 5, 0), patch_map.words[0])
    canvas.text(painter, words.adjusted(split + 5, 0, 0, 0), patch_map.words[1], align=RIGHT)


def mark_legend(canvas: Canvas, painter: QPainter, picture: QRectF, level: float) -> None:
    if math.isfinite(level):
        x, top = picture.left() + picture.width() * min(max(level, 0.01), 0.99), picture.bottom() + canvas.px(7)
        for pen in (canvas.pen(canvas.theme.card, 4), canvas.pen(canvas.theme.text, 2)):
            painter.setPen(pen)
            painter.drawLine(QPointF(x, top - 1), QPointF(x, top + canvas.px(8) + 1))
