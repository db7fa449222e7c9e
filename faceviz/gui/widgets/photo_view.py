"""A photo with its five points to drag, its other faces to pick, and the outline of the crop."""

from collections.abc import Callable

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPolygonF, QWheelEvent

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.face import Face, as_points
from faceviz.errors import InputError
from faceviz.gui.widgets.canvas import ARROWS, CENTRE, Canvas, to_image
from faceviz.workflows.subjects import Subject

_PROMPTS = (
    "the eye on the left",
    "the eye on the right",
    "the tip of the nose",
    "the mouth's left corner",
    "the mouth's right corner",
)
_GRAB_RADIUS = 10.0
_POINT_COLOUR = "#FFD23F"
# In face sizes: room for the whole head.
_FRAMED_WIDTH = 3.3


class PhotoView(Canvas):
    """Keys 1 to 5 choose a point and arrows nudge it; the wheel zooms; a double click shows the whole photo."""

    fills_card = True
    points_edited = Signal(object, object)  # The points, and the gesture that they belong to.
    edit_ended = Signal()  # The button or key that moved a point was let go, or the fifth point was placed.
    face_picked = Signal(object)
    open_requested = Signal()

    def __init__(self, description: str, empty_text: str) -> None:
        super().__init__(description)
        self._empty_text = empty_text
        self._subject: Subject | None = None
        self._outline_of: Callable[[Face], Floats] = lambda face: face.array[:0]
        self._looked_at = QRectF(0, 0, 1, 1)
        self._shows_whole = False
        self._backdrop: tuple[object, QImage] | None = None
        self._placed: list[Floats] | None = None
        self._active_point: int | None = None
        self._dragged: int | None = None
        self._pan_from: QPointF | None = None
        self._gesture = object()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_subject(self, subject: Subject | None, outline_of: Callable[[Face], Floats]) -> None:
        """`outline_of` gives the corners of a face's crop."""
        before, self._subject, self._outline_of = self._subject, subject, outline_of
        if subject is None:
            self._placed = self._dragged = None
        elif before is None or before.photo is not subject.photo or (before.face is None) != (subject.face is None):
            self._placed = [] if subject.face is None else None
            self._dragged = None
            self._frame(whole=len(subject.found) > 1)
        elif before.face != subject.face and self._dragged is None and not self._face_is_in_view():
            self._frame(whole=False)
        self.update()

    def set_empty_text(self, text: str) -> None:
        self._empty_text = text
        self.update()

    def start_placing(self) -> None:
        if self._subject:
            self._placed = []
            self.setFocus()
            self.update()

    def to_view(self, point: Floats) -> QPointF:
        offset = (QPointF(*point) - self._looked_at.center()) * self._zoom
        return QRectF(self.rect()).center() + offset

    def draw(self, painter: QPainter) -> None:
        box, subject = QRectF(self.rect()), self._subject
        painter.fillRect(box, QColor(self.theme.well))
        if subject is None:
            painter.setPen(self.pen(self.theme.muted, dashed=True))
            painter.drawRect(box.adjusted(1, 1, -1, -1))
            self.text(
                painter,
                box.adjusted(12, 8, -12, -8),
                self._empty_text,
                self.theme.muted,
                align=CENTRE,
                wrap=True,
            )
            return
        painter.drawImage(box, self._photo_image(subject))
        if self._placed is not None:
            self._draw_points(painter, self._placed)
            lead = "No face found. " if subject.face is None and not self._placed else ""
            self.banner(painter, box, f"{lead}Click {_PROMPTS[len(self._placed)]} ({len(self._placed) + 1} of 5).", 3)
        elif subject.face:
            others = self._other_faces()
            for other in others:
                self._draw_outline(painter, other, dashed=True)
            self._draw_outline(painter, subject.face, dashed=False)
            self._draw_points(painter, list(subject.face.array))
            if others:
                advice = "Click one to use it." if self._shows_whole else "Double-click for all."
                self.banner(painter, box, f"{len(others) + 1} faces. {advice}", 1)
        if subject.photo.rendered:
            self.rendered_badge(painter, QPointF(4, 4))
        if self.hasFocus():
            painter.setPen(self.pen(self.theme.accent, 3))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        position = event.position()
        self._gesture = object()
        if self._subject is None:
            self.open_requested.emit()
        elif self._placed is not None:
            self._place(self._to_photo(position))
        elif (point := self._point_at(position)) is not None:
            self._dragged = self._active_point = point
        elif face := self._other_face_at(position):
            self.face_picked.emit(face)
            self._frame(whole=False)
        else:
            self._pan_from = position
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if self._dragged is not None:
            self._move_point(self._dragged, self._to_photo(position))
        elif self._pan_from is not None:
            self._looked_at.translate((self._pan_from - position) / self._zoom)
            self._pan_from = position
            self.update()
        elif self._placed is not None or self._point_at(position) is not None:
            self.setCursor(Qt.CursorShape.CrossCursor)
        elif self._subject is None or self._other_face_at(position):
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            self.unsetCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged, self._dragged, self._pan_from = self._dragged, None, None
        if dragged is not None:
            self.edit_ended.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._placed is not None:
            self.mousePressEvent(event)
        elif self._point_at(event.position()) is None:
            self._frame(whole=not self._shows_whole)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._subject is None:
            return
        longest = max(self._looked_at.width(), self._looked_at.height())
        factor = np.clip(0.9985 ** event.angleDelta().y(), 16 / longest, 2 * max(self._subject.photo.size) / longest)
        anchor = QPointF(*self._to_photo(event.position()))
        corner = anchor + (self._looked_at.topLeft() - anchor) * float(factor)
        self._looked_at = QRectF(corner, self._looked_at.size() * float(factor))
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        face = self._subject.face if self._subject else None
        if event.key() == Qt.Key.Key_Escape and self._placed is not None:
            self._placed = None if face else []
        elif face and event.text() in ("1", "2", "3", "4", "5"):
            self._active_point, self._gesture = int(event.text()) - 1, object()
        elif face and event.key() in ARROWS and self._active_point is not None:
            step = np.array(ARROWS[event.key()]) / self._zoom
            self._move_point(self._active_point, face.array[self._active_point] + step)
        else:
            super().keyPressEvent(event)
        self.update()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS and not event.isAutoRepeat():
            self.edit_ended.emit()
        super().keyReleaseEvent(event)

    @property
    def _zoom(self) -> float:
        return max(min(self.width() / self._looked_at.width(), self.height() / self._looked_at.height()), 1e-6)

    def _to_photo(self, position: QPointF) -> Floats:
        point = self._looked_at.center() + (position - QRectF(self.rect()).center()) / self._zoom
        return np.array([point.x(), point.y()])

    def _face_is_in_view(self) -> bool:
        face = self._subject.face if self._subject else None
        return face is None or QRectF(self.rect()).contains(self.to_view(face.array.mean(axis=0)))

    def _frame(self, whole: bool) -> None:
        if self._subject is None:
            return
        face, photo = self._subject.face, QRectF(-0.5, -0.5, *self._subject.photo.size)
        self._shows_whole = whole or face is None
        self._looked_at = photo
        if face and not whole:
            x, y = face.array.mean(axis=0)
            side = max(_FRAMED_WIDTH * face.size, 16)
            # The points of a turned face lie towards the side that it looks to.
            x -= 0.55 * face.size * np.sin(np.radians(face.yaw))
            self._looked_at = QRectF(x - side / 2, y - 0.58 * side, side, side).intersected(photo) or photo
        self.update()

    def _photo_image(self, subject: Subject) -> QImage:
        """The visible part at screen resolution, kept while points are dragged over it."""
        ratio = self.devicePixelRatioF()
        key = (subject.photo, self._looked_at.getRect(), self.size().toTuple(), ratio, self.theme.well)
        if self._backdrop is None or self._backdrop[0] != key:
            pixels, zoom = subject.photo.pixels, self._zoom * ratio
            wanted = np.maximum(np.rint(np.multiply(subject.photo.size, zoom)), 1).astype(int)
            if wanted[0] < pixels.shape[1]:
                pixels = np.asarray(cv2.resize(pixels, wanted.tolist(), interpolation=cv2.INTER_AREA))
            scale = zoom * np.divide(subject.photo.size, pixels.shape[1::-1])
            corner = self.to_view(np.array([-0.5, -0.5])) * ratio
            transform = np.column_stack([np.diag(scale), np.array([corner.x(), corner.y()]) + (scale - 1) / 2])
            size = max(round(self.width() * ratio), 1), max(round(self.height() * ratio), 1)
            well = QColor(self.theme.well)
            border = (well.red(), well.green(), well.blue())
            shown = cv2.warpAffine(pixels, transform, size, flags=cv2.INTER_CUBIC, borderValue=border)
            self._backdrop = key, to_image(np.asarray(shown))
        return self._backdrop[1]

    def _outline(self, face: Face) -> QPolygonF:
        try:
            return QPolygonF([self.to_view(corner) for corner in self._outline_of(face)])
        except InputError:  # The page says what is wrong with the points.
            return QPolygonF()

    def _draw_outline(self, painter: QPainter, face: Face, dashed: bool) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (self.pen(QColor(0, 0, 0, 80), 3), self.pen("#FFFFFF", 1.2, dashed)):
            painter.setPen(pen)
            painter.drawPolygon(self._outline(face))

    def _draw_points(self, painter: QPainter, points: list[Floats]) -> None:
        spread = np.ptp(points, axis=0).max() * self._zoom if len(points) == len(_PROMPTS) else np.inf
        for index, point in enumerate(points):
            active = index == self._active_point and self.hasFocus()
            radius = min(self.px(3.2), 0.5 + spread / 12) * (1.4 if active else 1)
            painter.setPen(self.pen(QColor(0, 0, 0, 190), 0.9))
            painter.setBrush(QColor("#FFFFFF" if active else _POINT_COLOUR))
            painter.drawEllipse(self.to_view(point), radius, radius)

    def _other_faces(self) -> list[Face]:
        if self._subject is None or self._subject.face is None:
            return []
        centre = self._subject.face.array.mean(axis=0)
        return [f for f in self._subject.found if np.linalg.norm(f.array.mean(axis=0) - centre) > 0.7 * f.size]

    def _other_face_at(self, position: QPointF) -> Face | None:
        inside = (f for f in self._other_faces() if self._outline(f).containsPoint(position, Qt.FillRule.OddEvenFill))
        return next(inside, None)

    def _point_at(self, position: QPointF) -> int | None:
        if self._subject is None or self._subject.face is None:
            return None
        distances = np.linalg.norm(self._subject.face.array - self._to_photo(position), axis=1) * self._zoom
        return int(distances.argmin()) if distances.min() <= _GRAB_RADIUS else None

    def _move_point(self, index: int, target: Floats) -> None:
        if self._subject and self._subject.face:
            points = self._subject.face.array
            points[index] = np.clip(target, 0, np.subtract(self._subject.photo.size, 1))
            self.points_edited.emit(as_points(points), self._gesture)

    def _place(self, point: Floats) -> None:
        self._placed = placed = [*(self._placed or []), point]
        if len(placed) == len(_PROMPTS):
            self._placed = None if self._subject and self._subject.face else []
            self.points_edited.emit(as_points(placed), None)
            self.edit_ended.emit()
