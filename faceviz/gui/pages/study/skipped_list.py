"""Every file that is not used, with its reason."""

import html
import os
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from faceviz.figures.theme import Theme
from faceviz.gui.pages.study.people_table import Index
from faceviz.storage.data_sets.entries import Skipped

_ROOT = QModelIndex()


class Reasons(QAbstractTableModel):
    skipped: Sequence[Skipped] = ()
    folder = ""

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.skipped)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else 1

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        path, reason = self.skipped[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{path.removeprefix(self.folder)}\n{reason}"
        if role == Qt.ItemDataRole.ToolTipRole:
            return f"<p>{html.escape(path)}<br>{html.escape(reason)}</p>"
        return None


class SkippedList(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("sheet")
        self.setAccessibleName("Skipped files")
        self.setTabKeyNavigation(False)
        self.reasons = Reasons(self)
        self.setModel(self.reasons)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()

    def show_skipped(self, skipped: Sequence[Skipped], source: Path) -> None:
        self.reasons.beginResetModel()
        self.reasons.skipped = skipped
        self.reasons.folder = f"{source if source.is_dir() else source.parent}{os.sep}"
        self.reasons.endResetModel()

    def set_theme(self, theme: Theme) -> None:
        # Room for the name and two lines of reason. Measuring each of thousands of rows would be slow.
        self.verticalHeader().setDefaultSectionSize(round(54 * theme.scale))
