"""A lesson's slides, worksheet and key, as PDFs."""

import hashlib
import html
import io
import itertools
import os
import string
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.backends.backend_pdf import PdfPages
from pypdf import PdfReader, PdfWriter, Transformation

from faceviz.figures.charts.greyscale import RAMP_KEY, diverges
from faceviz.figures.charts.saving import print_figure
from faceviz.learn.demo import Outcome, Value
from faceviz.learn.exercises import answer_of
from faceviz.learn.format import markup
from faceviz.learn.lesson import LETTERS, ChoiceTask, GoalTask, Lesson, NumberTask, Step
from faceviz.learn.printing import documents, drawing
from faceviz.learn.printing.documents import Document, Printed
from faceviz.learn.printing.fonts import Fonts, fonts_for
from faceviz.learn.printing.spoilers import Spoilers
from faceviz.progress import Progress
from faceviz.storage.atomic import write_bytes
from faceviz.storage.lesson_files import built_in_names
from faceviz.storage.outputs import FileSet, writing
from faceviz.storage.relative_paths import stored_path

_NAMES = ("slides.pdf", "worksheet.pdf", "key.pdf")
_FRAMES_TO_A_STOP = 13


def export_lesson(lesson: Lesson, folder: Path, progress: Progress = lambda *_: None) -> tuple[list[Path], list[str]]:
    """Write the three files, all or none. Returns their paths, and warnings."""
    # A digest, since the folder is handed out, and the lesson's path may name its teacher.
    name = lesson.name if lesson.name in built_in_names() else stored_path(Path(lesson.name), folder / _NAMES[0])
    files = FileSet("lesson", folder, _NAMES, subject=hashlib.sha256(os.fsencode(name)).hexdigest()[:16])
    with writing([files], [Path(lesson.name)]):
        return _write(lesson, [folder / name for name in _NAMES], progress)


class Printouts(NamedTuple):
    """The steps as each document shows them, and the pictures that they number, each with whether it is for grey."""

    slides: list[Printed]
    worksheet: list[Printed]
    key: list[Printed]
    pictures: list[tuple[drawing.Placed, bool]]


def printouts(lesson: Lesson, progress: Progress) -> Printouts:
    made, asked = Printouts([], [], [], []), list[tuple[Printed, drawing.Placed, Spoilers]]()

    def number_of(charts: drawing.Placed, for_grey: bool) -> int | None:
        made.pictures.extend([(charts, for_grey)] * bool(charts))
        return len(made.pictures) - 1 if charts else None

    def add_to_worksheet(printed: Printed, charts: drawing.Placed) -> None:
        legend = RAMP_KEY * any(diverges(chart) for chart, _ in charts)
        made.worksheet.append(replace(printed, picture=number_of(charts, True), legend=legend))

    for number, step in enumerate(lesson.steps, 1):
        progress(f"Exporting step {number} of {len(lesson.steps)}", number / len(lesson.steps))
        values, outcome = _played(step)
        readings, charts = step.demo.readings(values, outcome), drawing.charts_of(outcome.picture, values)
        hint = markup.rich_text(step.exercise.hint, readings) if step.exercise else ""
        answer, secret = _answer(lesson, step, readings)
        slide = Printed(
            number, step, readings, number_of(charts, False), outcome.credit, answer, hint, "", outcome.warnings
        )
        made.slides.append(slide)
        if step.question:
            made.key.append(_solved(lesson, slide))
            asked.append((slide, charts, Spoilers(step, secret, readings)))
        elif not any(each.question for each in lesson.steps):
            add_to_worksheet(slide, charts)
    kept_back = {number for *_, spoilers in asked for number in spoilers.telling_numbers}
    for slide, charts, spoilers in asked:
        spoilers.hide_too(kept_back)
        reworded = [(drawing.reworded(chart, spoilers.hidden), box) for chart, box in charts]
        add_to_worksheet(replace(slide, readings=spoilers.readings), reworded)
    return made


def _write(lesson: Lesson, paths: list[Path], progress: Progress) -> tuple[list[Path], list[str]]:
    shown, asked, solved, pictures = printouts(lesson, progress)
    fonts = fonts_for(lesson.text + markup.calligraphic(string.ascii_uppercase) * ("\\mathcal" in lesson.text))
    made = (
        documents.slides(lesson, shown, fonts),
        documents.worksheet(lesson, asked, fonts),
        documents.key(lesson, solved, fonts),
    )
    drawn = _drawn(pictures, fonts, progress)
    for path, document in zip(paths, made, strict=True):
        write_bytes(path, _with_pictures(document, drawn))
    return paths, [*fonts.warnings, *(warning for document in made for warning in document.warnings)]


def _played(step: Step) -> tuple[Mapping[str, Value], Outcome]:
    """The step at the end of its play, which is what its question is about."""
    setting, frames = step.new_setting(), [step.start, *itertools.chain(*step.legs(_FRAMES_TO_A_STOP))]
    outcome = step.run(frames[-1], setting)
    if setting.scratch and frames[1:]:  # The demo leaves a trace of where it has been.
        for values in frames:
            outcome = step.run(values, setting)
    return frames[-1], outcome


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


def _drawn(pictures: list[tuple[drawing.Placed, bool]], fonts: Fonts, progress: Progress) -> io.BytesIO:
    """A PDF with a page for each picture. One file for all cuts each font's subset once."""
    file = io.BytesIO()
    style: Any = {"font.family": fonts.families, "hatch.linewidth": 0.35, "axes.linewidth": 0.5}
    inches = drawing.WIDTH / 72, drawing.HEIGHT / 72
    with print_figure(inches) as figure, matplotlib.rc_context(style), PdfPages(file) as pages:
        for number, (charts, for_grey) in enumerate(pictures):
            progress("Drawing the lesson's pictures", number / len(pictures))
            figure.clear()
            drawing.draw_charts(figure, charts, for_grey)
            pages.savefig(figure, dpi=drawing.DOTS_PER_INCH, transparent=True)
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
