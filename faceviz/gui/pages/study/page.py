"""The Study page: the answer, the three steps, and what starts and stops the long jobs."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup, QDragEnterEvent, QDropEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QSizePolicy, QStackedWidget, QVBoxLayout

from faceviz.figures.theme import Theme
from faceviz.gui.page import GAP, MARGIN, Entries, Page, PageContext
from faceviz.gui.pages.study.answer import Words, data_words, train_words
from faceviz.gui.pages.study.data_step import DataStep
from faceviz.gui.pages.study.evaluate_bar import EvaluateBar
from faceviz.gui.pages.study.results.view import ResultsView
from faceviz.gui.pages.study.sources import Sources
from faceviz.gui.pages.study.train_step import TrainStep
from faceviz.gui.pages.study.welcome import Welcome
from faceviz.gui.pair.transfers import Writer, local_paths
from faceviz.gui.progress_strip import ProgressStrip
from faceviz.gui.widgets import parts
from faceviz.gui.widgets.controls import action, button, enable, fill, label
from faceviz.gui.widgets.heading import Headline
from faceviz.gui.widgets.notice_board import NoticeBoard
from faceviz.storage.preferences import remember, remembered

GUIDE = """
<p>A study measures each method's equal error rate (EER) on your data, at each pose. It has three steps.</p>
<p><b>Data.</b> The table counts each person's usable photos at each pose; a cell with <i>!</i> also holds one that
is not used. Select cells, a person or a pose to narrow the sheet. The sheet shows the crops that the methods see:
in a good one the eyes are level and the face fills the frame. Choose a crop to drag its points, set its yaw or leave
it out. In the photo, keys 1 to 5 choose a point and the arrows move it. Your files are never changed.</p>
<p><b>Train</b> is optional. It makes a model from the whole set, for the other pages or for another set. Each curve is
one run of expectation-maximisation (EM), and has converged when it levels off. The settings here apply to Evaluate
too.</p>
<p><b>Evaluate</b> splits the people, trains on one part and tests on the other, so that nobody is on both sides.
<i>Protocol</i> is the split. Choose a <i>model</i> to test it as it is, in place of training one in each fold.</p>
<p><b>Details</b> adds the <i>seed</i>, which draws the split, the half total error rate (HTER) and the cost of the log
likelihood ratios (Cllr). It also shows the <i>oracle</i> of the intersecting geometric mean (IGM): a second photo of
the client at the probe's pose. Taken from the probe itself it is leaky, since IGM has then seen the answer.</p>
<p><b>Results.</b> Click a point of the curve for its scores, the scores for their trials, and a trial to take it apart
on the other pages. After a correction or a change of settings, the results are marked as out of date until you
evaluate again. A double click makes any panel fill the page, and Esc comes back.</p>
<p><b>Runs</b> keeps each evaluation: overlay them, or sweep a setting. <b>Grouping</b> pools left and right, sets the
bands of yaw, and splits the errors by a column of the manifest.</p>
"""
_STEPS = {"data": "Data", "train": "Train", "results": "Results"}
_STALE = "These results are out of date: the settings, the photos or the model have changed. Evaluate again."

_ANSWER_HEIGHT = 62


class StudyPage(Page):
    guide = GUIDE

    def __init__(self, context: PageContext) -> None:
        super().__init__(context)
        self.setAcceptDrops(True)
        self.controller = controller = context.study
        self.step = "data"
        self._evaluation: object = None
        self._data_set: object = None
        self.sources = Sources(self, controller)
        self.answer, self.notices = Headline(self._words), NoticeBoard()
        self.steps = {
            key: action(
                self, title, partial(self.show_step, key), f"Ctrl+{number}", short=f"{number}  {title}", checkable=True
            )
            for number, (key, title) in enumerate(_STEPS.items(), 1)
        }
        tip = "Show the seed, the oracle and every measure, or only the main ones"
        self.details = action(self, "Details", self._toggle_details, "D", tip=tip, checkable=True)
        self.stale_mark = label("▲ out of date", "caution")
        self.stale_mark.setToolTip(_STALE)
        group = QActionGroup(self)
        switch = parts.row(*(button(group.addAction(step), "step") for step in self.steps.values()), spacing=2)
        self.welcome, self.data = Welcome(controller, self.sources), DataStep(context)
        self.training, self.results = TrainStep(context), ResultsView(context)
        self.bar = EvaluateBar(controller, self.training.form, self.sources)
        self.progress = ProgressStrip(controller, "Cancel the study's job")
        # The strip takes the place of the choices, which are locked meanwhile, so that nothing jumps.
        self._tools, self._body = QStackedWidget(), QStackedWidget()
        self._tools.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._body.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for tool in (self.bar, self.progress):
            self._tools.addWidget(tool)
        for part in (self.welcome, self.data, self.training, self.results):
            self._body.addWidget(part)
        top = QHBoxLayout()
        top.addWidget(self.answer, 3)
        top.addWidget(self.notices, 2)
        layout = QVBoxLayout(self.body)
        layout.setContentsMargins(MARGIN, GAP, MARGIN, 0)
        layout.setSpacing(GAP)
        layout.addLayout(top)
        layout.addWidget(parts.row(button(self.sources.menu, "flat"), switch, self.stale_mark, self._tools))
        layout.addWidget(self._body, 1)
        self.entries = self._gather_entries()

        controller.changed.connect(self._refresh)
        self.results.changed.connect(self.answer.refresh)
        self.results.changed.connect(self.figure_changed)
        # What a menu entry acts on comes into view.
        for command in (self.data.undo, self.data.redo, *self.data.editor.commands, *self.data.lists.values()):
            command.triggered.connect(lambda: self.show_step("data"))
        for command in (self.training.train, self.training.form.reset):
            command.triggered.connect(lambda: self.show_step("train"))
        for entry in filter(None, self.results.entries.view):
            entry.triggered.connect(lambda: self.show_step("results"))
        self.show_details("details" in remembered())
        self._refresh()

    def report(self, error: BaseException) -> None:
        self.controller.report(error)

    def show_step(self, step: str) -> None:
        self.step = step
        self._refresh()

    def show_details(self, shown: bool) -> None:
        self.details.setChecked(shown)
        self.bar.show_settings(self.theme.hides_settings, shown)
        self.results.measures.show_details(shown)

    def figure_writer(self) -> Writer | None:
        return self.results.figure.writer()

    def ask_for_figure(self) -> Writer | None:
        return self.results.figure.ask()

    def view_state(self) -> dict[str, Any]:
        name, details = self.training.name.text(), self.details.isChecked()
        return {"step": self.step, "model_name": name, "details": details, "results": self.results.view_state()}

    def restore_view(self, state: dict[str, Any]) -> None:
        self._refresh()  # A study that has only just arrived would otherwise choose the step itself.
        step, name, details, results = (state.get(key) for key in ("step", "model_name", "details", "results"))
        # A workspace that does not say is from a release that showed everything.
        self.show_details(details if isinstance(details, bool) else bool(state) or "details" in remembered())
        self.results.restore_view(results if isinstance(results, dict) else {})
        self.training.name.setText(name if isinstance(name, str) else "my model")
        self.show_step(step if isinstance(step, str) and step in _STEPS else "data")

    def set_theme(self, theme: Theme) -> None:
        self.setStyleSheet(parts.style_sheet(theme))
        self.bar.show_settings(theme.hides_settings, self.details.isChecked())
        super().set_theme(theme)

    def fit(self) -> None:
        for widget in (self.answer, self.notices):
            widget.setFixedHeight(round(_ANSWER_HEIGHT * self.theme.scale))

    def showEvent(self, event: QShowEvent) -> None:
        """London or a model may have arrived while another page was showing."""
        self.sources.refresh()
        self.welcome.refresh()
        self.training.list_models()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.sources.receive(local_paths(event.mimeData()))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _toggle_details(self) -> None:
        self.show_details(self.details.isChecked())
        remember("details", self.details.isChecked())

    def _gather_entries(self) -> Entries:
        data, bar, training, theirs = self.data, self.bar, self.training, self.results.entries
        return Entries(
            file=(*self.sources.menu.actions(), *theirs.file),
            export=theirs.export,
            edit=(
                *(data.undo, data.redo, fill(QMenu("Photo", self), *data.editor.commands), None),
                *(training.form.reset, training.train, training.use, None),
                *(bar.protocol.menu, bar.oracle.menu, bar.model.menu, bar.evaluate, self.progress.cancel, None),
                *theirs.edit,
            ),
            view=(
                self.details,
                *self.steps.values(),
                fill(QMenu("Photos", self), *data.lists.values(), None, data.everyone),
                None,
                *theirs.view,
            ),
            header=(data.undo, *theirs.header, self.details),
        )

    @property
    def _showing(self) -> str:
        """The step that was asked for, once it has something to show."""
        return self.step if self.steps[self.step].isEnabled() else "results" if self.controller.evaluation else "data"

    def _words(self) -> Words:
        if self.controller.task == "evaluate":
            return "Evaluating…", "What is finished is cached, so a cancel loses little."
        if self._showing == "results" and self.controller.task != "open":
            return self.results.headline()
        return train_words(self.controller) if self._showing == "train" else data_words(self.controller)

    def _refresh(self) -> None:
        controller, faces, evaluation = self.controller, self.controller.faces, self.controller.evaluation
        data_set = faces.data if faces else None
        if data_set is not self._data_set:
            self._data_set, self.step = data_set, "data"
        if evaluation is not self._evaluation:
            self._evaluation, self.step = evaluation, "results" if evaluation else self.step
        no_set = "A score file has no photos" if controller.study.is_scores else "Open a data set first"
        enable(self.steps["data"], faces is not None or evaluation is None, no_set)
        enable(self.steps["train"], faces is not None, no_set)
        enable(self.steps["results"], evaluation is not None, "Evaluate first")
        showing = self._showing
        self.steps[showing].setChecked(True)
        bodies = {"data": self.data if faces else self.welcome, "train": self.training, "results": self.results}
        if self._body.currentWidget() is not bodies[showing]:
            self.enlargement.restore()  # It would cover the new step with a card of the old one.
            self._body.setCurrentWidget(bodies[showing])
        self._tools.setCurrentWidget(self.progress if controller.why_busy else self.bar)
        self.stale_mark.setVisible(controller.is_stale)
        self._show_notices(showing)
        self.answer.refresh()

    def _show_notices(self, showing: str) -> None:
        controller, faces, evaluation = self.controller, self.controller.faces, self.controller.evaluation
        warnings, news = (faces.warnings, faces.news) if faces else ((), ())
        if showing == "train" and controller.training:
            warnings = (*controller.training[1].warnings, *warnings)
        if showing == "results" and evaluation:
            if evaluation.groups and faces:  # The evaluation tells which columns are still unused.
                warnings = tuple(each for each in warnings if each not in faces.data.unused_warnings())
            warnings = (*([_STALE] if controller.is_stale else []), *evaluation.warnings, *warnings)
        if evaluation and evaluation.study.is_scores:
            news = (evaluation.understood,)
        old_news = evaluation.faces.news if evaluation and evaluation.faces else ()
        cautions = [line for line in dict.fromkeys(warnings) if line not in (*news, *old_news)]
        self.notices.show_notices(controller.error.splitlines(), list(news), cautions)
        self.notices.setVisible(bool(controller.error or news or cautions))
