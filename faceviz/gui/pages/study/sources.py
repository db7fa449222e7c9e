"""Data sets and score files coming in, by dialog, drop or one click, and correcting how their columns were read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QVBoxLayout,
    QWidget,
)

from faceviz.errors import InputError
from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.controls import action, button, enable, fill, label
from faceviz.gui.widgets.file_dialogs import ask_for_file, ask_for_folder
from faceviz.gui.widgets.parts import paragraph, row
from faceviz.storage import locations
from faceviz.storage.downloads.catalogue import DOWNLOADS
from faceviz.storage.tables.chosen_columns import NO_LABEL
from faceviz.storage.tables.csv_reader import TABLE_SUFFIXES
from faceviz.storage.tables.previews import has_labelled_scores, holds_scores, preview_columns
from faceviz.workflows.study.settings import Study

if TYPE_CHECKING:
    from faceviz.storage.tables.previews import Column

_ARRAYS = (".npy", ".npz", ".mat")
_TABLE_FILTER = "Manifests (*.csv *.tsv *.txt *.xlsx);;All files (*)"
_ARRAY_FILTER = "Embeddings (*.npy *.npz *.mat *.csv *.tsv *.xlsx);;All files (*)"
_ANY_FILTER = "All files (*)"
_IMPOSTOR_NAME = re.compile(r"impost|neg|false|non|diff", re.IGNORECASE)
_TRIALS_NAME = re.compile(r"trial|veri_test|key", re.IGNORECASE)
# By whether the table has scores.
_HEADINGS = {True: ("Genuine or impostor", "Scores: a system for each"), False: ("Person", "Dimensions")}
_KEY = Qt.ItemDataRole.UserRole


class Sources:
    def __init__(self, parent: QWidget, controller: StudyController) -> None:
        self._parent, self._controller = parent, controller
        self._trying: Study | None = None
        self.folder = action(parent, "Open a folder of faces…", self._open_folder, "Ctrl+O", short="Open a folder")
        self.manifest = action(parent, "Open a manifest…", self._open_manifest, short="Open a manifest")
        self.embeddings = action(parent, "Open embeddings…", self._open_embeddings, short="Open embeddings")
        self.labelled = action(parent, "Open embeddings and labels…", self._open_labelled, short="With labels")
        self.scores = action(parent, "Open a score file…", self._open_scores, short="Open a score file")
        self.lists = action(parent, "Open genuine and impostor lists…", self._open_lists, short="Two lists")
        self.trials = action(parent, "Open scores and a trial list…", self._open_trials)
        self.system = action(parent, "Add another system's scores…", self._add_system, short="Add a system…")
        self.columns = action(parent, "Choose the columns…", self._correct_columns, short="Columns…")
        self.columns_dialog = ColumnsDialog(parent, self._open)
        self.distances = action(
            parent,
            "Scores are distances",
            self._flip,
            tip="Low scores mean one person, so they are flipped",
            checkable=True,
        )
        self.london = action(parent, "Open the London set", lambda: self._open(Study(locations.london_path())))
        self.rendered = action(parent, "Open a rendered set", controller.open_rendered_example)
        self.close = action(parent, "Close the study", lambda: self._open(Study()))
        self.menu = fill(
            QMenu("Open", parent),
            *(self.folder, self.manifest, self.embeddings, self.labelled, None),
            *(self.scores, self.lists, self.trials, self.system, self.distances, None, self.columns, None),
            *(self.london, self.rendered, None, self.close),
        )
        self.menu.aboutToShow.connect(self.refresh)
        controller.changed.connect(self.refresh)
        self.refresh()

    def score_controls(self) -> QWidget:
        return row(button(self.system, "flat"), button(self.columns, "flat"), self.distances_box())

    def distances_box(self) -> QCheckBox:
        box = QCheckBox(self.distances.text())
        box.setToolTip(self.distances.toolTip())
        box.clicked.connect(self.distances.trigger)
        self.distances.toggled.connect(box.setChecked)
        self.distances.enabledChanged.connect(box.setEnabled)
        return box

    def receive(self, paths: Sequence[Path]) -> None:
        """One source, embeddings with their labels, a genuine and an impostor list, or systems' scores and trials."""
        arrays = [path for path in paths if path.suffix.lower() in _ARRAYS and "label" not in path.name.lower()]
        arrays = arrays or [path for path in paths if "label" not in path.name.lower()]
        impostors = [path for path in paths if _IMPOSTOR_NAME.search(path.name)]
        trials = [path for path in paths if _TRIALS_NAME.search(path.name) and "score" not in path.name.lower()]
        trial_list = trials[0] if len(trials) == 1 and paths[1:] and not has_labelled_scores(trials[0]) else None
        systems = [path for path in paths if path != trial_list]
        if self._controller.why_busy:
            self._refuse(f"Nothing was opened. {self._controller.why_busy}")
        elif len(paths) == 1:
            self._open(Study(paths[0], is_scores=holds_scores(paths[0])))
        elif paths and all(map(holds_scores if trial_list else has_labelled_scores, systems)):
            self._open(_of_scores(Study(pair_list=trial_list), *sorted(systems, key=impostors.__contains__)))
        elif len(paths) == 2 and len(arrays) == 1:
            self._open(Study(arrays[0], companion=paths[1 - paths.index(arrays[0])]))
        elif len(paths) == 2 and len(impostors) == 1:
            self._open(_of_scores(Study(), paths[1 - paths.index(impostors[0])], impostors[0]))
        elif len(paths) == 2:
            self._refuse("The names of these two files do not say which is which. Open them from the File menu.")
        elif paths:
            self._refuse(f"{len(paths)} files came at once. Drop the folder that holds them.")
        else:
            self._refuse("That is no local file or folder, and faceviz fetches no links.")

    def refresh(self) -> None:
        controller, busy = self._controller, self._controller.why_busy
        for opening in (
            self.folder,
            self.manifest,
            self.embeddings,
            self.labelled,
            self.scores,
            self.lists,
            self.trials,
        ):
            enable(opening, not busy, busy)
        enable(self.rendered, not busy, busy)
        study, faces = controller.study, controller.faces
        has_columns = study.is_scores or (faces is not None and not faces.has_photos and _is_table(study))
        enable(self.system, not busy and study.is_scores, busy or "Open a score file first")
        enable(self.columns, not busy and has_columns, busy or "Open a table of scores or of embeddings first")
        enable(self.london, not busy and DOWNLOADS["london"].is_installed, busy or "Download it from the File menu")
        enable(self.close, not busy and controller.study.source is not None, busy or "No study is open")
        enable(self.distances, not busy, busy)
        if controller.study.is_scores and not busy:
            self.distances.setChecked(controller.study.distances)
        if self._trying and not controller.task:
            tried, self._trying = self._trying, None
            # Not from inside the controller's signal, which others have yet to hear.
            if (error := controller.error) and controller.lacks_labels:
                if tried.is_scores or "--label-column" in error:
                    QTimer.singleShot(0, self._parent, lambda: self._ask_for_columns(tried, error))
                elif tried.companion is None:
                    QTimer.singleShot(0, self._parent, lambda: self._ask_for_labels(tried.source))

    def _open(self, study: Study) -> None:
        distances = study.is_scores and self.distances.isChecked()
        self._trying = None
        self._controller.open(replace(study, distances=distances, settings=self._controller.study.settings))
        self._trying = study if self._controller.task else None

    def _refuse(self, message: str) -> None:
        self._controller.report(InputError(message))

    def _flip(self) -> None:
        if self._controller.study.is_scores:
            self._open(self._controller.study)

    def _open_folder(self) -> None:
        if folder := ask_for_folder(self._parent, "Open a folder of faces"):
            self._open(Study(folder))

    def _open_manifest(self) -> None:
        if path := ask_for_file(self._parent, "Open a manifest", _TABLE_FILTER):
            self._open(Study(path))

    def _open_embeddings(self) -> None:
        if path := ask_for_file(self._parent, "Open embeddings", _ARRAY_FILTER):
            self._open(Study(path))

    def _open_labelled(self) -> None:
        self._ask_for_labels(ask_for_file(self._parent, "Open embeddings", _ARRAY_FILTER))

    def _ask_for_labels(self, embeddings: Path | None) -> None:
        if embeddings:
            title = f"Open the labels of {embeddings.name}"
            if labels := ask_for_file(self._parent, title, _ANY_FILTER, embeddings.parent):
                self._open(Study(embeddings, companion=labels))

    def _open_scores(self) -> None:
        if path := ask_for_file(self._parent, "Open a score file", _ANY_FILTER):
            self._open(Study(path, is_scores=True))

    def _open_lists(self) -> None:
        genuine = ask_for_file(self._parent, "Open the genuine scores", _ANY_FILTER)
        if genuine and (impostor := ask_for_file(self._parent, "Open the impostor scores", _ANY_FILTER)):
            self._open(Study(genuine, is_scores=True, companion=impostor))

    def _open_trials(self) -> None:
        scores = ask_for_file(self._parent, "Open the scores", _ANY_FILTER)
        if scores and (trials := ask_for_file(self._parent, "Open the trial list", _ANY_FILTER)):
            self._open(Study(scores, is_scores=True, pair_list=trials))

    def _add_system(self) -> None:
        study = self._controller.study
        if path := ask_for_file(self._parent, "Add another system's scores", _ANY_FILTER):
            self._open(_of_scores(study, *study.score_files, path))

    def _correct_columns(self) -> None:
        faces, evaluation = self._controller.faces, self._controller.evaluation
        understood = faces.data.understood if faces else evaluation.understood if evaluation else ""
        self._ask_for_columns(self._controller.study, understood)

    def _ask_for_columns(self, study: Study, understood: str) -> None:
        if path := study.source:
            show = partial(self.columns_dialog.ask, study, understood)
            self._controller.jobs.submit(
                "columns", lambda _: preview_columns(path, study.is_scores), show, self._controller.report
            )


def _of_scores(study: Study, first: Path, *others: Path) -> Study:
    study = replace(study, settings=study.settings.changed(group_by=""))  # That was a column of other data.
    return replace(study, source=first, is_scores=True, companion=next(iter(others), None), more_scores=others[1:])


def _is_table(study: Study) -> bool:
    return study.source is not None and study.source.suffix.lower() in TABLE_SUFFIXES


class ColumnsDialog(QDialog):
    def __init__(self, parent: QWidget, read_again: Callable[[Study], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Columns")
        self.resize(560, 420)
        self._study = Study()
        self.understood, self.label, self.values = paragraph("", "note"), QComboBox(), QListWidget()
        self._headings = label("", "title"), label("", "title")
        self.label.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Read again", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: read_again(self._corrected()))
        layout = QVBoxLayout(self)
        layout.setSpacing(8)
        hint = paragraph("With none ticked, faceviz chooses.")
        for widget in (self.understood, self._headings[0], self.label, self._headings[1], self.values, hint, buttons):
            layout.addWidget(widget)

    def ask(self, study: Study, understood: str, columns: "list[Column]") -> None:
        self._study = study
        self.understood.setText(understood)
        for heading, widget, text in zip(
            self._headings, (self.label, self.values), _HEADINGS[study.is_scores], strict=True
        ):
            heading.setText(text)
            widget.setAccessibleName(text)
        self.label.clear()
        self.values.clear()
        self.label.addItem("As faceviz finds it", None)
        self.label.addItem("No column", NO_LABEL)
        for key, title, examples in columns:
            text = f"{title}:  {',  '.join(cell[:24] for cell in examples)}, …"
            self.label.addItem(text, key)
            item = QListWidgetItem(text, self.values)
            item.setData(_KEY, key)
            item.setCheckState(Qt.CheckState.Checked if key in study.columns else Qt.CheckState.Unchecked)
        self.label.setCurrentIndex(max(self.label.findData(study.label_column), 0))
        self.open()

    def _corrected(self) -> Study:
        items = map(self.values.item, range(self.values.count()))
        ticked = tuple(item.data(_KEY) for item in items if item.checkState() == Qt.CheckState.Checked)
        return replace(self._study, columns=ticked, label_column=self.label.currentData())
