import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QToolTip

from faceviz.engine.evaluation.trials import TrialTable
from faceviz.figures.theme import DARK, LIGHT
from faceviz.gui.pages.study.results import state as state_module
from faceviz.gui.pages.study.results.words import percent
from faceviz.gui.window import MainWindow
from faceviz.storage.data_sets.entries import DataSet, Entry
from faceviz.workflows.study.results import Evaluation, FaceSet, Item
from faceviz.workflows.study.settings import Study
from faceviz.workflows.study.summary import summarise

from .conftest import User

PEOPLE, YAWS = 20, (-45.0, 0.0, 45.0, 90.0)
NAMES = {"gm": "GM", "wiam": "WIAM", "igm": "IGM", "new": "A & <b>B</b>"}
Key = Qt.Key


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
        return self.view.curve.places(self.state.point)[self.summary.row(method, yaw)]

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


def test_it_opens_on_wiam_against_gm_at_three_quarters(her):
    wiam, gm = (her.summary.row(key, 45).eer for key in ("wiam", "gm"))
    found = her.summary.difference("gm", "wiam", 45)
    headline, note = her.view.headline()
    assert headline == f"At +45°, WIAM has an EER of {wiam:.1%}; GM has {gm:.1%}."
    assert f"{100 * (gm - wiam):.1f} points lower than GM's" in note
    assert f"(95% interval {-100 * found.high:.1f} to {-100 * found.low:.1f}): a clear gain." in note


def test_markers_stand_at_their_rates_and_a_gap_breaks_the_line(her):
    curve = her.view.curve
    axes, pixels = curve.axes(her.state.point), her.pixels(curve)
    for yaw in YAWS:
        place = her.place("wiam", yaw)
        assert place.y() == pytest.approx(axes.y_of(her.summary.row("wiam", yaw).eer))
        assert tuple(pixels[int(place.y()), int(place.x())]) == QColor(LIGHT.methods["wiam"]).getRgb()[:3]
    colourful = np.ptp(pixels, axis=2) > 60
    assert not colourful[:, round(axes.x_of(20))].any()
    assert colourful[:, round(axes.x_of(70))].any()


def test_a_click_or_the_arrows_choose_a_point(her):
    her.drag(her.view.curve, her.place("gm", 90))
    assert (*her.chosen(), her.state.selection.against) == ("gm", 90, "wiam")
    assert "points higher than WIAM's" in her.view.headline()[1]
    her.drag(her.view.curve, her.place("igm", 45))
    her.press(her.view.curve, Key.Key_Left)
    assert her.chosen() == ("igm", -45)
    her.press(her.view.curve, *[Key.Key_Up] * 4)
    assert her.chosen() == (max(NAMES, key=lambda key: her.summary.row(key, -45).eer), -45)


def test_the_legend_hides_a_method_but_never_the_last(her):
    view = her.view
    assert her.count(view.curve, LIGHT.methods["gm"]) > 50
    her.drag(view.legend, view.legend.boxes()["gm"].center())
    assert her.count(view.curve, LIGHT.methods["gm"]) == 0
    assert not view.shown["gm"].isChecked()
    for key in ("wiam", "igm", "new"):
        her.do(view.shown[key])
    assert her.chosen() == ("new", 45)
    assert view.shown["new"].isChecked()


def test_rates_follow_the_threshold(her):
    view, point = her.view, her.state.point
    axes, red_at_first = view.histograms.axes(point), her.count(view.histograms, LIGHT.different)
    her.drag(view.histograms, axes.point(her.state.threshold, 0), axes.point(-0.5, 0))
    accepts, rejects = (her.scores_at("wiam", 45, False) >= -0.5).sum(), (her.scores_at("wiam", 45, True) < -0.5).sum()
    assert her.state.threshold == pytest.approx(-0.5)
    assert [each[:3] for each in view.measures.measures(point)[:3]] == [
        ("FRR", f"{rejects / 20:.1%}", f"{rejects} of 20 rejected"),
        ("FAR", f"{accepts / 380:.1%}", f"{accepts} of 380 accepted"),
        ("EER", f"{point.row.eer:.1%}", f"{100 * point.row.low:.1f}–{point.row.high:.1%}"),
    ]
    assert her.count(view.histograms, LIGHT.different) > 2 * red_at_first
    her.press(view.histograms, Key.Key_Right)
    assert -0.5 < her.state.threshold < -0.4
    her.do(view.reset)
    assert her.state.threshold == point.row.threshold


@pytest.mark.parametrize("plot", ["det", "roc", "tippett"])
def test_the_threshold_rides_on_each_curve(her, plot):
    view, point = her.view, her.state.point
    her.do(view.plots[plot])
    her.state.set(threshold=0.5)
    place, rates = view.trade_offs.threshold_places(point)[-1], point.roc.rates_at(0.5)
    assert her.count(view.trade_offs, LIGHT.genuine if plot == "tippett" else LIGHT.methods["wiam"]) > 100
    assert tuple(her.colour_at(view.trade_offs, place)) == QColor(LIGHT.text).getRgb()[:3]
    if plot == "roc":
        assert place == view.trade_offs.axes(point).point(rates.far, 1 - rates.frr)
    her.do(view.reset)
    her.drag(view.trade_offs, place)
    assert point.roc.rates_at(her.state.threshold).far == pytest.approx(rates.far, abs=0.02)


def test_a_side_or_a_bin_lists_its_trials_worst_first(her):
    plot, point = her.view.histograms, her.state.point
    impostors = sorted(her.scores_at("wiam", 45, False), reverse=True)
    assert her.listed_scores() == sorted(her.scores_at("wiam", 45, True))
    her.drag(plot, plot.axes(point).box.bottomRight() - QPointF(5, 5))
    assert her.listed_scores() == impostors
    binned = []
    for index, bar in reversed(plot.bars(point, "impostor").items()):
        her.drag(plot, bar.center())
        assert len(her.state.listed) == round(point.histogram.impostor[index] * 380)
        binned += her.listed_scores()
    assert binned == impostors
    her.do(her.view.bin_steps[1])
    assert her.state.selection.bin == sorted(plot.bars(point, "impostor"))[1]
    index, bar = next(iter(plot.bars(point, "genuine").items()))
    her.drag(plot, bar.center())
    genuine = np.sort(her.scores_at("wiam", 45, True))
    assert her.listed_scores() == genuine[genuine < point.histogram.edges[index + 1]].tolist()


def test_mended_and_caused_errors_for_any_two_methods(her):
    def wrong(key):
        errs = (her.trials.scores[key] >= her.summary.row(key, 45).threshold) != her.trials.genuine
        return set(np.flatnonzero(errs & (her.trials.yaw == 45)))

    view = her.view
    her.do(view.lists["mended"])
    assert set(her.state.listed) == wrong("gm") - wrong("wiam")
    assert view.trials.heading.title == f"WIAM mends {len(her.state.listed)} of GM's errors"
    outcomes = [view.trials.grid.tile_at(place).outcome for place in range(len(her.state.listed))]
    assert outcomes == np.where(her.trials.genuine[her.state.listed], "now accepted", "now rejected").tolist()
    her.do(view.trials.against.options["new"])
    her.do(view.trials.method.options["igm"])
    her.do(view.lists["caused"])
    assert set(her.state.listed) == wrong("igm") - wrong("new")
    assert "IGM's EER" in view.trials.difference.text()
    her.do(view.trials.against.options["igm"])
    assert set(her.state.listed) == wrong("new") - wrong("igm")


def test_a_tile_shows_its_photos_and_opens_its_trial(her, monkeypatch):
    monkeypatch.setattr("faceviz.workflows.study.trial.trial_subjects", lambda evaluation, index: index)
    opened, grid = [], her.view.trials.grid
    monkeypatch.setattr(her.controller, "open_trial", lambda load, method: opened.append((load(), method)))
    her.do(her.view.lists["impostor"])
    box, index = grid.boxes()[1], her.state.listed[1]
    gallery, probe = (her.colour_at(grid, box.topLeft() + QPointF(part * box.width(), 9))[0] for part in (0.3, 0.7))
    assert gallery < 100 < 180 < probe
    tile, people = grid.tile_at(1), her.state.point.evaluation.people
    assert tile.names == (people[her.trials.claimed[index]], people[her.trials.real[index]])
    assert (tile.outcome, grid.tile_at(379).outcome) == ("false accept", "true reject")
    her.drag(grid, box.center())
    her.press(grid, Key.Key_End, Key.Key_Return)
    assert opened == [(index, "wiam"), (her.state.listed[379], "wiam")]
    selection = her.state.selection
    for page in ("compare", "study"):
        her.window.show_page(page)
        her.wait()
    assert her.state.selection == selection
    assert 379 in grid.boxes()


def test_a_trial_that_cannot_be_loaded_says_why_in_place(her):
    her.do(her.view.trials.open)
    assert her.view.trials.problem.isVisible()
    assert "model is gone" in her.view.trials.problem.text()


def test_a_name_with_tags_stays_text_in_a_tooltip(her):
    grid = her.view.trials.grid
    her.state.set(place=her.trials.claimed[her.state.listed].tolist().index(0))
    at = grid.boxes()[grid.current].center().toPoint()
    QApplication.sendEvent(grid, QHelpEvent(QHelpEvent.Type.ToolTip, at, grid.mapToGlobal(at)))
    assert "<i>0</i> and <i>0</i>" in QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()
    QToolTip.hideText()


def test_a_score_file_is_a_dot_and_a_list_of_text(her):
    her.do(her.view.lists["mended"])
    her.show(score_file([0.9, 0.8, 0.4], [0.5, 0.3, 0.2, 0.1]))
    view = her.view
    assert view.headline()[0] == "These scores have an equal error rate of 25.0%."
    assert her.place("score", None).x() == pytest.approx(view.curve.axes(her.state.point).x_of(0.25))
    assert view.trials.grid.tile_at(0).names[0] == "trial 3"
    assert view.trials.why_closed.isVisible()
    assert "no photos" in view.trials.why_closed.text()
    assert not any(each.isEnabled() for each in (view.trials.open, view.lists["mended"], view.export.with_faces))


def test_a_dot_plot_has_a_line_for_each_method(her):
    her.show(score_file([3, 4, 5], [0, 1, 2], other=np.array([1.0, 4, 5, 0, 2, 3])))
    first, second = (her.place(key, None) for key in ("score", "other"))
    assert second.y() > first.y() + 20
    her.drag(her.view.curve, QPointF(10, second.y()))
    assert her.chosen() == ("other", None)
    her.press(her.view.curve, Key.Key_Up)
    assert her.chosen() == ("score", None)


@pytest.mark.parametrize(
    ("genuine", "impostor", "words"),
    [
        ([1, 1], [1, 1], "50.0%"),
        ([np.inf, 2e-9], [-np.inf, 1e-9, np.nan], "0.0%"),
        ([1e300], [-1e300], "0.0%"),
        ([1, 2], [], "no error rate"),
    ],
)
def test_odd_scores_still_draw(her, genuine, impostor, words):
    her.show(score_file(genuine, impostor))
    assert words in her.view.headline()[0]
    for plot in her.view.plots:
        her.state.set(plot=plot)
        assert her.pixels(her.view).std() > 0


def test_a_long_list_is_ranked_off_the_interface_thread(her, monkeypatch):
    monkeypatch.setattr(state_module, "_MOST_RANKED_AT_ONCE", 10)
    her.state.select("gm", 90)
    assert her.view.trials.heading.title == "Ranking the trials…"
    her.state.select("igm", -45)
    her.wait()
    assert her.listed_scores() == sorted(her.scores_at("igm", -45, True))


def test_the_selection_is_restored_and_outlives_a_new_evaluation(her, evaluated):
    her.state.select("igm", 90)
    her.state.toggle_method("new")
    her.state.set(plot="det")
    selection, kept = her.state.selection, json.loads(json.dumps(her.view.view_state()))
    her.view.restore_view({"method": [], "yaw": "x", "plot": 3, "hidden": 1})
    assert (*her.chosen(), her.state.selection.plot) == ("wiam", 45, "scores")
    her.view.restore_view(kept)
    her.show(evaluated[0], replace(evaluated[1]))
    assert her.state.selection == selection


def test_the_report_has_faces_only_when_ticked(her, monkeypatch, tmp_path):
    written = []
    monkeypatch.setattr("faceviz.figures.report.write_report", lambda *args, with_faces: written.append(with_faces))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    her.do(her.view.export.start)
    her.view.faces_box.click()
    her.do(her.view.export.start)
    assert written == [False, True]
    assert her.window.footer.message.text() == f"Saved the report in {tmp_path}, with faces."
    her.show(replace(her.state.point.evaluation, study=Study(Path("another set"))), her.summary)
    assert not her.view.faces_box.isChecked()


def test_a_report_is_written_or_its_failure_shown(her, tmp_path):
    source = tmp_path / "scores.csv"
    source.write_text("")
    her.show(replace(score_file([0.9, 0.8, 0.4], [0.5, 0.3, 0.2, 0.1]), study=Study(source, is_scores=True)))
    for folder in (tmp_path / "report", source):
        her.view.export.write_to(folder)
        her.wait()
    assert "25.0" in next((tmp_path / "report").glob("*.html")).read_text(encoding="utf-8")
    assert "scores.csv" in her.page.notices.toPlainText()
    assert her.view.export.start.isEnabled()


def test_no_key_has_two_meanings(her):
    def actions(menu):
        for each in menu.actions():
            yield from actions(menus[each]) if each in menus else [each]

    menus = {menu.menuAction(): menu for menu in her.window.findChildren(QMenu)}
    keys = [key.toString() for each in set(actions(her.window.menuBar())) for key in each.shortcuts()]
    assert "Ctrl+M" in keys
    assert sorted(keys) == sorted(set(keys))


@pytest.mark.parametrize(("theme", "colours"), [("dark", DARK), ("projector", LIGHT)])
def test_every_theme_draws_with_nothing_overlapping(her, theme, colours):
    her.window.choose_theme(theme)
    her.do(her.view.lists["mended"])
    view = her.view
    parts = view.curve, view.legend, view.histograms, view.measures, view.trials.heading, view.trials.grid
    boxes = [part.rect().translated(part.mapTo(view, part.rect().topLeft())) for part in parts]
    assert all(view.rect().contains(box) for box in boxes)
    assert not any(box.intersects(other) for index, box in enumerate(boxes) for other in boxes[:index])
    assert her.count(view.curve, colours.methods["wiam"]) > 100
    assert her.count(view.histograms, colours.genuine) > 100


def test_a_small_rate_never_reads_as_zero():
    assert [percent(rate) for rate in (0, 0.154, 0.0004, 0.000012)] == ["0.0%", "15.4%", "0.040%", "0.0012%"]
