"""Pictures that zoom and pan, alone or together."""

from PySide6.QtCore import QObject, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPen, QWheelEvent

from faceviz.figures.charts.chart import Chart
from faceviz.gui.charts.view import ChartView, Pointer
from faceviz.gui.widgets.canvas import ARROWS

_CLOSEST = 12.0  # In the picture's pixels.
KEY_ZOOM = 0.7
_KEY_FACTORS = {"+": KEY_ZOOM, "=": KEY_ZOOM, "-": 1 / KEY_ZOOM}
_PAN_FRACTION = 0.15


class Zoom(QObject):
    """A zoom that links the views that share it. `window` is the part to show; None is the whole picture."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.window: QRectF | None = None

    def look_at(self, window: QRectF | None) -> None:
        if window != self.window:
            self.window = window
            self.changed.emit()


class ZoomView(ChartView):
    """A view that the wheel, + and − zoom, and 0 resets. A drag pans, as do the arrows unless a subclass takes them."""

    def __init__(self, description: str, zoom: Zoom | None = None) -> None:
        super().__init__(description)
        self.zoom = zoom or Zoom(self)
        self.zoom.changed.connect(self._lay_out)
        self._was_tabbed_to = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def zoom_anchor(self) -> QPointF:
        """The place that stays put when a key zooms."""
        return self.box.viewRect().center()

    @staticmethod
    def asks_to_pan(event: QKeyEvent) -> bool:
        """Whether the key pans. With Ctrl the arrows do, whatever else they are for."""
        return bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)

    def whole_picture(self) -> QRectF:
        return super().visible_range(self.chart, QRectF())[1] if self.chart else QRectF()

    def zoom_by(self, factor: float, anchor: QPointF) -> None:
        """Zoom about the anchor. A factor under 1 is closer."""
        shown, whole = self.box.viewRect(), self.whole_picture()
        factor = max(factor, min(_CLOSEST / min(shown.width(), shown.height()), 1))
        window = QRectF(anchor + (shown.topLeft() - anchor) * factor, shown.size() * factor)
        holds_all = window.width() >= whole.width() and window.height() >= whole.height()
        self.zoom.look_at(None if holds_all else window)

    def pan_by(self, across: float, down: float) -> None:
        if self.zoom.window:
            self.zoom.look_at(self.box.viewRect().translated(across, down))

    def bring_into_view(self, x: float, y: float) -> None:
        if not (shown := self.box.viewRect()).contains(x, y):
            self.pan_by(x - shown.center().x(), y - shown.center().y())

    def visible_range(self, chart: Chart, room: QRectF) -> tuple[QRectF, QRectF]:
        """The window, widened to the room's shape and held on the picture."""
        whole = self.whole_picture()
        window = self.zoom.window or whole
        size = QSizeF(room.size()).scaled(window.size(), Qt.AspectRatioMode.KeepAspectRatioByExpanding)
        shown = QRectF(QPointF(), size)
        slack_x, slack_y = max(whole.width() - size.width(), 0) / 2, max(whole.height() - size.height(), 0) / 2
        away = window.center() - whole.center()
        held = QPointF(min(max(away.x(), -slack_x), slack_x), min(max(away.y(), -slack_y), slack_y))
        shown.moveCenter(whole.center() + held)
        return room, shown

    def on_drag(self, start: Pointer, pointer: Pointer) -> None:
        self.pan_by(start.x - pointer.x, start.y - pointer.y)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.chart:
            pointer = self.pointer_at(event.position())
            self.zoom_by(0.9985 ** event.angleDelta().y(), QPointF(pointer.x, pointer.y))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.chart and event.text() in _KEY_FACTORS:
            self.zoom_by(_KEY_FACTORS[event.text()], self.zoom_anchor)
        elif event.text() == "0":
            self.zoom.look_at(None)
        elif self.chart and event.key() in ARROWS:
            step = _PAN_FRACTION * self.box.viewRect().height()
            self.pan_by(*(step * way for way in ARROWS[event.key()]))
        else:
            super().keyPressEvent(event)

    def border(self, chart: Chart) -> QPen | None:
        return self.pen(self.theme.accent, 4) if self._was_tabbed_to else None

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._was_tabbed_to = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        self._lay_out()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._was_tabbed_to = False
        self._lay_out()
