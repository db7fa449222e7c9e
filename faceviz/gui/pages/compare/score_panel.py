"""Every rule's score against its own genuine and impostor reference scores."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPolygonF
from PySide6.QtWidgets import QToolTip

from faceviz.engine.evaluation.reference import Reference
from faceviz.engine.free_parts.rules import RULES
from faceviz.figures.score_curves import score_curves
from faceviz.figures.theme import METHOD_MARKERS
from faceviz.gui import style
from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.pages.compare.panel import ComparePanel
from faceviz.gui.widgets.canvas import ARROWS, CENTRE, RIGHT, columns, rows, split_top
from faceviz.workflows import wording
from faceviz.workflows.comparison import Comparison

# A marker as a regular polygon: its corners, and the angle of the first.
_MARKER_SHAPES = {"o": (20, 0), "s": (4, 45), "D": (4, 0), "^": (3, -90), "v": (3, 90)}
_AXIS_HEIGHT = 13
_ROW_PARTS = (5, 7)


class ScorePanel(ComparePanel):
    def __init__(self, compare: CompareController) -> None:
        super().__init__(compare, "Scores")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def row_boxes(self) -> dict[str, QRectF]:
        return dict(zip(RULES, rows(self.body.adjusted(0, 0, 0, -self.px(_AXIS_HEIGHT)), len(RULES)), strict=True))

    def draw(self, painter: QPainter) -> None:
        self.heading(painter, "What does each rule say?", "")
        self._draw_key(painter)
        comparison = self.controller.comparison
        for key, box in self.row_boxes().items():
            if comparison and key == self.compare.rule:
                painter.setPen(self.pen(self.theme.accent) if self.hasFocus() else Qt.PenStyle.NoPen)
                painter.setBrush(QColor(self.theme.well))
                painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            self._draw_row(painter, box.adjusted(6, 3, -8, -3), key, comparison)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if key := self._rule_at(event.position()):
            self.compare.choose_rule(key)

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
        lines = [f"{RULES[key].name}: {RULES[key].title}"]
        method = self.controller.comparison.scores.get(key) if self.controller.comparison else None
        if method and (reference := method.reference):
            same, different = wording.number(reference.same_above), wording.number(reference.different_below)
            lines += [
                f"Same above {same} (blue bar), different below {different} (red bar).",
                f"Equal error at {wording.number(reference.threshold)} (dotted): {method.reference_eer:.1%} "
                f"of {len(reference.pooled.genuine):,} genuine and {len(reference.pooled.impostor):,} impostor pairs.",
            ]
        return "\n".join(lines)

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
        self._draw_dotted(painter, beside.left() + 1, beside.top() + 1, beside.bottom())
        self.text(painter, beside.adjusted(self.px(7), 0, 0, 0), "equal-error line", self.theme.muted, size=10)
        self.text(painter, strip, "different", self.theme.different, size=10)
        self.text(painter, strip, "same", self.theme.same, size=10, align=RIGHT)

    def _draw_row(self, painter: QPainter, box: QRectF, key: str, comparison: Comparison | None) -> None:
        words, strip = columns(box, _ROW_PARTS, 10)
        spare = max(words.height() - self.px(34), 0) / 2
        upper, lower = rows(words.adjusted(0, spare, 0, -spare), 2)
        name, number = columns(upper, (1.1, 1), 2)
        self.text(painter, name, RULES[key].name, self.theme.methods[key], size=13, bold=True)
        if comparison is None:
            return
        method = comparison.scores.get(key)
        if method is None:
            self.text(painter, lower, "no photo yet", self.theme.muted)
            invitation = "Add a second photo of the client"
            self.text(painter, strip, invitation, self.theme.accent, align=CENTRE, wrap=True)
            return
        self.text(painter, number, wording.number(method.score), self.theme.muted, align=RIGHT)
        leaky = RULES[key].needs_oracle and comparison.oracle_is_leaky
        verdict = "leaky" if leaky else wording.VERDICT_LABELS[method.verdict]
        colour = self.theme.warning if leaky else self.theme.verdict_colour(method.verdict)
        self.text(painter, lower, verdict, colour, size=style.BODY, bold=method.verdict in ("same", "different"))
        if method.reference:
            self._draw_strip(painter, strip, key, method.score, method.reference)
        else:
            why = "It has seen the probe" if leaky else "No reference for these poses"
            self.text(painter, strip, why, self.theme.muted, align=CENTRE, wrap=True)

    def _draw_strip(self, painter: QPainter, box: QRectF, key: str, score: float, reference: Reference) -> None:
        curves = score_curves(reference)
        plot, zones = split_top(box, box.height() - self.px(3))

        def x_of(value: float) -> float:
            return box.left() + box.width() * curves.place(value)

        painter.setPen(Qt.PenStyle.NoPen)
        xs = np.linspace(plot.left(), plot.right(), len(curves.genuine))
        for heights, colour in ((curves.impostor, self.theme.impostor), (curves.genuine, self.theme.genuine)):
            outline = [QPointF(x, plot.bottom() - h * plot.height()) for x, h in zip(xs, heights, strict=True)]
            painter.setBrush(style.tinted(colour, 0.5))
            painter.drawPolygon(QPolygonF([plot.bottomLeft(), *outline, plot.bottomRight()]))
        painter.fillRect(zones, QColor(self.theme.line))
        if reference.is_enough:
            different = zones.adjusted(0, 0, x_of(reference.different_below) - box.right(), 0)
            painter.fillRect(different, QColor(self.theme.different))
            painter.fillRect(zones.adjusted(x_of(reference.same_above) - box.left(), 0, 0, 0), QColor(self.theme.same))
        self._draw_dotted(painter, x_of(reference.threshold), plot.top(), plot.bottom())

        colour, radius = self.theme.methods[key], self.px(5.5)
        head = QPointF(x_of(score), plot.top() + radius)
        painter.setPen(self.pen(colour, 2, dashed=RULES[key].needs_oracle))
        painter.drawLine(head, QPointF(head.x(), zones.bottom() - 1))
        corners, first = _MARKER_SHAPES[METHOD_MARKERS[key]]
        angles = np.radians(first + np.arange(corners) * 360 / corners)
        radius *= 1 + 0.9 / corners
        painter.setPen(self.pen(self.theme.card))
        painter.setBrush(QColor(colour))
        painter.drawPolygon(QPolygonF([head + QPointF(np.cos(a), np.sin(a)) * radius for a in angles]))

    def _draw_dotted(self, painter: QPainter, x: float, top: float, bottom: float) -> None:
        dotted = self.pen(self.theme.muted)
        dotted.setStyle(Qt.PenStyle.DotLine)
        painter.setPen(dotted)
        painter.drawLine(QPointF(x, top), QPointF(x, bottom))
