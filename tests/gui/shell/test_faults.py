"""An unexpected error is told on any page, with details to copy, and costs no work."""

import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QPushButton

import faceviz
from faceviz.errors import InputError
from faceviz.gui import faults
from faceviz.gui.page_registry import PAGES


def fail(*_):
    raise KeyError("<b>planted")


def settle(user):
    """Wait in a real event loop, since PySide6 6.8's processEvents raises a fault at its caller."""
    loop, calm = QEventLoop(), []

    def look():
        calm[:] = [*calm, True] if user.window.jobs.is_idle else []
        if len(calm) > 2:
            loop.quit()

    (timer := QTimer(loop)).timeout.connect(look)
    timer.start(0)
    loop.exec()
    timer.stop()


def in_a_job(user):
    user.window.jobs.submit("planted", fail, print, user.controller.report)


def after_a_job(user):
    user.window.jobs.submit("planted", lambda _: None, fail, print)


def in_a_slot(user):
    QTimer.singleShot(0, fail)


def in_a_thread(user):
    thread = threading.Thread(target=fail)
    thread.start()
    thread.join()


@pytest.mark.parametrize(
    ("plant", "page"),
    list(zip((in_a_job, after_a_job, in_a_slot, in_a_thread, in_a_job), reversed(PAGES), strict=True)),
)
def test_a_fault_is_told_with_details_and_the_work_is_kept(user, plant, page, monkeypatch):
    user.controller.set_yaw("probe", 12, None)
    user.window.show_page(page)
    settle(user)
    bar, pair, scores = user.window.fault_bar, user.controller.pair, user.scores()
    assert not bar.isVisible() and not bar.copy.isEnabled()
    with monkeypatch.context() as windowed, faults.catching():
        windowed.setattr(sys, "stderr", None)
        windowed.setattr(sys, "stdout", None)
        plant(user)
        settle(user)
    assert bar.isVisible() and bar.summary.text() == "KeyError: '<b>planted'"
    user.do(bar.dismiss)
    assert not bar.isVisible()
    assert bar.copy in user.window.menuBar().actions()[-1].menu().actions()
    user.do(bar.copy)
    copied = QApplication.clipboard().text()
    for part in (f"faceviz {faceviz.__version__}", f"numpy {np.__version__}", "PySide6 6.", "Python 3.", "in fail"):
        assert part in copied
    assert (user.controller.pair, user.scores()) == (pair, scores)
    user.controller.step_history(-1)
    assert user.controller.pair.probe.face.yaw != 12


def test_a_paint_event_that_always_fails_is_told_once_and_does_not_loop(user, monkeypatch, capsys):
    bar, panel, attempts = user.window.fault_bar, user.page.answer, []
    monkeypatch.setattr(panel, "draw", lambda _: (attempts.append(1), fail()))
    with faults.catching():
        for _ in range(5):
            panel.update()
            settle(user)
        settled = len(attempts)
        settle(user)
        assert bar.isVisible() and len(attempts) == settled >= 5
        assert not user.window.findChildren(QDialog)
        bar.dismiss.trigger()
        panel.update()
        settle(user)
        assert not bar.isVisible() and len(attempts) > settled
        monkeypatch.undo()
    assert bar.details.count("KeyError: ") == capsys.readouterr().err.count("KeyError: ") == 1


def test_a_command_that_fails_again_is_told_again_in_one_dialog(user):
    bar = user.window.fault_bar
    for _ in range(2):
        in_a_job(user)
        settle(user)
        assert bar.isVisible()
        user.do(bar.show_details)
        user.do(bar.dismiss)
    (dialog,) = user.window.findChildren(QDialog)
    QApplication.clipboard().clear()
    next(button for button in dialog.findChildren(QPushButton) if button.text() == "Copy").click()
    assert QApplication.clipboard().text() == dialog.findChild(QPlainTextEdit).toPlainText() == bar.details


def test_bad_input_is_no_fault(user):
    user.controller.report(InputError("a.png: is empty."))
    settle(user)
    assert not user.window.fault_bar.isVisible() and user.window.fault_bar.error == ""


def test_the_details_leave_out_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    details = faults.write_up([faults.record(ValueError(str(tmp_path / "a.png")))])
    assert "ValueError: ~" in details and str(tmp_path) not in details
