"""The results step as a whole: its headline, stored selection, keys and themes."""

import json
from dataclasses import replace

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QLabel, QMenu, QToolButton, QToolTip

from faceviz.figures.report.tables import percent
from faceviz.figures.theme import DARK, LIGHT
from faceviz.gui.widgets import canvas
from faceviz.storage.preferences import remembered
from tests.gui.pages.study.results.conftest import score_file


def test_it_opens_on_wiam_against_gm_at_three_quarters(her):
    wiam, gm = (her.summary.row(key, 45).eer for key in ("wiam", "gm"))
    found = her.summary.difference("gm", "wiam", 45)
    headline, note = her.view.headline()
    assert headline == f"At +45°, WIAM has an EER of {wiam:.1%}; GM has {gm:.1%}."
    assert f"{100 * (gm - wiam):.1f} points lower than GM's" in note
    assert f"(95% interval {-100 * found.high:.1f} to {-100 * found.low:.1f}): a clear gain." in note


def test_a_score_file_is_a_dot_and_a_list_of_text(her):
    her.do(her.view.lists["fixed"])
    her.show(score_file([0.9, 0.8, 0.4], [0.5, 0.3, 0.2, 0.1]))
    view = her.view
    assert view.headline()[0] == "These scores have an equal error rate of 25.0%."
    assert her.place("score", None).x() == pytest.approx(view.curve.to_widget(0.25, 0).x())
    assert view.trials.grid.tile_at(0).names[0] == "trial 3"
    assert view.trials.why_closed.isVisible()
    assert "no photos" in view.trials.why_closed.text()
    assert not any(each.isEnabled() for each in (view.trials.open, view.lists["fixed"], view.export.with_faces))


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


def measure_names(her):
    return [each.name for each in her.view.measures.measures(her.state.point)[2:]]


def test_details_shows_the_seed_the_oracle_and_the_finer_measures(her):
    page, bar = her.page, her.page.bar
    assert not (bar.seed.isVisible() or bar.oracle.button.isVisible())
    assert measure_names(her) == ["EER", "FRR at 1% FAR"]
    (button,) = (each for each in her.window.header.findChildren(QToolButton) if each.defaultAction() is page.details)
    assert button.isVisible()
    button.click()
    assert bar.seed.isVisible() and bar.oracle.button.isVisible() and "details" in remembered()
    assert measure_names(her)[2:] == ["HTER", "Cllr"]
    kept = page.view_state()
    her.do(page.details)
    page.restore_view(kept)
    assert bar.seed.isVisible()
    her.show(score_file([0.9, 0.8, 0.4], [0.5, 0.3, 0.2, 0.1]))
    assert measure_names(her) == ["EER", "Cllr"]


def test_a_seed_or_an_oracle_that_is_not_the_default_stays_in_view(her):
    study, bar = her.page.controller, her.page.bar
    for change, shown in (({"seed": 5}, (True, False)), ({"seed": 0, "oracle": "leaky"}, (False, True))):
        study.set_settings(study.study.settings.changed(**change))
        assert (bar.seed.isVisible(), bar.oracle.button.isVisible()) == shown


def test_an_older_workspace_shows_all_that_it_did(her):
    her.page.restore_view({"step": "results", "results": {"method": "wiam", "hidden": []}})
    assert her.page.details.isChecked() and not her.state.hidden
    her.page.restore_view({})
    assert not her.page.details.isChecked() and her.state.hidden == {"igm", "new"}


def test_abbreviations_are_spelt_out(her):
    assert her.view.spellings.text() == "WIAM: world intersection arithmetic mean. GM: geometric mean."
    her.do(her.view.plots["det"])
    assert her.view.trade_offs.chart.title == "Detection error trade-off (DET)"


def test_a_click_or_a_key_explains_the_measures(her):
    her.drag(her.view.measures, QPointF(20, 10))
    assert "WIAM at +45°" in QToolTip.text() and "False accept rate" in QToolTip.text()
    her.state.select("gm", 90)
    her.view.explain.trigger()
    assert "GM at +90°" in QToolTip.text()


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
    her.do(her.view.lists["fixed"])
    view = her.view
    parts = view.curve, view.legend, view.histograms, view.measures, view.trials.heading, view.trials.grid
    boxes = [part.rect().translated(part.mapTo(view, part.rect().topLeft())) for part in parts]
    assert all(view.rect().contains(box) for box in boxes)
    assert not any(box.intersects(other) for index, box in enumerate(boxes) for other in boxes[:index])
    assert her.count(view.curve, colours.colour("wiam")) > 100
    assert her.count(view.histograms, colours.genuine) > 100


def test_projector_text_is_large_and_tabs_are_whole(her):
    her.window.choose_theme("projector")
    her.do(her.view.lists["fixed"])
    for step in her.page.steps.values():
        her.do(step)
        labels, buttons = (her.page.findChildren(kind) for kind in (QLabel, QToolButton))
        assert min(each.font().pixelSize() for each in (*labels, *buttons) if each.isVisible()) >= 18
        assert not [each.text() for each in buttons if each.isVisible() and each.width() < each.sizeHint().width()]


def test_no_rate_or_outcome_is_cut_short_on_a_projector(her, monkeypatch):
    her.window.choose_theme("projector")
    her.wait()
    drawn, fit = [], canvas._fitted_text
    monkeypatch.setattr(canvas, "_fitted_text", lambda *given: drawn.append(fit(*given)) or drawn[-1])
    for panel in (her.view.measures, her.view.trials.grid):
        her.pixels(panel)
    words = {words for _, _, words in drawn}
    assert {"EER", "false reject"} <= words
    assert not [each for each in words if "…" in each]


def test_a_small_rate_never_reads_as_zero():
    assert [percent(rate) for rate in (0, 0.154, 0.0004, 0.000012)] == ["0.0%", "15.4%", "0.040%", "0.0012%"]


def test_an_older_workspaces_list_of_errors_comes_back(her):
    her.view.restore_view(her.view.view_state() | {"listing": "caused"})
    assert her.state.selection.listing == "introduced"
