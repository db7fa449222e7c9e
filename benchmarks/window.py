"""The window's speed: launch, drag, hover, zoom, and the longest stall while it trains.

Everything but the launch runs in the real window, offscreen unless QT_QPA_PLATFORM says otherwise.
"""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from benchmarks.timing import Row, median_seconds
from faceviz.gui.app import interactive
from faceviz.gui.pages.compare.page import ComparePage
from faceviz.gui.pair.page import PairPage
from faceviz.gui.pair.state import Slot
from faceviz.gui.shell.window import MainWindow
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.study.settings import Study

_EMPTY_WINDOW = """
import pyqtgraph, sys
app = pyqtgraph.mkQApp()
plot = pyqtgraph.PlotWidget()
plot.resize(1280, 720)
plot.show()
app.processEvents()
plot.grab().save(sys.argv[1])
plot.close()
"""
_RELEASE = "f861947"
_PRINT_POINTER = """
import json, pathlib, sys, benchmarks.window
print(json.dumps({row.work: row.measured for row in benchmarks.window.pointer(pathlib.Path(sys.argv[1]))}))
"""
_PHOTOS = "neutral_front/003_03.jpg", "neutral_right_3quarter/003_04.jpg"
_MOVES = 100
_DRAGGED: tuple[tuple[str, Slot], ...] = (("compare", "probe"), ("compare", "gallery"), ("joint-bayes", "probe"))
_LEFT, _NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton


def launch(data: Path) -> Iterator[Row]:
    """Whole processes, each until it has saved its picture and exited."""
    with tempfile.TemporaryDirectory() as folder:
        environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, "FACEVIZ_HOME": folder}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode, as the peer does.

        def process(*arguments: str) -> Callable[[], object]:
            command = [sys.executable, *arguments, str(Path(folder, "window.png"))]
            return lambda: subprocess.run(command, env=environment, check=True)

        command, options = ("-m", "faceviz", "open"), ("--size", "1280x720", "--screenshot")
        photos = [str(data / "london" / name) for name in _PHOTOS]
        works = process(*command, *options), process(*command, *photos, *options), process("-c", _EMPTY_WINDOW)
        plain, with_photos, empty = median_seconds(*works, rounds=7)

    def against_empty(took: float) -> str:
        return f"{took / empty:.2f}x its time ({took:.2f} s, {empty:.2f} s)"

    work = "Launch to the finished picture, against an empty pyqtgraph window"
    yield Row(work, against_empty(plain), "at most 2x", plain <= 2 * empty)
    yield Row("The same on two photos, whose faces must be found first", against_empty(with_photos))


def pointer(data: Path) -> Iterator[Row]:
    photos = [data / "london" / name for name in _PHOTOS]
    with shown_window("compare") as window:
        window.controller.open_pair(lambda: [read_photo(path) for path in photos])
        settle(window)
        for details in (False, True):
            view = "in Details" if details else "in the simple view"
            for page, slot in _DRAGGED:
                window.show_page(page)
                assert isinstance(window.page, PairPage)
                window.page.display.set(details=details)
                settle(window)
                work = f"Drag a {slot} point on {window.page_choices[page].text()} {view}, median"
                yield _in_milliseconds(work, statistics.median(_drags(window, slot)), 33)
            window.show_page("compare")
            assert isinstance(window.page, ComparePage)
            window.page.compare.set_view(topic="patch")
            settle(window)
            for name, moves in (("Hover over", _hovers), ("Zoom", _zooms)):
                yield _in_milliseconds(
                    f"{name} the linked maps {view}, median", statistics.median(moves(window.page)), 16
                )


def drags_against_the_release(data: Path) -> Iterator[Row]:
    """The drags of `pointer`, by turns in this checkout and in the release's, each with its own benchmark."""
    root = Path(__file__).parents[1]
    with tempfile.TemporaryDirectory() as release:
        archive = subprocess.run(["git", "archive", _RELEASE], cwd=root, capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x"], cwd=release, input=archive, check=True)

        def drags(tree: Path | str) -> dict[str, float]:
            command = [sys.executable, "-c", _PRINT_POINTER, str(data.resolve())]
            rows = json.loads(subprocess.run(command, cwd=tree, capture_output=True, check=True).stdout)
            return {work: float(took.split()[0]) for work, took in rows.items() if work.startswith("Drag")}

        rounds = [(drags(root), drags(release)) for _ in range(3)]
    for work in rounds[0][0]:
        now, then = (statistics.median(each[side][work] for each in rounds) for side in range(2))
        measured = f"{now / then:.2f}x its time ({now:.1f} ms, {then:.1f} ms)"
        yield Row(f"{work}, against {_RELEASE}", measured, "at most 0.67x", now <= then * 2 / 3)


def stall(data: Path) -> Iterator[Row]:
    """The longest that a timer of 5 ms is kept waiting, from Train on London until the model is saved."""
    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, FACEVIZ_HOME=home),
        shown_window("study") as window,
    ):
        window.study.open(Study(data / "london"))
        settle(window)
        window.page.restore_view({"step": "train"})
        settle(window)
        ticks = [time.perf_counter()]
        timer = QTimer(window, interval=5)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start()
        window.study.train("benchmark")
        settle(window)
        if window.study.error:
            raise RuntimeError(window.study.error)
    work = f"The window's longest stall in {ticks[-1] - ticks[0]:.0f} s of training"
    yield _in_milliseconds(work, float(np.diff(ticks).max()), 100)


@contextlib.contextmanager
def shown_window(page: str, theme: str = "light") -> Iterator[MainWindow]:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    if QApplication.instance() is None:
        QApplication([]).setStyle("Fusion")
    window = MainWindow(theme, page)
    window.resize(1280, 720)
    window.show()
    with interactive(window):
        yield window
    window.close()


def settle(window: MainWindow) -> None:
    paint_when(lambda: window.jobs.is_idle)


def paint_when(is_ready: Callable[[], bool]) -> None:
    while not is_ready():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    _paint()


def _paint() -> None:
    """A scene hears of its changes in one turn of the loop, and is painted in the next."""
    for _ in range(3):
        QApplication.processEvents()


def _hovers(page: ComparePage) -> Iterator[float]:
    view = page.maps[0].rows[0]
    for patch in range(_MOVES, 2 * _MOVES):
        began = time.perf_counter()
        _mouse(view, QEvent.Type.MouseMove, view.to_widget(*view.centre_of(patch)), _NONE)
        _paint()
        yield time.perf_counter() - began
        assert page.compare.focus.hovered == patch
    page.compare.set_focus(hovered=None)


def _zooms(page: ComparePage) -> Iterator[float]:
    """Ten notches of the wheel in, ten out, and so on."""
    view, last = page.maps[0].rows[0], page.maps[2].rows[0]
    place, held = QPointF(view.rect().center()), (_NONE, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase)
    for move in range(_MOVES):
        began, before = time.perf_counter(), last.box.viewRect()
        turn = QPoint(0, -120 if move // 10 % 2 else 120)
        QApplication.sendEvent(view, QWheelEvent(place, view.mapToGlobal(place), QPoint(), turn, *held, False))
        _paint()
        yield time.perf_counter() - began
        assert last.box.viewRect() != before


def _drags(window: MainWindow, slot: Slot) -> Iterator[float]:
    """The nose's tip goes round a small circle, never to a place where it has been."""
    page, controller = window.page, window.controller
    subject = controller.pair.subject(slot)
    assert isinstance(page, PairPage) and subject and subject.face
    view = page.cards[slot].view
    nose = view.to_view(subject.face.array[2])
    _mouse(view, QEvent.Type.MouseButtonPress, nose, _LEFT)
    for angle in np.linspace(0, 6, _MOVES):
        began, before = time.perf_counter(), controller.comparison
        _mouse(view, QEvent.Type.MouseMove, nose + QPointF(np.cos(angle), np.sin(angle)) * 4, _LEFT)
        paint_when(lambda: controller.comparison is not before or window.jobs.is_idle)  # noqa: B023
        yield time.perf_counter() - began
        assert controller.comparison is not before
        assert getattr(controller.comparison, slot).face == getattr(controller.pair, slot).face
    _mouse(view, QEvent.Type.MouseButtonRelease, nose, _NONE)


def _mouse(widget: QWidget, kind: QEvent.Type, point: QPointF, held: Qt.MouseButton) -> None:
    changed = _NONE if kind == QEvent.Type.MouseMove else _LEFT
    event = QMouseEvent(kind, point, widget.mapToGlobal(point), changed, held, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(widget, event)


def _in_milliseconds(work: str, took: float, most: int) -> Row:
    return Row(work, f"{1000 * took:.1f} ms", f"at most {most} ms", 1000 * took <= most)


def measure(data: Path) -> Iterator[Row]:
    yield from launch(data)
    yield from pointer(data)
    yield from stall(data)
