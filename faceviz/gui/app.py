"""Starting the window, and taking it down in an order that Qt survives."""

import contextlib
import ctypes
import gc
import itertools
import signal
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QApplication

from faceviz.errors import InputError
from faceviz.gui import faults
from faceviz.gui.page_registry import PAGES
from faceviz.gui.shell.window import MainWindow
from faceviz.pools.threads import beside_an_interface
from faceviz.storage.atomic import replacing
from faceviz.storage.models.face_finders import load_finder
from faceviz.storage.outputs import check_outputs
from faceviz.storage.photos.photo import Photo, read_photo
from faceviz.workflows.workspace import files_of_workspace, load_workspace

if TYPE_CHECKING:
    from faceviz.learn.lesson import Lesson

_PREFERRED_SIZE = QSize(1440, 810)
_FRAME = QSize(8, 32)
_INTERRUPTED = 130
_LIGHT_COMPRESSION = 80
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3


def run(
    paths: Sequence[Path],
    page: str | None,
    theme: str | None,
    size: tuple[int, int] | None,
    screenshot: Path | None,
    step: "tuple[Lesson, int] | None" = None,
    details: bool = False,
) -> int:
    """Show the window until it is closed, or until the screenshot is taken. Returns the exit status.

    `paths` are two or three photos, one workspace or none. `step` is a lesson, and a place in it to start at.
    """
    workspace = load_workspace(paths[0]) if len(paths) == 1 else None
    photos = [] if workspace else [read_photo(path) for path in paths]
    if photos:
        load_finder()
    if screenshot:
        linked = files_of_workspace(workspace) if workspace else ()
        check_outputs([screenshot], itertools.chain(paths, [Path(step[0].name)] if step else [], linked))
        if screenshot.suffix.lower() != ".png":
            raise InputError(f"{screenshot}: a screenshot's name must end in .png. Change its ending.")

    app = QApplication(["faceviz"])
    app.setDesktopFileName("faceviz")
    app.setStyle("Fusion")
    with _leaving_at_ctrl_c(app), faults.catching():
        window = _make_window(app, page, theme, size, details, fits_screen=screenshot is None)
        window.asks_before_closing = screenshot is None
        _start_loading(window, paths, photos, page, may_ask=screenshot is None)
        if step:
            window.page.controller.go_to(*step)  # type: ignore[attr-defined]
        if screenshot:
            # The delay lets the layout and the plots settle, and lets the page start work of its own.
            settled = QTimer(window, singleShot=True, interval=20)
            settled.timeout.connect(lambda: window.jobs.is_idle and app.exit(0))
            window.jobs.busy_changed.connect(settled.start)
        window.show()
        gc.freeze()  # What exists by now lasts until the end, so no collection needs to look at it.
        with interactive(window):
            status = app.exec()
    picture = window.grab() if screenshot and status == 0 else None
    failure = window.fault_bar.error or window.controller.error or window.study.error or window.page.error
    window.asks_before_closing = False
    window.close()
    window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    if screenshot and picture:
        if failure:
            raise InputError(failure)
        _save(picture, screenshot)
    return status


@contextlib.contextmanager
def interactive(window: MainWindow) -> Iterator[None]:
    """Set the interpreter up for a window with worker threads."""
    # A collection on a worker thread could finalise a QObject there. The timer also lets Python see Ctrl-C.
    gc.disable()
    collector = QTimer(window, interval=250)
    collector.timeout.connect(_collect_garbage)
    collector.start()
    if mallopt := sys.platform == "linux" and getattr(ctypes.CDLL(None), "mallopt", None):
        # glibc would hand each frame's arrays back to the system, and fetching them again takes a fifth of the frame.
        mallopt(_TRIM_THRESHOLD, 128 << 20)
        mallopt(_MMAP_THRESHOLD, 32 << 20)
    try:
        with beside_an_interface():
            yield
    finally:
        collector.stop()


def _make_window(
    app: QApplication,
    page: str | None,
    theme: str | None,
    size: tuple[int, int] | None,
    details: bool,
    fits_screen: bool,
) -> MainWindow:
    system_theme = "dark" if app.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
    room = app.primaryScreen().availableSize() - _FRAME if fits_screen else _PREFERRED_SIZE
    wanted = QSize(*size) if size else _PREFERRED_SIZE.boundedTo(room)
    return MainWindow(theme or system_theme, page or next(iter(PAGES)), details, wanted)


def _start_loading(
    window: MainWindow, paths: Sequence[Path], photos: Sequence[Photo], page: str | None, may_ask: bool
) -> None:
    if len(paths) == 1:
        window.workspace_actions.open_path(paths[0], page, may_ask)
        return
    if photos:
        window.controller.open_pair(lambda: photos)
    else:
        window.controller.open_example(genuine=True)


@contextlib.contextmanager
def _leaving_at_ctrl_c(app: QApplication) -> Iterator[None]:
    """Let Ctrl-C end the event loop, even before it runs. A KeyboardInterrupt inside a Qt call would be lost."""
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, lambda: app.exit(_INTERRUPTED)))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _collect_garbage() -> None:
    """Collect the oldest generation that Python itself would collect by now."""
    counts, limits = gc.get_count(), gc.get_threshold()
    if counts[0] <= limits[0]:
        return
    # An incremental collector, as in Python 3.14.0, has no third threshold, and takes 1 for its next increment.
    gc.collect(max(age for age in range(3) if counts[age] > limits[age]) if limits[2] else 1)


def _save(picture: QPixmap, path: Path) -> None:
    with replacing(path) as temporary:
        if not picture.save(str(temporary), "PNG", _LIGHT_COMPRESSION):
            raise OSError("the picture could not be saved")
