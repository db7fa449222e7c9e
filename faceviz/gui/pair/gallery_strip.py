"""The gallery's photos in a row. The first is the one in the large view."""

import cv2
import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QHelpEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QTransform
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from faceviz.figures.theme import Theme
from faceviz.gui.pair.actions import StripActions
from faceviz.gui.pair.controller import PairController
from faceviz.gui.pair.panel import Panel
from faceviz.gui.widgets.canvas import CENTRE, to_image
from faceviz.gui.widgets.controls import button, show_tip
from faceviz.workflows.pair.subjects import Subject
from faceviz.workflows.wording import file_name

_HEIGHT, _GAP = 28, 2
_THUMBNAIL_PIXELS = 96
# In face sizes.
_THUMBNAIL_REACH = 1.1
_STEPS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
_REMOVING_KEYS = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)


class GalleryStrip(QWidget):
    def __init__(self, controller: PairController, commands: StripActions) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.thumbnails = Thumbnails(controller, commands)
        self._buttons = remove, add = button(commands.remove), button(commands.add)
        remove.setAccessibleName(commands.remove.text())
        add.setAccessibleName(commands.add.text())
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(_GAP)
        layout.addWidget(self.thumbnails, 1)
        layout.addWidget(remove)
        layout.addWidget(add)
        controller.changed.connect(lambda: remove.setVisible(bool(controller.pair.also_gallery)))

    def set_theme(self, theme: Theme) -> None:
        # The card is no wider on a projector, so larger thumbnails would only be fewer.
        height = round(_HEIGHT * (1 if theme.hides_settings else theme.scale))
        self.thumbnails.setFixedHeight(height)
        for made in self._buttons:
            made.setFixedSize(round(0.8 * height), height)


class Thumbnails(Panel):
    """The gallery's thumbnails. A click or the arrows bring one to the front, and Delete removes that one."""

    def __init__(self, controller: PairController, commands: StripActions) -> None:
        super().__init__(controller, "Gallery photos")
        self._commands = commands
        self._images: dict[Subject, QImage] = {}
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def shows(self) -> object:
        return self.controller.pair.galleries

    def boxes(self) -> list[QRectF]:
        """A box for each photo. Where they do not all fit, the last stands for the rest."""
        side, count = self.height(), len(self.controller.pair.galleries)
        shown = min(count, max(int((self.width() + _GAP) / (0.75 * side + _GAP)), 2))
        width = min(side, (self.width() + _GAP) / max(shown, 1) - _GAP)
        return [QRectF(place * (width + _GAP), 0, width, side) for place in range(shown)]

    def draw(self, painter: QPainter) -> None:
        subjects, boxes = self.controller.pair.galleries, self.boxes()
        self._images = {s: self._images.get(s) or _thumbnail(s) for s in subjects[: len(boxes)]}
        for place, box in enumerate(boxes):
            painter.setPen(Qt.PenStyle.NoPen)
            if hidden := self._hidden_behind(place):
                painter.setBrush(QColor(self.theme.well))
                painter.drawRoundedRect(box, 4, 4)
                self.text(painter, box, f"+{hidden}", self.theme.muted, align=CENTRE)
                continue
            brush, zoom = QBrush(self._images[subjects[place]]), box.height() / _THUMBNAIL_PIXELS
            brush.setTransform(QTransform(zoom, 0, 0, zoom, box.center().x() - box.height() / 2, 0))
            painter.setBrush(brush)
            painter.drawRoundedRect(box, 4, 4)
        if boxes and (len(boxes) > 1 or self.hasFocus()):
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(self.pen(self.theme.text if self.hasFocus() else self.theme.accent, 1.6))
            painter.drawRoundedRect(boxes[0].adjusted(1, 1, -1, -1), 3, 3)
        if len(subjects) == 1:
            rest = QRectF(self.rect()).adjusted(boxes[0].right() + 6, 0, -4, 0)
            self.text(painter, rest, "Add more photos", self.theme.muted)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if (place := self._place_at(event.position())) is not None:
            self.controller.bring_forward(place)
        elif not self.controller.pair.also_gallery:
            self._commands.add.trigger()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Do nothing, since the first click has already moved another photo under the pointer."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _STEPS:
            self.controller.bring_forward(_STEPS[event.key()])
        elif event.key() in _REMOVING_KEYS:
            self._commands.remove.trigger()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        claimed = isinstance(event, QKeyEvent) and event.key() in _REMOVING_KEYS
        if claimed and event.type() == QEvent.Type.ShortcutOverride:  # A page may use Delete for something else.
            event.accept()
            return True
        if isinstance(event, QHelpEvent) and (place := self._place_at(QPointF(event.pos()))) is not None:
            hidden, name = self._hidden_behind(place), file_name(self.controller.pair.galleries[place].photo.name)
            words = f"{hidden} more photos" if hidden else name
            show_tip(self, event, f"Click to show {words}" if place else f"Showing {words}")
            return True
        return super().event(event)

    def _hidden_behind(self, place: int) -> int:
        count, shown = len(self.controller.pair.galleries), len(self.boxes())
        return count - place if place == shown - 1 and count > shown else 0

    def _place_at(self, position: QPointF) -> int | None:
        return next((place for place, box in enumerate(self.boxes()) if box.contains(position)), None)


def _thumbnail(subject: Subject) -> QImage:
    """A square around the face, or the whole photo if it has none."""
    pixels = subject.photo.pixels
    if subject.face:
        face = subject.photo.to_reduced(subject.face)
        centre, reach = face.array.mean(axis=0), max(_THUMBNAIL_REACH * face.size, 1)
        (left, top), (right, bottom) = np.maximum([centre - reach, centre + reach], 0).astype(int)
        around = pixels[top:bottom, left:right]
        pixels = around if around.size else pixels
    return to_image(np.asarray(cv2.resize(pixels, (_THUMBNAIL_PIXELS,) * 2, interpolation=cv2.INTER_AREA)))
