"""The invitation to add a second probe."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from faceviz.gui.widgets.controls import button, label


class SecondProbeOffer(QWidget):
    """An offer that stands where a second probe would, so that a photo can be dropped on it."""

    def __init__(self, opening: QAction, example: QAction) -> None:
        super().__init__()
        self.setToolTip("Compare the same gallery with a stranger, or with another pose. Drop a photo here")
        column, row = QVBoxLayout(self), QHBoxLayout()
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(label("+ Drop a second probe", "muted"), 0, Qt.AlignmentFlag.AlignHCenter)
        column.addLayout(row)
        for source in (opening, example):
            made = button(source, "small")
            made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            row.addWidget(made)
