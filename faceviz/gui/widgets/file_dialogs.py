"""Asking for files: what to open, where to save, and whether files that are in the way may be replaced."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QFileDialog, QWidget

from faceviz.gui.jobs import Jobs
from faceviz.gui.widgets.dialogs import Role, ask
from faceviz.progress import Progress
from faceviz.storage.outputs import WouldReplaceError, given_up
from faceviz.storage.tables.cells import some

Result = TypeVar("Result")

# Where the user last chose something. The next dialog opens there.
_last_folder = Path()


def ask_for_file(parent: QWidget, title: str, filters: str = "All files (*)", start: Path | None = None) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(start or _last_folder), filters)
    return _remembered(name)


def ask_for_files(parent: QWidget, title: str, filters: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(_last_folder), filters)
    return [path for name in names if (path := _remembered(name))]


def ask_for_folder(parent: QWidget, title: str, start: Path | None = None) -> Path | None:
    return _remembered(QFileDialog.getExistingDirectory(parent, title, str(start or _last_folder)))


def ask_where_to_save(parent: QWidget, title: str, suggestion: Path, filters: Mapping[str, str]) -> Path | None:
    """Ask for a path to write. `filters` maps choices to suffixes; one is always added, so no photo is overwritten."""
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(_last_folder / suggestion), ";;".join(filters))
    if not name or name.lower().endswith(tuple(filters.values())):
        return _remembered(name)
    _remembered(name)
    path = Path(name + filters.get(chosen, next(iter(filters.values()))))
    # The dialog asked about the bare name only.
    return path if not path.exists() or may_replace(parent, [path], "It exists already.") else None


def may_replace(parent: QWidget, paths: Sequence[Path], why: str) -> bool:
    question = f"Replace {some([path.name for path in paths], 8)} in {paths[0].parent}?"
    return ask(parent, question, why, {"Cancel": Role.RejectRole, "Replace": Role.DestructiveRole}) == "Replace"


def submit_export(
    parent: QWidget,
    jobs: Jobs,
    channel: str,
    work: Callable[[Progress], Result],
    on_done: Callable[[Result], object],
    on_error: Callable[[Exception], object],
    on_progress: Progress | None = None,
    on_cancel: Callable[[], object] = lambda: None,
) -> None:
    """Start a job that writes files. If it would replace files that it did not write, ask the user and retry."""

    def start(replaceable: Sequence[Path]) -> None:
        def run(progress: Progress) -> Result:
            with given_up(replaceable):
                return work(progress)

        def failed(error: Exception) -> None:
            if not isinstance(error, WouldReplaceError):
                on_error(error)
            elif may_replace(parent, error.paths, "What is there was edited, or was written by something else."):
                start([*replaceable, *error.paths])
            else:
                on_cancel()

        jobs.submit(channel, run, on_done, failed, on_progress)

    start([])


def _remembered(name: str) -> Path | None:
    global _last_folder
    if name:
        _last_folder = Path(name).parent
    return Path(name) if name else None
