"""The Joint Bayesian page's layout. The simple view is two maps and the waterfall; Details adds the rest."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout

from faceviz.engine.methods.joint_bayes.model import VARIANTS
from faceviz.engine.methods.registry import METHOD_NAMES, systems
from faceviz.gui.page import GAP, Entries, PageContext, is_flag, is_index, restored_view
from faceviz.gui.pages.joint_bayes.actions import JointActions
from faceviz.gui.pages.joint_bayes.alternatives import Baselines, Variants
from faceviz.gui.pages.joint_bayes.components import Components
from faceviz.gui.pages.joint_bayes.embeddings import EmbeddingScore, embedding_words
from faceviz.gui.pages.joint_bayes.model_panels import Discriminability, IdentitySplit, ModelPanel
from faceviz.gui.pages.joint_bayes.region_maps import RegionMaps
from faceviz.gui.pages.joint_bayes.state import TABS, TERMS, Cell, JointState, ScoreView
from faceviz.gui.pages.joint_bayes.terms_panel import Waterfall
from faceviz.gui.pair.answer import Words
from faceviz.gui.pair.page import PairPage
from faceviz.gui.pair.transfers import Writer
from faceviz.gui.widgets.card import Card
from faceviz.gui.widgets.controls import button, button_row
from faceviz.gui.widgets.parts import beside
from faceviz.workflows import wording
from faceviz.workflows.pair.comparison import Comparison

_OTHER_SYSTEMS = "".join(f"<p><b>{each.title}</b> {each.note}.</p>" for each in systems().values() if each.note)

GUIDE = f"""
<p>Joint Bayesian (Chen et al., <i>Bayesian Face Revisited</i>) takes a face to be an <b>identity</b> plus a
<b>variation</b> that belongs to this photo alone. Its score is a log-likelihood ratio: how much better one shared
identity explains both faces than two separate ones. That raw ratio is overconfident, so the verdict follows
<i>log10 LR</i>, the ratio as calibrated on reference pairs.</p>
<p><b>By term.</b> <i>a</i> is the gallery and <i>b</i> the probe, each less the average face. The matrix <i>A</i>
weighs each face alone, so each pays for being unusual. The matrix <i>G</i> weighs one against the other, and pays back
where they are unusual in the same way. The constant is the same for every pair, and the thin grey bars are the
average impostor's. The sum ends over the scores of
reference pairs as far apart in pose: over the blue bar the verdict is <i>same</i>, over the red one
<i>different</i>.</p>
<p><b>By region.</b> Blue cells raise the score, and red cells lower it. They add up to the cross term, which is what
sets one person apart from two. Click another bar for its map. Hiding red cells need not raise the score. Hover or use
the arrows for a cell's number. The wheel zooms both maps, and holding H shows the faces.</p>
{_OTHER_SYSTEMS}
<p><b>Your own network.</b> Drop an ONNX file on the window, and the switch gains its cosine and its fusion with Fisher
vectors. A click on a cell of the cosine's map shows what it matches on the other face.</p>
<p><b>Details</b> (D) adds the rest. <i>Eq. 10 of Chen et al.</i> regroups the terms as a distance, plus what no
distance can see. The error bar is the score's standard deviation under landmark jitter.</p>
<p><b>Components.</b> The most telling ones vary much between people and little within a person. Choose one to see the
pair as a dot: near the diagonal the faces agree, and agreement far from the centre counts for more. The ellipses hold
39% and 86% of pairs. <b>Discriminability by pose</b> shows which regions tell people apart as the probe turns.</p>
<p><b>Variants and baselines.</b> Each has its own threshold. The <i>EER</i> is its equal error rate on reference pairs
as far apart in pose.</p>
<p><b>Its limit.</b> The average face is that of the people it was trained on. Two strangers who share an age, a
look, a room and a camera can be accepted.</p>
"""
# In percent of the width that the maps and the waterfall share.
_MAPS_WIDTH, _MAPS_WIDTH_IN_DETAILS = 57, 41
# Of the page.
_TAB_HEIGHT = 0.37


class JointBayesPage(PairPage):
    guide = GUIDE

    def __init__(self, context: PageContext) -> None:
        super().__init__(context)
        self.state = state = JointState(context.pair, self.display)
        self.commands = JointActions(self, state)
        self.maps, self.waterfall = RegionMaps(state), Waterfall(state)
        self.components, self.split, self.model = Components(state), IdentitySplit(state), ModelPanel(state)
        self.discriminability, self.variants, self.baselines = (
            Discriminability(state),
            Variants(state),
            Baselines(state),
        )
        self.embeddings = EmbeddingScore(state)
        for photo in self.cards.values():
            photo.shows_mapped_crop = True
        self._lay_out()
        self.entries = Entries(view=self.commands.menus)
        state.view_changed.connect(self._arrange)
        for choice in self.commands.methods.values():
            choice.visibleChanged.connect(self._arrange)
        state.view_changed.connect(self.answer.follow)

    @property
    def cell(self) -> Cell | None:
        """The (row, column) that is picked out on both maps."""
        return self.state.cell

    def pick_cell(self, cell: Cell | None) -> None:
        self.state.pick_cell(cell)

    def answer_words(self, comparison: Comparison) -> Words:
        key, variant = self.controller.mapped_method, self.state.shown.variant
        if (explained := comparison.explained.get(key)) is None:
            return Words(f"This model has no {METHOD_NAMES[key]} part.", "Choose another in the Model menu.")
        note, more = wording.method_note(explained, variant), wording.method_grounds(explained, variant)
        return Words(wording.method_answer(comparison, explained, variant), note, more)

    def other_words(self) -> Words | None:
        return embedding_words(pair) if (pair := self.controller.pair.embeddings) else None

    def warnings(self) -> list[str]:
        return [] if self.controller.pair.embeddings else super().warnings()

    def figure_writer(self) -> Writer | None:
        explained, view, credit = self.state.explained, self.state.shown, self.controller.pair.credit
        comparison, opacity, term = self.controller.comparison, self.display.opacity, self.state.term
        if explained is None or comparison is None:
            return None

        def write(path: Path) -> None:
            from faceviz.figures.pair.score_figure import save_joint_figure

            save_joint_figure(path, comparison, explained, view.variant, view.as_distance, credit, opacity, term)

        return write

    def lesson_view(self) -> tuple[str, dict[str, float | str]]:
        view = self.state.shown
        form = "distance" if view.as_distance else "terms"
        values: dict[str, float | str] = {
            "system": self.controller.mapped_method,
            "variant": view.variant,
            "form": form,
        }
        if self.state.has_details:
            values |= {"tab": view.detail, "component": 0 if view.rank is None else view.rank + 1}
            values["descriptor"] = view.part % len(self.state.joint.system.parts) if self.state.joint else 0
        if source := self.state.source:
            values |= {"pin": source[1], "pinned_on": ("gallery", "probe")[source[0]]}
        return "joint-bayes", values | {"term": self.state.term}

    def view_state(self) -> dict[str, Any]:
        return super().view_state() | asdict(self.state.view)

    def restore_view(self, state: dict[str, Any]) -> None:
        view = restored_view(
            ScoreView(),
            state,
            term=lambda key: key in list(TERMS),
            variant=lambda key: key in list(VARIANTS),
            detail=lambda key: key in list(TABS),
            as_distance=is_flag,
            rank=is_index,
            part=is_index,
        )
        self.state.set_view(**asdict(view))
        self.display.restore(state, needs_details=view != ScoreView(view.term))

    def fit(self) -> None:
        super().fit()
        self._arrange()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and (self.cell or self.state.source):
            self.pick_cell(None)
            self.state.choose_source(None)
        else:
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        commands = self.commands
        self._switches = {key: self.maps.heading.add_button(choice, "tab") for key, choice in commands.methods.items()}
        self._forms = [self.waterfall.heading.add_button(form, "tab") for form in commands.forms]
        self._top = QHBoxLayout()
        self._top.setSpacing(GAP)
        self._top_cards, self._embedding_card = [Card(self.maps), Card(self.waterfall)], Card(self.embeddings)
        for card in (*self._top_cards, self._embedding_card):
            self._top.addWidget(card)
        self._embedding_card.hide()
        self._next_part = button(commands.next_part, "small")
        self._tabs = beside((button_row(*commands.tabs.values(), None), 1), (self._next_part, 0))
        panels = self.components, self.split, self.model, self.discriminability, self.variants, self.baselines
        self._tab_cards = dict(zip(TABS, map(Card, panels), strict=True))
        self.evidence.addLayout(self._top, 1)
        for widget in (self._tabs, *self._tab_cards.values()):
            self.evidence.addWidget(widget)
            widget.hide()

    def _arrange(self) -> None:
        """Place the panels. On a small projector, Details needs the photos' width too."""
        pair, tab = self.controller.pair, self.state.view.detail
        details = self.state.has_details and not pair.embeddings
        is_tight = details and self.theme.hides_settings and self.width() < 1000 * self.theme.scale
        self.photos.setVisible(not is_tight and bool(pair.gallery or pair.probe or not pair.embeddings))
        self._embedding_card.setVisible(bool(pair.embeddings))
        self.display.opacity_control.setVisible(
            self.display.details and not (pair.embeddings or self.theme.hides_settings)
        )
        for key, switch in self._switches.items():
            switch.setVisible(self.commands.methods[key].isVisible())
        for card in self._top_cards:
            card.setVisible(not pair.embeddings)
        for widget in (self._tabs, *self._forms):
            widget.setVisible(details)
        self._next_part.setVisible(tab == "model")
        for key, card in self._tab_cards.items():
            card.setFixedHeight(round(_TAB_HEIGHT * self.height()))
            card.setVisible(details and key == tab)
        share = _MAPS_WIDTH_IN_DETAILS if details else _MAPS_WIDTH
        self._top.setStretch(0, share)
        self._top.setStretch(1, 100 - share)
