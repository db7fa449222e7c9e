"""The study and the long jobs that follow from it. It needs no screen, and loads the workflows only when they run."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from faceviz.gui.jobs import Jobs
from faceviz.gui.widgets.notice_board import describe
from faceviz.storage.corrections import Correction, write_correction
from faceviz.storage.downloads import Progress
from faceviz.storage.library import library_path
from faceviz.workflows.study.results import Evaluation, FaceSet
from faceviz.workflows.study.settings import Settings, Study

if TYPE_CHECKING:
    from faceviz.workflows.study.summary import Summary

Result = TypeVar("Result")

_CHANNEL = "study"


class StudyController(QObject):
    """`task` is what is running: "open", "correct", "train", "evaluate" or "". `curves` are EM's log likelihoods."""

    changed = Signal()
    progressed = Signal(str, float)
    curves_changed = Signal()
    trained = Signal(str)
    _curve_grew = Signal(str, object)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.jobs = jobs
        self.study = Study()
        self.faces: FaceSet | None = None
        self.evaluation: Evaluation | None = None
        self.summary: Summary | None = None
        self.curves: dict[str, tuple[float, ...]] = {}
        self.task = self.error = ""
        self._curve_grew.connect(self._take_curve, Qt.ConnectionType.QueuedConnection)

    @property
    def is_stale(self) -> bool:
        """Whether settings or corrections have changed since the evaluation that is showing."""
        done = self.evaluation
        return done is not None and (done.study != self.study or done.faces is not self.faces)

    def open(self, study: Study, then_evaluate: bool = False) -> None:
        """What is open stays, unless the new source can be read."""

        def read(progress: Progress) -> FaceSet:
            from faceviz.workflows.study.prepare import prepare_faces

            return prepare_faces(study, progress)

        def take(faces: FaceSet | None) -> None:
            self.study, self.faces, self.evaluation, self.summary = study, faces, None, None
            if then_evaluate and faces:
                self.evaluate()

        if study.source is None:
            self.cancel()
            take(None)
            self.changed.emit()
        elif study.is_scores:
            self._evaluate(study, None)
        else:
            self._run("open", read, take)

    def set_settings(self, settings: Settings) -> None:
        self.study = replace(self.study, settings=settings)
        self.changed.emit()

    def set_model(self, model: str | None) -> None:
        self.study = replace(self.study, model=model)
        self.changed.emit()

    def correct(self, digest: str, correction: Correction) -> None:
        """It is stored at once, so that a cancel or a crash does not lose it."""
        faces = self.faces

        def redo(progress: Progress) -> FaceSet | None:
            from faceviz.workflows.study.prepare import with_corrections

            return with_corrections(faces, progress) if faces else None

        write_correction(digest, correction)
        self._run("correct", redo, lambda corrected: setattr(self, "faces", corrected))

    def train(self, name: str) -> None:
        """Into the library, replacing a model of that name."""
        faces, settings, path = self.faces, self.study.settings, library_path(name)
        if faces is None:
            return

        def work(progress: Progress) -> None:
            from faceviz.workflows.study.train import train_model

            train_model(faces, settings, path, progress, on_curve=self._curve_grew.emit)

        self.curves = {}
        self.curves_changed.emit()
        self._run("train", work, lambda _: self.trained.emit(name))

    def evaluate(self) -> None:
        if self.study.source:
            self._evaluate(self.study, self.faces)

    def cancel(self) -> None:
        self.jobs.cancel(_CHANNEL)
        self.task = ""
        self.changed.emit()

    def report(self, error: BaseException) -> None:
        self.error = describe(error)
        self.changed.emit()

    def _evaluate(self, study: Study, faces: FaceSet | None) -> None:
        def work(progress: Progress) -> tuple[Evaluation, "Summary"]:
            from faceviz.workflows.study.evaluate import evaluate_poses
            from faceviz.workflows.study.score_files import evaluate_score_file
            from faceviz.workflows.study.summary import summarise

            evaluation = evaluate_poses(study, faces, progress) if faces else evaluate_score_file(study, progress)
            return evaluation, summarise(evaluation, progress)

        def take(done: tuple[Evaluation, "Summary"]) -> None:
            self.evaluation, self.summary = done
            if study.is_scores:
                self.study, self.faces = study, None

        self._run("evaluate", work, take)

    def _run(self, task: str, work: Callable[[Progress], Result], take: Callable[[Result], object]) -> None:
        def done(result: Result) -> None:
            self.task = ""
            take(result)
            self.changed.emit()

        def failed(error: Exception) -> None:
            self.task = ""
            self.report(error)

        self.task, self.error = task, ""
        self.jobs.submit(_CHANNEL, work, done, failed, self.progressed.emit)
        self.changed.emit()

    def _take_curve(self, name: str, values: tuple[float, ...]) -> None:
        if self.task == "train":
            self.curves[name] = values
            self.curves_changed.emit()
