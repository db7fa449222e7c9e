"""A full disk, and processes that are killed."""

import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from faceviz.errors import InputError
from faceviz.figures.charts.saving import saved_figure
from faceviz.pools.tasks import run_tasks, working_with

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="fills the disk and kills as Linux does")

KILLED_AT_WORK = """
import os, signal
from faceviz.pools.tasks import run_tasks, working_with
with working_with(2, None):
    for pid in run_tasks([os.getpid] * 6, lambda _: None):
        print(pid, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_full_disk_under_standard_output_gives_one_message():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([sys.executable, "-m", "faceviz", "--version"], stdout=full, stderr=subprocess.PIPE)
    (line,) = done.stderr.decode().splitlines()
    assert (done.returncode, "standard output: cannot be written (No space left" in line) == (2, True)


@pytest.mark.parametrize("room", [100, 3000, 6000])
def test_a_full_disk_under_a_pdf_gives_one_message_and_keeps_the_earlier_file(tmp_path, room):
    import resource

    (tmp_path / "a.pdf").write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(InputError, match=r"a\.pdf: cannot be written"):
        try:
            with saved_figure(tmp_path / "a.pdf", (3, 3)) as figure:
                figure.subplots().plot([(n * n) % 101 for n in range(5000)])
                resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_killed_worker_gives_one_message_that_suggests_fewer_jobs():
    with working_with(2, None), pytest.raises(InputError, match="fewer jobs"):
        list(run_tasks([partial(signal.raise_signal, signal.SIGKILL)] * 6, lambda _: None))


def test_a_killed_parent_leaves_no_worker():
    """The workers hold the parent's output, which therefore ends only when they do."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    parent = subprocess.Popen([sys.executable, "-c", KILLED_AT_WORK], start_new_session=True, **pipes)
    try:
        out, _ = parent.communicate(timeout=60)
    except subprocess.TimeoutExpired:
        os.killpg(parent.pid, signal.SIGKILL)
        raise
    assert (parent.returncode, int(out) != parent.pid) == (-signal.SIGKILL, True)
