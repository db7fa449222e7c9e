"""The menu entries that download, one at a time, and the one that clears the cache."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction

from faceviz.gui.jobs import Jobs
from faceviz.gui.pair.controller import PairController
from faceviz.gui.shell.footer import Footer
from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.controls import action, enable
from faceviz.progress import Progress
from faceviz.storage import cache
from faceviz.storage.downloads.catalogue import DOWNLOADS

_OFFERS = {"london": "Get real faces", "detector": "Get a better finder", "network": "Get a network"}
_VERBS = {"network": "Get a network:"}


class DownloadActions(QObject):
    changed = Signal()
    network_ready = Signal(object)  # Its file.

    def __init__(self, parent: QObject, jobs: Jobs, pair: PairController, footer: Footer) -> None:
        super().__init__(parent)
        self._jobs, self._pair, self._footer = jobs, pair, footer
        self.starts = {
            key: action(
                self,
                f"{_VERBS.get(key, 'Download')} the {DOWNLOADS[key].title} ({DOWNLOADS[key].size})",
                partial(self._start, key),
                short=short,
            )
            for key, short in _OFFERS.items()
        }
        self.entries = self.starts["london"], self.starts["detector"], footer.cancel
        footer.cancel_wanted.connect(self._cancel)

    def refresh(self) -> None:
        busy = self._jobs.is_running("download")
        for key, start in self.starts.items():
            installed = DOWNLOADS[key].is_installed and key != "network"  # It may yet need adding to a model.
            enable(start, not (installed or busy), "Already installed" if installed else "A download is running")

    def _start(self, key: str) -> None:
        def installed(_: object) -> None:
            self._end()
            self._footer.announce(f"Installed the {DOWNLOADS[key].title}.")
            if key == "detector":
                self._pair.find_faces_again()
            elif key == "network":
                self.network_ready.emit(DOWNLOADS[key].location())
            elif self._pair.pair.example:  # An example gives way to real faces; the user's own photos stay.
                self._pair.open_example(genuine=True, first=True)

        def failed(error: Exception) -> None:
            self._end()
            self._pair.report(error)

        self._jobs.submit("download", DOWNLOADS[key].install, installed, failed, self._footer.show_progress)
        self._footer.show_progress("Connecting", 0.0)
        self.changed.emit()

    def _cancel(self) -> None:
        self._jobs.cancel("download")
        self._end()

    def _end(self) -> None:
        self._footer.end_progress()
        self.changed.emit()


def cache_action(parent: QObject, study: StudyController, announce: Callable[[str], None]) -> QAction:
    def work(_: Progress) -> str:
        from rich.filesize import decimal

        # The example set may be the open study's.
        return f"Cleared {decimal(cache.clear(keep_examples=True))} from the cache."

    def start() -> None:
        study.jobs.submit("cache", work, announce, study.report, is_extra=True)

    tip = "Delete cached crops, fold models and scores. They are made again when they are needed"
    clear = action(parent, "Clear the cache", start, tip=tip)
    study.changed.connect(lambda: enable(clear, not study.why_busy, study.why_busy))
    return clear
