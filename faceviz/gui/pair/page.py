"""The base of the pages that show the pair."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QMenu, QVBoxLayout, QWidget

from faceviz.figures.theme import LIGHT, Theme
from faceviz.gui.pair.actions import PairActions
from faceviz.gui.pair.answer import Answer
from faceviz.gui.pair.controller import PairController
from faceviz.gui.pair.gallery_strip import GalleryStrip
from faceviz.gui.pair.photo_card import PhotoCard
from faceviz.gui.pair.state import Slot, Target
from faceviz.gui.pair.transfers import Writer
from faceviz.gui.widgets.notice_board import NoticeBoard
from faceviz.workflows.comparison import Comparison

GAP, MARGIN, ANSWER_HEIGHT = 8, 12, 62


@dataclass(frozen=True)
class Entries:
    """What a page adds to the menus and the header while it shows. None is a separator."""

    export: Sequence[QAction] = ()
    edit: Sequence[QAction | QMenu | None] = ()
    view: Sequence[QAction | QMenu | None] = ()
    header: Sequence[QAction] = ()
    header_if_room: Sequence[QAction] = ()


class PairPage(QWidget):
    """`rows` starts with the answer. A subclass adds the rest, with the gallery's and the probe's `cards` in it."""

    guide = ""  # HTML, for the Help menu.

    def __init__(self, controller: PairController, pair_actions: PairActions) -> None:
        super().__init__()
        self.setObjectName("page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setAcceptDrops(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(880, 400)
        self.theme = LIGHT
        self.controller, self.transfers = controller, pair_actions.transfers
        self.entries = Entries()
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

    def answer_words(self, comparison: Comparison) -> tuple[str, str]:
        """The headline, and the note under it."""
        raise NotImplementedError

    def warnings(self) -> list[str]:
        return list(self.controller.comparison.warnings) if self.controller.comparison else []

    def figure_writer(self) -> Writer | None:
        """Saves the page as it now looks, if it has a figure. It runs on a worker thread, so it reads no widget."""
        return None

    def fit(self) -> None:
        """Size the parts, after the page's size or theme has changed."""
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

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()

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

    def _show_notices(self) -> None:
        controller, example = self.controller, self.controller.pair.example
        errors = [*controller.error.splitlines(), *controller.comparison_error.splitlines()]
        truth = [f"The truth: {'one person' if example.genuine else 'two different people'}."] if example else []
        self.notices.show_notices(errors, truth, self.warnings())
