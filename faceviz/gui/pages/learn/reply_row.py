"""Where the student answers an exercise, or the lecturer reveals an answer."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QSizePolicy, QWidget

from faceviz.gui.pages.learn.controller import LearnController
from faceviz.gui.widgets.controls import action, button
from faceviz.learn.lesson import LETTERS, ChoiceTask, GoalTask, NumberTask


class ReplyRow(QWidget):
    def __init__(self, controller: LearnController, reveal: QAction) -> None:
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
        self.setVisible(bool(step.ask or task))
