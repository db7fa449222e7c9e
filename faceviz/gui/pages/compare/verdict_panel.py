"""The evidence behind the verdict: what is left of the score once all that strangers share is taken off."""

import math
from dataclasses import replace

from faceviz.engine.evaluation.verdict import Judgement, MethodScore
from faceviz.figures.pair import waterfall
from faceviz.figures.pair.score_curves import Pin
from faceviz.figures.theme import mark_of
from faceviz.gui.charts.view import ChartView
from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.pages.compare.panel import ComparePanel
from faceviz.gui.pages.compare.story_panel import Sentence
from faceviz.gui.pair.panel import WAITING
from faceviz.gui.widgets.boxes import beside
from faceviz.gui.widgets.term_list import TermList
from faceviz.workflows import wording


class _AdjustedScore(MethodScore):
    """Only `same` is judged on this scale, so its strip has no other zone."""

    @property
    def different_below(self) -> float:
        return -math.inf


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
        key, most = judgement.controlled_key, 0.0 if judgement.is_barred else None
        bar, margin = judgement.controlled.adjusted, judgement.controlled.margin
        adjusted = _AdjustedScore(
            float(judgement.shared.adjusted), bar, adjusted=bar, margin=margin, most_log10_lr=most
        )
        steps = waterfall.discount_waterfall(judgement.shared)
        chart = waterfall.waterfall_chart(steps, Pin(adjusted, mark_of(self.theme, key, [key])))
        self.steps.show_steps(steps)
        self.waterfall.show_chart(replace(chart, bare=True))
