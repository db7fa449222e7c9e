"""From the window's pair to a step of a lesson, and back."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QRect
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from faceviz.engine.methods.registry import DEFAULT_PRESET
from faceviz.gui.page import PageContext
from faceviz.gui.pair.state import Pair
from faceviz.gui.widgets.controls import label
from faceviz.gui.widgets.file_dialogs import ask_for_file
from faceviz.learn.demo import Value
from faceviz.learn.demos.own_pair import ZOOM, OwnPair
from faceviz.learn.format.authoring import PairView, add_step
from faceviz.learn.lesson import Lesson
from faceviz.storage.lesson_files import SUFFIX, joined

LESSON_FILTER = f"Lessons (*{SUFFIX})"
NEW, EXISTING = "A new lesson…", "An existing lesson…"

# A property of the window, so that both of the pair's pages offer the lesson that was added to last.
_LAST = "lastLesson"


class StepDialog(QDialog):
    def __init__(self, parent: QWidget, last: str | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add this view to a lesson")
        self.resize(520, 300)
        self.title, self.caption, self.lesson = QLineEdit(maxLength=80), QPlainTextEdit(), QComboBox()
        self.title.setPlaceholderText("A pair")
        self.caption.setPlaceholderText("What should students see here?")
        self.caption.setTabChangesFocus(True)
        if last:
            self.lesson.addItem(Path(last).name, last)
        self.lesson.addItems([NEW, EXISTING])
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Add", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        for name, widget in (("Title", self.title), ("Caption", self.caption), ("Add to", self.lesson)):
            form.addRow(name, widget)
        form.addRow("", label("The whole photos go into the file, without names or metadata.", "muted"))
        form.addRow(buttons)

    def chosen_file(self) -> Path | None:
        if self.lesson.currentText() == NEW:
            # A lesson that exists is added to, and never replaced.
            option = QFileDialog.Option.DontConfirmOverwrite
            name, _ = QFileDialog.getSaveFileName(self, "A new lesson", f"My lesson{SUFFIX}", LESSON_FILTER, "", option)
            return Path(with_suffix(name)) if name else None
        name = self.lesson.currentData()
        return Path(name) if name else ask_for_file(self, "Add to a lesson", LESSON_FILTER)


def offer_for_new_steps(page: QWidget, lesson: Lesson) -> None:
    page.window().setProperty(_LAST, lesson.name)


def with_suffix(name: str) -> str:
    return name if name.lower().endswith(SUFFIX) else name + SUFFIX


def ask_to_add(page: QWidget, context: PageContext, demo: str, values: Mapping[str, Value], zoom: QRect) -> None:
    """Ask for a title, a caption and a lesson. If the lesson is refused, the dialog comes back with what was typed."""
    pair, window = context.pair.pair, page.window()
    roles = [*(("gallery", each) for each in pair.galleries), ("probe", pair.probe)]
    roles += [("against", pair.against), ("oracle", pair.oracle)] if demo == "compare" else []
    photos = [(role, subject) for role, subject in roles if subject and subject.face]
    values = {**values, **dict(zip(ZOOM, (zoom.x(), zoom.y(), zoom.width(), zoom.height()), strict=True))}
    view = PairView(demo, values, photos, pair.model_in_use, pair.masked if demo == "compare" else (), pair.credit)
    dialog = StepDialog(page, window.property(_LAST))

    def done(lesson: Lesson) -> None:
        offer_for_new_steps(page, lesson)
        state = {"lesson": lesson.name, "text": joined(lesson.text, lesson.files), "step": len(lesson.steps) - 1}
        context.restore_view("learn", state)
        context.announce(f"Added step {len(lesson.steps)} to {lesson.name}. The Learn page shows it.")
        dialog.deleteLater()

    def refused(error: Exception) -> None:
        context.pair.report(error)
        dialog.open()

    def add() -> None:
        if path := dialog.chosen_file():
            title, caption = dialog.title.text(), dialog.caption.toPlainText()
            channel = f"lesson step {id(dialog)}"
            context.jobs.submit(channel, lambda _: add_step(path.absolute(), view, title, caption), done, refused)
        else:
            dialog.open()

    dialog.accepted.connect(add)
    dialog.rejected.connect(dialog.deleteLater)
    dialog.open()


def pair_of(own: OwnPair, values: Mapping[str, Value]) -> tuple[Pair, str]:
    """A step's pair, and its Joint Bayesian system if it shows one."""
    gallery, *others = (load() for load in own.galleries)
    pair = Pair(
        gallery,
        own.probe(),
        own.oracle() if own.oracle else None,
        own.mask,
        own.model() if own.model else None,
        also_gallery=tuple(others),
        preset=str(values.get("preset", DEFAULT_PRESET)),
        against=own.against() if own.against else None,
    )
    return pair, str(values.get("system", ""))


def page_view(values: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The page that a step was made on, and that page's view state."""
    state: dict[str, Any] = {"zoom": [values[name] for name in ZOOM]}
    if "system" in values:
        chosen = {"term": values["term"], "variant": values["variant"], "as_distance": values["form"] == "distance"}
        tab = {"detail": values["tab"], "rank": values["component"] - 1, "part": values["descriptor"]}
        return "joint-bayes", state | chosen | tab | {"details": values["tab"] != "none"}
    has_details = values["panel"] in ("scatter", "verdict") or values["rule"] != "wiam" or values["map"] == "share"
    chosen = {"rule": values["rule"], "as_log_odds": values["scale"] == "log-odds", "fourth_map": values["map"]}
    focus = {"topic": values["panel"], "pinned": values["pin"], "row": int(values["pinned_on"] == "against")}
    return "compare", state | chosen | focus | {"details": has_details, "all_methods": False}
