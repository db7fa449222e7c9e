"""A lesson for the students: as one file, or on paper."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from faceviz.errors import InputError
from faceviz.gui.page import PageContext
from faceviz.gui.pages.learn.controller import LearnController
from faceviz.gui.pair.lesson_steps import LESSON_FILTER, with_suffix
from faceviz.gui.widgets.question import Role, ask
from faceviz.learn.lesson import Lesson
from faceviz.progress import Progress
from faceviz.storage.lesson_files import joined, write_whole


def ask_to_save(page: QWidget, controller: LearnController, context: PageContext) -> None:
    lesson = controller.lesson
    name, _ = QFileDialog.getSaveFileName(page, "Save the lesson", with_suffix(_file_name(lesson)), LESSON_FILTER)
    if not name:
        return
    path = Path(with_suffix(name))
    if path != Path(name) and path.exists():  # The dialog asked about the bare name only.
        controller.report(InputError(f"{path}: exists. Type its name in full to replace it."))
        return
    context.jobs.submit(
        f"export {path}",
        lambda _: write_whole(path, joined(lesson.text, lesson.files)),
        lambda _: context.announce(f"Saved {path}"),
        controller.report,
    )


def ask_to_export(page: QWidget, controller: LearnController, context: PageContext) -> None:
    """Export into a folder of the lesson's name, so that nobody's own slides.pdf is replaced."""
    lesson = controller.lesson
    if not (parent := QFileDialog.getExistingDirectory(page, "Where shall the slides, worksheet and key go?")):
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

    context.jobs.submit(f"export {folder}", write, done, controller.report, tell)


def _file_name(lesson: Lesson) -> str:
    return re.sub(r"\W+", "-", lesson.title.lower()).strip("-")[:60] or "lesson"
