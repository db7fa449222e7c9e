"""A lesson for the students: as one file, or on paper."""

import re
from pathlib import Path

from PySide6.QtWidgets import QWidget

from faceviz.gui.page import PageContext
from faceviz.gui.pages.learn.controller import LearnController
from faceviz.gui.pair.lesson_steps import LESSON_FILTER
from faceviz.gui.widgets.file_dialogs import ask_for_folder, ask_where_to_save, submit_export
from faceviz.gui.widgets.question import Role, ask
from faceviz.learn.lesson import Lesson
from faceviz.progress import Progress
from faceviz.storage.lesson_files import SUFFIX, joined, write_whole
from faceviz.storage.outputs import writing


def ask_to_save(page: QWidget, controller: LearnController, context: PageContext) -> None:
    lesson = controller.lesson
    suggestion = Path(_file_name(lesson) + SUFFIX)
    if not (path := ask_where_to_save(page, "Save the lesson", suggestion, {LESSON_FILTER: SUFFIX})):
        return

    def write(_progress: object) -> None:
        with writing([path], inputs=()):  # The lesson is whole in memory, so its own file may be saved again.
            write_whole(path, joined(lesson.text, lesson.files))

    context.jobs.submit(f"export {path}", write, lambda _: context.announce(f"Saved {path}"), controller.report)


def ask_to_export(page: QWidget, controller: LearnController, context: PageContext) -> None:
    """Export into a folder of the lesson's name."""
    lesson = controller.lesson
    if not (parent := ask_for_folder(page, "Where shall the slides, worksheet and key go?")):
        return
    folder = Path(parent, _file_name(lesson))

    def write(progress: Progress) -> list[str]:
        from faceviz.learn.printing.export import export_lesson

        return export_lesson(lesson, folder, progress)[1]

    def done(warnings: list[str]) -> None:
        context.announce(f"Saved slides, worksheet and key in {folder}")
        if warnings:
            ask(page, "The PDFs are written, but check them.", "\n\n".join(warnings), {"OK": Role.RejectRole})

    def tell(doing: str, _: float) -> None:
        context.announce(doing)

    submit_export(page, context.jobs, f"export {folder}", write, done, controller.report, tell)


def _file_name(lesson: Lesson) -> str:
    return re.sub(r"\W+", "-", lesson.title.lower()).strip("-")[:60] or "lesson"
