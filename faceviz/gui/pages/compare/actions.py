"""What the user can do on the Compare page alone, as actions that menus, buttons and keys share."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.registry import DEFAULT_PRESET, LABELS, mapped_methods, presets
from faceviz.gui.pages.compare.controller import FOURTH_MAPS, TOPICS, CompareController
from faceviz.gui.pair.actions import SlotActions
from faceviz.gui.pair.state import Slot
from faceviz.gui.pair.transfers import Transfers
from faceviz.gui.widgets.controls import action, enable, fill
from faceviz.workflows.pair import story
from faceviz.workflows.pair.comparison import write_patch_table

_FOURTH_MAP_ENTRIES = {
    "averaging": ("The averaging step", None),
    "share": ("Each patch's share of the chosen rule", None),
    "truth": ("True visibility, from a rendered head's geometry", "Ctrl+D"),
}


class CompareActions:
    def __init__(
        self, page: QWidget, controller: CompareController, transfers: Transfers, place: Callable[[Slot], object]
    ) -> None:
        self._page, self._controller, self._transfers = page, controller, transfers
        shared = controller.shared
        self.export_patches = action(page, "Export patch table…", self._export_patches, "Ctrl+Shift+E")
        self.oracle, self.against = (
            SlotActions(page, shared, transfers, slot, partial(place, slot)) for slot in ("oracle", "against")
        )
        self.remove_oracle = action(page, "Remove", lambda: shared.set_oracle(None), short="Clear")
        self.remove_against = action(page, "Remove the second probe", shared.remove_second_probe, short="✕")
        self.leak = action(page, "Use the probe itself (leaky)", lambda: shared.set_oracle(shared.pair.probe))
        fill(self.oracle.menu, None, self.leak, self.remove_oracle)
        fill(self.against.menu, None, self.remove_against)

        tip = "Drag over the probe's map to leave patches out of the scores. Shift brings them back"
        self.brush = self._toggle("Mask with a brush", "masking", "Ctrl+B", "Mask brush", tip)
        self.mask_selection = action(
            page, "Mask or unmask the selection", lambda: controller.toggle_mask(controller.maskable), "Del"
        )
        self.unmask = action(page, "Unmask all patches", lambda: shared.mask(shared.pair.masked, False))
        self.show_them, self.mask_them = (
            action(
                page,
                f"{verb} the patches of the probe's pose alone",
                run,
                key,
                short=f"{verb} them",
                tip=story.DISCOUNTED_MEANS,
                checkable=True,
            )
            for verb, run, key in (("Show", self._show_them, "S"), ("Mask", self._mask_them, "M"))
        )
        self.smooth = self._toggle(
            "Smooth maps", "smooth", "Ctrl+U", tip="Each pixel's mean over the patches that hold it"
        )
        self.maps_only = self._toggle("Maps alone", "maps_only", "Ctrl+M", tip="Hide the photos and the scores")
        self.all_methods = self._toggle("List all methods", "all_methods", "A", "All methods")
        self.all_methods.triggered.connect(lambda: controller.details_wanted.emit())
        self.see_why = action(page, "See why: the deciding method's map", self._see_why, "Y", short="See why")
        self.log_odds = self._toggle("Posterior as log odds", "as_log_odds", "Ctrl+L")

        self.rules = {
            key: self._choice(f"{rule.name}: {rule.title}", partial(controller.choose_rule, key), f"Ctrl+{number}")
            for number, (key, rule) in enumerate(RULES.items(), 1)
        }
        self.presets = {
            key: self._choice(preset.title, partial(shared.choose_preset, key), f"Ctrl+{number}", tip=preset.meaning)
            for number, (key, preset) in enumerate(presets().items(), len(RULES) + 1)
        }
        self.fourth_maps = {
            key: self._choice(text, partial(controller.show_detail, fourth_map=key), keys, short=FOURTH_MAPS[key])
            for key, (text, keys) in _FOURTH_MAP_ENTRIES.items()
        }
        self.topics = {
            key: self._choice(text, partial(controller.show_detail, topic=key), keys)
            for (key, text), keys in zip(TOPICS.items(), ("Ctrl+8", "Ctrl+9", "Ctrl+0", "V"), strict=True)
        }
        self.topics["steps"].setIconText("Steps")
        self.menus = [
            fill(QMenu(title, page), *choices)
            for title, choices in (
                ("Rule", self.rules.values()),
                ("Preset", self.presets.values()),
                ("Fourth map", self.fourth_maps.values()),
                ("Under the maps", self.topics.values()),
            )
        ]
        controller.changed.connect(self._refresh)
        controller.focus_changed.connect(self._refresh)

    def _choice(
        self, text: str, run: Callable[[], object], keys: str | None, short: str = "", tip: str = ""
    ) -> QAction:
        made = action(self._page, text, run, keys, short=short, tip=tip, checkable=True)
        made.triggered.connect(self._refresh)
        return made

    def _toggle(self, text: str, field: str, keys: str, short: str = "", tip: str = "") -> QAction:
        controller = self._controller

        def flip() -> None:
            controller.set_view(**{field: not getattr(controller.view, field)})

        made = self._choice(text, flip, keys, short, tip)
        controller.view_changed.connect(lambda: made.setChecked(getattr(controller.view, field)))
        return made

    @property
    def _discounted(self) -> frozenset[int]:
        comparison = self._controller.comparison
        return frozenset(np.flatnonzero(story.discounted_patches(comparison)).tolist() if comparison else ())

    def _see_why(self) -> None:
        if (comparison := self._controller.comparison) and comparison.deciding_method:
            self._controller.explain(comparison.deciding_method)

    def _show_them(self) -> None:
        is_shown = self._controller.focus.selected_in(0) == self._discounted
        self._controller.select(0, frozenset() if is_shown else self._discounted)

    def _mask_them(self) -> None:
        self._controller.select(0, frozenset())
        self._controller.toggle_mask(self._discounted)

    def _export_patches(self) -> None:
        if comparison := self._controller.comparison:
            write = partial(write_patch_table, comparison=comparison)
            self._transfers.export("Export the patch table", "patches", {"CSV (*.csv)": ".csv"}, write)

    def _refresh(self) -> None:
        controller, pair, discounted = self._controller, self._controller.shared.pair, self._discounted
        comparison = controller.comparison
        for needs_result in (self.export_patches, self.brush, self.leak):
            enable(needs_result, bool(comparison), "There is no comparison yet")
        decider = comparison.deciding_method if comparison else None
        has_map = bool(decider and (decider in mapped_methods() or LABELS[decider].rule))
        enable(self.see_why, has_map, "No method with a map decides this pair")
        enable(self.fourth_maps["averaging"], not controller.poses_are_equal, "At equal poses it is the third map")
        enable(self.unmask, bool(pair.masked), "No patch is masked")
        enable(self.mask_selection, bool(comparison and controller.maskable), "Pin or select the probe's patches first")
        enable(self.remove_oracle, pair.oracle is not None, "IGM has no second photo")
        enable(self.remove_against, pair.against is not None, "There is no second probe")
        enable(self.show_them, bool(discounted), "No patch fits only the probe's pose")
        is_some = bool(comparison and 0 < len(discounted) < comparison.grid.count)
        enable(self.mask_them, is_some, "None of the patches, or all, fit only the probe's pose")
        self.show_them.setChecked(bool(discounted) and controller.focus.selected_in(0) == discounted)
        self.mask_them.setChecked(bool(discounted) and discounted <= pair.masked)
        enable(self.fourth_maps["truth"], not controller.why_no_truth, controller.why_no_truth)
        for key, choice in self.presets.items():
            why_not = "This model lacks this preset. Choose a built-in one, or train another"
            enable(choice, comparison is None or key in comparison.model.presets, why_not)
        preset = pair.preset if self.presets[pair.preset].isEnabled() else DEFAULT_PRESET
        chosen = controller.rule, preset, controller.fourth_map, controller.view.topic
        for choices, key in zip((self.rules, self.presets, self.fourth_maps, self.topics), chosen, strict=True):
            for each, choice in choices.items():
                choice.setChecked(each == key)
