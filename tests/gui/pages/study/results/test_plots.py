"""A study's EER curve, histograms and trade-off curves."""

import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from faceviz.engine.evaluation.trials import TrialTable
from faceviz.figures.study import error_curves
from faceviz.figures.theme import LIGHT
from faceviz.gui.pages.study.results.state import Selection
from faceviz.workflows.study.results import Evaluation
from faceviz.workflows.study.settings import Study
from tests.gui.pages.study.results.conftest import NAMES, YAWS, score_file

Key = Qt.Key


def test_markers_stand_at_their_rates_and_a_gap_breaks_the_line(her):
    curve = her.view.curve
    pixels = her.pixels(curve)
    for yaw in YAWS:
        place = her.place("wiam", yaw)
        assert place.y() == pytest.approx(curve.to_widget(yaw, her.summary.row("wiam", yaw).eer).y())
        assert tuple(pixels[int(place.y()), int(place.x())]) == QColor(LIGHT.colour("wiam")).getRgb()[:3]
    her.state.settle(Selection("igm", hidden=frozenset({"wiam", "new"})))
    is_igm = np.abs(her.pixels(curve) - QColor(LIGHT.colour("igm")).getRgb()[:3]).max(axis=2) < 12
    between = (round(curve.to_widget(x, 0).x()) for x in (0.5, 1.5, 2.5))
    assert [is_igm[:, x - 8 : x + 8].any() for x in between] == [False, False, True]


def shown_methods(her):
    return {row.method for row in her.view.curve.places}


def test_a_pose_where_no_shown_method_has_a_rate_takes_no_room(her):
    assert her.view.curve.chart.x.ticks == list(enumerate(["−45°", "0°", "+45°", "+90°"]))
    her.state.settle(Selection(hidden=frozenset(NAMES) - {"igm"}))
    assert her.view.curve.chart.x.ticks == list(enumerate(["−45°", "+45°", "+90°"]))


def test_the_curve_starts_with_the_headlines_methods_and_the_rest_are_a_click_away(her, evaluated):
    view = her.view
    assert shown_methods(her) == {"gm", "wiam"}
    her.drag(view.legend, view.legend.boxes()["new"].center())
    assert shown_methods(her) == {"gm", "wiam", "new"}
    her.do(view.all_methods)
    assert shown_methods(her) == set(NAMES)
    her.do(view.all_methods)
    assert shown_methods(her) == {"gm", "wiam"}
    her.do(view.trials.method.options["igm"])
    assert shown_methods(her) == {"gm", "wiam", "igm"}
    view.restore_view({})
    trials = evaluated[0].trials
    her.show(replace(evaluated[0], trials=replace(trials, scores=trials.scores | {"new": 1.0 * trials.genuine})))
    assert "The lowest here is A & <b>B</b>" in view.headline()[1]
    assert shown_methods(her) == {"gm", "wiam", "new"}


def test_other_systems_all_show(her, evaluated):
    her.show(replace(evaluated[0], study=Study(Path("scores.csv"), is_scores=True), faces=None))
    assert shown_methods(her) == set(NAMES)
    assert not her.view.all_methods.isEnabled()


def test_a_click_or_the_arrows_choose_a_point(her):
    her.do(her.view.all_methods)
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
    her.do(view.all_methods)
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
    plot, solid_at_first = view.histograms, her.count(view.histograms, LIGHT.impostor)
    her.drag(plot, plot.to_widget(her.state.threshold, 0), plot.to_widget(-0.5, 0))
    accepts, rejects = (her.scores_at("wiam", 45, False) >= -0.5).sum(), (her.scores_at("wiam", 45, True) < -0.5).sum()
    assert her.state.threshold == pytest.approx(-0.5)
    assert [each[:3] for each in view.measures.measures(point)[:3]] == [
        ("False rejects", f"{rejects / 20:.1%}", f"FRR: {rejects} of 20"),
        ("False accepts", f"{accepts / 380:.1%}", f"FAR: {accepts} of 380"),
        ("EER", f"{point.row.eer:.1%}", f"{100 * point.row.low:.1f}–{point.row.high:.1%}"),
    ]
    assert her.count(view.histograms, LIGHT.impostor) > 2 * solid_at_first
    assert her.count(view, LIGHT.different) == 0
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
