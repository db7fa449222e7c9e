"""Standard widgets in the product's look."""

import html
import sys
import textwrap
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QHelpEvent, QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QLabel, QMenu, QSizePolicy, QSlider, QToolButton, QToolTip, QWidget

_TIP_WIDTH = 100

# Substitutes for keys that macOS reserves or a Mac lacks. On macOS, Qt's Ctrl is Command and its Meta is Control.
_ON_MACOS = {"Ctrl+M": "Meta+M", "F11": "Ctrl+Meta+F", "Del": "Backspace"}


def action(
    parent: QObject,
    text: str,
    run: Callable[[], object],
    shortcut: str | QKeySequence.StandardKey | None = None,
    *,
    short: str = "",
    tip: str = "",
    checkable: bool = False,
) -> QAction:
    """An action, with `text` as its menu entry and `short` as a button's label."""
    made = QAction(text, parent, checkable=checkable)
    made.triggered.connect(lambda _checked=False: run())
    if isinstance(shortcut, str) and sys.platform == "darwin":
        shortcut = _ON_MACOS.get(shortcut, shortcut)
    if shortcut is not None:
        made.setShortcut(QKeySequence(shortcut))
    if short:
        made.setIconText(short)
    keys = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setData((tip or text.rstrip("…")) + (f"  ({keys})" if keys else ""))
    made.setToolTip(made.data())
    return made


def enable(target: QAction, enabled: bool, why_not: str) -> None:
    if not (enabled and target.isEnabled()):
        target.setEnabled(enabled)
        target.setToolTip(target.data() if enabled else why_not)


def button(source: QAction | QMenu, look: str = "") -> QToolButton:
    made = QToolButton()
    made.setProperty("look", look)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if isinstance(source, QMenu):
        made.setText(f"{source.title().replace('&', '')} ▾")
        made.setMenu(source)
        made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    else:
        made.setDefaultAction(source)
    return made


def button_row(*sources: QAction | None) -> QWidget:
    """A row of tabs and switches. None is spare room."""
    made = QWidget()
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    row = QHBoxLayout(made)
    row.setContentsMargins(0, 0, 0, 0)
    row.setSpacing(2)
    for source in sources:
        row.addWidget(button(source, "tab")) if source else row.addStretch()
    return made


def label(text: str = "", role: str = "") -> QLabel:
    """A label that is always plain text, since it may hold a user's file name."""
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setObjectName(role)
    return made


def slider(description: str, low: int, high: int, page_step: int) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setAccessibleName(description)
    made.setRange(low, high)
    made.setPageStep(page_step)
    return made


def fill(menu: QMenu, *entries: QAction | QMenu | None) -> QMenu:
    """Add entries to the menu. None is a separator."""
    menu.setToolTipsVisible(True)
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        elif isinstance(entry, QMenu):
            menu.addMenu(entry)
        else:
            menu.addAction(entry)
    return menu


def refill(menu: QMenu, *entries: QAction | QMenu | None) -> None:
    # PySide's clear() would also invalidate the actions that others own.
    for old in menu.actions():
        menu.removeAction(old)
        if old.isSeparator() and old.parent() is menu:
            old.deleteLater()
    fill(menu, *entries)


def show_tip(widget: QWidget, event: QHelpEvent, words: str) -> None:
    """Show a tooltip, escaped, since Qt would take a name with a tag in it for rich text."""
    lines = html.escape("\n".join(textwrap.fill(line, _TIP_WIDTH) for line in words.splitlines()))
    QToolTip.showText(event.globalPos(), f'<p style="white-space: pre">{lines}</p>' if words else "", widget)
