"""What is drawn inside a chart."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from faceviz.engine.arrays import Floats
from faceviz.figures.theme import Mark
from faceviz.gui import style
from faceviz.gui.pages.learn.board import LINE_HEIGHT, Board
from faceviz.gui.pages.learn.chart_frame import ChartFrame
from faceviz.gui.widgets.canvas import BADGE_HEIGHT, CENTRE, to_image
from faceviz.gui.widgets.markers import draw_marker
from faceviz.learn.pictures import Area, Dots, Image, Line, Note

_SIDES = {"above": (0, -1), "below": (0, 1), "left": (-1, 0), "right": (1, 0), "on": (0, 0)}


def draw_layers(board: Board, painter: QPainter, frame: ChartFrame) -> None:
    """All but the handles, which the stage draws."""
    painter.save()
    painter.setClipRect(frame.plot.adjusted(-1, -1, 1, 1))
    for layer in frame.chart.layers:
        if isinstance(layer, Line):
            _draw_line(board, painter, frame, layer)
        elif isinstance(layer, Area):
            _draw_area(board, painter, frame, layer)
        elif isinstance(layer, Dots):
            _draw_dots(board, painter, frame, layer)
        elif isinstance(layer, Image):
            _draw_image(painter, frame, layer)
    painter.restore()
    for layer in frame.chart.layers:
        if isinstance(layer, Note):
            draw_note(board, painter, frame.plot, frame.point(*layer.at), layer)
    if frame.chart.rendered:
        board.rendered_badge(painter, frame.plot.bottomLeft() + QPointF(1, -1 - board.px(BADGE_HEIGHT)))


def draw_note(board: Board, painter: QPainter, plot: QRectF, at: QPointF, note: Note, gap: float = 3) -> None:
    box = QRectF(0, 0, min(board.width_of(note.text, bold=True) + board.px(4), plot.width()), board.px(LINE_HEIGHT))
    across, down = _SIDES[note.side]
    box.moveCenter(at + QPointF(across * (box.width() / 2 + board.px(gap)), down * (box.height() / 2 + board.px(gap))))
    box.moveLeft(min(max(box.left(), plot.left()), plot.right() - box.width()))
    box.moveTop(min(max(box.top(), plot.top() + 1), plot.bottom() - box.height() - 1))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(style.tinted(board.theme.card, 0.8))
    painter.drawRoundedRect(box, 4, 4)
    board.text(painter, box, note.text, board.colour(note.colour), bold=True, align=CENTRE)


def _polygon(places: Floats) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in places.tolist()])


def _draw_line(board: Board, painter: QPainter, frame: ChartFrame, line: Line) -> None:
    colour = style.tinted(board.colour(line.colour), line.opacity)
    pen = board.pen(colour, line.width, line.dashed)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    places = frame.to_screen(line.x, line.y)
    painter.setBrush(colour)
    for run in np.split(places, np.flatnonzero(np.isnan(places).any(axis=1))):
        points = _polygon(run[~np.isnan(run).any(axis=1)])
        if line.arrow and points.size() > 1:
            points = _draw_arrowhead(painter, points, board.px(5 + 2 * line.width))
        painter.setPen(pen)
        painter.drawPolyline(points)


def _draw_arrowhead(painter: QPainter, points: QPolygonF, size: float) -> QPolygonF:
    """Returns the line without the part that the head covers."""
    *rest, tip = points.toList()
    back = QLineF(tip, rest[-1])
    size = min(size, back.length()) if len(rest) == 1 else size
    barbs = [tip + QLineF.fromPolar(size, back.angle() + turn).p2() for turn in (-24, 24)]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.drawPolygon(QPolygonF([tip, *barbs]))
    return QPolygonF([*rest, (barbs[0] + barbs[1]) / 2])


def _draw_area(board: Board, painter: QPainter, frame: ChartFrame, area: Area) -> None:
    outline = np.vstack([frame.to_screen(area.x, area.high), frame.to_screen(area.x, area.low)[::-1]])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(style.tinted(board.colour(area.colour), area.opacity))
    painter.drawPolygon(_polygon(outline[~np.isnan(outline).any(axis=1)]))


def _draw_dots(board: Board, painter: QPainter, frame: ChartFrame, dots: Dots) -> None:
    places = frame.to_screen(*np.reshape(dots.places, (-1, 2)).T)
    points, radius = _polygon(places[~np.isnan(places).any(axis=1)]), board.px(dots.radius)
    painter.setOpacity(dots.opacity)
    if dots.marker == "o" and dots.radius < 4:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(style.tinted(board.colour(dots.colour), 1))
        for point in points.toList():
            painter.drawEllipse(point, radius, radius)
    else:
        for point in points.toList():
            draw_marker(
                board, painter, Mark(board.colour(dots.colour), dots.marker, False, (), False), point, dots.radius
            )
    painter.setOpacity(1)


def _draw_image(painter: QPainter, frame: ChartFrame, image: Image) -> None:
    first, last = frame.point(*image.box[:2]), frame.point(*image.box[2:])
    pixels = image.pixels[:: 1 if first.y() < last.y() else -1, :: 1 if first.x() < last.x() else -1]
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, image.smooth)
    painter.drawImage(QRectF(first, last).normalized(), to_image(pixels))
