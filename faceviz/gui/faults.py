"""Errors that are faceviz's own fault: caught on any thread, and written up for a report."""

import contextlib
import os
import platform
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass

APOLOGY = "Something went wrong inside faceviz, and your work is kept."

_LIBRARIES = ("faceviz", "PySide6", "numpy", "scipy", "sklearn", "cv2", "PIL", "matplotlib", "joblib")
_DRAWING = {"paintEvent", "paint", "resizeEvent"}
_LONGEST_SUMMARY = 160


@dataclass(frozen=True)
class Fault:
    """An error as text, since a traceback would keep its frames' photos alive. `origin` tells repeats from new ones."""

    summary: str
    trace: str
    origin: tuple[object, ...]
    while_drawing: bool


listeners: list[Callable[[Fault], object]] = []


def record(error: BaseException) -> Fault:
    """Tell the listeners, on the caller's thread."""
    frames = traceback.extract_tb(error.__traceback__)
    said = traceback.format_exception_only(error)[0].splitlines()[0]
    fault = Fault(
        said if len(said) <= _LONGEST_SUMMARY else f"{said[:_LONGEST_SUMMARY]}…",
        "".join(traceback.format_exception(error)),
        (type(error), *((frame.filename, frame.lineno) for frame in frames[-2:])),
        any(frame.name in _DRAWING for frame in frames),
    )
    for listener in tuple(listeners):
        listener(fault)
    return fault


@contextlib.contextmanager
def catching() -> Iterator[None]:
    """Record what escapes from slots, events, threads and finalisers."""

    def take(error: BaseException | None) -> None:
        if error is not None:
            record(error)

    before = sys.excepthook, threading.excepthook, sys.unraisablehook
    sys.excepthook = lambda _kind, error, _trace: take(error)
    threading.excepthook = lambda escaped: take(escaped.exc_value)
    sys.unraisablehook = lambda escaped: take(escaped.exc_value)
    try:
        yield
    finally:
        sys.excepthook, threading.excepthook, sys.unraisablehook = before


def write_up(faults: list[Fault]) -> str:
    """The versions, then the traces. The home folder, which often holds the user's name, is written as ~."""
    loaded = [name for name in _LIBRARIES if name in sys.modules]
    versions = ", ".join(f"{name} {getattr(sys.modules[name], '__version__', '?')}" for name in loaded)
    system = f"Python {platform.python_version()} on {platform.platform()}"
    text = "\n".join([versions, system, "", *(fault.trace for fault in faults)])
    home = os.path.expanduser("~")  # noqa: PTH111 (never raises)
    return text.replace(home + os.sep, "~" + os.sep)
