"""How the page shows the score. The pair itself is the window's."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from PySide6.QtCore import QObject, Signal

from faceviz.engine.methods.base import ExplainedScore
from faceviz.engine.methods.joint_bayes.breakdown import Breakdown, JointScore
from faceviz.engine.methods.joint_bayes.terms import Terms
from faceviz.engine.methods.registry import systems
from faceviz.figures.pair.components import are_alike, telling_rank
from faceviz.gui.pair.controller import PairController
from faceviz.gui.pair.display import Display

Cell: TypeAlias = tuple[int, int]

# Workspaces store the keys.
TABS = {
    "directions": "Components",
    "split": "Identity and variation",
    "model": "The model",
    "worth": "Discriminability by pose",
    "variants": "Variants",
    "baselines": "Baselines",
}
TERMS = {"cross": "Cross term", "gallery": "Gallery term", "probe": "Probe term", "score": "Score"}


@dataclass(frozen=True)
class ScoreView:
    """The mapped `term`, and what Details chooses.

    `rank` counts components from the most telling; None leaves the choice to the page.
    """

    term: str = "cross"
    variant: str = "both"
    as_distance: bool = False
    detail: str = "directions"
    rank: int | None = None
    part: int = 0


class JointState(QObject):
    """The page's choices. `cell` is the (row, column) that is picked out on both faces.

    `source` is the side and the patch whose like are shown on the other face, for the system that it was chosen in.
    """

    view_changed = Signal()
    cell_changed = Signal()
    source_changed = Signal()

    def __init__(self, controller: PairController, display: Display) -> None:
        super().__init__(controller)
        self.controller, self.display, self.view = controller, display, ScoreView()
        self.cell: Cell | None = None
        self._source: tuple[str, int, int] | None = None
        display.changed.connect(self.view_changed)
        controller.pair_replaced.connect(self._forget_selection)
        controller.method_wanted.connect(lambda _: self.set_view(variant=ScoreView.variant))

    @property
    def explained(self) -> ExplainedScore | None:
        """The photos' score by the chosen method."""
        comparison = self.controller.comparison
        is_of_photos = comparison and not self.controller.pair.embeddings
        return comparison.explained.get(self.controller.mapped_method) if comparison and is_of_photos else None

    @property
    def joint(self) -> JointScore | None:
        """That score, if it is a Joint Bayesian one, and so has more to show in Details."""
        return self.explained if isinstance(self.explained, JointScore) else None

    @property
    def has_details(self) -> bool:
        return self.display.details and self.controller.mapped_method in systems()

    @property
    def shown(self) -> ScoreView:
        """The view in effect. The simple one has no switch to undo a variant, so it always shows the full model."""
        return self.view if self.has_details else ScoreView(self.view.term)

    @property
    def mapped_terms(self) -> list[str]:
        """The rows of the waterfall that have a map."""
        explained, view = self.explained, self.shown
        if explained is None or view.as_distance:
            return ["score"]
        shares = explained.explanation(view.variant)
        return [*(term for term in shares.mapped_terms if shares.terms[term]), "score"]

    @property
    def term(self) -> str:
        return self.view.term if self.view.term in self.mapped_terms else "score"

    def choose_term(self, term: str) -> None:
        """Show a term's map. The constant has none, and gets the score's, whose sentence says so."""
        self.choose_source(None)
        self.set_view(term=term if term in TERMS else "score")

    def breakdown(self, joint: JointScore) -> Breakdown:
        return joint.explanation(self.shown.variant)

    @property
    def terms(self) -> Terms | None:
        """The full form's score of the pair's embeddings, or else of its photos."""
        embeddings, joint = self.controller.pair.embeddings, self.joint
        return embeddings.terms if embeddings else joint.explanation() if joint else None

    def rank(self, terms: Terms) -> int | None:
        """The component that is shown alone. Where all are equally strong, any one of them is arbitrary."""
        if are_alike(terms.model):
            return None
        chosen = self.view.rank
        return telling_rank(terms) if chosen is None else min(chosen, len(terms.model.ratios) - 1)

    def set_view(self, **changes: Any) -> None:
        self.view = replace(self.view, **changes)
        self.view_changed.emit()

    def show_detail(self, **changes: Any) -> None:
        """Open Details with choices that the simple view would not show."""
        self.set_view(**changes)
        if not self.display.details:
            self.display.set(details=True)

    def choose_rank(self, rank: int) -> None:
        if terms := self.terms:
            show = self.set_view if self.controller.pair.embeddings else self.show_detail
            show(detail="directions", rank=min(max(rank, 0), len(terms.model.ratios) - 1))

    def step_rank(self, by: int) -> None:
        if (terms := self.terms) and (rank := self.rank(terms)) is not None:
            self.choose_rank(rank + by)

    def pick_cell(self, cell: Cell | None) -> None:
        if cell != self.cell:
            self.cell = cell
            self.cell_changed.emit()

    @property
    def source(self) -> tuple[int, int] | None:
        is_current = self._source and self.explained and self._source[0] == self.explained.method.key
        return self._source[1:] if self._source and is_current else None

    def choose_source(self, source: tuple[int, int] | None) -> None:
        """Choose a patch. The one that is chosen already is let go."""
        explained = self.explained
        is_new = source != self.source
        self._source = (
            (explained.method.key, *source) if source and is_new and explained and explained.kin_means else None
        )
        self.source_changed.emit()

    def _forget_selection(self) -> None:
        self.choose_source(None)
        self.pick_cell(None)
        self.set_view(rank=None)
