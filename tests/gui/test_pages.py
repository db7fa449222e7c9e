"""The tabs, and what follows the page that shows."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QDialog, QTextBrowser, QToolButton

from faceviz.figures.theme import THEMES
from faceviz.gui.page_registry import PAGES
from faceviz.gui.pages.compare import controller
from faceviz.gui.shell.window import MainWindow

ALT, CTRL = Qt.KeyboardModifier.AltModifier, Qt.KeyboardModifier.ControlModifier


def test_a_page_is_built_when_first_shown_and_has_the_same_pair(user):
    tabs, before = user.window.header.tabs, user.controller.comparison
    assert [tabs.tabText(index) for index in range(tabs.count())] == [entry.title for entry in PAGES.values()]
    assert list(user.window.pages) == ["compare"]
    user.do(user.window.themes["dark"])
    user.drag(tabs, tabs.tabRect(1).center())
    assert user.page is user.window.pages["joint-bayes"]
    assert user.controller.comparison is before
    assert user.page.answer.theme == user.window.theme
    assert user.page.cards["probe"].pose.value() == round(before.probe.face.yaw) != 0
    user.page.cards["probe"].pose.setValue(-58)
    user.qtbot.keyClick(tabs, Qt.Key.Key_Left)
    assert user.page is user.window.pages["compare"]
    assert user.page.cards["probe"].pose.value() == -58


def test_the_window_can_start_on_another_page(qtbot):
    window = MainWindow("light", "joint-bayes")
    qtbot.addWidget(window)
    assert list(window.pages) == ["joint-bayes"]
    assert window.header.tabs.currentIndex() == 1


def test_a_pages_buttons_and_keys_work_only_on_it(user):
    user.show_details()
    compare = user.page
    brush = next(b for b in user.window.findChildren(QToolButton) if b.defaultAction() is compare.commands.brush)
    for page_key, expected in ((Qt.Key.Key_2, (False, False, "wiam")), (Qt.Key.Key_1, (True, True, "gm"))):
        user.press(page_key, ALT)
        user.press(Qt.Key.Key_B, CTRL)
        user.press(Qt.Key.Key_1, CTRL)
        assert (brush.isVisible(), compare.compare.view.masking, compare.compare.rule) == expected


def test_placing_points_and_help_go_to_the_current_page(user):
    user.window.show_page("joint-bayes")
    user.do(user.commands.slots["probe"].place)
    assert user.window.focusWidget() is user.page.cards["probe"].view
    user.page.guide = "<p>The second guide.</p>"
    user.window.show_page("joint-bayes")
    user.do(user.window.guide)
    assert "The second guide." in [text.toPlainText() for text in user.window.findChildren(QTextBrowser)]


def test_the_telling_patch_is_found_once_per_result_and_rule(user, monkeypatch):
    user.do(user.page.commands.topics["patch"])
    asked = []
    monkeypatch.setattr(controller, "telling_patch", lambda _, rule: asked.append(rule) or 7)
    user.do(user.page.commands.rules["gm"])
    user.pixels(user.window)
    assert asked == ["gm"]
    assert user.page.inspector.headings[0].title == "Patch at row 0, column 7"


@pytest.mark.parametrize("theme", list(THEMES))
def test_nothing_in_a_new_users_header_is_clipped(user, theme):
    window, header = user.window, user.window.header
    window.choose_theme(theme)
    for size in ((1280, 720), (1000, 600), (1920, 1080), (640, 400)):
        window.resize(*size)
        for key in PAGES:
            window.show_page(key)
            QApplication.processEvents()
            parts = [part for part in header.children() if part.isWidgetType() and part.isVisible()]
            assert header.width() == size[0]
            assert [part for part in parts if part.width() < part.sizeHint().width()] == []
            if size[0] == 1280 and key == "compare":
                texts = {part.text() for part in parts if isinstance(part, QToolButton)}
                examples = {"Same person"} if theme == "projector" else {"Examples ▾", "Undo"}
                assert {"Details", "Present", *examples} <= texts
                assert ("Get real faces" in texts) == (theme != "projector")


@pytest.mark.parametrize(("key", "text_of"), [("study", lambda page: page.notices), ("learn", lambda page: page.words)])
def test_a_failed_download_is_told_on_a_page_without_the_pair(user, server, key, text_of):
    user.window.show_page(key)
    user.do(user.window.downloads.starts["detector"])
    assert "could not be downloaded" in text_of(user.page).toPlainText()


def test_the_about_box_names_both_papers(user):
    next(entry for entry in user.window.findChildren(QAction) if entry.text() == "About faceviz").trigger()
    text = user.window.findChild(QDialog).findChild(QTextBrowser).toPlainText()
    assert "Overlapping Distributions" in text and "Bayesian Face Revisited" in text


def test_a_lesson_fits_a_window_that_is_too_narrow_for_the_pair(user):
    user.window.resize(700, 500)
    for key, width in (("learn", 700), ("compare", 880)):
        user.window.show_page(key)
        user.wait()
        assert user.page.width() == width
