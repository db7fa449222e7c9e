"""Checking that the window can open, and showing a start-up error even when Qt cannot load.

Qt's needs are checked first: when something is missing, it aborts and blames the wrong thing.
"""

import contextlib
import ctypes
import os
import shutil
import subprocess
import sys

from faceviz.errors import InputError

# Shared library, and the Debian or Ubuntu package that has it.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
_TITLE = "faceviz could not start"
_WINDOWS_ERROR_ICON = 0x10
# The text is an argument, so that it is never read as a script or as markup.
_MAC_ALERT = f'on run argv\ndisplay alert "{_TITLE}" message (item 1 of argv) as critical\nend run'
_DIALOGS = (
    ("zenity", "--error", "--no-markup", "--title", _TITLE, "--text"),
    ("kdialog", "--title", _TITLE, "--error"),
    ("xmessage", "-center", "-title", _TITLE),
)


def require_display(may_go_offscreen: bool) -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        if not may_go_offscreen:
            raise InputError(
                "There is no display to open the window on. Run faceviz in a desktop session, "
                "or use `faceviz open --screenshot OUT.png` or `faceviz compare`, which need none."
            )
        platform = os.environ["QT_QPA_PLATFORM"] = "offscreen"
    needed = {**_ALWAYS, **(_FOR_X11 if platform == "xcb" else {})}
    missing = " ".join(package for library, package in needed.items() if not _loads(library))
    if missing:
        raise InputError(
            f"The window needs system libraries that are missing. On Debian or Ubuntu: sudo apt install {missing}"
        )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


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
