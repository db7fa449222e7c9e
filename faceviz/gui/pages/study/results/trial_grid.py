"""Trials as photo pairs, or as lines of text. Only those in sight are looked at, so their number costs nothing."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QScrollBar

from faceviz.engine.arrays import Pixels
from faceviz.engine.faces.crops import CropRecipe
from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.widgets.canvas import ARROWS, CENTRE, LEFT, RIGHT, Canvas, columns, split_top, to_image
from faceviz.gui.widgets.controls import show_tip

_TILE_WIDTH, _CAPTION_HEIGHT, _LINE_HEIGHT, _PADDING, _BAR_WIDTH = 135, 31, 22, 7, 8
_CROP_SHAPE = CropRecipe.height / CropRecipe.width


@dataclass(frozen=True, eq=False)
class Tile:
    """`names` and `crops` are the gallery's, then the probe's."""

    names: tuple[str, str]
    outcome: str
    is_error: bool
    score: str
    tip: str
    crops: tuple[Pixels, ...] = ()
    rendered: bool = False


class TrialGrid(Canvas):
    """`current` and the signals count places in the list, not trials of the evaluation."""

    moved = Signal(int)
    opened = Signal(int)

    def __init__(self, tile_at: Callable[[int], Tile]) -> None:
        super().__init__("Trials")
        self.tile_at = tile_at
        self.count = self.current = 0
        self._has_photos, self._when_empty, self.opens = False, "", False
        self._hovered: int | None = None
        self.bar = QScrollBar(Qt.Orientation.Vertical, self)
        self.bar.valueChanged.connect(lambda _: self.update())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)

    def show_list(self, count: int, current: int, has_photos: bool, when_empty: str) -> None:
        self.count, self.current, self._has_photos, self._when_empty = count, current, has_photos, when_empty
        self.setAccessibleDescription(self.tile_at(current).tip if count else when_empty)
        self._fit()

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.bar.setStyleSheet(f"""
            QScrollBar {{ background: {theme.well}; border-radius: 4px; }}
            QScrollBar::handle {{ background: {theme.impostor}; border-radius: 4px; min-height: 24px; }}
            QScrollBar::add-line, QScrollBar::sub-line {{ height: 0; }}
            QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
        """)
        self._fit()

    def boxes(self) -> dict[int, QRectF]:
        """Returns the box of each place that is in sight."""
        across, down = self._shape()
        width, height, first = self._room / across, self.height() / down, self.bar.value() * across
        return {
            first + step: QRectF(step % across * width, step // across * height, width, height)
            for step in range(min(across * down, self.count - first))
        }

    def draw(self, painter: QPainter) -> None:
        if not self.count:
            painter.fillRect(self.rect(), QColor(self.theme.well))
            self.text(painter, QRectF(self.rect()), self._when_empty, self.theme.muted, align=CENTRE)
        for place, box in self.boxes().items():
            if place in (self.current, self._hovered):
                focused = place == self.current and self.hasFocus()
                painter.setPen(self.pen(self.theme.accent) if focused else Qt.PenStyle.NoPen)
                painter.setBrush(QColor(self.theme.well))
                painter.drawRoundedRect(box.adjusted(1, 1, -1, -1), 6, 6)
            tile, inner = self.tile_at(place), box.adjusted(_PADDING, _PADDING - 1, -_PADDING, -2)
            if self._has_photos:
                self._draw_pair(painter, inner, tile)
            else:
                self._draw_line(painter, box.adjusted(6, 0, -6, 0), tile)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hovered = self._place_at(event.position())
        opens = self.opens and self._hovered is not None
        self.setCursor(Qt.CursorShape.PointingHandCursor if opens else Qt.CursorShape.ArrowCursor)
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (place := self._place_at(event.position())) is not None:
            self.moved.emit(place)
            if event.button() == Qt.MouseButton.LeftButton:
                self.opened.emit(place)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """A pair is opening after the first click. Anywhere else, the card fills the page."""
        event.setAccepted(self.opens and self._place_at(event.position()) is not None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.bar, event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        across, down = self._shape()
        steps = {key: right + across * below for key, (right, below) in ARROWS.items()} | {
            Qt.Key.Key_PageUp: -across * down,
            Qt.Key.Key_PageDown: across * down,
            Qt.Key.Key_Home: -self.count,
            Qt.Key.Key_End: self.count,
        }
        if self.count and event.key() in steps:
            self.moved.emit(min(max(self.current + steps[event.key()], 0), self.count - 1))
        elif self.count and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit(self.current)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            place = self._place_at(QPointF(event.pos()))
            show_tip(self, event, "" if place is None else self.tile_at(place).tip)
            return True
        return super().event(event)

    @property
    def _room(self) -> float:
        return max(self.width() - _BAR_WIDTH - 2, 1)

    def _shape(self) -> tuple[int, int]:
        """Tiles across and down. Rows are whole, so that none is ever cut off."""
        if not self._has_photos:
            return 1, max(int(self.height() / self.px(_LINE_HEIGHT)), 1)
        across = max(round(self._room / self.px(_TILE_WIDTH)), 1)
        height = self._room / across / 2 * _CROP_SHAPE + self.px(_CAPTION_HEIGHT)
        return across, max(round(self.height() / height), 1)

    def _fit(self) -> None:
        across, down = self._shape()
        self.bar.setGeometry(self.width() - _BAR_WIDTH, 0, _BAR_WIDTH, self.height())
        self.bar.setRange(0, max(math.ceil(self.count / across) - down, 0))
        self.bar.setPageStep(down)
        self.bar.setVisible(self.bar.maximum() > 0)
        row = self.current // across
        self.bar.setValue(min(max(self.bar.value(), row - down + 1), row))
        self.update()

    def _place_at(self, position: QPointF) -> int | None:
        return next((place for place, box in self.boxes().items() if box.contains(position)), None)

    def _draw_pair(self, painter: QPainter, box: QRectF, tile: Tile) -> None:
        height = min(box.height() - self.px(_CAPTION_HEIGHT - 2), (box.width() - 2) / 2 * _CROP_SHAPE)
        spare = (box.width() - 2 - 2 * height / _CROP_SHAPE) / 2
        photos = split_top(box.adjusted(spare, 0, -spare, 0), height)[0]
        for crop, half in zip(tile.crops, columns(photos, (1, 1), 1), strict=False):
            painter.drawImage(half, to_image(crop))
        if tile.rendered:
            self.rendered_badge(painter, photos.topLeft() + QPointF(2, 2))
        names, verdict = split_top(box.adjusted(0, height + self.px(1), 0, 0), self.px(14))
        for name, half in zip(tile.names, columns(names.adjusted(spare, 0, -spare, 0), (1, 1), 2), strict=True):
            self._draw_name(painter, half, name, CENTRE)
        # Together in the middle, so that the score is not read as the next pair's.
        widths = self.width_of(tile.outcome, 10, bold=True), self.width_of(tile.score, 10)
        line, inset = split_top(verdict, self.px(14))[0], (box.width() - sum(widths) - self.px(6)) / 2
        if inset < 0:  # The score is still in the tooltip.
            self._draw_outcome(painter, line, tile, CENTRE)
            return
        outcome, score = columns(line.adjusted(inset, 0, -inset, 0), widths, self.px(6))
        self._draw_outcome(painter, outcome, tile, LEFT)
        self._draw_score(painter, score, tile)

    def _draw_line(self, painter: QPainter, box: QRectF, tile: Tile) -> None:
        gallery, probe, outcome, score = columns(box, (3, 3, 3.8, 1.8), 6)
        self._draw_name(painter, gallery, tile.names[0], LEFT)
        self._draw_name(painter, probe, tile.names[1], LEFT)
        self._draw_outcome(painter, outcome, tile, LEFT)
        self._draw_score(painter, score, tile)

    def _draw_name(self, painter: QPainter, box: QRectF, name: str, align: Qt.AlignmentFlag) -> None:
        metrics = QFontMetricsF(style.font(self.theme.text_size(style.SMALL)))
        self.text(painter, box, metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, box.width()), align=align)

    def _draw_outcome(self, painter: QPainter, box: QRectF, tile: Tile, align: Qt.AlignmentFlag) -> None:
        colour = self.theme.warning if tile.is_error else self.theme.muted
        self.text(painter, box, tile.outcome, colour, size=10, bold=tile.is_error, align=align)

    def _draw_score(self, painter: QPainter, box: QRectF, tile: Tile) -> None:
        self.text(painter, box, tile.score, self.theme.muted, size=10, align=RIGHT)
