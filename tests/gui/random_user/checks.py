"""What must hold whenever the window has come to rest."""

import collections
import contextlib
import ctypes
import functools
import gc
import itertools
import operator
import threading
from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QObject, Qt, SignalInstance
from PySide6.QtGui import QImage, QPixmapCache
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QTextBrowser, QToolTip, QWidget

from faceviz.gui.pair.page import PairPage
from faceviz.gui.shell.window import MainWindow
from faceviz.gui.widgets.canvas import Canvas
from faceviz.gui.widgets.photo_view import PhotoView
from faceviz.storage.corrections import Correction
from tests.gui.random_user.moves import spin, wait_for_jobs

_HEAVY = ("Photo", "Comparison", "FaceSet", "Evaluation", "Outcome", "Gallery")
# Made once for the process: the two that feed joblib's pool.
_KEPT_THREADS = ("ExecutorManagerThread", "QueueFeederThread")
_MOST_GROWTH_MB, _MOST_NEW_ENTRIES = 8, 40


def check_no_fault(faults):
    assert not faults, "unexpected error:\n" + "\n".join(dict.fromkeys(fault.trace for fault in faults))


def check_screen(window):
    """What is on the screen is what a paint would give now, so no widget has missed an update."""
    QToolTip.hideText()
    spin()
    on_screen = _pixels(window.screen().grabWindow(window.winId()))
    _check_same("stale screen", window, on_screen, _pixels(window.grab()))


def check_against_a_new_window(window):
    """A window that is given the same choices, and computes and paints all from nothing, shows the same."""
    window.page.enlargement.restore()
    _look_away(window)
    assert wait_for_jobs(window)
    with _twin(window) as twin:
        ours, fresh = window.controller, twin.controller
        if isinstance(window.page, PairPage):
            assert _scores(ours) == pytest.approx(_scores(fresh)), "stale scores"
            assert ours.spreads == pytest.approx(fresh.spreads), "stale error bars"
            assert ours.comparison_error == fresh.comparison_error, "stale error"
        parts, fresh_parts = _parts(window.page), _parts(twin.page)
        names, fresh_names = _names(parts), _names(fresh_parts)
        assert names == fresh_names, f"stale layout on {window.page_key}: {names}, not {fresh_names}"
        for part, fresh_part in zip(parts, fresh_parts, strict=True):
            if isinstance(part, Canvas):
                fresh_part.setFixedSize(part.size())
                _check_same("stale picture", part, _pixels(part.grab()), _pixels(fresh_part.grab()))
            else:
                assert _words(part) == _words(fresh_part), f"stale words: {_words(part)!r}, not {_words(fresh_part)!r}"


def check_study(study):
    assert study.task == "", "stale task"
    for item in study.faces.items if study.faces else ():
        assert not item.digest or (item.correction or Correction()) == study.correction(item.digest), "stale correction"


def check_threads(before):
    """After the window has closed."""
    left = collections.Counter(thread.name for thread in threading.enumerate() if thread not in before)
    left -= collections.Counter(_KEPT_THREADS)
    assert not left, f"leaked threads: {left}"


@dataclass
class Weight:
    """What the program holds. `heap_mb` counts NumPy's and Qt's memory too, and is 0 without glibc."""

    qt_objects: collections.Counter
    values: collections.Counter
    heap_mb: float

    @classmethod
    def of(cls, window):
        spin()
        QPixmapCache.clear()
        for cache in [each for each in gc.get_objects() if type(each) is functools._lru_cache_wrapper]:
            # A cache with a bound is no leak, however long it takes to fill.
            if cache.__module__.startswith(("faceviz", "matplotlib")) and cache.cache_info().maxsize is not None:
                cache.cache_clear()
        gc.collect()
        spin()
        strays = [each for each in QApplication.topLevelWidgets() if each.parent() is None and each is not window]
        objects = [*window.findChildren(QObject), *(each for each in strays if each.objectName() != "qtooltip_label")]
        held = (type(each) for each in gc.get_objects())
        return cls(
            collections.Counter(each.metaObject().className() for each in objects),
            collections.Counter(kind.__name__ for kind in held if kind.__name__ in _HEAVY),
            _heap_bytes() / 2**20,
        )


def check_growth(weights):
    """A leak grows in every stretch of the run. What is made on first use grows in one or two."""
    stretches = list(itertools.pairwise(weights))
    objects = functools.reduce(operator.and_, (later.qt_objects - earlier.qt_objects for earlier, later in stretches))
    del objects["QAction"]  # The lists of models and of recent files grow, but only so far.
    actions = weights[-1].qt_objects["QAction"] - weights[0].qt_objects["QAction"]
    assert not objects and actions < _MOST_NEW_ENTRIES, f"leaked widgets: {objects}, and {actions} actions"
    values = functools.reduce(operator.and_, (later.values - earlier.values for earlier, later in stretches))
    assert not values, f"growing memory: {values}"
    growth = [round(later.heap_mb - earlier.heap_mb, 1) for earlier, later in stretches]
    assert min(growth) < _MOST_GROWTH_MB, f"growing memory: {growth} MB"


class _Mallinfo(ctypes.Structure):
    _fields_ = tuple((f"field{number}", ctypes.c_size_t) for number in range(10))


def _heap_bytes():
    """In use, unlike the resident size, which also counts what was freed but not given back."""
    try:
        mallinfo = ctypes.CDLL(None).mallinfo2
    except (AttributeError, OSError, TypeError):
        return 0
    mallinfo.restype = _Mallinfo
    info = mallinfo()
    return info.field4 + info.field7  # hblkhd and uordblks


@contextlib.contextmanager
def _twin(window):
    theme = next(name for name, choice in window.themes.items() if choice.isChecked())
    key, twin = window.page_key, MainWindow(theme, window.page_key)
    try:
        twin.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        twin.resize(window.size())
        twin.choose_theme(theme)
        if isinstance(window.page, PairPage):
            twin.controller.start_from(window.controller.pair)
            twin.controller.mapped_method = window.controller.mapped_method
            twin.controller.error = window.controller.error
            twin.controller.changed.emit()
        elif key == "study":
            for name in (
                "study",
                "faces",
                "evaluation",
                "summary",
                "runs",
                "training",
                "curves",
                "error",
                "_model_replaced",
            ):
                setattr(twin.study, name, getattr(window.study, name))
            twin.controller.history = window.controller.history
            twin.study.changed.emit()
            twin.study.curves_changed.emit()
        elif key == "search":
            twin.controller.start_from(window.controller.pair)
            twin.controller.error = window.controller.error
            for name, value in vars(window.search).items():
                if name not in ("pair", "jobs") and not isinstance(value, SignalInstance):
                    setattr(twin.search, name, value)
        else:
            twin.controller.start_from(window.controller.pair)
            twin.controller.error = window.controller.error
            twin.page.controller.came_from = window.page.controller.came_from
            twin.page.controller._work = dict(window.page.controller._work)
        twin.restore_view(key, window.page.view_state())
        if key == "learn":
            twin.page.controller.go_to(window.page.controller.lesson, window.page.controller.place)
        twin.show()
        twin.setFixedSize(window.size())
        for bar in ("header", "fault_bar"):
            getattr(twin, bar).setVisible(getattr(window, bar).isVisible())
        twin.menuBar().setMaximumHeight(window.menuBar().maximumHeight())
        assert wait_for_jobs(twin)
        _copy_unsaved_choices(window, twin)
        assert wait_for_jobs(twin)
        yield twin
    finally:
        twin.close()
        twin.deleteLater()
        spin()


def _copy_unsaved_choices(window, twin):
    """Those that a workspace does not keep."""
    page, fresh = window.page, twin.page
    if isinstance(page, PairPage):
        fresh.display.zoom.look_at(page.display.zoom.window)
    if window.page_key == "compare":
        fresh.compare.set_focus(hovered=page.compare.focus.hovered, hovered_row=page.compare.focus.hovered_row)
    elif window.page_key == "joint-bayes":
        fresh.state.choose_source(page.state.source)
        fresh.maps._pointed_side = page.maps._pointed_side
        fresh.pick_cell(page.cell)
    elif window.page_key == "study":
        fresh.results.state.selection = page.results.state.selection
        fresh.results.state._rank()
    elif window.page_key == "search":
        fresh.matches.turn_page(page.matches.first // len(page.matches.tiles))
        fresh.matches.choose(page.matches.current)
    elif window.page_key == "learn":
        fresh.outline.commands.toggle.setChecked(page.outline.commands.toggle.isChecked())
        fresh.outline.status.setText(page.outline.status.text())
        fresh.controller.error = page.controller.error
        fresh.controller.changed.emit()


def _look_away(window):
    if focus := QApplication.focusWidget():
        focus.clearFocus()
    for part in (*window.page.findChildren(Canvas), *window.page.findChildren(QAbstractButton)):
        QApplication.sendEvent(part, QEvent(QEvent.Type.Leave))


def _parts(page):
    """A photo's zoom and the Data step's selection are the widgets' own, so only the screen's check covers them."""
    data = getattr(page, "data", None)
    return sorted(
        (
            part
            for part in page.findChildren(QWidget)
            if isinstance(part, Canvas | QLabel | QTextBrowser)
            and part.isVisible()
            and not (isinstance(part, PhotoView) or part.findChild(PhotoView))
            and not (data and data.isAncestorOf(part))
        ),
        key=lambda part: (type(part).__name__, part.accessibleName()),  # Rows are made in the order of need.
    )


def _names(parts):
    return [type(part).__name__ for part in parts]


def _words(part):
    return part.text() if isinstance(part, QLabel) else part.toPlainText()


def _scores(controller):
    return {key: each.score for key, each in controller.comparison.scores.items()} if controller.comparison else {}


def _pixels(pixmap):
    image = pixmap.toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    if image.isNull():
        return np.zeros((0, 0, 3), int)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def _check_same(fault, widget, shown, fresh):
    """Both pictures are saved in the test's folder. Qt smooths the outermost line of an image differently from paint
    to paint, so a difference that is only one pixel thick does not count.
    """
    assert shown.shape == fresh.shape, f"{fault}: {type(widget).__name__} has the wrong size"
    differs = np.abs(shown - fresh).max(axis=2, initial=0) > 24
    ys, xs = np.nonzero(differs[:-1, :-1] & differs[1:, :-1] & differs[:-1, 1:])
    if len(xs) > 2:
        Image.fromarray(np.vstack([shown, fresh]).astype(np.uint8)).save("shown above fresh.png")
        inner = widget.childAt(int(xs[len(xs) // 2]), int(ys[len(xs) // 2])) or widget
        where = f"x {xs.min()} to {xs.max()}, y {ys.min()} to {ys.max()}"
        raise AssertionError(f"{fault}: {len(xs)} pixels of {type(inner).__name__} {inner.accessibleName()!r}, {where}")
