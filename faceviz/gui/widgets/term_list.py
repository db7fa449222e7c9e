"""The names and values of a waterfall's steps, beside its bars."""

import math

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from faceviz.figures.pair import waterfall
from faceviz.figures.theme import Theme
from faceviz.gui import style
from faceviz.gui.widgets.canvas import RIGHT, Canvas, split_top


class TermList(Canvas):
    """Each term's name, value and meaning, level with its bar. In a low row the meaning is beside the name."""

    fills_card = True

    def __init__(self) -> None:
        super().__init__("The terms")
        self.steps: list[waterfall.Step] = []
        self._name_width = 0.0
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)

    def show_steps(self, steps: list[waterfall.Step]) -> None:
        before, self.steps = self.steps, steps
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
            first, second = row, row.adjusted(self._name_width, 0, 0, 0)
            if self._has_two_lines:
                first = QRectF(row.left(), row.center().y() - 0.95 * line, row.width(), line)
                second = first.translated(0, 0.9 * line)
            colour = self.theme.colour(step.colour)
            self.text(painter, first, step.title, size=title, bold=True)
            self.text(painter, first, step.amount, colour, size=title, bold=True, align=RIGHT)
            self.text(painter, second, step.meaning, self.theme.muted, size=size)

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
        first = self._name_width + self.width_of(
            "−00." + "0" * max((step.decimals for step in self.steps), default=1), title, True
        )
        second = max((self.width_of(step.meaning, size) for step in self.steps), default=0)
        self.setFixedWidth(math.ceil(max(first, second) if self._has_two_lines else first + second))
        self.update()
