"""A lesson's slides, worksheet and key, as PDFs."""

import hashlib
import html
import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from pypdf import PdfReader, PdfWriter, Transformation

from faceviz.figures.charts.chart import Chart
from faceviz.figures.charts.greyscale import RAMP_KEY, diverges
from faceviz.figures.charts.saving import print_figure
from faceviz.learn.demo import Outcome, Slider, Value
from faceviz.learn.exercises import answer_of
from faceviz.learn.format import markup
from faceviz.learn.lesson import LETTERS, ChoiceTask, GoalTask, Lesson, NumberTask, Step
from faceviz.learn.placement import Box
from faceviz.learn.printing import documents, drawing
from faceviz.learn.printing.documents import Document, Printed
from faceviz.learn.printing.fonts import Fonts, fonts_for
from faceviz.progress import Progress
from faceviz.storage.atomic import write_bytes
from faceviz.storage.lesson_files import built_in_files
from faceviz.storage.outputs import FileSet, writing
from faceviz.storage.relative_paths import stored_path

_NAMES = ("slides.pdf", "worksheet.pdf", "key.pdf")
_DOTS_PER_INCH, _PLAYED_STOPS = 240, 10
BLANK = "_____"

_NUMBER = re.compile(r"[−+]?(?<![\w.])([0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?)")
# As `wording` spells them, alone or at a sentence's end.
_VERDICT = re.compile(
    r"^(?:same|different|inconclusive|same withheld|leans .*)$"
    r"|(?<= )(?:says (?:same|different) pe|is inconclusive|scores high, ).*"
)


def export_lesson(lesson: Lesson, folder: Path, progress: Progress = lambda *_: None) -> tuple[list[Path], list[str]]:
    """Write the three files, all or none. Returns their paths, and warnings."""
    # A digest, since the folder is handed out, and the lesson's path may name its teacher.
    name = lesson.name if lesson.name in built_in_files() else stored_path(Path(lesson.name), folder / _NAMES[0])
    files = FileSet("lesson", folder, _NAMES, subject=hashlib.sha256(os.fsencode(name)).hexdigest()[:16])
    with writing([files], [Path(lesson.name)]):
        return _write(lesson, [folder / name for name in _NAMES], progress)


def _write(lesson: Lesson, paths: list[Path], progress: Progress) -> tuple[list[Path], list[str]]:
    pictures: list[list[tuple[Chart, Box]]] = []
    shown, asked = [], []
    for number, step in enumerate(lesson.steps, 1):
        progress(f"Exporting step {number} of {len(lesson.steps)}", number / len(lesson.steps))
        values, outcome = _played(step)
        readings, charts = step.demo.readings(values, outcome), drawing.charts_of(outcome.picture, values)
        hint = markup.rich_text(step.exercise.hint, readings) if step.exercise else ""
        answer, secret = _answer(lesson, step, readings)
        picture, legend = len(pictures) if charts else None, RAMP_KEY * any(diverges(chart) for chart, _ in charts)
        shown.append(Printed(number, step, readings, picture, outcome.credit, answer, hint, legend, outcome.warnings))
        pictures += [charts] * bool(charts)
        if step.question:
            spoilers = Spoilers(step, secret)
            asked.append(replace(shown[-1], readings=spoilers.readings(readings)))
            if any(spoilers.hidden(words) != words for chart, _ in charts for words in drawing.words_of(chart)):
                asked[-1] = replace(asked[-1], picture=len(pictures))
                pictures.append([(drawing.reworded(chart, spoilers.hidden), box) for chart, box in charts])
    fonts = fonts_for(lesson.text)
    made = (
        documents.slides(lesson, shown, fonts),
        documents.worksheet(lesson, asked or shown, fonts),
        documents.key(lesson, [_solved(lesson, each) for each in shown if each.step.question], fonts),
    )
    drawn = _drawn(pictures, fonts, progress)
    for path, document in zip(paths, made, strict=True):
        write_bytes(path, _with_pictures(document, drawn))
    return paths, [*fonts.warnings, *(warning for document in made for warning in document.warnings)]


def _played(step: Step) -> tuple[Mapping[str, Value], Outcome]:
    """The step as it starts. Paper has no Play button, so a slider that waits for it is played to its end."""
    for slider in [] if step.exercise else step.controls:
        if isinstance(slider, Slider) and slider.steps and step.start[slider.name] in (0, slider.values[0]):
            setting, first = step.new_setting(), [*slider.values].index(float(step.start[slider.name]))
            for place in np.unique(np.linspace(first, len(slider.values) - 1, _PLAYED_STOPS).round().astype(int)):
                values = {**step.start, slider.name: slider.values[place]}
                outcome = step.run(values, setting)
            return values, outcome
    return step.start, step.run({})


def _solved(lesson: Lesson, printed: Printed) -> Printed:
    """For the key, whose formulas show the numbers at the answer and not at the start."""
    step, values = printed.step, dict(printed.step.start)
    match step.exercise and step.exercise.task:
        case NumberTask() as task:
            values |= task.when
        case GoalTask() as task:
            values[task.using.name] = answer_of(lesson, step).value
        case _:
            return printed
    return replace(printed, solved=step.demo.readings(values, step.run(values)))


def _answer(lesson: Lesson, step: Step, readings: Mapping[str, str]) -> tuple[str, str]:
    """The key's answer as rich text, and the part of it that the worksheet must not show."""
    if not step.exercise:
        return (rich := markup.rich_text(step.reveal, readings)), markup.plain(rich)
    task, answer = step.exercise.task, answer_of(lesson, step)
    if isinstance(task, ChoiceTask):
        return f"{LETTERS[task.right]}. {markup.rich_text(task.options[task.right], readings)}", answer.text
    if isinstance(task, GoalTask):
        setting = f"{task.using.label}: {task.using.show(answer.value)}"
        return html.escape(f"{setting}. That is the nearest setting that meets the goal."), ""
    return html.escape(answer.text + (f" (within {answer.within:.2g})" if answer.within else "")), answer.text


def _drawn(pictures: list[list[tuple[Chart, Box]]], fonts: Fonts, progress: Progress) -> io.BytesIO:
    """A PDF with a page for each picture. One file for all cuts each font's subset once."""
    file = io.BytesIO()
    style: Any = {"font.family": fonts.families, "hatch.linewidth": 0.35, "axes.linewidth": 0.5}
    inches = drawing.WIDTH / 72, drawing.HEIGHT / 72
    with print_figure(inches) as figure, matplotlib.rc_context(style), PdfPages(file) as pages:
        for number, charts in enumerate(pictures):
            progress("Drawing the lesson's pictures", number / len(pictures))
            figure.clear()
            drawing.draw_charts(figure, charts)
            pages.savefig(figure, dpi=_DOTS_PER_INCH, transparent=True)
    return file


def _with_pictures(document: Document, pictures: io.BytesIO) -> bytes:
    writer, file = PdfWriter(clone_from=document.file), io.BytesIO()
    drawn = PdfReader(pictures).pages if document.places else []
    for page, picture, left, foot, scale in document.places:
        writer.pages[page].merge_transformed_page(drawn[picture], Transformation().scale(scale).translate(left, foot))
    for each in writer.pages:
        each.compress_content_streams()
    writer.compress_identical_objects()
    writer.write(file)
    return file.getvalue()


@dataclass(frozen=True)
class Spoilers:
    """A step's spoilers. `answer` is its reveal or its key, as plain text."""

    step: Step
    answer: str

    def readings(self, readings: Mapping[str, str]) -> dict[str, str]:
        """A sum keeps the values that it starts from. Any other question has every live result blanked."""
        task = self.step.exercise.task if self.step.exercise else None
        is_sum = isinstance(task, NumberTask | GoalTask)
        results = {number.name for number in self.step.demo.numbers}
        return {
            name: BLANK if name in results and (not is_sum or self._tells(text)) else text
            for name, text in readings.items()
        }

    def hidden(self, words: str) -> str:
        """A picture's words without the numbers of the answer, and without a pair's verdicts."""
        words = _VERDICT.sub("?", words) if self.step.pair else words
        return _NUMBER.sub(lambda number: "?" if self._tells(number[0]) else number[0], words)

    def _tells(self, words: str) -> bool:
        return any(_agree(shown, secret) for shown in _NUMBER.findall(words) for secret in _NUMBER.findall(self.answer))


def _agree(first: str, second: str) -> bool:
    """Whether two numbers are the same, as far as the shorter is printed. A whole number must match as it stands."""
    digits = min(len(each.partition(".")[2]) for each in (first, second))
    difference = abs(float(first.replace(",", "")) - float(second.replace(",", "")))
    return difference <= 0.5001 * 10.0**-digits if digits else not difference
