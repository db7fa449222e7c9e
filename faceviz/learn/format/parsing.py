"""From a lesson file's text to a Lesson. Names are looked up among the demos, and nothing is evaluated."""

import functools
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn, TypeVar

from faceviz.learn.demo import Choice, Control, Demo, Number, Value
from faceviz.learn.demos.own_pair import OwnPair, pair_demos
from faceviz.learn.format import markup
from faceviz.learn.format.attaching import Sources
from faceviz.learn.format.outline import OF_PAIR, Entry, Mistake, Section, located, on_line, outline, unknown
from faceviz.learn.format.values import read_control, read_number, read_value, read_values
from faceviz.learn.lesson import NO_DEMO, ChoiceTask, Condition, Exercise, GoalTask, Lesson, NumberTask, Step
from faceviz.learn.registry import all_demos
from faceviz.storage.lesson_files import Attachments, built_in_files, built_in_path, lessons_with_steps

_LARGEST_SEED = 2**31
_MOST_FORMULAS, _MOST_OPTIONS, _MOST_PICTURES, _MOST_GALLERY_PHOTOS = 2, 6, 4, 20
_CONDITION = re.compile(r"\s*(\w+)\s*(<=|>=|<|>|=)(.+)")
# Each setting, and another that it makes no sense without.
_NEEDS = [
    *(("ask", "reveal"), ("reveal", "ask"), ("goal", "using"), ("using", "goal"), ("right", "wrong")),
    *(("wrong", "right"), ("within", "answer"), *((name, "exercise") for name in ("hint", "answer", "goal", "right"))),
    ("probe", "gallery"),
    *((name, "probe") for name in OF_PAIR),
]

Read = TypeVar("Read")


def parse_lesson(text: str, name: str, attached: Attachments | None = None, folder: Path | None = None) -> Lesson:
    """Parse a lesson. The files that it names must be `attached`, or lie in the `folder`."""
    sources = Sources(name, attached or Attachments(), folder)
    head, *steps = (_Reader(name, section) for section in outline(text, name))
    title = head.get("title", str, "") or head.fail("the lesson has no title. Add a line such as “title: Week 3”.")
    if not steps:
        head.fail("the lesson has no step. Start one with # and a title.")
    seed, faces = head.get("seed", _seed, 0), head.get("faces", _faces, "any")
    shows_key = head.get("key", lambda word: _one_of("key", word, ("shown", "hidden")), "shown") == "shown"
    return Lesson(
        name, title, tuple(_step(step, seed, faces, sources) for step in steps), shows_key, text, sources.used
    )


@functools.cache
def built_in_lesson(name: str) -> Lesson:
    return parse_lesson(built_in_path(name).read_text("utf-8"), name)


@dataclass(frozen=True)
class _Reader:
    """Reads a section's entries, and gives any mistake its line."""

    source: str
    section: Section

    def each(self, entries: Sequence[Entry], read: Callable[[str], Read]) -> list[Read]:
        results = []
        for entry in entries:
            with on_line(self.source, entry.line):
                results.append(read(entry.text))
        return results

    def all(self, name: str, read: Callable[[str], Read]) -> list[Read]:
        return self.each(self.section.settings.get(name, ()), read)

    def get(self, name: str, read: Callable[[str], Read], default: Read) -> Read:
        return next(iter(self.all(name, read)), default)

    def fail(self, message: str, entry: Entry | None = None) -> NoReturn:
        raise located(self.source, (entry or self.section).line, message)


def _step(reader: _Reader, seed: int, faces: str, sources: Sources) -> Step:
    section = reader.section
    if "from" in section.settings:
        return _borrowed(reader)
    for name, needed in _NEEDS:
        if name in section.settings and needed not in section.settings:
            reader.fail(f"{name}: needs {needed}: in the same step. Add it.", section.one(name))
    if "ask" in section.settings and "exercise" in section.settings:
        reader.fail("a step has a question or an exercise, not both. Start another step.", section.one("ask"))
    if len(section.formulas) > _MOST_FORMULAS:
        reader.fail("a step has room for two formulas. Join them, or start another step.", section.formulas[-1])
    if len(section.pictures) > _MOST_PICTURES:
        reader.fail("a step has room for four pictures. Start another step.", section.pictures[-1])
    if "demo" not in section.settings and section.version == 1:
        reader.fail("this step has no demo. Add a demo: line, or change the first line to “faceviz lesson 2”.")
    pair = _pair(reader, sources) if "probe" in section.settings else None
    demo = reader.get("demo", lambda name: _demo(name, pair), pair_demos(pair)["compare"] if pair else NO_DEMO)
    pictures = reader.each(section.pictures, sources.picture)
    readings = dict.fromkeys([*demo.defaults, *(number.name for number in demo.numbers)], "")

    def prose(text: str) -> str:
        markup.rich_text(text, readings)
        return text

    def formula(text: str) -> str:
        markup.formula(text, readings)
        return text

    start = demo.defaults
    for values in reader.all("set", lambda text: read_values(demo, text)):
        start |= values
    hidden = reader.all("hide", lambda text: {read_control(demo, name).name for name in text.replace(",", " ").split()})
    step = Step(
        section.title,
        demo,
        start,
        frozenset(demo.defaults.keys() - {"map"} if pair else ()).union(*hidden),
        reader.get("seed", _seed, seed),
        reader.get("faces", _faces, faces) == "any" and "exercise" not in section.settings,
        tuple(reader.each(section.paragraphs, prose)),
        tuple(reader.each(section.formulas, formula)),
        reader.get("ask", prose, ""),
        reader.get("reveal", prose, ""),
        bullets=tuple((each.bullet, each.depth) for each in section.paragraphs),
        pictures=tuple(zip((each.caption for each in section.pictures), pictures, strict=True)),
        pair=pair,
        see=reader.get("see", lambda name: _one_of("built-in lesson called", name, list(built_in_files())), ""),
        stops=tuple(reader.all("play", lambda text: read_values(demo, text))),
    )
    if not (question := section.one("exercise")):
        return step
    task = _task(reader, step, question, prose)
    return replace(
        step, exercise=Exercise(reader.get("exercise", prose, ""), reader.get("hint", prose, ""), task, question.line)
    )


def _borrowed(reader: _Reader) -> Step:
    """The built-in step of the same title."""
    section = reader.section
    if len(section.settings) > 1 or section.paragraphs or section.formulas or section.pictures:
        reader.fail("a step with from: has no other lines. To change it, caption it in the window's outline.")

    def find(name: str) -> Step:
        lesson = built_in_lesson(_one_of("built-in lesson called", name, lessons_with_steps()))
        steps = {step.title: step for step in lesson.steps}
        return replace(steps[_one_of(f"step of {name} called", section.title, list(steps))], borrowed_from=name)

    return reader.all("from", find)[0]


def _demo(name: str, pair: OwnPair | None) -> Demo:
    own = pair_demos(pair)
    if pair:
        return own[_one_of("demo for your own photos called", name, list(own))]
    if name in own and name not in all_demos():
        raise Mistake(f"{name} shows your own photos. Add gallery: and probe: with their names.")
    return all_demos()[_one_of("demo", name, list(all_demos()))]


def _pair(reader: _Reader, sources: Sources) -> OwnPair:
    if extra := reader.section.settings["gallery"][_MOST_GALLERY_PHOTOS:]:
        reader.fail(f"a step's gallery can have {_MOST_GALLERY_PHOTOS} photos at most. Remove some.", extra[0])
    return OwnPair(
        reader.all("gallery", sources.photo),
        reader.all("probe", sources.photo)[0],
        reader.get("against", sources.photo, None),
        reader.get("oracle", sources.photo, None),
        reader.get("model", sources.model, None),
        reader.get("mask", _patches, frozenset()),
        reader.get("credit", str, ""),
    )


def _patches(text: str) -> frozenset[int]:
    numbers = text.replace(",", " ").split()
    if not all(re.fullmatch("[0-9]{1,6}", number) for number in numbers):
        raise Mistake(f"“{text[:40]}” is not a list of patches. Give their numbers, from 0, with spaces between.")
    return frozenset(map(int, numbers))


def _task(
    reader: _Reader, step: Step, question: Entry, prose: Callable[[str], str]
) -> NumberTask | GoalTask | ChoiceTask:
    kinds = [name for name in ("answer", "goal", "right") if name in reader.section.settings]
    if len(kinds) != 1:
        reader.fail("an exercise needs exactly one of answer:, goal: and right:. Keep or add one.", question)
    if kinds == ["answer"]:
        (task,) = reader.all("answer", lambda text: _number_task(step.demo, text))
        return reader.get("within", lambda text: _with_margin(task, text), task)
    if kinds == ["goal"]:
        (conditions,) = reader.all("goal", lambda text: [_condition(step.demo, each) for each in text.split(" and ")])
        return GoalTask(tuple(conditions), *reader.all("using", lambda name: _movable(step, name)))
    options = [*reader.all("right", prose), *reader.all("wrong", prose)]
    if len(options) > _MOST_OPTIONS or len(set(options)) < len(options):
        reader.fail(f"give at most {_MOST_OPTIONS} options, all different.", reader.section.settings["wrong"][-1])
    # Not shuffle(): only random() is promised to give the same numbers in every version of Python.
    chance = random.Random(f"{step.seed} {question.text}")
    shuffled = sorted(options, key=lambda _: chance.random())
    return ChoiceTask(tuple(shuffled), shuffled.index(options[0]))


def _number_task(demo: Demo, text: str) -> NumberTask:
    name, _, when = text.partition(" when ")
    number = _number(demo, name.strip())
    if number.digits is None:
        raise Mistake(f"{number.name} is a word, not a number. Ask for it with goal:, or with right: and wrong:.")
    return NumberTask(number, read_values(demo, when) if when else {}, 0.5 * 10.0**-number.digits)


def _with_margin(task: NumberTask, text: str) -> NumberTask:
    # A margin of 2% is relative, unless the number is itself in per cent: then it means two points.
    relative = text.endswith("%") and task.number.unit != "%"
    margin = read_number(text, "%" if text.endswith("%") else task.number.unit)
    if margin < 0:
        raise Mistake("a margin cannot be negative. Remove the minus sign.")
    return replace(task, within=margin / 100 if relative else margin, relative=relative)


def _condition(demo: Demo, text: str) -> Condition:
    if not (match := _CONDITION.fullmatch(text)):
        raise Mistake(f"“{text[:40]}” is not a comparison. Write a name, one of < <= > >= =, and a value.")
    name, sign, wanted = match.groups()
    value: Value
    if name in demo.defaults:
        control = demo.control(name)
        value = (
            read_value(control, wanted)
            if sign == "=" or isinstance(control, Choice)
            else read_number(wanted, control.unit)
        )
    else:
        number = _number(demo, name)
        value = wanted.strip() if number.digits is None else read_number(wanted, number.unit)
    if isinstance(value, str) and sign != "=":
        raise Mistake(f"{name} is a word, so it has no order. Compare it with =.")
    return Condition(name, sign, value)


def _number(demo: Demo, name: str) -> Number:
    numbers = {number.name: number for number in demo.numbers}
    return numbers[_one_of(f"number of {demo.name} called", name, list(numbers))]


def _movable(step: Step, name: str) -> Control:
    control = read_control(step.demo, name)
    if control.name in step.hidden:
        raise Mistake(f"{control.name} is hidden, so the student cannot move it. Take it out of hide:.")
    return control


def _seed(text: str) -> int:
    if not (re.fullmatch("[0-9]{1,10}", text) and int(text) <= _LARGEST_SEED):
        raise Mistake(f"“{text[:40]}” is not a seed. Give a whole number from 0 to {_LARGEST_SEED}.")
    return int(text)


def _faces(word: str) -> str:
    return _one_of("kind of faces called", word, ("any", "rendered"))


def _one_of(kind: str, word: str, known: Sequence[str]) -> str:
    if word not in known:
        raise unknown(kind, word, known)
    return word
