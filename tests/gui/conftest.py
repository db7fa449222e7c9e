import threading
import warnings

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage, QMouseEvent
from PySide6.QtWidgets import QApplication

from faceviz.gui.pair.controller import PairController
from faceviz.gui.window import MainWindow
from faceviz.storage.photos import read_photo
from tests.gui.random_user.files import write_files

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton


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

    def open(self, *paths):
        self.controller.open_pair(lambda: [read_photo(path) for path in paths])
        self.wait()

    def do(self, action):
        assert action.isEnabled()
        action.trigger()
        self.wait()

    def scores(self):
        return {key: method.score for key, method in self.controller.comparison.scores.items()}

    def pixels(self, widget):
        image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)

    def colour_at(self, widget, point):
        return self.pixels(widget)[int(point.y()), int(point.x())]

    def patch_centre(self, panel, patch):
        return panel.patch_box(self.controller.comparison, patch).center()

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
