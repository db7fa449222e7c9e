"""The Joint Bayesian page's layout and actions: the answer, then the evidence, then the detail."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QMenu, QStackedWidget, QWidget

from faceviz.engine.joint_bayes.model import VARIANTS
from faceviz.engine.joint_bayes.system import CROSS_POSE, KEY
from faceviz.engine.methods import METHOD_NAMES
from faceviz.gui.page import Desk, Entries, is_flag, is_index, restored_view
from faceviz.gui.pages.joint_bayes.directions import DirectionBars, DirectionPlane
from faceviz.gui.pages.joint_bayes.guide import GUIDE
from faceviz.gui.pages.joint_bayes.model_panel import ModelPanel
from faceviz.gui.pages.joint_bayes.region_maps import RegionMaps
from faceviz.gui.pages.joint_bayes.rivals import VARIANT_MEANINGS, BaselineAnswers, VariantSwitches
from faceviz.gui.pages.joint_bayes.split import IdentitySplit
from faceviz.gui.pages.joint_bayes.state import DETAILS, JointState, View
from faceviz.gui.pages.joint_bayes.waterfall import Waterfall
from faceviz.gui.pages.joint_bayes.worth_panel import WorthPanel
from faceviz.gui.pair.page import PairPage
from faceviz.gui.pair.transfers import Writer
from faceviz.gui.widgets.card import Card
from faceviz.gui.widgets.controls import action, button, enable, fill
from faceviz.workflows import wording
from faceviz.workflows.comparison import Comparison


class JointBayesPage(PairPage):
    guide = GUIDE

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.state = state = JointState(desk.pair)
        self.maps, self.waterfall = RegionMaps(state), Waterfall(state)
        self.bars, self.plane = DirectionBars(state), DirectionPlane(state)
        self.split, self.model, self.worth = IdentitySplit(state), ModelPanel(state), WorthPanel(state)
        self.switches, self.baselines = VariantSwitches(state), BaselineAnswers(state)
        for photo in self.cards.values():
            photo.shows_joint_crop = True
        self._build_actions()
        self._lay_out()
        state.changed.connect(self._refresh)
        self._refresh()

    def answer_words(self, comparison: Comparison) -> tuple[str, str]:
        key, variant = self.controller.joint_method, self.state.view.variant
        if (joint := comparison.joints.get(key)) is None:
            return f"This model has no {METHOD_NAMES[key]} part.", "Choose another in the Model menu."
        return wording.joint_headline(joint, variant), wording.joint_note(joint, variant)

    def figure_writer(self) -> Writer | None:
        joint, view, credit = self.state.joint, self.state.view, self.controller.pair.credit
        if joint is None or (comparison := self.controller.comparison) is None:
            return None

        def write(path: Path) -> None:
            from faceviz.figures.joint_figure import save_joint_figure

            save_joint_figure(path, comparison, joint, view.variant, view.as_distance, credit)

        return write

    def view_state(self) -> dict[str, Any]:
        return asdict(self.state.view)

    def restore_view(self, state: dict[str, Any]) -> None:
        view = restored_view(
            View(),
            state,
            variant=lambda key: key in list(VARIANTS),
            detail=lambda key: key in list(DETAILS),
            as_distance=is_flag,
            overlay_hidden=is_flag,
            rank=is_index,
            part=is_index,
        )
        self.state.set_view(**asdict(view))

    def fit(self) -> None:
        super().fit()
        for frame in self._evidence:
            frame.setFixedHeight(round(min(0.47 * self.height(), 0.14 * self.width() + 116 * self.theme.scale)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_H:
            self.state.set_view(overlay_hidden=True)
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_H and not event.isAutoRepeat():
            self.state.set_view(overlay_hidden=False)

    def _build_actions(self) -> None:
        state = self.state
        self._choices: dict[QAction, tuple[str, object]] = {}

        def choice(text: str, field: str, value: object, key: str | None, short: str = "") -> QAction:
            made = action(self, text, partial(state.set_view, **{field: value}), key, short=short, checkable=True)
            self._choices[made] = field, value
            return made

        self.methods = {
            key: action(
                self,
                text,
                partial(self.controller.choose_joint_method, key),
                keys,
                short=METHOD_NAMES[key],
                checkable=True,
            )
            for key, text, keys in (
                (KEY, "Joint Bayesian, as for frontal faces", "Ctrl+U"),
                (CROSS_POSE, "Cross-pose, made for turned faces", "Ctrl+R"),
            )
        }
        self.variants = {
            key: choice(f"{name}: {VARIANT_MEANINGS[key]}", "variant", key, f"Ctrl+{number}")
            for number, (key, name) in enumerate(VARIANTS.items(), 1)
        }
        self.forms = [
            choice("The score as four terms (Eq. 4)", "as_distance", False, "Ctrl+F", "Four terms"),
            choice("The score as a distance and the rest (Eq. 10)", "as_distance", True, "Ctrl+D", "Eq. 10"),
        ]
        self.details = {
            key: choice(name, "detail", key, f"Ctrl+{number}") for number, (key, name) in enumerate(DETAILS.items(), 6)
        }
        self.next_part = action(self, "The next descriptor's model", self._show_next_part, "Ctrl+0")
        steps = [
            action(self, text, partial(self._step_direction, by), key)
            for text, by, key in (("Next direction", 1, "Ctrl+."), ("Previous direction", -1, "Ctrl+,"))
        ]
        variants = fill(QMenu("Variant", self), *self.variants.values())
        details = *self.details.values(), *steps, self.next_part
        self.entries = Entries(view=[*self.methods.values(), None, variants, *self.forms, None, *details])

    def _lay_out(self) -> None:
        switched = _with_switch(self.maps, self.methods.values()), _with_switch(self.waterfall, self.forms)
        self._evidence = [Card(each) for each in (self.cards["gallery"], self.cards["probe"], *switched)]
        self.add_row(*zip(self._evidence, (15, 15, 30, 40), strict=True))

        self._detail = QStackedWidget()
        for widget in (_beside((self.bars, 11), (self.plane, 9)), self.split, self.model, self.worth):
            self._detail.addWidget(widget)
        self._part_button = button(self.next_part, "small")
        tabs = [(button(tab, "tab"), 0) for tab in self.details.values()]
        header = _beside(*tabs, (QWidget(), 1), (self._part_button, 0), gap=2)
        rivals = _beside((self.switches, 1), (self.baselines, 1))
        self.add_row((Card(header, self._detail), 61), (Card(rivals), 40), stretch=1)

    def _step_direction(self, by: int) -> None:
        self.state.set_view(detail="directions")
        self.bars.step(by)

    def _show_next_part(self) -> None:
        self.state.set_view(detail="model", part=self.state.view.part + 1)

    def _refresh(self) -> None:
        view, joint = self.state.view, self.state.joint
        for choice, (field, value) in self._choices.items():
            choice.setChecked(getattr(view, field) == value)
        for key, choice in self.methods.items():
            choice.setChecked(key == self.controller.joint_method)
        self._detail.setCurrentIndex(list(DETAILS).index(view.detail))
        parts = joint.system.parts if joint else ()
        enable(self.next_part, len(parts) > 1, "There is no other descriptor")
        self._part_button.setVisible(view.detail == "model" and bool(parts))
        if parts:
            part = parts[view.part % len(parts)]
            self.next_part.setIconText(f"{part.title}, weight {wording.number(part.weight, 2)}  ›")
        self.answer.follow()


def _with_switch(panel: QWidget, choices: Iterable[QAction]) -> QWidget:
    """The panel, with the choices in its top right corner."""
    both = QWidget()
    grid = QGridLayout(both)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.addWidget(panel, 0, 0)
    corner = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight
    grid.addWidget(_beside(*((button(choice, "tab"), 0) for choice in choices), gap=2), 0, 0, corner)
    return both


def _beside(*widgets: tuple[QWidget, int], gap: int = 16) -> QWidget:
    """Each widget comes with its share of the width."""
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(gap)
    for widget, share in widgets:
        layout.addWidget(widget, share)
    return row
