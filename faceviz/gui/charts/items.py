"""pyqtgraph's items for each kind of layer. An item is kept from one chart to the next, and given new values."""

import functools
import math
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QFontMetricsF, QImage, QPainter, QPainterPath, QPen, QTransform
from PySide6.QtWidgets import QGraphicsPathItem

from faceviz.figures.charts.chart import SIDES, Area, Boxes, Dots, Image, Layer, Line, Marker, Note, Tiles
from faceviz.figures.theme import LIGHT, Theme
from faceviz.gui import style
from faceviz.gui.widgets.canvas import to_image

_SYMBOLS = pg.graphicsItems.ScatterPlotItem.Symbols
# By matplotlib's letter: the symbol, and the size at which it looks as large as the circle.
MARKERS = {
    "o": ("o", 1.0),
    "s": ("s", 0.9),
    "D": (QTransform().rotate(45).scale(0.7, 0.7).map(_SYMBOLS["s"]), 1.25),
    "^": ("t1", 1.1),
    "v": ("t", 1.1),
    "<": ("t3", 1.1),
    ">": ("t2", 1.1),
    "p": ("p", 1.2),
    "h": ("h", 1.15),
    "*": ("star", 1.6),
    "X": ("x", 1.3),
}
_HALO = "#90000000"
_MOST_STROKE_POINTS = 12
_WRAPPED = int(Qt.AlignmentFlag.AlignCenter) | int(Qt.TextFlag.TextWordWrap)


# pyqtgraph keeps a picture of each symbol for each pen and brush that it has seen, so these must be the same objects.
@functools.lru_cache(maxsize=1024)
def _pen(colour: str, width: float = 1.0, dashed: bool = False, cosmetic: bool = True) -> QPen:
    if not colour:
        return pg.mkPen(None)
    pen = pg.mkPen(style.tinted(colour), width=width, dash=(3, 2) if dashed else None, cosmetic=cosmetic)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    return pen


@functools.lru_cache(maxsize=1024)
def _brush(colour: str) -> QBrush:
    return QBrush(style.tinted(colour)) if colour else QBrush()


def _pen_unit(item: pg.GraphicsObject, theme: Theme) -> float:
    """The unit of pen widths. pyqtgraph's pens count the device's pixels, so would be half as wide at 200%."""
    return float(theme.scale * item.getViewWidget().devicePixelRatioF())


class CurveItem(pg.PlotCurveItem):
    def __init__(self) -> None:
        super().__init__(antialias=True, connect="finite")
        self._heads: list[pg.ArrowItem] = []

    def show_layer(self, line: Line, theme: Theme) -> None:
        self._line, self._theme = line, theme
        x, y = np.broadcast_arrays(np.asarray(line.x, float), np.asarray(line.y, float))
        self.setData(x, y, pen=_pen(theme.colour(line.colour), line.width * _pen_unit(self, theme), line.dashed))
        self.setOpacity(line.opacity)

    def follow_view(self, box: pg.ViewBox) -> None:
        """Put an arrow's head at the end of each stroke, at its angle on the screen."""
        for head in self._heads:
            self.scene().removeItem(head)
        self._heads = []
        if not self._line.arrow:
            return
        points = np.column_stack(self.getData())
        drawn = np.append(np.isfinite(points).all(axis=1), False)
        for end in np.flatnonzero(drawn[:-2] & drawn[1:-1] & ~drawn[2:]) + 1:
            back = QLineF(*(box.mapViewToScene(QPointF(*points[at])) for at in (end, end - 1)))
            size = (5 + 2 * self._line.width) * self._theme.scale
            size = min(size, back.length()) if drawn.sum() == 2 else size
            pen = self.opts["pen"]
            head = pg.ArrowItem(self, angle=-back.angle(), headLen=size, tipAngle=48, pen=pen, brush=pen.brush())
            head.setPos(*points[end])
            self._heads.append(head)


class StrokeItem(QGraphicsPathItem):
    """A pin or an outline, which Qt paints with no call into Python. It costs a fifth of a curve."""

    def __init__(self) -> None:
        super().__init__()
        self._halo = QGraphicsPathItem(self)
        self._halo.setFlag(self.GraphicsItemFlag.ItemStacksBehindParent)
        self.setFlag(self.GraphicsItemFlag.ItemIgnoresTransformations)

    def show_layer(self, line: Line, theme: Theme) -> None:
        self._line = line
        self.setPen(_pen(theme.colour(line.colour), line.width * theme.scale, line.dashed, cosmetic=False))
        self._halo.setPen(_pen(_HALO * line.halo, (line.width + 1.8) * theme.scale, cosmetic=False))
        self.setOpacity(line.opacity)

    def follow_view(self, box: pg.ViewBox) -> None:
        """Rebuild the path, which is in pixels from the view's corner."""
        to_pixels, corner = box.childTransform(), box.viewRect().topLeft()
        path, is_down, origin = QPainterPath(), False, to_pixels.map(corner)
        for x, y in np.broadcast(self._line.x, self._line.y):
            if is_known := math.isfinite(x + y):
                (path.lineTo if is_down else path.moveTo)(to_pixels.map(QPointF(x, y)) - origin)
            is_down = is_known
        self.setPos(corner)
        self.setPath(path)
        self._halo.setPath(path if self._line.halo else QPainterPath())


class MarkerItem(QGraphicsPathItem):
    """A lone dot that nobody points at, such as a pin's head. Qt paints it with no call into Python."""

    def show_layer(self, dots: Dots, theme: Theme) -> None:
        (symbol, size), colour = MARKERS[dots.marker], theme.colour(str(dots.colour))
        edge, across = dots.edge and theme.colour(dots.edge), 2 * dots.radius * size * theme.scale
        outline, width, fill = (colour, 1.5, edge) if dots.hollow else (edge, 0.8, colour)
        self.setFlag(self.GraphicsItemFlag.ItemIgnoresTransformations)
        self.setPath(QTransform.fromScale(across, across).map(_SYMBOLS[symbol] if isinstance(symbol, str) else symbol))
        self.setPen(_pen(outline, width * theme.scale, cosmetic=False))
        self.setBrush(_brush(fill))
        self.setPos(*np.ravel(dots.places))


class AreaItem(QGraphicsPathItem):
    def show_layer(self, area: Area, theme: Theme) -> None:
        x, low, high = np.broadcast_arrays(*(np.array(each, float, ndmin=1) for each in (area.x, area.low, area.high)))
        outline = np.array([np.append(x, x[::-1]), np.append(high, low[::-1])])
        self.setPath(pg.arrayToQPath(*outline[:, np.isfinite(outline).all(axis=0)]))
        self.setPen(_pen(""))
        self.setBrush(_brush(theme.colour(area.colour)))
        self.setOpacity(area.opacity)


class _AsLargeAsTheView:
    """An item with the view's bounds. pyqtgraph would work them out whenever Qt asks, which is slower than painting."""

    _bounds = QRectF()

    def follow_view(self: Any, box: pg.ViewBox) -> None:
        if (bounds := box.viewRect()) != self._bounds:
            self.prepareGeometryChange()
            self._bounds = bounds

    def boundingRect(self) -> QRectF:
        return self._bounds


class BarsItem(_AsLargeAsTheView, pg.BarGraphItem):
    def __init__(self) -> None:
        super().__init__(x0=[0], x1=[0], y0=[0], y1=[0], pen=_pen(""))

    def show_layer(self, boxes: Boxes, theme: Theme) -> None:
        left, right, low, high = boxes.edges
        is_plain = isinstance(boxes.colour, str)
        brushes = [_brush(theme.colour(name)) for name in ([str(boxes.colour)] if is_plain else boxes.colour)]
        self.setVisible(bool(len(left)))
        if len(left):
            self.setOpts(x0=left, x1=right, y0=low, y1=high, brush=brushes[0], brushes=None if is_plain else brushes)
        self.setOpacity(boxes.opacity)


class ScatterItem(_AsLargeAsTheView, pg.ScatterPlotItem):
    def show_layer(self, dots: Dots, theme: Theme) -> None:
        places = np.reshape(np.asarray(dots.places, float), (-1, 2))
        known, (symbol, size) = np.isfinite(places).all(axis=1), MARKERS[dots.marker]
        self.numbers, unit = np.flatnonzero(known), _pen_unit(self, theme)

        def looks(name: str) -> tuple[QPen, QBrush]:
            colour, edge = theme.colour(name), dots.edge and theme.colour(dots.edge)
            if dots.hollow:
                return _pen(colour, 1.5 * unit), _brush(edge)
            return _pen(edge, 0.8 * unit), _brush(colour)

        pen: QPen | list[QPen]
        brush: QBrush | list[QBrush]
        if isinstance(dots.colour, str):
            pen, brush = looks(dots.colour)
        else:
            by_name = {name: looks(name) for name in set(dots.colour)}
            each = [by_name[dots.colour[at]] for at in self.numbers.tolist()]
            pen, brush = [look[0] for look in each], [look[1] for look in each]
        across = 2 * dots.radius * size * theme.scale
        self.setData(*places[known].T, symbol=symbol, size=across, pen=pen, brush=brush, antialias=True)
        self.setOpacity(dots.opacity)


class PictureItem(pg.ImageItem):
    def __init__(self) -> None:
        super().__init__(axisOrder="row-major")
        self._placed: object = None

    def show_layer(self, image: Image, theme: Theme) -> None:
        self._layer, self._reduction = image, 0

    def follow_view(self, box: pg.ViewBox) -> None:
        """Reduce a large photo to about its size on the screen, since Qt's smoothing reads four pixels only."""
        (left, top, right, bottom), pixels = self._layer.box, self._layer.pixels
        shown = abs(right - left) * box.width() / box.viewRect().width() * self.getViewWidget().devicePixelRatioF()
        reduction = min(max(int(pixels.shape[1] / max(shown, 1)), 1), *pixels.shape[:2]) if self._layer.smooth else 1
        if reduction != self._reduction:
            self._reduction = reduction
            if reduction > 1:
                size = pixels.shape[1] // reduction, pixels.shape[0] // reduction
                pixels = np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
            self.setImage(pixels, autoLevels=False)
            if (placed := (self._layer.box, pixels.shape)) != self._placed:
                self._placed = placed
                self.setRect(left, top, right - left, bottom - top)

    qimage: QImage

    def render(self) -> None:
        """Render into one of the two formats that Qt scales quickly."""
        super().render()
        formats = QImage.Format
        has_alpha = self.qimage.hasAlphaChannel() and self.image.ndim == 3
        self.qimage = self.qimage.convertToFormat(
            formats.Format_ARGB32_Premultiplied if has_alpha else formats.Format_RGB32
        )

    def paint(self, painter: QPainter, *rest: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._layer.smooth)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        super().paint(painter, *rest)


class TilesItem(_AsLargeAsTheView, pg.GraphicsObject):
    def show_layer(self, tiles: Tiles, theme: Theme) -> None:
        self.tiles = tiles
        self.update()

    def in_pixels(self, offset: QPoint) -> Tiles:
        """The tiles in the scene's pixels, moved by the offset."""
        to_scene = self.sceneTransform()
        scale, shift = (to_scene.m11(), to_scene.m22()), (to_scene.dx() + offset.x(), to_scene.dy() + offset.y())
        return replace(self.tiles, places=self.tiles.places * scale + shift, sizes=self.tiles.sizes * abs(scale[0]))

    def paint(self, painter: QPainter, *rest: Any) -> None:
        # In the scene's pixels, since the chart's y may point up.
        painter.setWorldTransform(self.sceneTransform().inverted()[0], combine=True)
        draw_tiles(painter, self.in_pixels(QPoint()))


def draw_tiles(painter: QPainter, tiles: Tiles) -> None:
    """Draw tiles whose places and sizes are in the painter's pixels."""
    if not (tiles.is_shown and tiles.opacity):
        return
    side = tiles.pixels.shape[1]
    sheet = to_image(tiles.pixels.reshape(-1, side, 3)).convertToFormat(QImage.Format.Format_RGB32)
    painter.setOpacity(tiles.opacity)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    corners = (tiles.places - tiles.sizes[:, None] / 2).tolist()
    for number, ((left, top), size) in enumerate(zip(corners, tiles.sizes.tolist(), strict=True)):
        if size:
            painter.drawImage(QRectF(left, top, size, size), sheet, QRectF(0, number * side, side, side))


class NoteItem(pg.GraphicsObject):
    """Plain words on a rounded ground. It lives in the scene's pixels, and wraps where the chart is too narrow."""

    def __init__(self) -> None:
        super().__init__()
        self._note, self._theme, self._box = Note((0, 0), ""), LIGHT, QRectF()

    def show_layer(self, note: Note, theme: Theme) -> None:
        self._note, self._theme = note, theme
        self._font = style.font(theme.text_size(style.SMALL), note.bold)

    def follow_view(self, box: pg.ViewBox) -> None:
        self.put_at(box.mapViewToScene(QPointF(*self._note.at)), box.sceneBoundingRect())

    def put_at(self, point: QPointF, room: QRectF) -> None:
        note, scale = self._note, self._theme.scale
        inset, (across, down) = 3 * scale, SIDES[note.side]
        line = QRectF(0, 0, room.width() - 2 * inset, 0)
        made = QFontMetricsF(self._font).boundingRect(line, _WRAPPED, note.text).adjusted(-inset, -1, inset, 1)
        made, gap = made.transposed() if note.upright else made, note.gap * scale
        made.moveCenter(point + QPointF(across * (made.width() / 2 + gap), down * (made.height() / 2 + gap)))
        made.moveLeft(round(max(min(made.left(), room.right() - made.width()), room.left())))
        made.moveTop(round(max(min(made.top(), room.bottom() - made.height()), room.top())))
        self.prepareGeometryChange()
        self._box = made
        self.setVisible(bool(note.text) and math.isfinite(point.x() + point.y()))
        self.update()

    def boundingRect(self) -> QRectF:
        return self._box.adjusted(-1, -1, 1, 1)

    def paint(self, painter: QPainter, *rest: Any) -> None:
        note, theme = self._note, self._theme
        if note.fill:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(style.tinted(theme.colour(note.fill), 0.8 if note.fill == "card" else None))
            painter.drawRoundedRect(self._box, 4, 4)
        painter.setFont(self._font)
        painter.setPen(style.tinted(theme.colour(note.colour)))
        inset = 3 * theme.scale - 0.5
        box = self._box
        if note.upright:
            painter.translate(box.bottomLeft())
            painter.rotate(-90)
            box = QRectF(0, 0, box.height(), box.width())
        painter.drawText(box.adjusted(inset, 0, -inset, 0), _WRAPPED, note.text)


_ITEMS: dict[type[Layer], Any] = {
    Line: CurveItem,
    Area: AreaItem,
    Boxes: BarsItem,
    Dots: ScatterItem,
    Marker: MarkerItem,
    Image: PictureItem,
    Tiles: TilesItem,
    Note: NoteItem,
}


def item_kind(layer: Layer) -> Any:
    is_stroke = isinstance(layer, Line) and (
        layer.halo or (np.size(layer.x) <= _MOST_STROKE_POINTS and not layer.arrow)
    )
    return StrokeItem if is_stroke else _ITEMS[type(layer)]
