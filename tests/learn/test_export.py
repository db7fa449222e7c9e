import subprocess
import sys

import numpy as np
import pytest
from matplotlib.text import Text
from pypdf import PdfReader
from PySide6.QtWidgets import QFileDialog

from faceviz.figures.charts.chart import colour_bar
from faceviz.figures.charts.greyscale import in_one_ramp
from faceviz.figures.charts.saving import print_figure
from faceviz.figures.pair.patch_maps import posterior_colours
from faceviz.learn.format.parsing import built_in_lesson, parse_lesson
from faceviz.learn.printing import drawing
from faceviz.learn.printing.export import export_lesson
from faceviz.storage.lesson_files import built_in_files

HEAD = "faceviz lesson 2\ntitle: T\n# One\n"
LESSON = """faceviz lesson 2
title: Week <b>3</b> & more
# <u>Привет</u> $x$
- <img src="a.png"/> <font size="90">δ</font> &amp; \\$y\\$

# Asked
demo: averages
set: p8 = 0.3
AM is @am.
ask: What is GM?
reveal: It is @gm, a secret.

# Computed
demo: averages
set: p8 = 0.01
$$ \\frac{a}{b} = @gm \\quad @am
exercise: And now?
answer: gm
hint: Multiply.
"""


def pages(folder, name):
    return [" ".join(page.extract_text().split()) for page in PdfReader(folder / f"{name}.pdf").pages]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """By the command, which must not load Qt."""
    folder = tmp_path_factory.mktemp("export")
    (folder / "a.lesson").write_text(LESSON, "utf-8")
    code = "import sys, faceviz.cli as c\ntry: c.main(sys.argv[1:])\nfinally: assert 'PySide6' not in sys.modules"
    command = [sys.executable, "-c", code, "lesson", "export", folder / "a.lesson", "-o", folder / "out"]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
    return folder / "out"


def test_slides_have_a_step_a_page_and_a_teachers_words_stay_text(exported):
    words, asked, computed = pages(exported, "slides")
    for typed in (
        "Week <b>3</b> & more",
        "<u>Привет</u> $x$",
        '• <img src="a.png"/> <font size="90">δ</font> &amp; $y$',
    ):
        assert typed in words
    assert "AM is 0.71" in asked and "Each patch's vote" in asked and "secret" not in asked
    assert "And now?" in computed


def test_only_the_key_has_the_answers(exported):
    sheet, key = (" ".join(pages(exported, name)) for name in ("worksheet", "key"))
    for given in ("What is GM?", "And now?", "Each patch's vote", "AM is _____", "0.67"):
        assert given in sheet
    for secret in ("a secret", "0.68", "0.44", "Multiply"):
        assert secret in key and secret not in sheet


def test_the_keys_formulas_are_at_the_answer(tmp_path):
    step = "demo: averages\nset: p8 = 0.3\n$$ GM = @gm\nexercise: Q\n"
    text = f"{HEAD}{step}answer: am when p8 = 0.01\n# Two\n{step}goal: gm < 0.45\nusing: p8"
    export_lesson(parse_lesson(text, "a"), tmp_path)
    (key,) = pages(tmp_path, "key")
    assert key.count("0.44") == 2 and "0.68" not in key


def test_a_step_that_waits_for_play_is_printed_at_its_end(tmp_path):
    step = "demo: many-pairs\nThere are @pairs.\n"
    export_lesson(parse_lesson(f"{HEAD}{step}# Two\nhide: pairs\n{step}", "a"), tmp_path)
    played, fixed = pages(tmp_path, "slides")
    assert "There are 1." in fixed and "There are 1." not in played and "There are" in played


def test_a_pairs_verdict_is_not_on_the_worksheet(heads, tmp_path):
    text = HEAD + "gallery: front.png\nprobe: again.png\nask: Well?\nreveal: One person."
    export_lesson(parse_lesson(text, "a", folder=heads.folder), tmp_path)
    assert "same" in pages(tmp_path, "slides")[0] and "same" not in pages(tmp_path, "worksheet")[0]


@pytest.mark.parametrize(
    ("text", "warning"),
    [("\U00013100", "U+13100"), ("שלום", "right-to-left"), ("word " * 4000, "too much text")],
    ids=len,
)
def test_what_paper_cannot_show_is_warned_of(tmp_path, monkeypatch, text, warning):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    (told,) = export_lesson(parse_lesson(HEAD + text, "a"), tmp_path)[1]
    assert warning in told
    assert len(pages(tmp_path, "slides")) == 1


def test_a_failed_export_leaves_no_file(faceviz_command, tmp_path):
    (tmp_path / "a.lesson").write_text(HEAD + "demo: averages\nexercise: Q\ngoal: gm > 2\nusing: p1")
    result = faceviz_command("lesson", "export", tmp_path / "a.lesson", "-o", tmp_path / "out")
    assert (result.status, list(tmp_path.rglob("*.pdf"))) == (2, [])


def test_the_menu_exports_into_a_folder_of_the_lessons_name(student, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    student.page.controller.go_to(parse_lesson(HEAD + "Hello", "a"), 0)
    student.do(student.page.commands.export)
    assert "Hello" in pages(tmp_path / "t", "worksheet")[0]


@pytest.mark.parametrize("answer", ["Cancel", "Replace"])
def test_the_menu_asks_before_it_replaces_someones_slides(student, tmp_path, monkeypatch, answer):
    asked, slides = [], tmp_path / "t" / "slides.pdf"
    slides.parent.mkdir()
    slides.write_text("mine")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    monkeypatch.setattr(
        "faceviz.gui.widgets.file_dialogs.ask", lambda _, question, *__: asked.append(question) or answer
    )
    student.page.controller.go_to(parse_lesson(HEAD + "Hello", "a"), 0)
    student.do(student.page.commands.export)
    assert asked == [f"Replace slides.pdf in {slides.parent}?"]
    assert slides.read_bytes()[:4] == (b"mine" if answer == "Cancel" else b"%PDF")
    assert slides.with_name("key.pdf").exists() == (answer == "Replace")


@pytest.mark.parametrize("scale", [posterior_colours()])
def test_a_diverging_scale_runs_from_dark_to_light(scale):
    grey = in_one_ramp(colour_bar(scale, "ab")).layers[0].pixels[0] @ (0.3, 0.59, 0.11)
    assert (np.diff(grey[::32]) > 10).all()


@pytest.mark.parametrize("name", built_in_files())
def test_no_word_of_a_lessons_first_picture_is_clipped(name):
    step = next(step for step in built_in_lesson(name).steps if not step.is_text_alone)
    with print_figure((drawing.WIDTH / 72, drawing.HEIGHT / 72)) as figure:
        drawing.draw_charts(figure, drawing.charts_of(step.run({}).picture, step.start))
        assert any(text.get_text() for text in figure.findobj(Text))
        whole = figure.get_tightbbox()
    assert min(whole.p0) >= 0 and (whole.p1 <= figure.get_size_inches()).all()
