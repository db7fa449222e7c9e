"""The same gallery against a second probe."""

import shutil

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from faceviz.figures.charts.chart import Boxes
from tests.pairs import compare_subjects


def second_scores(user):
    return {key: method.score for key, method in user.controller.against.scores.items()}


def assert_two_rows(user):
    pair = user.controller.pair
    alone = compare_subjects(pair.gallery, pair.against, model=user.controller.comparison.model.name)
    assert second_scores(user) == {key: method.score for key, method in alone.scores.items()}
    for number in range(3):
        first, second = user.face_map(number), user.face_map(number, 1)
        assert second.isVisible() and second.y() > first.geometry().bottom()
        assert user.pixels(second).std() > 10
    assert user.page.answer.words().headline.startswith("Probe 1: ")


def assert_one_row(user):
    assert user.controller.against is None
    assert [view.isVisible() for view in user.page.maps[0].rows[1:]] in ([], [False])
    assert "robe 2" not in user.page.answer.words().headline + user.page.story.sentence.words
    assert "Probe 1" not in user.face_map(0).toolTip()


def test_it_is_dropped_inspected_removed_and_brought_back(user, heads):
    page, before = user.page, user.scores()
    user.drop(page.offer, heads.other)
    assert_two_rows(user)
    assert user.scores() == before and not page.offer.isVisible()
    assert user.pixels(page.story.waterfall).std() > 10
    # The two poses have different references, so each probe stands on a strip of its own.
    strip, second = page.strips.rows["wiam"].strip, user.face_map(0, 1)
    assert user.controller.against.band is not user.controller.comparison.band
    assert sum(isinstance(layer, Boxes) for layer in strip.chart.layers) == 2
    user.drag(second, user.patch_centre(second, 300))
    assert page.compare.inspected == (user.controller.against, 300)
    assert page.maps[0].heading.subtitle.startswith(f"P = {user.controller.against.evidence.posterior[300]:.3f}")
    assert not page.commands.mask_selection.isEnabled()
    user.do(page.commands.remove_against)
    assert_one_row(user)
    assert page.offer.isVisible() and page.compare.focus.pinned is None
    user.do(user.commands.undo)
    assert_two_rows(user)
    user.drop(page.cards["against"].view, heads.oracle)
    assert (user.controller.against.probe.name, user.scores()) == (str(heads.oracle), before)
    assert sum(isinstance(layer, Boxes) for layer in strip.chart.layers) == 1


@pytest.mark.parametrize("real", [False, True])
def test_the_examples(user, request, home, real):
    if real:
        shutil.copytree(request.getfixturevalue("london").root, home / "data" / "london", copy_function=shutil.copyfile)
    controller = user.controller
    user.do(user.commands.stranger)
    assert_two_rows(user)
    assert "probe 1 is the gallery's person and probe 2 is a stranger" in user.page.answer.words().note
    assert (controller.comparison.verdict, controller.against.verdict) == ("same", "different")
    assert controller.against.probe.rendered != real
    user.do(user.commands.two_poses)
    assert "probe 2 is the gallery's person" in user.page.answer.words().note
    assert controller.against.probe_pose > controller.comparison.probe_pose
    user.do(user.commands.genuine)
    assert_one_row(user)


def test_its_points_are_dragged_and_trouble_with_them_spares_the_first_probe(user, heads):
    before = user.scores()
    user.open(heads.front, heads.turned, heads.other)
    view, found = user.page.cards["against"].view, second_scores(user)
    nose = view.to_view(user.controller.pair.against.face.array[2])
    user.drag(view, nose, nose + QPointF(4, 5))
    assert_two_rows(user)
    assert second_scores(user)["wiam"] != found["wiam"] and user.scores() == before
    user.do(user.commands.undo)
    assert second_scores(user) == found
    user.drag(view, nose, nose - QPointF(0, 50))
    assert_one_row(user)
    assert "other.png: the nose tip is not below" in user.notices() and user.scores() == before
    user.drop(view, heads.blank)
    assert_one_row(user)
    assert "No face was found in the second probe" in user.notices() and user.scores() == before
    for point in np.array([[110, 110], [190, 110], [150, 160], [120, 200], [180, 200]], float):
        user.drag(view, view.to_view(point))
    assert_two_rows(user)


def test_a_workspace_keeps_it_even_while_its_file_is_missing(user, heads, tmp_path):
    path, photo = tmp_path / "a.faceviz", shutil.copy(heads.other, tmp_path / "second.png")

    def reopen():
        user.window.workspace_actions.open_path(path, may_ask=False)
        user.wait()

    user.open(heads.front, heads.turned, photo)
    user.page.compare.pin(1, 40)
    user.window.workspace.save(path)
    scores = user.scores(), second_scores(user)
    reopen()
    assert (user.scores(), second_scores(user)) == scores
    assert user.page.compare.inspected == (user.controller.against, 40)
    photo.unlink()
    reopen()
    assert_one_row(user)
    assert "second.png: is missing" in user.notices() and user.scores() == scores[0]
    user.window.workspace.save(path)
    shutil.copy(heads.other, photo)
    reopen()
    assert second_scores(user) == scores[1]
