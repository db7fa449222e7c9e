"""The Model menu's calibration: from a folder of the user's people to a model in the library."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from faceviz.errors import InputError
from faceviz.gui.footer import Footer
from faceviz.gui.page import PageContext
from faceviz.gui.widgets.controls import action, enable
from faceviz.gui.widgets.question import Role, ask, ask_for_text
from faceviz.gui.widgets.saving import ask_for_folder
from faceviz.progress import Progress
from faceviz.storage.library import library_path
from faceviz.workflows.study.settings import Study

if TYPE_CHECKING:
    from faceviz.workflows.study.calibrate import Calibration

_CHANNEL = "calibration"


class Calibrator(QObject):
    """It starts from the model that is chosen, or else from the one for photos."""

    def __init__(self, window: QWidget, context: PageContext, footer: Footer) -> None:
        super().__init__(window)
        self._window, self._context, self._footer = window, context, footer
        tip = "Fit the verdicts to a folder with several photos of each of ten people or more. Nothing is trained"
        self.start = action(self, "Calibrate on your own people…", self._ask, tip=tip)
        footer.cancel_wanted.connect(self._cancel)

    def calibrate(self, source: Path, name: str) -> None:
        pair, path = self._context.pair, library_path(name)
        base = pair.pair.model_in_use or "photos"

        def work(progress: Progress) -> "Calibration":
            from faceviz.workflows.study.calibrate import calibrate_model

            return calibrate_model(Study(source), base, path, progress)

        def take(done: "Calibration") -> None:
            self._end()
            self._context.search.follow_training(name)
            pair.choose_model(name)
            skipped = [f"{len(done.faces.skipped):,} of the files could not be used."] * bool(done.faces.skipped)
            lines = "\n\n".join([*done.sentences(), *skipped, *done.warnings])
            ask(self._window, f"The model “{name}” is in your library, and in use.", lines, {"OK": Role.RejectRole})

        def failed(error: Exception) -> None:
            self._end()
            pair.report(error)

        self._context.jobs.submit(_CHANNEL, work, take, failed, self._footer.show_progress)
        self._footer.show_progress("Calibrating", 0.0)
        enable(self.start, False, "A calibration is running")

    def _ask(self) -> None:
        folder = ask_for_folder(self._window, "Choose a folder with a folder for each person")
        if not (name := folder and ask_for_text(self._window, "A name for the calibrated model:", folder.name)):
            return
        try:
            exists = library_path(name).exists()
        except InputError as error:
            self._context.pair.report(error)
            return
        question, detail = f"A model named “{name}” exists. Replace it?", "It stays until calibration has finished."
        answers = {"Cancel": Role.RejectRole, "Replace": Role.DestructiveRole}
        if not exists or ask(self._window, question, detail, answers) == "Replace":
            self.calibrate(folder, name)

    def _cancel(self) -> None:
        self._context.jobs.cancel(_CHANNEL)
        self._end()

    def _end(self) -> None:
        self._footer.end_progress()
        enable(self.start, True, "")
