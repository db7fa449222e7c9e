import json
import subprocess
import sys

import pytest

from faceviz import InputError
from faceviz.learn.exercises import answer_of, is_close
from faceviz.learn.format import markup
from faceviz.learn.format.parsing import built_in_lesson, parse_lesson
from faceviz.learn.library import load_lesson
from faceviz.storage.lesson_files import built_in_files
from tests.docs.pages import ROOT, blocks

HEAD = "faceviz lesson 1\ntitle: T\n# One\ndemo: averages\n"
DOCUMENTED = blocks(ROOT / "docs/reference/lesson-files.md", "")[0]


def test_the_documented_lesson_means_what_it_says():
    lesson = parse_lesson(DOCUMENTED, "week3.lesson")
    first, homework = lesson.steps
    assert (lesson.title, first.title, first.seed) == ("Averages, week 3", "One veto is enough", 7)
    assert first.start["p8"] == 0.3
    assert "delta" not in [control.name for control in first.controls]
    assert first.real_faces and not homework.real_faces
    assert answer_of(lesson, homework).text == "0.44"


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: ("\n// by me\n" + text.replace("\n", "  \n").replace(": ", ":\xa0")).rstrip().encode(),
    ],
)
def test_any_editors_file_is_the_same_lesson(tmp_path, encode):
    (tmp_path / "a.lesson").write_bytes(encode(DOCUMENTED))
    read, clean = load_lesson(str(tmp_path / "a.lesson")), parse_lesson(DOCUMENTED, "")
    for field in ("title", "start", "hidden", "paragraphs", "formulas", "ask", "reveal"):
        assert [getattr(step, field) for step in read.steps] == [getattr(step, field) for step in clean.steps]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "must start with"),
        ("faceviz lesson 4\n", 1, "Upgrade faceviz"),
        ("faceviz lesson 1\n# One\ndemo: averages", 1, "no title"),
        ("faceviz lesson 1\ntitle: T", 1, "no step"),
        ("faceviz lesson 1\ntitle: T\nHello", 3, "belong to a step"),
        ("faceviz lesson 1\ntitle: T\nseed: -1\n# One\ndemo: averages", 3, "not a seed"),
        ("faceviz lesson 1\ntitle: T\n\n# One\nText", 4, "no demo"),
        ("faceviz lesson 1\ntitle: T\n# One\ndemo: avrages", 4, "Did you mean averages?"),
        (HEAD + "hdie: delta", 5, "Did you mean hide?"),
        (HEAD + "title: Again", 5, "before the first step"),
        (HEAD + "demo: averages", 5, "already set on line 4"),
        (HEAD + "// note\nset: detla = 1", 6, "Did you mean delta?"),
        (HEAD + "set: delta = 2", 5, "runs from 0 to 1"),
        (HEAD + "set: delta = 0,5", 5, "point in decimals"),
        (HEAD + "set: delta = nan", 5, "not a number"),
        (HEAD + "\nIt is @gn.", 6, "Did you mean @gm?"),
        (HEAD + "It costs $5.", 5, "$ is not closed"),
        (HEAD + "**Drag it.", 5, "not closed"),
        (HEAD + "$$ \\frac{a}{b", 5, "{ is not closed"),
        (HEAD + "$$ \\detla", 5, "Did you mean \\delta?"),
        (HEAD + "$$ x" + "^{" * 2000, 5, "nested too deeply"),
        (HEAD + "$$ a\n$$ b\n$$ c", 7, "two formulas"),
        (HEAD + "ask: Why?", 5, "needs reveal:"),
        (HEAD + "exercise: Q", 5, "exactly one of"),
        (HEAD + "exercise: Q\nanswer: gm when p9 = 1", 6, "no control of averages called “p9”"),
        (HEAD + "exercise: Q\ngoal: gm ~ 1\nusing: p1", 6, "not a comparison"),
        (HEAD + "hide: p1\nexercise: Q\ngoal: gm < 0.5\nusing: p1", 8, "p1 is hidden"),
        (HEAD + "exercise: Q\ngoal: gm > 2\nusing: p1", 5, "no setting of p1 meets"),
        (HEAD + "exercise: Q\ngoal: gm > 0\nusing: p1", 5, "met from the start"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_mistake_is_reported_by_line(faceviz_command, tmp_path, text, line, words):
    (path := tmp_path / "mine.lesson").write_text(text, "utf-8")
    result = faceviz_command("lesson", "answers", path)
    assert (result.status, result.out) == (2, "")
    assert f"{path}: line {line}: " in result.err
    assert words in result.err


@pytest.mark.parametrize(
    "line",
    ["set: delta = {code}", "demo: {code}", "exercise: Q\nanswer: {code}", "exercise: Q\ngoal: gm > {code}\nusing: p1"],
)
def test_code_in_a_lesson_is_a_mistake_and_does_not_run(tmp_path, line):
    witness = tmp_path / "ran"
    with pytest.raises(InputError, match=r"line \d"):
        parse_lesson(HEAD + line.format(code=f"open({str(witness)!r}+'','w').write('')"), "a")
    assert not witness.exists()


def test_a_teachers_markup_stays_text():
    rich = markup.rich_text(r'<img src="a.png"> {0.x} 2 * 3, me@uni.edu, \$5 and $x<y$', {})
    assert "<img" not in rich
    assert markup.plain(rich) == '<img src="a.png"> {0.x} 2 * 3, me@uni.edu, $5 and x<y'


def test_a_formula_is_typeset_with_its_live_numbers():
    assert markup.formula(r"log P_i = \frac{\delta}{@a - 1}", {"a": "0.5"}) == [
        "log <i>P</i><sub><i>i</i></sub> = ",
        ("<i>δ</i>", "<b>0.5</b> − 1"),
    ]


def test_the_seed_fixes_the_order_of_the_options():
    def task(seed):
        text = HEAD + f"seed: {seed}\nexercise: Q\nright: yes\nwrong: no\nwrong: maybe"
        return parse_lesson(text, "a").steps[0].exercise.task

    assert task(1) == task(1)
    assert {task(seed).right for seed in range(20)} == {0, 1, 2}
    assert all(task(seed).options[task(seed).right] == "yes" for seed in range(20))


@pytest.mark.parametrize(
    ("within", "typed", "right"),
    [
        ("", "0.77", True),
        ("", "0,77", True),
        ("", "0.78", False),
        ("5%", "0.80", True),
        ("5%", "0.81", False),
        ("0", ".77", True),
    ],
)
def test_a_typed_answer_counts_within_its_margin(within, typed, right):
    lesson = parse_lesson(HEAD + "exercise: Q\nanswer: am\n" + (f"within: {within}" if within else ""), "a")
    (step,) = lesson.steps
    assert is_close(step.exercise.task, answer_of(lesson, step), typed) is right


def test_the_list_has_fourteen_lessons_and_needs_no_qt():
    code = "import sys, faceviz.cli as c\ntry: c.main(['lesson', 'list', '--json'])\n"
    code += "finally: assert 'PySide6' not in sys.modules"
    listed = json.loads(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)
    assert len(listed) == 14
    assert listed[4] == {"name": "one-bad-patch", "title": "Why one bad patch sinks GM", "number": 4}


@pytest.mark.parametrize("name", built_in_files())
def test_every_lesson_has_a_key(faceviz_command, name):
    key = json.loads(faceviz_command("lesson", "answers", name, "--json").out)
    assert [entry["step"] for entry in key] == [
        n for n, step in enumerate(built_in_lesson(name).steps, 1) if step.exercise
    ]
    assert 1 <= len(key) <= 2
    assert all(entry["question"] and entry["text"] for entry in key)


def test_a_copy_is_the_same_lesson_and_overwrites_nothing(faceviz_command, tmp_path):
    path = tmp_path / "mine.lesson"
    assert faceviz_command("lesson", "copy", "4", "-o", path).status == 0
    assert faceviz_command("lesson", "answers", path).out == faceviz_command("lesson", "answers", "one-bad-patch").out
    assert faceviz_command("lesson", "copy", "5", "-o", path).status == 2
    assert load_lesson(str(path)).title == "Why one bad patch sinks GM"


def test_a_missing_or_huge_lesson_is_refused(faceviz_command, tmp_path):
    assert "one-bad-patch" in faceviz_command("lesson", "answers", "nope").err
    (tmp_path / "big.lesson").write_text(HEAD + "x" * 200_000)
    assert "too large" in faceviz_command("lesson", "answers", tmp_path / "big.lesson").err
