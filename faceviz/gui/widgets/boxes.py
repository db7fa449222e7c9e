"""Widgets side by side, or one above the other."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget


def beside(*widgets: tuple[QWidget, int], gap: int = 16) -> QWidget:
    """A row of widgets, each given with its share of the spare width."""
    return _boxed(QHBoxLayout(), widgets, gap)


def above(*widgets: tuple[QWidget, int], gap: int = 3) -> QWidget:
    """A column of widgets, each given with its share of the spare height."""
    return _boxed(QVBoxLayout(), widgets, gap)


def _boxed(layout: QHBoxLayout | QVBoxLayout, widgets: Sequence[tuple[QWidget, int]], gap: int) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(gap)
    for widget, share in widgets:
        layout.addWidget(widget, share)
    return made
