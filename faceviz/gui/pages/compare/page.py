"""The Compare page's layout. The simple view is three maps and a sentence; Details adds the rest."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.figures.pair import patch_maps
from faceviz.figures.pair.patch_views import gallery_marks
from faceviz.gui.page import GAP, Entries, PageContext, is_flag, is_index, restored_view
from faceviz.gui.pages.compare.actions import CompareActions
from faceviz.gui.pages.compare.controller import FOURTH_MAPS, TOPICS, CompareController, CompareView, Focus
from faceviz.gui.pages.compare.inspector import Inspector
from faceviz.gui.pages.compare.map_panel import MapPanel
from faceviz.gui.pages.compare.scatter import ScatterPanel
from faceviz.gui.pages.compare.score_panel import AllScores, StoryScores
from faceviz.gui.pages.compare.story_panels import StoryPanel, VerdictPanel
from faceviz.gui.pair.answer import Words
from faceviz.gui.pair.page import PairPage
from faceviz.gui.pair.photo_card import PhotoCard
from faceviz.gui.pair.scoring import spreads_for_figure
from faceviz.gui.pair.state import Slot
from faceviz.gui.pair.transfers import Writer
from faceviz.gui.widgets.card import Card
from faceviz.gui.widgets.controls import action, button, button_row, label
from faceviz.workflows import wording
from faceviz.workflows.pair.comparison import Comparison

_OTHER_RULES = " ".join(f"{rule.name}, the {rule.title}, {rule.note}." for rule in RULES.values() if rule.note)

GUIDE = f"""
<p><b>The headline</b> is the verdict of the most reliable method at these poses. Strangers who share a flaw, a room
or a look also score high, so <i>same</i> is withheld unless enough is left without those. V shows that evidence.</p>
<p>The probe's face is cut into overlapping patches. Each coloured cell is the centre of one.
Where a patch lies plays no part in the score.</p>
<p><b>Patch posterior P.</b> Blue patches fit the gallery's person, the client, better than they fit the world model
(UBM) of people in general.</p>
<p><b>Pose weight δ.</b> Yellow patches could also occur in the gallery's pose. Dark ones occur only in the probe's.
δ does not depend on who is in the gallery.</p>
<p><b>GM, AM and WIAM.</b> GM is the geometric mean of the posteriors, so a few very bad patches sink it. AM is their
arithmetic mean, which forgives those. WIAM, the world intersection arithmetic mean, weights that mean by δ.</p>
<p><b>What δ changes.</b> Blue patches raise the score from AM to WIAM: they are good and gain weight, or bad and lose
it. Red ones lower it. The cells add up to WIAM − AM exactly. At equal poses δ is 1 everywhere, and the maps show GM's
penalty and the averaging step instead.</p>
<p><b>Where the evidence comes from.</b> Point at a patch, and the gallery's patches that share its components light up.
The four that are most like it are outlined.</p>
<p><b>The strips.</b> The marker is this pair, over the scores of reference pairs as far apart in pose. Over the blue
bar the verdict is <i>same</i>, and over the red bar <i>different</i>; at most 5% of the other sort of pair land there.
Between them it leans to the side that its likelihood ratio favours. Impostors' scores rise from GM to WIAM too, so two
rules' raw scores cannot be compared.</p>
<p><b>Details</b> adds more, and <i>All methods</i> the other rules. {_OTHER_RULES}
An error bar is one standard deviation under landmark jitter. On rendered heads, <i>Visibility</i> shows how well
the gallery's view really shows each patch, which δ follows only loosely.</p>
<table cellspacing="4">
<tr><td><b>On a map</b></td><td>Hover for numbers, click to inspect, drag to select. The wheel zooms, and 0 shows all.
Arrows move, Esc clears, the delete key masks the selection. Hold H to see the face.</td></tr>
<tr><td><b>On a photo&nbsp;</b></td><td>Drag a point, or choose it with 1 to 5 and use the arrows. The wheel zooms.
Drop or paste another photo.</td></tr>
<tr><td><b>Anywhere</b></td><td>A double click or F4 fills the window with a panel, and Esc comes back.</td></tr>
</table>
"""
_ACROSS, _DOWN = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom


class ComparePage(PairPage):
    guide = GUIDE

    def __init__(self, context: PageContext) -> None:
        super().__init__(context)
        self.compare = compare = CompareController(context.pair)
        self.commands = commands = CompareActions(self, compare, self.transfers, self.place_points)
        self._shows_oracle = False
        self._arrangement: object = None
        self._marked: object = None
        self._add_photos()
        self.maps = [
            MapPanel(compare, self.display, title, make)
            for title, make in (
                ("Patch posterior P", lambda each: patch_maps.posterior_map(each, compare.view.as_log_odds)),
                ("Pose weight δ", lambda each: patch_maps.pose_maps(compare.rows)[0](each)),
                ("What δ changes", lambda each: patch_maps.pose_maps(compare.rows)[1](each)),
                ("Fourth map", compare.make_fourth_map),
            )
        ]
        self.strips, self.scores = (
            StoryScores(compare),
            AllScores(compare, commands.presets.values(), commands.all_methods),
        )
        self.story = StoryPanel(compare, commands.show_them, commands.mask_them)
        self.inspector, self.scatter = Inspector(compare), ScatterPanel(compare)
        self.verdict = VerdictPanel(compare)
        self._lay_out()
        self.answer.offer(commands.see_why, "small")
        masking = commands.brush, commands.mask_selection, commands.mask_them, commands.unmask
        self.display.menu.addActions([commands.smooth, commands.log_odds, commands.maps_only, commands.show_them])
        self.entries = Entries(
            export=[commands.export_patches],
            edit=[commands.against.menu, commands.oracle.menu, None, *masking],
            view=[commands.see_why, commands.all_methods, *commands.menus],
        )
        compare.oracle_wanted.connect(lambda: self.show_slot("oracle"))
        compare.details_wanted.connect(lambda: self.display.set(details=True))
        compare.changed.connect(self._arrange)
        compare.focus_changed.connect(self._arrange)
        compare.changed.connect(self._mark_gallery)
        compare.focus_changed.connect(self._mark_gallery)
        context.pair_actions.slots["gallery"].menu.triggered.connect(lambda: self.show_slot("gallery"))

    @property
    def holds_notices(self) -> bool:
        return self.compare.is_brushing and self.compare.view.masking

    def answer_words(self, comparison: Comparison) -> Words:
        against, note = self.controller.against, wording.grounds(comparison)
        if against:
            names = (each.method_label(key) for each in (comparison, against) if (key := each.deciding_method))
            note = f"Decided by {decider}." if (decider := " and ".join(dict.fromkeys(names))) else note
        more = *comparison.withheld, wording.reference_note(comparison), wording.deciding_ratio(comparison)
        return Words(wording.headline(comparison, against), note, " ".join(more).strip())

    def errors(self) -> list[str]:
        return [*super().errors(), *self.controller.scores.against_error.splitlines()]

    def warnings(self) -> list[str]:
        warnings, pair, against = super().warnings(), self.controller.pair, self.controller.against
        for subject, name in ((pair.oracle, "IGM's second photo"), (pair.against, "the second probe")):
            if subject and subject.face is None:
                warnings.append(f"No face was found in {name}. Click its five points to use it.")
        warnings += [
            f"Probe 2: {each}"
            for each in (against.warnings if against else ())
            if each not in warnings or each.startswith("The probe")
        ]
        return warnings

    def figure_writer(self) -> Writer | None:
        controller, compare = self.controller, self.compare
        if (comparison := controller.comparison) is None or controller.is_hasty:
            return None
        pair, with_bars = controller.pair, bool(controller.spreads)
        options: dict[str, Any] = {
            "against": controller.against,
            "fourth_map": compare.fourth_map,
            "rule": compare.rule,
            "look": patch_maps.Look(self.display.opacity, compare.view.smooth),
            "as_log_odds": compare.view.as_log_odds,
            "credit": pair.credit,
        }

        def write(path: Path) -> None:
            from faceviz.figures.pair.comparison_figure import save_comparison_figure

            save_comparison_figure(path, comparison, spreads=spreads_for_figure(pair) if with_bars else None, **options)

        return write

    def lesson_view(self) -> tuple[str, dict[str, float | str]]:
        """A lesson shows the three maps, unless one is enlarged or Details has the share."""
        compare, card = self.compare, self.enlargement.card
        fourth = "all" if compare.fourth_map == "truth" else compare.fourth_map
        middle = ("all", "averaging") if compare.poses_are_equal else ("delta", "change")
        maps: dict[Card | None, str] = dict(zip(self._map_cards, ("posterior", *middle, fourth), strict=True))
        shown = maps.get(card, "share" if self.display.details and fourth == "share" else "all")
        scale = "log-odds" if compare.view.as_log_odds else "probability"
        values: dict[str, float | str] = {"map": shown, "preset": self.controller.pair.preset, "rule": compare.rule}
        panel = "patch" if compare.focus.pinned is not None else "steps" if self.controller.against else "scores"
        panel = compare.view.topic if self.display.details else panel
        enlarged = next((key for key, each in self._cards.items() if each is card and key in TOPICS), "scores")
        values |= {"scale": scale, "panel": enlarged if card or compare.view.maps_only else panel}
        if compare.focus.pinned is not None:
            values |= {"pin": compare.focus.pinned, "pinned_on": ("probe", "against")[compare.focus.row]}
        return "compare", values

    def view_state(self) -> dict[str, Any]:
        focus = self.compare.kept_focus
        selection = {"pinned": focus.pinned, "selected": sorted(focus.selected), "row": focus.row}
        return super().view_state() | asdict(self.compare.view) | selection | {"shows_oracle": self._shows_oracle}

    def restore_view(self, state: dict[str, Any]) -> None:
        state = _upgraded(state)
        view = restored_view(
            CompareView(),
            state,
            rule=lambda key: key in list(RULES),
            fourth_map=lambda key: key in list(FOURTH_MAPS),
            topic=lambda key: key in list(TOPICS),
            **dict.fromkeys(("smooth", "as_log_odds", "masking", "maps_only", "all_methods"), is_flag),
        )
        pinned, selected = state.get("pinned"), state.get("selected")
        patches = frozenset(filter(is_index, selected if isinstance(selected, list) else ()))
        self.compare.restore_focus(
            Focus(None, pinned if is_index(pinned) else None, patches, int(state.get("row") == 1))
        )
        self._shows_oracle = state.get("shows_oracle") is True
        self.display.restore(state, self._shows_oracle or view.rule != CompareView.rule or view.fourth_map == "truth")
        self.compare.set_view(**asdict(view))

    def fit(self) -> None:
        super().fit()
        self._arrange()

    def show_slot(self, slot: Slot) -> None:
        """Show a slot's photo. The gallery and IGM's photo take turns in one place."""
        if slot in ("gallery", "oracle"):
            self._shows_oracle = slot == "oracle"
            self.display.set(details=self.display.details or self._shows_oracle)

    def place_points(self, slot: Slot) -> None:
        self.show_slot(slot)
        super().place_points(slot)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        compare, focus = self.compare, self.compare.focus
        if event.key() == Qt.Key.Key_Escape and (focus.pinned is not None or focus.selected or compare.view.masking):
            compare.set_focus(hovered=None, pinned=None, selected=frozenset(), row=0)
            compare.set_view(masking=False)
        else:
            super().keyPressEvent(event)

    def _add_photos(self) -> None:
        commands, controller = self.commands, self.controller
        to_oracle = action(self, "Show IGM's second photo", controller.use_spare_oracle, short="+ IGM")
        to_gallery = action(self, "Show the gallery photo", lambda: self.show_slot("gallery"), short="Back")
        to_oracle.triggered.connect(lambda: self.show_slot("oracle"))
        commands.oracle.menu.addActions([to_oracle, to_gallery])
        commands.oracle.menu.triggered.connect(
            lambda chosen: self.show_slot("gallery" if chosen is to_gallery else "oracle")
        )
        self.cards["oracle"] = PhotoCard(controller, "oracle", commands.oracle.open, commands.remove_oracle)
        self.cards["against"] = PhotoCard(controller, "against", commands.remove_against, commands.against.reset)
        self.cards["oracle"].heading.add_button(to_gallery)
        self._to_oracle = self.cards["gallery"].heading.add_button(to_oracle)
        example = action(
            self,
            "An example: one person against a stranger",
            self.context.pair_actions.stranger.trigger,
            short="Example",
        )
        commands.against.menu.addAction(example)
        self.offer = SecondProbeOffer(commands.against.open, example)
        self.frames |= {"oracle": Card(self.cards["oracle"]), "against": Card(self.offer, self.cards["against"])}
        self.photo_column.insertWidget(0, self.frames["oracle"], 1)
        self.photo_column.addWidget(self.frames["against"])

    def _mark_gallery(self) -> None:
        """Show where the evidence of the patch in focus comes from."""
        compare = self.compare
        has_patch = compare.focus.patch is not None and self.controller.scores.pair is self.controller.pair
        if (inspected := compare.inspected if has_patch else None) != self._marked:
            self._marked = inspected
            self.cards["gallery"].view.show_marks(gallery_marks(*inspected) if inspected else None)

    def _lay_out(self) -> None:
        commands = self.commands
        self._map_cards = [Card(panel) for panel in self.maps]
        self._scores_card = Card(self.scores)
        self._cards = {
            "strips": Card(self.strips),
            "steps": Card(self.story),
            "patch": Card(self.inspector),
            "scatter": Card(self.scatter),
            "verdict": Card(self.verdict),
        }
        self._tabs = button_row(*commands.topics.values(), None, commands.brush, None, *commands.fourth_maps.values())
        self._lower = QWidget()
        self._lower_box, self._middle = QBoxLayout(_ACROSS, self._lower), QBoxLayout(_DOWN)
        self._lower_box.setContentsMargins(0, 0, 0, 0)
        maps, whole = QHBoxLayout(), QHBoxLayout()
        for card in self._map_cards:
            maps.addWidget(card, 1)
        for card in self._cards.values():
            self._lower_box.addWidget(card, 1)
        self._middle.addLayout(maps, 1)
        self._middle.addWidget(self._tabs)
        self._middle.addWidget(self._lower)
        whole.addLayout(self._middle, 1)
        whole.addWidget(self._scores_card)
        self.evidence.addLayout(whole, 1)
        for layout in (maps, whole, self._middle, self._lower_box):
            layout.setSpacing(GAP)

    def _arrange(self) -> None:
        """Place the panels. With two rows of maps, the simple view's lower ones move aside and leave the height."""
        view, details, scale = self.compare.view, self.display.details, self.theme.scale
        has_second, is_plain = self.controller.pair.against is not None, self.theme.hides_settings
        is_beside = has_second and not details
        lower = [view.topic] if details else ["strips", "steps"] if self.compare.focus.pinned is None else ["patch"]
        arrangement = lower, details, view.maps_only, has_second, self._shows_oracle, self.size(), self.theme
        if arrangement == self._arrangement:
            return
        self._arrangement, shows_oracle = arrangement, self._shows_oracle and details
        is_crowded = details and is_plain and self.width() < 1000 * scale
        for widget, is_shown in (
            (self.photos, not (view.maps_only or is_crowded)),
            (self.frames["gallery"], not shows_oracle),
            (self.frames["oracle"], shows_oracle),
            (self.frames["against"], has_second or not is_plain),
            (self.cards["against"], has_second),
            (self.offer, not has_second),
            (self._to_oracle, details and not is_plain),
            (self._map_cards[3], details),
            (self._tabs, details and not view.maps_only),
            (self._scores_card, details and not view.maps_only),
            (self._lower, not view.maps_only),
            *((card, key in lower) for key, card in self._cards.items()),
        ):
            widget.setVisible(is_shown)
        self.photo_column.setStretchFactor(self.frames["against"], has_second)
        self._scores_card.setFixedWidth(round(max(0.215 * self.width(), 225 * scale)))
        self._middle.setDirection(_ACROSS if is_beside else _DOWN)
        self._lower_box.setDirection(_DOWN if is_beside else _ACROSS)
        has_waterfall = details or (self.height() >= 560 * scale if is_beside else self.width() >= 1150 * scale)
        self.story.arrange(has_waterfall, not (details or is_beside), _DOWN if is_beside else _ACROSS)
        for key, share in zip(
            ("strips", "steps"), ((4, 5) if has_waterfall else (2, 1)) if is_beside else (1, 2), strict=True
        ):
            self._lower_box.setStretchFactor(self._cards[key], share)
        least = 140 * scale + 16 if details or lower == ["patch"] or not is_plain else 130 * scale
        height = max(least, (0.25 if has_second else 0.37) * self.height() * details)
        self._lower.setMinimumSize(0, 0)
        self._lower.setMaximumSize(self.maximumSize())
        if is_beside:
            self._lower.setFixedWidth(round(max(0.3 * self.width(), 290 * scale)))
        else:
            self._lower.setFixedHeight(round(height))


def _upgraded(state: dict[str, Any]) -> dict[str, Any]:
    """An older view state, as it was shown: with all methods, and before Details the share map and the inspector."""
    state = state and {"all_methods": True} | state
    if "details" in state or not state:
        return state
    fourth_map = "truth" if state.get("shows_truth") is True else "share"
    return {"masking": state.get("painting"), "fourth_map": fourth_map, "topic": "patch"} | state


class SecondProbeOffer(QWidget):
    """An offer that stands where a second probe would, so that a photo can be dropped on it."""

    def __init__(self, opening: QAction, example: QAction) -> None:
        super().__init__()
        self.setToolTip("Compare the same gallery with a stranger, or with another pose. Drop a photo here")
        column, row = QVBoxLayout(self), QHBoxLayout()
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(label("+ Drop a second probe", "muted"), 0, Qt.AlignmentFlag.AlignHCenter)
        column.addLayout(row)
        for source in (opening, example):
            made = button(source, "small")
            made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            row.addWidget(made)
