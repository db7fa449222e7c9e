"""What differs between systems, tried through the real program. `.ci/wine` runs these with Windows Python too."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image

from faceviz.console import as_a_shell_would_expand
from faceviz.gui import app
from faceviz.gui.page_registry import PAGES

COMMAND = [sys.executable, "-m", "faceviz"]
# Nobody may write there, not even the superuser. Wine shows Linux's folders as drive Z.
PROC = "Z:/proc" if os.name == "nt" else "/proc"
on_windows = pytest.mark.skipif(os.name != "nt", reason="needs Windows")


def run(*arguments, **variables):
    """The exit status, the output and the errors. A hang fails."""
    done = subprocess.run([*COMMAND, *arguments], capture_output=True, env=os.environ | variables, timeout=240)
    return done.returncode, done.stdout.decode("utf-8"), done.stderr.decode("utf-8")


@pytest.fixture(autouse=True)
def _at_the_desk(heads, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for source, name in ((heads.front, "face[1].png"), (heads.other, "face1.png"), (heads.turned, "turned.png")):
        shutil.copy(source, name)
    Path("scores.csv").write_text("label,score\n" + "".join(f"{n % 2},{n % 2 + n / 7}\n" for n in range(20)))


def test_a_pipe_gets_utf_8_and_brackets_are_part_of_a_name():
    status, out, _ = run("compare", "face[1].png", "turned.png", LC_ALL="C", PYTHONCOERCECLOCALE="0", PYTHONUTF8="0")
    assert status == 0 and "face[1].png" in out and "°" in out and "δ" in out


def test_wildcards_are_expanded_as_a_shell_would():
    assert as_a_shell_would_expand(["face[1].png", "face*.png", "no*.png", "~/a"]) == [
        *("face[1].png", "face1.png", "face[1].png", "no*.png"),
        os.path.expanduser("~/a"),  # noqa: PTH111
    ]


def test_a_closed_pipe_ends_the_command_without_a_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "evaluate", "scores", "scores.csv"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert b"Traceback" not in done.stderr and b"Error" not in done.stderr and b"Exception" not in done.stderr


@pytest.mark.skipif(not Path(PROC, "self").exists(), reason="needs /proc")
@pytest.mark.parametrize("command", [f"evaluate scores scores.csv --report {PROC}/out", "data get detector"])
def test_a_folder_that_cannot_be_written_is_refused_at_once(faceviz_command, server, monkeypatch, command):
    server.serve_detector(b"a detector")
    monkeypatch.setenv("FACEVIZ_HOME", f"{PROC}/home")
    done = faceviz_command(*command.split())
    assert done.status == 2 and "cannot be written" in done.err and not server.requests


@on_windows
def test_a_file_that_another_program_has_open_leaves_the_report_whole():
    report = "evaluate", "scores", "scores.csv", "--report", "out"
    assert run(*report)[0] == 0
    before = {path: path.read_bytes() for path in Path("out").rglob("*.*")}
    Path("scores.csv").write_text(Path("scores.csv").read_text() + "1,-5\n")
    with Path("out/table.tex").open():
        status, _, errors = run(*report)
    assert status == 2 and "table.tex: cannot be written" in errors
    assert {path: path.read_bytes() for path in Path("out").rglob("*.*")} == before


def test_a_users_matplotlibrc_does_not_reach_a_figure():
    Path("matplotlibrc").write_text("text.usetex: True\nfigure.facecolor: red\nsavefig.facecolor: red\n")
    assert run("compare", "face[1].png", "turned.png", "--figure", "why.png")[0] == 0
    assert Image.open("why.png").convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_help_shows_no_value_beside_a_flag(faceviz_command):
    out = faceviz_command("compare", "--help").out
    assert "--json" in out and "bool" not in out.lower()


@on_windows
def test_workers_search_a_gallery():
    assert run("data", "render", "heads", "--people", "2")[0] == 0
    status, out, errors = run("search", "heads", "face1.png", "--jobs", "2", "--json")
    assert status == 0, errors
    assert len(json.loads(out)[0]["matches"]) == 2


@on_windows
@pytest.mark.parametrize("page", PAGES)
def test_each_page_opens(page):
    status, _, errors = run("open", "face[1].png", "turned.png", "--page", page, "--screenshot", "page.png")
    assert status == 0, errors
    assert len(np.unique(np.asarray(Image.open("page.png").convert("L")))) > 100


@pytest.mark.parametrize(
    ("counts", "limits", "collected"),
    [((5, 0, 0), (2000, 10, 0), []), ((2001, 0, 1), (2000, 10, 0), [1]), ((701, 11, 11), (700, 10, 10), [2])],
)
def test_garbage_is_collected_only_when_python_would(monkeypatch, counts, limits, collected):
    """Python 3.14.0 has no third threshold."""
    done = []
    monkeypatch.setattr(app, "gc", Mock(get_count=lambda: counts, get_threshold=lambda: limits, collect=done.append))
    app._collect_garbage()
    assert done == collected
