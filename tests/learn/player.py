"""Plays a lesson's steps in the real page, as a student's hands would."""

from types import SimpleNamespace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from faceviz.learn.exercises import answer_of


class Player:
    def __init__(self, user, lesson, place):
        self.user, self.page, self.controller = user, user.page, user.page.controller
        self.controller.go_to(lesson, place)
        user.wait()
        assert self.controller.frame, self.controller.error
        self.moves = 0

    @property
    def outcome(self):
        return self.controller.frame.outcome

    @property
    def values(self):
        return self.controller.values

    @property
    def numbers(self):
        return SimpleNamespace(**self.outcome.numbers)

    @property
    def key(self):
        return answer_of(self.controller.lesson, self.controller.step).text

    def move(self, **values):
        """Returns the numbers afterwards. The picture must have changed."""
        self.page.setFocus()
        self.page.stage.flight.finish()
        before = self.user.pixels(self.page.stage)
        for name, value in values.items():
            self.set(name, value)
        self.page.setFocus()
        self.page.stage.flight.finish()
        assert self.controller.frame.values == self.values, self.controller.error
        assert {name: self.values[name] for name in values} == values
        assert np.any(self.user.pixels(self.page.stage) != before), f"{values} left the picture as it was"
        self.moves += 1
        return self.numbers

    def set(self, name, value):
        assert name not in self.controller.step.hidden, f"{name} is hidden"
        control, bar = self.controller.step.demo.control(name), self.page.controls
        assert value in control.values, f"{name} has no stop at {value}"
        if name in bar.options:
            QTest.mouseClick(bar.options[name][value], Qt.MouseButton.LeftButton)
        elif name in bar.sliders:
            bar.sliders[name].setValue(list(control.values).index(value))
        else:
            self._drag(name, value)
        self.user.wait()

    def _drag(self, name, value):
        stage = self.page.stage
        holders = [(knob, axis) for knob in stage.knobs() for axis, grip in knob.grips.items() if grip.control == name]
        assert holders, f"no handle moves {name}"
        knob, axis = holders[0]
        place, grip = list(knob.place), knob.grips[axis]
        place[axis] = grip.origin + grip.scale * value
        self.user.drag(knob.view, knob.centre, knob.view.to_widget(*place))
