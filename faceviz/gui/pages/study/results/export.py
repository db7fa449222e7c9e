"""The report's way out: a folder dialog, then a long job."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from faceviz.gui.page import PageContext
from faceviz.gui.study_controller import REPORT_CHANNEL
from faceviz.gui.widgets.controls import action, enable
from faceviz.gui.widgets.file_dialogs import ask_for_folder, submit_export
from faceviz.progress import Progress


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
