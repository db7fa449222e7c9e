"""Every built-in step, as the slides, the worksheet and the key show it."""

import functools
import re

import pytest

from faceviz.learn.format import markup
from faceviz.learn.format.parsing import built_in_lesson
from faceviz.learn.printing import drawing
from faceviz.learn.printing.export import printouts
from faceviz.learn.printing.spoilers import BLANK, numbers_in
from faceviz.storage.lesson_files import lessons_with_steps

# What a question, an answer or an order names in words. Any angle that they name is checked too.
NAMED = {
    "Cut it up": {"overlap": "75%"},
    "Rebuild the face": {"coefficients": "35"},
    "Shake the bag": {"shuffled": "100%"},
    "One veto is enough": {"p8": "1e−06"},
    "Weigh the votes": {"delta": "1"},
    "A threshold does not travel": {"probe": "Frontal"},
    "A and G": {"form": "G → 0"},
    "The Mahalanobis case": {"form": "A → G"},
    "When WIAM is worse": {"rule": "WIAM"},
    "Out of the studio": {"position": "62%"},
    "Patches that know their place": {"probe": "Impostor"},
    "What joining them buys": {"yaw": "90°"},
    "What the cure costs": {"judge": "Verdict"},
    "It errs far less": {"view": "Profile"},
}


@functools.cache
def made(name):
    return printouts(built_in_lesson(name), lambda *_: None)


def words_on(name, printed):
    found = []
    for chart, _ in made(name).pictures[printed.picture][0]:
        found.append(chart.banner)
        drawing.reworded(chart, lambda words: found.append(words) or words)
    return " ".join(found)


@pytest.mark.parametrize("name", lessons_with_steps())
def test_a_step_is_printed_as_its_text_names_it_and_a_worksheet_gives_nothing_away(name):
    slides, sheet, key, pictures = made(name)
    for printed in (*slides, *sheet, *key):
        step, controls = printed.step, {each.name: printed.readings[each.name] for each in printed.step.demo.controls}
        assert NAMED.get(step.title, {}).items() <= controls.items(), step.title
        assert set(re.findall(r"−?\d+°", f"{step.ask} {step.reveal}")) <= {*controls.values()}, step.title
    assert {pictures[each.picture][1] for each in slides} == {False} and {
        pictures[each.picture][1] for each in sheet
    } == {True}

    everywhere = set()
    for printed in sheet:
        blanks = [slides[printed.number - 1].readings[key] for key, text in printed.readings.items() if text == BLANK]
        step = printed.step
        words = [markup.rich_text(text, printed.readings) for text in (*step.paragraphs, step.question)]
        words += [str(part) for source in step.formulas for part in markup.formula(source, printed.readings)]
        shown = numbers_in(" ".join([*map(markup.plain, words), printed.settings, words_on(name, printed)]))
        assert not {*numbers_in(" ".join(blanks))} & {*shown}, step.title
        everywhere |= {each for each in numbers_in(" ".join(blanks)) if "." in each}
    for printed in sheet:
        assert not everywhere & {*numbers_in(words_on(name, printed))}, printed.step.title


def test_lesson_4_keeps_its_homework_to_itself_and_lesson_5_its_reasons():
    assert "0.44" in made("one-bad-patch").key[-1].answer
    for name, secret in (("one-bad-patch", "0.44"), ("turn-the-head", "δ is 1"), ("look-alikes", "inconclusive")):
        slides, sheet = (" ".join(words_on(name, each) for each in steps) for steps in made(name)[:2])
        assert secret in slides and secret not in sheet


def test_the_named_steps_exist():
    assert NAMED.keys() <= {step.title for name in lessons_with_steps() for step in built_in_lesson(name).steps}
