import socket

import pytest

from faceviz.gui.shell.window import MainWindow
from tests.gui.conftest import User

pytest.register_assert_rewrite("tests.learn.claims", "tests.learn.player")


@pytest.fixture
def student(qtbot, monkeypatch):
    """At a 1280x720 projector, with no network."""

    def refuse(*arguments):
        raise AssertionError("A lesson tried to open a connection.")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    window = MainWindow("projector", "learn")
    qtbot.addWidget(window)
    window.resize(1280, 720)
    with qtbot.waitExposed(window):
        window.show()
    yield User(qtbot, window)
    window.close()
