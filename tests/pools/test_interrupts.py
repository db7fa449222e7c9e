import os
import subprocess
import sys

import pytest

# Ctrl-C, as a terminal sends it, while the second worker is starting. The program has a process group of its own.
SITE = """
import os, signal, sys
if "LokyProcess-2" in sys.orig_argv:
    os.killpg(0, signal.SIGINT)
"""
PROGRAM = """
import faulthandler, functools, signal, sys, time
from faceviz.pools.tasks import run_tasks, working_with
faulthandler.dump_traceback_later(50, exit=True)  # A hang says where it is.
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job starts with Ctrl-C ignored.
try:
    with working_with(2, None):
        list(run_tasks([functools.partial(time.sleep, 100)] * 6, lambda _: None))
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs process groups and SIGINT")
def test_ctrl_c_while_workers_start_prints_nothing_and_leaves_none(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SITE)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    # The output ends only when every worker has.
    run = subprocess.run(
        [sys.executable, "-c", PROGRAM], env=environment, capture_output=True, start_new_session=True, timeout=60
    )
    assert (run.returncode, run.stdout, run.stderr) == (130, b"", b""), run.stderr.decode()
