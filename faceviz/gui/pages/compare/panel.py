"""A painted panel that also follows the Compare page's own choices."""

from collections.abc import Sequence

from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QToolButton

from faceviz.gui import style
from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.pair.panel import Panel


class ComparePanel(Panel):
    fills_card = True

    def __init__(self, compare: CompareController, description: str) -> None:
        super().__init__(compare.shared, description)
        self.compare = compare
        compare.view_changed.connect(self.update)

    def place_buttons(self, buttons: Sequence[QToolButton], top: float, height: float) -> None:
        """Small buttons in a row that ends at the panel's right edge."""
        metrics, right = QFontMetrics(style.font(self.px(style.SMALL))), self.width()
        for each in reversed(buttons):
            width = metrics.horizontalAdvance(each.text()) + round(self.px(12))
            each.setGeometry(right - width, round(top), width, round(height))
            right -= width + 2
