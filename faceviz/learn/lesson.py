"""A lesson as frozen values, already checked against its demos."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from faceviz.engine.arrays import Pixels
from faceviz.figures.charts.chart import photo
from faceviz.learn.demo import Control, Demo, Number, Outcome, Setting, Slider, Value
from faceviz.learn.demos.own_pair import OwnPair
from faceviz.learn.pictures import Column, Row
from faceviz.storage.lesson_files import Attachments
from faceviz.workflows.pair.comparison import Comparison

LETTERS = "ABCDEF"
NO_DEMO = Demo("this step", "A step of text and pictures alone.", (), (), lambda _: Outcome({}, Row(())))


@dataclass(frozen=True)
class NumberTask:
    """A task to find a number. `within` is a fraction of the answer if `relative`."""

    number: Number
    when: Mapping[str, Value]
    within: float
    relative: bool = False


@dataclass(frozen=True)
class Condition:
    name: str
    sign: str
    value: Value


@dataclass(frozen=True)
class GoalTask:
    conditions: tuple[Condition, ...]
    using: Control


@dataclass(frozen=True)
class ChoiceTask:
    options: tuple[str, ...]
    right: int


@dataclass(frozen=True)
class Exercise:
    question: str
    hint: str
    task: NumberTask | GoalTask | ChoiceTask
    line: int


@dataclass(frozen=True, eq=False)
class Step:
    """One step, with its texts and formulas as the author wrote them. `start` holds a value for every control.

    `bullets` has each paragraph's bullet and depth in a list, and `pictures` each picture's caption and loader.
    `see` names the built-in lesson that says more. `stops` are the controls' values that its play goes through.
    """

    title: str
    demo: Demo
    start: Mapping[str, Value]
    hidden: frozenset[str]
    seed: int
    real_faces: bool
    paragraphs: tuple[str, ...]
    formulas: tuple[str, ...]
    ask: str = ""
    reveal: str = ""
    exercise: Exercise | None = None
    bullets: tuple[tuple[str, int], ...] = ()
    pictures: tuple[tuple[str, Callable[[], Pixels]], ...] = ()
    pair: OwnPair | None = None
    see: str = ""
    stops: tuple[Mapping[str, Value], ...] = ()
    borrowed_from: str = ""

    @property
    def question(self) -> str:
        return self.exercise.question if self.exercise else self.ask

    @property
    def is_text_alone(self) -> bool:
        return self.demo is NO_DEMO and not self.pictures

    @property
    def controls(self) -> list[Control]:
        """The controls that the student may move."""
        return [control for control in self.demo.controls if control.name not in self.hidden]

    @property
    def shows_open_pair(self) -> bool:
        """An exercise keeps to the example, so that its answer is the same for everyone."""
        return self.demo.shows_open_pair and self.real_faces

    def legs(self, most_frames: int) -> list[list[dict[str, Value]]]:
        """The controls' values, frame by frame, on the way to each of the play's stops.

        Without stops, a slider that waits at its start for Play is played to its end.
        """
        waiting = (
            {each.name: each.values[-1]}
            for each in ([] if self.exercise else self.controls)
            if isinstance(each, Slider) and each.steps and self.start[each.name] in (0, each.values[0])
        )
        values, legs = dict(self.start), []
        for stop in self.stops or itertools.islice(waiting, 1):
            legs.append([values | frame for frame in self.demo.glide(values, stop, most_frames)])
            values = legs[-1][-1]
        return legs

    def new_setting(self, comparison: Comparison | None = None) -> Setting:
        return Setting(self.seed, self.real_faces, comparison=comparison if self.shows_open_pair else None)

    def run(self, changes: Mapping[str, Value], setting: Setting | None = None) -> Outcome:
        outcome = self.demo.run(setting or self.new_setting(), **{**self.start, **changes})
        if not self.pictures:
            return outcome
        own = [photo(caption, load()) for caption, load in self.pictures]
        if self.demo is not NO_DEMO:
            return replace(outcome, picture=Row([outcome.picture, Column(own)], [3, 1]))
        return replace(outcome, picture=Column([Row(own[:2]), Row(own[2:])]) if len(own) > 3 else Row(own))


@dataclass(frozen=True, eq=False)
class Lesson:
    """A lesson. `name` is a built-in lesson's, or else the file's path. `files` are what its `text` names."""

    name: str
    title: str
    steps: tuple[Step, ...]
    shows_key: bool
    text: str
    files: Attachments = field(default_factory=Attachments)
