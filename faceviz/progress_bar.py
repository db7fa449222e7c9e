"""Showing progress on a terminal or in a notebook, and nowhere else."""

import contextlib
import math
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager

from faceviz.progress import Progress

_SECONDS_BETWEEN_UPDATES = 0.25


def progress_bar() -> AbstractContextManager[Progress]:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        return _in_notebook()
    if sys.stderr and sys.stderr.isatty():
        return _on_terminal()
    return contextlib.nullcontext(lambda doing, fraction: None)


@contextlib.contextmanager
def _on_terminal() -> Iterator[Progress]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1.0)
        yield lambda doing, fraction: bar.update(task, description=escape(doing), completed=fraction)


@contextlib.contextmanager
def _in_notebook() -> Iterator[Progress]:
    """One output is replaced as the work goes, since Rich's own live display would need ipywidgets."""
    from IPython.display import display
    from rich.markup import escape
    from rich.progress import Progress as Bar

    bar, blank, shown_at = Bar(), {"text/plain": ""}, -math.inf
    task, output = bar.add_task("", total=1.0), display(blank, raw=True, display_id=True)

    def show(doing: str, fraction: float) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at >= _SECONDS_BETWEEN_UPDATES:
            shown_at = time.monotonic()
            bar.update(task, description=escape(doing), completed=fraction)
            output.update(bar.make_tasks_table(bar.tasks))

    try:
        yield show
    finally:
        output.update(blank, raw=True)
