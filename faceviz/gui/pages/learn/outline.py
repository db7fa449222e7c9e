"""A lesson's outline: adding, reordering, captioning and deleting steps. Each edit goes straight to its file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QMenu,
    QPlainTextEdit,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from faceviz.errors import InputError
from faceviz.gui.page import PageContext
from faceviz.gui.pages.learn.controller import LearnController
from faceviz.gui.pair.lesson_steps import LESSON_FILTER, offer_for_new_steps
from faceviz.gui.widgets.controls import action, button, enable, fill, label
from faceviz.gui.widgets.file_dialogs import ask_where_to_save
from faceviz.gui.widgets.notice_board import describe
from faceviz.learn.format import authoring
from faceviz.learn.format.authoring import Caption
from faceviz.learn.format.parsing import built_in_lesson
from faceviz.learn.lesson import Lesson
from faceviz.learn.library import is_built_in, numbered_title
from faceviz.storage.lesson_files import SUFFIX, Attachments, lessons_with_steps
from faceviz.storage.outputs import writing

_CHANNEL = "lesson edit"
_SAVED = "Every change is saved at once."
_UNSAVED = "Your first change saves a copy."


class _Draft(NamedTuple):
    text: str
    files: Attachments
    place: int


class CaptionDialog(QDialog):
    def __init__(self, parent: QWidget, caption: Caption) -> None:
        super().__init__(parent)
        self.setWindowTitle("The step's words")
        self.resize(620, 420)
        self.title, self.ask, self.reveal = (QLineEdit(each) for each in (caption.title, caption.ask, caption.reveal))
        self.text, self.error = QPlainTextEdit(caption.text, tabChangesFocus=True), label("")
        self.is_formatted = QCheckBox("Format **bold**, $mathematics$ and live @numbers")
        self.is_formatted.setChecked(caption.is_formatted)
        self.error.setWordWrap(True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel | QDialogButtonBox.StandardButton.Ok)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        rows = self.title, self.text, self.ask, self.reveal, self.is_formatted, self.error
        for name, widget in zip(("Title", "Caption", "Question", "Its answer", "", ""), rows, strict=True):
            form.addRow(name, widget)
        form.addRow(buttons)

    @property
    def caption(self) -> Caption:
        words = self.title.text(), self.text.toPlainText(), self.ask.text(), self.reveal.text()
        return Caption(*words, self.is_formatted.isChecked())


class OutlineActions:
    def __init__(self, page: QWidget, controller: LearnController, context: PageContext) -> None:
        self._page, self._controller, self._context = page, controller, context
        self._past: list[_Draft] = []
        self._future: list[_Draft] = []
        self.error = ""  # Why the last edit was refused, until the outline has shown it.
        self._edited: Lesson | None = None  # What the history leads to.
        tip = "Add, reorder, caption and delete steps"
        self.toggle = action(page, "Outline", lambda: None, "O", tip=tip, checkable=True)
        self.undo = action(page, "Undo", partial(self._travel, self._past, self._future), QKeySequence.StandardKey.Undo)
        self.redo = action(page, "Redo", partial(self._travel, self._future, self._past), "Ctrl+Shift+Z")
        self.up = action(page, "Move the step up", lambda: self.move_to(controller.place - 1), "Ctrl+Up", short="↑")
        self.down = action(
            page, "Move the step down", lambda: self.move_to(controller.place + 1), "Ctrl+Down", short="↓"
        )
        self.caption = action(page, "Caption the step…", self._ask_for_caption, "F2", short="Caption")
        self.delete = action(page, "Delete the step", self._delete, "Ctrl+Del", short="Delete")
        self.add_text = action(page, "A step of text…", partial(self._ask_for_caption, is_new=True))
        self.add = fill(QMenu("Add", page), self.add_text, None)
        for name in lessons_with_steps():
            lesson = built_in_lesson(name)
            titles, menu = [step.title for step in lesson.steps], self.add.addMenu(numbered_title(lesson))
            steps = (action(menu, title, partial(self.borrow, name, [title])) for title in titles)
            fill(menu, action(menu, "All its steps", partial(self.borrow, name, titles)), None, *steps)
        self.edits = self.add, self.caption, self.up, self.down, self.delete
        self.toggle.toggled.connect(self._refresh)
        controller.step_changed.connect(self._refresh)
        self._refresh()

    @property
    def has_file(self) -> bool:
        name = self._controller.lesson.name
        return not is_built_in(name) and Path(name).is_file()

    def borrow(self, name: str, titles: list[str]) -> None:
        after = self._controller.place + 1
        self._edit(
            lambda steps: [*steps[:after], *(authoring.borrowed(name, each) for each in titles), *steps[after:]], after
        )

    def move_to(self, place: int) -> None:
        old = self._controller.place

        def moved(steps: list[str]) -> list[str]:
            steps.insert(place, steps.pop(old))
            return steps

        self._edit(moved, place)

    def _delete(self) -> None:
        place = self._controller.place
        self._edit(lambda steps: steps[:place] + steps[place + 1 :], place)

    def _ask_for_caption(self, is_new: bool = False) -> None:
        """If the words are refused, the dialog comes back with them and with the reason."""
        place = self._controller.place + is_new
        try:
            old = "" if is_new else authoring.own_lines(self._controller.lesson, place)
        except InputError as error:
            self.error = describe(error)
            self._controller.step_changed.emit()
            return
        dialog = CaptionDialog(self._page, authoring.caption_of(old) if old else Caption())

        def refused(error: Exception | None) -> None:
            dialog.error.setText(describe(error) if error else "")
            dialog.open()

        def save() -> None:
            new = authoring.captioned(old, dialog.caption)
            self._edit(
                lambda steps: [*steps[:place], new, *steps[place + (not is_new) :]], place, dialog.deleteLater, refused
            )

        dialog.accepted.connect(save)
        dialog.rejected.connect(dialog.deleteLater)
        dialog.open()

    def _edit(
        self,
        change: Callable[[list[str]], list[str]],
        place: int,
        done: Callable[[], object] = lambda: None,
        refused: Callable[[Exception | None], object] | None = None,
    ) -> None:
        lesson, before = self._controller.lesson, self._present

        def draft() -> _Draft:
            head, steps = authoring.split_steps(lesson)
            return _Draft("\n\n".join([head, *change(steps)]) + "\n", lesson.files, place)

        def remember() -> None:
            self._past.append(before)
            self._future.clear()
            done()

        self._write(draft, remember, refused)

    def _travel(self, source: list[_Draft], target: list[_Draft]) -> None:
        present, wanted = self._present, source[-1]

        def remember() -> None:
            source.pop()
            target.append(present)

        self._write(lambda: wanted, remember, None)

    @property
    def _present(self) -> _Draft:
        return _Draft(self._controller.lesson.text, self._controller.lesson.files, self._controller.place)

    def _write(
        self,
        draft: Callable[[], _Draft],
        remember: Callable[[], None],
        refused: Callable[[Exception | None], object] | None,
    ) -> None:
        controller, has_file = self._controller, self.has_file
        lesson, self.error = controller.lesson, ""

        def fail(error: Exception | None) -> None:
            if refused:
                refused(error)
            elif error:
                self.error = describe(error)
            controller.step_changed.emit()  # A dragged step goes back.

        suggestion = Path(f"My {Path(lesson.name).stem}{SUFFIX}")
        path = (
            Path(lesson.name)
            if has_file
            else ask_where_to_save(self._page, "Save your own copy", suggestion, {LESSON_FILTER: SUFFIX})
        )
        if path is None:
            fail(None)
            return

        def work(_progress: object) -> tuple[Lesson, int]:
            (text, files, place), stored = draft(), authoring.stored_files(lesson) if has_file else Attachments()
            with writing([path], inputs=()):
                return authoring.rewrite(path.absolute(), text, stored | files), place

        def take(result: tuple[Lesson, int]) -> None:
            self._edited, place = result
            remember()
            offer_for_new_steps(self._page, self._edited)
            controller.go_to(self._edited, min(place, len(self._edited.steps) - 1))

        self._context.jobs.submit(_CHANNEL, work, take, fail)
        self._refresh()

    def _refresh(self) -> None:
        controller, is_busy = self._controller, self._context.jobs.is_running(_CHANNEL)
        if controller.lesson is not self._edited and not is_busy:
            self._past.clear()
            self._future.clear()
        is_open, last = self.toggle.isChecked() and not is_busy, len(controller.lesson.steps) - 1
        for entry, is_possible, why_not in (
            (self.undo, bool(self._past), "There is nothing to undo"),
            (self.redo, bool(self._future), "There is nothing to redo"),
            (self.up, controller.place > 0, "This is the first step"),
            (self.down, controller.place < last, "This is the last step"),
            (self.delete, last > 0, "A lesson needs a step"),
            (self.caption, True, ""),
            (self.add.menuAction(), True, ""),
        ):
            enable(entry, is_open and is_possible, why_not if is_open else "Open the outline first")


class Outline(QWidget):
    def __init__(self, page: QWidget, controller: LearnController, context: PageContext) -> None:
        super().__init__()
        self._controller = controller
        self.commands = commands = OutlineActions(page, controller, context)
        self.steps, self.status = QListWidget(), label("", "muted")
        self.status.setWordWrap(True)
        self.steps.setAccessibleName("The lesson's steps. Drag one to move it")
        self.steps.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.steps.currentRowChanged.connect(self._choose)
        self.steps.itemActivated.connect(lambda _: commands.caption.trigger())
        self.steps.model().rowsMoved.connect(self._follow_drag, Qt.ConnectionType.QueuedConnection)
        row, column = QHBoxLayout(), QVBoxLayout(self)
        row.setSpacing(2)
        for source in (*commands.edits, commands.undo):
            row.addWidget(button(source, "flat"))
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(row)
        column.addWidget(self.steps, 1)
        column.addWidget(self.status)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        controller.step_changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()
        self.steps.setFocus()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        titles = [f"{number}. {step.title}" for number, step in enumerate(self._controller.lesson.steps, 1)]
        with QSignalBlocker(self.steps):
            if titles != [self.steps.item(row).text() for row in range(self.steps.count())]:
                self.steps.clear()
                self.steps.addItems(titles)
            self.steps.setCurrentRow(self._controller.place)
        error, self.commands.error = self.commands.error, ""
        self.status.setText(f"✕ {error}" if error else _SAVED if self.commands.has_file else _UNSAVED)

    def _choose(self, row: int) -> None:
        if row >= 0 and row != self._controller.place:
            self._controller.go_to(self._controller.lesson, row)

    def _follow_drag(self) -> None:
        self.commands.move_to(self.steps.currentRow())
