"""Correcting what the columns of a score file, or of a table of embeddings, were taken for."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from faceviz.gui.widgets.controls import label
from faceviz.gui.widgets.parts import paragraph
from faceviz.storage.tables.chosen_columns import NO_LABEL
from faceviz.workflows.study.settings import Study

if TYPE_CHECKING:
    from faceviz.storage.tables.previews import Column

# By whether the table has scores.
_HEADINGS = {True: ("Genuine or impostor", "Scores: a system for each"), False: ("Person", "Dimensions")}
_KEY = Qt.ItemDataRole.UserRole


class ColumnsDialog(QDialog):
    def __init__(self, parent: QWidget, read_again: Callable[[Study], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Columns")
        self.resize(560, 420)
        self._study = Study()
        self.understood, self.label, self.values = paragraph("", "note"), QComboBox(), QListWidget()
        self._headings = label("", "title"), label("", "title")
        self.label.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Read again", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: read_again(self._corrected()))
        layout = QVBoxLayout(self)
        layout.setSpacing(8)
        hint = paragraph("With none ticked, faceviz chooses.")
        for widget in (self.understood, self._headings[0], self.label, self._headings[1], self.values, hint, buttons):
            layout.addWidget(widget)

    def ask(self, study: Study, understood: str, columns: "list[Column]") -> None:
        self._study = study
        self.understood.setText(understood)
        for heading, widget, text in zip(
            self._headings, (self.label, self.values), _HEADINGS[study.is_scores], strict=True
        ):
            heading.setText(text)
            widget.setAccessibleName(text)
        self.label.clear()
        self.values.clear()
        self.label.addItem("As faceviz finds it", None)
        self.label.addItem("No column", NO_LABEL)
        for key, title, examples in columns:
            text = f"{title}:  {',  '.join(cell[:24] for cell in examples)}, …"
            self.label.addItem(text, key)
            item = QListWidgetItem(text, self.values)
            item.setData(_KEY, key)
            item.setCheckState(Qt.CheckState.Checked if key in study.columns else Qt.CheckState.Unchecked)
        self.label.setCurrentIndex(max(self.label.findData(study.label_column), 0))
        self.open()

    def _corrected(self) -> Study:
        items = map(self.values.item, range(self.values.count()))
        ticked = tuple(item.data(_KEY) for item in items if item.checkState() == Qt.CheckState.Checked)
        return replace(self._study, columns=ticked, label_column=self.label.currentData())
