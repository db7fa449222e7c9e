"""A step's formulas, with the live numbers in them."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from faceviz.gui.pages.learn.controller import LearnController
from faceviz.gui.pages.learn.words import readings_of
from faceviz.gui.widgets.canvas import Canvas, split_top
from faceviz.gui.widgets.formula import FRACTION_HEIGHT, draw_formula
from faceviz.learn.format import markup

SIZE = 15
_FLAT = 1.6


class FormulaBand(Canvas):
    def __init__(self, controller: LearnController) -> None:
        super().__init__("The step's formulas")
        self._controller = controller
        self.shrunk_to = 1.0
        controller.frame_changed.connect(self.update)

    @property
    def needed_height(self) -> int:
        return round(sum(map(self._height_of, self._controller.step.formulas)))

    def draw(self, painter: QPainter) -> None:
        rest, readings = QRectF(self.rect()).adjusted(self.px(6), 0, -self.px(6), 0), readings_of(self._controller)
        self.shrunk_to = 1.0
        for source in self._controller.step.formulas:
            line, rest = split_top(rest, self._height_of(source))
            formula = markup.formula(source, readings, self.theme.accent)
            self.shrunk_to = min(self.shrunk_to, draw_formula(painter, line, formula, self.px(SIZE), self.theme.text))

    def _height_of(self, source: str) -> float:
        return self.px(SIZE) * (FRACTION_HEIGHT if "\\frac" in source else _FLAT)
