"""The base of the pages that show the pair."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QVBoxLayout, QWidget

from faceviz.gui.page import ANSWER_HEIGHT, GAP, MARGIN, Desk, Page
from faceviz.gui.pair.answer import Answer
from faceviz.gui.pair.gallery_strip import GalleryStrip
from faceviz.gui.pair.photo_card import PhotoCard
from faceviz.gui.pair.state import Pair, Slot, Target
from faceviz.gui.widgets.notice_board import NoticeBoard
from faceviz.workflows.comparison import Comparison


class PairPage(Page):
    """`rows` starts with the answer. A subclass adds the rest, with the gallery's and the probe's `cards` in it."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.setAcceptDrops(True)
        controller, pair_actions = desk.pair, desk.pair_actions
        self.controller, self.transfers = controller, pair_actions.transfers
        self.answer, self.notices = Answer(controller, self.answer_words), NoticeBoard()
        gallery, probe = pair_actions.slots["gallery"], pair_actions.slots["probe"]
        self.strip = GalleryStrip(controller, pair_actions.strip)
        self.cards: dict[Slot, PhotoCard] = {
            "gallery": PhotoCard(controller, "gallery", (gallery.open, pair_actions.swap), self.strip),
            "probe": PhotoCard(controller, "probe", (probe.open, probe.reset)),
        }
        self.rows = QVBoxLayout(self)
        self.rows.setContentsMargins(MARGIN, GAP, MARGIN, 0)
        self.rows.setSpacing(GAP)
        self.add_row((self.answer, 3), (self.notices, 2))
        controller.changed.connect(self._show_notices)
        controller.changed.connect(self._say_what_is_mapped)

    @property
    def mapped_system(self) -> str | None:
        """The Joint Bayesian system that the page maps, which must then keep up with a drag."""
        return self.controller.joint_method if self.cards["probe"].shows_joint_crop else None

    def answer_words(self, comparison: Comparison) -> tuple[str, str]:
        """The headline, and the note under it."""
        raise NotImplementedError

    def warnings(self) -> list[str]:
        comparison = self.controller.comparison
        return [*self.controller.pair.workspace_warnings, *(comparison.warnings if comparison else ())]

    def fit(self) -> None:
        for widget in (self.answer, self.notices):
            widget.setFixedHeight(round(ANSWER_HEIGHT * self.theme.scale))

    def add_row(self, *widgets: tuple[QWidget, int], stretch: int = 0) -> None:
        """Each widget comes with its share of the width."""
        row = QHBoxLayout()
        for widget, share in widgets:
            row.addWidget(widget, share)
        self.rows.addLayout(row, stretch)

    def place_points(self, slot: Slot) -> None:
        self.cards[slot].view.start_placing()

    def paste_target(self) -> Target:
        """The photo or strip under the pointer, else the one that was clicked last."""
        hovered = (part for part in (self.strip, *self.cards.values()) if part.isVisible() and part.underMouse())
        return self._target_at(next(hovered, QApplication.focusWidget()))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasImage():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.transfers.receive(self._target_at(self.childAt(event.position().toPoint())), event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _target_at(self, widget: QWidget | None) -> Target:
        if widget is None or widget.isAncestorOf(self.cards["probe"]):
            return "probe"
        if self.strip.isAncestorOf(widget):
            return "strip"
        for slot, photo in self.cards.items():
            # The frame around a card counts as the card.
            if photo.isVisible() and (photo.isAncestorOf(widget) or widget.isAncestorOf(photo)):
                return slot
        return "probe"

    def _say_what_is_mapped(self) -> None:
        if not self.isHidden():
            self.controller.mapped_system = self.mapped_system

    def _show_notices(self) -> None:
        controller = self.controller
        errors = [*controller.error.splitlines(), *controller.comparison_error.splitlines()]
        self.notices.show_notices(errors, _facts(controller.pair), self.warnings())


def _facts(pair: Pair) -> list[str]:
    known = pair.trial or pair.example
    if known is None:
        return []
    truth = f"The truth: {'one person' if known.genuine else 'two different people'}."
    if pair.trial is None:
        return [truth]
    facts = [f"A trial of the study. {truth}"]
    if pair.trial.is_folds_model:
        facts.append("The model is this fold's, which has never seen these people.")
    elif pair.trial.model:
        facts.append("The model is the one that the study evaluated.")
    else:
        facts.append("The model is your choice, so the score may differ from the study's.")
    return facts
