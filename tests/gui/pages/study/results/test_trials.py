"""The list of trials under a study's plots."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QHelpEvent, QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QToolTip

from faceviz.gui.pages.study.results import state as state_module
from faceviz.gui.pair.state import Trial

Key = Qt.Key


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
    her.do(view.lists["fixed"])
    assert set(her.state.listed) == wrong("gm") - wrong("wiam")
    assert view.trials.heading.title == f"WIAM fixes {len(her.state.listed)} of GM's errors"
    outcomes = [view.trials.grid.tile_at(place).outcome for place in range(len(her.state.listed))]
    assert outcomes == np.where(her.trials.genuine[her.state.listed], "now accepted", "now rejected").tolist()
    her.do(view.trials.against.options["new"])
    her.do(view.trials.method.options["igm"])
    her.do(view.lists["introduced"])
    assert set(her.state.listed) == wrong("igm") - wrong("new")
    assert "IGM's EER" in view.trials.difference.text()
    her.do(view.trials.against.options["igm"])
    assert set(her.state.listed) == wrong("new") - wrong("igm")


def test_a_tile_shows_its_photos_and_opens_its_trial(her, monkeypatch):
    monkeypatch.setattr("faceviz.workflows.study.analyse.trial.trial_subjects", lambda evaluation, *chosen: chosen)

    def told(decisions):
        return Trial(False, decisions=tuple(decisions)).headline

    opened, grid = [], her.view.trials.grid
    monkeypatch.setattr(her.controller, "open_trial", lambda load, _, made: opened.append((*load(), told(made))))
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
        (index, "wiam", "WIAM wrongly accepted this pair"),
        (her.state.listed[379], "wiam", "WIAM rightly rejected this pair"),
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


def test_a_long_list_is_ranked_off_the_interface_thread(her, monkeypatch):
    monkeypatch.setattr(state_module, "_MOST_RANKED_AT_ONCE", 10)
    her.state.select("gm", 90)
    assert her.view.trials.heading.title == "Ranking the trials…"
    her.state.select("igm", -45)
    her.wait()
    assert her.listed_scores() == sorted(her.scores_at("igm", -45, True))
