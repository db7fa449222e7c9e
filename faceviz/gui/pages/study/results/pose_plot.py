"""EER against yaw for every method, and its legend. With one pose or none, a dot plot of the methods."""

import functools
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent

from faceviz.figures.charts.chart import Axis, Boxes, Chart, Dots, Layer, Line, Note, Place
from faceviz.figures.report.tables import yaw_name
from faceviz.figures.theme import Mark, Theme, mark_of
from faceviz.gui.charts.legend import draw_key
from faceviz.gui.charts.view import Pointer
from faceviz.gui.pages.study.results import words
from faceviz.gui.pages.study.results.panel import ResultsPanel, ResultsPlot, percent_axis
from faceviz.gui.pages.study.results.state import Point, ResultsState
from faceviz.gui.widgets.canvas import ARROWS

if TYPE_CHECKING:
    from faceviz.workflows.study.analyse.summary import Measures

_REACH, _SIDE_STEP = 18, 5.5  # In pixels.
_BAND = 0.08  # The opacity of the band behind the selection.
_NOWHERE = np.nan, np.nan
_LINE_HEIGHT, _SAMPLE_WIDTH, _GAP = 17, 24, 8


def is_dot_plot(point: Point) -> bool:
    return len(point.summary.yaws) < 2


@functools.lru_cache(maxsize=4)
def _ring(place: Place, colour: str, radius: float) -> Dots:
    """The same ring is the same layer, so a drag of the threshold does not repaint this plot."""
    return Dots([place], colour, radius=radius, hollow=True)


class PosePlot(ResultsPlot):
    """`places` says where each shown row's marker stands, in the chart's units."""

    def __init__(self, state: ResultsState) -> None:
        super().__init__(state, "Equal error rates")
        self.places: dict[Measures, Place] = {}
        self._hovered: Measures | None = None
        self._markers: dict[Dots, list[Measures]] = {}

    def backdrop_of(self, point: Point) -> Chart:
        rows, self._markers = self.state.measured(shown_only=True), {}
        highest = 1.03 * max(row.high or row.eer or 0.0 for row in rows)
        return (self._dot_plot if is_dot_plot(point) else self._curves)(point, rows, highest)

    def marks_of(self, point: Point, backdrop: Chart) -> list[Layer]:
        hovered = self.places.get(self._hovered, _NOWHERE) if self._hovered else _NOWHERE
        return [_ring(hovered, "muted", 8), _ring(self.places[point.row], self.cursor_colour, 9)]

    def tip_at(self, pointer: Pointer) -> str:
        if row := self._row_at(pointer):
            return words.point_tip(self.state, row)
        point = self.state.point
        return "\n".join(filter(None, [point.evaluation.protocol, *point.summary.notes])) if point else ""

    def on_press(self, pointer: Pointer) -> None:
        if row := self._row_at(pointer):
            self.state.select(row.method, row.yaw)

    def on_hover(self, pointer: Pointer | None) -> None:
        if (row := self._row_at(pointer) if pointer else None) is not self._hovered:
            self._hovered = row
            self.setCursor(Qt.CursorShape.PointingHandCursor if row else Qt.CursorShape.ArrowCursor)
            self.refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        right, down = ARROWS.get(event.key(), (0, 0))
        if right:
            self.state.step_pose(right)
        elif down:
            self.state.step_method(-down)
        else:
            super().keyPressEvent(event)

    def _row_at(self, pointer: Pointer) -> "Measures | None":
        if self.state.point and is_dot_plot(self.state.point):
            return next((row for row, (_, line) in self.places.items() if line == round(pointer.y)), None)
        found = self.dot_at(pointer, *self._markers, reach=_REACH)
        return self._markers[found[0]][found[1]] if found else None

    def _dot_plot(self, point: Point, rows: "list[Measures]", highest: float) -> Chart:
        self.places = {row: (row.eer or 0.0, -line) for line, row in enumerate(rows)}
        across, chosen = percent_axis(1.3 * highest, "equal error rate"), self.places[point.row][1]
        half = min(0.5, self.px(16) * len(rows) / max(self.height(), 1))
        layers: list[Layer] = [Boxes(across.low, across.high, chosen - half, chosen + half, "muted", opacity=_BAND)]
        for row, (rate, line) in self.places.items():
            mark, value = mark_of(self.theme, row.method, point.summary.methods), words.percent(row.eer)
            layers += [
                Line(np.array([row.low, row.high], float), line, mark.colour, dashed=mark.is_oracle),
                self._dots([row], mark, 5),
                Note((row.high or rate, line), value, side="right", bold=row is point.row, gap=9, fill=""),
            ]
        names = [(line, self._short_name(row.method)) for row, (_, line) in self.places.items()]
        return Chart("", across, Axis(0.5 - len(rows), 0.5, ticks=names), layers)

    def _short_name(self, method: str) -> str:
        room = round(0.45 * self.width())
        return self.fontMetrics().elidedText(self.state.name(method), Qt.TextElideMode.ElideMiddle, room)

    def _curves(self, point: Point, rows: "list[Measures]", highest: float) -> Chart:
        """Each pose at which a shown method has a rate gets a column, and all are equally wide."""
        yaws = [yaw for yaw in point.summary.yaws if any(row.yaw == yaw for row in rows)]
        names = [(column, yaw_name(yaw, point.summary.either_side)) for column, yaw in enumerate(yaws)]
        across, up = Axis(-0.5, len(yaws) - 0.5, "probe yaw", names), percent_axis(highest)
        # Methods stand side by side at a pose, so that their intervals do not hide each other.
        methods = list(dict.fromkeys(row.method for row in rows))
        step = min(self.px(_SIDE_STEP) * len(yaws) / max(self.width(), 1), 0.5 / len(methods))
        shifts = {method: step * (index - (len(methods) - 1) / 2) for index, method in enumerate(methods)}
        self.places = {row: (yaws.index(row.yaw) + shifts[row.method], row.eer or 0.0) for row in rows}

        chosen, half = yaws.index(point.row.yaw), step * (len(methods) / 2 + 1)
        layers: list[Layer] = [Boxes(chosen - half, chosen + half, up.low, up.high, "muted", opacity=_BAND)]
        for column, yaw in enumerate(yaws):
            if all(row.is_thin for row in rows if row.yaw == yaw):
                middle = column, up.high / 2
                layers.append(Note(middle, "too few trials", "muted", "on", bold=False, fill="", upright=True))
        # The selected method is drawn last, on top.
        for method in sorted(methods, key=point.row.method.__eq__):
            layers += self._curve(point, method, yaws)
        return Chart("", across, up, layers)

    def _curve(self, point: Point, method: str, yaws: list[float | None]) -> list[Layer]:
        """A pose with no trials breaks the line, and one with too few stands faintly beside it."""
        mark, chosen = mark_of(self.theme, method, point.summary.methods), method == point.row.method
        rows = [point.summary.row(method, yaw) for yaw in yaws]
        shown = [row for row in rows if not row.is_gap]
        path = np.reshape([self.places.get(row, _NOWHERE) for row in rows if not row.is_thin], (-1, 2))
        bar_x = np.repeat([self.places[row][0] for row in shown], 3)
        bar_y = np.array([(row.low, row.high, None) for row in shown], float).ravel()
        width, radius, opacity = (2.4, 4.8, 0.9) if chosen else (1.2, 3.8, 0.4)
        return [
            Line(bar_x, bar_y, mark.colour, width=min(width, 1.6), opacity=opacity),
            Line(path[:, 0], path[:, 1], mark.colour, width=width, dashed=mark.is_oracle),
            self._dots([row for row in shown if row.is_thin], mark, radius, 0.35),
            self._dots([row for row in shown if not row.is_thin], mark, radius),
        ]

    def _dots(self, rows: "list[Measures]", mark: Mark, radius: float, opacity: float = 1) -> Dots:
        places, radius = [self.places[row] for row in rows], radius - 0.7 * mark.hollow
        dots = Dots(places, mark.colour, "", radius, opacity, mark.marker, mark.hollow, edge="card")
        self._markers[dots] = rows
        return dots


class Legend(ResultsPanel):
    def __init__(self, state: ResultsState) -> None:
        super().__init__(state, "Legend")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        state.changed.connect(self._fit)

    def boxes(self) -> dict[str, QRectF]:
        boxes: dict[str, QRectF] = {}
        x = y = 0.0
        for method in dict.fromkeys(row.method for row in self.state.measured()):
            width = self.width_of(self.state.name(method)) + self.px(_SAMPLE_WIDTH + _GAP)
            if x and x + width > self.width() + self.px(_GAP):
                x, y = 0, y + self.px(_LINE_HEIGHT)
            boxes[method] = QRectF(x, y, min(width, self.width() - x), self.px(_LINE_HEIGHT))
            x += width
        return boxes

    def draw_point(self, painter: QPainter, point: Point) -> None:
        for method, box in self.boxes().items():
            mark = mark_of(self.theme, method, point.summary.methods)
            painter.setOpacity(0.3 if method in self.state.hidden else 1)
            middle, reach = QPointF(box.left() + self.px(11), box.center().y()), QPointF(self.px(6), 0)
            for side in (middle - reach, middle + reach):
                draw_key(self, painter, side, Line((), (), mark.colour, width=1.2, dashed=mark.is_oracle))
            draw_key(self, painter, middle, Dots((), "card", marker=mark.marker))  # The line stops at a hollow one.
            draw_key(self, painter, middle, Dots((), mark.colour, marker=mark.marker, hollow=mark.hollow))
            self.text(painter, box.adjusted(self.px(_SAMPLE_WIDTH), 0, 0, 0), self.state.name(method))

    def tip_at(self, position: QPointF, point: Point) -> str:
        method = self._method_at(position)
        verb = "show" if method in self.state.hidden else "hide"
        return f"Click to {verb} {self.state.name(method)}" if method else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if method := self._method_at(event.position()):
            self.state.toggle_method(method)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _method_at(self, position: QPointF) -> str | None:
        return next((method for method, box in self.boxes().items() if box.contains(position)), None)

    def _fit(self) -> None:
        boxes = list(self.boxes().values())
        self.fix_height(boxes[-1].bottom() if len(boxes) > 1 else 0)
