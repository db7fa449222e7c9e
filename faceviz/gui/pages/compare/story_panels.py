"""The panels that tell a story: what happened between GM and WIAM, and the evidence behind the verdict."""

from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QVBoxLayout

from faceviz.engine.evaluation.verdict import Judgement
from faceviz.figures.pair import waterfall
from faceviz.figures.pair.waterfall import step_chart
from faceviz.gui.charts.view import ChartView
from faceviz.gui.pages.compare.controller import CompareController, ComparePanel
from faceviz.gui.pair.panel import WAITING
from faceviz.gui.widgets.canvas import LEFT, Canvas
from faceviz.gui.widgets.controls import button
from faceviz.gui.widgets.parts import beside
from faceviz.gui.widgets.term_list import TermList
from faceviz.workflows import wording
from faceviz.workflows.pair import story


class StoryPanel(ComparePanel):
    follows_drags = False

    def __init__(self, compare: CompareController, show_them: QAction, mask_them: QAction) -> None:
        super().__init__(compare, "From GM to WIAM")
        self._has_waterfall = self._is_brief = False
        self.waterfall, self.sentence = ChartView("The steps from GM to WIAM"), Sentence("What δ did to this pair")
        self.waterfall.setToolTip("Averaging is AM − GM, and δ is WIAM − AM. Each is the sum of its map's patches")
        self._buttons = button(show_them, "offer"), button(mask_them, "offer")
        buttons, words = QHBoxLayout(), QVBoxLayout()
        for each in self._buttons:
            buttons.addWidget(each)
        buttons.addStretch()
        words.addWidget(self.sentence, 1)
        words.addLayout(buttons)
        self._box = QBoxLayout(QBoxLayout.Direction.LeftToRight, self)
        self._box.setContentsMargins(4, 0, 4, 2)
        self._box.setSpacing(12)
        self._box.addWidget(self.waterfall, 3)
        self._box.addLayout(words, 2)
        self.waterfall.hide()

    def arrange(self, has_waterfall: bool, is_brief: bool, direction: QBoxLayout.Direction) -> None:
        self._has_waterfall, self._is_brief = has_waterfall, is_brief
        self._box.setStretch(1, 5 if is_brief else 3)
        self._box.setDirection(direction)
        self.waterfall.setVisible(has_waterfall)
        self.follow()

    def shows(self) -> object:
        return self.compare.rows, self._has_waterfall, self._is_brief

    def refresh(self) -> None:
        rows = self.compare.rows
        self.sentence.show_words(story.sentence(*rows) if rows else "")
        for each in self._buttons:
            each.setVisible(len(rows) == 1 and bool(story.discounted_patches(rows[0]).any()))
        if self._has_waterfall:
            self.waterfall.show_chart(step_chart(story.courses(*rows), self._is_brief) if rows else None, WAITING)


class Sentence(Canvas):
    fills_card = True

    def __init__(self, description: str, size: int = 15) -> None:
        super().__init__(description)
        self.words, self._size = "", size

    def show_words(self, words: str) -> None:
        if words != self.words:
            self.words = words
            self.setAccessibleDescription(words)
            self.update()

    def draw(self, painter: QPainter) -> None:
        self.text(painter, QRectF(self.rect()), self.words, size=self._size, align=LEFT, wrap=True)


class VerdictPanel(ComparePanel):
    follows_drags = False

    def __init__(self, compare: CompareController) -> None:
        super().__init__(compare, "The verdict's evidence")
        self.steps, self.waterfall = TermList(), ChartView("From the raw score to the adjusted one")
        self.sentence = Sentence("What the pair shares with strangers", size=14)
        self.stack((beside((self.steps, 0), (self.waterfall, 1), (self.sentence, 1), gap=12), 1))
        self.setContentsMargins(4, 0, 4, 2)

    def shows(self) -> object:
        return self.controller.comparison

    def refresh(self) -> None:
        comparison = self.controller.comparison
        self.sentence.show_words(wording.evidence(comparison) if comparison else WAITING)
        judgement = comparison.judgement if comparison else Judgement()
        for part in (self.steps, self.waterfall):
            part.setVisible(judgement.shared is not None)
        if judgement.shared is None or judgement.controlled is None:
            return
        self.steps.show_steps(waterfall.discount_waterfall(judgement.shared))
        self.waterfall.show_chart(replace(waterfall.discount_chart(judgement), bare=True))
