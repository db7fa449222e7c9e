"""The study and the long jobs that follow from it. It needs no screen, and loads the workflows only when they run."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from faceviz.errors import InputError, NoLabelsError
from faceviz.gui.jobs import Jobs
from faceviz.gui.widgets.notice_board import describe
from faceviz.progress import Progress
from faceviz.storage.corrections import Correction, read_correction, write_correction
from faceviz.storage.models.library import library_path
from faceviz.storage.outputs import check_outputs
from faceviz.storage.tables.cells import plain_name
from faceviz.workflows.example_set import example_set
from faceviz.workflows.study.analyse.grouping import columns_of
from faceviz.workflows.study.analyse.runs import Run, RunList, corrections_of, method_changed_by
from faceviz.workflows.study.results import Evaluation, FaceSet
from faceviz.workflows.study.settings import Settings, Study

if TYPE_CHECKING:
    from faceviz.workflows.study.analyse.summary import Summary
    from faceviz.workflows.study.run.train import Training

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
        self.runs = RunList()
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
    def shown(self) -> "tuple[Evaluation, Summary] | None":
        """The results on show: the overlay of several runs, or else the one evaluation."""
        return self.runs.overlay or ((self.evaluation, self.summary) if self.evaluation and self.summary else None)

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

    def open(self, study: Study, then_evaluate: bool = False, runs: RunList | None = None) -> None:
        """What is open stays, unless the new source can be read. `runs` replace the list, and say which show."""

        def read(progress: Progress) -> FaceSet:
            from faceviz.workflows.study.prepare.faces import prepare_faces

            return prepare_faces(study, progress)

        def take(faces: FaceSet | None) -> None:
            self.study, self.faces, self.evaluation, self.summary = study, faces, None, None
            self.runs = (runs or replace(self.runs, shown=())).without_results()
            self._forget_steps()
            if faces and plain_name(study.settings.group_by) not in columns_of(faces):
                self.study = replace(study, settings=study.settings.changed(group_by=""))
            if then_evaluate and faces:
                self.show_runs(self.runs) if self.runs.shows_data_of(study) else self.evaluate()

        if study.source is None:
            take(None)
            self.cancel()
        elif study.is_scores:
            self._read_scores(study)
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
        faces, study, path = self.faces, self.study, library_path(name)
        if faces is None:
            return

        def work(progress: Progress) -> "Training":
            from faceviz.workflows.study.run.train import train_model

            check_outputs([path], replace(study, model=None).inputs())
            return train_model(faces, study.settings, path, progress, on_curve=self._curve_grew.emit)

        def take(training: "Training") -> None:
            self.training = name, training
            self._model_replaced |= self.evaluation is not None and self.evaluation.study.model == name
            self.trained.emit(name)

        self.curves, self.training = {}, None
        self.curves_changed.emit()
        self._run("train", work, take)

    def evaluate(self) -> None:
        if self.study.is_scores:
            self._read_scores(self.study)
        elif self.faces:
            self.show_runs(self.runs.with_run(Run(self.study, corrections_of(self.faces))))

    def sweep(self, studies: Sequence[Study], setting: str) -> None:
        """Evaluate each, and overlay them by a method that the setting changes."""
        if faces := self.faces:
            runs = self.runs.with_overlay_of([Run(each, corrections_of(faces)) for each in studies])
            self.show_runs(replace(runs, method=method_changed_by(setting)), adopt=True)

    def choose_run(self, number: int) -> None:
        """Show a run and take up its settings. Its data set is opened if it is not open."""
        run, runs = self.runs.runs[number], self.runs.led_by(number)
        if run.shares_data_with(self.study) and self.faces:
            self.show_runs(runs, adopt=True)
        else:
            self.open(run.study, then_evaluate=True, runs=runs)

    def show_runs(self, wanted: RunList, adopt: bool = False) -> None:
        """Evaluate whatever the list shows and lacks. With `adopt`, the settings become its leading run's."""
        faces, grouping = self.faces, self.study.settings

        def take(runs: RunList) -> None:
            self.runs, run = runs, runs.runs[runs.shown[0]]
            self._model_replaced &= run.results is not None and run.results[0] is self.evaluation
            self.evaluation, self.summary = run.results or (None, None)
            self._corrected_since = faces is not None and run.corrections != corrections_of(faces)
            self.study = run.study if adopt else self.study

        self._run("evaluate", lambda progress: wanted.settled(faces, grouping, progress), take)

    def rename_run(self, name: str) -> None:
        self.runs = self.runs.renamed(name)
        self.show_runs(self.runs) if self.runs.overlay else self.changed.emit()

    def delete_run(self) -> None:
        """Delete the leading run. Another of this data set takes its place, if there is one."""
        self.runs, self.evaluation, self.summary = self.runs.without_leader(), None, None
        self.show_runs(self.runs, adopt=True) if self.runs.shown else self.changed.emit()

    def regroup(self, **changes: Any) -> None:
        """Change the `GROUPING` settings, which need no new scores."""
        self.set_settings(self.study.settings.changed(**changes))
        if self.evaluation and self.runs.shown:
            self.show_runs(self.runs)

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
            from faceviz.workflows.study.prepare.faces import with_corrections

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

    def _read_scores(self, study: Study) -> None:
        def work(progress: Progress) -> tuple[Evaluation, "Summary"]:
            from faceviz.workflows.study.analyse.summary import summarise
            from faceviz.workflows.study.run.evaluate import evaluate

            evaluation = evaluate(study, None, progress)
            return evaluation, summarise(evaluation, progress)

        def take(done: tuple[Evaluation, "Summary"]) -> None:
            self.evaluation, self.summary = done
            self._model_replaced = self._corrected_since = False
            self.study, self.faces, self.runs = study, None, replace(self.runs, shown=()).without_results()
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
