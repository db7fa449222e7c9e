"""The File menu's workspace entries, their dialogs, and a workspace or a lesson dropped on the window."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QMenu, QWidget

from faceviz.errors import InputError
from faceviz.gui.pair.transfers import local_paths
from faceviz.gui.widgets.controls import action, enable, refill
from faceviz.gui.widgets.dialogs import Role, ask
from faceviz.gui.widgets.file_dialogs import ask_for_file, ask_for_folder, ask_where_to_save
from faceviz.gui.workspace.controller import CHANNEL, WorkspaceController
from faceviz.storage.workspaces.contents import Link, Workspace
from faceviz.storage.workspaces.files import SUFFIX, is_workspace
from faceviz.storage.workspaces.recent import forget_workspaces, recent_workspaces
from faceviz.workflows.workspace import load_workspace, locate

_FILTER = f"faceviz workspaces (*{SUFFIX})"
_UNTITLED = "Untitled"
_MOST_NAMED = 6


class WorkspaceActions(QObject):
    def __init__(
        self,
        window: QWidget,
        controller: WorkspaceController,
        announce: Callable[[str], object],
        openers: Mapping[str, Callable[[Path], object]],
    ) -> None:
        super().__init__(window)
        self._openers = openers
        self._window, self._controller, self._announce = window, controller, announce
        self.new = action(self, "New workspace", self._start_anew, "Ctrl+N")
        self.open = action(self, "Open workspace…", self._ask_to_open, "Ctrl+Shift+O")
        self.save = action(self, "Save workspace", self._save, "Ctrl+S")
        self.save_as = action(self, "Save workspace as…", self._save_as, "Ctrl+Shift+S")
        self.locate = action(self, "Locate missing files…", self._locate_again)
        self.recent = QMenu("Recent workspaces", window)
        self.recent.aboutToShow.connect(self._list_recent)
        self._clear_recent = action(self, "Clear the list", forget_workspaces)
        self.entries = self.new, self.open, self.recent, self.save, self.save_as, self.locate
        self._list_recent()
        self.take_drops_on(window)
        controller.changed.connect(self._refresh)
        self._refresh()

    def take_drops_on(self, widget: QWidget) -> None:
        widget.setAcceptDrops(True)
        widget.installEventFilter(self)

    def open_path(self, path: Path, page: str | None = None, may_ask: bool = True) -> None:
        """Open a workspace, at `page` instead of the saved one if given. A bad file is refused before any question."""

        def take(workspace: Workspace) -> None:
            had_work = self._controller.has_unsaved_work
            if may_ask and not self.may_discard():
                return
            if had_work and not self._controller.has_unsaved_work:  # Saved just now, perhaps into this very file.
                self._controller.study.cancel()  # Or it would be asked about twice.
                self.open_path(path, page, may_ask)
                return
            located = locate(workspace, self._locator() if may_ask else lambda _: None)
            self._controller.restore(path, replace(located, page=page or located.page), located != workspace)

        pair = self._controller.pair
        pair.jobs.submit(CHANNEL, lambda _: load_workspace(path), take, pair.report)

    def may_discard(self, quitting: bool = False) -> bool:
        """Ask about work that is running or unsaved, if there is any. False means that the user stays with it."""
        if running := self._controller.study.work_at_stake(quitting):
            answers = {"Keep working": Role.RejectRole, "Stop it": Role.DestructiveRole}
            detail = "Earlier models stay as they are, and what is cached will be used again."
            if ask(self._window, f"{running}. Stop it?", detail, answers) != "Stop it":
                return False
        if not self._controller.has_unsaved_work:
            return True
        answers = {"Save": Role.AcceptRole, "Don't save": Role.DestructiveRole, "Cancel": Role.RejectRole}
        detail = "Otherwise the changes to the pair and the study are lost. Corrections and trained models are kept."
        answer = ask(self._window, f"Save the workspace “{self._name}”?", detail, answers)
        return self._save() if answer == "Save" else answer != "Cancel"

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):
            return False
        paths = local_paths(event.mimeData())
        opener = self._openers.get(paths[0].suffix.lower()) if paths else None
        if len(paths) != 1 or not (opener or is_workspace(paths[0])):
            return False
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if event.type() == QEvent.Type.Drop:
            (opener or self.open_path)(paths[0])
        return True

    @property
    def _name(self) -> str:
        return self._controller.path.stem if self._controller.path else _UNTITLED

    @property
    def _folder(self) -> Path:
        return (self._controller.path or next(iter(recent_workspaces()), Path())).parent

    def _refresh(self) -> None:
        controller = self._controller
        # Qt puts the modified mark at "[*]", and reads a doubled one as text.
        self._window.setWindowTitle(f"{self._name.replace('[*]', '[*][*]')}[*] – faceviz")
        self._window.setWindowModified(controller.is_modified)
        enable(self.locate, controller.lacks_files or bool(controller.pair.pair.absent), "No file is missing")

    def _list_recent(self) -> None:
        old = [entry for entry in self.recent.actions() if entry.parent() is self.recent and not entry.isSeparator()]
        entries = [
            action(self.recent, f"{path.stem}  –  {path.parent}".replace("&", "&&"), partial(self.open_path, path))
            for path in recent_workspaces()
        ]
        for entry in entries:
            entry.setToolTip("")
        refill(self.recent, *entries, None, self._clear_recent)
        enable(self._clear_recent, bool(entries), "No workspace has been opened or saved yet")
        for entry in old:
            entry.deleteLater()

    def _start_anew(self) -> None:
        if self.may_discard():
            self._controller.start_anew()

    def _ask_to_open(self) -> None:
        if path := ask_for_file(self._window, "Open a workspace", f"{_FILTER};;All files (*)", self._folder):
            self.open_path(path)

    def _save(self) -> bool:
        return self._save_to(self._controller.path) if self._controller.path else self._save_as()

    def _save_as(self) -> bool:
        suggestion = self._folder / f"{self._name}{SUFFIX}"
        path = ask_where_to_save(self._window, "Save the workspace", suggestion, {_FILTER: SUFFIX})
        return path is not None and self._save_to(path)

    def _save_to(self, path: Path) -> bool:
        try:
            self._controller.save(path)
        except InputError as error:
            self._controller.pair.report(error)
            return False
        self._announce(f"Saved {path}")
        return True

    def _locate_again(self) -> None:
        workspace, path = self._controller.snapshot(), self._controller.path
        located = locate(workspace, self._locator())
        if path:
            self._controller.restore(path, located, located != workspace or self._controller.is_modified)

    def _locator(self) -> Callable[[list[Link]], Path | None]:
        gave_up = False

        def ask_where(missing: list[Link]) -> Path | None:
            nonlocal gave_up
            link, others = missing[0], [other.path.name for other in missing[1:]]
            answers = {"Locate…": Role.AcceptRole, "Skip": Role.RejectRole}
            detail = f"It was at {link.path}. If you skip it, the rest opens and the workspace still remembers it."
            if others:
                answers["Skip all"] = Role.DestructiveRole
                named = ", ".join(others[:_MOST_NAMED]) + (" and more" if others[_MOST_NAMED:] else "")
                detail += f"\n\nAlso missing: {named}. Those that moved with it will be found too."
            if link.kind == "data set":  # A folder, a manifest or a file of embeddings.
                answers = {"Locate a folder…": Role.AcceptRole, "Locate a file…": Role.AcceptRole, **answers}
                del answers["Locate…"]
            while not gave_up:
                answer = ask(self._window, f"The {link.kind} {link.path.name} is missing.", detail, answers)
                gave_up = answer == "Skip all"
                if not answer.startswith("Locate"):
                    break
                if name := self._browse(link, for_folder=answer == "Locate a folder…"):
                    return Path(name)
            return None

        return ask_where

    def _browse(self, link: Link, for_folder: bool) -> Path | None:
        title = f"Where is {link.path.name}?"
        start = next((folder for folder in link.path.parents if folder.is_dir()), None)
        return (ask_for_folder if for_folder else ask_for_file)(self._window, title, start=start)
