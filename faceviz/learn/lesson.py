"""A lesson as frozen values, already checked against its demos."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from faceviz.engine.arrays import Pixels
from faceviz.figures.charts.chart import photo
from faceviz.learn.demo import Control, Demo, Number, Outcome, Setting, Value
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
    `see` names the built-in lesson that says more.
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
