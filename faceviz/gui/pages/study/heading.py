"""The two title lines of a card or a plot."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy

from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.widgets.canvas import Canvas, rows


class Heading(Canvas):
    def __init__(self, title: str = "", detail: str = "") -> None:
        super().__init__("")
        self.show_words(title, detail)
        self.set_theme(self.theme)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        fix_height(self, self.px(32))

    def show_words(self, title: str, detail: str) -> None:
        self.title, self.detail = title, detail
        self.setAccessibleName(f"{title}. {detail}")
        self.update()

    def draw(self, painter: QPainter) -> None:
        first, second = rows(QRectF(self.rect()), 2)
        self.text(painter, first, self.title, size=style.BODY, bold=True)
        self.text(painter, second, self.detail, self.theme.muted)


def fix_height(canvas: Canvas, height: float) -> None:
    """A layout that is told to ignore a widget's size would lay the next one over it."""
    canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    canvas.setFixedHeight(round(height))
