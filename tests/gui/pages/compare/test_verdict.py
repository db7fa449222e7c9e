"""The headline, the evidence behind it, and calibration, in the window."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from faceviz.engine.faces.face import as_points
from faceviz.gui.shell import model_menu


def test_the_headline_is_the_deciding_verdict_although_wiam_and_gm_accept(user, london, yunet_path, monkeypatch):
    monkeypatch.setenv("FACEVIZ_DETECTOR", str(yunet_path))
    user.open(london.root / "neutral_front" / "018_03.jpg", london.root / "neutral_right_3quarter" / "004_04.jpg")
    headline, note, _ = user.page.answer.words()
    assert headline == "Different people. The weaker WIAM and GM accept the pair."
    assert note.startswith("Decided by Fisher vector") and note.endswith("for two people.")


def test_a_withheld_verdict_says_why_on_both_pages_and_details_has_the_evidence(user):
    user.controller.choose_model("photos")
    user.wait()
    headline, note, _ = user.page.answer.words()
    assert headline.startswith("Inconclusive.") and note.startswith("Both faces are drawn or rendered")
    user.press(Qt.Key.Key_V)
    panel, shared = user.page.verdict, user.controller.comparison.judgement.shared
    assert panel.isVisible() and user.pixels(panel.waterfall).std() > 10
    assert (panel.steps.steps[-2].end, panel.steps.steps[-1].change) == (shared.adjusted,) * 2
    assert "upside down" in panel.sentence.words and note in panel.sentence.words
    assert "same" not in {row.methods[0].verdict for row in user.page.scores.rows.values() if row.methods}
    user.window.show_page("joint-bayes")
    user.wait()
    assert "says same" not in user.page.answer.words().headline


def test_the_line_under_the_headline_stays_when_the_nose_is_dragged_off_an_example(user):
    user.controller.open_example(genuine=True, rendered=True, first=True)
    user.wait()
    points = user.controller.pair.probe.face.array
    points[2, 1] -= 15
    user.controller.set_points("probe", as_points(points), gesture=object())
    user.wait()
    assert "five points" in user.page.answer.words().note


def test_the_model_menu_calibrates_and_then_uses_the_model(user, twelve_people, monkeypatch, tmp_path):
    told, calibrator = [], user.window.model_menu.calibrator
    monkeypatch.setattr(model_menu, "ask", lambda _, *words: told.append(words[1]))
    monkeypatch.setattr(model_menu, "ask_for_text", lambda *_: "mine")
    user.controller.choose_model("rendered")
    user.wait()
    assert calibrator.start in user.window.model_menu.actions()
    for folder in (tmp_path, twelve_people.parent):
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_, chosen=folder: str(chosen))
        user.do(calibrator.start)
        assert (str(tmp_path) in user.notices()) == (folder == tmp_path)
    assert user.controller.comparison.model.name == "mine"
    assert "144 genuine pairs" in told[0]
