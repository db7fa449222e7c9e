import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolTip

from faceviz.workflows.workspace import load_workspace


@pytest.fixture
def gallery(heads, tmp_path):
    (tmp_path / "faces").mkdir()
    for name in ("front", "other", "blank"):
        shutil.copy(getattr(heads, name), tmp_path / "faces")
    return tmp_path / "faces"


def test_a_dropped_folder_and_probe_are_ranked_and_a_match_opens_with_its_number(user, gallery, heads):
    user.window.show_page("search")
    page = user.page
    user.drop(page, heads.again, gallery)
    assert page.answer.words()[0].startswith("front stands out")
    assert "2 photos of 2 people; 1 skipped" in user.notices() and "blank.png: no face was found" in user.notices()
    assert [tile.isVisible() for tile in page.matches.tiles[:3]] == [True, True, False]
    for picture in (page.matches.tiles[1].picture, page.ranks):
        assert np.ptp(user.pixels(picture)) > 100
    assert [name for _, name in page.ranks.chart.x.ticks[:3]] == ["GM", "WIAM", "JB"]
    assert page.spellings.text().splitlines()[::2] == ["GM: geometric mean.", "JB: Joint Bayesian."]
    page.explain.trigger()
    assert "front: front.png" in QToolTip.text()
    for method, page_key in (("fisher", "joint-bayes"), ("wiam_tuned", "compare")):
        user.window.show_page("search")
        user.do(page.method.options[method])
        page.matches.tiles[0].setFocus()
        user.press(Qt.Key.Key_Right)
        score = page.matches.matches[1].pair.score
        user.press(Qt.Key.Key_Return)
        assert (user.window.page_key, user.controller.pair.gallery.photo.name) == (page_key, str(gallery / "other.png"))
        assert user.scores()[method.removesuffix("_tuned")] == pytest.approx(score, abs=1e-4)


def test_a_bad_drop_or_a_cancel_keeps_the_gallery_and_a_workspace_brings_it_back(user, gallery, heads, tmp_path):
    user.window.show_page("search")
    page, search = user.page, user.window.search
    user.drop(page, gallery)
    scores = [match.pair.score for match in page.matches.matches]
    (tmp_path / "empty").mkdir()
    user.drop(page, tmp_path / "empty")
    assert "empty: holds no photos" in user.notices()
    search.open(heads.folder)
    user.do(page.progress.cancel)
    assert (search.source, [match.pair.score for match in page.matches.matches]) == (gallery, scores)
    assert user.window.workspace.has_unsaved_work
    user.window.workspace.save(tmp_path / "w.faceviz")
    user.window.workspace.start_anew()
    user.wait()
    assert page.matches.matches == []
    user.window.workspace.restore(tmp_path / "w.faceviz", load_workspace(tmp_path / "w.faceviz"))
    user.wait()
    assert [match.pair.score for match in page.matches.matches] == scores
    assert not user.window.workspace.is_modified


def test_a_shorter_list_takes_the_focus_from_a_match_that_is_gone(user, gallery, heads):
    for number in range(6):
        shutil.copy(heads.turned, gallery / f"more {number}.png")
    user.window.show_page("search")
    page = user.page
    user.drop(page, heads.again, gallery)
    page.matches.tiles[3].setFocus()
    user.do(page.on)
    assert (len(page.matches.matches), page.matches.current) == (2, 0)


def test_a_gallery_that_has_not_been_searched_shows_no_tiles(user, gallery, heads):
    user.open(heads.front, heads.blank)
    user.window.show_page("search")
    user.drop(user.page, gallery)
    assert user.window.search.gallery and user.window.search.ranking is None
    assert not any(tile.isVisible() for tile in user.page.matches.tiles)
