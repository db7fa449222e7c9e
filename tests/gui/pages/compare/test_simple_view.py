"""Compare's simple view, and the ways from it to Details."""

import json
import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolTip

from faceviz.gui.charts.face_map import FaceMap
from faceviz.gui.shell.window import MainWindow
from faceviz.storage.models.files import save_model
from faceviz.storage.preferences import remembered
from faceviz.storage.workspaces.contents import Decision
from faceviz.workflows.pair import story
from faceviz.workflows.pair.inspection import kin_in_gallery, nearest_in_gallery
from faceviz.workflows.study.analyse.trial import TrialSubjects
from tests.storage.readers import RELEASED


def map_heights(user):
    views = [view for view in user.page.findChildren(FaceMap) if view.isVisible()]
    assert len({view.box for view in views}) == len(views) == 3
    assert all((np.ptp(user.pixels(view), axis=2) > 20).mean() > 0.05 for view in views)
    images = (view.box.childGroup.childItems() for view in views)
    return [
        max(item.sceneBoundingRect().height() for item in each if isinstance(item, pg.ImageItem)) for each in images
    ]


def open_workspace(user, path):
    user.window.workspace_actions.open_path(path, may_ask=False)
    user.wait()


@pytest.mark.parametrize("faces", ["heads", "london"])
def test_three_large_maps_grow_with_the_window(user, request, faces):
    photos = request.getfixturevalue(faces)
    user.open(photos.front, photos.turned)
    small = map_heights(user)
    user.window.resize(1920, 1080)
    user.wait()
    assert min(small) >= 280
    assert min(map_heights(user)) > 1.3 * max(small)
    assert not any(part.isVisible() for part in (user.page.scores, user.page.inspector, user.page.cards["probe"].pose))


def test_show_them_and_mask_them(user, heads):
    page, view, before = user.page, user.face_map(1), user.scores()
    low = user.controller.comparison.evidence.delta < 0.1
    patches, sentence = set(np.flatnonzero(low)), page.story.sentence.words
    assert sentence == story.sentence(user.controller.comparison)
    assert user.pixels(page.story.sentence).std() > 10
    inside, outside = (user.patch_centre(view, int(np.flatnonzero(each)[-1])) for each in (low, ~low))
    colours = [user.colour_at(view, point) for point in (inside, outside)]
    user.press(Qt.Key.Key_S)
    assert (page.compare.focus.selected, user.scores()) == (patches, before)
    assert (user.colour_at(view, inside) == colours[0]).all() and (user.colour_at(view, outside) != colours[1]).any()
    user.press(Qt.Key.Key_S)
    assert not page.compare.focus.selected
    user.press(Qt.Key.Key_M)
    assert (user.controller.pair.masked, page.commands.mask_them.isChecked()) == (patches, True)
    assert user.scores()["gm"] == pytest.approx(np.log(user.controller.comparison.evidence.posterior[~low]).mean())
    assert "are masked" in page.story.sentence.words
    user.do(page.commands.mask_them)
    assert (user.scores(), page.story.sentence.words) == (before, sentence)
    user.open(heads.front, heads.again)
    assert not (page.commands.show_them.isEnabled() or page.commands.mask_them.isEnabled())


def test_details_are_remembered_only_when_the_user_asks_for_them(user, qtbot, tmp_path):
    def new_window_has_details(flag=False):
        qtbot.addWidget(window := MainWindow("light", "compare", flag))
        return window.page.display.details

    assert (new_window_has_details(flag=True), "details" in remembered()) == (True, False)
    user.press(Qt.Key.Key_D)
    assert user.page.scores.isVisible() and user.page.maps[3].isVisible() and new_window_has_details()
    user.window.workspace.save(tmp_path / "a.faceviz")
    user.press(Qt.Key.Key_D)
    assert not user.page.scores.isVisible()
    open_workspace(user, tmp_path / "a.faceviz")
    assert user.page.scores.isVisible() and not new_window_has_details()


@pytest.mark.parametrize("text", ["", "[]", '{"format": "faceviz-preferences", "version": 1}'])
def test_damaged_preferences_mean_the_simple_view(home, text):
    (home / "preferences.json").write_text(text)
    assert remembered() == set()


def test_workspaces_from_before_details_show_their_rule_and_pin(user, tmp_path):
    path, page = shutil.copytree(RELEASED, tmp_path / "old") / "work.faceviz", user.page
    content = json.loads(path.read_text())
    open_workspace(user, path)
    assert page.scores.rows["gm"].is_chosen and page.scores.isVisible() and page.inspector.isVisible()
    assert page.maps[3].heading.title == "Share of tuned GM"
    assert page.inspector.headings[0].title == "Patch at row 0, column 12"

    content["study"]["source"] = None
    content["views"]["compare"] = {
        **{"rule": "wiam", "opacity": 0.3, "pinned": 40, "selected": [1, 2], "settings_open": True},
        **dict.fromkeys(("smooth", "as_log_odds", "painting"), True),
        **dict.fromkeys(("overlay_hidden", "maps_only", "shows_truth", "shows_oracle"), False),
    }
    path.write_text(json.dumps(content))
    open_workspace(user, path)
    assert (page.display.details, page.display.opacity_slider.value(), page.inspector.isVisible()) == (False, 30, True)
    assert (page.compare.focus.pinned, page.compare.focus.selected) == (40, {1, 2})
    assert page.commands.brush.isChecked() and page.commands.smooth.isChecked()
    assert page.maps[0].heading.title == "Patch log odds"
    assert not remembered()


def test_see_why_opens_the_deciding_methods_map(user):
    decider = user.controller.comparison.deciding_method
    user.press(Qt.Key.Key_Y)
    assert (user.window.page_key, user.page.state.explained.method.key) == ("joint-bayes", decider)


def test_a_click_on_a_patch_keeps_the_patches_that_are_shown(user):
    user.do(user.page.commands.show_them)
    shown, view = user.page.compare.focus.selected, user.face_map(0)
    user.drag(view, user.patch_centre(view, 40))
    assert shown and (user.page.compare.focus.selected, user.page.compare.focus.pinned) == (shown, 40)
    assert user.page.commands.show_them.isChecked()


def test_a_click_on_the_sign_says_more(user):
    answer = user.page.answer
    user.drag(answer, answer.rect().center())
    assert "equal error rate" in QToolTip.text()


def test_a_hovered_patch_lights_up_its_kin_on_the_gallery(user, heads):
    user.open(heads.front, heads.front)
    comparison, photo, view = user.controller.comparison, user.page.cards["gallery"].view, user.face_map(0)
    plain, patch = user.pixels(photo), 300
    user.hover(view, user.patch_centre(view, patch))
    place = comparison.model.worlds.recipe.crop.to_photo(comparison.gallery.face, np.array([view.centre_of(patch)]))
    red, green, blue = user.colour_at(photo, photo.to_view(place[0]))
    assert kin_in_gallery(comparison, patch)[patch] > 0.5 and nearest_in_gallery(comparison, patch)[0] == patch
    assert blue > red and green > red, "In the same photo, the patch itself is among its kin."
    user.page.compare.set_focus(hovered=None)
    assert np.array_equal(user.pixels(photo), plain)


def test_a_studys_trial_is_told_and_drawn_by_the_studys_threshold(user, tmp_path):
    pair, score = user.controller.pair, user.scores()["wiam"]
    save_model(tmp_path / "fold.npz", replace(user.controller.comparison.model, bands=()), {})
    load = partial(TrialSubjects, pair.gallery, pair.probe, None, str(tmp_path / "fold.npz"), True, "wiam")
    user.controller.open_trial(load, "In the study.", [Decision("wiam", "WIAM", score, score + 0.1)])
    user.wait()
    row = user.page.strips.rows["wiam"]
    assert user.page.answer.words().headline == "WIAM wrongly rejected this pair." and row.verdicts == ["rejects"]
    (note,) = (layer for layer in row.strip.chart.layers if getattr(layer, "text", "") == "the study's threshold")
    assert note.at[0] == score + 0.1
