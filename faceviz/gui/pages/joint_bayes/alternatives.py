"""Other answers for the same pair: the variants of Table 2 of Chen et al., and their baselines."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.engine.methods.joint_bayes.breakdown import JointScore, baseline_title
from faceviz.engine.methods.joint_bayes.model import VARIANTS
from faceviz.figures.pair.score_curves import Pin, score_strip
from faceviz.figures.pair.waterfall import MATRICES
from faceviz.figures.theme import Mark, mark_of
from faceviz.gui import style
from faceviz.gui.charts.view import ChartView
from faceviz.gui.pages.joint_bayes.panel import JointPanel
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.widgets.canvas import ARROWS, Canvas
from faceviz.workflows import wording

VARIANT_MEANINGS = {
    "both": "the full model",
    "a_to_0": "the cross term alone",
    "g_to_0": "no cross term: the faces are never compared",
    "a_to_g": "a Mahalanobis distance, with G as its metric",
    "g_to_a": "a Mahalanobis distance, with A as its metric",
}

# Widths in unscaled pixels.
_VERDICT, _RATE, _LEAST_STRIP = 132, 62, 50


class Entry(NamedTuple):
    name: str
    method: MethodScore
    mark: Mark
    meaning: str = ""
    is_chosen: bool = False

    @property
    def answer(self) -> str:
        return wording.verdict_label(self.method)


class AnswerRow(Canvas):
    """A name, its verdict and its EER on one line, with its strip where there is room."""

    fills_card = True
    clicked = Signal()

    def __init__(self, name_width: int) -> None:
        super().__init__("")
        self.entry: Entry | None = None
        self._name_width = name_width
        self.strip = ChartView("Reference scores")
        self.strip.setParent(self)
        self.strip.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def show_entry(self, entry: Entry) -> None:
        self.entry, method = entry, entry.method
        self.setAccessibleName(f"{entry.name}: {entry.answer}")
        self.setToolTip("\n".join([f"{entry.name}: {wording.number(method.score)}", *wording.explain_score(method)]))
        self.strip.show_chart(score_strip(Pin(method, entry.mark)))
        self._place_strip()
        self.update()

    @property
    def is_dimmed(self) -> bool:
        return bool(self.strip.box.opacity() < 1)

    def draw(self, painter: QPainter) -> None:
        if self.entry is None:
            return
        (name, method, _, meaning, is_chosen), theme = self.entry, self.theme
        if is_chosen:
            painter.fillRect(QRectF(0, 1, 3, self.height() - 2), style.tinted(theme.accent))

        def write(left: float, right: float, words: str, colour: str, bold: bool = False) -> None:
            box = QRectF(self.px(left), 0, self.px(right - left), self.height())
            self.text(painter, box, words, colour, size=style.BODY, bold=bold)

        verdict, rate = self._name_width, self._name_width + _VERDICT
        write(6, verdict, name, theme.accent if is_chosen else theme.text, bold=bool(meaning))
        write(66, verdict, meaning, theme.muted)
        said = method.verdict
        write(verdict, rate, self.entry.answer, theme.verdict_colour(said), said in ("same", "different"))
        if method.reference_eer is not None:
            write(rate, rate + _RATE, f"EER {method.reference_eer:.0%}", theme.muted)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.ignore()  # The card fills the window.

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_strip()

    def _place_strip(self) -> None:
        left = round(self.px(self._name_width + _VERDICT + _RATE))
        self.strip.setGeometry(left, 1, max(self.width() - left, 1), self.height() - 2)
        self.strip.setVisible(self.width() - left >= self.px(_LEAST_STRIP))


class _Answers(JointPanel):
    """A panel whose rows fill a column from the top, and then the next."""

    def __init__(self, state: JointState, title: str, name_width: int) -> None:
        super().__init__(state, title)
        self.rows: list[AnswerRow] = []
        self._name_width, body = name_width, QWidget()
        self._grid = QGridLayout(body)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(0)
        self._grid.setHorizontalSpacing(20)
        self.lay_out(body)

    def choose(self, place: int) -> None: ...

    def show_entries(self, entries: Sequence[Entry]) -> None:
        for place in range(len(self.rows), len(entries)):
            self.rows.append(row := AnswerRow(self._name_width))
            for part in (row, row.strip):
                part.set_theme(self.theme)
            row.clicked.connect(lambda place=place: self.choose(place))
            self._grid.addWidget(row, place % len(VARIANTS), place // len(VARIANTS))
        for place, row in enumerate(self.rows):
            row.setVisible(place < len(entries))
            if place < len(entries):
                row.show_entry(entries[place])


class Variants(_Answers):
    def __init__(self, state: JointState) -> None:
        super().__init__(state, "Variants: are both A and G needed?", 356)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_score(self, joint: JointScore) -> None:
        self.heading.show_words(self.accessibleName(), f"{MATRICES} → means replaced by. Click one to take it apart.")
        chosen, methods = self.state.view.variant, joint.variants
        self.show_entries(
            [
                Entry(name, methods[key], self.mark, VARIANT_MEANINGS[key], key == chosen)
                for key, name in VARIANTS.items()
            ]
        )

    def choose(self, place: int) -> None:
        self.state.set_view(variant=list(VARIANTS)[place % len(VARIANTS)])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.choose(list(VARIANTS).index(self.state.view.variant) + ARROWS[event.key()][1])
        else:
            super().keyPressEvent(event)


class Baselines(_Answers):
    """This system and its baselines. One that has none is set beside the pair's other scores."""

    def __init__(self, state: JointState) -> None:
        super().__init__(state, "Baselines", 196)

    def show_score(self, joint: JointScore) -> None:
        if joint.baselines:
            self.heading.show_words("Baselines", f"What do they say, all on {joint.system.parts[0].title} alone?")
            self.show_entries([Entry(baseline_title(key), each, self.mark) for key, each in joint.baselines.items()])
        elif comparison := self.controller.comparison:
            self.heading.show_words("Other methods", f"{joint.system.title} has no baselines. What do the others say?")
            scores = comparison.scores
            keys = dict.fromkeys((joint.system.key, *reversed(scores)))
            self.show_entries(
                [Entry(comparison.method_label(key), scores[key], mark_of(self.theme, key, scores)) for key in keys]
            )
