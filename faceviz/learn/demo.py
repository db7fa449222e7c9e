"""A demo: controls in, numbers and a picture out.

Teachers' lesson files name demos, controls and numbers, so a name once released stays, with its meaning and range.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from faceviz.learn.pictures import Picture
from faceviz.workflows import wording
from faceviz.workflows.examples import Example
from faceviz.workflows.pair.comparison import Comparison

Value: TypeAlias = float | str


@dataclass(frozen=True)
class Slider:
    """A slider over ascending `values`. If it `steps` it has back, play and on; if `on_picture` a Handle moves it."""

    name: str
    label: str
    values: Sequence[float]
    default: float
    unit: str = ""
    steps: bool = False
    on_picture: bool = False

    @property
    def reach(self) -> str:
        gaps = set(np.round(np.diff(self.values), 8))
        if len(gaps) == 1:
            return f"{self.values[0]:g} to {self.values[-1]:g} by {gaps.pop():g}; starts at {self.default:g}"
        stops = [f"{value:g}" for value in self.values]
        return f"{', '.join(stops if len(stops) <= 16 else [*stops[:6], '…', *stops[-2:]])}; starts at {self.default:g}"

    def nearest(self, value: float) -> float:
        return self.values[int(np.argmin(np.abs(np.subtract(self.values, value))))]

    def show(self, value: Value) -> str:
        return f"{value:g}{self.unit}".replace("-", "−")


@dataclass(frozen=True)
class Choice:
    """A choice whose `options` map the word in a lesson file to its button's label. The first is the default."""

    name: str
    label: str
    options: Mapping[str, str]

    @property
    def values(self) -> Sequence[str]:
        return list(self.options)

    @property
    def default(self) -> str:
        return self.values[0]

    @property
    def reach(self) -> str:
        return f"{', '.join(self.options)}; starts at {self.default}"

    def show(self, value: Value) -> str:
        return self.options[str(value)]


Control: TypeAlias = Slider | Choice


def span(low: float, high: float, step: float = 1) -> list[float]:
    """Evenly spaced values, ends included. Whole steps give ints."""
    return [round(low + step * index, 10) for index in range(round((high - low) / step) + 1)]


@dataclass(frozen=True)
class Number:
    """A result that a lesson can print or ask for. With `unit="%"` the value is in per cent already.

    `digits=None` marks a word, such as a verdict, or a sentence.
    """

    name: str
    meaning: str
    digits: int | None = 2
    unit: str = ""

    def show(self, value: Value) -> str:
        if self.digits is None:
            return str(value)
        return wording.number(float(value), self.digits) + self.unit


@dataclass(frozen=True)
class Setting:
    """A demo's context. `real_faces` asks for London's photos, if installed. `scratch` ends with the step, or a reset.

    Numbers never depend on `scratch`, so that an answer does not depend on the way to it. `comparison` is that of the
    pair which is open in the window, for a demo that `shows_open_pair`.
    """

    seed: int = 0
    real_faces: bool = False
    scratch: dict[str, Any] = field(default_factory=dict, compare=False)
    comparison: Comparison | None = None


@dataclass(frozen=True, eq=False)
class Outcome:
    """A demo's result. `pair` is offered to the Compare page, and `credit` names the source of any faces shown."""

    numbers: Mapping[str, Value]
    picture: Picture
    credit: str = ""
    pair: Example | None = None
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Demo:
    """A demo. `run` takes the Setting, then each control's value by its name, and runs on worker threads."""

    name: str
    about: str
    controls: Sequence[Control]
    numbers: Sequence[Number]
    run: Callable[..., Outcome]
    shows_open_pair: bool = False

    @property
    def defaults(self) -> dict[str, Value]:
        return {control.name: control.default for control in self.controls}

    def control(self, name: str) -> Control:
        return next(control for control in self.controls if control.name == name)

    def glide(self, start: Mapping[str, Value], end: Mapping[str, Value], most_frames: int) -> list[dict[str, Value]]:
        """The frames after `start`, up to `end`. Sliders move together, and a choice changes at once."""
        courses: dict[str, list[Value]] = {}
        for name, last in end.items():
            values: list[Value] = [*self.control(name).values]
            a, b = values.index(start[name]), values.index(last)
            course = values[a + 1 : b + 1] if a < b else values[b:a][::-1]
            courses[name] = course if course and isinstance(self.control(name), Slider) else [last]
        count = min(max(map(len, courses.values())), most_frames)
        return [
            {name: course[math.ceil(frame * len(course) / count) - 1] for name, course in courses.items()}
            for frame in range(1, count + 1)
        ]

    def readings(self, values: Mapping[str, Value], outcome: Outcome) -> dict[str, str]:
        """Every control and number as a lesson prints it."""
        controls = {control.name: control.show(values[control.name]) for control in self.controls}
        return controls | {number.name: number.show(outcome.numbers[number.name]) for number in self.numbers}
