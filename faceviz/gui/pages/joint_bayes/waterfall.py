"""The terms of the score as steps from zero to the total, over the reference scores on the same axis."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPolygonF

from faceviz.engine.evaluation.reference import MethodScore
from faceviz.figures.joint_views import Step, waterfall
from faceviz.figures.score_curves import score_curves
from faceviz.gui import style
from faceviz.gui.pages.joint_bayes.panel import JointPanel
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.widgets.canvas import CENTRE, RIGHT, columns, rows, split_top
from faceviz.gui.widgets.score_strip import draw_dotted, draw_error_bar, draw_pin, draw_reference, explain_strip
from faceviz.workflows import wording
from faceviz.workflows.joint_score import JointScore

_FORMULAS = {False: "½ a·Aa + ½ b·Ab − a·Gb + constant", True: "½ (a−b)·A(a−b) + a·(A−G)b + constant"}
_COLUMNS = (3.1, 1.1, 5.8)
_AXIS_HEIGHT, _TOTAL_FRACTION = 28, 0.25


class Waterfall(JointPanel):
    follows_drags = True

    def __init__(self, state: JointState) -> None:
        super().__init__(state, "How does the score add up?")

    @property
    def _spread(self) -> float | None:
        return self.controller.spreads.get(self.controller.joint_method) if self.state.view.variant == "both" else None

    def tip_at(self, position: QPointF, joint: JointScore) -> str:
        lines = ["a is the gallery and b the probe, each measured from the average face."]
        return "\n".join([*lines, *explain_strip(joint.variant(self.state.view.variant), self._spread)])

    def draw_score(self, painter: QPainter, joint: JointScore) -> None:
        view = self.state.view
        steps, method = waterfall(joint.breakdown(view.variant), view.as_distance), joint.variant(view.variant)
        body = self.heading(painter, self.accessibleName(), _FORMULAS[view.as_distance])
        chart, axis = split_top(body, body.height() - self.px(_AXIS_HEIGHT))
        terms, total = split_top(chart, chart.height() * (1 - _TOTAL_FRACTION))
        plot = columns(chart, _COLUMNS, 6)[2]
        x_of = _scale(plot, steps, method)
        painter.setPen(self.pen(self.theme.line))
        painter.drawLine(QPointF(x_of(0), plot.top()), QPointF(x_of(0), plot.bottom()))
        for step, box in zip(steps, rows(terms, len(steps)), strict=True):
            self._draw_step(painter, box, step, x_of)
        self._draw_total(painter, total, method, x_of)
        self._draw_axis(painter, axis, method, x_of)
        if self._spread:
            self._explain_error_bar(painter, axis, self._spread)

    def _draw_words(self, painter: QPainter, box: QRectF, words: tuple[str, str], value: float, colour: str) -> None:
        upper, lower = self.two_lines(box)
        names, number, _ = columns(upper, _COLUMNS, 6)
        self.text(painter, names, words[0], size=style.BODY)
        self.text(painter, number, wording.signed(value), colour, size=13, bold=True, align=RIGHT)
        if lower:
            lower.setRight(number.right())
            self.text(painter, lower, words[1], self.theme.muted, size=10)

    def _draw_step(self, painter: QPainter, box: QRectF, step: Step, x_of: Callable[[float], float]) -> None:
        colour = self.sign_colour(step.change) if step.change else self.theme.muted
        self._draw_words(painter, box, (step.title, step.meaning), step.change, colour)
        start, end, middle = x_of(step.start), x_of(step.end), box.center().y()
        half = min(box.height() * 0.28, self.px(11))
        neck = end - max(min(end - start, half * 0.7), -half * 0.7)
        painter.setPen(self.pen(self.theme.muted, 0.7))
        painter.drawLine(QPointF(end, middle), QPointF(end, middle + box.height() - half))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        corners = ((start, -half), (neck, -half), (end, 0), (neck, half), (start, half))
        painter.drawPolygon(QPolygonF([QPointF(x, middle + y) for x, y in corners]))

    def _draw_total(self, painter: QPainter, box: QRectF, method: MethodScore, x_of: Callable[[float], float]) -> None:
        meaning = "log-likelihood ratio" if self.state.view.variant == "both" else "this variant's score"
        self._draw_words(painter, box, ("Total", meaning), method.score, self.method_colour)
        plot = columns(box, _COLUMNS, 6)[2].adjusted(0, self.px(4), 0, 0)
        if method.reference:
            draw_reference(self, painter, plot, method.reference, x_of)
            draw_dotted(self, painter, x_of(method.reference.threshold), self.body.top(), plot.bottom())
        ends = (x_of(method.score - self._spread), x_of(method.score + self._spread)) if self._spread else None
        draw_pin(self, painter, self.controller.joint_method, x_of(method.score), plot, spread=ends)

    def _draw_axis(self, painter: QPainter, box: QRectF, method: MethodScore, x_of: Callable[[float], float]) -> None:
        if method.threshold is None:
            return
        names, _, plot = columns(box, _COLUMNS, 6)
        for line, words, colour in zip(
            rows(names, 2), ("impostor pairs", "genuine pairs"), (self.theme.impostor, self.theme.genuine), strict=True
        ):
            self.swatch(painter, line, words, colour)
        upper, lower = rows(plot.adjusted(0, 2, 0, 0), 2)
        label = QRectF(0, upper.top(), self.px(96), upper.height())
        label.moveLeft(min(max(x_of(method.threshold) - label.width() / 2, plot.left()), plot.right() - label.width()))
        self.text(
            painter, label, f"threshold {wording.signed(method.threshold)}", self.theme.muted, size=10, align=CENTRE
        )
        self.text(painter, lower, "different", self.theme.different, size=10)
        self.text(painter, lower, "same", self.theme.same, size=10, align=RIGHT)

    def _explain_error_bar(self, painter: QPainter, axis: QRectF, spread: float) -> None:
        line = rows(columns(axis, _COLUMNS, 6)[2].adjusted(self.px(46), 2, -self.px(34), 0), 2)[1]
        words = f"±{wording.number(spread, 3 if spread < 0.1 else 1)} if the points slip"
        width = min(QFontMetricsF(style.font(self.px(10))).horizontalAdvance(words) + self.px(20), line.width())
        line = QRectF(line.center().x() - width / 2, line.top(), width, line.height())
        draw_error_bar(self, painter, self.theme.text, line.left(), line.left() + self.px(14), line.center().y())
        self.text(painter, line.adjusted(self.px(19), 0, 0, 0), words, self.theme.muted, size=10)


def _scale(plot: QRectF, steps: list[Step], method: MethodScore) -> Callable[[float], float]:
    values = [0.0, *(step.end for step in steps)]
    if method.reference:
        values += [score_curves(method.reference).low, score_curves(method.reference).high]
    low, span = min(values), max(max(values) - min(values), 1e-9)
    return lambda value: plot.left() + plot.width() * (0.025 + 0.95 * (value - low) / span)
