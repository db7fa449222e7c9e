"""The ways out of the results: the report, and a figure for a paper that is chosen over a preview."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from faceviz.figures.report.tables import yaw_name
from faceviz.figures.study.paper_figure import KINDS, WIDTHS, PaperFigure
from faceviz.gui.page import PageContext
from faceviz.gui.pages.study.results.state import Point, ResultsState
from faceviz.gui.pair.transfers import Writer
from faceviz.gui.study_controller import REPORT_CHANNEL
from faceviz.gui.widgets.controls import action, enable
from faceviz.gui.widgets.file_dialogs import ask_for_folder, submit_export
from faceviz.gui.widgets.notice_board import describe
from faceviz.gui.widgets.parts import paragraph
from faceviz.progress import Progress
from faceviz.workflows.study.analyse.runs import Run, evaluated, titles
from faceviz.workflows.wording import printable

_CHANNEL = "figure preview"
_PREVIEW = 560, 440
_NUMBERS = "Its numbers are saved beside it, as a CSV file of the same name."


class ReportExport(QObject):
    """`status` says how far the running export has come."""

    changed = Signal()

    def __init__(self, context: PageContext, parent: QWidget) -> None:
        super().__init__(parent)
        self._context, self._parent = context, parent
        self.status = ""
        self.start = action(self, "Export the report…", self._ask, "Ctrl+Shift+E", short="Export report…")
        tip = "Put the faces of the worst trials in the report. Check that you may publish them"
        self.with_faces = action(self, "Include faces in the report", self.refresh, tip=tip, checkable=True)
        self.cancel = action(self, "Cancel the export", self._cancel, short="Cancel")
        self._source = context.study.study.source
        context.study.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        study, running = self._context.study, self._context.jobs.is_running(REPORT_CHANNEL)
        faces = study.evaluation.faces if study.evaluation else None
        has_faces = bool(faces and faces.has_photos)
        if study.study.source != self._source:  # Leave to publish one set's faces is none for the next.
            self._source = study.study.source
            self.with_faces.setChecked(False)
        why_not = "A report is being written" if running else "Evaluate first"
        enable(self.start, study.summary is not None and not running, why_not)
        enable(self.with_faces, has_faces, "This study has no photos" if study.evaluation else "Evaluate first")
        enable(self.cancel, running, "No report is being written")
        self.changed.emit()

    def write_to(self, folder: Path) -> None:
        context, with_faces = self._context, self.with_faces.isEnabled() and self.with_faces.isChecked()
        evaluation, summary = context.study.evaluation, context.study.summary
        if evaluation is None or summary is None:
            return

        def work(progress: Progress) -> None:
            from faceviz.figures.report.folder import write_report

            write_report(folder, evaluation, summary, progress, with_faces=with_faces)

        def done(_: object) -> None:
            context.announce(f"Saved the report in {folder}, {'with' if with_faces else 'without'} faces.")
            self._set_status("")

        def failed(error: Exception) -> None:
            self._set_status("")
            context.study.report(error)

        def tell(_doing: str, part: float) -> None:
            self._set_status(f"Writing the report… {part:.0%}")

        submit_export(self._parent, context.jobs, REPORT_CHANNEL, work, done, failed, tell, self._cancel)
        self._set_status("Writing the report…")

    def _ask(self) -> None:
        if folder := ask_for_folder(self._parent, "Choose a folder for the report"):
            self.write_to(folder)

    def _cancel(self) -> None:
        self._context.jobs.cancel(REPORT_CHANNEL)
        self._set_status("")

    def _set_status(self, status: str) -> None:
        self.status = status
        self.refresh()


class FigureExport:
    def __init__(self, parent: QWidget, state: ResultsState) -> None:
        self._parent, self._state = parent, state

    def writer(self) -> Writer | None:
        """The results as they show, in one column."""
        if (point := self._state.point) is None:
            return None
        return PaperFigure(point.evaluation, point.summary, _first_kind(self._state, point), yaw=point.row.yaw).write

    def ask(self) -> Writer | None:
        if self._state.point is None:
            return None
        dialog = FigureDialog(self._parent, self._state, self._state.point)
        accepted, make = dialog.exec(), dialog.maker()
        self._state.study.jobs.cancel(_CHANNEL)
        dialog.deleteLater()

        def write(path: Path) -> None:
            make().write(path)

        return write if accepted else None


class FigureDialog(QDialog):
    def __init__(self, parent: QWidget, state: ResultsState, point: Point) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
        self._study, study, kept = state.study, state.study, state.study.runs
        has_runs = bool(kept.shown)
        self._runs = [kept.runs[at] for at in kept.comparable] if has_runs else [Run(study.study, results=study.shown)]
        names = kept.methods if has_runs else point.evaluation.method_names
        methods = [kept.method] if kept.overlay else [key for key in names if key not in state.hidden]
        is_posed, summary = point.row.yaw is not None, point.summary
        kinds = {key: title for key, title in KINDS.items() if is_posed or key in ("det", "roc")}
        self.kind = self._combo(kinds, _first_kind(state, point))
        self.yaw = self._combo({yaw: yaw_name(yaw, summary.either_side) for yaw in summary.yaws}, point.row.yaw)
        self.size_choice = self._combo(
            {key: f"{each.title}, {each.inches[0]:.3g} in" for key, each in WIDTHS.items()}, "column"
        )
        self.methods = self._ticks(names, methods)
        shown = [place for place, at in enumerate(kept.comparable) if at in kept.shown] or [0]
        self.runs = self._ticks(dict(enumerate(titles(self._runs))), shown)
        self.preview = paragraph()
        self.preview.setFixedSize(*_PREVIEW)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setAccessibleName("Preview")
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout()
        rows = {
            "Plot": self.kind,
            "At yaw": self.yaw,
            "Width": self.size_choice,
            "Methods": self.methods,
            "Runs": self.runs,
        }
        for title, field in rows.items():
            form.addRow(title, field)
        form.setRowVisible(self.runs, len(self._runs) > 1)
        form.setRowVisible(self.yaw, is_posed)
        form.addRow(paragraph(_NUMBERS))
        form.addRow(self.buttons)
        layout = QHBoxLayout(self)
        layout.addLayout(form)
        layout.addWidget(self.preview)
        self._show_preview()

    def maker(self) -> Callable[[], PaperFigure]:
        """What makes the chosen figure, on any thread. A run whose results were let go is evaluated again."""
        from faceviz.workflows.study.analyse.overlay import overlaid

        runs, methods = [self._runs[place] for place in _ticked(self.runs)], _ticked(self.methods)
        faces, grouping, is_scores = self._study.faces, self._study.study.settings, not self._study.runs.shown
        choices = self.kind.currentData(), self.size_choice.currentData(), self.yaw.currentData()

        def make() -> PaperFigure:
            ready = runs if is_scores else [evaluated(run, faces, grouping, lambda doing, part: None) for run in runs]
            return PaperFigure(*overlaid(ready, methods), *choices)

        return make

    def _combo(self, texts: Mapping[Any, str], chosen: object) -> QComboBox:
        combo = QComboBox()
        for key, text in texts.items():
            combo.addItem(text, key)
        combo.setCurrentIndex(list(texts).index(chosen))
        combo.currentIndexChanged.connect(self._show_preview)
        return combo

    def _ticks(self, texts: Mapping[Any, str], ticked: list[Any]) -> QListWidget:
        made = QListWidget()
        for key, text in texts.items():
            item = QListWidgetItem(printable(text), made)
            item.setData(Qt.ItemDataRole.UserRole, key)
            item.setCheckState(Qt.CheckState.Checked if key in ticked else Qt.CheckState.Unchecked)
        made.itemChanged.connect(self._show_preview)
        return made

    def _show_preview(self) -> None:
        save, jobs = self.buttons.button(QDialogButtonBox.StandardButton.Save), self._study.jobs
        self.yaw.setEnabled(self.kind.currentData() != "eer")
        save.setEnabled(bool(_ticked(self.methods) and _ticked(self.runs)))
        if not save.isEnabled():
            jobs.cancel(_CHANNEL)
            self.preview.setText("Tick a method and a run.")
            return

        def take(png: bytes) -> None:
            picture, ratio = QPixmap(), self.devicePixelRatioF()
            picture.loadFromData(png)
            size = self.preview.size() * ratio
            picture = picture.scaled(
                size, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            )
            picture.setDevicePixelRatio(ratio)
            self.preview.setPixmap(picture)

        def failed(error: Exception) -> None:
            save.setEnabled(False)
            self.preview.setText(describe(error))

        make = self.maker()
        jobs.submit(_CHANNEL, lambda _: make().drawn()._repr_png_(), take, failed, is_extra=True)


def _first_kind(state: ResultsState, point: Point) -> str:
    plot = state.selection.plot
    return plot if plot in KINDS and (plot != "cmc" or point.row.cmc) else "eer" if point.summary.yaws[1:] else "det"


def _ticked(ticks: QListWidget) -> list[Any]:
    items = map(ticks.item, range(ticks.count()))
    return [item.data(Qt.ItemDataRole.UserRole) for item in items if item.checkState() == Qt.CheckState.Checked]
