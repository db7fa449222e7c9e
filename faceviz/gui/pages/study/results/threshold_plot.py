"""What every plot that carries the threshold has in common."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from faceviz.gui.pages.study.results.panel import ResultsPlot
from faceviz.gui.widgets.canvas import ARROWS


class ThresholdPlot(ResultsPlot):
    _before_press: float | None = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._before_press = self.state.selection.threshold
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """It enlarges the card, so its first click was not meant to move the threshold."""
        self.state.set(threshold=self._before_press)
        super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        right, down = ARROWS.get(event.key(), (0, 0))
        if right:
            self.state.step_threshold(right * (10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1))
        elif down:
            self.state.list_trials("impostor" if down > 0 else "genuine")
        elif event.key() == Qt.Key.Key_Home:
            self.state.set(threshold=None)
        elif event.key() == Qt.Key.Key_Escape and self.state.selection.bin is not None:
            self.state.list_trials(self.state.selection.listing)
        else:
            super().keyPressEvent(event)
