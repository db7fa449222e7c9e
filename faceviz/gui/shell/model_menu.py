"""The Model menu: the built-in models, the library, a model file, calibrating one, and adding a face network."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from faceviz.engine.methods.networks.cosine import NetworkCosine
from faceviz.errors import InputError
from faceviz.gui.page import PageContext
from faceviz.gui.shell.footer import Footer
from faceviz.gui.widgets.controls import action, enable, refill
from faceviz.gui.widgets.dialogs import Role, ask, ask_for_text
from faceviz.gui.widgets.file_dialogs import ask_for_file, ask_for_folder
from faceviz.progress import Progress
from faceviz.storage.downloads.catalogue import DOWNLOADS
from faceviz.storage.models.library import free_name, library_models, library_path
from faceviz.storage.models.network_files import SUFFIX
from faceviz.workflows.study.settings import Study

if TYPE_CHECKING:
    from faceviz.workflows.study.run.add_network import AddedNetwork
    from faceviz.workflows.study.run.calibrate import Calibration

_CHANNEL = "calibration"


class ModelMenu(QMenu):
    def __init__(self, window: QWidget, context: PageContext, footer: Footer, get_network: QAction) -> None:
        super().__init__("&Model", window)
        self._get_network = get_network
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
        own = commands.model_file, self.calibrator.start, None, self.calibrator.bring_network, self._get_network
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
    """The actions that calibrate the chosen model, or else the built-in one for photos, or add a network to it."""

    def __init__(self, window: QWidget, context: PageContext, footer: Footer) -> None:
        super().__init__(window)
        self._window, self._context, self._footer = window, context, footer
        tip = "Fit the verdicts to a folder with several photos of each of ten people or more. Nothing is trained"
        self.start = action(self, "Calibrate on your own people…", self._ask, tip=tip)
        tip = "An ONNX file, which can also be dropped on the window"
        self.bring_network = action(self, "Add your own face network…", self._ask_for_network, tip=tip)
        footer.cancel_wanted.connect(self._cancel)

    def calibrate(self, source: Path | None, name: str, network: Path | None = None) -> None:
        pair, path = self._context.pair, library_path(name)
        base = pair.pair.model_in_use or "photos"

        def work(progress: Progress) -> "Calibration | AddedNetwork":
            from faceviz.workflows.study.run.add_network import calibrate_or_add, network_choice

            return calibrate_or_add(Study(source), base, network_choice(network, None, None), path, progress)

        def take(done: "Calibration | AddedNetwork") -> None:
            self._end()
            self._context.search.follow_training(name)
            pair.choose_model(name)
            if network:
                pair.choose_mapped_method(NetworkCosine.key)
                self._context.show_page("joint-bayes")
            unused = len(done.faces.skipped) if done.faces else 0
            skipped = [f"{unused:,} of the files could not be used."] * bool(unused)
            lines = "\n\n".join([*done.sentences(), *skipped, *done.warnings])
            ask(self._window, f"The model “{name}” is in your library, and in use.", lines, {"OK": Role.RejectRole})

        self._context.jobs.submit(_CHANNEL, work, take, self._fail, self._footer.show_progress)
        self._footer.show_progress("Calibrating", 0.0)
        for entry in (self.start, self.bring_network):
            enable(entry, False, "A calibration is running")

    def add_network(self, network: Path) -> None:
        """Check the file, and only then ask for faces. Its model gets a name that is free."""

        def check(_: Progress) -> None:
            from faceviz.workflows.study.run.add_network import open_network

            open_network(network)

        def go_on(_: None) -> None:
            london = DOWNLOADS["london"]
            source = london.location() if london.is_installed else None
            if source is None:
                answers = {
                    "Choose a folder…": Role.AcceptRole,
                    "Without verdicts": Role.NoRole,
                    "Cancel": Role.RejectRole,
                }
                detail = (
                    "Verdicts need a folder with several photos of each of ten people or more. Scores and maps do not."
                )
                answer = ask(self._window, f"Whose faces shall {network.name} be calibrated on?", detail, answers)
                source = self._folder() if answer == "Choose a folder…" else None
                if source is None and answer != "Without verdicts":
                    return
            self.calibrate(source, free_name(network.stem), network)

        if self._context.jobs.is_running(_CHANNEL):
            self._context.pair.report(InputError(f"{network}: a calibration is running. Wait for it, or cancel it."))
        else:
            self._context.jobs.submit(_CHANNEL, check, go_on, self._fail)

    def _folder(self) -> Path | None:
        return ask_for_folder(self._window, "Choose a folder with a folder for each person")

    def _ask_for_network(self) -> None:
        if path := ask_for_file(self._window, "Add a face network", f"ONNX networks (*{SUFFIX});;All files (*)"):
            self.add_network(path)

    def _ask(self) -> None:
        folder = self._folder()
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

    def _fail(self, error: Exception) -> None:
        self._end()
        self._context.pair.report(error)

    def _cancel(self) -> None:
        self._context.jobs.cancel(_CHANNEL)
        self._end()

    def _end(self) -> None:
        self._footer.end_progress()
        for entry in (self.start, self.bring_network):
            enable(entry, True, "")
