"""The scatter's painted title."""

import numpy as np
from PySide6.QtGui import QPainter

from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.pages.compare.panel import ComparePanel
from faceviz.workflows.inspection import selection_summary


class ScatterTitle(ComparePanel):
    def __init__(self, compare: CompareController) -> None:
        super().__init__(compare, "All patches")
        compare.focus_changed.connect(self.update)

    def shows(self) -> object:
        return self.controller.comparison if self.compare.focus.selected else None

    def draw(self, painter: QPainter) -> None:
        comparison, selected = self.controller.comparison, self.compare.focus.selected
        detail = "Drag a box to find them on the face."
        if comparison and selected:
            chosen = np.isin(np.arange(comparison.grid.count), list(selected))
            detail = selection_summary(comparison, chosen, self.compare.rule)
        self.heading(painter, "All patches: P against δ", detail)
