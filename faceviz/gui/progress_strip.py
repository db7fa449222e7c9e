"""What a long job is doing, how long it has left, and the way to stop it."""

import time

from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QWidget

from faceviz.gui.search_controller import SearchController
from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.canvas import RIGHT
from faceviz.gui.widgets.controls import action, button, enable, label
from faceviz.gui.widgets.parts import OneLineLabel


class TimeLeft:
    """The estimate uses the pace since the fraction last fell back, which is when a new stage began."""

    def __init__(self) -> None:
        self._start: tuple[float, float] | None = None
        self._fraction = 0.0

    def words(self, fraction: float, now: float) -> str:
        if self._start is None or fraction < self._fraction:
            self._start = now, fraction
        self._fraction = fraction
        spent, done = now - self._start[0], fraction - self._start[1]
        if spent < 2 or done < 0.01:
            return ""
        seconds = spent * (1 - fraction) / done
        if seconds < 55:
            return f"about {5 * max(round(seconds / 5), 1)} s left"
        return f"about {round(seconds / 60)} min left" if seconds < 5400 else f"about {seconds / 3600:.1f} h left"


class ProgressStrip(QWidget):
    def __init__(self, controller: StudyController | SearchController, cancel_entry: str) -> None:
        super().__init__()
        self._controller, self._task, self._time = controller, "", TimeLeft()
        self.doing, self.left = OneLineLabel(), label("", "muted")
        self.doing.setAlignment(RIGHT)
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setAccessibleName("Progress")
        self.bar.setFixedWidth(220)
        self.left.setMinimumWidth(110)
        self.cancel = action(self, cancel_entry, controller.cancel, "Ctrl+.", short="Cancel")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(10)
        layout.addWidget(self.doing, 1)
        for widget in (self.bar, self.left, button(self.cancel, "offer")):
            layout.addWidget(widget)
        controller.progressed.connect(self._show_progress)
        controller.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        enable(self.cancel, bool(self._controller.why_busy), "Nothing is running")
        if self._controller.task != self._task:
            self._task, self._time = self._controller.task, TimeLeft()
            self.doing.setText("Starting")
            self.left.clear()
            self.bar.setValue(0)

    def _show_progress(self, doing: str, fraction: float) -> None:
        self.doing.setText(doing)
        self.bar.setValue(round(fraction * self.bar.maximum()))
        self.left.setText(self._time.words(fraction, time.monotonic()))
