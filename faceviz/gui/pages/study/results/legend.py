"""The methods' names and marks. A click hides or shows one."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent

from faceviz.figures.charts import Dots, Line
from faceviz.figures.theme import Theme, mark_of
from faceviz.gui.charts.legend import draw_key
from faceviz.gui.pages.study.results.panel import ResultsPanel
from faceviz.gui.pages.study.results.state import Point, ResultsState

_LINE_HEIGHT, _SAMPLE_WIDTH, _GAP = 17, 24, 8


class Legend(ResultsPanel):
    def __init__(self, state: ResultsState) -> None:
        super().__init__(state, "Legend")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        state.changed.connect(self._fit)

    def boxes(self) -> dict[str, QRectF]:
        boxes: dict[str, QRectF] = {}
        x = y = 0.0
        for method in dict.fromkeys(row.method for row in self.state.measured()):
            width = self.width_of(self.state.name(method)) + self.px(_SAMPLE_WIDTH + _GAP)
            if x and x + width > self.width() + self.px(_GAP):
                x, y = 0, y + self.px(_LINE_HEIGHT)
            boxes[method] = QRectF(x, y, min(width, self.width() - x), self.px(_LINE_HEIGHT))
            x += width
        return boxes

    def draw_point(self, painter: QPainter, point: Point) -> None:
        for method, box in self.boxes().items():
            mark = mark_of(self.theme, method, point.summary.methods)
            painter.setOpacity(0.3 if method in self.state.selection.hidden else 1)
            middle, reach = QPointF(box.left() + self.px(11), box.center().y()), QPointF(self.px(6), 0)
            for side in (middle - reach, middle + reach):
                draw_key(self, painter, side, Line((), (), mark.colour, width=1.2, dashed=mark.is_oracle))
            draw_key(self, painter, middle, Dots((), "card", marker=mark.marker))  # The line stops at a hollow one.
            draw_key(self, painter, middle, Dots((), mark.colour, marker=mark.marker, hollow=mark.hollow))
            self.text(painter, box.adjusted(self.px(_SAMPLE_WIDTH), 0, 0, 0), self.state.name(method))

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
        self.fix_height(boxes[-1].bottom() if len(boxes) > 1 else 0)
