"""Checking a student's answer, and computing the key."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass

from faceviz.learn.demo import Value
from faceviz.learn.format import markup
from faceviz.learn.format.outline import located
from faceviz.learn.format.values import read_number
from faceviz.learn.lesson import ChoiceTask, Condition, GoalTask, Lesson, NumberTask, Step

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Answer:
    """An exercise's key. `value` is a number, a setting that meets the goal, or an option. `within` is absolute."""

    question: str
    value: Value
    text: str
    within: float | None = None


def answer_of(lesson: Lesson, step: Step) -> Answer:
    assert step.exercise
    task, opening = step.exercise.task, step.run({})
    readings = step.demo.readings(step.start, opening)
    question = markup.plain(markup.rich_text(step.exercise.question, readings))
    if isinstance(task, NumberTask):
        value = float(step.run(task.when).numbers[task.number.name])
        return Answer(question, value, task.number.show(value), task.within * (abs(value) if task.relative else 1))
    if isinstance(task, ChoiceTask):
        right = markup.plain(markup.rich_text(task.options[task.right], readings))
        return Answer(question, right, right)
    if is_met(step, task, step.start, opening.numbers):
        raise located(lesson.name, step.exercise.line, "the goal is met from the start. Change it, or the set: line.")
    name = task.using.name
    stops: list[Value] = [*task.using.values]
    start = stops.index(step.start[name])
    for place in sorted(range(len(stops)), key=lambda place: abs(place - start)):
        change = {name: stops[place]}
        if is_met(step, task, {**step.start, **change}, step.run(change).numbers):
            return Answer(question, stops[place], f"{name} = {task.using.show(stops[place])}")
    raise located(lesson.name, step.exercise.line, f"no setting of {name} meets the goal. Ease it.")


def is_met(step: Step, goal: GoalTask, values: Mapping[str, Value], numbers: Mapping[str, Value]) -> bool:
    """Whether the goal is met. Numbers count as they are printed, so that the screen and the check agree."""
    digits = {number.name: number.digits for number in step.demo.numbers}

    def holds(condition: Condition) -> bool:
        value = {**values, **numbers}[condition.name]
        if (places := digits.get(condition.name)) is not None:
            value = round(float(value), places)
        if condition.sign == "=":
            return value == condition.value
        return bool(_ORDERS[condition.sign](float(value), float(condition.value)))

    return all(map(holds, goal.conditions))


def is_close(task: NumberTask, answer: Answer, typed: str) -> bool:
    """Whether what was typed is close enough, as the printed answer always is. Raises Mistake if it is no number."""
    if "," in typed and "." not in typed:
        # 1,500 is a thousand and a half to some students, and one and a half to others.
        return any(is_close(task, answer, typed.replace(",", mark)) for mark in ("", "."))
    given = read_number(typed, task.number.unit)
    exact = float(answer.value)
    return abs(given - exact) <= (answer.within or 0) * (1 + 1e-9) or given == round(exact, task.number.digits)
