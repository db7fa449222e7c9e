"""The keys of every plot that carries the threshold."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from faceviz.gui.pages.study.results.panel import ResultsPanel
from faceviz.gui.pages.study.results.state import ResultsState
from faceviz.gui.widgets.canvas import ARROWS


class ThresholdPlot(ResultsPanel):
    def __init__(self, state: ResultsState, description: str) -> None:
        super().__init__(state, description)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        right, down = ARROWS.get(event.key(), (0, 0))
        if right:
            self.state.step_threshold(right * (10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1))
        elif down:
            self.state.list_trials("impostor" if down > 0 else "genuine")
        elif event.key() == Qt.Key.Key_Home:
            self.state.set(threshold=None)
        elif event.key() == Qt.Key.Key_Escape:
            self.state.list_trials(self.state.selection.listing)
        else:
            super().keyPressEvent(event)
