"""The score as a map on both faces, cell by cell."""

import math

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from faceviz.engine.methods.base import ExplainedScore
from faceviz.figures.pair import region_maps
from faceviz.figures.pair.patch_maps import Look, PatchMap, kin_map
from faceviz.gui.charts.face_map import ColourBar, FaceMap
from faceviz.gui.pages.joint_bayes.panel import Paragraph, ScorePanel
from faceviz.gui.pages.joint_bayes.state import TERMS, JointState
from faceviz.gui.widgets.heading import Heading
from faceviz.gui.widgets.parts import above, beside
from faceviz.workflows.pair import story

_GAP = 8
_BRIEF_SUM = "The cells add up to the score, up to a constant."
_INVITATION = "Click a patch to see its like on the other face."


class RegionMaps(ScorePanel[ExplainedScore]):
    follows_drags = True

    def __init__(self, state: JointState) -> None:
        super().__init__(state, "Score by region")
        self.views = [FaceMap(f"The {role}'s map", state.display.zoom) for role in ("gallery", "probe")]
        self.captions = [Heading(), Heading()]
        self.colour_bar, self.sentence = ColourBar(), Paragraph("What the cells add up to", 15)
        self.cells: list[PatchMap] = []
        self._pointed_side = 1
        for side, view in enumerate(self.views):
            view.hovered.connect(lambda patch, side=side: self._pick(side, patch))
            view.clicked.connect(lambda patch, side=side: state.choose_source((side, patch)))
            view.stepped.connect(lambda _start, patch, _extends, side=side: self._step(side, patch))
        for heading in (self.heading, *self.captions):
            heading.set_subtitle_visible(False)
        self.colour_bar.setToolTip(
            "A cell's number is its part of the sum. Hiding a red region need not raise the score"
        )
        faces = (above((caption, 0), (view, 1), gap=0) for caption, view in zip(self.captions, self.views, strict=True))
        self._faces = beside(*((face, 1) for face in faces), gap=_GAP)
        self.lay_out(above((QWidget(), 0), (self._faces, 1), (self.colour_bar, 0), (QWidget(), 0), (self.sentence, 0)))
        state.cell_changed.connect(self._show_cell)
        state.source_changed.connect(self.follow)

    def shows(self) -> object:
        return super().shows(), self._look, self.state.display.details, self.state.source, self.controller.is_hasty

    def refresh(self) -> None:
        has_room = self.state.has_details and not self.theme.hides_settings
        self.heading.set_subtitle_visible(has_room and self.state.joint is not None)
        super().refresh()

    def show_score(self, explained: ExplainedScore) -> None:
        comparison, variant = self.controller.comparison, self.state.shown.variant
        self.cells = region_maps.region_maps(explained, variant, term := self.state.term)
        rendered = (comparison.gallery.rendered, comparison.probe.rendered) if comparison else (False, False)
        if source := self.state.source:
            self.cells[1 - source[0]] = kin_map(explained.kin(*source))
        for view, face, cells, is_rendered in zip(self.views, (0, -1), self.cells, rendered, strict=True):
            chart = region_maps.region_chart(explained, face, cells, self._look, is_rendered)
            view.show_face(chart, region_maps.cell_grid(explained))
        # On a projector the systems' tabs need the title's room.
        has_many = len(comparison.explained) > 3 if comparison else False
        title = (
            "" if self.theme.hides_settings or (has_many and self.state.display.details) else f"{TERMS[term]} by region"
        )
        self.heading.show_words(title, _BRIEF_SUM if term == "score" else "The cells add up to that term.")
        self.sentence.setVisible(not self.state.has_details)
        self.sentence.set_dimmed(self.controller.is_hasty)
        if comparison and not (self.controller.is_hasty or self.state.has_details):
            invites = bool(explained.kin_means and not self.theme.hides_settings)
            words = story.region_sentence(comparison, explained, variant, term) + f" {_INVITATION}" * invites
            self.sentence.show_words(f"{explained.kin_means} Esc brings the map back." if source else words)
        self._show_cell()
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """Limit the maps' height, so that their captions and their colour bar stay with them."""
        rows, columns = self.views[0].grid.shape
        self._faces.setMaximumHeight(self.captions[0].height() + math.ceil((self.width() - _GAP) / 2 * rows / columns))

    @property
    def _look(self) -> Look:
        return Look(self.state.display.opacity, hidden=self.state.display.overlay_hidden)

    def _pick(self, side: int, patch: int | None) -> None:
        self._pointed_side = side
        self.state.pick_cell(None if patch is None else divmod(patch, self.views[side].grid.columns))

    def _step(self, side: int, patch: int) -> None:
        """The arrows choose each patch that they reach, as a click does."""
        self._pick(side, patch)
        if self.state.source != (side, patch):
            self.state.choose_source((side, patch))

    def _show_cell(self) -> None:
        """Outline the picked cell without redrawing the maps. One from another system's grid may not exist here."""
        if not self.cells:
            return
        grid, (row, column) = self.views[0].grid, self.state.cell or (-1, -1)
        patch = row * grid.columns + column if 0 <= row < grid.rows and 0 <= column < grid.columns else None
        chosen_side, chosen = self.state.source or (None, None)
        for side, (view, caption, cells) in enumerate(zip(self.views, self.captions, self.cells, strict=True)):
            view.outline(patch, chosen if side == chosen_side else None)
            caption.show_words(f"{cells.title}:  {cells.reading(patch)}")
        pointed = self.cells[self._pointed_side if chosen_side is None else 1 - chosen_side]
        self.colour_bar.show_scale(pointed.colour_bar(), math.nan if patch is None else pointed.levels[patch])
