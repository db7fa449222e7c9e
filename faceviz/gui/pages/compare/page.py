"""The Compare page's layout: the answer, then the evidence, then the detail."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from faceviz.figures import patch_maps
from faceviz.figures.theme import LIGHT, Theme
from faceviz.gui.jobs import Jobs
from faceviz.gui.pages.compare.actions import CompareActions
from faceviz.gui.pages.compare.captions import Answer, ScatterTitle
from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.pages.compare.drawer import SettingsDrawer
from faceviz.gui.pages.compare.inspector import Inspector
from faceviz.gui.pages.compare.map_panel import MapPanel
from faceviz.gui.pages.compare.photo_card import PhotoCard
from faceviz.gui.pages.compare.scatter import PatchScatter
from faceviz.gui.pages.compare.score_panel import ScorePanel
from faceviz.gui.pages.compare.state import Slot
from faceviz.gui.pages.compare.transfers import Transfers
from faceviz.gui.widgets.controls import action, card
from faceviz.gui.widgets.notice_board import NoticeBoard

_GAP, _MARGIN = 8, 12
# The scores' column, as a fraction of the page's width.
_SIDE_FRACTION = 0.215


class ComparePage(QWidget):
    def __init__(self, jobs: Jobs, announce: Callable[[str], object]) -> None:
        super().__init__()
        self.setObjectName("page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setAcceptDrops(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(880, 400)
        self._theme = LIGHT
        self.controller = controller = CompareController(jobs)
        self.transfers = Transfers(controller, self, announce)
        self.commands = CompareActions(self, controller, self.transfers, self._place_points, self._active_slot)

        self.answer, self.notices = Answer(controller), NoticeBoard()
        self.cards = self._photo_cards()
        self._client_side = QStackedWidget()
        self._client_side.addWidget(self.cards["gallery"])
        self._client_side.addWidget(self.cards["oracle"])
        self.maps = (
            MapPanel(controller, "Posterior", lambda c: patch_maps.posterior_map(c, controller.view.as_log_odds)),
            MapPanel(controller, "Pose weight δ", patch_maps.delta_map),
            MapPanel(controller, "Share of the score", lambda c: patch_maps.share_map(c, controller.rule)),
        )
        self.scores, self.inspector, self.scatter = (
            ScorePanel(controller),
            Inspector(controller),
            PatchScatter(controller),
        )
        self.drawer = SettingsDrawer(controller, self.commands)
        self._scatter_title = ScatterTitle(controller)
        self._lay_out()

        controller.oracle_wanted.connect(lambda: self.show_slot("oracle"))
        for slot, actions in self.commands.slots.items():
            actions.menu.triggered.connect(lambda _, slot=slot: self.show_slot(slot))
        self.commands.maps_only.toggled.connect(self._fit, Qt.ConnectionType.QueuedConnection)
        controller.changed.connect(self._show_notices)
        jobs.busy_changed.connect(controller.changed)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self._fit()

    def show_slot(self, slot: Slot) -> None:
        """The gallery and IGM's photo take turns in one card."""
        if slot != "probe":
            self._client_side.setCurrentWidget(self.cards[slot])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasImage():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.transfers.receive(self._slot_holding(self.childAt(event.position().toPoint())), event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_H:
            self.controller.set_view(overlay_hidden=True)
        elif event.key() == Qt.Key.Key_Escape:
            self.controller.set_focus(hovered=None, pinned=None, selected=frozenset())
            self.controller.set_view(painting=False)
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_H and not event.isAutoRepeat() and not event.modifiers():
            self.controller.set_view(overlay_hidden=False)

    def _photo_cards(self) -> dict[Slot, PhotoCard]:
        commands, slots = self.commands, self.commands.slots
        to_oracle = action(self, "Show IGM's second photo", self._show_oracle, short="+ IGM")
        to_gallery = action(self, "Show the gallery photo", lambda: self.show_slot("gallery"), short="Back")
        slots["oracle"].menu.addAction(to_oracle)
        slots["gallery"].menu.addAction(to_gallery)
        return {
            "gallery": PhotoCard(self.controller, "gallery", (slots["gallery"].open, commands.swap), to_oracle),
            "probe": PhotoCard(self.controller, "probe", (slots["probe"].open, slots["probe"].reset), None),
            "oracle": PhotoCard(self.controller, "oracle", (slots["oracle"].open, commands.remove_oracle), to_gallery),
        }

    def _lay_out(self) -> None:
        self._evidence = [card(widget) for widget in (self._client_side, self.cards["probe"], *self.maps)]
        self._side = card(self.scores), card(self._scatter_title, self.scatter)
        self._detail = card(self.inspector), self._side[1]
        rows = (
            ((self.answer, 3), (self.notices, 2)),
            (*((frame, 1) for frame in self._evidence), (self._side[0], 0)),
            ((self._detail[0], 1), (self._detail[1], 0)),
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(_MARGIN, _GAP, _MARGIN, 0)
        layout.setSpacing(_GAP)
        layout.addWidget(self.drawer)
        for stretch, widgets in zip((0, 0, 1), rows, strict=True):
            row = QHBoxLayout()
            for widget, share in widgets:
                row.addWidget(widget, share)
            layout.addLayout(row, stretch)
        layout.addStretch()

    def _fit(self) -> None:
        """The evidence is as tall as the maps' shape asks for, and the detail gets the rest."""
        maps_only = self.controller.view.maps_only
        for frame in (*self._evidence[: -len(self.maps)], *self._detail):
            frame.setVisible(not maps_only)
        scale, count = self._theme.scale, len(self.maps if maps_only else self._evidence)
        room = self.height() - 62 * scale - 4 * _GAP if maps_only else 0.56 * self.height()
        side = round(self.width() * _SIDE_FRACTION)
        column = (self.width() - side - 2 * _MARGIN - count * _GAP) / count
        height = min((column - 18) * 115 / 98 + 18 + 84 * scale, room)
        for frame in (*self._evidence, self._side[0]):
            frame.setFixedHeight(round(height))
        for frame in self._side:
            frame.setFixedWidth(side)
        for widget in (self.answer, self.notices):
            widget.setFixedHeight(round(62 * scale))
        self._scatter_title.setFixedHeight(round(32 * scale))

    def _show_notices(self) -> None:
        controller = self.controller
        errors = [error for error in (controller.error, controller.comparison_error) if error]
        warnings = list(controller.comparison.warnings) if controller.comparison else []
        if controller.pair.oracle and controller.pair.oracle.face is None:
            warnings.append("No face was found in IGM's second photo. Click its five points to use it.")
        example = controller.pair.example
        truth = [f"The truth: {'one person' if example.genuine else 'two different people'}."] if example else []
        self.notices.show_notices(errors, truth, warnings)

    def _show_oracle(self) -> None:
        self.controller.use_spare_oracle()
        self.show_slot("oracle")

    def _place_points(self, slot: Slot) -> None:
        self.show_slot(slot)
        self.cards[slot].view.start_placing()

    def _active_slot(self) -> Slot:
        """For pasting: the photo under the pointer, else the one that was clicked last."""
        hovered = (slot for slot, photo in self.cards.items() if photo.isVisible() and photo.underMouse())
        return next(hovered, self._slot_holding(QApplication.focusWidget()))

    def _slot_holding(self, widget: QWidget | None) -> Slot:
        if widget and self._evidence[0].isAncestorOf(widget):
            return "oracle" if self._client_side.currentWidget() is self.cards["oracle"] else "gallery"
        return "probe"
