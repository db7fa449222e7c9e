"""The Compare page's layout: the answer, then the evidence, then the detail."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget

from faceviz.engine.faces.alignment import CropRecipe
from faceviz.engine.free_parts.rules import RULES
from faceviz.figures import patch_maps
from faceviz.figures.theme import Theme
from faceviz.gui.page import ANSWER_HEIGHT, GAP, MARGIN, Desk, Entries, is_flag, is_index, restored_view
from faceviz.gui.pages.compare.actions import CompareActions
from faceviz.gui.pages.compare.captions import ScatterTitle
from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.pages.compare.drawer import SettingsDrawer
from faceviz.gui.pages.compare.guide import GUIDE
from faceviz.gui.pages.compare.inspector import Inspector
from faceviz.gui.pages.compare.map_panel import MapPanel
from faceviz.gui.pages.compare.presets import answer_words
from faceviz.gui.pages.compare.scatter import PatchScatter
from faceviz.gui.pages.compare.score_panel import ScorePanel
from faceviz.gui.pages.compare.state import Focus, View
from faceviz.gui.pair.page import PairPage
from faceviz.gui.pair.photo_card import PhotoCard
from faceviz.gui.pair.scoring import spreads_for_figure
from faceviz.gui.pair.state import Slot
from faceviz.gui.pair.transfers import Writer
from faceviz.gui.widgets.card import Card
from faceviz.gui.widgets.controls import action, enable
from faceviz.workflows.comparison import Comparison

# The scores' column, as a fraction of the page's width.
_SIDE_FRACTION = 0.215
_KEPT_FLAGS = ("smooth", "as_log_odds", "overlay_hidden", "painting", "maps_only", "shows_truth")


class ComparePage(PairPage):
    guide = GUIDE

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        controller, pair_actions = desk.pair, desk.pair_actions
        self._crop = CropRecipe()
        self.compare = compare = CompareController(controller)
        self.commands = commands = CompareActions(self, compare, self.transfers, lambda: self.place_points("oracle"))
        self.settings = action(self, "Settings", self._toggle_drawer, "Ctrl+,", checkable=True)
        self._add_oracle_card()
        self.maps = (
            MapPanel(compare, "Posterior", lambda c: patch_maps.posterior_map(c, compare.view.as_log_odds)),
            MapPanel(compare, "Pose weight δ", patch_maps.delta_map),
            MapPanel(compare, "Share of the score", compare.last_map),
        )
        self.maps[1].add_switch(commands.truth)
        self.scores = ScorePanel(compare, (commands.published, commands.tuned))
        self.inspector, self.scatter = Inspector(compare), PatchScatter(compare)
        self.drawer = SettingsDrawer(compare, commands)
        self._scatter_title = ScatterTitle(compare)
        self._lay_out()
        display = commands.smooth, commands.log_odds, commands.hide_overlay, self.settings
        self.entries = Entries(
            export=[commands.export_patches],
            edit=[commands.oracle.menu, None, commands.paint, commands.toggle_patches, commands.restore],
            view=[commands.rule_menu, commands.preset_menu, commands.truth, commands.maps_only, None, *display],
            header=[commands.paint],
            header_if_room=[self.settings],
        )

        compare.oracle_wanted.connect(lambda: self.show_slot("oracle"))
        pair_actions.slots["gallery"].menu.triggered.connect(lambda: self.show_slot("gallery"))
        commands.maps_only.toggled.connect(self.fit, Qt.ConnectionType.QueuedConnection)
        controller.changed.connect(self._follow_crop)

    def answer_words(self, comparison: Comparison) -> tuple[str, str]:
        return answer_words(comparison)

    def warnings(self) -> list[str]:
        warnings, oracle = super().warnings(), self.controller.pair.oracle
        if oracle and oracle.face is None:
            warnings.append("No face was found in IGM's second photo. Click its five points to use it.")
        return warnings

    def figure_writer(self) -> Writer | None:
        view, rule, credit = self.compare.view, self.compare.rule, self.controller.pair.credit
        if (comparison := self.controller.comparison) is None or self.controller.is_hasty:
            return None
        with_truth, with_bars, pair = self.compare.shows_truth, bool(self.controller.spreads), self.controller.pair

        def write(path: Path) -> None:
            from faceviz.figures.comparison_figure import save_comparison_figure

            save_comparison_figure(
                path,
                comparison,
                rule,
                opacity=view.opacity,
                smooth=view.smooth,
                as_log_odds=view.as_log_odds,
                credit=credit,
                with_truth=with_truth,
                spreads=spreads_for_figure(pair) if with_bars else None,
            )

        return write

    def view_state(self) -> dict[str, Any]:
        view, focus = self.compare.view, self.compare.kept_focus
        return {
            **{name: getattr(view, name) for name in ("rule", "opacity", *_KEPT_FLAGS)},
            "pinned": None if focus.pinned is None else int(focus.pinned),
            "selected": sorted(map(int, focus.selected)),
            "settings_open": self.settings.isChecked(),
            "shows_oracle": self._client_side.currentWidget() is self.cards["oracle"],
        }

    def restore_view(self, state: dict[str, Any]) -> None:
        view = restored_view(
            View(),
            state,
            rule=lambda key: key in list(RULES),
            opacity=lambda part: type(part) in (int, float) and 0 <= part <= 1,
            **dict.fromkeys(_KEPT_FLAGS, is_flag),
        )
        pinned, selected = state.get("pinned"), state.get("selected")
        patches = frozenset(filter(is_index, selected if isinstance(selected, list) else ()))
        self.compare.restore_focus(Focus(None, pinned if is_index(pinned) else None, patches))
        self.compare.set_view(**asdict(view))
        self.settings.setChecked(state.get("settings_open") is True)
        self._toggle_drawer()
        self.show_slot("oracle" if state.get("shows_oracle") is True else "gallery")

    def fit(self) -> None:
        """The evidence is as tall as the maps' shape asks for, and the detail gets the rest."""
        super().fit()
        maps_only = self.compare.view.maps_only
        for frame in (*self._evidence[: -len(self.maps)], *self._detail):
            frame.setVisible(not maps_only)
        scale, count = self.theme.scale, len(self.maps if maps_only else self._evidence)
        room = self.height() - ANSWER_HEIGHT * scale - 4 * GAP if maps_only else 0.56 * self.height()
        side = round(self.width() * _SIDE_FRACTION)
        column = (self.width() - side - 2 * MARGIN - count * GAP) / count
        height = min((column - 18) * self._crop.height / self._crop.width + 18 + 84 * scale, room)
        for frame in (*self._evidence, self._side[0]):
            frame.setFixedHeight(round(height))
        for frame in self._side:
            frame.setFixedWidth(side)
        self._scatter_title.setFixedHeight(round(32 * scale))

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        enable(self.settings, not theme.hides_settings, "The projector theme hides the settings")
        self._toggle_drawer()

    def show_slot(self, slot: Slot) -> None:
        """The gallery and IGM's photo take turns in one card."""
        if slot != "probe":
            self._client_side.setCurrentWidget(self.cards[slot])

    def place_points(self, slot: Slot) -> None:
        self.show_slot(slot)
        super().place_points(slot)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_H:
            self.compare.set_view(overlay_hidden=True)
        elif event.key() == Qt.Key.Key_Escape:
            self.compare.set_focus(hovered=None, pinned=None, selected=frozenset())
            self.compare.set_view(painting=False)
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_H and not event.isAutoRepeat() and not event.modifiers():
            self.compare.set_view(overlay_hidden=False)

    def _add_oracle_card(self) -> None:
        oracle = self.commands.oracle
        to_oracle = action(self, "Show IGM's second photo", self._show_oracle, short="+ IGM")
        to_gallery = action(self, "Show the gallery photo", lambda: self.show_slot("gallery"), short="Back")
        oracle.menu.addActions([to_oracle, to_gallery])
        oracle.menu.triggered.connect(lambda chosen: self.show_slot("gallery" if chosen is to_gallery else "oracle"))
        self.cards["oracle"] = PhotoCard(self.controller, "oracle", (oracle.open, self.commands.remove_oracle))
        self.cards["oracle"].add_switch(to_gallery)
        self.cards["gallery"].add_switch(to_oracle)
        self._client_side = QStackedWidget()
        self._client_side.addWidget(self.cards["gallery"])
        self._client_side.addWidget(self.cards["oracle"])

    def _lay_out(self) -> None:
        self._evidence = [Card(widget) for widget in (self._client_side, self.cards["probe"], *self.maps)]
        self._side = Card(self.scores), Card(self._scatter_title, self.scatter)
        self._detail = Card(self.inspector), self._side[1]
        self.rows.insertWidget(0, self.drawer)
        self.add_row(*((frame, 1) for frame in self._evidence), (self._side[0], 0))
        self.add_row((self._detail[0], 1), (self._detail[1], 0), stretch=1)
        self.rows.addStretch()

    def _follow_crop(self) -> None:
        comparison = self.controller.comparison
        if comparison and comparison.model.worlds.recipe.crop != self._crop:
            self._crop = comparison.model.worlds.recipe.crop
            self.fit()

    def _toggle_drawer(self) -> None:
        self.drawer.setVisible(self.settings.isChecked() and not self.theme.hides_settings)

    def _show_oracle(self) -> None:
        self.controller.use_spare_oracle()
        self.show_slot("oracle")
