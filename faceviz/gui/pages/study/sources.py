"""Data sets and score files coming in, by dialog, drop or one click."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QFileDialog, QMenu, QWidget

from faceviz.errors import InputError
from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.controls import action, enable, fill
from faceviz.storage import locations
from faceviz.workflows.study.settings import Study

_ARRAYS = (".npy", ".npz", ".mat")
_TEXTS = (".csv", ".tsv", ".txt", ".dat", ".lst", ".scores", "")
_TABLE_FILTER = "Manifests (*.csv *.tsv *.txt);;All files (*)"
_ARRAY_FILTER = "Embeddings (*.npy *.npz *.mat *.csv *.tsv);;All files (*)"
_ANY_FILTER = "All files (*)"
_IMPOSTOR_NAME = re.compile(r"impost|neg|false|non|diff", re.IGNORECASE)
_MOST_SCORE_COLUMNS = 5


def holds_scores(path: Path) -> bool:
    """A guess from the first lines. A wrong one ends in the reader's message, and the Open menu does not guess."""
    try:
        if path.is_dir() or path.suffix.lower() not in _TEXTS:
            return False
        with path.open("rb") as file:
            start = file.read(4096).replace(b"\0", b"").decode(errors="ignore").lower()
    except OSError:
        return False
    lines = [cells for line in start.splitlines() if (cells := re.findall(r"[^\s,;\"']+", line))]
    words = {cell for cells in lines[:5] for cell in cells}
    if "score" in words or words & {"path", "person"}:
        return "score" in words and "path" not in words
    # A decimal comma splits the score in two.
    return bool(lines) and max(map(len, lines)) <= _MOST_SCORE_COLUMNS + 1


class Sources:
    def __init__(self, parent: QWidget, controller: StudyController) -> None:
        self._parent, self._controller = parent, controller
        self._folder = Path()
        self._trying: Study | None = None
        self.folder = action(parent, "Open a folder of faces…", self._open_folder, "Ctrl+O", short="Open a folder")
        self.manifest = action(parent, "Open a manifest…", self._open_manifest, short="Open a manifest")
        self.embeddings = action(parent, "Open embeddings…", self._open_embeddings, short="Open embeddings")
        self.labelled = action(parent, "Open embeddings and labels…", self._open_labelled, short="With labels")
        self.scores = action(parent, "Open a score file…", self._open_scores, short="Open a score file")
        self.lists = action(parent, "Open genuine and impostor lists…", self._open_lists, short="Two lists")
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
            *(self.scores, self.lists, self.distances, None),
            *(self.london, self.rendered, None, self.close),
        )
        self.menu.aboutToShow.connect(self.refresh)
        controller.changed.connect(self.refresh)
        self.refresh()

    def distances_box(self) -> QCheckBox:
        box = QCheckBox(self.distances.text())
        box.setToolTip(self.distances.toolTip())
        box.clicked.connect(self.distances.trigger)
        self.distances.toggled.connect(box.setChecked)
        self.distances.enabledChanged.connect(box.setEnabled)
        return box

    def receive(self, paths: Sequence[Path]) -> None:
        """One source, embeddings with their labels, or a genuine and an impostor list."""
        arrays = [path for path in paths if path.suffix.lower() in _ARRAYS and "label" not in path.name.lower()]
        arrays = arrays or [path for path in paths if "label" not in path.name.lower()]
        impostors = [path for path in paths if _IMPOSTOR_NAME.search(path.name)]
        if self._controller.why_busy:
            self._refuse(f"Nothing was opened. {self._controller.why_busy}")
        elif len(paths) == 1:
            self._open(Study(paths[0], is_scores=holds_scores(paths[0])))
        elif len(paths) == 2 and len(arrays) == 1:
            self._open(Study(arrays[0], companion=paths[1 - paths.index(arrays[0])]))
        elif len(paths) == 2 and len(impostors) == 1:
            self._open(Study(paths[1 - paths.index(impostors[0])], is_scores=True, companion=impostors[0]))
        elif len(paths) == 2:
            self._refuse("The names of these two files do not say which is which. Open them from the File menu.")
        elif paths:
            self._refuse(f"{len(paths)} files came at once. Drop the folder that holds them.")
        else:
            self._refuse("That is no local file or folder, and faceviz fetches no links.")

    def refresh(self) -> None:
        controller, busy = self._controller, self._controller.why_busy
        for opening in (self.folder, self.manifest, self.embeddings, self.labelled, self.scores, self.lists):
            enable(opening, not busy, busy)
        enable(self.rendered, not busy, busy)
        enable(self.london, not busy and locations.london_path().exists(), busy or "Download it from the File menu")
        enable(self.close, not busy and controller.study.source is not None, busy or "No study is open")
        enable(self.distances, not busy, busy)
        if controller.study.is_scores and not busy:
            self.distances.setChecked(controller.study.distances)
        if self._trying and not controller.task:
            tried, self._trying = self._trying, None
            if controller.error and controller.lacks_labels and tried.companion is None and not tried.is_scores:
                # Not from inside the controller's signal, which others have yet to hear.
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
        if name := QFileDialog.getExistingDirectory(self._parent, "Open a folder of faces", str(self._folder)):
            self._folder = Path(name).parent
            self._open(Study(Path(name)))

    def _open_manifest(self) -> None:
        if path := self._ask("Open a manifest", _TABLE_FILTER):
            self._open(Study(path))

    def _open_embeddings(self) -> None:
        if path := self._ask("Open embeddings", _ARRAY_FILTER):
            self._open(Study(path))

    def _open_labelled(self) -> None:
        self._ask_for_labels(self._ask("Open embeddings", _ARRAY_FILTER))

    def _ask_for_labels(self, embeddings: Path | None) -> None:
        if embeddings:
            self._folder = embeddings.parent
            if labels := self._ask(f"Open the labels of {embeddings.name}", _ANY_FILTER):
                self._open(Study(embeddings, companion=labels))

    def _open_scores(self) -> None:
        if path := self._ask("Open a score file", _ANY_FILTER):
            self._open(Study(path, is_scores=True))

    def _open_lists(self) -> None:
        genuine = self._ask("Open the genuine scores", _ANY_FILTER)
        if genuine and (impostor := self._ask("Open the impostor scores", _ANY_FILTER)):
            self._open(Study(genuine, is_scores=True, companion=impostor))

    def _ask(self, title: str, filters: str) -> Path | None:
        name, _ = QFileDialog.getOpenFileName(self._parent, title, str(self._folder), filters)
        if name:
            self._folder = Path(name).parent
        return Path(name) if name else None
