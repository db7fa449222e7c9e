"""The Model menu: the built-in models, the library, a model file, and calibrating one on the user's people."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from faceviz.errors import InputError
from faceviz.gui.page import PageContext
from faceviz.gui.shell.footer import Footer
from faceviz.gui.widgets.controls import action, enable, refill
from faceviz.gui.widgets.dialogs import Role, ask, ask_for_text
from faceviz.gui.widgets.file_dialogs import ask_for_folder
from faceviz.progress import Progress
from faceviz.storage.models.library import library_models, library_path
from faceviz.workflows.study.settings import Study

if TYPE_CHECKING:
    from faceviz.workflows.study.run.calibrate import Calibration

_CHANNEL = "calibration"


class ModelMenu(QMenu):
    def __init__(self, window: QWidget, context: PageContext, footer: Footer) -> None:
        super().__init__("&Model", window)
        self._window, self._context = window, context
        self.calibrator = Calibrator(window, context, footer)
        self.library: dict[str, QAction] = {}
        self.deletions: dict[str, QAction] = {}
        self._empty = action(self, "The library is empty", lambda: None)
        enable(self._empty, False, "Models that you train on the Study page appear here")
        self.delete_menu = QMenu("Delete from the library", window)
        self.aboutToShow.connect(self._list_models)
        context.study.trained.connect(self._follow_training)
        self._list_models()

    def _list_models(self) -> None:
        pair, commands = self._context.pair, self._context.pair_actions
        old, models = [*self.library.values(), *self.deletions.values()], library_models()
        texts = {name: name.replace("&", "&&") for name in models}
        self.library = {
            name: action(self, text, partial(pair.choose_model, name), tip="From the library", checkable=True)
            for name, text in texts.items()
        }
        self.deletions = {
            name: action(self, f"{text}…", partial(self._delete, name, models[name]), tip="Delete, after asking")
            for name, text in texts.items()
        }
        refill(self.delete_menu, *self.deletions.values())
        own = commands.model_file, self.calibrator.start
        listed = self.library.values() or [self._empty]
        refill(self, commands.trial_model, *commands.models.values(), None, *listed, None, *own)
        if models:
            self.addMenu(self.delete_menu)
        commands.offer_models(self.library)
        for entry in old:
            entry.deleteLater()

    def _follow_training(self, name: str) -> None:
        if self._context.pair.pair.model_in_use == name:  # The name now stands for another model.
            self._context.pair.choose_model(name)

    def _delete(self, name: str, path: Path) -> None:
        context = self._context
        detail = "This cannot be undone. Workspaces that were saved with it have a copy of their own."
        answers = {"Cancel": Role.RejectRole, "Delete": Role.DestructiveRole}
        if ask(self._window, f"Delete the model “{name}” from the library?", detail, answers) != "Delete":
            return
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            context.pair.report(InputError(f"{path}: cannot be deleted ({error.strerror}). Check its permissions."))
            return
        context.pair.give_up_model(name, str(path))
        if context.study.study.model in (name, str(path)):
            context.study.set_model(None)
        context.announce(f"Deleted the model {name}.")


class Calibrator(QObject):
    """The action that calibrates the chosen model, or else the built-in one for photos, on the user's people."""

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
            from faceviz.workflows.study.run.calibrate import calibrate_model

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
