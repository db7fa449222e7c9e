"""What the user can do to the pair on any page, as actions that menus, buttons and keys share."""

import sys
from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from faceviz.gui.pair.controller import PairController
from faceviz.gui.pair.state import SIDES, SLOT_NAMES, Slot, Target
from faceviz.gui.pair.transfers import Transfers
from faceviz.gui.widgets.controls import action, enable, fill

_KEYS = QKeySequence.StandardKey
_OPEN_KEYS = {"gallery": "Ctrl+G", "probe": "Ctrl+O", "against": "Ctrl+Shift+A", "oracle": "Ctrl+I"}
_MODELS = {None: "Automatic", "photos": "Built in, for photos", "rendered": "Built in, for rendered heads"}


class SlotActions:
    def __init__(
        self,
        parent: QWidget,
        controller: PairController,
        transfers: Transfers,
        slot: Slot,
        place: Callable[[], object],
    ) -> None:
        self._controller, self._slot = controller, slot
        name = SLOT_NAMES[slot]
        self.open = action(parent, f"Open {name}…", lambda: transfers.open_photo(slot), _OPEN_KEYS[slot], short="Open")
        self.paste = action(parent, f"Paste as {name}", lambda: transfers.paste(slot))
        self.place = action(parent, "Place the five points by clicking", place)
        self.reset = action(parent, "Reset points and yaw", lambda: controller.step_face(slot, 0), short="Reset")
        self.next_face = action(parent, "Use the next face", lambda: controller.step_face(slot, 1))
        self.menu = fill(
            QMenu(name[0].upper() + name[1:], parent),
            self.open,
            self.paste,
            None,
            self.place,
            self.reset,
            self.next_face,
        )
        controller.changed.connect(self._refresh)

    def _refresh(self) -> None:
        subject = self._controller.pair.subject(self._slot)
        found = subject.found if subject else ()
        enable(self.place, subject is not None, "Open a photo first")
        enable(self.reset, bool(subject and found and subject.face not in found), "Points and yaw are as found")
        enable(self.next_face, len(found) > 1, "No other face was found in this photo")


class StripActions:
    def __init__(self, parent: QWidget, controller: PairController, transfers: Transfers) -> None:
        self._controller = controller
        self.add = action(parent, "Add photos of this person…", transfers.add_gallery_photos, "Ctrl+Shift+G", short="+")
        self.paste = action(
            parent, "Paste another photo of this person", lambda: transfers.paste("strip"), "Ctrl+Shift+V"
        )
        self.show_next = action(parent, "Show this person's next photo", lambda: controller.bring_forward(1), "Ctrl+]")
        self.remove = action(parent, "Remove the photo that is showing", controller.remove_gallery_photo, short="−")
        self.add_spare = action(
            parent, "Add another photo of the gallery's person", controller.add_spare_gallery, "Ctrl+Shift+J"
        )
        controller.changed.connect(self._refresh)

    def _refresh(self) -> None:
        pair, adding = self._controller.pair, self._controller.is_adding
        for needs_several in (self.show_next, self.remove):
            enable(needs_several, bool(pair.also_gallery), "The gallery does not have several photos")
        why_not = "There is no other photo of this person" if pair.example else "Open an example first"
        enable(self.add_spare, bool(pair.spare_gallery) and not adding, "A photo is loading" if adding else why_not)


class PairActions:
    def __init__(
        self,
        parent: QWidget,
        controller: PairController,
        transfers: Transfers,
        place_points: Callable[[Slot], object],
        paste_target: Callable[[], Target],
    ) -> None:
        self._controller, self.transfers = controller, transfers
        self.slots = {
            slot: SlotActions(parent, controller, transfers, slot, partial(place_points, slot)) for slot in SIDES
        }
        self.strip = strip = StripActions(parent, controller, transfers)
        fill(self.slots["gallery"].menu, None, strip.add, strip.paste, strip.show_next, strip.remove)
        self.paste = action(parent, "Paste photo", lambda: transfers.paste(paste_target()), _KEYS.Paste)
        self.undo = action(parent, "Undo", lambda: controller.step_history(-1), _KEYS.Undo)
        self.redo = action(parent, "Redo", lambda: controller.step_history(1), "Ctrl+Shift+Z")
        self.redo.setShortcuts([self.redo.shortcut(), QKeySequence("Ctrl+Y")])
        self.swap = action(parent, "Swap gallery and probe", controller.swap, "Ctrl+T", short="Swap")
        back = partial(controller.page_wanted.emit, "learn")
        self.to_lesson = action(parent, "Back to the lesson", back, "PgDown", short="‹ Lesson")
        # The page keys are a clicker's. On macOS, ⌫ masks patches.
        self.to_lesson.setShortcuts(
            [QKeySequence(key) for key in ("PgDown", "PgUp", *["Backspace"] * (sys.platform != "darwin"))]
        )
        self.to_lesson.setVisible(False)

        def example(text: str, genuine: bool, rendered: bool, key: str | None = None, short: str = "") -> QAction:
            return action(parent, text, lambda: controller.open_example(genuine, rendered), key, short=short)

        self.genuine = example("Next example of one person", True, False, "Ctrl+J", "Same person")
        self.impostor = example("Next example of two people", False, False, "Ctrl+K", "Different people")
        self.stranger = action(
            parent,
            "One person against a stranger",
            partial(controller.open_contrast, "stranger"),
            "Ctrl+Shift+K",
            short="Both",
        )
        self.two_poses = action(parent, "One person in two poses", partial(controller.open_contrast, "pose"))
        self.rendered_examples = (
            example("Rendered heads: one person", True, True),
            example("Rendered heads: two people", False, True),
        )
        self.models = {
            key: action(parent, text, partial(controller.choose_model, key), checkable=True)
            for key, text in _MODELS.items()
        }
        self.model_file = action(parent, "From a file…", transfers.open_model, checkable=True)
        tip = "The model that scored this trial in the study"
        self.trial_model = action(parent, "This trial's", lambda: None, tip=tip, checkable=True)
        self._library: dict[str, QAction] = {}
        self._model_group = QActionGroup(parent)
        self._model_group.triggered.connect(self._refresh)
        for choice in (*self.models.values(), self.model_file, self.trial_model):
            self._model_group.addAction(choice)
        controller.changed.connect(self._refresh)

    def offer_models(self, library: dict[str, QAction]) -> None:
        """Offer the library's choices, by name, in place of the last ones."""
        self._library = library
        for choice in library.values():
            self._model_group.addAction(choice)
        self._refresh()

    def _refresh(self) -> None:
        history = self._controller.history
        enable(self.undo, history.can_undo, "There is nothing to undo")
        enable(self.redo, history.can_redo, "There is nothing to redo")
        pair = history.current
        follows_trial = bool(pair.trial and pair.trial.model)
        self.trial_model.setVisible(follows_trial)
        chosen = self.models.get(pair.model) or self._library.get(pair.model or "", self.model_file)
        (self.trial_model if follows_trial else chosen).setChecked(True)
