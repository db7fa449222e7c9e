"""All patches, P against δ, linked with the maps."""

import numpy as np

from faceviz.figures.charts.chart import Dots, Line, rectangle
from faceviz.figures.pair import patch_views
from faceviz.gui.charts.view import ChartView, Pointer
from faceviz.gui.pages.compare.controller import CompareController, ComparePanel
from faceviz.gui.pair.panel import WAITING
from faceviz.gui.widgets.heading import Heading
from faceviz.workflows.pair.inspection import selection_summary
from faceviz.workflows.pair.story import PROBE_NAMES


class ScatterPanel(ComparePanel):
    follows_drags = False

    def __init__(self, compare: CompareController) -> None:
        super().__init__(compare, "All patches")
        self.heading, self.plot = Heading(), PatchScatter(compare)
        self.stack((self.heading, 0), (self.plot, 1))

    def shows(self) -> object:
        return super().shows(), self.compare.focus

    def refresh(self) -> None:
        compare, focus = self.compare, self.compare.focus
        hint = "Drag a box to find them on the face."
        if compare.rows and focus.selected:
            comparison = compare.rows[focus.row]
            hint = selection_summary(comparison, comparison.grid.mask(focus.selected), compare.rule_in(comparison))
        self.heading.show_words(
            f"{PROBE_NAMES[focus.row] if len(compare.rows) > 1 else 'All patches'}: P against δ", hint
        )
        self.plot.refresh()


class PatchScatter(ChartView):
    def __init__(self, compare: CompareController) -> None:
        super().__init__("All patches, posterior against δ")
        self._compare = compare
        self._dots: tuple[Dots, ...] = ()
        self._dots_of: object = None
        self._brush = Line((), ())
        self.places = np.empty((0, 2))

    def refresh(self) -> None:
        focus, rows = self._compare.focus, self._compare.rows
        if not rows:
            self.show_chart(None, WAITING)
            return
        comparison = rows[focus.row]
        if (comparison, focus.selected) != self._dots_of:
            self._dots_of, evidence = (comparison, focus.selected), comparison.evidence
            self.places = np.column_stack([evidence.delta, evidence.posterior])
            self._dots = patch_views.scatter_dots(comparison, focus.selected)
        is_here = focus.patch is not None and focus.patch_row == focus.row
        self.show_chart(patch_views.scatter(comparison, (*self._dots, self._brush), focus.patch if is_here else None))

    def on_hover(self, pointer: Pointer | None) -> None:
        self._compare.set_focus(hovered=pointer and self._patch_at(pointer), hovered_row=self._compare.focus.row)

    def on_click(self, pointer: Pointer) -> None:
        self._compare.pin(self._compare.focus.row, self._patch_at(pointer))

    def on_drag(self, start: Pointer, pointer: Pointer) -> None:
        low, high = np.sort([(start.x, start.y), (pointer.x, pointer.y)], axis=0)
        self._brush = Line(*rectangle(*low, *(high - low)), "accent", width=1)
        inside = ((low <= self.places) & (self.places <= high)).all(axis=1)
        self._compare.set_focus(selected=frozenset(np.flatnonzero(inside).tolist()), hovered=None)
        self.refresh()

    def on_release(self) -> None:
        self._brush = Line((), ())
        self.refresh()

    def _patch_at(self, pointer: Pointer) -> int | None:
        hit = self.dot_at(pointer, *self._dots)
        return hit[1] if hit else None
