"""The headline and its note: the page's own for a finished comparison, or else why there is none."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QAction, QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QToolButton

from faceviz.gui import style
from faceviz.gui.pair.controller import PairController
from faceviz.gui.pair.panel import Panel
from faceviz.gui.pair.state import SIDES, Trial
from faceviz.gui.widgets.canvas import CENTRE, split_top
from faceviz.gui.widgets.controls import action, button, show_tip
from faceviz.gui.widgets.parts import show_tip_at
from faceviz.workflows import wording
from faceviz.workflows.pair.comparison import Comparison

HEIGHT = 48
_LONGEST_NOTE = 130  # In letters, which a projector fits on one line.


class Words(NamedTuple):
    """A headline, with a `note` of one short line. `more` is the note's tooltip."""

    headline: str
    note: str = ""
    more: str = ""


class Answer(Panel):
    fills_card = False

    def __init__(
        self, controller: PairController, word: Callable[[Comparison], Words], instead: Callable[[], Words | None]
    ) -> None:
        super().__init__(controller, "Answer")
        self._word, self._instead, self._words = word, instead, Words("")
        self._worded: object = None
        self.say_more = action(self, "More about this answer", self._say_more, "I")
        self._offers: list[QToolButton] = []
        self._column = self.stack()
        self._column.setSpacing(0)

    def offer(self, source: QAction, look: str) -> QToolButton:
        """Put a button at the end of the headline, or a second one at the end of the note."""
        self._offers.append(button(source, look))
        side = Qt.AlignmentFlag.AlignBottom if self._offers[1:] else Qt.AlignmentFlag.AlignTop
        self._column.addWidget(self._offers[-1], 0, Qt.AlignmentFlag.AlignRight | side)
        return self._offers[-1]

    def shows(self) -> object:
        """The words to show. During a drag they wait for the scores."""
        is_between = self.controller.is_hasty and self.controller.scores.pair is not self.controller.pair
        if not (is_between and self.controller.scores is self._worded):
            self._words, self._worded = self.words(), self.controller.scores
        return self._words

    def refresh(self) -> None:
        self.setAccessibleDescription(" ".join(self._words).strip())
        self.update()

    @property
    def is_dimmed(self) -> bool:
        """Whether a drag has left behind the method that the words are about."""
        controller, comparison = self.controller, self.controller.comparison
        return (controller.mapped_system or (comparison and comparison.deciding_method)) in controller.lagging

    def words(self) -> Words:
        controller, pair = self.controller, self.controller.pair
        if words := self._instead() or (controller.comparison and self._word(controller.comparison)):
            if pair.trial and pair.trial.decisions:
                words = _of_a_trial(pair.trial, words, None if pair.embeddings else controller.comparison)
            if len(both := f"{pair.truth} {words.note}".strip()) <= _LONGEST_NOTE:
                return words._replace(note=both)
            return words._replace(more=f"{pair.truth} {words.more}".strip())
        for role, subject in (("gallery", pair.gallery), ("probe", pair.probe)):
            if subject and subject.face is None:
                return Words(f"No face was found in the {role} photo.", "Click its five points, or open another photo.")
        if lacking := [each.slot for each in pair.absent if each.slot in SIDES and not pair.subject(each.slot)]:
            return Words(f"The {lacking[0]} photo is missing.", "Locate it from the File menu, or open another photo.")
        if controller.comparison_error:
            return Words("These faces cannot be compared.", "Undo goes back a step.")
        return Words("Open two photos to compare." if controller.jobs.is_idle else "Comparing…")

    def draw(self, painter: QPainter) -> None:
        headline, note, more = self._words
        first, second = split_top(QRectF(self.rect()).adjusted(2, 0, 0, 0), self.px(29))
        for line, offered in zip((first, second), self._offers, strict=False):
            line.setRight(offered.x() - self.px(6) if offered.isVisible() else line.right())
        self.text(painter, first, headline, size=style.HEADLINE, bold=True)
        self.text(painter, second, note, self.theme.muted, size=style.BODY)
        if more and not self.theme.hides_settings:
            side = self.px(13)
            left = min(second.left() + self.width_of(note, style.BODY) + self.px(4), second.right() - side - 1)
            sign = QRectF(left, second.center().y() - side / 2, side, side)
            self.text(painter, sign, "i", self.theme.accent, size=10, bold=True, align=CENTRE)
            painter.drawEllipse(sign)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._say_more()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            show_tip(self, event, self.words().more)
            return True
        return super().event(event)

    def _say_more(self) -> None:
        show_tip_at(self, self.words().more)


def _of_a_trial(trial: Trial, words: Words, comparison: Comparison | None) -> Words:
    """Lead with what the study did. A fold's model has no verdicts, but a finished model's still comes first."""
    if comparison is None or comparison.verdict is None:
        return Words(f"{trial.headline}.", trial.outcome, words.more)
    return words._replace(
        headline=f"{wording.capitalised(wording.answer(comparison))}. In the study, {trial.headline}."
    )
