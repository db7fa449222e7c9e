"""Present is for the back row."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from faceviz.gui.widgets.canvas import Canvas


@pytest.fixture
def painted(monkeypatch):
    """The words that panels draw, with their sizes."""
    found, text = {}, Canvas.text

    def noting(canvas, painter, box, words, *rest, **options):
        found[words] = text(canvas, painter, box, words, *rest, **options)
        return found[words]

    monkeypatch.setattr(Canvas, "text", noting)
    return found


def test_menus_file_names_and_sliders_go_but_the_keys_stay(user, painted):
    window = user.window

    def clutter():
        painted.clear()
        user.pixels(window)
        sliders = [each for each in window.findChildren(QSlider) if each.isVisible()]
        return window.menuBar().height() > 0, any(".png" in words for words in painted), bool(sliders)

    user.show_details()
    assert clutter() == (True, True, True)
    user.press(Qt.Key.Key_F5)
    assert clutter() == (False, False, False)
    user.press(Qt.Key.Key_D)
    assert not user.page.display.details and clutter() == (False, False, False)
    probe = user.controller.pair.probe
    user.press(Qt.Key.Key_T, Qt.KeyboardModifier.ControlModifier)
    assert user.controller.pair.gallery is probe
    user.press(Qt.Key.Key_Escape)
    assert clutter() == (True, False, False)


@pytest.mark.parametrize("details", [False, True])
def test_no_notice_is_cut_and_no_text_is_small(user, heads, painted, details):
    user.open(heads.front, heads.front)
    user.controller.mask([1, 2], out=True)
    user.page.display.set(details=details)
    user.do(user.window.themes["projector"])
    for size in ((1280, 720), (1920, 1080)):
        user.window.resize(*size)
        user.wait()
        painted.clear()
        user.pixels(user.window)
        assert "same photo" in user.notices() and "masked" in user.notices()
        assert user.page.notices.isVisible() and user.page.notices.verticalScrollBar().maximum() == 0
        assert painted and {words: size for words, size in painted.items() if words and size < 18} == {}
