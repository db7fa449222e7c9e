import json
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QMenu

from faceviz.engine.joint_bayes.model import VARIANTS
from faceviz.figures import joint_views
from faceviz.gui.pages.joint_bayes.directions import SHOWN, chosen_rank
from faceviz.storage.models import load_model, save_model
from faceviz.storage.photos import read_photo


@pytest.fixture
def page(user, heads):
    user.open(heads.front, heads.again)
    user.window.show_page("joint-bayes")
    user.wait()
    return user.page


def test_the_page_and_the_command_give_one_score(page, heads, faceviz_command):
    result = json.loads(faceviz_command("compare", heads.front, heads.again, "--json").out)["scores"]["joint_bayes"]
    steps = joint_views.waterfall(page.state.joint.breakdown(), as_distance=False)
    assert [step.change for step in steps] == pytest.approx(list(result["terms"].values()))
    assert steps[-1].end == pytest.approx(result["score"])
    assert sum(result["by_direction"]) == pytest.approx(result["score"], abs=1e-8)
    assert sum(result["by_region"]) == pytest.approx(result["score"] - result["terms"]["constant"], abs=1e-8)
    assert page.answer.words()[0] == "Joint Bayesian accepts this pair."


def test_an_impostor_is_rejected(page, user, heads):
    user.open(heads.front, heads.other)
    assert page.answer.words()[0] == "Joint Bayesian rejects this pair."


def test_cells_are_blue_where_they_speak_for_one_person_and_red_where_against(page, user, heads):
    user.open(heads.front, heads.other)
    joint = page.state.joint
    cells = joint_views.cell_shares(joint.breakdown())
    assert cells.sum() == pytest.approx(joint.method.score)
    for side, shares in enumerate(cells):
        for index, sign in ((shares.argmax(), 1), (shares.argmin(), -1)):
            box = page.maps.cell_box(joint, side, divmod(int(index), shares.shape[1]))
            red, _, blue = user.colour_at(page.maps, box.center())
            assert sign * (blue - red) > 10
    user.hover(page.maps, page.maps.cell_box(joint, 1, (3, 7)).center())
    assert page.maps.cell == (3, 7)


@pytest.mark.parametrize("variant", list(VARIANTS)[1:])
def test_a_variant_redraws_the_evidence_against_its_own_threshold(page, user, variant):
    panels = (page.waterfall, page.maps, page.bars)
    before = [user.pixels(panel) for panel in panels]
    user.drag(page.switches, page.switches.row_boxes()[variant].center())
    assert all((user.pixels(panel) != old).any() for panel, old in zip(panels, before, strict=True))
    assert page.answer.words()[0].startswith(f"With {VARIANTS[variant]},")
    assert page.state.joint.variants[variant].threshold != page.state.joint.method.threshold


def test_choosing_a_direction_puts_the_pair_in_its_plane(page, user, qtbot):
    joint = page.state.joint
    user.drag(page.bars, page.bars.slots(joint)[5].center())
    direction = joint_views.direction_order(joint.system)[5]
    dot = page.plane.place(joint, *(float(side[direction]) for side in joint.breakdown().coordinates))
    assert user.colour_at(page.plane, dot).max() < 60
    qtbot.keyClick(page.bars, Qt.Key.Key_PageDown)
    assert chosen_rank(page.state, joint) == 5 + SHOWN
    assert min(page.bars.slots(joint)) == SHOWN


def test_every_view_draws_a_picture_of_its_own(page, user):
    seen = []
    for chosen in (*page.details.values(), page.next_part, page.forms[1]):
        user.do(chosen)
        seen.append(user.pixels(page).tobytes())
    assert len(set(seen)) == len(seen)
    user.do(page.details["split"])
    assert user.pixels(page.split).std() > 20


def test_the_ellipses_follow_the_models_covariances():
    for same, expected in ((True, [[3.5, 3], [3, 4]]), (False, [[3.5, 0], [0, 4]])):
        points = joint_views.pair_ellipse(3.0, 2, same, 1)[:-1]
        np.testing.assert_allclose(2 * points.T @ points / len(points), expected, atol=1e-9)


def test_a_second_gallery_photo_changes_the_score_and_gets_its_own_map(page, user, heads):
    before = page.state.joint.method.score
    user.controller.add_to_gallery([lambda: read_photo(heads.turned)])
    user.wait()
    assert page.state.joint.method.score != pytest.approx(before)
    cells = joint_views.cell_shares(page.state.joint.breakdown())
    assert (len(cells), cells.sum()) == (3, pytest.approx(page.state.joint.method.score))
    assert user.pixels(page.maps).std() > 20


def test_the_figure_is_exported(page, user, tmp_path):
    page.figure_writer()(tmp_path / "why.svg")
    assert "Cross term" in (tmp_path / "why.svg").read_text()


def test_a_model_without_joint_bayesian_says_so(page, user, tmp_path):
    save_model(tmp_path / "parts.npz", replace(load_model("rendered"), joint=None), {})
    user.controller.choose_model(str(tmp_path / "parts.npz"))
    user.wait()
    assert page.answer.words()[0] == "This model has no Joint Bayesian part."
    assert not user.window.export_figure.isEnabled()


def test_its_row_on_the_compare_page_leads_here(user):
    user.drag(user.page.scores, user.page.scores.row_boxes()["joint_bayes"].center())
    assert user.page is user.window.pages["joint-bayes"]


def test_no_two_menu_entries_share_a_shortcut(page, user):
    titles = user.window.menuBar().actions()  # Kept, since PySide6 6.8 drops a menu along with its action's wrapper.
    entries, menus = set(), [entry.menu() for entry in titles]
    while menus:
        found = menus.pop().actions()
        entries.update(found)
        menus += [entry.menu() for entry in found if isinstance(entry.menu(), QMenu)]
    keys = [key.toString() for entry in entries for key in entry.shortcuts()]
    assert "Ctrl+D" in keys
    assert len(keys) == len(set(keys))


def test_cross_pose_is_taken_apart_on_the_same_page(page, user, heads):
    user.open(heads.front, heads.turned)
    before = user.pixels(page.maps)
    user.do(page.methods["cross_pose"])
    assert page.answer.words()[0] == "Cross-pose accepts this pair."
    assert joint_views.cell_shares(page.state.joint.breakdown()).sum() == pytest.approx(user.scores()["cross_pose"])
    assert (user.pixels(page.maps) != before).mean() > 0.2
    user.do(page.details["worth"])
    red, _, blue = user.pixels(page.worth).reshape(-1, 3).T
    assert (blue > red + 15).mean() > 0.03
    worth = page.state.joint.system.worth.cells.sum(axis=(1, 2, 3))
    assert worth[0] > worth[-1] > 0


def test_the_error_bar_and_the_colours_of_worth_are_explained_on_the_page(user, monkeypatch):
    user.window.show_page("joint-bayes")
    user.do(user.page.details["worth"])
    user.controller.spreads = {"joint_bayes": 0.72}
    written = []
    for panel in (user.page.waterfall, user.page.worth):
        monkeypatch.setattr(panel, "text", lambda _painter, _box, words, *_, **__: written.append(words))
        pixels = user.pixels(panel)
    assert {"±0.7 if the points slip", "−4×", "+4× average"} <= set(written)
    red, blue = pixels[6, -pixels.shape[1] // 3 + 12], pixels[6, -3]
    assert red[0] > red[2] + 100 and blue[2] > blue[0] + 100


def test_during_a_drag_the_mapped_system_gives_the_score_that_stays(user):
    controller, seen = user.controller, []
    user.window.show_page("joint-bayes")
    user.wait()
    before = user.scores()
    controller.changed.connect(lambda: controller.is_hasty and seen.append(user.scores()))
    view = user.page.cards["gallery"].view
    nose = view.to_view(controller.pair.gallery.face.array[2])
    user.drag(view, nose, nose + QPointF(3, 4))
    assert seen[-1] == before | {"joint_bayes": user.scores()["joint_bayes"]} != before
    assert user.scores()["wiam"] != before["wiam"]
