"""A step's picture, with the handles on it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from faceviz.gui import style
from faceviz.gui.pages.learn import panels
from faceviz.gui.pages.learn.board import Board
from faceviz.gui.pages.learn.chart_frame import ChartFrame, draw_frame, frame_chart
from faceviz.gui.pages.learn.chart_layers import draw_layers, draw_note
from faceviz.gui.pages.learn.controller import LearnController
from faceviz.gui.widgets.canvas import ARROWS, CENTRE, columns
from faceviz.learn.demo import Slider, Value
from faceviz.learn.pictures import Bars, Chart, Column, FaceMap, Grip, Handle, Note, Panel, Picture, Row, Strips

_KNOB, _REACH, _GAP = 6.5, 18, 12


@dataclass(frozen=True)
class Knob:
    """A handle on the screen. `grips` are by axis, 0 or 1, and only those that the lesson lets move."""

    handle: Handle
    frame: ChartFrame
    centre: QPointF
    grips: Mapping[int, Grip]


class Stage(Board):
    def __init__(self, controller: LearnController) -> None:
        super().__init__("The step's picture. Tab picks a handle, and the arrows move it.")
        self._controller = controller
        self._held: tuple[Knob, QPointF] | None = None
        self._chosen: int | None = None
        self._shown = controller.frame, controller.error
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        controller.changed.connect(self._show_what_is_new)
        controller.step_changed.connect(self._let_go)

    def knobs(self) -> list[Knob]:
        """Those that can be moved."""
        frames = (frame_chart(self, box, panel) for panel, box in self._panels() if isinstance(panel, Chart))
        return [knob for frame in frames for knob in self._knobs_of(frame) if knob.grips]

    def draw(self, painter: QPainter) -> None:
        if self._controller.frame is None and not self._controller.error:
            self.text(painter, QRectF(self.rect()), "Working it out…", self.theme.muted, size=style.BODY, align=CENTRE)
        knobs: list[Knob] = []
        for panel, box in self._panels():
            if isinstance(panel, Chart):
                frame = frame_chart(self, box, panel)
                draw_frame(self, painter, frame)
                draw_layers(self, painter, frame)
                knobs += self._knobs_of(frame)
            elif isinstance(panel, FaceMap):
                panels.draw_face_map(self, painter, box, panel)
            elif isinstance(panel, Strips):
                panels.draw_strips(self, painter, box, panel)
            elif isinstance(panel, Bars):
                panels.draw_bars(self, painter, box, panel)
            else:
                panels.draw_table(self, painter, box, panel)
        movable = [knob for knob in knobs if knob.grips]
        for knob in knobs:
            self._draw_knob(painter, knob, self.hasFocus() and knob in movable and movable.index(knob) == self._chosen)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if knob := self._knob_at(event.position()):
            self._controller.stop()
            self._held, self._chosen = (knob, knob.centre - event.position()), self.knobs().index(knob)
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is None:
            over = self._knob_at(event.position())
            self.setCursor(Qt.CursorShape.OpenHandCursor if over else Qt.CursorShape.ArrowCursor)
            return
        knob, offset = self._held
        place = knob.frame.to_data(event.position() + offset)
        self._controller.move(
            **{
                grip.control: self._slider(grip).nearest((place[axis] - grip.origin) / grip.scale)
                for axis, grip in knob.grips.items()
            }
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None
        self.unsetCursor()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        knobs = self.knobs()
        if event.key() not in ARROWS or not knobs:
            super().keyPressEvent(event)
            return
        self._chosen = min(self._chosen or 0, len(knobs) - 1)
        knob, (across, down) = knobs[self._chosen], ARROWS[event.key()]
        axis, direction = (0, across) if across else (1, -down)
        if grip := knob.grips.get(axis):
            shown = knob.frame.chart.y if axis else knob.frame.chart.x
            stops = 5 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            self._controller.nudge(
                self._slider(grip), direction * stops * (1 if (shown.high - shown.low) * grip.scale > 0 else -1)
            )
        self.update()

    def focusNextPrevChild(self, onwards: bool) -> bool:
        """Tab visits each handle before it leaves."""
        chosen = (-1 if self._chosen is None else self._chosen) + (1 if onwards else -1)
        self._chosen = chosen if 0 <= chosen < len(self.knobs()) else None
        self.update()
        return self._chosen is not None or super().focusNextPrevChild(onwards)

    def _show_what_is_new(self) -> None:
        """A moved control changes nothing here until its frame comes, and painting would hold that frame up."""
        frame, error = self._controller.frame, self._controller.error
        if frame is not self._shown[0] or error != self._shown[1]:
            self._shown = frame, error
            self.update()

    def _let_go(self) -> None:
        self._held = self._chosen = None

    def _slider(self, grip: Grip) -> Slider:
        slider = self._controller.step.demo.control(grip.control)
        assert isinstance(slider, Slider)
        return slider

    def _panels(self) -> Iterator[tuple[Panel, QRectF]]:
        if frame := self._controller.frame:
            margin = self.px(3)
            yield from self._placed(frame.outcome.picture, QRectF(self.rect()).adjusted(margin, 1, -margin, -1))

    def _placed(self, picture: Picture, box: QRectF) -> Iterator[tuple[Panel, QRectF]]:
        if not isinstance(picture, Row):
            yield picture, box
            return
        weights = picture.weights or [1] * len(picture.parts)
        if isinstance(picture, Column):
            boxes = [_flipped(each) for each in columns(_flipped(box), weights, self.px(_GAP / 2))]
        else:
            boxes = columns(box, weights, self.px(_GAP))
        for part, place in zip(picture.parts, boxes, strict=True):
            yield from self._placed(part, place)

    def _knobs_of(self, frame: ChartFrame) -> Iterator[Knob]:
        assert self._controller.frame
        values, hidden = self._controller.frame.values, self._controller.step.hidden
        for handle in frame.chart.layers:
            if isinstance(handle, Handle):
                sides = dict(enumerate((handle.x, handle.y)))
                grips = {
                    axis: side for axis, side in sides.items() if isinstance(side, Grip) and side.control not in hidden
                }
                centre, plot = frame.point(*(_coordinate(side, values) for side in sides.values())), frame.plot
                # A handle beyond the chart's edge waits there, to be fetched back.
                x, y = min(max(centre.x(), plot.left()), plot.right()), min(max(centre.y(), plot.top()), plot.bottom())
                yield Knob(handle, frame, QPointF(x, y), grips)

    def _knob_at(self, position: QPointF) -> Knob | None:
        near = [(QLineF(knob.centre, position).length(), knob) for knob in self.knobs()]
        # Of two knobs in one place, the one drawn on top.
        distance, knob = min(reversed(near), key=lambda each: each[0], default=(0, None))
        return knob if distance <= self.px(_REACH) else None

    def _draw_knob(self, painter: QPainter, knob: Knob, is_chosen: bool) -> None:
        colour, radius = self.colour(knob.handle.colour), self.px(_KNOB if knob.grips else _KNOB / 2)
        if knob.grips:
            painter.setPen(self.pen(self.theme.text, 1.3) if is_chosen else Qt.PenStyle.NoPen)
            painter.setBrush(style.tinted(colour, 0.22))
            painter.drawEllipse(knob.centre, 1.65 * radius, 1.65 * radius)
        painter.setPen(self.pen(self.theme.card, 1.5))
        painter.setBrush(QColor(colour))
        painter.drawEllipse(knob.centre, radius, radius)
        if knob.handle.text:
            has_room = knob.centre.y() - knob.frame.plot.top() > self.px(26)
            note = Note((0, 0), knob.handle.text, knob.handle.colour, "above" if has_room else "below")
            draw_note(self, painter, knob.frame.plot, knob.centre, note, gap=1.7 * _KNOB)


def _coordinate(side: Grip | float, values: Mapping[str, Value]) -> float:
    return side.origin + side.scale * float(values[side.control]) if isinstance(side, Grip) else side


def _flipped(box: QRectF) -> QRectF:
    return QRectF(box.y(), box.x(), box.height(), box.width())
