"""The Model menu: the built-in models, the library, a model file, and calibration."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from faceviz.errors import InputError
from faceviz.gui.calibration import Calibrator
from faceviz.gui.footer import Footer
from faceviz.gui.page import PageContext
from faceviz.gui.widgets.controls import action, enable, refill
from faceviz.gui.widgets.question import Role, ask
from faceviz.storage.library import library_models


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
