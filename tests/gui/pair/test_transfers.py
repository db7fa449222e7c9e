"""Opening, dropping, pasting, exporting and downloading."""

import re
import shutil

import numpy as np
import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog

from faceviz.storage.downloads import catalogue
from faceviz.storage.photos.photo import read_photo


def names(user):
    return user.controller.comparison.gallery.name, user.controller.comparison.probe.name


def answer_dialog(monkeypatch, kind, path, chosen_filter=""):
    monkeypatch.setattr(QFileDialog, kind, lambda *_: (str(path), chosen_filter))


def test_open(user, heads, monkeypatch):
    answer_dialog(monkeypatch, "getOpenFileName", heads.other)
    user.do(user.commands.slots["gallery"].open)
    assert names(user) == (str(heads.other), str(heads.turned))


def test_a_drop_fills_the_slot_under_it_and_two_files_are_a_pair(user, heads):
    user.drop(user.page.cards["gallery"], heads.other)
    user.drop(user.page.cards["probe"], heads.again)
    assert names(user) == (str(heads.other), str(heads.again))
    user.drop(user.page.story, heads.turned, heads.front)
    assert names(user) == (str(heads.turned), str(heads.front))


def test_a_bad_drop_is_explained_as_plain_text_and_nothing_is_lost(user, tmp_path):
    before, path = user.scores(), tmp_path / "&amp; notes.jpg"
    path.write_text("not a photo")
    user.drop(user.page.cards["probe"], path)
    assert "&amp; notes.jpg: is not an image" in user.page.notices.toPlainText()
    user.drop(user.page.cards["probe"], QUrl("http://127.0.0.1/face.jpg"))
    assert "fetches no links" in user.page.notices.toPlainText()
    assert user.scores() == before


def test_a_pasted_path_is_opened(user, heads):
    QApplication.clipboard().setText(f'"{heads.other}"')
    user.do(user.commands.paste)
    QApplication.clipboard().clear()
    assert names(user)[1] == str(heads.other)


def test_paste(user, heads):
    QApplication.clipboard().setImage(QImage(str(heads.other)).copy(0, 0, 381, 384))
    user.do(user.commands.slots["probe"].paste)
    QApplication.clipboard().clear()
    np.testing.assert_array_equal(user.controller.pair.probe.photo.pixels, read_photo(heads.other).pixels[:, :381])


def test_exports_hold_what_is_on_screen(user, tmp_path, monkeypatch):
    user.controller.mask({5, 6}, out=True)
    user.wait()
    answer_dialog(monkeypatch, "getSaveFileName", tmp_path / "figure", "SVG (*.svg)")
    user.do(user.window.export_figure)
    assert "2 patches are masked" in (tmp_path / "figure.svg").read_text(encoding="utf-8")
    answer_dialog(monkeypatch, "getSaveFileName", tmp_path / "p.csv")
    user.do(user.page.commands.export_patches)
    table = np.genfromtxt(tmp_path / "p.csv", delimiter=",", names=True)
    assert np.log(table["posterior"][table["used"] == 1].mean()) == pytest.approx(user.scores()["am"])
    assert user.window.footer.message.text() == f"Saved {tmp_path / 'p.csv'}"


def test_real_faces_are_one_click_away_and_become_the_example(user, server, heads):
    server.serve_london(
        lambda _, yaw: (heads.turned if yaw else heads.front).read_bytes(), [f"00{n}" for n in range(1, 7)]
    )
    user.do(user.commands.genuine)
    user.do(user.window.downloads.starts["london"])
    assert "London Set" in user.window.footer.message.text()
    assert names(user)[0].endswith(("003_03.jpg", "006_03.jpg"))
    assert not user.window.downloads.starts["london"].isEnabled()


def test_the_london_examples_are_held_out_people(user, london, home, either_finder):
    shutil.copytree(
        london.root, home / "data" / "london", copy_function=lambda source, target: shutil.copyfile(source, target)
    )
    user.do(user.commands.genuine)
    gallery, probe = (name[-10:-7] for name in names(user))
    assert gallery == probe
    assert user.controller.comparison.verdict == "same"
    assert re.search(r"Decided by Fisher vector.* for one person", user.page.answer.words().note)
    user.do(user.commands.strip.add_spare)
    assert user.controller.pair.also_gallery[0].photo.name.endswith(f"{gallery}_08.jpg")
    assert not user.commands.strip.add_spare.isEnabled()
    user.do(user.commands.impostor)
    assert names(user)[0][-10:-7] != names(user)[1][-10:-7]
    assert user.controller.comparison.verdict == "different"


def test_the_detector_button_finds_the_faces_again(user, server, yunet_path):
    server.serve_detector(yunet_path.read_bytes())
    user.do(user.window.downloads.starts["detector"])
    assert user.controller.comparison.gallery.face.finder == "yunet"


def test_a_failed_download_can_be_tried_again(user, server):
    user.do(user.window.downloads.starts["detector"])
    assert f"{catalogue.DETECTOR.name}: could not be downloaded" in user.page.notices.toPlainText()
    assert user.window.downloads.starts["detector"].isEnabled()
