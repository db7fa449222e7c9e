"""A step's picture: a view for each of its charts and tables, and the keyboard's way to their knobs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent

from faceviz.figures.charts.chart import Axis, Chart, Dots, Note, Place
from faceviz.figures.pair.score_curves import STRIP_KEY
from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.charts.legend import legend_rows
from faceviz.gui.charts.view import ChartView, Pointer
from faceviz.gui.pages.learn.controller import LearnController
from faceviz.gui.pages.learn.flight import Flight
from faceviz.gui.widgets.canvas import ARROWS, CENTRE, LEFT, RIGHT, Canvas, columns, rows, split_top
from faceviz.learn.demo import Slider
from faceviz.learn.pictures import Grip, Handle, Table
from faceviz.learn.placement import Box, Ruler, placed

_RADIUS, _HALO = 6.5, 10.7
_RING = Dots((), "text", radius=_HALO, hollow=True)
_TALLEST_ROW, _MATRIX_ROW, _GAP = 26, 19, 8
View = TypeVar("View", bound=Canvas)


@dataclass(frozen=True, eq=False)
class Knob:
    """A handle where it now stands. `grips` are by axis, 0 or 1, and only those that the lesson lets move."""

    handle: Handle
    view: "KnobView"
    place: Place
    grips: Mapping[int, Grip]

    @property
    def centre(self) -> QPointF:
        """The knob's centre, in its view's pixels."""
        return self.view.to_widget(*self.place)


class KnobView(ChartView):
    """A chart's view, with the `knobs` that can be moved."""

    grabbed = Signal(object)
    drag_start = 0.0

    def __init__(self, controller: LearnController) -> None:
        super().__init__("A part of the step's picture")
        self._controller = controller
        self.knobs: list[Knob] = []
        self._dots = Dots(())
        self._held: tuple[Knob, QPointF] | None = None

    def show_with_knobs(self, chart: Chart) -> None:
        knobs = [self._knob(layer, chart) for layer in chart.layers if isinstance(layer, Handle)]
        layers = [layer for layer in chart.layers if not isinstance(layer, Handle)]
        self.knobs = [knob for knob in knobs if knob.grips]
        self._dots = _dots(self.knobs, _RADIUS)
        if knobs:
            fixed = [_dots([knob], _RADIUS / 2) for knob in knobs if not knob.grips]
            halos = replace(self._dots, radius=_HALO, opacity=0.22, edge="")
            labels = [_label(knob, chart.y) for knob in knobs if knob.handle.text]
            layers += [*fixed, halos, self._dots, *labels, _RING]
        self.show_chart(replace(chart, layers=layers))

    def ring(self, knob: Knob | None) -> None:
        """Mark the knob that the arrows move, if it is one of this view's."""
        if self.chart and self.knobs:
            ring = replace(_RING, places=[knob.place]) if knob in self.knobs else _RING
            self.show_chart(replace(self.chart, layers=[*self.chart.layers[:-1], ring]))

    def nudge(self, knob: Knob, axis: int, stops: int) -> None:
        """Move a knob along an axis. Positive `stops` go right or up on the screen."""
        if self.chart and (grip := knob.grips.get(axis)):
            shown = self.chart.y if axis else self.chart.x
            self._controller.nudge(self._slider(grip), stops if (shown.high - shown.low) * grip.scale > 0 else -stops)

    def on_hover(self, pointer: Pointer | None) -> None:
        is_over = pointer and self._knob_at(pointer)
        self.setCursor(Qt.CursorShape.OpenHandCursor if is_over else Qt.CursorShape.ArrowCursor)

    def on_press(self, pointer: Pointer) -> None:
        if knob := self._knob_at(pointer):
            self._held = knob, knob.centre - pointer.position
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self._controller.stop()
            self.grabbed.emit(knob)

    def on_drag(self, start: Pointer, pointer: Pointer) -> None:
        if self._held:
            knob, offset = self._held
            to = self.pointer_at(pointer.position + offset)
            values = {
                grip.control: self._slider(grip).nearest(((to.x, to.y)[axis] - grip.origin) / grip.scale)
                for axis, grip in knob.grips.items()
            }
            self._controller.move(**values)

    def on_release(self) -> None:
        self._held = None
        self.unsetCursor()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """A knob that is grabbed twice in quick succession does not enlarge the card."""
        if self._knob_at(self.pointer_at(event.position())):
            self.mousePressEvent(event)
        else:
            super().mouseDoubleClickEvent(event)

    def _knob(self, handle: Handle, chart: Chart) -> Knob:
        sides, hidden = (handle.x, handle.y), self._controller.step.hidden
        grips = {axis: side for axis, side in enumerate(sides) if isinstance(side, Grip) and side.control not in hidden}
        place = self._coordinate(handle.x, chart.x, self.width()), self._coordinate(handle.y, chart.y, self.height())
        return Knob(handle, self, place, grips)

    def _coordinate(self, side: Grip | float, axis: Axis, pixels: int) -> float:
        """A handle's coordinate. One beyond the chart's edge waits just inside it, to be fetched back."""
        assert self._controller.frame
        if isinstance(side, Grip):
            side = side.at(self._controller.frame.values)
        low, high = sorted((axis.low, axis.high))
        inset = (high - low) * self.px(_RADIUS) / max(pixels, 1)
        return min(max(side, low + inset), high - inset)

    def _knob_at(self, pointer: Pointer) -> Knob | None:
        found = self.dot_at(pointer, self._dots, reach=_HALO)
        return self.knobs[found[1]] if found else None

    def _slider(self, grip: Grip) -> Slider:
        slider = self._controller.step.demo.control(grip.control)
        assert isinstance(slider, Slider)
        return slider


def _dots(knobs: list[Knob], radius: float) -> Dots:
    return Dots([knob.place for knob in knobs], [knob.handle.colour for knob in knobs], radius=radius, edge="card")


def _label(knob: Knob, heights: Axis) -> Note:
    has_room_above = (knob.place[1] - heights.low) / (heights.high - heights.low) < 0.85
    return Note(knob.place, knob.handle.text, knob.handle.colour, "above" if has_room_above else "below", gap=_HALO)


class TableView(Canvas):
    fills_card = True

    def __init__(self) -> None:
        super().__init__("A table in the step's picture")
        self._table = Table("", [[""]])

    def show_table(self, table: Table) -> None:
        self._table = table
        self.update()

    def draw(self, painter: QPainter) -> None:
        table, above = self._table, (self.line_height + self.px(5)) * bool(self._table.title)
        cells = [[(cell, "") if isinstance(cell, str) else cell for cell in row] for row in table.rows]
        height = above + len(cells) * self.px(_MATRIX_ROW if table.matrix else _TALLEST_ROW)
        title, room = split_top(QRectF(*Box(0, 0, self.width(), self.height()).middle(height)), above)
        self.text(painter, title, table.title, size=style.BODY, bold=True, align=CENTRE)
        (self._draw_matrix if table.matrix else self._draw_rows)(painter, room, cells)

    def _draw_rows(self, painter: QPainter, room: QRectF, cells: list[list[tuple[str, str]]]) -> None:
        widths = [
            max(self.width_of(text, style.BODY, True) for text, _ in column) for column in zip(*cells, strict=True)
        ]
        room = _narrowed(room, sum(widths) + 3 * self.px(_GAP) * len(widths))
        for number, (row, texts) in enumerate(zip(rows(room, len(cells)), cells, strict=True)):
            is_heading = number == 0
            for column, (box, (text, name)) in enumerate(zip(columns(row, widths, self.px(_GAP)), texts, strict=True)):
                colour = self.theme.colour(name or ("muted" if is_heading else "text"))
                bold = column > 0 and not is_heading
                self.text(painter, box, text, colour, size=style.BODY, bold=bold, align=RIGHT if column else LEFT)
            if number < len(cells) - 1:
                painter.setPen(self.pen(self.theme.line, 1 if is_heading else 0.5))
                painter.drawLine(row.bottomLeft(), row.bottomRight())

    def _draw_matrix(self, painter: QPainter, room: QRectF, cells: list[list[tuple[str, str]]]) -> None:
        # Wide enough for a minus sign, so that the brackets stand still.
        texts = ["−0.00", *(text for row in cells for text, _ in row)]
        count, foot = len(cells[0]), self.px(_GAP / 2)
        room = _narrowed(room, count * (max(self.width_of(text, style.BODY, True) for text in texts) + 3 * foot))
        for row, its_cells in zip(rows(room.adjusted(foot, 0, -foot, 0), len(cells)), cells, strict=True):
            for box, (text, name) in zip(columns(row, [1] * count, foot), its_cells, strict=True):
                self.text(
                    painter, box, text, self.theme.colour(name or "text"), size=style.BODY, bold=True, align=CENTRE
                )
        painter.setPen(self.pen(self.theme.text, 1.3))
        top, bottom = room.top(), room.bottom() - 1
        for x, tip in ((room.left() + 1, room.left() + foot), (room.right() - 1, room.right() - foot)):
            painter.drawPolyline([QPointF(tip, top), QPointF(x, top), QPointF(x, bottom), QPointF(tip, bottom)])


def _narrowed(box: QRectF, width: float) -> QRectF:
    spare = max(box.width() - width, 0) / 2
    return box.adjusted(spare, 0, -spare, 0)


class Stage(Canvas):
    """The picture's views, which are made as needed and then kept from frame to frame and from step to step."""

    fills_card = True

    def __init__(self, controller: LearnController) -> None:
        super().__init__("The step's picture. Tab picks a handle, and the arrows move it.")
        self._controller = controller
        self.views: list[KnobView] = []
        self._table_views: list[TableView] = []
        self._chosen: int | None = None
        self._is_empty = True
        self._scene: object = None
        self.flight = Flight(self)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        controller.frame_changed.connect(self._show_picture)
        controller.step_changed.connect(self._let_go)

    def knobs(self) -> list[Knob]:
        """The knobs that can be moved."""
        return [knob for view in self.views for knob in view.knobs]

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        for view in (*self.views, *self._table_views, self.flight):
            view.set_theme(theme)
        self._show_picture()

    def draw(self, painter: QPainter) -> None:
        if self._controller.frame is None and not self._controller.error:
            self.text(painter, QRectF(self.rect()), "Working it out…", self.theme.muted, size=style.BODY, align=CENTRE)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_picture()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        knobs = self.knobs()
        if event.key() not in ARROWS or not knobs:
            super().keyPressEvent(event)
            return
        knob, (across, down) = knobs[min(self._chosen or 0, len(knobs) - 1)], ARROWS[event.key()]
        stops = 5 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
        self._choose(knob)
        knob.view.nudge(knob, 0 if across else 1, stops * (across or -down))

    def focusNextPrevChild(self, onwards: bool) -> bool:
        """Tab visits each handle before it leaves."""
        chosen = (-1 if self._chosen is None else self._chosen) + (1 if onwards else -1)
        self._chosen = chosen if 0 <= chosen < len(self.knobs()) else None
        self._ring_chosen()
        return self._chosen is not None or super().focusNextPrevChild(onwards)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._ring_chosen()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._ring_chosen()

    def _show_picture(self) -> None:
        frame, room = self._controller.frame, Box(self.px(3), 1, self.width() - self.px(6), self.height() - 2)
        if (scene := self._present_scene()) != self._scene:
            self._scene = scene
            self.flight.depart(self.views)
        ruler = Ruler(self.theme, self.px(1), self.line_height, lambda width: len(legend_rows(self, STRIP_KEY, width)))
        parts = [(part, QRectF(*box)) for part, box in placed(ruler, frame.outcome.picture, room)] if frame else []
        charts = [(part, box) for part, box in parts if isinstance(part, Chart)]
        tables = [(part, box) for part, box in parts if isinstance(part, Table)]
        self._arrange(self.views, self._new_chart_view, [box for _, box in charts])
        self._arrange(self._table_views, TableView, [box for _, box in tables])
        for view, (chart, _) in zip(self.views, charts, strict=False):
            view.show_with_knobs(chart)
        for table_view, (table, _) in zip(self._table_views, tables, strict=False):
            table_view.show_table(table)
        self._ring_chosen()
        if frame:
            self.flight.arrive(self.views)
        elif self._controller.error or not self._controller.step.demo.shows_open_pair:
            self.flight.finish()
        if self._is_empty or not parts:
            self.update()
        self._is_empty = not parts

    def _present_scene(self) -> object:
        """What patches fly between: the steps, and a step's choices. A slider moves them itself."""
        controller = self._controller
        values = controller.frame.values if controller.frame else controller.values
        return controller.step, [value for value in values.values() if isinstance(value, str)]

    def _arrange(self, views: list[View], make: Callable[[], View], boxes: list[QRectF]) -> None:
        """Put a view in each box, and drop the rest."""
        while len(views) < len(boxes):
            views.append(make())
            views[-1].setParent(self)
            views[-1].set_theme(self.theme)
        while len(views) > len(boxes):
            views[-1].hide()
            views.pop().deleteLater()
        for view, box in zip(views, boxes, strict=True):
            view.setGeometry(box.toRect())
            view.show()

    def _new_chart_view(self) -> KnobView:
        view = KnobView(self._controller)
        view.grabbed.connect(self._choose)
        return view

    def _choose(self, knob: Knob) -> None:
        self._chosen = self.knobs().index(knob)
        self._ring_chosen()

    def _ring_chosen(self) -> None:
        chosen = next((knob for at, knob in enumerate(self.knobs()) if at == self._chosen and self.hasFocus()), None)
        for view in self.views:
            view.ring(chosen)

    def _let_go(self) -> None:
        self._chosen = None
        for view in self.views:
            view.on_release()
