import threading
import warnings

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from faceviz.gui.pair.controller import PairController
from faceviz.gui.shell.window import MainWindow
from faceviz.storage.photos.photo import read_photo
from tests.gui.random_user.files import write_files

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton


def pixels_of(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


class User:
    """Hands and eyes on the real window."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.controller, self.commands = window.controller, window.commands

    @property
    def page(self):
        return self.window.page

    def wait(self):
        self.qtbot.waitUntil(lambda: self.window.jobs.is_idle, timeout=60_000)
        QApplication.processEvents()

    def settle(self):
        """Wait for the jobs, and then until no layout has anything left to move."""
        self.wait()
        before = None
        while before != (now := [part.geometry() for part in self.window.findChildren(QWidget)]):
            before = now
            for _ in range(3):
                QApplication.processEvents()

    def open(self, *paths):
        """A gallery, a probe and perhaps a second probe."""
        self.controller.open_pair(lambda: [read_photo(path) for path in paths])
        self.wait()

    def do(self, action):
        assert action.isEnabled()
        action.trigger()
        self.wait()

    def scores(self):
        return {key: method.score for key, method in self.controller.comparison.scores.items()}

    def pixels(self, widget):
        return pixels_of(widget)

    def colour_at(self, widget, point):
        return self.pixels(widget)[int(point.y()), int(point.x())]

    def show_details(self, all_methods=False):
        self.page.display.set(details=True)
        if all_methods:
            self.page.compare.set_view(all_methods=True)
        self.wait()

    def notices(self):
        return self.page.notices.toPlainText()

    def patch_centre(self, view, patch):
        """In the pixels of a face map."""
        return view.to_widget(*view.centre_of(patch))

    def face_map(self, number, row=0):
        return self.page.maps[number].rows[row]

    def press(self, key, modifiers=Qt.KeyboardModifier.NoModifier):
        """On whatever has the focus, so that shortcuts work too."""
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
        self.qtbot.keyClick(self.window.focusWidget() or self.window, key, modifiers)
        self.wait()

    def wheel(self, widget, point, notches):
        place, plain = (QPointF(point), widget.mapToGlobal(QPointF(point))), Qt.KeyboardModifier.NoModifier
        turn = QPoint(), QPoint(0, round(120 * notches)), NONE, plain, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(widget, QWheelEvent(*place, *turn))

    def double_click(self, widget, point):
        """By way of the window, which finds what lies under each of the two clicks."""
        place = widget.mapTo(self.window, QPointF(point)).toPoint()
        QTest.mouseDClick(self.window.windowHandle(), LEFT, Qt.KeyboardModifier.NoModifier, place)
        QTest.mouseMove(self.window.windowHandle(), QPoint(1, 1))
        self.wait()

    def hover(self, widget, point):
        self._mouse(widget, QEvent.Type.MouseMove, point, NONE, NONE)

    def drag(self, widget, start, end=None, modifiers=Qt.KeyboardModifier.NoModifier):
        """A click, if there is no end."""
        self._mouse(widget, QEvent.Type.MouseButtonPress, start, LEFT, LEFT, modifiers)
        for part in np.linspace(0.25, 1, 4) if end is not None else ():
            self._mouse(widget, QEvent.Type.MouseMove, start + (end - start) * float(part), NONE, LEFT, modifiers)
        self._mouse(widget, QEvent.Type.MouseButtonRelease, start if end is None else end, LEFT, NONE, modifiers)
        self.wait()

    def drop(self, widget, *urls):
        data = QMimeData()
        data.setUrls([url if isinstance(url, QUrl) else QUrl.fromLocalFile(url) for url in urls])
        point = widget.mapTo(self.page, widget.rect().center())
        rest = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
        # Its replacement is missing from the oldest PySide6 that we support.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            entering = QDragEnterEvent(point, *rest)
        QApplication.sendEvent(self.page, entering)
        QApplication.sendEvent(self.page, QDropEvent(QPointF(point), *rest))
        self.wait()

    def _mouse(self, widget, kind, point, button, buttons, modifiers=Qt.KeyboardModifier.NoModifier):
        point = QPointF(point)
        QApplication.sendEvent(widget, QMouseEvent(kind, point, widget.mapToGlobal(point), button, buttons, modifiers))


@pytest.fixture(autouse=True)
def _no_spreads(monkeypatch):
    """They take a dozen comparisons after every edit. A test that wants them turns them on."""
    monkeypatch.setattr(PairController, "measures_spreads", False)


@pytest.fixture(scope="session")
def users_files(tmp_path_factory, heads):
    return write_files(tmp_path_factory.mktemp("files"), heads)


@pytest.fixture
def user(qtbot, heads):
    """A new user, and so in the simple view."""
    window = MainWindow("light")
    qtbot.addWidget(window)
    window.resize(1280, 720)
    with qtbot.waitExposed(window):
        window.show()
    made = User(qtbot, window)
    made.open(heads.front, heads.turned)
    yield made
    window.close()
    assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("faceviz")]
