"""A photo with its five points to drag, its other faces to pick, and the outline of the crop."""

from collections.abc import Callable

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.face import Face, Turn, as_points
from faceviz.engine.faces.inspector import Cover
from faceviz.engine.faces.rotation import to_file, to_upright, upright_pixels, upright_size
from faceviz.errors import InputError
from faceviz.figures.charts.chart import Axis, Chart, Dots, Image, Layer, Line
from faceviz.figures.pair.hatching import hatch_line, hatching
from faceviz.figures.pair.patch_views import GalleryMarks
from faceviz.gui.charts.view import Pointer
from faceviz.gui.charts.zoom import ZoomView
from faceviz.gui.widgets.canvas import ARROWS
from faceviz.workflows.pair.subjects import Subject

_PROMPTS = (
    "the eye on the left",
    "the eye on the right",
    "the tip of the nose",
    "the mouth's left corner",
    "the mouth's right corner",
)
_POINT_COLOUR = "#FFD23F"
# In face sizes: room for the whole head.
_FRAMED_WIDTH = 3.0
_MARKS_SIDE = 192


class PhotoView(ZoomView):
    """A photo's view. Keys 1 to 5 choose a point, and the arrows nudge it.

    The chart shows the photo upright. The faces that come in and the points that go out are in the file's pixels.
    """

    drag_start = 0.0
    points_edited = Signal(object, object)  # The points, and the gesture that they belong to.
    edit_ended = Signal()  # The button or key that moved a point was let go, or the fifth point was placed.
    face_picked = Signal(object)
    open_requested = Signal()

    def __init__(self, description: str, empty_text: str) -> None:
        super().__init__(description)
        self._empty_text = empty_text
        self._subject: Subject | None = None
        self._outline_of: Callable[[Face], Floats] = lambda face: face.array[:0]
        self._picture: Image | None = None
        self._turn: Turn = 0
        self._cover: Cover | None = None
        self._marks: list[Layer] = []
        self._points = Dots(())
        self._placed: list[Floats] | None = None
        self._active_point: int | None = None
        self._dragged_from: Floats | None = None
        self._gesture = object()
        self._show()

    def show_subject(
        self, subject: Subject | None, outline_of: Callable[[Face], Floats], cover: Cover | None = None
    ) -> None:
        """Show the photo and its faces. `outline_of` gives the corners of a face's crop."""
        before, self._subject, self._outline_of = self._subject, subject, outline_of
        self._cover, turn = cover, subject.face.turn if subject and subject.face else 0
        if subject is None:
            self._placed = self._dragged_from = self._picture = None
        elif before is None or before.photo is not subject.photo or (before.face is None) != (subject.face is None):
            self._placed, self._dragged_from = [] if subject.face is None else None, None
            self._take_picture(subject, turn)
        elif turn != self._turn and self._dragged_from is None:
            self._take_picture(subject, turn)
        elif subject.face and before.face != subject.face and self._dragged_from is None:
            (left, top), (right, bottom) = np.sort(self._shown(subject.face.array), axis=0)[[0, -1]]
            if not self.box.viewRect().intersects(QRectF(left, top, right - left, bottom - top)):
                self._frame(subject.face)
        self._show()

    def show_marks(self, marks: GalleryMarks | None) -> None:
        if marks or self._marks:
            self._marks = self._marks_upright(marks) if marks else []
            self._show()

    def set_empty_text(self, text: str) -> None:
        self._empty_text = text
        self._show()

    def start_placing(self) -> None:
        if self._subject:
            self._placed = []
            self.setFocus()
            self._show()

    def to_view(self, point: Floats) -> QPointF:
        return self.to_widget(*self._shown(point))

    @property
    def zoom_anchor(self) -> QPointF:
        face, point = self._face, self._active_point
        return QPointF(*self._shown(face.array[point])) if face and point is not None else super().zoom_anchor

    def on_press(self, pointer: Pointer) -> None:
        self._gesture = object()
        if self._placed is not None:
            self._place(np.array([pointer.x, pointer.y]))
        elif self._face and (hit := self.dot_at(pointer, self._points)):
            self._active_point, self._dragged_from = hit[1], self._shown(self._face.array[hit[1]])
        elif face := self._other_face_at(pointer):
            self.face_picked.emit(face)
            self._frame(face)
        self._show()

    def on_drag(self, start: Pointer, pointer: Pointer) -> None:
        if self._dragged_from is None:
            super().on_drag(start, pointer)
        else:
            self._move_point(np.add(self._dragged_from, (pointer.x - start.x, pointer.y - start.y)))

    def on_release(self) -> None:
        if self._dragged_from is not None:
            self._dragged_from = None
            self.edit_ended.emit()

    def on_hover(self, pointer: Pointer | None) -> None:
        if pointer and (self._placed is not None or self.dot_at(pointer, self._points)):
            self.setCursor(Qt.CursorShape.CrossCursor)
        elif pointer and self._other_face_at(pointer):
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            self.unsetCursor()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._subject is None and event.button() == Qt.MouseButton.LeftButton:
            self.open_requested.emit()
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """While points are being placed, treat a double click as a click, so that it does not enlarge the panel."""
        if self._placed:
            self.mousePressEvent(event)
        else:
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        face, is_escape = self._face, event.key() == Qt.Key.Key_Escape
        if is_escape and (self._placed or (face and self._placed is not None)):
            self._placed = None if face else []
        elif face and event.text() in ("1", "2", "3", "4", "5"):
            self._active_point, self._dragged_from, self._gesture = int(event.text()) - 1, None, object()
        elif face and event.key() in ARROWS and self._active_point is not None and not self.asks_to_pan(event):
            pixel = self.box.viewRect().width() / self.box.width()
            self._move_point(self._shown(face.array[self._active_point]) + pixel * np.array(ARROWS[event.key()]))
        else:
            super().keyPressEvent(event)
        self._show()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS and not event.isAutoRepeat():
            self.edit_ended.emit()
        super().keyReleaseEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._show()

    @property
    def _face(self) -> Face | None:
        return self._subject.face if self._subject else None

    @property
    def _size(self) -> tuple[int, int]:
        return self._subject.photo.size if self._subject else (1, 1)

    def _shown(self, points: Floats) -> Floats:
        return to_upright(np.asarray(points), self._turn, self._size)

    def _take_picture(self, subject: Subject, turn: Turn) -> None:
        self._turn, (width, height) = turn, upright_size(self._size, turn)
        self._picture = Image(upright_pixels(subject.photo.pixels, turn), (-0.5, -0.5, width - 0.5, height - 0.5))
        self._frame(subject.face if len(subject.found) <= 1 else None)

    def _show(self) -> None:
        subject, picture, placed = self._subject, self._picture, self._placed
        if subject is None or picture is None:
            self.show_chart(None, self._empty_text)
            return
        others = self._other_faces()
        banner = f"{len(others) + 1} faces. Click one to use it." if others else ""
        outlines = [self._outline(face) for face in (subject.face, *others) if face and placed is None]
        if placed is not None:
            lead = "No face found. " if subject.face is None and not placed else ""
            banner = f"{lead}Click {_PROMPTS[len(placed)]} ({len(placed) + 1} of 5)."
        points = self._shown(subject.face.array) if subject.face and placed is None else placed or []
        active = self._active_point if self.hasFocus() else None
        colours = ["#FFFFFF" if number == active else _POINT_COLOUR for number in range(len(points))]
        self._points = Dots(points, colours, radius=3.2 / self.theme.scale**0.5, edge="#BE000000")
        rings = (np.vstack([corners, corners[:1]]).T for corners in outlines)
        lines = (Line(x, y, "#FFFFFF", width=1.2, dashed=bool(n), halo=True) for n, (x, y) in enumerate(rings))
        left, top, right, bottom = picture.box
        cover, face = self._cover, subject.face
        hatched = [hatch_line(self._shown(hatching(cover, face)))] if cover and face and placed is None else []
        layers = picture, *hatched, *lines, self._points, *self._marks
        rendered = subject.photo.rendered
        self.show_chart(Chart("", Axis(left, right), Axis(bottom, top), layers, True, True, rendered, banner))

    def _marks_upright(self, marks: GalleryMarks) -> list[Layer]:
        """The cells lie along the crop, which may be tilted, so they are redrawn on an upright picture."""
        corners, (rows, columns) = self._shown(marks.corners), marks.cells.shape[:2]
        centre, reach = (corners[0] + corners[2]) / 2, np.linalg.norm(corners[0] - corners[2]) / 2
        source = np.array([(0, 0), (columns, 0), (columns, rows)], np.float32) - 0.5
        target = ((corners - centre + reach) * _MARKS_SIDE / (2 * reach) - 0.5).astype(np.float32)
        size, transform = (_MARKS_SIDE, _MARKS_SIDE), cv2.getAffineTransform(source, target)
        pixels = np.asarray(cv2.warpAffine(marks.cells, transform, size, flags=cv2.INTER_NEAREST), np.uint8)
        (left, top), (right, bottom), (x, y) = centre - reach, centre + reach, self._shown(marks.outlines).T
        return [Image(pixels, (left, top, right, bottom)), Line(x, y, "#FFFFFF", width=1.0, halo=True)]

    def _frame(self, face: Face | None) -> None:
        """Zoom to the face, or without one to the whole photo."""
        window = None
        if face and self._subject:
            (x, y), side = self._shown(face.array).mean(axis=0), max(_FRAMED_WIDTH * face.size, 16)
            # The points of a turned face lie towards the side that it looks to.
            x -= 0.55 * face.size * np.sin(np.radians(face.yaw))
            photo = QRectF(-0.5, -0.5, *upright_size(self._size, self._turn))
            window = QRectF(x - side / 2, y - 0.58 * side, side, side).intersected(photo) or None
        self.zoom.look_at(window)

    def _outline(self, face: Face) -> Floats:
        try:
            return self._shown(self._outline_of(face))
        except InputError:  # The page says what is wrong with the points.
            return face.array[:0]

    def _other_faces(self) -> list[Face]:
        if self._subject is None or self._subject.face is None:
            return []
        centre = self._subject.face.array.mean(axis=0)
        return [f for f in self._subject.found if np.linalg.norm(f.array.mean(axis=0) - centre) > 0.7 * f.size]

    def _other_face_at(self, pointer: Pointer) -> Face | None:
        for face in self._other_faces():
            corners = self._outline(face).astype(np.float32)
            if len(corners) and cv2.pointPolygonTest(corners, (pointer.x, pointer.y), False) > 0:
                return face
        return None

    def _move_point(self, target: Floats) -> None:
        if self._subject and self._subject.face:
            points = self._subject.face.array
            points[self._active_point] = np.clip(to_file(target, self._turn, self._size), 0, np.subtract(self._size, 1))
            self.points_edited.emit(as_points(points), self._gesture)

    def _place(self, point: Floats) -> None:
        self._placed = placed = [*(self._placed or []), point]
        if len(placed) == len(_PROMPTS):
            self._placed = None if self._face else []
            self.points_edited.emit(as_points(to_file(np.array(placed), self._turn, self._size)), None)
            self.edit_ended.emit()
