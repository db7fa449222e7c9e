"""The painted panels' base, and the two title lines of a card."""

from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QColor, QHelpEvent, QPainter
from PySide6.QtWidgets import QSizePolicy

from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.pages.study.results.state import Point, ResultsState
from faceviz.gui.widgets.canvas import CENTRE, Canvas, split_top
from faceviz.gui.widgets.controls import show_tip


class ResultsPanel(Canvas):
    def __init__(self, state: ResultsState, description: str) -> None:
        super().__init__(description)
        self.state = state
        state.changed.connect(self.update)

    def draw_point(self, painter: QPainter, point: Point) -> None:
        raise NotImplementedError

    def tip_at(self, position: QPointF, point: Point) -> str:
        return ""

    def draw(self, painter: QPainter) -> None:
        if self.state.point:
            self.draw_point(painter, self.state.point)
        else:
            draw_vacancy(self, painter, "")

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.state.point:
            show_tip(self, event, self.tip_at(QPointF(event.pos()), self.state.point))
            return True
        return super().event(event)


class Heading(Canvas):
    def __init__(self) -> None:
        super().__init__("")
        self.title = self.detail = ""
        self.set_theme(self.theme)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        fix_height(self, self.px(32))

    def show_words(self, title: str, detail: str) -> None:
        self.title, self.detail = title, detail
        self.setAccessibleName(f"{title}. {detail}")
        self.update()

    def draw(self, painter: QPainter) -> None:
        first, second = split_top(QRectF(self.rect()), self.px(17))
        self.text(painter, first, self.title, size=style.BODY, bold=True)
        self.text(painter, second, self.detail, self.theme.muted)


def fix_height(canvas: Canvas, height: float) -> None:
    """A layout that is told to ignore a widget's size would lay the next one over it."""
    canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    canvas.setFixedHeight(round(height))


def draw_vacancy(canvas: Canvas, painter: QPainter, words: str) -> None:
    box = QRectF(canvas.rect())
    painter.fillRect(box, QColor(canvas.theme.well))
    canvas.text(painter, box.adjusted(10, 0, -10, 0), words, canvas.theme.muted, align=CENTRE, wrap=True)
