"""A dot for each step of the lesson: round to teach, square for an exercise, and green once that is solved."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter

from faceviz.gui.pages.learn.controller import LearnController
from faceviz.gui.widgets.canvas import Canvas, columns
from faceviz.gui.widgets.controls import show_tip


class StepDots(Canvas):
    def __init__(self, controller: LearnController) -> None:
        super().__init__("The lesson's steps")
        self._controller = controller
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._shown: object = None
        controller.changed.connect(self._show_what_is_new)

    def boxes(self) -> list[QRectF]:
        count = len(self._controller.lesson.steps)
        spare = max(self.width() - count * self.px(17), 0) / 2
        return columns(QRectF(self.rect()).adjusted(spare, 0, -spare, 0), [1] * count, 0)

    def draw(self, painter: QPainter) -> None:
        controller, theme = self._controller, self.theme
        for place, (box, step) in enumerate(zip(self.boxes(), controller.lesson.steps, strict=True)):
            is_here, is_solved = place == controller.place, controller.work_at(place).mark == "right"
            radius = min(self.px(5.5 if is_here else 4), 0.42 * box.width())
            dot = QRectF(box.center() - QPointF(radius, radius), box.center() + QPointF(radius, radius))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.colour("am") if is_solved else theme.accent if is_here else theme.impostor))
            corner = radius / 4 if step.exercise else radius
            painter.drawRoundedRect(dot, corner, corner)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (place := self._place_at(event.position())) is not None:
            self._controller.go_to(self._controller.lesson, place)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (place := self._place_at(QPointF(event.pos()))) is not None:
            title = f"{place + 1}. {self._controller.lesson.steps[place].title}"
            show_tip(self, event, title)
            return True
        return super().event(event)

    def _show_what_is_new(self) -> None:
        controller = self._controller
        if (state := (controller.lesson.text, controller.place, controller.work.mark)) != self._shown:
            self._shown = state
            self.update()

    def _place_at(self, position: QPointF) -> int | None:
        return next((place for place, box in enumerate(self.boxes()) if box.contains(position)), None)
