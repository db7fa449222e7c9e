"""A pair of embeddings: its score by term and by component. They have no pixels, so there is no map."""

from dataclasses import replace

from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.engine.methods.joint_bayes.system import KEY, TITLE
from faceviz.figures.pair import components as joint_components
from faceviz.figures.pair import waterfall
from faceviz.figures.pair.score_curves import Pin
from faceviz.figures.theme import mark_of
from faceviz.gui.charts.view import ChartView
from faceviz.gui.pages.joint_bayes.components import ComponentBars
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.pages.joint_bayes.terms_panel import TermList
from faceviz.gui.pair.answer import Words
from faceviz.gui.pair.panel import Panel
from faceviz.gui.widgets.heading import Heading
from faceviz.gui.widgets.parts import above, beside
from faceviz.gui.widgets.score_row import StripKey
from faceviz.workflows.pair.embedding_pair import EmbeddingPair
from faceviz.workflows.wording import number, signed


def embedding_words(pair: EmbeddingPair) -> Words:
    return Words(
        f"{TITLE} scores these embeddings {signed(pair.terms.score)}.",
        f"Their cosine is {number(pair.cosine, 2)}.",
        "The score is the model's own log-likelihood ratio, uncalibrated, so its sign decides nothing.",
    )


class EmbeddingScore(Panel):
    def __init__(self, state: JointState) -> None:
        super().__init__(state.controller, "The embeddings' score")
        self.state = state
        self.by_term, self.by_component, self.chosen, self._key = Heading(), Heading(), Heading(), StripKey()
        self.terms, self.waterfall = TermList(), ChartView("The terms, from zero to the score")
        self.bars, self.plane = ComponentBars(state), ChartView("The pair along one component")
        self._key.show_layers(joint_components.PLANE_KEY)
        terms = above((self.by_term, 0), (beside((self.terms, 0), (self.waterfall, 1), gap=10), 1))
        components = above((self.by_component, 0), (self.bars, 1), (self.chosen, 0), (self.plane, 1), (self._key, 0))
        self.stack((beside((terms, 1), (components, 1), gap=28), 1))
        state.view_changed.connect(self.follow)

    def shows(self) -> object:
        return self.controller.pair.embeddings, self.state.view.rank

    def refresh(self) -> None:
        if (pair := self.controller.pair.embeddings) is None:
            return
        terms, rank, mark = pair.terms, self.state.rank(pair.terms), mark_of(self.theme, self.controller.mapped_method)
        steps = waterfall.term_steps(terms, as_distance=False)
        self.by_term.show_words("Score by term", "a is {}, and b is {}".format(*pair.names))
        self.terms.show_steps(steps)
        pin = Pin(MethodScore(terms.score, None), mark, threshold=self.controller.study_threshold(KEY))
        self.waterfall.show_chart(replace(waterfall.waterfall_chart(steps, pin), bare=True))
        for part in (self.bars, self.chosen, self._key):
            part.setVisible(rank is not None)
        if rank is None:
            self.by_component.show_words("The cross term, by component", joint_components.ALL_ALIKE)
            self.plane.show_chart(joint_components.agreement_chart(terms))
            return
        ranks = joint_components.ranks_around(terms.model, rank)
        direction = joint_components.direction_order(terms.model)[rank]
        self.by_component.show_words("Score by component", joint_components.component_sum(terms, ranks))
        self.bars.show_chart(joint_components.component_bars(terms, ranks, mark.colour, rank))
        self.chosen.show_words(
            f"Component {rank + 1} adds {signed(terms.by_direction[direction], 2)}",
            f"between ÷ within = {terms.model.ratios[direction]:.2f}",
        )
        self.plane.show_chart(joint_components.component_plane(terms, direction))
