"""The study and the long jobs that follow from it. It needs no screen, and loads the workflows only when they run."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from faceviz.errors import InputError, NoLabelsError
from faceviz.gui.jobs import Jobs
from faceviz.gui.widgets.notice_board import describe
from faceviz.progress import Progress
from faceviz.storage.corrections import Correction, read_correction, write_correction
from faceviz.storage.library import library_path
from faceviz.workflows.example_set import example_set
from faceviz.workflows.study.results import Evaluation, FaceSet
from faceviz.workflows.study.settings import Settings, Study

if TYPE_CHECKING:
    from faceviz.workflows.study.summary import Summary
    from faceviz.workflows.study.train import Training

Result = TypeVar("Result")

REPORT_CHANNEL = "report"

_CHANNEL = "study"
_LONG_TASKS = {
    "open": "A data set is being read",
    "train": "A model is training",
    "evaluate": "An evaluation is running",
}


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
        self.training: tuple[str, Training] | None = None  # The latest model's name, and what it learned from.
        self.curves: dict[str, tuple[float, ...]] = {}
        self.task = self.error = ""
        self.lacks_labels = False  # Whether that is what `error` says.
        # Each step is a digest and the correction that it goes back, or forward, to.
        self.undo_steps: list[tuple[str, Correction]] = []
        self.redo_steps: list[tuple[str, Correction]] = []
        self._model_replaced = self._corrected_since = self._owes_corrections = False
        self._curve_grew.connect(self._take_curve, Qt.ConnectionType.QueuedConnection)

    @property
    def is_stale(self) -> bool:
        """Whether settings, corrections or the model have changed since the evaluation that is showing."""
        done, is_corrected = self.evaluation, self._corrected_since and self.study.protocol.takes_corrections
        return done is not None and (done.study != self.study or is_corrected or self._model_replaced)

    @property
    def why_busy(self) -> str:
        """Empty unless a long task runs, which starting another would cancel."""
        return f"{_LONG_TASKS[self.task]}. Wait for it, or cancel it." if self.task in _LONG_TASKS else ""

    def work_at_stake(self, quitting: bool) -> str:
        """What is running and too long to drop without asking. A report outlives its study, but not the window."""
        if self.task in ("train", "evaluate"):
            return _LONG_TASKS[self.task]
        return "A report is being written" if quitting and self.jobs.is_running(REPORT_CHANNEL) else ""

    def open(self, study: Study, then_evaluate: bool = False) -> None:
        """What is open stays, unless the new source can be read."""

        def read(progress: Progress) -> FaceSet:
            from faceviz.workflows.study.prepare import prepare_faces

            return prepare_faces(study, progress)

        def take(faces: FaceSet | None) -> None:
            self.study, self.faces, self.evaluation, self.summary = study, faces, None, None
            self._forget_steps()
            if then_evaluate and faces:
                self.evaluate()

        if study.source is None:
            take(None)
            self.cancel()
        elif study.is_scores:
            self._evaluate(study, None)
        else:
            self._run("open", read, take)

    def open_rendered_example(self) -> None:
        settings = self.study.settings
        self._run("open", example_set, lambda source: self.open(Study(source, settings=settings)))

    def set_settings(self, settings: Settings) -> None:
        self.study = replace(self.study, settings=settings)
        self.changed.emit()

    def set_model(self, model: str | None) -> None:
        self.study = replace(self.study, model=model)
        self.changed.emit()

    def correction(self, digest: str) -> Correction:
        """As stored, which `faces` may not show yet. A damaged one counts as none, so that it can be replaced."""
        try:
            return read_correction(digest) or Correction()
        except InputError:
            return Correction()

    def correct(self, digest: str, correction: Correction) -> None:
        """It is stored at once, so that a cancel or a crash does not lose it."""
        before = self.correction(digest)
        if self._store(digest, correction):
            if correction != before:
                self.undo_steps.append((digest, before))
                self.redo_steps.clear()
            self._apply_corrections()

    def step_corrections(self, direction: int) -> str | None:
        """Undo with -1 and redo with 1. Returns the digest of the photo that changed."""
        source, other = (self.undo_steps, self.redo_steps) if direction < 0 else (self.redo_steps, self.undo_steps)
        if not source:
            return None
        digest, correction = source[-1]
        before = self.correction(digest)
        if not self._store(digest, correction):
            return None
        source.pop()
        other.append((digest, before))
        self._apply_corrections()
        return digest

    def train(self, name: str) -> None:
        """Into the library, replacing a model of that name."""
        faces, settings, path = self.faces, self.study.settings, library_path(name)
        if faces is None:
            return

        def work(progress: Progress) -> "Training":
            from faceviz.workflows.study.train import train_model

            return train_model(faces, settings, path, progress, on_curve=self._curve_grew.emit)

        def take(training: "Training") -> None:
            self.training = name, training
            self._model_replaced |= self.evaluation is not None and self.evaluation.study.model == name
            self.trained.emit(name)

        self.curves, self.training = {}, None
        self.curves_changed.emit()
        self._run("train", work, take)

    def evaluate(self) -> None:
        if self.study.source:
            self._evaluate(self.study, self.faces)

    def cancel(self) -> None:
        self.jobs.cancel(_CHANNEL)
        self._end_early()
        self.changed.emit()

    def report(self, error: BaseException) -> None:
        self.error, self.lacks_labels = describe(error), isinstance(error, NoLabelsError)
        self.changed.emit()

    def _store(self, digest: str, correction: Correction) -> bool:
        try:
            if self.why_busy:
                raise InputError(f"The correction was not stored. {self.why_busy}")
            write_correction(digest, correction)
        except InputError as error:
            self.report(error)
            return False
        return True

    def _apply_corrections(self) -> None:
        faces = self.faces

        def redo(progress: Progress) -> FaceSet | None:
            from faceviz.workflows.study.prepare import with_corrections

            return with_corrections(faces, progress) if faces else None

        def take(corrected: FaceSet | None) -> None:
            self.faces, self._corrected_since, self._owes_corrections = corrected, True, False

        self._owes_corrections = True
        self._run("correct", redo, take)

    def _end_early(self) -> None:
        """The set that stays must show its stored corrections, even if the task that ended had displaced them."""
        self.task = ""
        if self._owes_corrections:
            self._apply_corrections()

    def _forget_steps(self) -> None:
        self.undo_steps, self.redo_steps, self.curves, self.training = [], [], {}, None
        self._owes_corrections = False

    def _evaluate(self, study: Study, faces: FaceSet | None) -> None:
        def work(progress: Progress) -> tuple[Evaluation, "Summary"]:
            from faceviz.workflows.study.evaluate import evaluate
            from faceviz.workflows.study.summary import summarise

            evaluation = evaluate(study, faces, progress)
            return evaluation, summarise(evaluation, progress)

        def take(done: tuple[Evaluation, "Summary"]) -> None:
            self.evaluation, self.summary = done
            self._model_replaced = self._corrected_since = False
            if study.is_scores:
                self.study, self.faces = study, None
                self._forget_steps()

        self._run("evaluate", work, take)

    def _run(self, task: str, work: Callable[[Progress], Result], take: Callable[[Result], object]) -> None:
        def done(result: Result) -> None:
            self.task = ""
            take(result)
            self.changed.emit()

        def failed(error: Exception) -> None:
            self._owes_corrections &= task != "correct"
            self._end_early()
            self.report(error)

        self.task, self.error = task, ""
        self.jobs.submit(_CHANNEL, work, done, failed, self.progressed.emit)
        self.changed.emit()

    def _take_curve(self, name: str, values: tuple[float, ...]) -> None:
        if self.task == "train":
            self.curves[name] = values
            self.curves_changed.emit()
