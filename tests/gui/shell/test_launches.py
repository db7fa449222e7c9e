"""Real processes, started and ended in a row, on every page and in every way. FACEVIZ_LAUNCHES=50 runs that many."""

import contextlib
import itertools
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from faceviz.gui.page_registry import PAGES

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs process groups and SIGINT")

ROOT = Path(__file__).resolve().parents[3]
HOWS = ("close", "quit", "interrupt")
FIRST = [
    ("compare", "busy", "close"),
    ("joint-bayes", "idle", "quit"),
    ("study", "training", "close"),
    ("learn", "busy", "interrupt"),
    ("compare", "starting", "interrupt"),
    ("study", "busy", "interrupt"),
]
ALL = [
    *itertools.product(PAGES, ("busy", "idle"), HOWS),
    *itertools.product(["study"], ("training", "evaluating"), HOWS),
    *itertools.product(PAGES, ["starting"], ["interrupt"]),
]
PLANS = itertools.cycle(dict.fromkeys([*FIRST, *ALL]))
LAUNCHES = list(enumerate(itertools.islice(PLANS, int(os.environ.get("FACEVIZ_LAUNCHES", len(FIRST))))))


def wait_until(is_true, what, seconds=180):
    deadline = time.monotonic() + seconds
    while not is_true():
        assert time.monotonic() < deadline, what
        time.sleep(0.005)


def is_gone(group):
    """By /proc, where there is one. Zombies do not count, since a container may have no process that reaps them."""
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _, its_group = path.read_text().rpartition(")")[2].split()[:3]
            if its_group == str(group) and state != "Z":
                return False
    return True


@pytest.mark.parametrize(("number", "plan"), LAUNCHES, ids=[f"{number}-{'-'.join(plan)}" for number, plan in LAUNCHES])
def test_the_window_starts_and_ends_cleanly(number, plan, users_files, heads, tmp_path):
    (page, when, how), note, log = plan, tmp_path / "note", tmp_path / "log"
    photos = [heads.front, heads.turned] if number % 2 else []
    command = [sys.executable, "-m", "tests.gui.launched", note, when, how, "open", *photos, "--page", page]
    if number % 5 == 2:  # As under a windowed launcher, sys.stdout and sys.stderr are then None.
        command = ["sh", "-c", 'exec "$@" >&- 2>&-', "sh", *command]
    environment = {
        **os.environ,
        "LAUNCHED_SET": str(users_files.tiny),
        "PYTHONFAULTHANDLER": "" if number % 5 == 2 else "1",
    }
    with log.open("w") as output:
        process = subprocess.Popen(
            command, stdout=output, stderr=output, env=environment, cwd=ROOT, start_new_session=True
        )
    try:
        wait_until(lambda: note.exists() or process.poll() is not None, "the moment never came")
        if how == "interrupt":
            time.sleep(random.Random(number).uniform(0, 0.3))
            os.killpg(process.pid, signal.SIGINT)  # A terminal sends it to the workers as well.
        status = process.wait(180)
        wait_until(lambda: is_gone(process.pid), "a worker outlived the window", 20)
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    said = [line for line in log.read_text().splitlines() if not line.startswith("This plugin does not support")]
    moment, ending = when if when in ("idle", "starting") else "busy", 130 if how == "interrupt" else 0
    assert (note.exists() and note.read_text(), status, "\n".join(said)) == (moment, ending, "")
