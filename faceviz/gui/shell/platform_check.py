"""What Qt needs from the system, checked first: when something is missing, Qt aborts and blames the wrong thing."""

import ctypes
import os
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
