"""The downloads that the window offers, one at a time, with their progress in the footer."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from faceviz.gui.jobs import Jobs
from faceviz.gui.pair.controller import PairController
from faceviz.gui.shell.footer import Footer
from faceviz.gui.widgets.controls import action, enable
from faceviz.storage.downloads.catalogue import DOWNLOADS

_OFFERS = {"london": "Get real faces", "detector": "Get a better finder"}


class DownloadActions(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, jobs: Jobs, pair: PairController, footer: Footer) -> None:
        super().__init__(parent)
        self._jobs, self._pair, self._footer = jobs, pair, footer
        self.starts = {
            key: action(
                self,
                f"Download the {DOWNLOADS[key].title} ({DOWNLOADS[key].size})",
                partial(self._start, key),
                short=short,
            )
            for key, short in _OFFERS.items()
        }
        self.entries = *self.starts.values(), footer.cancel
        footer.cancel_wanted.connect(self._cancel)

    def refresh(self) -> None:
        busy = self._jobs.is_running("download")
        for key, start in self.starts.items():
            installed = DOWNLOADS[key].is_installed
            enable(start, not (installed or busy), "Already installed" if installed else "A download is running")

    def _start(self, key: str) -> None:
        def installed(_: object) -> None:
            self._end()
            self._footer.announce(f"Installed the {DOWNLOADS[key].title}.")
            if key == "detector":
                self._pair.find_faces_again()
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
