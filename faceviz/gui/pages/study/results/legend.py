"""The methods' names and marks. A click hides or shows one."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent

from faceviz.figures.theme import Theme, mark_of
from faceviz.gui.pages.study.results.axes import text_width
from faceviz.gui.pages.study.results.panel import ResultsPanel, fix_height
from faceviz.gui.pages.study.results.state import Point, ResultsState
from faceviz.gui.widgets.markers import draw_marker

_LINE_HEIGHT, _SAMPLE_WIDTH, _TEXT_SIZE = 17, 24, 10.5


class Legend(ResultsPanel):
    def __init__(self, state: ResultsState) -> None:
        super().__init__(state, "Legend")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        state.changed.connect(self._fit)

    def boxes(self) -> dict[str, QRectF]:
        boxes: dict[str, QRectF] = {}
        x = y = 0.0
        for method in dict.fromkeys(row.method for row in self.state.measured()):
            width = text_width(self, self.state.name(method), _TEXT_SIZE) + self.px(_SAMPLE_WIDTH + 10)
            if x and x + width > self.width() + self.px(6):
                x, y = 0, y + self.px(_LINE_HEIGHT)
            boxes[method] = QRectF(x, y, min(width, self.width()), self.px(_LINE_HEIGHT))
            x += width
        return boxes

    def draw_point(self, painter: QPainter, point: Point) -> None:
        for method, box in self.boxes().items():
            mark = mark_of(self.theme, method, point.summary.methods)
            painter.setOpacity(0.3 if method in self.state.selection.hidden else 1)
            middle, reach = QPointF(box.left() + self.px(11), box.center().y()), QPointF(self.px(9), 0)
            painter.setPen(self.pen(mark.colour, 1.2, mark.is_oracle))
            painter.drawLine(middle - reach, middle + reach)
            draw_marker(self, painter, mark, middle, 3.6)
            self.text(painter, box.adjusted(self.px(_SAMPLE_WIDTH), 0, 0, 0), self.state.name(method), size=_TEXT_SIZE)

    def tip_at(self, position: QPointF, point: Point) -> str:
        method = self._method_at(position)
        verb = "show" if method in self.state.selection.hidden else "hide"
        return f"Click to {verb} {self.state.name(method)}" if method else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if method := self._method_at(event.position()):
            self.state.toggle_method(method)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _method_at(self, position: QPointF) -> str | None:
        return next((method for method, box in self.boxes().items() if box.contains(position)), None)

    def _fit(self) -> None:
        boxes = list(self.boxes().values())
        fix_height(self, boxes[-1].bottom() if len(boxes) > 1 else 0)
