"""Everything that the user can do on the page, as actions that menus, buttons and keys share."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from faceviz.engine.free_parts.rules import RULES
from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.pages.compare.state import SLOT_NAMES, Slot
from faceviz.gui.pages.compare.transfers import Transfers
from faceviz.gui.widgets.controls import action, enable, fill

_KEYS = QKeySequence.StandardKey
_OPEN_KEYS = {"gallery": "Ctrl+G", "probe": "Ctrl+O", "oracle": "Ctrl+I"}
_MODELS = {None: "Automatic", "photos": "Built in, for photos", "rendered": "Built in, for rendered heads"}


class SlotActions:
    def __init__(
        self,
        page: QWidget,
        controller: CompareController,
        transfers: Transfers,
        slot: Slot,
        place: Callable[[], object],
    ) -> None:
        name = SLOT_NAMES[slot]
        self.open = action(page, f"Open {name}…", lambda: transfers.open_photo(slot), _OPEN_KEYS[slot], short="Open")
        self.paste = action(page, f"Paste as {name}", lambda: transfers.paste(slot))
        self.place = action(page, "Place the five points by clicking", place)
        self.reset = action(page, "Reset points and pose", lambda: controller.step_face(slot, 0), short="Reset")
        self.next_face = action(page, "Use the next face", lambda: controller.step_face(slot, 1))
        self.menu = fill(
            QMenu(name[0].upper() + name[1:], page),
            self.open,
            self.paste,
            None,
            self.place,
            self.reset,
            self.next_face,
        )


class CompareActions:
    def __init__(
        self,
        page: QWidget,
        controller: CompareController,
        transfers: Transfers,
        place_points: Callable[[Slot], object],
        active_slot: Callable[[], Slot],
    ) -> None:
        self._controller = controller
        self.slots = {
            slot: SlotActions(page, controller, transfers, slot, partial(place_points, slot)) for slot in SLOT_NAMES
        }
        self.paste = action(page, "Paste photo", lambda: transfers.paste(active_slot()), _KEYS.Paste)
        self.export_figure = action(page, "Export figure…", transfers.export_figure, "Ctrl+E")
        self.export_patches = action(page, "Export patch table…", transfers.export_patches, "Ctrl+Shift+E")
        self.undo = action(page, "Undo", lambda: controller.step_history(-1), _KEYS.Undo)
        self.redo = action(page, "Redo", lambda: controller.step_history(1), "Ctrl+Shift+Z")
        self.redo.setShortcuts([self.redo.shortcut(), QKeySequence("Ctrl+Y")])
        self.swap = action(page, "Swap gallery and probe", controller.swap, "Ctrl+T", short="Swap")
        self.remove_oracle = action(page, "Remove", lambda: controller.set_oracle(None), short="Clear")
        self.leak = action(page, "Use the probe itself (leaky)", lambda: controller.set_oracle(controller.pair.probe))
        fill(self.slots["oracle"].menu, None, self.leak, self.remove_oracle)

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
        self.toggle_patches = action(page, "Paint the selection out or in", controller.toggle_focused_patches, "Del")
        self.restore = action(
            page, "Bring all patches back", lambda: controller.paint(controller.pair.painted_out, False)
        )

        def example(text: str, genuine: bool, rendered: bool, key: str | None = None, short: str = "") -> QAction:
            return action(page, text, lambda: controller.open_example(genuine, rendered), key, short=short)

        self.genuine = example("Next example of one person", True, False, "Ctrl+J", "Same person")
        self.impostor = example("Next example of two people", False, False, "Ctrl+K", "Different people")
        self.rendered_examples = (
            example("Rendered heads: one person", True, True),
            example("Rendered heads: two people", False, True),
        )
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
        self.models = {
            key: action(page, text, partial(controller.choose_model, key), checkable=True)
            for key, text in _MODELS.items()
        }
        self.model_file = action(page, "From a file…", transfers.open_model, checkable=True)
        for choices in (self.rules.values(), (*self.models.values(), self.model_file)):
            group = QActionGroup(page)
            for choice in choices:
                group.addAction(choice).triggered.connect(self._refresh)
        self.model_menu = fill(QMenu("&Model", page), *self.models.values(), None, self.model_file)
        self.rule_menu = fill(QMenu("Rule", page), *self.rules.values())
        self.export_menu = fill(QMenu("Export", page), self.export_figure, self.export_patches)
        controller.changed.connect(self._refresh)
        controller.focus_changed.connect(self._refresh)

    def _refresh(self) -> None:
        controller, pair = self._controller, self._controller.pair
        compared = controller.comparison is not None
        for needs_result in (self.export_figure, self.export_patches, self.paint):
            enable(needs_result, compared, "There is no comparison yet")
        enable(self.undo, controller.history.can_undo, "There is nothing to undo")
        enable(self.redo, controller.history.can_redo, "There is nothing to redo")
        enable(self.restore, bool(pair.painted_out), "No patch is painted out")
        focused = controller.focus.patch is not None or bool(controller.focus.selected)
        enable(self.toggle_patches, compared and focused, "Pin or select patches on a map first")
        enable(self.remove_oracle, pair.oracle is not None, "IGM has no second photo")
        enable(self.leak, compared, "There is no comparison yet")
        for slot, actions in self.slots.items():
            subject = pair.subject(slot)
            found = subject.found if subject else ()
            enable(actions.place, subject is not None, "Open a photo first")
            enable(
                actions.reset,
                bool(subject and found and subject.face not in found),
                "Points and pose are as found",
            )
            enable(actions.next_face, len(found) > 1, "No other face was found in this photo")
        self.rules[controller.rule].setChecked(True)
        self.models.get(pair.model, self.model_file).setChecked(True)
