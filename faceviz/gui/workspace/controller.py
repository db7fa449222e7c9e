"""The open workspace: its file, and whether the pair and the study have moved on from it. It needs no screen."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from PySide6.QtCore import QObject, Signal

from faceviz.engine.methods.registry import mapped_methods
from faceviz.errors import InputError
from faceviz.gui.pair.controller import PairController
from faceviz.gui.pair.state import Pair
from faceviz.gui.search_controller import SearchController
from faceviz.gui.study_controller import StudyController
from faceviz.gui.workspace.saved_pair import restored_pair, saved_pair
from faceviz.storage.corrections import Correction
from faceviz.storage.workspaces.attachments import digest_of
from faceviz.storage.workspaces.contents import Link, SavedModel, SavedPair, SavedRuns, Workspace
from faceviz.storage.workspaces.recent import remember_workspace
from faceviz.workflows.study.analyse.runs import RunList
from faceviz.workflows.study.settings import Study
from faceviz.workflows.workspace import (
    missing_links,
    restore_corrections,
    restored_runs,
    restored_study,
    save_workspace,
    saved_model,
    saved_runs,
    saved_study,
)

CHANNEL = "workspace"
_STUDY_PAGE = "study"


class Pages(Protocol):
    @property
    def page_key(self) -> str: ...

    def view_states(self) -> dict[str, dict[str, Any]]: ...

    def restore_view(self, key: str, state: dict[str, Any]) -> None: ...

    def restore_views(self, page: str, states: Mapping[str, dict[str, Any]]) -> None: ...


class WorkspaceController(QObject):
    changed = Signal()

    def __init__(self, pair: PairController, study: StudyController, search: SearchController, pages: Pages) -> None:
        super().__init__(pair.jobs)
        self.pair, self.study, self.search, self._pages = pair, study, search, pages
        self._awaited: Study | None = None
        self._awaited_view: dict[str, Any] | None = None
        self._forget()
        pair.changed.connect(self.changed)
        study.changed.connect(self._follow_study)
        search.changed.connect(self.changed)
        pair.jobs.busy_changed.connect(self._restore_study_view)

    @property
    def is_modified(self) -> bool:
        """Whether saving would change the file, by more than how the pages look."""
        return self.has_unsaved_work or (self.path is not None and self.pair.pair != self._saved_pair)

    @property
    def has_unsaved_work(self) -> bool:
        return (
            self._was_relocated
            or (self.pair.pair != self._saved_pair and not self.pair.is_untouched)
            or self._study != self._saved_study
            or (self.study.evaluation is not None and not self._saved_evaluated)
            or self._corrections != self._saved_corrections
            or self.study.runs.contents != self._saved_runs.contents
            or self.search.source != self._saved_gallery
        )

    def start_anew(self) -> None:
        self.pair.jobs.cancel(CHANNEL)
        self._forget()
        self._take(Pair(), Study(), SavedPair.joint_method, RunList(), None)
        self._pages.restore_views(self._pages.page_key, {})
        self.pair.open_example(genuine=True, first=True)

    def snapshot(self) -> Workspace:
        study = self._study
        running = self._saved_evaluated if self._awaited else self.study.task == "evaluate"
        evaluated = running or self.study.evaluation is not None
        return Workspace(
            replace(saved_pair(self.pair.pair, self._model_copies), joint_method=self.pair.mapped_method),
            saved_study(study, saved_model(study.model, self._model_copies), evaluated, self._corrections),
            self._pages.page_key,
            self._pages.view_states() | ({_STUDY_PAGE: self._awaited_view} if self._awaited_view else {}),
            saved_runs(self.study.runs, self._model_copies),
            Link("data set", self.search.source) if self.search.source else None,
        )

    def save(self, path: Path) -> None:
        self._mark_saved(path, save_workspace(path, self.snapshot()), self.pair.pair, self._study)
        self.changed.emit()

    def restore(self, path: Path, workspace: Workspace, was_relocated: bool = False) -> None:
        """Restore a workspace. Nothing changes until the photos have been read."""

        def work(_progress: object) -> tuple[Pair, Study, list[Link], list[str]]:
            pair, study = restored_pair(workspace.pair, path), restored_study(workspace.study)
            missing, troubles = missing_links(workspace), _changed_models(workspace)
            try:
                restore_corrections(workspace.study.corrections)
            except InputError as error:
                troubles.append(str(error))
            return pair, study, missing, troubles

        def take(restored: tuple[Pair, Study, list[Link], list[str]]) -> None:
            pair, study, missing, troubles = restored
            self._forget()
            gallery = workspace.gallery.path if workspace.gallery else None
            self._take(pair, study, workspace.pair.joint_method, restored_runs(workspace.runs), gallery)
            self._mark_saved(path, workspace, pair, study)
            self._was_relocated, self._awaited = was_relocated, study if study.source else None
            self.lacks_files = bool(missing)
            needed = replace(workspace, runs=SavedRuns(), gallery=None).links
            if lacking := [link for link in missing if link in needed and link.kind not in ("photo", "model")]:
                remedy = "Choose Locate missing files in the File menu."
                self.study.report(InputError(f"{lacking[0].path}: this {lacking[0].kind} is missing. {remedy}"))
            elif study.source:
                self.study.open(study, then_evaluate=workspace.study.evaluated, runs=self.study.runs)
            self._pages.restore_views(workspace.page, workspace.views)
            self._awaited_view = workspace.views.get(_STUDY_PAGE) if study.source else None
            if troubles:
                self.pair.report(InputError("\n".join(troubles)))

        self.pair.jobs.submit(CHANNEL, work, take, self.pair.report)

    @property
    def _study(self) -> Study:
        """The study to save. A workspace's counts as open while it loads, and also if it is missing or unreadable."""
        live = self.study.study
        return replace(self._awaited, settings=live.settings, model=live.model) if self._awaited else live

    def _take(self, pair: Pair, study: Study, mapped_method: str, runs: RunList, gallery: Path | None) -> None:
        self.pair.start_from(pair)
        self.pair.choose_mapped_method(mapped_method if mapped_method in mapped_methods() else SavedPair.joint_method)
        self.study.error = ""
        self.study.open(Study(model=study.model, settings=study.settings), runs=runs)
        self.search.start_from(gallery)

    def _forget(self) -> None:
        self.path: Path | None = None
        self.lacks_files = False
        self._awaited = self._awaited_view = None
        self._saved_pair, self._saved_study = Pair(), Study()
        self._saved_evaluated = self._was_relocated = False
        self._saved_runs = RunList()
        self._saved_gallery: Path | None = None
        self._saved_corrections: Mapping[str, Correction] = {}
        self._corrections: Mapping[str, Correction] = {}
        self._model_copies: dict[str, SavedModel] = {}

    def _mark_saved(self, path: Path, workspace: Workspace, pair: Pair, study: Study) -> None:
        self.path, self._saved_pair, self._saved_study, self._was_relocated = path.absolute(), pair, study, False
        self._saved_evaluated = workspace.study.evaluated
        self._saved_runs, self._saved_gallery = self.study.runs.without_results(), self.search.source
        self._corrections = self._saved_corrections = workspace.study.corrections
        models = [(pair.model, workspace.pair.model), (study.model, workspace.study.model)]
        if pair.trial and workspace.pair.origin:
            models.append((pair.trial.model, workspace.pair.origin.model))
        if pair.embeddings and workspace.pair.embeddings:
            models.append((pair.embeddings.model, workspace.pair.embeddings.model))
        self._model_copies |= {choice: copy for choice, copy in models if choice}
        remember_workspace(path)

    def _restore_study_view(self) -> None:
        """Restore the study's view once more when it has loaded, since its page turns to whatever arrives."""
        if self._awaited_view and not (self._awaited or self.study.task):
            view, self._awaited_view = self._awaited_view, None
            if self.study.study.source == self._saved_study.source:
                self._pages.restore_view(_STUDY_PAGE, view)

    def _follow_study(self) -> None:
        live, faces = self.study.study, self.study.faces
        if live.source or not self._awaited:
            # A photo that has left the set may come back, so its saved correction is not dropped.
            kept = self._saved_corrections if live.source == self._saved_study.source else {}
            now = {**kept, **{item.digest: item.correction for item in (faces.items if faces else ())}}
            self._corrections = {digest: each for digest, each in now.items() if each and each != Correction()}
            if self._awaited and live.source == self._awaited.source:
                self._saved_corrections = self._corrections  # This machine's own are no unsaved work.
            self._awaited = None
        self.changed.emit()


def _changed_models(workspace: Workspace) -> list[str]:
    return [
        f"{link.path.name}: is not the model that this workspace was saved with, so scores may differ. "
        "Put the first one back, or save to keep this one."
        for link in workspace.links
        if link.kind == "model" and link.digest and digest_of(link.path) not in ("", link.digest)
    ]
