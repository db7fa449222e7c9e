"""The message about an unexpected error, above the footer of every page, and its details."""

import contextlib
import sys
from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFrame, QHBoxLayout, QPlainTextEdit, QSizePolicy, QVBoxLayout

from faceviz.figures.theme import Theme
from faceviz.gui import faults, style
from faceviz.gui.widgets.controls import action, button, enable, label

_MOST_KEPT = 20


class FaultBar(QFrame):
    """Shows unexpected errors. It opens no dialog unasked and repaints no page, so a failing paint cannot loop."""

    _arrived = Signal(object)

    def __init__(self, announce: Callable[[str], object]) -> None:
        super().__init__()
        self.setObjectName("fault")
        self._announce = announce
        self._seen: dict[object, faults.Fault] = {}
        self._dialog: _Details | None = None
        self.summary = label("", "muted")
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.show_details = action(self, "Show the error's details", self._show_details, short="Details")
        self.copy = action(self, "Copy the error's details", self._copy, short="Copy details")
        self.dismiss = action(self, "Dismiss the error", lambda: self._set_showing(False), short="Dismiss")
        self.entries = self.show_details, self.copy, self.dismiss
        headline = label(f"✕  {faults.APOLOGY}", "title")
        headline.setMinimumWidth(1)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 4, 12, 4)
        layout.addWidget(headline)
        layout.addWidget(self.summary, 1)
        for entry in self.entries:
            layout.addWidget(button(entry, "offer"))
        self._set_showing(False)
        # Queued, since a fault may come from another thread, or from the middle of a paint event.
        self._arrived.connect(self._take, Qt.ConnectionType.QueuedConnection)
        faults.listeners.append(self._hear)

    @property
    def error(self) -> str:
        """The message for the first fault, if there was one."""
        return next((f"{faults.APOLOGY} {fault.summary}" for fault in self._seen.values()), "")

    @property
    def details(self) -> str:
        return faults.write_up(list(self._seen.values()))

    def stop_listening(self) -> None:
        with contextlib.suppress(ValueError):
            faults.listeners.remove(self._hear)

    def set_theme(self, theme: Theme) -> None:
        tint = style.tinted(theme.different, 0.14).name(QColor.NameFormat.HexArgb)
        self.setStyleSheet(
            f"#fault {{ background: {tint}; border-top: 1px solid {theme.different}; margin-top: 6px; }}"
            f"#muted {{ color: {theme.text}; }} QToolButton:!hover {{ background: {theme.card}; }}"
        )

    def _hear(self, fault: faults.Fault) -> None:
        self._arrived.emit(fault)

    def _take(self, fault: faults.Fault) -> None:
        if fault.origin in self._seen:
            # Dismissing the bar has the page drawn again, which must not bring the bar back.
            if fault.while_drawing or not self.isHidden():
                return
        elif len(self._seen) < _MOST_KEPT:  # The first ones are kept, since later ones tend to follow from them.
            self._seen[fault.origin] = fault
            _print(fault.trace)
            if self._dialog:
                self._dialog.text.setPlainText(self.details)
        elif fault.while_drawing:
            return
        self.summary.setText(fault.summary)
        self._set_showing(True)

    def _set_showing(self, showing: bool) -> None:
        for entry in (self.show_details, self.copy):
            enable(entry, bool(self._seen), "Nothing has gone wrong")
        enable(self.dismiss, showing, "No error is showing")
        self.setVisible(showing)

    def _show_details(self) -> None:
        self._dialog = self._dialog or _Details(self, self._copy)
        self._dialog.text.setPlainText(self.details)
        self._dialog.show()
        self._dialog.raise_()

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.details)
        self._announce("Copied the details. Please add them to your report.")


class _Details(QDialog):
    def __init__(self, bar: FaultBar, copy: Callable[[], None]) -> None:
        super().__init__(bar.window())
        self.setWindowTitle("The error's details")
        self.text = QPlainTextEdit(readOnly=True)
        self.text.setAccessibleName(self.windowTitle())
        family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.text.setStyleSheet(f'font-family: "{family}"')
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole).clicked.connect(copy)
        buttons.rejected.connect(self.reject)
        advice = label("Please report this, with what you were doing. It holds no photo, but it may name your files.")
        advice.setWordWrap(True)
        layout = QVBoxLayout(self)
        for widget in (advice, self.text, buttons):
            layout.addWidget(widget)
        self.resize(820, 460)


def _print(trace: str) -> None:
    """Print the trace if possible: a windowed launcher has no standard error, and a terminal may be closed."""
    if sys.stderr is not None:
        with contextlib.suppress(OSError, ValueError):
            sys.stderr.write(trace)
