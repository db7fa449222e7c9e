"""A widget that shows a `Chart`, and reports the pointer in the chart's own units."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QGraphicsView

from faceviz.figures.charts.chart import Chart, Dots, Layer, Note
from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.charts.axis import ThemedAxis
from faceviz.gui.charts.items import NoteItem, TilesItem, item_kind
from faceviz.gui.charts.legend import draw_legend, legend_rows
from faceviz.gui.widgets.canvas import CENTRE, DIMMED, Canvas, fitted
from faceviz.gui.widgets.controls import show_tip

# A banner that would cover more of the plot than this becomes its tooltip.
_MOST_BANNER = 0.6
SHADE = "#D0101216"


@dataclass(frozen=True)
class Pointer:
    """Where the pointer is: `x` and `y` in the chart's units, and `position` in the widget's pixels."""

    x: float
    y: float
    position: QPointF
    shift: bool = False


class ChartView(Canvas):
    """A chart's widget. A subclass may define `on_hover`, `on_press`, `on_drag`, `on_click`, `on_release`, `tip_at`.

    A layer that is the same object as in the last chart costs nothing to show again.
    """

    fills_card = True
    drag_start = 3.0  # In pixels. A shorter move is a click.

    def __init__(self, description: str) -> None:
        super().__init__(description)
        self.chart: Chart | None = None
        self._placeholder = ""
        self._items: list[tuple[Layer, Any]] = []
        self._axes: list[ThemedAxis] = []
        self._badge, self._banner = NoteItem(), NoteItem()
        self._laid_out: object = None
        self._title_box = self._legend_box = QRectF()
        self._pressed: Pointer | None = None
        self._is_dragging = False
        self.setMouseTracking(True)

        # Events stay with this widget: pyqtgraph's own dispatch drops quick moves and swallows errors.
        self.graphics = pg.GraphicsView(self, background=self.theme.card)
        self.graphics.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.graphics.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.graphics.setAcceptDrops(False)
        self.graphics.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.graphics.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.BoundingRectViewportUpdate)
        self.graphics.setAntialiasing(True)
        self.graphics.hide()
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False)
        self.box.disableAutoRange()
        for item in (self.box, self._badge, self._banner):
            self.graphics.addItem(item)

    def show_chart(self, chart: Chart | None, placeholder: str = "") -> None:
        """Show the chart, or else the `placeholder` that says why there is none."""
        before, self.chart = self.chart, chart
        if chart is None or before is None:
            self._placeholder = placeholder
            self.graphics.setVisible(chart is not None)
        if chart is None or before is None or chart.title != before.title or chart.legend or before.legend:
            self.update()
        self._lay_out(self._take_layers())

    def set_dimmed(self, dimmed: bool) -> None:
        super().set_dimmed(dimmed)
        for item in self.graphics.scene().items():
            if item.parentItem() is None:
                item.setOpacity(DIMMED if dimmed else 1)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.graphics.setBackground(theme.card)
        for layer, item in self._items:
            item.show_layer(layer, theme)
        self._laid_out = None
        self._lay_out()

    @property
    def tiles(self) -> list[TilesItem]:
        return [item for _, item in self._items if isinstance(item, TilesItem)]

    def to_widget(self, x: float, y: float) -> QPointF:
        return self.box.mapViewToScene(QPointF(x, y)) + QPointF(self.graphics.pos())

    def pointer_at(self, position: QPointF, shift: bool = False) -> Pointer:
        place = self.box.mapSceneToView(position - QPointF(self.graphics.pos()))
        return Pointer(place.x(), place.y(), position, shift)

    def dot_at(self, pointer: Pointer, *layers: Dots, reach: float = 6) -> tuple[Dots, int] | None:
        """The nearest dot of these layers within reach of the pointer, as its layer and its number there."""
        corner = QPointF(self.px(reach), self.px(reach))
        around = QRectF(pointer.position - corner, pointer.position + corner)
        near = [
            (QLineF(self.to_widget(*spot.pos()), pointer.position).length(), layer, int(item.numbers[spot.index()]))
            for layer, item, spot in self._spots_in(around, layers)
        ]
        return min(reversed(near), key=lambda each: each[0])[1:] if near else None

    def on_hover(self, pointer: Pointer | None) -> None:
        """Follow the pointer, which is None when it leaves."""

    def on_press(self, pointer: Pointer) -> None: ...

    def on_drag(self, start: Pointer, pointer: Pointer) -> None: ...

    def on_click(self, pointer: Pointer) -> None: ...

    def on_release(self) -> None: ...

    def tip_at(self, pointer: Pointer) -> str:
        return self.chart.banner if self.chart and self.chart.banner else self.toolTip()

    def draw(self, painter: QPainter) -> None:
        if self.chart:
            self.text(painter, self._title_box, self.chart.title, size=style.BODY, bold=True, align=CENTRE)
            draw_legend(self, painter, self._legend_box, self.chart.legend)
        elif self._placeholder:
            box = QRectF(self.rect())
            painter.fillRect(box, style.tinted(self.theme.well))
            self.text(painter, box.adjusted(8, 4, -8, -4), self._placeholder, self.theme.muted, align=CENTRE, wrap=True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.chart and event.button() == Qt.MouseButton.LeftButton:
            self._pressed, self._is_dragging = self._pointer(event), False
            self.on_press(self._pressed)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.chart is None:
            return
        if self._pressed is None or not event.buttons():
            self.on_hover(self._pointer(event))
        elif self._is_dragging or QLineF(self._pressed.position, event.position()).length() >= self.drag_start:
            self._is_dragging = True
            self.on_drag(self._pressed, self._pointer(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed:
            if self.chart and not self._is_dragging:
                self.on_click(pressed)
            self.on_release()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.ignore()  # The card fills the window.

    def leaveEvent(self, event: QEvent) -> None:
        self.on_hover(None)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.chart and (tip := self.tip_at(self.pointer_at(QPointF(event.pos())))):
            show_tip(self, event, tip)
            return True
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self.set_theme(self.theme)
        return super().event(event)

    def visible_range(self, chart: Chart, room: QRectF) -> tuple[QRectF, QRectF]:
        """The part of the room that the plot takes, and the part of the chart that it shows."""
        whole = QRectF(QPointF(chart.x.low, chart.y.low), QPointF(chart.x.high, chart.y.high)).normalized()
        return fitted(room, whole.width(), whole.height()) if chart.to_scale else room, whole

    def border(self, chart: Chart) -> QPen | None:
        return self.pen(self.theme.line) if chart.framed else None

    def _pointer(self, event: QMouseEvent) -> Pointer:
        return self.pointer_at(event.position(), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    def _spots_in(self, box: QRectF, layers: tuple[Dots, ...]) -> list[tuple[Dots, Any, pg.SpotItem]]:
        inside = self.box.childGroup.mapRectFromScene(box.translated(-QPointF(self.graphics.pos())))
        shown = ((layer, item) for layer, item in self._items if isinstance(layer, Dots) and layer in layers)
        return [(layer, item, spot) for layer, item in shown for spot in item.pointsAt(inside)]

    def _take_layers(self) -> list[Any]:
        """Match the items to the chart's layers, and return those that have changed."""
        kept: list[tuple[Any, Any]] = []
        changed = []
        layers = self.chart.layers if self.chart else ()
        for order, (layer, old) in enumerate(itertools.zip_longest(layers, self._items)):
            shown, item = old or (None, None)
            if item and layer is not shown and (layer is None or type(item) is not item_kind(layer)):
                self.graphics.removeItem(item)
                item = None
            if layer is None:
                continue
            if item is None:
                item = item_kind(layer)()
                item.setZValue(order)
                self.graphics.addItem(item) if isinstance(layer, Note) else self.box.addItem(item, ignoreBounds=True)
            if layer is not shown:
                item.show_layer(layer, self.theme)
                changed.append(item)
            kept.append((layer, item))
        self._items = kept
        return changed

    def _lay_out(self, changed: list[Any] | None = None) -> None:
        if (chart := self.chart) is None:
            return
        labels = [layer.label for layer in chart.legend]
        frame = self.size(), vars(chart) | {"layers": None, "legend": None}, labels
        if changed is None or frame != self._laid_out:
            self._laid_out, changed = frame, [item for _, item in self._items]
            self._place_plot(chart)
        self.box.updateMatrix()
        for item in changed:
            if follow_view := getattr(item, "follow_view", None):
                follow_view(self.box)

    def _place_plot(self, chart: Chart) -> None:
        line, width = self.line_height, self.width()
        above = math.ceil(line + self.px(5)) * bool(chart.title)
        below = math.ceil(line * len(legend_rows(self, chart.legend, width)))
        room = QRectF(0, 0, width, max(self.height() - above - below, 1))
        left, foot = self._show_axes(chart, room)
        inner = room.adjusted(left, 0, 0, -foot)
        inner.setSize(inner.size().expandedTo(QRectF(0, 0, 1, 1).size()))
        plot, shown = self.visible_range(chart, inner)
        # The title and the legend stay beside the plot, however much room is left over.
        spare = int(plot.top())
        plot.translate(0, -spare)
        self.graphics.setGeometry(0, above + spare, width, int(room.height()) - 2 * spare)
        self.graphics.resizeEvent(None)
        self._title_box = QRectF(0, spare, width, line)
        self._legend_box = QRectF(0, self.graphics.geometry().bottom() + 1, width, below)
        self.box.setGeometry(plot)
        self.box.setBorder(self.border(chart))
        self.box.invertX(chart.x.low > chart.x.high)
        self.box.invertY(chart.y.low > chart.y.high)
        self.box.setRange(shown, padding=0)
        if self._axes:
            self._axes[0].setHeight(foot)
            self._axes[0].setGeometry(plot.left(), plot.bottom(), plot.width(), foot)
            self._axes[1].setWidth(left)
            self._axes[1].setGeometry(plot.left() - left, plot.top(), left, plot.height())
        whole = QRectF(self.to_widget(chart.x.low, chart.y.low), self.to_widget(chart.x.high, chart.y.high))
        picture = whole.normalized().translated(-QPointF(self.graphics.pos())).intersected(plot).adjusted(2, 2, -2, -2)
        for item, words, place in (
            (self._badge, "rendered" * chart.rendered, picture.topLeft()),
            (self._banner, chart.banner, QPointF(picture.center().x(), picture.bottom())),
        ):
            item.show_layer(Note((0, 0), words, "#FFFFFF", "on", bold=False, fill=SHADE), self.theme)
            item.put_at(place, picture if picture.width() > self.px(120) else plot)
        if self._banner.boundingRect().height() > _MOST_BANNER * plot.height():
            self._banner.hide()

    def _show_axes(self, chart: Chart, room: QRectF) -> tuple[int, int]:
        """Show the axes, and return the room that they need at the left and at the foot."""
        if not (chart.bare or self._axes):
            self._axes = [ThemedAxis(side, self.box) for side in ("bottom", "left")]
            for drawn in self._axes:
                self.graphics.addItem(drawn)
        for drawn, axis in zip(self._axes, (chart.x, chart.y), strict=False):
            drawn.setVisible(not chart.bare)
            drawn.show_axis(axis, self.theme)
        if chart.bare:
            return 0, 0
        foot = math.ceil(self._axes[0].depth(room.width()))
        return math.ceil(self._axes[1].depth(room.height() - foot)), foot
