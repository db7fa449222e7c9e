"""A message box for an error that keeps the window from opening. Qt itself may be what is broken."""

import contextlib
import ctypes
import os
import shutil
import subprocess
import sys

from faceviz.errors import InputError
from faceviz.gui.shell.platform_check import require_display

_TITLE = "faceviz could not start"
_WINDOWS_ERROR_ICON = 0x10
# The text is an argument, so that it is never read as a script or as markup.
_MAC_ALERT = f'on run argv\ndisplay alert "{_TITLE}" message (item 1 of argv) as critical\nend run'
_DIALOGS = (
    ("zenity", "--error", "--no-markup", "--title", _TITLE, "--text"),
    ("kdialog", "--title", _TITLE, "--error"),
    ("xmessage", "-center", "-title", _TITLE),
)


def show_startup_error(message: str, details: str) -> None:
    """Show the error, and return once the user has closed it."""
    if os.environ.get("QT_QPA_PLATFORM") == "offscreen":
        return  # Nobody could close it.
    try:
        require_display(may_go_offscreen=False)
        _show_with_qt(message, details)
    except (InputError, ImportError):
        # Begins with a word, since a leading dash would be read as an option and a tag as rich text.
        _show_without_qt(f"Error:\n{message}".encode(errors="replace").decode())


def _show_with_qt(message: str, details: str) -> None:
    from PySide6.QtCore import Qt
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication, QMessageBox

    from faceviz.storage.locations import resource

    _app = QApplication.instance() or QApplication(["faceviz"])
    box = QMessageBox(QMessageBox.Icon.Critical, _TITLE, message, QMessageBox.StandardButton.Close)
    box.setWindowIcon(QIcon(str(resource("icons", "faceviz.png"))))
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setDetailedText(details)
    box.exec()


def _show_without_qt(text: str) -> None:
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, text, _TITLE, _WINDOWS_ERROR_ICON)
        return
    commands = [("osascript", "-e", _MAC_ALERT)] if sys.platform == "darwin" else _DIALOGS
    if command := next((command for command in commands if shutil.which(command[0])), None):
        with contextlib.suppress(OSError):
            subprocess.run([*command, text], check=False, capture_output=True)
