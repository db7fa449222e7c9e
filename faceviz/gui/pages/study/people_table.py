"""How many usable photos each person has at each pose."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from faceviz.figures.theme import LIGHT, Theme
from faceviz.gui import style
from faceviz.workflows.study.results import Item
from faceviz.workflows.wording import degrees

Index = QModelIndex | QPersistentModelIndex
Cell = tuple[str, float]

_ROLE = Qt.ItemDataRole
_ROOT = QModelIndex()


def cell_of(item: Item) -> Cell:
    """A photo with neither a face nor a given yaw has no pose, and goes in a last column."""
    known = item.face or item.vector is not None or item.entry.yaw is not None
    known = known or (item.correction is not None and item.correction.yaw is not None)
    return item.entry.person, item.pose if known and math.isfinite(item.pose) else math.inf


def pose_words(pose: float) -> str:
    return degrees(pose) if math.isfinite(pose) else "?"


class Counts(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.theme = LIGHT
        self.people: list[str] = []
        self.poses: list[float] = []
        self._usable: Counter[Cell] = Counter()
        self._unused: Counter[Cell] = Counter()

    def count(self, items: Sequence[Item]) -> None:
        """The selection survives unless the rows or the columns change."""
        self._usable = Counter(cell_of(item) for item in items if not item.fault)
        self._unused = Counter(cell_of(item) for item in items if item.fault)
        cells = [*self._usable, *self._unused]
        people = sorted({person for person, _ in cells}, key=_natural_order)
        poses = sorted({pose for _, pose in cells})
        if (people, poses) != (self.people, self.poses):
            self.beginResetModel()
            self.people, self.poses = people, poses
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.people)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.poses)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> str | None:
        if role != _ROLE.DisplayRole:
            return None
        return self.people[section] if orientation == Qt.Orientation.Vertical else pose_words(self.poses[section])

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> object:
        cell = self.people[index.row()], self.poses[index.column()]
        usable, unused = self._usable[cell], self._unused[cell]
        if role == _ROLE.DisplayRole:
            return f"{usable}!" if unused else str(usable or "")
        if role == _ROLE.ToolTipRole:
            return f"{usable} usable, {unused} not used"
        if role == _ROLE.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == _ROLE.BackgroundRole:
            if unused:
                return style.tinted(self.theme.warning, 0.25)
            return (
                style.tinted(self.theme.accent, min(0.06 + 0.06 * usable, 0.4)) if usable else QColor(self.theme.well)
            )
        return None


class PeopleTable(QTableView):
    chosen_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("sheet")
        self.setAccessibleName("People by pose")
        self.setTabKeyNavigation(False)
        self.counts = Counts(self)
        self.setModel(self.counts)
        self.selectionModel().selectionChanged.connect(self.chosen_changed)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setHighlightSections(False)
            header.setMinimumSectionSize(8)
        self.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)

    def show_items(self, items: Sequence[Item]) -> None:
        self.counts.count(items)
        self._fit()

    def chosen_cells(self) -> set[Cell]:
        people, poses, selection = self.counts.people, self.counts.poses, self.selectionModel().selection()
        return {
            (person, pose)
            for block in map(selection.at, range(selection.count()))
            for person in people[block.top() : block.bottom() + 1]
            for pose in poses[block.left() : block.right() + 1]
        }

    def set_theme(self, theme: Theme) -> None:
        self.counts.theme = theme
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.selectionModel().hasSelection():
            self.clearSelection()
        else:
            super().keyPressEvent(event)

    def _fit(self) -> None:
        scale, longest = self.counts.theme.scale, max(map(len, self.counts.people), default=0)
        names = round(min(7 * longest + 12, 104) * scale)
        self.verticalHeader().setFixedWidth(names)
        self.verticalHeader().setDefaultSectionSize(round(21 * scale))
        room = (self.width() - names - 10) // max(len(self.counts.poses), 1)
        self.horizontalHeader().setDefaultSectionSize(max(room, round(2.8 * self.counts.theme.text_size(style.SMALL))))
        self.viewport().update()


def _natural_order(person: str) -> tuple[str, str]:
    """Person 2 comes before person 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), person.casefold()), person
