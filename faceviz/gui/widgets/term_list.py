"""The names and values of a waterfall's steps, beside its bars."""

import math

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from faceviz.figures.pair import waterfall
from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.widgets.canvas import RIGHT, Canvas, split_top

_INSET = 4


class TermList(Canvas):
    """Each term's name, value and meaning, level with its bar. In a low row the meaning is beside the name."""

    fills_card = True
    clicked = Signal(str)  # A step's key.

    def __init__(self) -> None:
        super().__init__("The terms")
        self.steps: list[waterfall.Step] = []
        self._name_width, self._chosen = 0.0, ""
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)

    def show_steps(self, steps: list[waterfall.Step], chosen: str = "") -> None:
        before, self.steps, self._chosen = self.steps, steps, chosen
        self.setAccessibleDescription(", ".join(f"{step.title} {step.amount}" for step in steps))
        if [(step.title, step.meaning) for step in steps] != [(step.title, step.meaning) for step in before]:
            self._fit()
        self.update()

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def draw(self, painter: QPainter) -> None:
        rest, (title, size) = QRectF(self.rect()), self._sizes
        line = 1.3 * self.theme.text_size(title)
        for step in self.steps:
            row, rest = split_top(rest, self._row_height / (waterfall.ROW if step is self.steps[-1] else 1))
            if step.key == self._chosen:
                painter.fillRect(row, style.tinted(self.theme.well))
            row.adjust(_INSET, 0, -_INSET, 0)
            first, second = row, row.adjusted(self._name_width, 0, 0, 0)
            if self._has_two_lines:
                has_third = bool(step.baseline) and self._row_height >= 2.9 * line
                first = QRectF(row.left(), row.center().y() - (0.95 + 0.4 * has_third) * line, row.width(), line)
                second = first.translated(0, 0.9 * line)
                self.text(painter, second.translated(0, 0.8 * line), step.baseline * has_third, size=size)
            colour = self.theme.colour(step.colour)
            self.text(painter, first, step.title, size=title, bold=True)
            self.text(painter, first, step.amount, colour, size=title, bold=True, align=RIGHT)
            self.text(painter, second, step.meaning, self.theme.muted, size=size)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.steps:
            self.clicked.emit(self.steps[min(int(event.position().y() / self._row_height), len(self.steps) - 1)].key)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.ignore()  # The card fills the window.

    @property
    def _row_height(self) -> float:
        return self.height() / (len(self.steps) - 1 + 1 / waterfall.ROW)

    @property
    def _has_two_lines(self) -> bool:
        return self._row_height >= 2.1 * self.line_height

    @property
    def _sizes(self) -> tuple[int, int]:
        """The sizes of a name and of its meaning."""
        return (16, 13) if self._row_height > 4 * self.line_height else (style.TITLE, style.SMALL)

    def _fit(self) -> None:
        """Make the list as wide as its words, which leaves the rest to the bars."""
        title, size = self._sizes
        self._name_width = max((self.width_of(step.title, title, True) for step in self.steps), default=0) + self.px(7)
        decimals = max((len(step.amount.partition(".")[2]) for step in self.steps), default=1)
        first = self._name_width + self.width_of("−00." + "0" * decimals, title, True)
        second = max((self.width_of(step.meaning, size) for step in self.steps), default=0)
        self.setFixedWidth(math.ceil(max(first, second) if self._has_two_lines else first + second) + 2 * _INSET)
        self.update()
