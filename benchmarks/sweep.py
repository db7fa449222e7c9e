"""A five-value sweep of relevance on London, against one run. Each starts from an empty cache."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Row, seconds


def measure(data: Path) -> Iterator[Row]:
    def cold(*flags: str) -> float:
        command = [sys.executable, "-m", "faceviz", "evaluate", "pose", str(data / "london"), *flags]
        with tempfile.TemporaryDirectory() as home:
            environment = os.environ | {"FACEVIZ_HOME": home}
            return seconds(lambda: subprocess.run(command, env=environment, check=True, capture_output=True))

    one, five = cold(), cold("--sweep", "relevance=2,4,8,16,32")
    measured = f"{five / one:.2f}x its time ({five:.0f} s, {one:.0f} s)"
    yield Row("Five values of relevance on London, against one run, both cold", measured, "at most 2x", five <= 2 * one)
