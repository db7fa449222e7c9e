"""A lecture: borrowed steps, the clicker, the outline, and a teacher's own views."""

import shutil

import numpy as np
import pytest
from PySide6.QtCore import QModelIndex, QPointF, Qt
from PySide6.QtWidgets import QFileDialog

import faceviz
from faceviz.gui.pages.learn.outline import CaptionDialog
from faceviz.gui.widgets.formula import legible
from faceviz.learn.demo import Setting
from faceviz.learn.format import authoring, markup
from faceviz.learn.format.authoring import Caption, add_step
from faceviz.learn.format.parsing import built_in_lesson, parse_lesson
from faceviz.learn.library import load_lesson, read_lesson
from faceviz.learn.registry import all_demos
from faceviz.storage.lesson_files import lessons_with_steps
from faceviz.workflows.study.run.add_network import NetworkChoice, add_network
from faceviz.workflows.study.settings import Study
from tests.learn.test_own_lessons import add_in_the_window, view_of
from tests.networks import tiny_network

Key = Qt.Key
HEAD = "faceviz lesson 3\ntitle: T\n"


def test_page_down_alone_gives_the_whole_lecture(student):
    controller, lecture = student.page.controller, load_lesson("two-papers")
    assert 30 <= len(lecture.steps) <= 60 and not any(step.exercise for step in lecture.steps)
    assert {"walk-through", "look-alikes", "networks"} <= {step.borrowed_from for step in lecture.steps}
    controller.go_to(lecture, 0)
    student.press(Key.Key_F5)
    for place, step in enumerate(lecture.steps):
        assert (controller.place, controller.error) == (place, "")
        if legs := step.legs(1):
            student.press(Key.Key_PageDown)
            if controller.playing:
                student.press(Key.Key_PageDown)
            assert controller.frame.values == legs[-1][-1] and not controller.work.revealed, step.title
        if step.ask:
            student.press(Key.Key_PageDown)
            assert controller.work.revealed and not student.page.words.verticalScrollBar().maximum(), step.title
        student.press(Key.Key_PageDown)
    assert (controller.lesson, controller.place) == (lecture, len(lecture.steps) - 1)


def test_a_presentation_goes_to_compare_and_the_clicker_comes_back(student):
    controller = student.page.controller
    controller.go_to(load_lesson("5"), 1)
    student.wait()
    student.press(Key.Key_F5)
    student.press(Key.Key_C)
    assert student.window.page_key == "compare" and student.controller.pair.probe is controller.frame.outcome.pair.probe
    student.press(Key.Key_PageDown)
    assert (student.window.page_key, controller.place, student.window.presentation.is_on) == ("learn", 1, True)
    assert not controller.playing and not student.commands.to_lesson.isVisible()


def test_a_play_glides_sliders_together_and_switches_a_choice_at_once():
    (step,) = parse_lesson(HEAD + "# A\ndemo: turning-head\nplay: yaw = 4, map = delta\nplay: yaw = -2", "a").steps
    first, second = ([(each["yaw"], each["map"]) for each in leg] for leg in step.legs(3))
    assert first == [(2, "delta"), (3, "delta"), (4, "delta")] and [yaw for yaw, _ in second] == [2, 0, -2]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("# One veto is enuff\nfrom: one-bad-patch", "Did you mean One veto is enough"),
        ("# One veto is enough\nfrom: two-papers", "no built-in lesson called"),
        ("# One veto is enough\nfrom: one-bad-patch\nMore.", "has no other lines"),
        ("# A\ndemo: averages\nplay: p9 = 1", "no control"),
        ("# A\n$$ \\hat{+}", "no letter to stand on"),
    ],
)
def test_a_mistake_is_named(step, words):
    with pytest.raises(faceviz.InputError, match=f"line [345]: .*{words}"):
        parse_lesson(HEAD + step, "a")


def test_formulas_take_accents_roots_and_letter_styles_and_keep_subscripts_legible(student):
    (rich,) = markup.formula(r"\hat{x} \bar P \sqrt{n+1} \mathbf{a} \mathcal{NL} y_i", {})
    assert markup.plain(rich) == "x\u0302 P\u0304 √(n+1) a 𝒩ℒ y_i" and "<b>a</b>" in rich
    assert 'sub style="font-size: 27px"' in legible(rich, 23, student.window.theme)
    inks = []
    for source in ("x", r"\hat{x}", r"\bar{x}"):
        student.page.controller.go_to(parse_lesson(f"{HEAD}# A\n$$ {source}", "a"), 0)
        student.settle()
        inks.append((student.pixels(student.page.formulas).min(axis=2) < 128).any(axis=1).argmax())
    assert inks[0] > 2 + max(inks[1:]), "nothing stands over the letter"


@pytest.mark.parametrize("name", lessons_with_steps())
def test_captioning_a_borrowed_step_changes_nothing_else(name):
    steps = built_in_lesson(name).steps
    lecture = parse_lesson(HEAD + "seed: 7\n" + "\n".join(authoring.borrowed(name, each.title) for each in steps), "a")
    head = authoring.split_steps(lecture)[0]
    for place, step in enumerate(steps):
        lines = authoring.own_lines(lecture, place)
        (own,) = parse_lesson(f"{head}\n{authoring.captioned(lines, authoring.caption_of(lines))}", "a").steps
        fields = "title", "start", "hidden", "seed", "paragraphs", "formulas", "question", "reveal", "stops", "see"
        assert [getattr(own, field) for field in fields] == [getattr(step, field) for field in fields]


def titles(student):
    found = [step.title for step in student.page.controller.lesson.steps]
    assert [step.title for step in read_lesson(student.path).steps] == found
    return found


def caption(student, entry, title, text):
    student.do(entry)
    (dialog,) = (each for each in student.page.findChildren(CaptionDialog) if each.isVisible())
    dialog.title.setText(title)
    dialog.text.setPlainText(text)
    dialog.accept()
    student.wait()
    return dialog


@pytest.fixture
def teacher(student, heads, tmp_path):
    """With the outline open on a file of a photo's step between two of text."""
    student.path = tmp_path / "week.lesson"
    student.path.write_text(HEAD + "# One\nHello\n")
    add_step(student.path, view_of(heads), "Two", "It costs $5")
    student.path.write_text(
        student.path.read_text("utf-8").replace("\n// Attached", "// Mine\n# Three\n\n// Attached"), "utf-8"
    )
    student.drop(student.page, student.path)
    student.press(Key.Key_O)
    return student


def test_the_outline_adds_moves_captions_and_deletes_and_undoes_it_all(teacher):
    outline, controller = teacher.page.outline, teacher.page.controller
    commands, before = outline.commands, controller.lesson.text.split()
    commands.borrow("overlap", ["Three kinds of patch"])
    teacher.wait()
    teacher.do(commands.down)
    assert titles(teacher) == ["One", "Two", "Three kinds of patch", "Three"]
    outline.steps.setCurrentRow(3)
    outline.steps.model().moveRow(QModelIndex(), 3, QModelIndex(), 0)
    teacher.settle()
    assert titles(teacher)[0] == "Three" and "// Mine\n# Three" in teacher.path.read_text("utf-8")
    outline.steps.setCurrentRow(2)
    caption(teacher, commands.caption, "Photos", "Now $6 *each*\n# no title")
    assert controller.step.pair and [
        markup.plain(markup.rich_text(text, {})) for text in controller.step.paragraphs
    ] == ["Now $6 *each*", "# no title"]
    teacher.do(commands.delete)
    assert "contents" not in teacher.path.read_text("utf-8"), "a deleted step's photos must leave the file"
    caption(teacher, commands.add_text, "End", "Thanks")
    assert titles(teacher) == ["Three", "One", "Three kinds of patch", "End"]
    for _ in range(6):
        teacher.press(Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert not commands.undo.isEnabled() and read_lesson(teacher.path).text.split() == before
    assert read_lesson(teacher.path).steps[1].run({}).numbers["wiam"] < 0
    teacher.do(commands.redo)
    assert len(titles(teacher)) == 4


def test_a_refused_edit_loses_nothing(teacher):
    commands = teacher.page.outline.commands
    teacher.path.write_text(edited := teacher.path.read_text("utf-8").replace("Hello", "By hand"), "utf-8")
    teacher.do(commands.delete)
    assert "has changed since" in teacher.page.outline.status.text()
    dialog = caption(teacher, commands.caption, "Mine", "Long words")
    assert dialog.isVisible() and dialog.text.toPlainText() == "Long words" and "has changed" in dialog.error.text()
    assert teacher.path.read_text("utf-8") == edited


def test_the_first_edit_of_a_built_in_lesson_saves_a_copy(student, tmp_path, monkeypatch):
    student.path, lecture = tmp_path / "mine.lesson", load_lesson("two-papers")
    student.page.controller.go_to(lecture, 0)
    student.press(Key.Key_O)
    for chosen in ("", str(student.path)):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, chosen=chosen: (chosen, ""))
        student.do(student.page.outline.commands.delete)
    assert titles(student) == [step.title for step in lecture.steps[1:]]


def test_a_plain_caption_is_offered_as_it_was_typed():
    typed = Caption("A", "It costs $5\n# not *a* title\n- an item", "Why @home?", "Because")
    assert authoring.caption_of(authoring.captioned("# Old\ndemo: averages\n// Mine\nOld", typed)) == typed


def test_own_views_paint_the_same_elsewhere_and_open_as_they_were(student, heads, tmp_path, monkeypatch):
    window, path = student.window, tmp_path / "week.lesson"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    window.show_page("compare")
    student.open(heads.front, heads.turned, heads.other)
    page = student.page
    add_in_the_window(student, "Second probe", "")
    page.compare.pin(1, 200)
    student.settle()
    student.face_map(0).zoom_by(0.4, QPointF(50, 45))
    add_in_the_window(student, "Pinned", "")
    page.compare.pin(0, None)
    for topic in ("scatter", "verdict"):
        page.compare.show_detail(topic=topic)
        add_in_the_window(student, topic, "")
    window.show_page("joint-bayes")
    for tab in student.page.commands.tabs:
        student.page.state.show_detail(detail=tab, rank=4)
        add_in_the_window(student, tab, "")
    window.show_page("learn")
    learn, stage = student.page.controller, student.page.stage

    def painted():
        for place in range(len(learn.lesson.steps)):
            learn.go_to(learn.lesson, place)
            student.settle()
            assert not learn.error
            yield student.pixels(stage), [view.chart for view in stage.views]

    here = list(painted())
    (_, second), (_, pinned) = here[:2]
    assert "From GM to WIAM" in [chart.title for chart in second] and "Component 5" in [
        chart.title for chart in here[4][1]
    ]
    assert "Row 9, column 11" in [chart.title for chart in pinned] and pinned[1].x.high - pinned[1].x.low < 80
    assert len({pixels.tobytes() for pixels, _ in here}) == 10

    (tmp_path / "elsewhere").mkdir()
    monkeypatch.setenv("FACEVIZ_HOME", str(tmp_path / "empty"))
    student.controller.start_from(type(student.controller.pair)())
    student.drop(student.page, shutil.move(path, tmp_path / "elsewhere"))
    assert all(np.array_equal(a[0], b[0]) for a, b in zip(here, painted(), strict=True))

    learn.go_to(learn.lesson, 1)
    student.wait()
    student.page.figure_writer()(tmp_path / "step.svg")
    assert "Row 9, column 11" in (tmp_path / "step.svg").read_text("utf-8")
    student.do(student.page.commands.compare)
    assert (page.compare.focus.row, page.compare.focus.pinned) == (1, 200) and page.display.zoom.window.width() < 80


def test_the_lesson_on_networks_uses_the_librarys(home, tmp_path, monkeypatch):
    monkeypatch.setattr("faceviz.engine.methods.networks.conventions._GUESSING_EER", 0.5)
    (home / "models").mkdir(parents=True)
    choice = NetworkChoice(tiny_network(tmp_path / "net.onnx"), "0..255", "rgb")
    add_network(Study(), "rendered", choice, home / "models" / "mine.npz", lambda *_: None)
    (home / "models" / "damaged.npz").write_text("no model")
    vectors, maps = (
        all_demos()[name].run(Setting(real_faces=True), probe="genuine").numbers
        for name in ("network-vectors", "network-maps")
    )
    assert (vectors["length"], vectors["whose"]) == (96, "These are your network's.")
    assert maps["score"] == pytest.approx(vectors["cosine"])


def test_a_flight_ends_if_its_stage_is_hidden_before_the_next_picture_arrives(student):
    controller, stage = student.page.controller, student.page.stage
    controller.go_to(load_lesson("walk-through"), 0)
    student.settle()
    controller.turn(1)
    assert stage.flight.isVisible()
    student.window.show_page("compare")
    student.wait()
    assert controller.frame and stage.flight.isHidden()
