"""A lesson as frozen values, already checked against its demos."""

from collections.abc import Mapping
from dataclasses import dataclass

from faceviz.learn.demo import Control, Demo, Number, Outcome, Setting, Value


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
    """One step, with its texts and formulas as the author wrote them. `start` holds a value for every control."""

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

    @property
    def controls(self) -> list[Control]:
        """The controls that the student may move."""
        return [control for control in self.demo.controls if control.name not in self.hidden]

    def new_setting(self) -> Setting:
        return Setting(self.seed, self.real_faces)

    def run(self, changes: Mapping[str, Value], setting: Setting | None = None) -> Outcome:
        return self.demo.run(setting or self.new_setting(), **{**self.start, **changes})


@dataclass(frozen=True, eq=False)
class Lesson:
    """A lesson. `name` is a built-in lesson's, or else the file's path. `text` is the whole file."""

    name: str
    title: str
    steps: tuple[Step, ...]
    shows_key: bool
    text: str
