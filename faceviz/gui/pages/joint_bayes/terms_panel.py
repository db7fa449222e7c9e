"""The terms of the score in words, beside their waterfall."""

import math
from dataclasses import replace

from PySide6.QtCore import Qt

from faceviz.engine.methods.base import ExplainedScore
from faceviz.figures.pair import waterfall
from faceviz.figures.pair.score_curves import Pin
from faceviz.gui.charts.view import ChartView, Pointer
from faceviz.gui.pages.joint_bayes.panel import Paragraph, ScorePanel
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.widgets.parts import above, beside
from faceviz.gui.widgets.score_row import StripKey
from faceviz.gui.widgets.term_list import TermList
from faceviz.workflows import wording

_BRIEF_SYMBOLS = f"a: gallery, b: probe. {waterfall.MATRICES}"


class _TermBars(ChartView):
    """The waterfall's bars. `keys` are its rows' terms, from the bottom up."""

    def __init__(self, state: JointState) -> None:
        super().__init__("The terms, from zero to the score. Click one for its map")
        self._state, self.keys = state, ["score"]
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def on_click(self, pointer: Pointer) -> None:
        row = math.ceil((pointer.y - 1) / waterfall.ROW)
        self._state.choose_term(self.keys[min(max(row, 0), len(self.keys) - 1)])


class Waterfall(ScorePanel[ExplainedScore]):
    follows_drags, drag_stride = True, 4

    def __init__(self, state: JointState) -> None:
        super().__init__(state, "Score by term")
        self.terms, self.plot, self.key = TermList(), _TermBars(state), StripKey()
        self.symbols = Paragraph("What a, b, A and G are", colour="muted")
        self.terms.clicked.connect(state.choose_term)
        self.heading.set_subtitle_visible(False)
        self.lay_out(above((self.symbols, 0), (beside((self.terms, 0), (self.plot, 1), gap=0), 1), (self.key, 0)))

    def shows(self) -> object:
        return super().shows(), self._spread, self.state.display.details

    def show_score(self, explained: ExplainedScore) -> None:
        view = self.state.shown
        pin = Pin(explained.judged(view.variant), self.mark, self._spread, threshold=self._threshold)
        steps = waterfall.waterfall(explained, view.variant, view.as_distance)
        self.symbols.setVisible(bool(explained.explanation().mapped_terms))
        self.symbols.show_words(_BRIEF_SYMBOLS if self.state.display.details else waterfall.SYMBOLS)
        self.terms.show_steps(steps, chosen := self.state.term if self.state.mapped_terms[1:] else "")
        self.plot.keys = [step.key for step in reversed(steps)]
        self.plot.show_chart(replace(waterfall.waterfall_chart(steps, pin, chosen), bare=True))
        self.plot.setToolTip("\n".join(wording.explain_score(pin.method, pin.spread)))
        key = waterfall.waterfall_key(pin, explained.method.decimals)
        if [layer.label for layer in key] != [layer.label for layer in self.key.layers]:
            self.key.show_layers(key)

    @property
    def _threshold(self) -> float | None:
        is_full = self.state.shown.variant == "both"
        return self.controller.study_threshold(self.controller.mapped_method) if is_full else None

    @property
    def _spread(self) -> float | None:
        has_bar = self.state.display.details and self.state.shown.variant == "both"
        return self.controller.spreads.get(self.controller.mapped_method) if has_bar else None
