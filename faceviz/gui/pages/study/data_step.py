"""The Data step: who is in the set at which poses, their crops, and an editor for one photo."""

import html
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QStackedWidget, QTableView, QWidget

from faceviz.figures.theme import Theme
from faceviz.gui.page import GAP, PageContext
from faceviz.gui.pages.study.contact_sheet import ContactSheet, mark_of
from faceviz.gui.pages.study.people_table import Index, PeopleTable, cell_of
from faceviz.gui.pages.study.photo_editor import PhotoEditor
from faceviz.gui.widgets.card import Card
from faceviz.gui.widgets.controls import action, button, enable
from faceviz.gui.widgets.parts import OneLineLabel, paragraph, row
from faceviz.storage.data_sets.entries import Skipped
from faceviz.workflows.study.results import FaceSet, Item

_LISTS = {"all": "All", "marked": "Needs a look", "skipped": "Skipped"}
_MARKED = "Photos that are not used, have impossible points, are covered or turned, or that you corrected"
_NO_PATCHES = (
    "Patch views are off: embeddings hold no pixels, so there are no crops to show or correct.\n"
    "Joint Bayesian scores the vectors after reducing, whitening and scaling them, and cosine as they are."
)
_ROOT = QModelIndex()


class DataStep(QWidget):
    def __init__(self, context: PageContext) -> None:
        super().__init__()
        self._controller = context.study
        self._faces: FaceSet | None = None
        self._items: list[Item] = []
        self.table, self.sheet, self.skipped = PeopleTable(), ContactSheet(), SkippedList()
        self.editor = PhotoEditor(context)
        self.layout_name, self._count = OneLineLabel("", "muted"), OneLineLabel("", "muted")
        self.nothing = paragraph("", "note")
        self.nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        group = QActionGroup(self)
        self.lists = {key: group.addAction(action(self, "", self._fill, checkable=True)) for key in _LISTS}
        self.lists["all"].setChecked(True)
        self.everyone = action(self, "Show everyone's photos", self.table.clearSelection, short="Show everyone")
        self.undo = action(
            self, "Undo correction", partial(self._step, -1), QKeySequence.StandardKey.Undo, short="Undo"
        )
        self.redo = action(self, "Redo correction", partial(self._step, 1), "Ctrl+Shift+Z")
        self.redo.setShortcuts([self.redo.shortcut(), QKeySequence("Ctrl+Y")])

        self._shown = QStackedWidget()
        for widget in (self.sheet, self.skipped, self.nothing):
            self._shown.addWidget(widget)
        self._count.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        tabs = row(*(button(choice, "flat") for choice in self.lists.values()), self._count)
        heading = row(OneLineLabel("People by pose", "title"), button(self.everyone, "small"))
        self._editor_card = Card(self.editor)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(GAP)
        layout.addWidget(Card(heading, self.layout_name, self.table), 32)
        layout.addWidget(Card(tabs, self._shown), 41)
        layout.addWidget(self._editor_card, 27)
        self.table.chosen_changed.connect(self._fill)
        self.sheet.chosen.connect(self.editor.show_item)
        self._controller.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        controller, faces = self._controller, self._controller.faces
        busy = controller.why_busy
        enable(self.undo, bool(controller.undo_steps) and not busy, busy or "There is no correction to undo")
        enable(self.redo, bool(controller.redo_steps) and not busy, busy or "There is no correction to redo")
        if faces is not self._faces or faces is None:
            self._take(faces)

    def _take(self, faces: FaceSet | None) -> None:
        is_new = not (faces and self._faces and faces.data is self._faces.data)
        self._faces = faces
        items = faces.items if faces else ()
        self.table.show_items(items)
        places = {person: place for place, person in enumerate(self.table.counts.people)}
        self._items = sorted(items, key=lambda item: (places[item.entry.person], cell_of(item)[1]))
        if is_new:
            self.table.clearSelection()
            self.lists["all"].setChecked(True)
            self.sheet.scrollToTop()
        name = self.editor.item.entry.name if self.editor.item and not is_new else None
        first = next(iter(self._items), None)
        self.editor.show_item(next((item for item in self._items if item.entry.name == name), first))
        if faces:
            self.layout_name.setText(f"Read as: {faces.data.layout}")
            self.layout_name.setToolTip(f"<p>{html.escape(faces.data.understood)}</p>")
            self.skipped.show_skipped(faces.skipped, faces.data.source)
            self._editor_card.setVisible(faces.has_photos)
        self._fill()

    def _fill(self) -> None:
        faces, cells = self._faces, self.table.chosen_cells()
        chosen = [item for item in self._items if cell_of(item) in cells] if cells else self._items
        marked = [item for item in chosen if mark_of(item)]
        counts = {"all": len(chosen), "marked": len(marked), "skipped": len(faces.skipped) if faces else 0}
        for key, choice in self.lists.items():
            choice.setText(f"{_LISTS[key]} ({counts[key]:,})")
            choice.setToolTip(_MARKED if key == "marked" else "")
        key = next(key for key, choice in self.lists.items() if choice.isChecked())
        enable(self.everyone, bool(cells), "Select people or poses in the table to narrow the sheet")
        self._count.setText("the table's selection" if cells and key != "skipped" else "")
        has_photos = faces is not None and faces.has_photos
        shown = (marked if key == "marked" else chosen) if has_photos else []
        self.sheet.show_items(shown, self.editor.item.entry.name if self.editor.item else None)
        if key == "skipped":
            self.nothing.setText("No file was skipped.")
            self._shown.setCurrentWidget(self.skipped if counts[key] else self.nothing)
        else:
            empty = "No photo here needs a look." if key == "marked" else "There is no photo in this selection."
            self.nothing.setText(empty if has_photos else self._about_embeddings())
            self._shown.setCurrentWidget(self.sheet if shown else self.nothing)

    def _about_embeddings(self) -> str:
        return f"{self._faces.data.understood}\n\n{_NO_PATCHES}" if self._faces else ""

    def _step(self, direction: int) -> None:
        """The photo that changed comes into the editor, so that the user sees what was undone."""
        digest = self._controller.step_corrections(direction)
        if item := next((item for item in self._items if item.digest == digest), None):
            self.editor.show_item(item)
            self._fill()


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
