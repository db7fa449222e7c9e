"""Every rule's score against its own genuine and impostor reference scores."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QToolTip

from faceviz.engine.free_parts.rules import RULES
from faceviz.engine.methods import METHOD_NAMES
from faceviz.gui import style
from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.pages.compare.panel import ComparePanel
from faceviz.gui.widgets.canvas import ARROWS, CENTRE, RIGHT, columns, rows
from faceviz.gui.widgets.score_strip import draw_dotted, draw_score_strip, explain_strip
from faceviz.workflows import wording
from faceviz.workflows.comparison import Comparison

_AXIS_HEIGHT = 13
_ROW_PARTS = (5, 7)


class ScorePanel(ComparePanel):
    def __init__(self, compare: CompareController) -> None:
        super().__init__(compare, "Scores")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def row_boxes(self) -> dict[str, QRectF]:
        comparison = self.controller.comparison
        keys = list(dict.fromkeys([*RULES, *(comparison.scores if comparison else ())]))
        return dict(zip(keys, rows(self.body.adjusted(0, 0, 0, -self.px(_AXIS_HEIGHT)), len(keys)), strict=True))

    def draw(self, painter: QPainter) -> None:
        self.heading(painter, "What does each method say?", "")
        self._draw_key(painter)
        comparison = self.controller.comparison
        for key, box in self.row_boxes().items():
            if comparison and key == self.compare.rule:
                painter.setPen(self.pen(self.theme.accent) if self.hasFocus() else Qt.PenStyle.NoPen)
                painter.setBrush(QColor(self.theme.well))
                painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            self._draw_row(painter, box.adjusted(6, 3, -8, -3), key, comparison)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        key = self._rule_at(event.position())
        if key in RULES:
            self.compare.choose_rule(key)
        elif key:
            self.controller.page_wanted.emit("joint-bayes")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            keys = list(RULES)
            self.compare.choose_rule(keys[(keys.index(self.compare.view.rule) + ARROWS[event.key()][1]) % len(keys)])
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (key := self._rule_at(QPointF(event.pos()))):
            QToolTip.showText(event.globalPos(), self._explanation(key), self)
            return True
        return super().event(event)

    def _rule_at(self, position: QPointF) -> str | None:
        return next((key for key, box in self.row_boxes().items() if box.contains(position)), None)

    def _explanation(self, key: str) -> str:
        meaning = RULES[key].title if key in RULES else "it uses no patches. Click for its own page"
        method = self.controller.comparison.scores.get(key) if self.controller.comparison else None
        return "\n".join([f"{METHOD_NAMES[key]}: {meaning}", *(explain_strip(method) if method else ())])

    def _draw_key(self, painter: QPainter) -> None:
        line = QRectF(0, self.px(17), min(self.width(), self.px(230)), self.px(15))
        entries = (("impostor pairs", self.theme.impostor), ("genuine pairs", self.theme.genuine))
        for box, (words, colour) in zip(columns(line, (1, 1), 4), entries, strict=True):
            painter.fillRect(
                QRectF(box.left(), box.top() + self.px(3), self.px(9), self.px(9)), style.tinted(colour, 0.7)
            )
            self.text(painter, box.adjusted(self.px(13), 0, 0, 0), words, self.theme.muted)

        axis = QRectF(6, self.height() - self.px(_AXIS_HEIGHT), self.width() - 14, self.px(_AXIS_HEIGHT))
        beside, strip = columns(axis, _ROW_PARTS, 10)
        draw_dotted(self, painter, beside.left() + 1, beside.top() + 1, beside.bottom())
        self.text(painter, beside.adjusted(self.px(7), 0, 0, 0), "equal-error line", self.theme.muted, size=10)
        self.text(painter, strip, "different", self.theme.different, size=10)
        self.text(painter, strip, "same", self.theme.same, size=10, align=RIGHT)

    def _draw_row(self, painter: QPainter, box: QRectF, key: str, comparison: Comparison | None) -> None:
        words, strip = columns(box, _ROW_PARTS, 10)
        spare = max(words.height() - self.px(34), 0) / 2
        upper, lower = rows(words.adjusted(0, spare, 0, -spare), 2)
        name, number = columns(upper, (1.1, 1), 2)
        self.text(
            painter, name if key in RULES else upper, METHOD_NAMES[key], self.theme.methods[key], size=13, bold=True
        )
        if comparison is None:
            return
        method = comparison.scores.get(key)
        if method is None:
            self.text(painter, lower, "no photo yet", self.theme.muted)
            invitation = "Add a second photo of the client"
            self.text(painter, strip, invitation, self.theme.accent, align=CENTRE, wrap=True)
            return
        if key in RULES:
            self.text(painter, number, wording.number(method.score), self.theme.muted, align=RIGHT)
        else:
            self.text(painter, lower, wording.signed(method.score), self.theme.muted, align=RIGHT)
        is_oracle = key in RULES and RULES[key].needs_oracle
        leaky = is_oracle and comparison.oracle_is_leaky
        verdict = "leaky" if leaky else wording.VERDICT_LABELS[method.verdict]
        colour = self.theme.warning if leaky else self.theme.verdict_colour(method.verdict)
        self.text(painter, lower, verdict, colour, size=style.BODY, bold=method.verdict in ("same", "different"))
        if method.reference:
            draw_score_strip(self, painter, strip, key, method.score, method.reference, dashed=is_oracle)
        else:
            why = "It has seen the probe" if leaky else "No reference for these poses"
            self.text(painter, strip, why, self.theme.muted, align=CENTRE, wrap=True)
