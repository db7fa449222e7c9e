"""Methods' scores, each against its own genuine and impostor reference scores."""

from collections.abc import Iterable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QVBoxLayout

from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.registry import DEFAULT_PRESET, LABELS, METHOD_NAMES, is_oracle, mapped_methods, presets
from faceviz.figures.pair.score_curves import method_strip
from faceviz.figures.theme import mark_of
from faceviz.gui.pages.compare.controller import CompareController, ComparePanel
from faceviz.gui.widgets.canvas import ARROWS
from faceviz.gui.widgets.controls import button
from faceviz.gui.widgets.heading import Heading
from faceviz.gui.widgets.score_row import ScoreRow, StripKey
from faceviz.workflows import wording
from faceviz.workflows.pair import story
from faceviz.workflows.pair.comparison import Comparison


def method_rows(comparison: Comparison | None) -> list[str]:
    """Every rule, and the other methods that scored. Another preset's rule has a row only if it decides."""
    others = [key for key in comparison.scores if key not in RULES] if comparison else []
    return [*RULES, *(key for key in others if not LABELS[key].rule or key == comparison.deciding_method)]  # type: ignore[union-attr]


class StoryScores(ComparePanel):
    """The scores at the two ends of the story, GM and WIAM."""

    drag_stride = 4

    def __init__(self, compare: CompareController) -> None:
        super().__init__(compare, "Scores")
        self.rows: dict[str, ScoreRow] = {}
        self._drawn: dict[str, object] = {}
        self._row_column = QVBoxLayout()
        self.column = self.stack((StripKey(), 0))
        self.column.insertLayout(0, self._row_column, 1)

    @property
    def keys(self) -> Sequence[str]:
        return story.ENDS

    def shows(self) -> object:
        return self.controller.scores, self.controller.spreads, self.compare.rule, self.keys

    def refresh(self) -> None:
        for key in self.rows.keys() - self.keys:
            self.rows.pop(key).setParent(None)
            del self._drawn[key]
        for place, key in enumerate(self.keys):
            if key not in self.rows:
                self.rows[key] = self.make_row(key)
                self._row_column.insertWidget(place, self.rows[key], 1)
            self._fill(key, self.rows[key])

    def make_row(self, key: str) -> ScoreRow:
        row = ScoreRow(METHOD_NAMES[key])
        for part in (row, row.strip):
            part.set_theme(self.theme)
        return row

    def _fill(self, key: str, row: ScoreRow) -> None:
        probes, spread = self.compare.rows, self.controller.spreads.get(key)
        methods = [each.scores[key] for each in probes if key in each.scores]
        threshold = self.controller.study_threshold(key)
        if (drawn := (methods, spread, threshold, self.theme, bool(probes))) == self._drawn.get(key):
            return
        self._drawn[key] = drawn
        colour = mark_of(self.theme, key, self.keys).colour
        strip = method_strip(self.theme, key, probes, spread, threshold)
        row.show_scores(METHOD_NAMES[key], colour, methods, strip, self._why_no_strip(key), threshold)
        meaning = LABELS[key].meaning + ". Click to see it taken apart" * (key in mapped_methods())
        lines = wording.explain_score(methods[0], spread) if methods else []
        row.tip = "\n".join([f"{METHOD_NAMES[key]}: {meaning}", *lines])

    def _why_no_strip(self, key: str) -> str:
        comparison = self.controller.comparison
        if comparison is None:
            return ""
        if key not in comparison.scores:
            return "Add a second photo of the client"
        if is_oracle(key) and comparison.oracle_is_leaky:
            return "Leaky: it has seen the probe"
        lacks_any = is_oracle(key) and comparison.model.preset != DEFAULT_PRESET
        return f"No reference {'in this preset' if lacks_any else 'for these poses'}"


class AllScores(StoryScores):
    """The main methods' scores, or on request all. A click or the arrows choose the one to explain."""

    def __init__(self, compare: CompareController, switches: Iterable[QAction], list_all: QAction) -> None:
        super().__init__(compare)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.heading = Heading("Scores")
        self.switch = [self.heading.add_button(switch) for switch in switches]
        self.column.insertWidget(0, self.heading)
        self.column.addWidget(button(list_all, "small"), 0, Qt.AlignmentFlag.AlignHCenter)

    @property
    def keys(self) -> Sequence[str]:
        comparison, chosen = self.controller.comparison, self.compare.view.rule
        main = {*(story.main_methods(comparison) if comparison else story.STORY_RULES), chosen}
        return [key for key in method_rows(comparison) if key in main or self.compare.view.all_methods]

    def refresh(self) -> None:
        super().refresh()
        comparison, other = self.controller.comparison, self.controller.scores.other_wiam
        name, wiam = (f"{presets()[other[0]].title}, WIAM", other[1]) if other else ("", None)
        self.heading.show_words("Scores", f"{name}: {wording.verdict_label(wiam)}" if wiam else "")
        self.heading.setToolTip(
            "\n".join([f"{name}: {wording.number(wiam.score)}", *wording.explain_score(wiam)]) if wiam else ""
        )
        for key, row in self.rows.items():
            row.set_state(bool(comparison) and key == self.compare.rule, key in self.controller.lagging)

    def make_row(self, key: str) -> ScoreRow:
        row = super().make_row(key)
        row.setCursor(Qt.CursorShape.PointingHandCursor)
        row.clicked.connect(partial(self.compare.explain, key))
        return row

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            keys = list(RULES)
            self.compare.choose_rule(keys[(keys.index(self.compare.view.rule) + ARROWS[event.key()][1]) % len(keys)])
        else:
            super().keyPressEvent(event)
