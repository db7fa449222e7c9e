import itertools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QPainter, QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QMenu, QToolButton, QToolTip

from faceviz.engine.evaluation.trials import TrialTable
from faceviz.figures import error_curves
from faceviz.figures.theme import DARK, LIGHT
from faceviz.gui.pages.study.results import state as state_module
from faceviz.gui.pages.study.results.words import percent
from faceviz.gui.window import MainWindow
from faceviz.storage.data_sets.entries import DataSet, Entry
from faceviz.workflows.study.results import Evaluation, FaceSet, Item
from faceviz.workflows.study.settings import Study
from faceviz.workflows.study.summary import summarise

from .conftest import LEFT, User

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


def test_it_opens_on_wiam_against_gm_at_three_quarters(her):
    wiam, gm = (her.summary.row(key, 45).eer for key in ("wiam", "gm"))
    found = her.summary.difference("gm", "wiam", 45)
    headline, note = her.view.headline()
    assert headline == f"At +45°, WIAM has an EER of {wiam:.1%}; GM has {gm:.1%}."
    assert f"{100 * (gm - wiam):.1f} points lower than GM's" in note
    assert f"(95% interval {-100 * found.high:.1f} to {-100 * found.low:.1f}): a clear gain." in note


def test_markers_stand_at_their_rates_and_a_gap_breaks_the_line(her):
    curve = her.view.curve
    pixels = her.pixels(curve)
    for yaw in YAWS:
        place = her.place("wiam", yaw)
        assert place.y() == pytest.approx(curve.to_widget(yaw, her.summary.row("wiam", yaw).eer).y())
        assert tuple(pixels[int(place.y()), int(place.x())]) == QColor(LIGHT.colour("wiam")).getRgb()[:3]
    colourful = np.ptp(pixels, axis=2) > 60
    assert not colourful[:, round(curve.to_widget(20, 0).x())].any()
    assert colourful[:, round(curve.to_widget(70, 0).x())].any()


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
    assert her.count(view.curve, LIGHT.colour("gm")) > 50
    her.drag(view.legend, view.legend.boxes()["gm"].center())
    assert her.count(view.curve, LIGHT.colour("gm")) == 0
    assert not view.shown["gm"].isChecked()
    for key in ("wiam", "igm", "new"):
        her.do(view.shown[key])
    assert her.chosen() == ("new", 45)
    assert view.shown["new"].isChecked()


def test_rates_follow_the_threshold(her):
    view, point = her.view, her.state.point
    plot, red_at_first = view.histograms, her.count(view.histograms, LIGHT.different)
    her.drag(plot, plot.to_widget(her.state.threshold, 0), plot.to_widget(-0.5, 0))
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
    place, rates = view.trade_offs.to_widget(*view.trade_offs.chart.layers[-1].places[-1]), point.roc.rates_at(0.5)
    assert her.count(view.trade_offs, LIGHT.genuine if plot == "tippett" else LIGHT.colour("wiam")) > 100
    assert tuple(her.colour_at(view.trade_offs, place)) == QColor(LIGHT.text).getRgb()[:3]
    if plot == "roc":
        assert place == view.trade_offs.to_widget(rates.far, 1 - rates.frr)
    her.do(view.reset)
    her.drag(view.trade_offs, place)
    assert point.roc.rates_at(her.state.threshold).far == pytest.approx(rates.far, abs=0.02)


def test_a_side_or_a_bin_lists_its_trials_worst_first(her):
    plot, point = her.view.histograms, her.state.point
    impostors = sorted(her.scores_at("wiam", 45, False), reverse=True)
    assert her.listed_scores() == sorted(her.scores_at("wiam", 45, True))
    her.drag(plot, plot.to_widget(point.histogram.edges[-2], -0.95))
    assert her.listed_scores() == impostors
    binned = []
    for index, bar in reversed(her.bars("impostor").items()):
        her.drag(plot, bar)
        assert len(her.state.listed) == round(point.histogram.impostor[index] * 380)
        binned += her.listed_scores()
    assert binned == impostors
    her.do(her.view.bin_steps[1])
    assert her.state.selection.bin == sorted(her.bars("impostor"))[1]
    index, bar = next(iter(her.bars("genuine").items()))
    her.drag(plot, bar)
    genuine = np.sort(her.scores_at("wiam", 45, True))
    assert her.listed_scores() == genuine[genuine < point.histogram.edges[index + 1]].tolist()


def test_fixed_and_introduced_errors_for_any_two_methods(her):
    def wrong(key):
        errs = (her.trials.scores[key] >= her.summary.row(key, 45).threshold) != her.trials.genuine
        return set(np.flatnonzero(errs & (her.trials.yaw == 45)))

    view = her.view
    her.do(view.lists["mended"])
    assert set(her.state.listed) == wrong("gm") - wrong("wiam")
    assert view.trials.heading.title == f"WIAM fixes {len(her.state.listed)} of GM's errors"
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
    monkeypatch.setattr("faceviz.workflows.study.trial.trial_subjects", lambda evaluation, *chosen: chosen)
    opened, grid = [], her.view.trials.grid
    monkeypatch.setattr(her.controller, "open_trial", lambda load, outcome: opened.append((*load(), outcome[:36])))
    her.do(her.view.lists["impostor"])
    box, index = grid.boxes()[1], her.state.listed[1]
    gallery, probe = (her.colour_at(grid, box.topLeft() + QPointF(part * box.width(), 9))[0] for part in (0.3, 0.7))
    assert gallery < 100 < 180 < probe
    tile, people = grid.tile_at(1), her.state.point.evaluation.people
    assert tile.names == (people[her.trials.claimed[index]], people[her.trials.real[index]])
    assert (tile.outcome, grid.tile_at(379).outcome) == ("false accept", "true reject")
    her.drag(grid, box.center())
    her.press(grid, Key.Key_End, Key.Key_Return)
    assert opened == [
        (index, "wiam", "In the study: a false accept by WIAM"),
        (her.state.listed[379], "wiam", "In the study: a true reject by WIAM "),
    ]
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
    assert her.place("score", None).x() == pytest.approx(view.curve.to_widget(0.25, 0).x())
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
    assert her.count(view.curve, colours.colour("wiam")) > 100
    assert her.count(view.histograms, colours.genuine) > 100


def test_projector_text_is_large_and_tabs_are_whole(her):
    her.window.choose_theme("projector")
    her.do(her.view.lists["mended"])
    for step in her.page.steps.values():
        her.do(step)
        labels, buttons = (her.page.findChildren(kind) for kind in (QLabel, QToolButton))
        assert min(each.font().pixelSize() for each in (*labels, *buttons) if each.isVisible()) >= 18
        assert not [each.text() for each in buttons if each.isVisible() and each.width() < each.sizeHint().width()]


def test_plots_explain_what_is_under_the_pointer(her):
    curve, histograms = her.view.curve, her.view.histograms
    assert her.tip(curve, her.place("gm", 90)).startswith("GM at +90°: EER")
    before = her.pixels(curve)
    her.hover(curve, her.place("gm", 90))
    assert (her.pixels(curve) != before).any()
    assert her.tip(histograms, next(iter(her.bars("genuine").values()))).endswith(("genuine trial", "genuine trials"))
    assert her.tip(histograms, QPointF(50, 2)).startswith("Drag the threshold")


@pytest.mark.parametrize("name", ["curve", "histograms", "trade_offs"])
def test_a_plot_shows_its_focus_and_fills_the_page_on_a_double_click(her, name):
    plot = getattr(her.view, name)
    her.state.set(plot="det" if name == "trade_offs" else "scores")
    width, unfocused = plot.width(), her.count(plot, LIGHT.accent)
    with her.qtbot.waitActive(her.window):
        her.window.activateWindow()
    plot.setFocus()
    assert her.count(plot, LIGHT.accent) > unfocused + 10
    her.double_click(plot, QPointF(80, 4))
    assert plot.width() > 1200
    assert (np.ptp(her.pixels(plot)[:, 700:], axis=2) > 60).sum() > 100
    assert her.state.selection.threshold is None
    her.press(plot, Key.Key_Escape)
    her.wait()
    assert plot.width() == width
    her.double_click(plot, QPointF(80, 4))
    her.do(her.page.steps["data"])
    assert not her.page.enlargement.isVisible()


@pytest.mark.parametrize("yaws", [range(-90, 91, 15), (-60, -40, -25, -15, 0, 15, 25, 40, 60)])
def test_yaw_labels_stay_apart_in_the_window_and_in_print(her, yaws):
    yaw = np.repeat(np.array(yaws, float), 40)
    genuine = np.arange(len(yaw)) % 4 == 0
    trials = TrialTable(genuine, {"gm": np.random.default_rng(0).normal(size=len(yaw)) + genuine}, yaw=yaw)
    her.show(Evaluation(Study(Path("scores.csv"), is_scores=True), trials, {"gm": "GM"}))
    image = QImage(1, 1, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        shown = [(box.left(), box.right()) for box, _, _ in her.view.curve._axes[0].generateDrawSpecs(painter)[2]]
    figure = Figure(dpi=100)
    error_curves.draw_eer(figure, her.summary, {"gm": "GM"})
    printed = [label.get_window_extent().intervalx for label in figure.axes[0].get_xticklabels()]
    for spans in (shown, printed):
        assert len(spans) >= 5
        assert all(after[0] - before[1] >= 4 for before, after in itertools.pairwise(spans))


def test_a_small_rate_never_reads_as_zero():
    assert [percent(rate) for rate in (0, 0.154, 0.0004, 0.000012)] == ["0.0%", "15.4%", "0.040%", "0.0012%"]
