"""A page's answer: one line, and a note under it."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from faceviz.gui import style
from faceviz.gui.widgets.canvas import Canvas, split_top


def draw_headline(canvas: Canvas, painter: QPainter, headline: str, note: str) -> None:
    first, second = split_top(QRectF(canvas.rect()).adjusted(2, 0, 0, 0), canvas.px(30))
    canvas.text(painter, first, headline, size=style.HEADLINE, bold=True)
    top_left = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop
    canvas.text(painter, second, note, canvas.theme.muted, size=style.BODY, align=top_left, wrap=True)
