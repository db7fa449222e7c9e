"""Other answers for the same pair: the paper's Table 2 as switches, and its baselines."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from faceviz.engine.evaluation.reference import MethodScore
from faceviz.engine.joint_bayes.model import VARIANTS
from faceviz.gui import style
from faceviz.gui.pages.joint_bayes.panel import JointPanel
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.widgets.canvas import ARROWS, RIGHT, columns, rows
from faceviz.gui.widgets.score_strip import draw_score_strip, explain_strip
from faceviz.workflows import wording
from faceviz.workflows.joint_score import JointScore, baseline_title

VARIANT_MEANINGS = {
    "both": "the full model",
    "a_to_0": "the cross term alone",
    "g_to_0": "no cross term, so the faces are never compared",
    "a_to_g": "a Mahalanobis distance, with G as its metric",
    "g_to_a": "a Mahalanobis distance, with A as its metric",
}


class _Answers(JointPanel):
    def draw_verdict(self, painter: QPainter, box: QRectF, method: MethodScore) -> None:
        colour, decided = self.theme.verdict_colour(method.verdict), method.verdict in ("same", "different")
        self.text(painter, box, wording.VERDICT_LABELS[method.verdict], colour, bold=decided)

    def draw_error_rate(self, painter: QPainter, box: QRectF, method: MethodScore | None) -> None:
        """With no method, the column's heading."""
        words = "errs" if method is None else "n/a" if method.reference_eer is None else f"{method.reference_eer:.0%}"
        self.text(painter, box, words, self.theme.muted, align=RIGHT)

    def head(self, painter: QPainter, detail: str, inset: float) -> None:
        self.heading(painter, self.accessibleName(), "")
        line = QRectF(0, self.px(17), self.width() - inset, self.px(15))
        self.text(painter, line.adjusted(0, 0, -self.px(28), 0), detail, self.theme.muted)
        self.draw_error_rate(painter, line, None)


class VariantSwitches(_Answers):
    def __init__(self, state: JointState) -> None:
        super().__init__(state, "Are both A and G needed?")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def row_boxes(self) -> dict[str, QRectF]:
        return dict(zip(VARIANTS, rows(self.body, len(VARIANTS)), strict=True))

    def draw_score(self, painter: QPainter, joint: JointScore) -> None:
        self.head(painter, "Click one to take it apart", 6)
        for key, box in self.row_boxes().items():
            method = joint.variants[key]
            if key == self.state.view.variant:
                painter.setPen(self.pen(self.theme.accent) if self.hasFocus() else Qt.PenStyle.NoPen)
                painter.setBrush(QColor(self.theme.well))
                painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            words, strip, rate = columns(box.adjusted(6, 2, -6, -2), (3, 4.6, 1.4), 4)
            name, verdict = self.two_lines(words)
            self.text(painter, name, VARIANTS[key], size=style.BODY, bold=True)
            self.draw_verdict(painter, verdict or strip.adjusted(6, 0, 0, 0), method)
            self.draw_error_rate(painter, rate, method)
            if verdict and method.reference:
                draw_score_strip(self, painter, strip, self.controller.joint_method, method.score, method.reference)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if key := self._variant_at(event.position()):
            self.state.set_view(variant=key)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            keys = list(VARIANTS)
            self.state.set_view(
                variant=keys[(keys.index(self.state.view.variant) + ARROWS[event.key()][1]) % len(keys)]
            )
        else:
            super().keyPressEvent(event)

    def tip_at(self, position: QPointF, joint: JointScore) -> str:
        key = self._variant_at(position)
        return _tip(f"{VARIANTS[key]}, {VARIANT_MEANINGS[key]}", joint.variants[key]) if key else _ERRS

    def _variant_at(self, position: QPointF) -> str | None:
        return next((key for key, box in self.row_boxes().items() if box.contains(position)), None)


class BaselineAnswers(_Answers):
    def __init__(self, state: JointState) -> None:
        super().__init__(state, "What do the baselines say?")

    def draw(self, painter: QPainter) -> None:
        joint = self.state.joint
        self.setAccessibleName(f"What do the {'others' if joint and not joint.baselines else 'baselines'} say?")
        super().draw(painter)

    def draw_score(self, painter: QPainter, joint: JointScore) -> None:
        self.head(painter, f"All on {joint.system.parts[0].title} alone" if joint.baselines else "On the same pair", 0)
        for number, (title, method, box) in enumerate(self._rows(joint)):
            name, verdict, rate = columns(box, (5.4, 3.1, 1.4), 4)
            self.text(painter, name, title, None if number else self.method_colour, bold=not number)
            self.draw_verdict(painter, verdict, method)
            self.draw_error_rate(painter, rate, method)

    def tip_at(self, position: QPointF, joint: JointScore) -> str:
        return next((_tip(title, method) for title, method, box in self._rows(joint) if box.contains(position)), _ERRS)

    def _rows(self, joint: JointScore) -> list[tuple[str, MethodScore, QRectF]]:
        """This system first. One that has no baselines is set beside the pair's other scores."""
        methods, comparison = (
            {baseline_title(key): each for key, each in joint.baselines.items()},
            self.controller.comparison,
        )
        if not methods and comparison:
            methods = {
                comparison.method_label(key): comparison.scores[key]
                for key in (joint.system.key, *reversed(comparison.scores))
            }
        return list(zip(methods, methods.values(), rows(self.body, max(len(methods), 1)), strict=False))


_ERRS = "Errs: the equal error rate on reference pairs as far apart in pose."


def _tip(title: str, method: MethodScore) -> str:
    return "\n".join([f"{title}: {wording.number(method.score)}", *explain_strip(method)])
