"""A panel that also follows the Compare page's own choices."""

from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.pair.panel import Panel


class ComparePanel(Panel):
    def __init__(self, compare: CompareController, description: str) -> None:
        super().__init__(compare.shared, description)
        self.compare = compare
        compare.view_changed.connect(self.follow)
        compare.focus_changed.connect(self.follow)

    def shows(self) -> object:
        return self.compare.rows, self.compare.view
