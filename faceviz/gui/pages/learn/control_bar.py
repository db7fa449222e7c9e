"""The sliders and buttons under a step's picture."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QSizePolicy, QSlider, QToolButton, QVBoxLayout, QWidget

from faceviz.gui import style
from faceviz.gui.pages.learn.controller import LearnController
from faceviz.gui.widgets.controls import action, button, label, slider
from faceviz.learn.demo import Choice, Slider

_MOST_IN_A_ROW = 3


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
            controller.stop() if controller.playing == control else controller.play(control)

        play = action(self, "Play or pause", toggle, short="Pause")
        back, on = (
            action(self, "One back", partial(nudge, -1), short="−"),
            action(self, "One on", partial(nudge, 1), short="+"),
        )
        made = [button(each) for each in (back, play, on)]
        for each, width in zip(made, (20, 44, 20), strict=True):
            each.setFixedWidth(round(width * self._scale))
        self._followers.append(lambda: play.setIconText("Pause" if controller.playing == control else "Play"))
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
