"""What the student works with: a step's sliders and buttons, the row for an answer, and a dot for each step."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QPointF, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QColor, QFontMetrics, QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QSizePolicy,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from faceviz.gui import style
from faceviz.gui.pages.learn.controller import LearnController
from faceviz.gui.widgets.canvas import CENTRE, Canvas, columns
from faceviz.gui.widgets.controls import action, button, label, show_tip, slider
from faceviz.learn.demo import Choice, Slider
from faceviz.learn.lesson import LETTERS, ChoiceTask, GoalTask, NumberTask

_MOST_IN_A_ROW = 3
# In unscaled pixels. Dots that would be closer give way to a count.
_CLOSEST_DOTS = 7


class ControlBar(QWidget):
    """One step's controls, made anew for each. `sliders` and `options` are by the control's name."""

    def __init__(self, controller: LearnController, scale: float) -> None:
        super().__init__()
        self._controller, self._scale = controller, scale
        self.sliders: dict[str, QSlider] = {}
        self.options: dict[str, dict[str, QToolButton]] = {}
        self._followers: list[Callable[[], object]] = []
        self.shown = [each for each in controller.step.controls if isinstance(each, Choice) or not each.on_picture]
        grid = QGridLayout(self)
        grid.setContentsMargins(6, 0, 6, 0)
        grid.setHorizontalSpacing(round(18 * scale))
        across = 2 if len(self.shown) == 4 else _MOST_IN_A_ROW
        for place, control in enumerate(self.shown):
            row, column = divmod(place, across)
            grid.addLayout(self._slider(control) if isinstance(control, Slider) else self._choice(control), row, column)
            if isinstance(control, Slider):
                grid.setColumnStretch(column, max(grid.columnStretch(column), 3 if control.steps else 2))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        controller.changed.connect(self._follow)
        self._follow()

    def retire(self) -> None:
        self._followers.clear()
        self.hide()
        self.deleteLater()

    def _follow(self) -> None:
        for follow in self._followers:
            follow()

    def _slider(self, control: Slider) -> QVBoxLayout:
        controller, stops = self._controller, list(control.values)
        track = self.sliders[control.name] = slider(control.label, 0, len(stops) - 1, max(len(stops) // 10, 1))
        track.valueChanged.connect(lambda place: controller.move(**{control.name: stops[place]}))
        track.actionTriggered.connect(controller.stop)
        reading = label("", "reading")
        metrics = QFontMetrics(style.font(style.BODY * self._scale, bold=True))
        reading.setMinimumWidth(max(metrics.horizontalAdvance(control.show(stop)) for stop in stops) + 4)
        heading, row = QHBoxLayout(), QHBoxLayout()
        heading.addWidget(label(f"{control.label}:"))
        heading.addWidget(reading, 1)
        if control.steps:
            for made in self._transport(control):
                row.addWidget(made)
        row.addWidget(track, 1)

        def follow() -> None:
            value = controller.values[control.name]
            reading.setText(control.show(value))
            with QSignalBlocker(track):
                track.setValue(stops.index(float(value)))

        self._followers.append(follow)
        return _stacked(heading, row)

    def _transport(self, control: Slider) -> list[QToolButton]:
        controller = self._controller

        def nudge(stops: int) -> None:
            controller.stop()
            controller.nudge(control, stops)

        def toggle() -> None:
            controller.stop() if controller.playing else controller.play_slider(control)

        play = action(self, "Play or pause", toggle, short="Pause")
        back, on = (
            action(self, "One back", partial(nudge, -1), short="−"),
            action(self, "One on", partial(nudge, 1), short="+"),
        )
        made = [button(each) for each in (back, play, on)]
        for each, width in zip(made, (20, 44, 20), strict=True):
            each.setFixedWidth(round(width * self._scale))
        self._followers.append(lambda: play.setIconText("Pause" if controller.playing else "Play"))
        return made

    def _choice(self, control: Choice) -> QVBoxLayout:
        controller, heading, row = self._controller, QHBoxLayout(), QHBoxLayout()
        heading.addWidget(label(control.label))
        buttons = self.options[control.name] = {}

        def follow() -> None:
            for option, made in buttons.items():
                made.defaultAction().setChecked(option == controller.values[control.name])

        def choose(option: str) -> None:
            controller.move(**{control.name: option})
            follow()

        for option, text in control.options.items():
            buttons[option] = button(action(self, text, partial(choose, option), short=text, checkable=True))
            row.addWidget(buttons[option])
        row.addStretch()
        self._followers.append(follow)
        return _stacked(heading, row)


def _stacked(heading: QHBoxLayout, row: QHBoxLayout) -> QVBoxLayout:
    column = QVBoxLayout()
    column.setSpacing(2)
    column.setAlignment(Qt.AlignmentFlag.AlignTop)
    heading.setSpacing(8)
    row.setSpacing(4)
    column.addLayout(heading)
    column.addLayout(row)
    return column


class ReplyRow(QWidget):
    def __init__(self, controller: LearnController, reveal: QAction, links: Sequence[QAction]) -> None:
        super().__init__()
        self._controller = controller
        self.field = QLineEdit(placeholderText="Your answer", maxLength=30)
        self.field.setAccessibleName("Your answer")
        self.check = action(
            self, "Check my answer", lambda: controller.check(self.field.text()), "Ctrl+Return", short="Check"
        )
        self.field.returnPressed.connect(self.check.trigger)
        self.letters = [
            button(action(self, f"Answer {letter}", partial(controller.check, place), short=f" {letter} "), "offer")
            for place, letter in enumerate(LETTERS)
        ]
        self._check_button, self._reveal_button = button(self.check, "offer"), button(reveal)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 0)
        layout.addWidget(self.field, 10)
        for widget in (*self.letters, self._check_button):
            layout.addWidget(widget)
        self._links = [button(each, "offer") for each in links]
        for link in self._links:
            layout.addWidget(link)
        layout.addStretch(1)
        layout.addWidget(self._reveal_button)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        controller.step_changed.connect(self._follow_step)

    def _follow_step(self) -> None:
        step = self._controller.step
        task = step.exercise.task if step.exercise else None
        self.field.clear()
        self.field.setVisible(isinstance(task, NumberTask))
        self.check.setVisible(isinstance(task, NumberTask | GoalTask))
        self._check_button.setVisible(isinstance(task, NumberTask | GoalTask))
        for place, letter in enumerate(self.letters):
            letter.setVisible(isinstance(task, ChoiceTask) and place < len(task.options))
        self._reveal_button.setVisible(self._controller.may_reveal)
        has_links = self._controller.came_from is not None and not task, bool(step.see)
        for link, is_shown in zip(self._links, has_links, strict=True):
            link.setVisible(is_shown)
        self.setVisible(bool(step.ask or task or any(has_links)))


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
        if self.width() < (count := len(controller.lesson.steps)) * self.px(_CLOSEST_DOTS):
            words = f"{controller.place + 1} of {count}"
            self.text(painter, QRectF(self.rect()), words, theme.muted, size=style.BODY, align=CENTRE)
            done = self.boxes()[controller.place].right()
            for right, colour in ((self.width(), theme.line), (done, theme.accent)):
                painter.fillRect(QRectF(0, self.height() - self.px(2), right, self.px(2)), QColor(colour))
            return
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
