"""The key to a chart's labelled layers, in centred rows."""

from collections.abc import Sequence

from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QBrush, QPainter

from faceviz.figures.charts.chart import Area, Boxes, Dots, Line
from faceviz.gui import style
from faceviz.gui.charts.items import MARKERS
from faceviz.gui.widgets.canvas import Canvas

Keyed = Line | Area | Dots | Boxes

_KEY_WIDTH, _GAP = 16, 10


def legend_rows(canvas: Canvas, layers: Sequence[Keyed], width: float) -> list[list[Keyed]]:
    rows: list[list[Keyed]] = []
    for layer in layers:
        if rows and _row_width(canvas, [*rows[-1], layer]) <= width:
            rows[-1].append(layer)
        else:
            rows.append([layer])
    return rows


def draw_legend(canvas: Canvas, painter: QPainter, box: QRectF, layers: Sequence[Keyed]) -> None:
    """Draw the legend from the top of the box."""
    line, key_width = canvas.line_height, canvas.px(_KEY_WIDTH)
    for number, row in enumerate(legend_rows(canvas, layers, box.width())):
        left, top = max(box.center().x() - _row_width(canvas, row) / 2, box.left()), box.top() + number * line
        for layer in row:
            draw_key(canvas, painter, QPointF(left + canvas.px(6), top + line / 2), layer)
            width = min(canvas.width_of(layer.label), box.right() - left - key_width)
            canvas.text(painter, QRectF(left + key_width, top, width, line), layer.label, canvas.theme.muted)
            left += key_width + width + canvas.px(_GAP)


def draw_key(canvas: Canvas, painter: QPainter, centre: QPointF, layer: Keyed) -> None:
    """Draw a sample of the layer, 12 pixels wide."""
    theme = canvas.theme
    colour = theme.colour(layer.colour if isinstance(layer.colour, str) else layer.colour[0])
    painter.save()
    painter.translate(centre)
    if isinstance(layer, Line):
        pen = canvas.pen(colour, min(layer.width, 2.5))
        pen.setDashPattern([1.5, 2] if layer.dashed else [])
        painter.setPen(pen)
        painter.drawLine(QPointF(-canvas.px(5), 0), QPointF(canvas.px(5), 0))
    elif isinstance(layer, Dots):
        (symbol, size), pen = MARKERS[layer.marker], canvas.pen(colour, 1.5 * layer.hollow * canvas.devicePixelRatioF())
        pen.setCosmetic(True)
        drawSymbol(painter, symbol, canvas.px(8 * size), pen, QBrush() if layer.hollow else QBrush(pen.color()))
    else:
        side = canvas.px(9)
        painter.fillRect(QRectF(-side / 2, -side / 2, side, side), style.tinted(colour, layer.opacity))
    painter.restore()


def _row_width(canvas: Canvas, row: Sequence[Keyed]) -> float:
    return sum(canvas.width_of(layer.label) + canvas.px(_KEY_WIDTH + _GAP) for layer in row) - canvas.px(_GAP)
