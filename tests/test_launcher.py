import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from faceviz import launcher

_WITHOUT_A_CONSOLE = """
import os, pathlib, sys
from faceviz import launcher

def work(arguments):
    from faceviz.pools.tasks import run_tasks, working_with
    print("unseen")
    with working_with(2, None):
        workers = set(run_tasks([os.getpid] * 8, lambda fraction: None))
    pathlib.Path(arguments[0]).write_text(f"{os.getpid() in workers} {had} {os.environ['PYTHONFAULTHANDLER']!r}")
    return 0

had = [sys.stdout, sys.stderr]
launcher._open_window = work
sys.exit(launcher.main())
"""


@pytest.fixture
def launch(qapp, monkeypatch):
    """The exit status, and the text and details of each message box."""
    boxes = []

    def read(box):
        assert box.textFormat() == Qt.TextFormat.PlainText
        boxes.append((box.text(), box.detailedText()))

    monkeypatch.setattr(QMessageBox, "exec", read)
    monkeypatch.setenv("QT_QPA_PLATFORM", "minimal")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["faceviz-window", *arguments])
        return launcher.main(), boxes

    return run


@pytest.mark.parametrize(
    ("arguments", "words"), [(["<b>.faceviz"], "<b>.faceviz: there is no such file"), (["--page", "nine"], "'nine'")]
)
def test_bad_input_is_shown_without_a_traceback(launch, arguments, words):
    status, [(text, details)] = launch(*arguments)
    assert (status, details) == (2, "")
    assert words in text


def test_a_broken_installation_is_shown_with_its_traceback(launch, monkeypatch):
    monkeypatch.setitem(sys.modules, "faceviz.cli", None)
    status, [(text, details)] = launch()
    assert status == 1
    assert text.startswith("ModuleNotFoundError")
    assert details.startswith("Traceback")


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's dialog programs")
def test_without_qt_the_desktop_shows_the_message(launch, tmp_path, monkeypatch):
    dialog = tmp_path / "xmessage"
    dialog.write_text('#!/bin/sh\nprintf "%s" "$4" > "$0.txt"\n')
    dialog.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("faceviz.gui.shell.startup._loads", lambda library: library != "libEGL.so.1")
    assert launch() == (2, [])
    assert dialog.with_suffix(".txt").read_text().endswith("sudo apt install libegl1")


def test_no_box_waits_where_nobody_could_close_it(launch, monkeypatch, capsys):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    assert launch("--size", "huge") == (2, [])
    assert capsys.readouterr().err.startswith("Error: --size huge")


@pytest.mark.skipif(sys.platform == "win32", reason="closes the streams with a POSIX shell")
def test_workers_run_without_a_console(tmp_path):
    settings = {name: value for name, value in os.environ.items() if name != "PYTHONFAULTHANDLER"}
    command = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", sys.executable, "-c", _WITHOUT_A_CONSOLE, tmp_path / "seen"]
    subprocess.run(command, cwd=Path(__file__).parents[1], env=settings, check=True, timeout=120)
    assert (tmp_path / "seen").read_text() == "False [None, None] ''"
