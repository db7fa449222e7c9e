import subprocess
import sys

import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest

from faceviz.learn.format.parsing import built_in_lesson, parse_lesson
from tests.learn.player import Player

Key = Qt.Key
HOMEWORK = """faceviz lesson 1
title: R&D <b>week</b>
key: hidden
# Pick
demo: averages
hide: delta, p1
exercise: Which is larger?
right: AM
wrong: GM
"""


@pytest.fixture
def press(student):
    def press(*keys):
        student.window.activateWindow()
        student.qtbot.waitUntil(student.window.isActiveWindow)
        for key in keys:
            QTest.keyClick(student.window.focusWidget() or student.window, key)
            student.wait()

    return press


def at(student, place):
    return Player(student, built_in_lesson("one-bad-patch"), place)


def words(student):
    return student.page.words.toPlainText()


def test_page_keys_walk_through_steps_and_on_into_the_next_lesson(student, press):
    controller = at(student, 2).controller
    press(Key.Key_PageDown)
    assert controller.place == 3
    assert not controller.work_at(2).changes  # The slider had the focus.
    press(Key.Key_PageDown, Key.Key_PageDown)
    assert (controller.lesson.name, controller.place) == ("turn-the-head", 0)
    press(Key.Key_PageUp)
    assert (controller.lesson.name, controller.place) == ("one-bad-patch", 4)


def test_one_key_presents_and_a_clicker_plays_and_reveals_before_it_moves_on(student, press):
    window, controller = student.window, at(student, 0).controller
    window.choose_theme("dark")
    press(Key.Key_F5)
    assert window.isFullScreen() and window.theme.name == "projector"
    assert not window.menuBar().height() and not window.header.tabs.isVisible()
    assert "Never" not in words(student)
    press(Key.Key_PageDown)
    student.qtbot.waitUntil(lambda: not controller.playing, timeout=30_000)
    assert controller.values["p4"] == 0.7 and "Never" not in words(student)
    press(Key.Key_PageDown)
    assert "Never" in words(student) and controller.place == 0
    press(Key.Key_PageDown)
    assert controller.place == 1
    press(Key.Key_Escape)
    assert not window.isFullScreen() and window.theme.name == "dark"
    assert window.menuBar().maximumHeight() and window.header.tabs.isVisible()


def test_reset_goes_back_to_the_start_of_the_step(student, press):
    play = at(student, 1)
    opening = words(student)
    play.move(p8=0.01)
    press(Key.Key_A)
    assert "One eighth" in words(student)
    press(Key.Key_PageDown, Key.Key_PageUp)
    assert play.values["p8"] == 0.01
    press(Key.Key_R)
    assert (play.values["p8"], words(student)) == (0.3, opening)


def test_a_handle_moves_from_the_keyboard(student, press):
    play = at(student, 0)
    press(Key.Key_Tab, Key.Key_Tab, Key.Key_Down, Key.Key_Down)
    assert play.controller.work.changes == {"p2": 0.68}


def test_the_chosen_knob_is_ringed_only_while_the_stage_has_the_focus(student, press):
    at(student, 0)
    stage = student.page.stage
    plain = student.pixels(stage)
    press(Key.Key_Tab)
    assert (student.pixels(stage) != plain).any()
    student.page.setFocus()
    assert (student.pixels(stage) == plain).all()


def test_a_dragged_knob_is_drawn_where_it_was_left_in_the_same_views(student):
    play, stage = at(student, 0), student.page.stage
    views = stage.views
    play.move(p3=0.2)
    knob = stage.knobs()[2]
    assert stage.views == views and knob.place == (3, 0.2)
    assert student.colour_at(knob.view, knob.centre).tolist() == [0xC0, 0x27, 0x1B]


def test_a_knob_beyond_the_edge_waits_inside_to_be_fetched_back(student):
    play = Player(student, built_in_lesson("overlap"), 0)
    play.controller.move(mean_j=3, spread_j=3.5, mean_i=-3, spread_i=3.5)
    student.wait()
    knob = student.page.stage.knobs()[-1]
    assert knob.view.rect().contains(knob.centre.toPoint())
    student.drag(knob.view, knob.centre, knob.centre - QPointF(100, 0))
    assert play.values["spread_j"] < 3.5


def test_a_double_click_fills_the_page_and_esc_comes_back_before_it_ends_a_presentation(student, press):
    play, window, page = at(student, 0), student.window, student.page

    def double_click(point):
        QTest.mouseDClick(
            window.windowHandle(), Qt.MouseButton.LeftButton, pos=page.stage.views[0].mapTo(window, point)
        )
        student.wait()

    press(Key.Key_F5)
    student.settle()
    width = page.stage.views[0].width()
    double_click(page.stage.knobs()[0].centre.toPoint())
    assert page.enlargement.card is None
    double_click(QPoint(5, 5))
    assert page.stage.views[0].width() > 1.3 * width
    press(Key.Key_Down)
    assert play.controller.work.changes == {"p1": 0.79}
    press(Key.Key_Escape)
    assert page.enlargement.card is None and window.presentation.is_on
    student.qtbot.waitUntil(lambda: page.stage.views[0].width() == width)
    double_click(QPoint(5, 5))
    press(Key.Key_PageDown, Key.Key_PageDown)
    assert play.controller.place == 1 and page.enlargement.card is None and window.presentation.is_on


def test_a_typed_answer_is_checked(student, press):
    at(student, 4)
    field = student.page.reply.field
    for typed, reply in (("", "Type a number"), ("half", "not a number"), ("0.67", "Not yet"), ("0.44", "Right")):
        field.setText(typed)
        field.setFocus()
        press(Key.Key_Return)
        assert reply in words(student)


def test_a_goal_is_checked_and_its_answer_can_be_shown(student):
    play = at(student, 3)
    student.do(student.page.reply.check)
    assert "Not yet" in words(student)
    student.do(student.page.commands.reveal)
    assert "delta = 0.15" in words(student)
    play.move(delta=0.1)
    student.do(student.page.reply.check)
    assert "Right" in words(student)


def test_a_dropped_lesson_hides_its_controls_and_its_key(student, tmp_path):
    (path := tmp_path / "week.lesson").write_text(HOMEWORK)
    student.drop(student.page.stage, path)
    page = student.page
    assert page.controller.lesson.title == "R&D <b>week</b>"
    assert not page.controls.sliders and len(page.stage.knobs()) == 7
    assert not page.commands.reveal.isEnabled()
    right = page.controller.step.exercise.task.right
    student.do(page.reply.letters[1 - right].defaultAction())
    assert "Not yet" in words(student)
    student.do(page.reply.letters[right].defaultAction())
    assert "Right" in words(student)

    path.write_text(HOMEWORK + "sett: p2 = 1")
    student.do(page.commands.reload)
    assert "line 10" in words(student) and "Which is larger?" in words(student)


def test_a_workspace_keeps_a_teachers_lesson_and_the_step(student, tmp_path):
    controller = Player(
        student, parse_lesson(HOMEWORK + "# Two\ndemo: averages", str(tmp_path / "a.lesson")), 1
    ).controller
    student.window.workspace.save(tmp_path / "w.faceviz")
    at(student, 0)
    student.window.workspace_actions.open_path(tmp_path / "w.faceviz")
    student.wait()
    assert (controller.lesson.name, controller.step.title) == ("a.lesson", "Two")


def test_play_runs_a_slider_to_its_end(student):
    play = Player(student, built_in_lesson("turn-the-head"), 0)
    stops = play.controller.step.demo.control("yaw").values
    play.move(yaw=stops[-4])
    student.do(next(each for each in student.page.controls.findChildren(QAction) if each.text() == "Play or pause"))
    student.qtbot.waitUntil(lambda: not play.controller.playing, timeout=30_000)
    assert play.values["yaw"] == stops[-1]


def test_a_lesson_leaves_the_users_pair_alone_until_asked(student, heads):
    student.open(heads.front, heads.turned)
    own = student.controller.pair
    play = Player(student, built_in_lesson("where-it-fails"), 0)
    assert student.controller.pair is own
    student.do(student.page.commands.compare)
    assert student.window.page_key == "compare"
    assert student.controller.pair.probe is play.outcome.pair.probe
    student.do(student.commands.undo)
    assert student.controller.pair is own


def test_the_command_opens_a_lesson(tmp_path, faceviz_command):
    arguments = ["open", "--lesson", "one-bad-patch", "--theme", "light", "--screenshot", tmp_path / "a.png"]
    subprocess.run([sys.executable, "-m", "faceviz", *arguments], check=True, timeout=120)
    counts = {colour: count for count, colour in Image.open(tmp_path / "a.png").convert("RGB").getcolors(2**24)}
    assert counts[0x00, 0x9E, 0x73] > 3000  # AM's bar.
    assert faceviz_command("open", "--lesson", "4", "--page", "study").status == 2
