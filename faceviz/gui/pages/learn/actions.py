"""The Learn page's commands: its menu of lessons, and handing one out as a file or on paper."""

import re
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from faceviz.gui.page import Entries, Page, PageContext
from faceviz.gui.pages.learn.controller import LearnController
from faceviz.gui.pages.learn.outline import OutlineActions
from faceviz.gui.pages.learn.words import show_glossary
from faceviz.gui.pair.lesson_steps import LESSON_FILTER, page_view, pair_of
from faceviz.gui.widgets.controls import action, enable, fill
from faceviz.gui.widgets.dialogs import Role, ask
from faceviz.gui.widgets.file_dialogs import ask_for_file, ask_for_folder, ask_where_to_save, submit_export
from faceviz.learn.demo import Slider
from faceviz.learn.format.parsing import built_in_lesson
from faceviz.learn.lesson import Lesson
from faceviz.learn.library import lesson_number, numbered_title, read_lesson
from faceviz.progress import Progress
from faceviz.storage.lesson_files import SUFFIX, WALK_THROUGH, built_in_names, joined, write_whole
from faceviz.storage.outputs import writing


class LearnActions:
    def __init__(self, page: Page, controller: LearnController, context: PageContext) -> None:
        self._page, self._controller, self._context = page, controller, context
        self.back = action(page, "Previous step", partial(controller.turn, -1), "PgUp", short="‹ Back")
        self.next = action(page, "Next step", self._advance, "PgDown", short="Next ›")
        self.reveal = action(page, "Show or hide the answer", controller.toggle_answer, "A", short="Show answer")
        self.reset = action(page, "Reset the step", controller.reset, "R", short="Reset")
        self.play = action(page, "Play or pause", self._toggle_play, "P")
        self.glossary = action(page, "Glossary", lambda: show_glossary(page, controller.step), "G")
        self.compare = action(page, "Open this pair on Compare", self._open_on_compare, "C", short="Open on Compare")
        self.links = (
            action(page, "Back to the step that led here", controller.go_back, "Backspace", short="‹ Return"),
            action(page, "The lesson on this step", controller.follow_link, "L"),
        )
        self.open = action(page, "Open a lesson file…", self._ask_for_lesson, "Ctrl+L")
        self.reload = action(page, "Read the lesson file again", self._reload, "Ctrl+R")
        self.save = action(page, "Save the lesson as one file…", partial(ask_to_save, page, controller, context))
        self.export = action(
            page, "Export slides, worksheet and key…", partial(ask_to_export, page, controller, context)
        )
        self.lessons = {
            name: action(
                page,
                numbered_title(built_in_lesson(name)),
                partial(controller.go_to, built_in_lesson(name), 0),
                checkable=True,
            )
            for name in built_in_names()
        }
        self.menu = fill(QMenu("Lessons", page), *self.lessons.values(), None, self.open, self.reload)
        controller.changed.connect(self._refresh)

    def entries(self, check: QAction, outline: OutlineActions) -> Entries:
        stepping = self.back, self.next, self.reveal, self.play, self.reset, check, self.glossary, *self.links
        # A presentation hides the menus, and their shortcuts with them.
        self._page.addActions([*stepping, self.open, self.reload, self.compare])
        return Entries(
            export=(self.export,),
            file=(self.open, self.reload, self.save),
            view=(self.menu, outline.toggle, *stepping, self.compare),
            edit=(outline.undo, outline.redo, None, *outline.edits),
        )

    def _advance(self) -> None:
        """Go to the next step. A clicker has no other key, so in a presentation this plays and reveals first."""
        controller, is_presenting = self._controller, self._context.is_presenting()
        if is_presenting and controller.playing:
            controller.skip_to_end()
        elif is_presenting and controller.waits_to_play and not controller.work.revealed:
            controller.play()
        elif is_presenting and controller.step.ask and not controller.work.revealed:
            controller.toggle_answer()
        elif self._ends_the_walk:
            self._context.show_page("compare")
        else:
            controller.turn(1)

    @property
    def _ends_the_walk(self) -> bool:
        return self._controller.lesson.name == WALK_THROUGH and self._controller.neighbour(1) is None

    @property
    def _playable(self) -> Slider | None:
        return next((each for each in self._controller.step.controls if isinstance(each, Slider) and each.steps), None)

    def _toggle_play(self) -> None:
        if self._controller.playing:
            self._controller.stop()
        elif (slider := self._playable) and not self._controller.step.stops:
            self._controller.play_slider(slider)
        else:
            self._controller.play()

    def _open_on_compare(self) -> None:
        step, values = self._controller.step, self._controller.values
        self._context.pair_actions.to_lesson.setVisible(True)
        if own := step.pair:
            restore = partial(self._context.restore_view, *page_view(values))
            self._context.pair.open_explained(partial(pair_of, own, values), with_its_model=True, then=restore)
        elif step.shows_open_pair:
            self._context.show_page("compare")
        elif (frame := self._controller.frame) and frame.outcome.pair:
            self._context.pair.show_example(frame.outcome.pair)
            self._context.show_page("compare")

    def _ask_for_lesson(self) -> None:
        if path := ask_for_file(self._page, "Open a lesson", f"Lessons (*{SUFFIX} *.txt);;All files (*)"):
            self._controller.open(partial(read_lesson, path))

    def _reload(self) -> None:
        self._controller.open(partial(read_lesson, Path(self._controller.lesson.name)))

    def _refresh(self) -> None:
        controller = self._controller
        waits = (
            bool(controller.step.ask or controller.waits_to_play or controller.playing) and not controller.work.revealed
        )
        enable(self.back, controller.neighbour(-1) is not None, "This is the first step")
        enable(self.next, controller.neighbour(1) is not None or waits or self._ends_the_walk, "This is the last step")
        self.next.setIconText("Finish" if self._ends_the_walk else "Next ›")
        back, onward = self.links
        enable(back, controller.came_from is not None, "No step led here")
        enable(onward, bool(controller.step.see), "This step has no link")
        onward.setIconText(f"More in lesson {lesson_number(controller.step.see)} ›" if controller.step.see else "")
        enable(self.reveal, controller.may_reveal, "This step has no answer to show")
        enable(self.play, bool(self._playable or controller.step.stops), "This step has nothing to play")
        has_pair = controller.frame and (controller.step.pair or controller.frame.outcome.pair)
        enable(self.compare, bool(has_pair) or controller.step.shows_open_pair, "This step shows no pair")
        enable(self.reload, controller.lesson.name not in self.lessons, "This lesson is built in")
        page = "Joint Bayesian" if controller.step.pair and "system" in controller.step.start else "Compare"
        self.compare.setText(f"Open this pair on {page}")
        self.compare.setIconText(f"Open on {page}")
        self.reveal.setIconText("Hide answer" if controller.work.revealed else "Show answer")
        for name, entry in self.lessons.items():
            entry.setChecked(name == controller.lesson.name)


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
