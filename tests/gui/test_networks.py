"""A face network in the window: bringing one, getting one, and reading its maps."""

import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from faceviz.engine.methods.networks import conventions
from faceviz.gui.shell import model_menu
from faceviz.storage.models.library import library_models
from tests.networks import SMALL_MODEL, tiny_network


@pytest.fixture
def answering(user, heads, monkeypatch):
    """Give an answer to the question about faces. The list that comes back fills with what the window tells."""
    user.controller.choose_model(str(SMALL_MODEL))
    user.open(heads.front, heads.again)
    monkeypatch.setattr(conventions, "_GUESSING_EER", 0.5)  # A tiny network barely knows a turned head.

    def answer(words):
        told = []
        monkeypatch.setattr(model_menu, "ask", lambda _, *said: told.append(said[1]) or words)
        return told

    return answer


def test_a_dropped_network_is_calibrated_on_a_folder_and_its_maps_open(
    user, answering, twelve_people, monkeypatch, tmp_path
):
    told = answering("Choose a folder…")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(twelve_people.parent))
    user.drop(user.page, tiny_network(tmp_path / "Tiny.ONNX"))
    assert "48 photos of 12 people" in told[1] and "exact, on 7×7 cells" in told[1]
    assert (user.window.page_key, user.controller.mapped_method) == ("joint-bayes", "network")
    assert {"network", "network_fusion"} <= set(user.scores()) and list(library_models()) == ["Tiny"]

    maps = user.page.maps
    whole = [user.pixels(view) for view in maps.views]
    user.drag(maps.views[1], user.patch_centre(maps.views[1], 24))
    assert "that the network matches" in maps.sentence.words
    assert not np.array_equal(user.pixels(maps.views[0]), whole[0])
    user.press(Qt.Key.Key_Escape)
    assert "that the network matches" not in maps.sentence.words

    before, points = maps.cells[1].levels, user.controller.pair.probe.face.array
    user.controller.set_points("probe", tuple(map(tuple, points + 6)), gesture=object())
    user.wait()
    assert not np.allclose(maps.cells[1].levels, before)


def test_without_faces_there_are_maps_and_no_verdicts_and_an_uncut_graph_says_so(user, answering, tmp_path):
    told = answering("Without verdicts")
    for _ in range(2):
        user.drop(user.page, tiny_network(tmp_path / "net.onnx", "curved"))
    assert "with no verdicts" in told[1] and len(library_models()) == 2
    assert user.controller.comparison.scores["network"].verdict is None
    assert all("Approximate" in view.chart.banner for view in user.page.maps.views)


def test_a_bad_file_is_refused_before_anything_is_asked(user, answering, tmp_path):
    told = answering("Without verdicts")
    (tmp_path / "page.onnx").write_text("<html>Not found</html>")
    user.drop(user.page, tmp_path / "page.onnx")
    assert "page.onnx: is cut off, or is no ONNX file" in user.notices() and not told and not library_models()


def test_get_a_network_takes_the_same_path_as_any_other(user, answering, server, faceviz_command, tmp_path):
    server.serve_network(tiny_network(tmp_path / "net.onnx").read_bytes())
    told = answering("Without verdicts")
    user.do(user.window.downloads.starts["network"])
    assert "Added face_recognition_sface" in told[1] and "network" in user.scores()
    kept = shutil.copy(faceviz_command("data", "get", "network").out.strip(), tmp_path / "kept.onnx")
    assert kept.read_bytes() == (tmp_path / "net.onnx").read_bytes() and len(server.requests) == 1
