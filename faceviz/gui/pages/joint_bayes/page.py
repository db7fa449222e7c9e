"""The Joint Bayesian page's layout."""

from faceviz.gui.pair.actions import PairActions
from faceviz.gui.pair.controller import PairController
from faceviz.gui.pair.page import PairPage
from faceviz.gui.widgets.controls import card
from faceviz.workflows import wording
from faceviz.workflows.comparison import Comparison


class JointBayesPage(PairPage):
    def __init__(self, controller: PairController, pair_actions: PairActions) -> None:
        super().__init__(controller, pair_actions)
        self.add_row((card(self.cards["gallery"]), 1), (card(self.cards["probe"]), 1), stretch=1)

    def answer_words(self, comparison: Comparison) -> tuple[str, str]:
        return wording.headline(comparison), wording.reference_note(comparison)
