import re

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QTextBrowser, QToolTip

from faceviz.figures.charts.chart import Chart, Note
from faceviz.learn.format.parsing import built_in_lesson
from faceviz.learn.glossary import GLOSSARY, link_terms, terms_in
from faceviz.learn.library import lesson_number, load_lesson
from faceviz.learn.pictures import Bars, Row
from faceviz.storage.lesson_files import built_in_files
from tests.learn.player import Player

LAST_PICTURED_LESSON = 4


def words_on(picture):
    if isinstance(picture, Row):
        return [word for part in picture.parts for word in words_on(part)]
    words = [picture.title]
    if isinstance(picture, Chart):
        words += [picture.x.label, picture.y.label, *(layer.label for layer in picture.legend)]
        words += [layer.text for layer in picture.layers if isinstance(layer, Note)]
    return words + [bar.label for bar in picture.bars] if isinstance(picture, Bars) else words


def shown_in(lesson, step):
    """All that a student reads in the step. The first lessons' pictures are read too."""
    words = [lesson.title, step.title, *step.paragraphs, *step.formulas, step.ask, step.reveal]
    if step.exercise:
        words += [step.exercise.question, step.exercise.hint, *getattr(step.exercise.task, "options", ())]
    for control in step.controls:
        words += [control.label, *getattr(control, "options", {}).values()]
    if lesson_number(lesson.name) <= LAST_PICTURED_LESSON:
        words += words_on(step.run({}).picture)
    return re.sub(r"@\w+", "", "\n".join(words))


def test_the_course_defines_every_term_in_the_step_that_first_shows_it():
    known, early = set(), []
    for lesson in map(built_in_lesson, built_in_files()):
        for step in lesson.steps:
            text, shown = " ".join([*step.paragraphs, step.reveal]), shown_in(lesson, step)
            known.update(terms_in(", ".join(re.findall(r"(?<!\*)\*[^*]+\*(?!\*)|\w \(\w+\)", text))))
            used = {*terms_in(shown), *re.findall(r"\b[A-Z]{2,}\b", shown)}
            early += [(step.title, term) for term in used - known]
    assert not early
    assert known == GLOSSARY.keys()


@pytest.mark.parametrize(
    ("rich", "linked"),
    [
        ("A probe&#x27;s patches, and a patch", "A [probe|probe]&#x27;s [patch|patches], and a patch"),
        ("Densities of score distributions", "[density|Densities] of [score distribution|score distributions]"),
        ("I am far from the map, Δ and WIAM", "I am far from the map, Δ and [WIAM|WIAM]"),
        ('<img alt="probe"><a href="x">gallery</a> <i>δ</i>', '<img alt="probe"><a href="x">gallery</a> <i>[δ|δ]</i>'),
        ("&lt;probe&gt; to suppose", "&lt;[probe|probe]&gt; to suppose"),
    ],
)
def test_a_terms_first_use_is_linked_and_nothing_else(rich, linked):
    assert re.sub(r'<a href="glossary:(.*?)" style=".*?">(.*?)</a>', r"[\1|\2]", link_terms(rich)) == linked


def test_a_link_keeps_its_paragraphs_colour():
    linked = link_terms('<p style="color: #111">probe</p><p style="color: #eee"><b style="color: red">1</b> patch</p>')
    assert re.findall(r"<a [^>]*color: (#\w+)", linked) == ["#111", "#eee"]


def test_a_term_shows_its_line_at_a_hover_a_click_and_a_key(student):
    Player(student, load_lesson("4"), 2)
    words = student.page.words
    before = words.toPlainText()

    def place_of(term):
        cursor = words.document().find(term)
        cursor.setPosition(cursor.selectionStart())
        return words.cursorRect(cursor).center() + QPoint(4, 0)

    QTest.mouseMove(words.viewport(), place_of("δ"))
    assert "Pose weight" in QToolTip.text()
    QTest.mouseClick(words.viewport(), Qt.MouseButton.LeftButton, pos=place_of("WIAM"))
    assert GLOSSARY["WIAM"] in QToolTip.text() and words.toPlainText() == before
    QToolTip.hideText()

    student.window.activateWindow()
    student.qtbot.waitUntil(student.window.isActiveWindow)
    QTest.keyClick(student.window.focusWidget(), Qt.Key.Key_G)
    listed = student.page.findChild(QDialog).findChild(QTextBrowser).toPlainText()
    assert all(line in listed for line in GLOSSARY.values())
    assert listed.index(GLOSSARY["WIAM"]) < listed.index(GLOSSARY["DCT"])
