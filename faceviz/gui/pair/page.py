"""The base of the pages that show the pair."""

import math
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QVBoxLayout, QWidget

from faceviz.gui import style
from faceviz.gui.page import GAP, MARGIN, Page, PageContext
from faceviz.gui.pair import answer
from faceviz.gui.pair.display import Display
from faceviz.gui.pair.gallery_strip import GalleryStrip
from faceviz.gui.pair.photo_card import PhotoCard
from faceviz.gui.pair.state import Pair, Slot, Target
from faceviz.gui.widgets.card import Card
from faceviz.gui.widgets.controls import action, enable
from faceviz.gui.widgets.notice_board import NoticeBoard
from faceviz.storage.lesson_files import WALK_THROUGH
from faceviz.storage.preferences import remembered
from faceviz.workflows.pair.comparison import Comparison

# Fractions of the page.
_PHOTOS_WIDTH, _MOST_NOTICES_HEIGHT = 0.15, 0.3
_WALK = "Walk me through this pair"


class PairPage(Page):
    """A page with the answer across the top and the `photos` down the left. A subclass adds its cards to `evidence`.

    The notices are beside the photos, so that one which comes during a drag does not move the dragged point.
    """

    def __init__(self, context: PageContext) -> None:
        super().__init__(context)
        self.setAcceptDrops(True)
        controller, pair_actions = context.pair, context.pair_actions
        self.controller, self.transfers = controller, pair_actions.transfers
        self.display = Display(self)
        self.add_to_lesson = action(self, "Add this view to a lesson…", self._add_to_lesson, "Ctrl+Shift+L")
        self.answer, self.notices = answer.Answer(controller, self.answer_words, self.other_words), NoticeBoard()
        self.walk = action(self, _WALK, self._walk, "W", tip="Both papers' scores of this pair, step by step")
        self._walk_button = self.answer.offer(self.walk, "offer")
        gallery, probe = pair_actions.slots["gallery"], pair_actions.slots["probe"]
        self.strip = GalleryStrip(controller, pair_actions.strip)
        self.cards: dict[Slot, PhotoCard] = {
            "gallery": PhotoCard(controller, "gallery", gallery.open, pair_actions.swap, self.strip),
            "probe": PhotoCard(controller, "probe", probe.open, probe.reset),
        }
        self.frames = {slot: Card(photo) for slot, photo in self.cards.items()}
        self.photos = QWidget()
        self.photo_column, self.evidence = QVBoxLayout(self.photos), QVBoxLayout()
        self.photo_column.setContentsMargins(0, 0, 0, 0)
        for frame in self.frames.values():
            self.photo_column.addWidget(frame, 1)
        self.evidence.addWidget(self.notices)
        top, body, rows = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self.body)
        top.addWidget(self.answer, 1)
        top.addWidget(self.display.opacity_control, 0, Qt.AlignmentFlag.AlignBottom)
        body.addWidget(self.photos)
        body.addLayout(self.evidence, 1)
        rows.setContentsMargins(MARGIN, GAP - 2, MARGIN, 0)
        rows.addLayout(top)
        rows.addLayout(body, 1)
        for layout in (rows, body, self.evidence, self.photo_column):
            layout.setSpacing(GAP)
        self.notices.hide()
        self.display.changed.connect(self.fit)
        controller.changed.connect(self._follow_pair)
        controller.pair_replaced.connect(lambda: self.display.zoom.look_at(None))

    @property
    def mapped_system(self) -> str | None:
        """The Joint Bayesian system that the page maps, which must then keep up with a drag."""
        return self.controller.mapped_method if self.cards["probe"].shows_mapped_crop else None

    @property
    def holds_notices(self) -> bool:
        """Whether new notices must wait, since they would move a map under the pointer."""
        return False

    def answer_words(self, comparison: Comparison) -> answer.Words:
        raise NotImplementedError

    def lesson_view(self) -> tuple[str, dict[str, float | str]]:
        """The demo of `learn/demos/own_pair.py` that shows this page in a lesson, and its controls' values."""
        raise NotImplementedError

    def other_words(self) -> answer.Words | None:
        """The answer, if the page shows something else than the photos' comparison."""
        return None

    def warnings(self) -> list[str]:
        comparison = self.controller.comparison
        trial, own = self.controller.pair.trial, comparison.warnings if comparison else ()
        if trial and trial.decisions and trial.is_folds_model:  # The study's threshold stands in for references.
            own = tuple(each for each in own if not each.startswith("No verdict"))
        return [*self.controller.pair.workspace_warnings, *own]

    def errors(self) -> list[str]:
        return [*self.controller.error.splitlines(), *self.controller.comparison_error.splitlines()]

    def view_state(self) -> dict[str, Any]:
        return self.display.state()

    def fit(self) -> None:
        """Size the parts. It also runs when the display changes, so a subclass shows and hides its Details here."""
        self.answer.setFixedHeight(round(answer.HEIGHT * self.theme.scale))
        self.photos.setFixedWidth(round(max(_PHOTOS_WIDTH * self.width(), 135 * self.theme.scale)))
        self.display.opacity_control.setVisible(self.display.details and not self.theme.hides_settings)
        is_new = "walked" not in remembered() and not self.theme.hides_settings
        self.walk.setIconText("Walk through" if self.theme.hides_settings else "New here? " * is_new + _WALK)
        self._walk_button.setStyleSheet(style.filled_button(self.theme) * is_new)
        for photo in self.cards.values():
            photo.show_controls(self.display.details)
        self._follow_pair()

    def show_details(self, shown: bool) -> None:
        self.display.set(details=shown)

    def place_points(self, slot: Slot) -> None:
        if not self.cards[slot].isVisible():
            self.enlargement.restore()
        self.cards[slot].view.start_placing()

    def paste_target(self) -> Target:
        """The photo or strip under the pointer, else the one that was clicked last."""
        parts = self.strip, *self.cards.values(), *self.frames.values()
        hovered = (part for part in parts if part.isVisible() and part.underMouse())
        return self._target_at(next(hovered, QApplication.focusWidget()))

    def showEvent(self, event: QShowEvent) -> None:
        self.fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_H:
            self.display.set(overlay_hidden=True)
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_H and not event.isAutoRepeat() and not event.modifiers():
            self.display.set(overlay_hidden=False)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasImage():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.transfers.receive(self._target_at(self.childAt(event.position().toPoint())), event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _target_at(self, widget: QWidget | None) -> Target:
        if widget and self.strip.isAncestorOf(widget):
            return "strip"
        for slot, frame in self.frames.items():
            if widget and (frame.isAncestorOf(widget) or frame.content.isAncestorOf(widget)):
                return slot
        return "probe"

    def _walk(self) -> None:
        self.context.restore_view("learn", {"lesson": WALK_THROUGH})
        self.context.show_page("learn")

    def _add_to_lesson(self) -> None:
        from faceviz.gui.pair.lesson_steps import ask_to_add

        ask_to_add(self, self.context, *self.lesson_view(), self.display.zoomed_part)

    def _follow_pair(self) -> None:
        has_photos = self.controller.comparison is not None and not self.controller.pair.embeddings
        for needs_photos in (self.add_to_lesson, self.walk):
            enable(needs_photos, has_photos, "There is no comparison of photos yet")
        if not self.isVisible():
            return
        self.controller.follow_page(self.mapped_system, shows_spreads=self.display.details)
        if self.holds_notices:
            return
        notices = self.errors(), _facts(self.controller.pair), self.warnings()
        self.notices.show_notices(*notices)
        self.notices.setVisible(any(notices))
        if any(notices):
            text = self.notices.document().clone()
            text.setTextWidth(
                self.width() - 2 * MARGIN - (self.photos.width() + GAP) * self.photos.isVisibleTo(self.body)
            )
            self.notices.setFixedHeight(math.ceil(min(text.size().height(), _MOST_NOTICES_HEIGHT * self.height())))


def _facts(pair: Pair) -> list[str]:
    if (trial := pair.trial) is None:
        return []
    if trial.genuine is None:
        return [
            "The model is still that of the study's trial, and may have met these people. The Model menu changes it."
        ]
    if pair.embeddings:
        model = "Its score comes from the embeddings alone, and the Joint Bayesian page takes it apart."
    elif trial.is_folds_model:
        model = "The model is this fold's, which has never seen these people."
    elif trial.model:
        model = "The model is the one that the study evaluated."
    else:
        model = "The model is your choice, so the score may differ from the study's."
    is_in_answer = trial.decisions and (pair.embeddings or trial.is_folds_model)
    return [model if is_in_answer else f"{trial.outcome or 'A trial of the study.'} {model}"]
