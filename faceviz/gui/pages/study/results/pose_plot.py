"""EER against yaw for every method; with one pose or none, a dot plot of the methods."""

import itertools
import math
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPolygonF

from faceviz.figures.theme import mark_of
from faceviz.gui import style
from faceviz.gui.pages.study.results import words
from faceviz.gui.pages.study.results.axes import Axes, Axis, axes_in, draw_axes, percent_axis, text_width
from faceviz.gui.pages.study.results.panel import ResultsPanel
from faceviz.gui.pages.study.results.state import Point, ResultsState
from faceviz.gui.widgets.canvas import ARROWS, CENTRE, RIGHT
from faceviz.gui.widgets.markers import draw_marker
from faceviz.workflows.wording import degrees

if TYPE_CHECKING:
    from faceviz.workflows.study.summary import Row

_REACH = 22


def is_dot_plot(point: Point) -> bool:
    return len(point.summary.yaws) < 2


class PosePlot(ResultsPanel):
    def __init__(self, state: ResultsState) -> None:
        super().__init__(state, "Equal error rates")
        self._hovered: Row | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)

    def axes(self, point: Point) -> Axes:
        rows, box = self.state.measured(shown_only=True), QRectF(self.rect())
        highest = max(row.high or row.eer or 0.0 for row in rows)
        if is_dot_plot(point):
            names = max(text_width(self, self.state.name(row.method), bold=True) for row in rows)
            box.adjust(min(names + self.px(8), 0.42 * box.width()), 0, -self.px(34), 0)
            return axes_in(self, box, percent_axis(highest, "equal error rate"), Axis(0.5 - len(rows), 0.5))
        yaws = [yaw or 0.0 for yaw in point.summary.yaws]
        margin = 0.35 * (yaws[-1] - yaws[0]) / (len(yaws) - 1)
        ticks = [(yaw, degrees(yaw)) for yaw in yaws]
        return axes_in(
            self, box, Axis(yaws[0] - margin, yaws[-1] + margin, ticks, "probe's yaw"), percent_axis(highest)
        )

    def places(self, point: Point) -> "dict[Row, QPointF]":
        """Methods stand side by side at a pose, so that their intervals do not hide each other."""
        axes, rows = self.axes(point), self.state.measured(shown_only=True)
        if is_dot_plot(point):
            return {row: axes.point(row.eer or 0.0, -index) for index, row in enumerate(rows)}
        methods = list(dict.fromkeys(row.method for row in rows))
        spacing = min(b - a for a, b in itertools.pairwise(axes.x_of(yaw) for yaw, _ in axes.x.ticks))
        step = min(self.px(5), 0.5 * spacing / len(methods))
        shifts = {key: QPointF(step * (index - (len(methods) - 1) / 2), 0) for index, key in enumerate(methods)}
        return {row: axes.point(row.yaw or 0.0, row.eer or 0.0) + shifts[row.method] for row in rows}

    def draw_point(self, painter: QPainter, point: Point) -> None:
        axes, places = self.axes(point), self.places(point)
        chosen = places[point.row]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(self.theme.well))
        painter.drawRoundedRect(self._band(axes, point, places), 6, 6)
        draw_axes(self, painter, axes, upright_grid=is_dot_plot(point))
        if is_dot_plot(point):
            self._draw_dots(painter, point, axes, places)
        else:
            self._draw_curves(painter, point, axes, places)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if self._hovered in places:
            painter.setPen(self.pen(self.theme.muted))
            painter.drawEllipse(places[self._hovered], self.px(8), self.px(8))
        painter.setPen(self.pen(self.theme.accent if self.hasFocus() else self.theme.text, 1.6))
        painter.drawEllipse(chosen, self.px(9), self.px(9))

    def tip_at(self, position: QPointF, point: Point) -> str:
        row = self._row_at(position)
        if row:
            return words.point_tip(self.state, row)
        return "\n".join(filter(None, [point.evaluation.protocol, *point.summary.notes]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if row := self._row_at(event.position()):
            self.state.select(row.method, row.yaw)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hovered = self._row_at(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if self._hovered else Qt.CursorShape.ArrowCursor)
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.state.point is None or event.key() not in ARROWS:
            super().keyPressEvent(event)
            return
        right, down = ARROWS[event.key()]
        if right:
            self.state.step_pose(right)
        else:
            self.state.step_method(-down)

    def _row_at(self, position: QPointF) -> "Row | None":
        point = self.state.point
        if point is None:
            return None
        across = 0 if is_dot_plot(point) else 1
        away = {
            row: math.hypot(across * (place.x() - position.x()), place.y() - position.y())
            for row, place in self.places(point).items()
        }
        nearest = min(away, key=away.__getitem__)
        return nearest if away[nearest] <= self.px(_REACH) else None

    def _band(self, axes: Axes, point: Point, places: "dict[Row, QPointF]") -> QRectF:
        """Behind the selected pose, or the selected method's line of a dot plot."""
        if is_dot_plot(point):
            height = min(axes.box.height() / len(places), self.px(30))
            return QRectF(0, places[point.row].y() - height / 2, self.width(), height)
        xs = [place.x() for row, place in places.items() if row.yaw == point.row.yaw]
        return QRectF(QPointF(min(xs) - self.px(8), axes.box.top()), QPointF(max(xs) + self.px(8), axes.box.bottom()))

    def _draw_dots(self, painter: QPainter, point: Point, axes: Axes, places: "dict[Row, QPointF]") -> None:
        for row, place in places.items():
            mark, chosen = mark_of(self.theme, row.method, point.summary.methods), row is point.row
            line = QRectF(self.px(4), place.y() - self.px(8), self.width() - self.px(8), self.px(16))
            name = line.adjusted(0, 0, axes.box.left() - self.px(8) - line.right(), 0)
            self.text(painter, name, self.state.name(row.method), bold=chosen)
            self.text(painter, line, words.percent(row.eer), bold=chosen, align=RIGHT)
            if row.low is not None and row.high is not None:
                painter.setPen(self.pen(mark.colour, 2, mark.is_oracle))
                painter.drawLine(QPointF(axes.x_of(row.low), place.y()), QPointF(axes.x_of(row.high), place.y()))
            draw_marker(self, painter, mark, place, 5)

    def _draw_curves(self, painter: QPainter, point: Point, axes: Axes, places: "dict[Row, QPointF]") -> None:
        summary = point.summary
        for yaw in set(summary.yaws) - {row.yaw for row in self.state.measured() if not row.is_thin}:
            lack = "too few trials" if any(row.yaw == yaw for row in self.state.measured()) else "no trials"
            painter.save()
            painter.translate(axes.x_of(yaw or 0.0), axes.box.center().y())
            painter.rotate(-90)
            self.text(painter, QRectF(-100, -20, 200, 40), lack, self.theme.muted, size=10, align=CENTRE)
            painter.restore()
        # The selected method is drawn last, on top.
        for method in sorted(dict.fromkeys(row.method for row in places), key=point.row.method.__eq__):
            mark, chosen = mark_of(self.theme, method, summary.methods), method == point.row.method
            rows = [summary.row(method, yaw) for yaw in summary.yaws]
            for row in rows:
                if row.low is not None and row.high is not None:
                    x = places[row].x()
                    painter.setPen(self.pen(style.tinted(mark.colour, 0.9 if chosen else 0.4), 1.6 if chosen else 1.2))
                    painter.drawLine(QPointF(x, axes.y_of(row.low)), QPointF(x, axes.y_of(row.high)))
            painter.setPen(self.pen(mark.colour, 2.4 if chosen else 1.2, mark.is_oracle))
            for is_gap, run in itertools.groupby((row for row in rows if not row.is_thin), key=lambda row: row.is_gap):
                if not is_gap:
                    painter.drawPolyline(QPolygonF([places[row] for row in run]))
            for row in rows:
                if not row.is_gap:
                    painter.setOpacity(0.35 if row.is_thin else 1)
                    draw_marker(self, painter, mark, places[row], 4.6 if chosen else 3.6)
            painter.setOpacity(1)
