"""Several gallery photos of one person."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog

from faceviz.engine.heads.render import render_head
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.pair.compare import compare_photos


def strip(user):
    return [Path(subject.photo.name).stem for subject in user.controller.pair.galleries]


def test_chosen_photos_all_count_and_are_one_step_to_undo(user, heads, monkeypatch):
    before, paths = user.scores(), [heads.again, heads.oracle]
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path) for path in paths], ""))
    user.do(user.commands.strip.add)
    front, turned, *also = map(read_photo, (heads.front, heads.turned, *paths))
    expected = compare_photos(front, turned, also_gallery=also)
    assert user.scores() == {key: method.score for key, method in expected.scores.items()} != before
    user.do(user.commands.undo)
    assert (strip(user), user.scores()) == (["front"], before)


@pytest.mark.parametrize("page", ["compare", "joint-bayes"])
def test_drops_and_pastes_join_the_strip(user, heads, page):
    user.window.show_page(page)
    user.show_details()
    user.drop(user.page.cards["gallery"].view, heads.again, heads.oracle)
    user.drop(user.page.strip, heads.turned)
    QApplication.clipboard().setImage(QImage(str(heads.other)))
    user.do(user.commands.strip.paste)
    QApplication.clipboard().clear()
    assert strip(user) == ["front", "again", "oracle", "turned", "pasted picture"]


def test_bad_photos_are_named_and_the_good_one_is_added(user, heads, tmp_path):
    user.show_details()
    Image.open(heads.front).save(tmp_path / "copy.jpg", quality=95)
    user.drop(user.page.strip, heads.blank, tmp_path / "copy.jpg", heads.again, heads.again, tmp_path / "gone.png")
    assert strip(user) == ["front", "again"]
    notices = user.page.notices.toPlainText()
    assert "blank.png: no face was found, so it was not added" in notices
    assert "copy.jpg: is already in the gallery as front.png" in notices
    assert "again.png: is already in the gallery, so" in notices
    assert "gone.png: there is no such file" in notices


def test_two_quick_additions_both_arrive(user, heads):
    for path in (heads.again, heads.oracle):
        user.controller.add_to_gallery([lambda path=path: read_photo(path)])
    user.wait()
    assert strip(user) == ["front", "again", "oracle"]


def test_a_clicked_photo_can_be_edited_and_removed(user, heads):
    user.show_details()
    user.drop(user.page.strip, heads.again, heads.oracle)
    thumbnails, view = user.page.strip.thumbnails, user.page.cards["gallery"].view
    assert all(np.ptp(user.colour_at(thumbnails, box.center())) > 15 for box in thumbnails.boxes())
    user.drag(thumbnails, thumbnails.boxes()[1].center())
    assert strip(user) == ["again", "oracle", "front"]
    nose = view.to_view(user.controller.pair.gallery.face.array[2])
    user.drag(view, nose, nose + QPointF(0, 4))
    edited = user.controller.pair.gallery
    user.qtbot.keyClick(thumbnails, Qt.Key.Key_Left)
    assert strip(user) == ["front", "again", "oracle"]
    user.page.compare.set_focus(pinned=3)  # Delete would otherwise mask this patch.
    thumbnails.setFocus()
    user.qtbot.keyClick(thumbnails, Qt.Key.Key_Delete)
    assert strip(user) == ["again", "oracle"]
    assert user.controller.pair.gallery is edited
    assert not user.controller.pair.masked
    user.do(user.commands.strip.remove)
    assert not user.commands.strip.remove.isEnabled()


def test_another_person_clears_the_strip_but_another_face_in_its_photo_does_not(user, heads):
    user.show_details()
    user.drop(user.page.strip, heads.again)
    user.do(user.commands.swap)
    assert strip(user) == ["turned"]
    user.do(user.commands.undo)
    user.drop(user.page.cards["gallery"].view, heads.other)
    assert strip(user) == ["other"]
    user.do(user.commands.undo)
    user.controller.pick_face("gallery", user.controller.pair.also_gallery[0].face)
    assert strip(user) == ["front", "again"]


def test_an_examples_spare_photos_load_on_request_and_all_can_be_reached(user, heads, monkeypatch):
    shots = []
    monkeypatch.setattr(
        "faceviz.engine.heads.render.render_head",
        lambda *view, shot: shots.append(shot) or render_head(*view, shot=shot),
    )
    user.do(user.commands.genuine)
    assert shots == []  # The first pair is shipped.
    for _ in range(4):
        user.do(user.commands.strip.add_spare)
    assert (shots, len(strip(user))) == ([3, 4, 5, 6], 5)
    assert not user.commands.strip.add_spare.isEnabled()
    user.do(user.commands.strip.show_next)
    assert user.controller.pair.spare_oracle
    assert "In truth" in user.page.answer.words().note

    user.drop(user.page.strip, heads.front, heads.other)
    assert "In truth" not in user.page.answer.words().note
    thumbnails, before = user.page.strip.thumbnails, strip(user)
    boxes = thumbnails.boxes()
    assert len(boxes) < len(before) == 7
    assert boxes[-1].right() <= thumbnails.width() + 1e-6
    user.drag(thumbnails, boxes[-1].center())
    assert strip(user)[0] == before[len(boxes) - 1]
