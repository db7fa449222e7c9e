"""Where the student is in a lesson, what the controls say, and the job that follows. It needs no screen."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QObject, QTimer, Signal

from faceviz.gui.pair.controller import PairController
from faceviz.gui.widgets.notice_board import describe
from faceviz.learn.demo import Outcome, Slider, Value
from faceviz.learn.exercises import Answer, answer_of, is_close, is_met
from faceviz.learn.format.outline import Mistake
from faceviz.learn.format.parsing import built_in_lesson
from faceviz.learn.lesson import ChoiceTask, GoalTask, Lesson, NumberTask, Step
from faceviz.storage.lesson_files import WALK_THROUGH, built_in_files
from faceviz.storage.preferences import remember, remembered
from faceviz.workflows.pair.comparison import Comparison

_RUN, _KEY, _OPEN, _AHEAD = "lesson", "lesson key", "lesson file", "lesson ahead"
# Playing takes about this long from end to end, within the bounds on one frame.
_PLAY_MILLISECONDS, _QUICKEST_FRAME, _SLOWEST_FRAME = 6000, 40, 500
# A step's own play has at most this many frames to a stop, and rests there before it goes on.
_FRAMES_TO_A_STOP, _GLIDE_MILLISECONDS, _REST_MILLISECONDS = 45, 2500, 1200


@dataclass(frozen=True)
class Work:
    """What the student has done in one step. `mark` is "right", "wrong", or what was amiss with the typing."""

    changes: Mapping[str, Value] = field(default_factory=dict)
    revealed: bool = False
    mark: str = ""


@dataclass(frozen=True, eq=False)
class Frame:
    """An outcome with the values that gave it, so that text and picture agree while a control runs ahead."""

    values: Mapping[str, Value]
    outcome: Outcome


class LearnController(QObject):
    """The lesson's state. A moved control emits only `changed`: repainting the old frame would hold up the new one."""

    step_changed = Signal()
    frame_changed = Signal()
    changed = Signal()

    def __init__(self, pair: PairController, parent: QObject) -> None:
        super().__init__(parent)
        self.pair, self.jobs = pair, pair.jobs
        self.came_from: tuple[Lesson, int] | None = None  # The step whose link was followed.
        self.lesson = built_in_lesson(next(iter(built_in_files())))
        self.place = 0
        self.frame: Frame | None = None
        self.answer: Answer | None = None
        self.error = ""
        self._film: deque[tuple[Mapping[str, Value], int]] = deque()  # Frames to come, and the wait before each.
        self._setting = self.step.new_setting()
        self._work: dict[tuple[str, int], Work] = {}
        self._clock = QTimer(self)
        self._clock.timeout.connect(self._play_on)

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.place]

    @property
    def work(self) -> Work:
        return self.work_at(self.place)

    @property
    def values(self) -> dict[str, Value]:
        return {**self.step.start, **self.work.changes}

    @property
    def may_reveal(self) -> bool:
        return bool(self.step.ask or (self.step.exercise and self.lesson.shows_key))

    @property
    def playing(self) -> bool:
        return bool(self._film)

    @property
    def waits_to_play(self) -> bool:
        """Whether the step has a play, and nothing has been moved yet."""
        return not (self.work.changes or self.error) and bool(self.step.legs(1))

    def work_at(self, place: int) -> Work:
        return self._work.get((self.lesson.text, place), Work())

    def neighbour(self, direction: int) -> tuple[Lesson, int] | None:
        """The next or previous step. The built-in lessons lead into each other."""
        if 0 <= self.place + direction < len(self.lesson.steps):
            return self.lesson, self.place + direction
        names = list(built_in_files())
        if self.lesson.name in names and 0 <= (number := names.index(self.lesson.name) + direction) < len(names):
            lesson = built_in_lesson(names[number])
            return lesson, 0 if direction > 0 else len(lesson.steps) - 1
        return None

    def turn(self, direction: int) -> None:
        if neighbour := self.neighbour(direction):
            self.go_to(*neighbour)

    def open(self, load: Callable[[], Lesson]) -> None:
        """Open a lesson. A refused one leaves the present one as it is, and an edited one opens at the same step."""

        def take(lesson: Lesson) -> None:
            self.go_to(lesson, min(self.place, len(lesson.steps) - 1) if lesson.name == self.lesson.name else 0)

        self.jobs.submit(_OPEN, lambda _: load(), take, self.report)

    def go_to(self, lesson: Lesson, place: int) -> None:
        self.stop()
        self.lesson, self.place, self.frame, self.answer, self.error = lesson, place, None, None, ""
        self._setting = self.step.new_setting(self._open_comparison)
        if lesson.name == WALK_THROUGH and "walked" not in remembered():
            remember("walked")
        # In this order: a cancel can start a run, which must be this step's, and the last step's parts must be gone.
        self.step_changed.emit()
        self.jobs.cancel(_RUN, _KEY, _OPEN, _AHEAD)
        self._run()
        self.frame_changed.emit()
        self.changed.emit()

    def follow_link(self) -> None:
        self.came_from = self.lesson, self.place
        self.go_to(built_in_lesson(self.step.see), 0)

    def go_back(self) -> None:
        if came_from := self.came_from:
            self.came_from = None
            self.go_to(*came_from)

    def follow_pair(self) -> None:
        """Show the step again if it shows the open pair, and that is another by now."""
        if self.step.shows_open_pair and self._setting.comparison is not self._open_comparison:
            self.go_to(self.lesson, self.place)
        elif (
            self.step.shows_open_pair
            and self._open_comparison is None
            and self.frame is None
            and self.error != self._why_no_pair
        ):
            self._run()

    @property
    def _open_comparison(self) -> Comparison | None:
        return None if self.pair.is_hasty or self.pair.pair.embeddings else self.pair.comparison

    @property
    def _why_no_pair(self) -> str:
        """There is nothing to say while the pair is on its way."""
        cause = self.pair.error or self.pair.comparison_error or "This step needs two photos with a face in each."
        return "" if self.pair.is_busy else f"{cause} Open a pair on Compare."

    def reset(self) -> None:
        self._work.pop((self.lesson.text, self.place), None)
        self.go_to(self.lesson, self.place)

    def move(self, **values: Value) -> None:
        if any(self.values[name] != value for name, value in values.items()):
            self.error = ""
            mark = "" if self.work.mark != "right" else "right"
            self._note(changes={**self.work.changes, **values}, mark=mark)
            self._run()

    def nudge(self, slider: Slider, stops: int) -> None:
        place = list(slider.values).index(self.values[slider.name]) + stops  # type: ignore[arg-type]
        self.move(**{slider.name: slider.values[min(max(place, 0), len(slider.values) - 1)]})

    def play_slider(self, slider: Slider) -> None:
        """Play on to the slider's end, from its beginning if it is there already."""
        if self.values[slider.name] == slider.values[-1]:
            self.move(**{slider.name: slider.values[0]})
        wait = min(max(_PLAY_MILLISECONDS // len(slider.values), _QUICKEST_FRAME), _SLOWEST_FRAME)
        frames = self.step.demo.glide(self.values, {slider.name: slider.values[-1]}, len(slider.values))
        self._start([(frame, wait) for frame in frames])

    def play(self) -> None:
        """Play the step from its start, through its stops."""
        film: list[tuple[Mapping[str, Value], int]] = [(self.step.start, 0)]
        for number, leg in enumerate(self.step.legs(_FRAMES_TO_A_STOP)):
            wait = min(_GLIDE_MILLISECONDS // len(leg), _SLOWEST_FRAME)
            film += [(frame, wait if place else _REST_MILLISECONDS * bool(number)) for place, frame in enumerate(leg)]
        self._note(changes={**self.step.start, **self.work.changes})
        self._start(film)

    def skip_to_end(self) -> None:
        last, _ = self._film[-1]
        self.stop()
        self.move(**last)

    def stop(self) -> None:
        if self.playing:
            self._clock.stop()
            self._film.clear()
            self.changed.emit()

    def toggle_answer(self) -> None:
        if self.step.ask or self.work.revealed:
            self._note(revealed=not self.work.revealed)
        elif self.may_reveal:
            self._with_answer(lambda _: self._note(revealed=True))

    def check(self, reply: str | int = "") -> None:
        """Mark the `reply`, which is what was typed or the option that was picked. A goal needs none."""
        step, values = self.step, self.values
        task = step.exercise.task if step.exercise else None

        def mark(is_right: bool) -> None:
            self._note(mark="right" if is_right else "wrong")

        def compare(answer: Answer) -> None:
            assert isinstance(task, NumberTask)
            try:
                mark(is_close(task, answer, str(reply)))
            except Mistake as mistake:
                self._note(mark=str(mistake) if str(reply).strip() else "Type a number first.")

        if isinstance(task, ChoiceTask):
            mark(reply == task.right)
        elif isinstance(task, GoalTask):
            self.jobs.submit(_KEY, lambda _: is_met(step, task, values, step.run(values).numbers), mark, self.report)
        elif task:
            self._with_answer(compare)

    def report(self, error: BaseException) -> None:
        self.stop()
        self.error = describe(error)
        self.frame_changed.emit()
        self.changed.emit()

    def _with_answer(self, use: Callable[[Answer], object]) -> None:
        def take(answer: Answer) -> None:
            self.answer = answer
            use(answer)

        lesson, step, known = self.lesson, self.step, self.answer
        self.jobs.submit(_KEY, lambda _: known or answer_of(lesson, step), take, self.report, is_extra=True)

    def _note(self, **changes: object) -> None:
        self._work[self.lesson.text, self.place] = replace(self.work, **changes)  # type: ignore[arg-type]
        self.changed.emit()

    def _run(self) -> None:
        """Run the demo, one job at a time. During a drag every result is shown, though the control has moved on."""
        if self.jobs.is_running(_RUN):
            return
        step, values, setting = self.step, self.values, self._setting
        is_empty = not (self.pair.pair.gallery or self.pair.pair.probe or self.pair.is_busy or self.pair.error)
        if step.shows_open_pair and setting.comparison is None and not is_empty:  # With no photos, it has an example.
            self.error = self._why_no_pair
            self.frame_changed.emit()
            self.changed.emit()
            return

        def show(outcome: Outcome) -> None:
            is_first, self.frame = self.frame is None, Frame(values, outcome)
            if self.values != values:
                self._run()
            if is_first:
                self._after_first_frame()
            self.frame_changed.emit()
            self.changed.emit()

        self.jobs.submit(_RUN, lambda _: step.run(values, setting), show, self.report)

    def _after_first_frame(self) -> None:
        if self.step.exercise and self.work.revealed:
            self._with_answer(lambda _: self.changed.emit())
        if neighbour := self.neighbour(1):
            # Fills the demo's caches. If it fails, that step says so when it is shown.
            ahead = neighbour[0].steps[neighbour[1]]
            setting = ahead.new_setting(self._open_comparison)
            self.jobs.submit(_AHEAD, lambda _: ahead.run({}, setting), lambda _: None, lambda _: None, is_extra=True)

    def _start(self, film: list[tuple[Mapping[str, Value], int]]) -> None:
        self._film = deque(film)
        self._clock.start(film[0][1])
        self.changed.emit()

    def _play_on(self) -> None:
        if self.jobs.is_running(_RUN):
            self._clock.start(_QUICKEST_FRAME // 4)
        elif len(self._film) == 1:
            self.skip_to_end()
        else:
            frame, _ = self._film.popleft()
            self._clock.start(self._film[0][1])
            self.move(**frame)
