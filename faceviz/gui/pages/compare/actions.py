"""What the user can do on the Compare page alone, as actions that menus, buttons and keys share."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from faceviz.engine.free_parts.rules import RULES
from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.pages.compare.presets import PUBLISHED_TIP, TUNED_TIP
from faceviz.gui.pair.actions import SlotActions
from faceviz.gui.pair.transfers import Transfers
from faceviz.gui.widgets.controls import action, enable, fill
from faceviz.workflows.exports import write_patch_table


class CompareActions:
    def __init__(
        self, page: QWidget, controller: CompareController, transfers: Transfers, place_oracle: Callable[[], object]
    ) -> None:
        self._controller, shared = controller, controller.shared

        def export_patches() -> None:
            if comparison := controller.comparison:
                filters = {"CSV (*.csv)": ".csv"}
                transfers.export(
                    "Export the patch table", "patches", filters, lambda to: write_patch_table(to, comparison)
                )

        self.export_patches = action(page, "Export patch table…", export_patches, "Ctrl+Shift+E")
        self.oracle = SlotActions(page, shared, transfers, "oracle", place_oracle)
        self.remove_oracle = action(page, "Remove", lambda: shared.set_oracle(None), short="Clear")
        self.leak = action(page, "Use the probe itself (leaky)", lambda: shared.set_oracle(shared.pair.probe))
        fill(self.oracle.menu, None, self.leak, self.remove_oracle)

        def toggle(text: str, field: str, key: str, short: str, tip: str = "") -> QAction:
            def flip() -> None:
                controller.set_view(**{field: not getattr(controller.view, field)})

            made = action(page, text, flip, key, short=short, tip=tip, checkable=True)
            controller.changed.connect(lambda: made.setChecked(getattr(controller.view, field)))
            return made

        tip = "Drag over a map to leave patches out of the scores. Shift brings them back."
        self.paint = toggle("Paint patches out", "painting", "Ctrl+B", "Paint out", tip)
        self.smooth = toggle(
            "Smooth maps", "smooth", "Ctrl+U", "Smooth", "Each pixel's mean over the patches that hold it"
        )
        self.maps_only = toggle("Large maps", "maps_only", "Ctrl+M", "Large maps", "Hide the photos and the inspector")
        self.log_odds = toggle("Posterior as log odds", "as_log_odds", "Ctrl+L", "Log odds")
        self.hide_overlay = toggle(
            "Hide the maps' colours (or hold H)", "overlay_hidden", "Ctrl+Shift+H", "Hide colours"
        )
        tip = "Beside δ, how well the gallery's view really shows each patch, from the rendered head's geometry"
        self.truth = toggle("True visibility beside δ", "shows_truth", "Ctrl+D", "Truth", tip)
        self.toggle_patches = action(page, "Paint the selection out or in", controller.toggle_focused_patches, "Del")
        self.restore = action(page, "Bring all patches back", lambda: shared.paint(shared.pair.painted_out, False))

        self.rules = {
            key: action(
                page,
                f"{rule.name}: {rule.title}",
                partial(controller.choose_rule, key),
                f"Ctrl+{n}",
                checkable=True,
            )
            for n, (key, rule) in enumerate(RULES.items(), 1)
        }
        self.published, self.tuned = (
            action(page, text, partial(shared.choose_preset, tuned), key, tip=tip, checkable=True)
            for text, tuned, key, tip in (
                ("As published", False, "Ctrl+6", PUBLISHED_TIP),
                ("Tuned", True, "Ctrl+7", TUNED_TIP),
            )
        )
        for choices in (self.rules.values(), (self.published, self.tuned)):
            group = QActionGroup(page)
            for choice in choices:
                group.addAction(choice).triggered.connect(self._refresh)
        self.rule_menu = fill(QMenu("Rule", page), *self.rules.values())
        self.preset_menu = fill(QMenu("Preset", page), self.published, self.tuned)
        controller.changed.connect(self._refresh)
        controller.focus_changed.connect(self._refresh)

    def _refresh(self) -> None:
        controller, pair = self._controller, self._controller.shared.pair
        compared = controller.comparison is not None
        for needs_result in (self.export_patches, self.paint, self.leak):
            enable(needs_result, compared, "There is no comparison yet")
        enable(self.restore, bool(pair.painted_out), "No patch is painted out")
        focused = controller.focus.patch is not None or bool(controller.focus.selected)
        enable(self.toggle_patches, compared and focused, "Pin or select patches on a map first")
        enable(self.remove_oracle, pair.oracle is not None, "IGM has no second photo")
        self.rules[controller.rule].setChecked(True)
        enable(self.truth, not controller.why_no_truth, controller.why_no_truth)
        self.truth.setChecked(controller.shows_truth)
        lacks_tuned = controller.comparison is not None and controller.comparison.model.tuned is None
        enable(self.tuned, not lacks_tuned, "This model has no tuned preset. Choose a built-in one, or train another")
        (self.tuned if pair.tuned and not lacks_tuned else self.published).setChecked(True)
