"""Thousands of random moves while jobs run, and proof that each check would notice its fault.

The default run repeats itself exactly, since its dice also say when jobs end. FACEVIZ_RANDOM_USER=SEED:MOVES, or
several with commas between, makes it a stress test that races real threads. A failure prints the moves that led to it.
"""

import copy
import gc
import importlib
import itertools
import os
import threading
import time

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLabel

from faceviz.figures.theme import THEMES
from faceviz.gui import faults, jobs
from faceviz.gui.page_registry import PAGES
from faceviz.gui.shell.window import MainWindow
from faceviz.workflows import example_set
from tests.gui.random_user import checks
from tests.gui.random_user.moves import SMALL, HeldPool, RandomUser, spin, wait_for_jobs

RUNS = [tuple(map(int, run.split(":"))) for run in os.environ.get("FACEVIZ_RANDOM_USER", "0:800").split(",")]
# The short run must fit into CI. A run that was asked for races, checks more often, and waits for slow work too.
IS_THOROUGH = "FACEVIZ_RANDOM_USER" in os.environ
MOVES_BETWEEN_CHECKS, PAINTED_SHARE = (100, 0.3) if IS_THOROUGH else (300, 0.06)

pytestmark = pytest.mark.qt_no_exception_capture  # The product's own hooks catch them.


class Session:
    def __init__(self, files, folder, seed, monkeypatch):
        self.threads, self.faults = threading.enumerate(), []
        faults.listeners.append(self.faults.append)
        self.window = window = MainWindow("light")
        window.resize(1280, 720)
        window.show()
        self.user = RandomUser(window, files, folder, seed, IS_THOROUGH, monkeypatch)
        window.controller.open_example(genuine=True)
        self.rest()

    def rest(self):
        self.user.screen.hold(False)
        if learn := self.window.pages.get("learn"):
            learn.controller.stop()
        assert wait_for_jobs(self.window), "a job never ended"
        self.user.close_dialogs()
        assert wait_for_jobs(self.window), "a job never ended"
        gc.collect(1)

    def check(self):
        self.rest()
        checks.check_no_fault(self.faults)
        checks.check_screen(self.window)
        checks.check_study(self.window.study)
        checks.check_against_a_new_window(self.window)
        checks.check_no_fault(self.faults)

    def tour(self):
        """Each long job once, which also loads what is loaded on first use, before memory is weighed."""
        window, study = self.window, self.window.study
        for module in ("requests", "faceviz.learn.printing.export"):
            importlib.import_module(module)
        for theme, key in itertools.product(reversed(THEMES), reversed(PAGES)):
            window.choose_theme(theme)
            window.show_page(key)
            self.rest()
        window.page.figure_writer()(self.user.folder / "first.pdf")
        window.show_page("study")
        study.set_settings(SMALL)
        self.user.drop([self.user.files.tiny])
        for start in (window.page.training.train, window.page.bar.evaluate):
            self.rest()
            start.trigger()
        self.rest()
        assert study.training and study.summary, study.error

    def weigh(self):
        """In the same state each time: a new workspace, on the Compare page."""
        window, self.user.answer = self.window, ("Don't save", "Stop it")
        self.rest()
        if window.presentation.is_on:
            window.presentation.toggle.trigger()
        window.showNormal()
        window.resize(1280, 720)
        window.choose_theme(next(iter(THEMES)))
        window.show_page("compare")
        window.workspace_actions.new.trigger()
        QApplication.clipboard().clear()
        self.visit_every_panel()
        # A cancelled job may still be running, and holding its arrays. These queue behind it.
        for number, kind in enumerate(({}, {"on_progress": print}, {"is_extra": True})):
            window.jobs.submit(f"last {number}", lambda _: None, bool, print, **kind)
        self.rest()
        self.user.answer = None
        return checks.Weight.of(window)

    def visit_every_panel(self):
        """A hidden panel keeps what it showed last, and some of its parts are made on first use."""
        window = self.window
        window.show_page("search")
        self.rest()
        window.controller.open_contrast("stranger")
        for key, tabs in (("joint-bayes", "tabs"), ("compare", "topics")):
            window.show_page(key)
            window.page.display.set(details=False)
            for tab in getattr(window.page.commands, tabs).values():
                self.rest()
                tab.trigger()
            self.rest()
        window.workspace_actions.new.trigger()

    def close(self):
        if self.window:
            self.user.put_files_back()
            self.window.close()
            self.window.deleteLater()
            self.window = None
            spin()
            faults.listeners.remove(self.faults.append)


@pytest.fixture
def start(qapp, users_files, heads, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(example_set, "EXAMPLE_PEOPLE", 2)
    server.serve_london(lambda _, yaw: (heads.turned if yaw else heads.front).read_bytes(), ["003", "006"])
    if not IS_THOROUGH:
        monkeypatch.setattr(jobs, "thread_pool", HeldPool)
    blinking, sessions = qapp.cursorFlashTime(), []

    def new_session(seed=0, folder=tmp_path):
        sessions.append(Session(users_files, folder, seed, monkeypatch))
        return sessions[-1]

    qapp.setCursorFlashTime(0)
    gc.disable()  # As in the program: a collection on a worker thread could finalise a QObject there.
    with faults.catching():
        yield new_session
        for session in sessions:
            session.close()
    gc.enable()
    qapp.setCursorFlashTime(blinking)


@pytest.mark.parametrize(("seed", "moves"), RUNS)
def test_a_random_user_breaks_nothing(start, seed, moves, monkeypatch):
    session = start(seed)
    window, user, weights = session.window, session.user, []
    session.tour()
    weights.append(session.weigh())
    try:
        for number in range(1, moves + 1):
            user.move(PAINTED_SHARE)
            checks.check_no_fault(session.faults)
            if (moves - number) % MOVES_BETWEEN_CHECKS == 0:
                session.check()
                # Error bars keep a job waiting after every edit, which is slow, so they are seldom on.
                monkeypatch.setattr(
                    type(window.controller), "measures_spreads", IS_THOROUGH and user.random.random() < 0.3
                )
                window.controller._rescore(is_drag=False)
            if number in (moves // 3, 2 * moves // 3, moves):
                weights.append(session.weigh())
    except Exception:
        print(f"Move {number} of seed {seed}, after:", *user.latest, sep="\n")
        raise
    print(dict(user.done), [f"{weight.heap_mb:.0f} MB" for weight in weights])
    checks.check_growth(weights)
    assert min(user.done[f"on {key}"] for key in PAGES) > moves / 20 and user.done["while busy"] > moves / 10
    session.close()
    checks.check_threads(session.threads)
    checks.check_no_fault(session.faults)


@pytest.mark.skipif(IS_THOROUGH, reason="a race does not repeat")
def test_the_default_run_repeats_itself_however_slow_the_machine(start, tmp_path, monkeypatch):
    trails = []
    for name, delay in (("one", 0), ("two", 0.02)):
        (tmp_path / name).mkdir()
        monkeypatch.setenv("FACEVIZ_HOME", str(tmp_path / name / "home"))
        session, trail = start(1, tmp_path / name), []
        for _ in range(100):
            session.user.move(0)
            time.sleep(delay)
            trail.append((session.window.page_key, session.window.jobs.is_idle, hash(session.user.random.getstate())))
        session.close()
        trails.append(trail)
    assert trails[0] == trails[1]
    assert {is_idle for _, is_idle, _ in trails[0]} == {True, False}


def test_each_check_notices_its_fault(start):
    session = start()
    window, controller, hoard = session.window, session.window.controller, []
    session.check()

    def notices(fault, check, *arguments):
        with pytest.raises(AssertionError, match=fault):
            check(*arguments)

    QTimer.singleShot(0, lambda: 1 / 0)
    session.rest()
    notices("ZeroDivisionError", checks.check_no_fault, session.faults)

    window.page.maps[0].theme = THEMES["dark"]  # Changed, and not told to paint.
    notices("stale screen", checks.check_screen, window)
    window.page.maps[0].update()  # Painted, but from something out of date.
    checks.check_screen(window)
    notices("stale picture", checks.check_against_a_new_window, window)
    controller.history.push(controller.pair.swapped(), None)  # Edited, and not scored again.
    notices("stale scores", checks.check_against_a_new_window, window)

    for fault, leak in (
        ("leaked widgets", lambda: QLabel(window)),
        ("growing memory: .*Comparison", lambda: hoard.append(copy.copy(controller.comparison))),
        ("growing memory: .*MB", lambda: hoard.append(np.ones(2**21))),
    ):
        weights = [(leak(), checks.Weight.of(window))[1] for _ in range(2)]
        if weights[0].heap_mb or "MB" not in fault:
            notices(fault, checks.check_growth, weights)

    ended = threading.Event()
    threading.Thread(target=ended.wait, name="forgotten", daemon=True).start()
    session.close()
    notices("leaked threads: .*forgotten", checks.check_threads, session.threads)
    ended.set()
