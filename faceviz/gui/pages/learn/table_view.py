"""A demo's table, or its matrix in brackets."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from faceviz.gui import style
from faceviz.gui.widgets.canvas import CENTRE, LEFT, RIGHT, Canvas, columns, rows, split_top
from faceviz.learn.pictures import Table
from faceviz.learn.placement import Box

_TALLEST_ROW, _MATRIX_ROW, _GAP = 26, 19, 8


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
