"""The results of a study."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from faceviz.gui.page import Desk, Entries
from faceviz.gui.pages.study.results.export import ReportExport


class ResultsView(QWidget):
    changed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self.export = ReportExport(desk, self)
        self.entries = Entries(export=[self.export.start, self.export.with_faces, self.export.cancel])

    def headline(self) -> tuple[str, str]:
        evaluation = self.desk.study.evaluation
        return ("Evaluated.", evaluation.protocol) if evaluation else ("Nothing has been evaluated yet.", "")
