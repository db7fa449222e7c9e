"""A chart whose handles are knobs to drag."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from faceviz.figures.charts.chart import Axis, Chart, Dots, Note, Place
from faceviz.gui.charts.view import ChartView, Pointer
from faceviz.gui.pages.learn.controller import LearnController
from faceviz.learn.demo import Slider
from faceviz.learn.pictures import Grip, Handle

_RADIUS, _HALO = 6.5, 10.7
_RING = Dots((), "text", radius=_HALO, hollow=True)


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
