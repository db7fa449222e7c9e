"""Presenting: full screen in the projector theme, and back to the window as it was."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from faceviz.gui.widgets.controls import action


class Presentation(QObject):
    changed = Signal()

    def __init__(self, window: QWidget, theme_name: Callable[[], str], choose_theme: Callable[[str], object]) -> None:
        super().__init__(window)
        self._window, self._theme_name, self._choose_theme = window, theme_name, choose_theme
        self._before: tuple[str, Qt.WindowState] | None = None
        tip = "Full screen, in the projector theme"
        self.toggle = action(window, "Present", self._toggle, "F5", tip=tip, checkable=True)
        # A presentation remote's start button sends one of these.
        self.toggle.setShortcuts(["F5", "Shift+F5"])  # type: ignore[list-item]
        window.addAction(self.toggle)
        window.installEventFilter(self)

    @property
    def is_on(self) -> bool:
        return self._before is not None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """End the presentation at Esc, unless the page uses the key, or when full screen is left in another way."""
        if self.is_on:
            is_escape = (
                isinstance(event, QKeyEvent)
                and event.type() == QEvent.Type.KeyPress
                and event.key() == Qt.Key.Key_Escape
            )
            if is_escape or (event.type() == QEvent.Type.WindowStateChange and not self._window.isFullScreen()):
                self._toggle()
        return False

    def _toggle(self) -> None:
        if self._before:
            (theme, state), self._before = self._before, None
            self._window.setWindowState(state)
        else:
            before = self._theme_name(), self._window.windowState()
            self._window.setWindowState(before[1] | Qt.WindowState.WindowFullScreen)
            theme, self._before = "projector", before
        self.toggle.setChecked(self.is_on)
        self._choose_theme(theme)
        self.changed.emit()
