"""What the user can do on the Joint Bayesian page alone, as actions that menus, buttons and keys share."""

from functools import partial
from itertools import zip_longest

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from faceviz.engine.methods.joint_bayes.model import VARIANTS
from faceviz.engine.methods.registry import mapped_methods
from faceviz.gui.pages.joint_bayes.alternatives import VARIANT_MEANINGS
from faceviz.gui.pages.joint_bayes.state import TABS, TERMS, JointState
from faceviz.gui.widgets.controls import action, enable, fill
from faceviz.workflows import wording

_METHOD_KEYS = ("Ctrl+U", "Ctrl+R", "Ctrl+Shift+F", "N", "Shift+N")


class JointActions:
    def __init__(self, page: QWidget, state: JointState) -> None:
        self._page, self._state = page, state
        self._choices: dict[QAction, tuple[str, object]] = {}
        self.methods = {key: self._method(key, keys) for key, keys in zip_longest(mapped_methods(), _METHOD_KEYS)}
        self.terms = {
            key: action(page, name, partial(state.choose_term, key), keys, checkable=True)
            for (key, name), keys in zip(TERMS.items(), "CGPS", strict=True)
        }
        self.variants = {
            key: self._choice(f"{name}: {VARIANT_MEANINGS[key]}", "variant", key, f"Ctrl+{number}")
            for number, (key, name) in enumerate(VARIANTS.items(), 1)
        }
        self.forms = [
            self._choice("Four terms (Eq. 4 of Chen et al.)", "as_distance", False, "Ctrl+F", "Four terms"),
            self._choice(
                "A distance and the rest (Eq. 10 of Chen et al.)",
                "as_distance",
                True,
                "Ctrl+D",
                "Eq. 10 of Chen et al.",
            ),
        ]
        self.tabs = {
            key: self._choice(name, "detail", key, f"Ctrl+{letter}")
            for (key, name), letter in zip(TABS.items(), "6789LB", strict=True)
        }
        self.next_part = action(page, "The next descriptor's model", self._show_next_part, "Ctrl+0")
        self.steps = [
            action(page, text, partial(state.step_rank, by), key)
            for text, by, key in (("Next component", 1, "Ctrl+."), ("Previous component", -1, "Ctrl+,"))
        ]
        self.menus = [
            fill(QMenu("Method", page), *self.methods.values()),
            fill(QMenu("Map of", page), *self.terms.values()),
            fill(QMenu("Variant", page), *self.variants.values()),
            fill(QMenu("Terms", page), *self.forms),
            fill(QMenu("Under the maps", page), *self.tabs.values(), None, *self.steps, self.next_part),
        ]
        state.view_changed.connect(self._refresh)
        state.controller.changed.connect(self._refresh)
        self._refresh()

    def _method(self, key: str, keys: str | None) -> QAction:
        method, choose = mapped_methods()[key], partial(self._state.controller.choose_mapped_method, key)
        return action(
            self._page,
            ", ".join(filter(None, (method.title, method.meaning))),
            choose,
            keys,
            short=method.title,
            checkable=True,
        )

    def _choice(self, text: str, field: str, value: object, keys: str, short: str = "") -> QAction:
        choose = partial(self._state.show_detail, **{field: value})
        made = action(self._page, text, choose, keys, short=short, checkable=True)
        self._choices[made] = field, value
        return made

    def _show_next_part(self) -> None:
        self._state.show_detail(detail="model", part=self._state.view.part + 1)

    def _refresh(self) -> None:
        state, joint = self._state, self._state.joint
        for choice, (field, value) in self._choices.items():
            choice.setChecked(getattr(state.shown, field) == value)
        for key, choice in self.methods.items():
            is_chosen, comparison = key == state.controller.mapped_method, state.controller.comparison
            choice.setChecked(is_chosen)
            choice.setVisible(
                is_chosen or not mapped_methods()[key].is_brought or bool(comparison and key in comparison.explained)
            )
        mapped, shown = state.mapped_terms, state.term
        for key, choice in self.terms.items():
            choice.setChecked(key == shown)
            enable(choice, key in mapped, "This score has no such term")
        parts = joint.system.parts if joint else ()
        enable(self.next_part, len(parts) > 1, "There is no other descriptor")
        part = parts[state.view.part % len(parts)] if parts else None
        self.next_part.setIconText(
            f"{part.title}, weight {wording.number(part.weight, 2)}  ›" if part else "Descriptor"
        )
