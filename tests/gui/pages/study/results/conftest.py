from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor

from faceviz.engine.evaluation.trials import TrialTable
from faceviz.gui.shell.window import MainWindow
from faceviz.storage.data_sets.entries import DataSet, Entry
from faceviz.workflows.study.analyse.summary import summarise
from faceviz.workflows.study.results import Evaluation, FaceSet, Item
from faceviz.workflows.study.settings import Study
from tests.gui.conftest import LEFT, User

PEOPLE, YAWS = 20, (-45.0, 0.0, 45.0, 90.0)
NAMES = {"gm": "GM", "wiam": "WIAM", "igm": "IGM", "new": "A & <b>B</b>"}


def make_evaluation():
    """Everyone against everyone at each yaw. Nothing is scored at +20°, and IGM not at 0°."""
    random = np.random.default_rng(0)
    claimed, real, pose = (each.ravel() for each in np.meshgrid(range(PEOPLE), range(PEOPLE), range(len(YAWS))))
    genuine, yaw = claimed == real, np.array(YAWS)[pose]
    strengths = {"gm": 1.4, "wiam": 3.2, "igm": 2.3, "new": 0.6}
    scores = {key: random.normal(size=len(yaw)) + genuine * (gain - abs(yaw) / 90) for key, gain in strengths.items()}
    scores["igm"][yaw == 0] = np.nan
    people = ("<i>0</i>", *(f"{number:03}" for number in range(1, PEOPLE)))
    # A frontal crop is dark above, and a turned one dark below.
    ramp = np.linspace(0, 1, 115)[:, None] * np.ones(98)
    items = tuple(
        Item(Entry(f"{person} at {at}", Path("absent.png"), person), "", at, crop=ramp[::-1] if at else ramp)
        for person in people
        for at in YAWS
    )
    faces = FaceSet(DataSet(Path("set"), "made up", tuple(item.entry for item in items)), items, (), (), "given")
    photos = claimed * len(YAWS) + 1, real * len(YAWS) + pose, np.full(len(yaw), -1)
    trials = TrialTable(genuine, scores, claimed, real, yaw, np.zeros(len(yaw), int), *photos)
    return Evaluation(Study(Path("set")), trials, NAMES, people, (*YAWS, 20.0), faces, ("absent.npz",))


def score_file(genuine, impostor, **more):
    scores = {"score": np.array([*genuine, *impostor], float), **more}
    trials = TrialTable(np.arange(len(scores["score"])) < len(genuine), scores)
    return Evaluation(Study(Path("scores.csv"), is_scores=True), trials, {"score": "Score"})


class Researcher(User):
    def show(self, evaluation, summary=None):
        study = self.page.controller
        study.study, study.faces = evaluation.study, evaluation.faces
        study.evaluation, study.summary = evaluation, summary or summarise(evaluation)
        study.changed.emit()
        self.view, self.state = self.page.results, self.page.results.state
        self.trials, self.summary = evaluation.trials, study.summary
        self.wait()

    def press(self, widget, *keys):
        for key in keys:
            self.qtbot.keyClick(widget, key)

    def place(self, method, yaw):
        return self.view.curve.to_widget(*self.view.curve.places[self.summary.row(method, yaw)])

    def bars(self, kind):
        """A place in each bar, by its bin."""
        histogram, up = self.state.point.histogram, 0.02 if kind == "genuine" else -0.02
        middles = (histogram.edges[1:] + histogram.edges[:-1]) / 2
        return {at: self.view.histograms.to_widget(middles[at], up) for at in np.flatnonzero(getattr(histogram, kind))}

    def double_click(self, widget, point):
        self.drag(widget, point)
        self._mouse(widget, QEvent.Type.MouseButtonDblClick, point, LEFT, LEFT)
        self.wait()

    def tip(self, widget, point):
        return widget.tip_at(widget.pointer_at(point))

    def count(self, widget, colour):
        return int((np.abs(self.pixels(widget) - QColor(colour).getRgb()[:3]).max(axis=2) < 12).sum())

    def chosen(self):
        return self.state.selection.method, self.state.selection.yaw

    def scores_at(self, method, yaw, genuine):
        return self.trials.scores[method][(self.trials.yaw == yaw) & (self.trials.genuine == genuine)]

    def listed_scores(self):
        return self.trials.scores[self.state.selection.method][self.state.listed].tolist()


@pytest.fixture(scope="module")
def evaluated():
    evaluation = make_evaluation()
    return evaluation, summarise(evaluation)


@pytest.fixture
def her(qtbot, evaluated):
    window = MainWindow("light", "study")
    qtbot.addWidget(window)
    window.resize(1280, 720)
    with qtbot.waitExposed(window):
        window.show()
    made = Researcher(qtbot, window)
    made.show(*evaluated)
    yield made
    window.close()
