"""A step's picture: a view for each of its charts and tables, and the keyboard's way to their knobs."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QResizeEvent

from faceviz.figures.charts.chart import Chart
from faceviz.figures.pair.score_curves import STRIP_KEY
from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.charts.legend import legend_rows
from faceviz.gui.pages.learn.controller import LearnController
from faceviz.gui.pages.learn.knobs import Knob, KnobView
from faceviz.gui.widgets.canvas import ARROWS, CENTRE, LEFT, RIGHT, Canvas, columns, rows, split_top
from faceviz.learn.pictures import Table
from faceviz.learn.placement import Box, Ruler, placed

_TALLEST_ROW, _MATRIX_ROW, _GAP = 26, 19, 8
View = TypeVar("View", bound=Canvas)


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
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        controller.frame_changed.connect(self._show_picture)
        controller.step_changed.connect(self._let_go)

    def knobs(self) -> list[Knob]:
        """The knobs that can be moved."""
        return [knob for view in self.views for knob in view.knobs]

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        for view in (*self.views, *self._table_views):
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
        if self._is_empty or not parts:
            self.update()
        self._is_empty = not parts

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
