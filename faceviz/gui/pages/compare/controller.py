"""What only the Compare page chooses: the rule, the view and the patches in focus. It needs no screen."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from faceviz.engine.free_parts.patches import PatchGrid
from faceviz.engine.free_parts.rules import RULES
from faceviz.gui.pages.compare.state import Focus, View
from faceviz.gui.pair.controller import PairController
from faceviz.workflows.comparison import Comparison
from faceviz.workflows.inspection import telling_patch


class CompareController(QObject):
    changed = Signal()  # The view or the pair.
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

    def _follow(self) -> None:
        if self.comparison and self.comparison.grid != self._grid:
            self._grid, self.focus = self.comparison.grid, Focus()
        if self.comparison and (wanted := self._awaited_focus):
            self._awaited_focus, patches = None, range(self.comparison.grid.count)
            pinned = wanted.pinned if wanted.pinned in patches else None
            self.set_focus(pinned=pinned, selected=wanted.selected.intersection(patches))
        self.shared.examples_bring_oracle = RULES[self.rule].needs_oracle
        self.changed.emit()
