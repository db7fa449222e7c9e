"""What only the Compare page chooses: the rule, the view and the patches in focus. It needs no screen."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from faceviz.engine.free_parts.patches import PatchGrid
from faceviz.engine.free_parts.rules import RULES
from faceviz.figures import patch_maps
from faceviz.gui.pages.compare.state import Focus, View
from faceviz.gui.pair.controller import PairController
from faceviz.workflows.checks.geometry import true_visibility, why_no_truth
from faceviz.workflows.comparison import Comparison
from faceviz.workflows.inspection import telling_patch


class CompareController(QObject):
    changed = Signal()  # The view or the pair.
    view_changed = Signal()
    focus_changed = Signal()
    oracle_wanted = Signal()

    def __init__(self, shared: PairController) -> None:
        super().__init__(shared)
        self.shared = shared
        self.view = View()
        self.focus = Focus()
        self._awaited_focus: Focus | None = None
        self._grid: PatchGrid | None = None
        self._telling: tuple[Comparison, str, int] | None = None
        self._truths: dict[object, patch_maps.PatchMap] = {}
        self._truth_asked_of: Comparison | None = None
        shared.pair_replaced.connect(lambda: self.restore_focus(None))
        shared.method_wanted.connect(lambda key: self.set_view(rule=key) if key in RULES else None)
        shared.changed.connect(self._follow)

    @property
    def comparison(self) -> Comparison | None:
        return self.shared.comparison

    @property
    def rule(self) -> str:
        """The chosen rule, or WIAM while that one has no score."""
        return self.view.rule if self.comparison and self.view.rule in self.comparison.scores else "wiam"

    @property
    def inspected_patch(self) -> int | None:
        """The patch in focus, or else one worth a look."""
        if self.comparison is None:
            return None
        if self.focus.patch is not None:
            return self.focus.patch
        if self._telling is None or self._telling[:2] != (self.comparison, self.rule):
            self._telling = self.comparison, self.rule, telling_patch(self.comparison, self.rule)
        return self._telling[2]

    @property
    def why_no_truth(self) -> str:
        return why_no_truth(self.comparison) if self.comparison else "There is no comparison yet"

    @property
    def shows_truth(self) -> bool:
        """The choice outlasts a pair of photos, which has no truth to show."""
        return self.view.shows_truth and not self.why_no_truth

    def last_map(self, comparison: Comparison) -> patch_maps.PatchMap:
        """The one beside δ."""
        if self.shows_truth:
            return self._truths.get(_geometry(comparison)) or patch_maps.truth_map(comparison, None)
        return patch_maps.share_map(comparison, self.rule)

    def choose_rule(self, key: str) -> None:
        self.set_view(rule=key)
        if RULES[key].needs_oracle and self.shared.pair.oracle is None:
            if self.shared.pair.spare_oracle:
                self.shared.use_spare_oracle()
            else:
                self.oracle_wanted.emit()

    def toggle_focused_patches(self) -> None:
        patches = self.focus.selected or {patch for patch in [self.focus.patch] if patch is not None}
        self.shared.paint(patches, out=not patches <= self.shared.pair.painted_out)

    def set_view(self, **changes: Any) -> None:
        self.view = replace(self.view, **changes)
        self._follow()
        self.view_changed.emit()

    def set_focus(self, **changes: Any) -> None:
        focus = replace(self.focus, **changes)
        if focus != self.focus:
            self.focus = focus
            self.focus_changed.emit()

    @property
    def kept_focus(self) -> Focus:
        return self._awaited_focus or self.focus

    def restore_focus(self, focus: Focus | None) -> None:
        """It waits for the comparison, whose grid says which patches exist."""
        self.focus, self._awaited_focus = Focus(), focus
        self.view_changed.emit()

    def _follow(self) -> None:
        if self.comparison and self.comparison.grid != self._grid:
            self._grid, self.focus = self.comparison.grid, Focus()
        if self.comparison and (wanted := self._awaited_focus):
            self._awaited_focus, patches = None, range(self.comparison.grid.count)
            pinned = wanted.pinned if wanted.pinned in patches else None
            self.set_focus(pinned=pinned, selected=wanted.selected.intersection(patches))
        self.shared.examples_bring_oracle = RULES[self.rule].needs_oracle
        self._ask_for_truth()
        self.changed.emit()

    def _ask_for_truth(self) -> None:
        """A job, since it renders the head twice. During a drag the last answer stays until the next."""
        comparison, jobs = self.comparison, self.shared.jobs
        if not (comparison and self.shows_truth) or comparison is self._truth_asked_of or jobs.is_running("truth"):
            return
        self._truth_asked_of = comparison

        def take(truth: patch_maps.PatchMap) -> None:
            self._truths = {_geometry(comparison): truth}
            self.view_changed.emit()

        def work(_progress: object) -> patch_maps.PatchMap:
            return patch_maps.truth_map(comparison, true_visibility(comparison))

        jobs.submit("truth", work, take, self.shared.report)


def _geometry(comparison: Comparison) -> object:
    return comparison.gallery.scene, comparison.probe.scene, comparison.grid
