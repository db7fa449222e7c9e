"""What-if: points, pose, swapping, masking, picking, and undoing them."""

import functools
import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QMenu, QToolButton

import faceviz
from benchmarks.doubtful_photos import in_sunglasses
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.gui.pair import scorer
from faceviz.storage.photos.photo import read_photo
from tests.pairs import compare_subjects


def test_a_dragged_point_rescores_and_is_one_step_to_undo(user):
    view, before, picture = user.page.cards["probe"].view, user.scores(), user.pixels(user.page.maps[0])
    nose = view.to_view(user.controller.pair.probe.face.array[2])
    user.drag(view, nose, nose + QPointF(-4, 8))
    pair, moved = user.controller.pair, user.scores()
    assert (view.to_view(pair.probe.face.array[2]) - nose).toTuple() == pytest.approx((-4, 8))
    assert moved["wiam"] == compare_subjects(pair.gallery, pair.probe).scores["wiam"].score != before["wiam"]
    assert (user.pixels(user.page.maps[0]) != picture).any(axis=2).mean() > 0.3
    user.do(user.commands.undo)
    assert user.scores() == before
    assert not user.commands.undo.isEnabled()
    user.do(user.commands.redo)
    assert user.scores() == moved
    user.do(user.commands.slots["probe"].reset)
    assert user.scores() == before


def test_points_move_from_the_keyboard(user):
    view, before = user.page.cards["gallery"].view, user.controller.pair.gallery.face.array
    user.qtbot.keyClicks(view, "3")
    user.qtbot.keyClick(view, Qt.Key.Key_Down)
    assert np.argwhere(user.controller.pair.gallery.face.array > before).tolist() == [[2, 1]]


def test_impossible_points_are_explained_in_place(user):
    view = user.page.cards["gallery"].view
    nose = view.to_view(user.controller.pair.gallery.face.array[2])
    user.drag(view, nose, nose - QPointF(0, 70))
    assert user.controller.comparison is None
    assert "front.png: the nose tip is not below" in user.page.notices.toPlainText()
    assert user.pixels(user.window).std() > 10
    user.do(user.commands.undo)
    assert user.page.notices.toPlainText().strip() == ""


def test_the_pose_slider_chooses_the_world(user):
    user.page.cards["probe"].pose.setValue(-58)
    user.wait()
    assert user.controller.comparison.probe_pose == -60


def test_swap(user, heads):
    user.do(user.commands.swap)
    assert user.scores()["wiam"] == faceviz.compare(heads.turned, heads.front).scores["wiam"].score


def test_masked_patches_leave_the_scores_and_come_back(user):
    panel, before = user.face_map(0), user.scores()
    stroke = user.patch_centre(panel, 212), user.patch_centre(panel, 218)
    user.do(user.page.commands.brush)
    user.drag(panel, *stroke)
    painted = {row * 21 + column for row in (9, 10, 11) for column in range(1, 10)}
    assert user.controller.pair.masked == painted
    posterior = np.delete(user.controller.comparison.evidence.posterior, list(painted))
    assert user.scores()["am"] == pytest.approx(np.log(posterior.mean()))
    assert user.colour_at(user.face_map(1), user.patch_centre(user.face_map(1), 213)).max() < 70
    user.drag(panel, user.patch_centre(panel, 212), user.patch_centre(panel, 218), Qt.KeyboardModifier.ShiftModifier)
    assert user.scores() == before


def test_the_notice_of_a_mask_does_not_move_the_map_under_the_brush(user):
    view, left = user.face_map(0), Qt.MouseButton.LeftButton
    user.do(user.page.commands.brush)

    def place():
        return view.mapTo(user.window, user.patch_centre(view, 212))

    start, point = place(), user.patch_centre(view, 212).toPoint()
    user.qtbot.mousePress(view, left, pos=point)
    user.wait()
    assert user.controller.pair.masked and place() == start
    user.qtbot.mouseRelease(view, left, pos=point)
    assert "9 patches are masked" in user.notices() and user.page.notices.isVisible()


def test_a_selection_can_be_masked_but_not_everything(user):
    panel = user.face_map(1)
    for last, painted in ((22, {0, 1, 21, 22}), (524, {0, 1, 21, 22})):
        user.drag(panel, user.patch_centre(panel, 0), user.patch_centre(panel, last))
        user.do(user.page.commands.mask_selection)
        assert user.controller.pair.masked == painted


def test_igm_asks_for_its_photo_and_forgets_it_with_the_gallery(user, heads):
    user.show_details(all_methods=True)
    user.drag(user.page.scores.rows["igm"], QPointF(20, 10))
    assert user.page.cards["oracle"].isVisible()
    user.controller.open_file("oracle", heads.oracle)
    user.wait()
    assert list(user.scores()) == [*RULES, "wiam_tuned", "joint_bayes", "cross_pose", "fisher"]
    assert user.page.compare.rule == "igm"
    user.do(user.page.commands.leak)
    assert "leaky" in user.page.notices.toPlainText()
    user.controller.open_file("gallery", heads.other)
    user.wait()
    assert "igm" not in user.scores()


def test_with_no_face_five_clicks_place_the_points(user, heads):
    user.open(heads.front, heads.blank)
    assert user.controller.comparison is None
    assert user.page.answer.words()[0] == "No face was found in the probe photo."
    view, points = (
        user.page.cards["probe"].view,
        np.array([[110, 110], [190, 110], [150, 160], [120, 200], [180, 200]], float),
    )
    for point in points:
        user.drag(view, view.to_view(point))
    np.testing.assert_allclose(user.controller.comparison.probe.face.points, points)
    assert np.isfinite(list(user.scores().values())).all()


def test_another_face_of_a_group_can_be_picked(user, heads, tmp_path):
    small = np.pad(
        read_photo(heads.other).pixels[::4, ::4].repeat(3, 0).repeat(3, 1), ((48, 48), (0, 0), (0, 0)), "edge"
    )
    Image.fromarray(np.hstack([read_photo(heads.front).pixels, small])).save(tmp_path / "group.png")
    user.open(heads.again, tmp_path / "group.png")
    assert "2 faces" in user.page.notices.toPlainText()
    view, (large, other) = user.page.cards["probe"].view, user.controller.pair.probe.found
    user.drag(view, view.to_view(other.array[2]))
    assert user.controller.comparison.probe.face == other
    assert "2 faces" not in user.page.notices.toPlainText()
    user.do(user.commands.slots["probe"].next_face)
    assert user.controller.comparison.probe.face == large


def test_examples_are_labelled_and_move_on(user):
    user.do(user.commands.genuine)
    first = user.scores()
    assert user.controller.comparison.verdict == "same"
    assert "Rendered heads" in user.window.footer.message.text()
    assert "In truth: one person" in user.page.answer.words().note
    user.do(user.commands.genuine)
    assert user.scores() != first
    user.do(user.commands.impostor)
    assert user.controller.comparison.verdict == "different"


def test_examples_bring_igms_photo_for_as_long_as_igm_is_chosen(user):
    user.do(user.commands.genuine)
    assert "igm" not in user.scores()
    user.do(user.page.commands.rules["igm"])
    user.do(user.commands.impostor)
    assert user.page.compare.rule == "igm"
    user.do(user.commands.swap)
    assert user.controller.pair.spare_oracle is None


def test_points_that_are_no_face_get_a_warning(user):
    user.controller.set_points("gallery", ((150, 150), (230, 150), (190, 200), (160, 152), (220, 152)), None)
    user.wait()
    assert "not laid out like a face" in user.page.notices.toPlainText()


def test_the_model_menu(user):
    user.do(user.commands.models["photos"])
    assert user.controller.comparison.model.name == "photos"
    user.do(user.commands.undo)
    assert user.commands.models[None].isChecked()


def test_work_runs_off_the_interface_thread_and_only_the_last_edit_counts(user, monkeypatch):
    gate, threads = threading.Event(), []

    def held(work, *arguments):
        threads.append(threading.current_thread())
        gate.wait(20)
        return work(*arguments)

    for name in ("compare_during_drag", "catch_up"):
        monkeypatch.setattr(scorer, name, functools.partial(held, getattr(scorer, name)))
    for yaw in (15, 25, 60, 90):
        user.page.cards["probe"].pose.setValue(yaw)
    gate.set()
    user.wait()
    assert user.controller.comparison.probe_pose == 90
    assert len(threads) == 3  # The maps for the first edit and for the last, and then every method for the last.
    assert threading.main_thread() not in threads


def test_during_a_drag_the_maps_lead_and_then_every_method_catches_up(user):
    user.do(user.page.commands.topics["scatter"])
    controller, seen = user.controller, []
    before, bright = user.scores(), user.pixels(user.page.scatter.plot)

    def ink(pixels):
        return 255 - np.quantile(pixels, 0.02)

    def note():
        if controller.is_hasty and not seen:
            seen.append((user.scores(), controller.lagging, user.pixels(user.page.scatter.plot)))

    controller.changed.connect(note)
    view = user.page.cards["probe"].view
    nose = view.to_view(controller.pair.probe.face.array[2])
    user.drag(view, nose, nose + QPointF(3, 4))
    ((midway, lagging, dimmed),) = seen
    assert lagging == {"wiam_tuned", "joint_bayes", "cross_pose", "fisher"}
    assert {key for key in before if midway[key] == before[key]} == lagging
    assert ink(dimmed) < 0.6 * ink(bright)
    fresh = compare_subjects(controller.pair.gallery, controller.pair.probe)
    assert user.scores() == {key: method.score for key, method in fresh.scores.items()}
    assert not controller.lagging
    assert ink(user.pixels(user.page.scatter.plot)) == pytest.approx(ink(bright), rel=0.2)


def test_every_button_is_in_a_menu_and_a_disabled_one_says_why(user):
    in_menus = {action for menu in user.window.findChildren(QMenu) for action in menu.actions()}
    actions = {button.defaultAction() for button in user.window.findChildren(QToolButton)} - {None}
    assert {action.text() for action in actions - in_menus if action.text()} == set()
    assert user.commands.undo.toolTip() == "There is nothing to undo"
    keys = [key.toString() for action in in_menus for key in action.shortcuts()]
    assert len(keys) == len(set(keys))


def test_a_turned_photo_shows_upright_with_its_cover_hatched_and_is_edited_in_the_files_pixels(user, heads, tmp_path):
    photo = read_photo(heads.front)
    Image.fromarray(np.rot90(in_sunglasses(photo.pixels, photo.exact_face), -1)).save(tmp_path / "lying.png")
    user.open(heads.again, tmp_path / "lying.png")
    assert "eyes covered" in user.notices()
    view, before = user.page.cards["probe"].view, user.controller.pair.probe.face.array
    left_eye, right_eye, nose = map(view.to_view, before[:3])
    assert left_eye.x() < nose.x() < right_eye.x()
    lens = user.pixels(view)[round(left_eye.y()) - 5 : round(left_eye.y()) + 5, round(left_eye.x()) - 12 :][:, :7]
    assert np.median(lens) < 60 < 120 < lens.max()

    user.drag(view, nose, nose + QPointF(0, 6))
    face = user.controller.pair.probe.face
    across, down = face.array[2] - before[2]
    assert (face.turn, across < -1, down) == (90, True, pytest.approx(0))
