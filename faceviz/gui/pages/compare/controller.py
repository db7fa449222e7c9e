"""What only the Compare page chooses: the rule, the view and the patches in focus. It needs no screen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from faceviz.engine.arrays import Floats
from faceviz.engine.methods.free_parts.patches import PatchGrid
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.registry import LABELS, mapped_methods
from faceviz.figures.pair import patch_maps
from faceviz.gui.pair.controller import PairController
from faceviz.gui.pair.panel import Panel
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.inspection import telling_patch
from faceviz.workflows.pair.story import ENDS
from faceviz.workflows.pair.visibility import true_visibility, why_no_truth

# What Details adds: the fourth map, and the panel under the maps.
FOURTH_MAPS = {"averaging": "Averaging", "share": "Share", "truth": "Visibility"}
TOPICS = {"steps": "GM → AM → WIAM", "patch": "One patch", "scatter": "All patches", "verdict": "Verdict"}


@dataclass(frozen=True)
class CompareView:
    rule: str = "wiam"
    smooth: bool = False
    as_log_odds: bool = False
    masking: bool = False
    maps_only: bool = False
    all_methods: bool = False
    fourth_map: str = "averaging"
    topic: str = "steps"


@dataclass(frozen=True)
class Focus:
    """The one selection that the maps, the scatter and the inspector share.

    Patches go by their number. A row is 0 for the probe and 1 for the second; `row` is the pin's and the selection's.
    """

    hovered: int | None = None
    pinned: int | None = None
    selected: frozenset[int] = frozenset()
    row: int = 0
    hovered_row: int = 0

    @property
    def patch(self) -> int | None:
        return self.pinned if self.hovered is None else self.hovered

    @property
    def patch_row(self) -> int:
        return self.row if self.hovered is None else self.hovered_row

    def selected_in(self, row: int) -> frozenset[int]:
        return self.selected if row == self.row else frozenset()


class CompareController(QObject):
    changed = Signal()  # The view or the pair.
    view_changed = Signal()
    focus_changed = Signal()
    oracle_wanted = Signal()
    details_wanted = Signal()

    def __init__(self, shared: PairController) -> None:
        super().__init__(shared)
        self.shared = shared
        self.view = CompareView()
        self.focus = Focus()
        self.is_brushing = False
        self.truths: dict[object, Floats | None] = {}
        self._awaited_focus: Focus | None = None
        self._grid: PatchGrid | None = None
        self._truths_asked_of: Sequence[Comparison] = ()
        shared.pair_replaced.connect(lambda: self.restore_focus(None))
        shared.method_wanted.connect(self._explain_trial)
        shared.changed.connect(self._follow)

    @property
    def comparison(self) -> Comparison | None:
        return self.shared.comparison

    @property
    def rows(self) -> Sequence[Comparison]:
        """The probe's comparison, then the second probe's."""
        return [each for each in (self.shared.comparison, self.shared.against) if each]

    def rule_in(self, comparison: Comparison | None) -> str:
        """The chosen rule, or WIAM while that one has no score."""
        return self.view.rule if comparison and self.view.rule in comparison.scores else "wiam"

    @property
    def rule(self) -> str:
        return self.rule_in(self.comparison)

    @property
    def inspected(self) -> tuple[Comparison, int] | None:
        """The patch in focus, or else one worth a look."""
        if self.comparison is None:
            return None
        if self.focus.patch is None:
            return self.comparison, telling_patch(self.comparison, self.rule)
        return self.rows[self.focus.patch_row], self.focus.patch

    @property
    def why_no_truth(self) -> str:
        return why_no_truth(self.comparison) if self.comparison else "There is no comparison yet"

    @property
    def fourth_map(self) -> str:
        """The fourth map to show. Photos have no true visibility, and at equal poses the averaging step is third."""
        is_lacking = {"truth": bool(self.why_no_truth), "averaging": self.poses_are_equal}.get(self.view.fourth_map)
        return "share" if is_lacking else self.view.fourth_map

    @property
    def poses_are_equal(self) -> bool:
        return bool(self.rows) and all(each.poses_are_equal for each in self.rows)

    def make_fourth_map(self, comparison: Comparison) -> patch_maps.PatchMap:
        if self.fourth_map == "truth":
            return patch_maps.truth_map(comparison, self.truths.get(_geometry(comparison)))
        if self.fourth_map == "share":
            return patch_maps.share_map(comparison, self.rule_in(comparison))
        return patch_maps.averaging_map(comparison)

    def choose_rule(self, key: str) -> None:
        self.show_detail(rule=key, fourth_map="share")
        if RULES[key].needs_oracle and self.shared.pair.oracle is None:
            if self.shared.pair.spare_oracle:
                self.shared.use_spare_oracle()
            else:
                self.oracle_wanted.emit()

    def explain(self, key: str) -> None:
        """Open a method's map: a rule's here, in its preset, and any other on the Joint Bayesian page."""
        if key in mapped_methods():
            self.shared.choose_mapped_method(key)
            self.shared.page_wanted.emit("joint-bayes")
        elif rule := LABELS[key].rule:
            if key not in RULES:
                self.shared.choose_preset(LABELS[key].method)
            self.choose_rule(rule)

    def show_detail(self, **changes: Any) -> None:
        """Open Details with choices that the simple view would not show."""
        self.details_wanted.emit()
        self.set_view(**changes)

    def pin(self, row: int, patch: int | None, selected: frozenset[int] | None = None) -> None:
        """Pin a patch. That opens the inspector, unless the patch is being looked for on the scatter."""
        self.set_focus(row=row, pinned=patch, selected=self.focus.selected_in(row) if selected is None else selected)
        if patch is not None and self.view.topic == "steps":
            self.set_view(topic="patch")

    def select(self, row: int, patches: frozenset[int]) -> None:
        self.set_focus(row=row, selected=patches, pinned=self.focus.pinned if row == self.focus.row else None)

    @property
    def maskable(self) -> frozenset[int]:
        """The first probe's patches in focus."""
        focus = self.focus
        is_first = focus.patch is not None and focus.patch_row == 0
        return focus.selected_in(0) or frozenset([focus.patch] if is_first else ())  # type: ignore[list-item]

    def toggle_mask(self, patches: frozenset[int]) -> None:
        self.shared.mask(patches, out=not patches <= self.shared.pair.masked)

    def end_stroke(self) -> None:
        if self.is_brushing:
            self.is_brushing = False
            self.shared.changed.emit()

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
        """Restore the focus once the comparison arrives, since its grid says which patches exist."""
        self.focus, self._awaited_focus = Focus(), focus
        self.focus_changed.emit()

    def _explain_trial(self, method: str) -> None:
        if method in RULES:
            self.set_view(rule=method, fourth_map="share")
            if method not in ENDS:
                self.details_wanted.emit()

    def _follow(self) -> None:
        if self.shared.is_hasty and self.shared.mapped_system:
            return  # A drag on the other page, which needs the time.
        rows, focus = self.rows, self.focus
        if rows and (rows[0].grid != self._grid or max(focus.row, focus.hovered_row) >= len(rows)):
            self._grid, self.focus = rows[0].grid, Focus()
        if rows and (wanted := self._awaited_focus):
            self._awaited_focus, patches = None, range(rows[0].grid.count if wanted.row < len(rows) else 0)
            pinned = wanted.pinned if wanted.pinned in patches else None
            self.focus = Focus(None, pinned, wanted.selected.intersection(patches), min(wanted.row, len(rows) - 1))
        if self.focus != focus:
            self.focus_changed.emit()
        self.shared.examples_bring_oracle = RULES[self.rule].needs_oracle
        self._ask_for_truth()
        self.changed.emit()

    def _ask_for_truth(self) -> None:
        """Start a job for true visibility, which renders the head twice. In a drag the last answer stays meanwhile."""
        rows, jobs = self.rows, self.shared.jobs
        if self.fourth_map != "truth" or rows == self._truths_asked_of or jobs.is_running("truth"):
            return
        self._truths_asked_of = rows

        def take(truths: dict[object, Floats | None]) -> None:
            self.truths = truths
            self.view_changed.emit()

        def work(_progress: object) -> dict[object, Floats | None]:
            return {_geometry(each): true_visibility(each) for each in rows if not why_no_truth(each)}

        jobs.submit("truth", work, take, self.shared.report)


def _geometry(comparison: Comparison) -> object:
    return comparison.gallery.scene, comparison.probe.scene, comparison.grid


class ComparePanel(Panel):
    def __init__(self, compare: CompareController, description: str) -> None:
        super().__init__(compare.shared, description)
        self.compare = compare
        compare.view_changed.connect(self.follow)
        compare.focus_changed.connect(self.follow)

    def shows(self) -> object:
        return self.compare.rows, self.compare.view
