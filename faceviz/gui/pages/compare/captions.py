"""The page's painted words: the answer at the top, and the scatter's title."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from faceviz.gui import style
from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.pages.compare.panel import Panel
from faceviz.gui.widgets.canvas import split_top
from faceviz.workflows import wording
from faceviz.workflows.inspection import selection_summary


class Answer(Panel):
    def __init__(self, controller: CompareController) -> None:
        super().__init__(controller, "Answer")
        controller.changed.connect(lambda: self.setAccessibleDescription(" ".join(self.words())))

    def words(self) -> tuple[str, str]:
        controller, pair = self.controller, self.controller.pair
        if comparison := controller.comparison:
            return wording.headline(comparison), wording.reference_note(comparison)
        for role, subject in (("gallery", pair.gallery), ("probe", pair.probe)):
            if subject and subject.face is None:
                return (
                    f"No face was found in the {role} photo.",
                    "Click its five points, or open another photo.",
                )
        if controller.comparison_error:
            return "These faces cannot be compared.", "Undo goes back a step."
        return ("Comparing…", "") if not controller.jobs.is_idle else ("Open two photos to compare.", "")

    def draw(self, painter: QPainter) -> None:
        headline, note = self.words()
        first, second = split_top(QRectF(self.rect()).adjusted(2, 0, 0, 0), self.px(30))
        self.text(painter, first, headline, size=style.HEADLINE, bold=True)
        top_left = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop
        self.text(painter, second, note, self.theme.muted, size=style.BODY, align=top_left, wrap=True)


class ScatterTitle(Panel):
    def __init__(self, controller: CompareController) -> None:
        super().__init__(controller, "All patches")
        controller.focus_changed.connect(self.update)

    def draw(self, painter: QPainter) -> None:
        comparison, selected = self.controller.comparison, self.controller.focus.selected
        detail = "Drag a box to find them on the face."
        if comparison and selected:
            chosen = np.isin(np.arange(comparison.grid.count), list(selected))
            detail = selection_summary(comparison, chosen, self.controller.rule)
        self.heading(painter, "All patches: P against δ", detail)
