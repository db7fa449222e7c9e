"""A score over its method's reference scores, with the verdict zones beneath."""

import functools
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF, QTransform

from faceviz.engine.evaluation.reference import MethodScore, Reference
from faceviz.figures.score_curves import ScoreCurves, score_curves
from faceviz.figures.theme import mark_of
from faceviz.gui import style
from faceviz.gui.widgets.canvas import Canvas, split_top
from faceviz.gui.widgets.markers import draw_marker
from faceviz.workflows import wording
from faceviz.workflows.jitter import JITTER

_PIN_RADIUS = 5.5


def draw_score_strip(
    canvas: Canvas,
    painter: QPainter,
    box: QRectF,
    key: str,
    score: float,
    reference: Reference,
    dashed: bool = False,
    spread: float | None = None,
) -> None:
    """`key` is the method whose colour and marker it takes. The error bar reaches `spread` to each side."""
    curves = score_curves(reference)

    def x_of(value: float) -> float:
        return box.left() + box.width() * min(max((value - curves.low) / (curves.high - curves.low), 0), 1)

    draw_reference(canvas, painter, box, reference, x_of)
    draw_dotted(canvas, painter, x_of(reference.threshold), box.top(), box.bottom() - canvas.px(3))
    draw_pin(
        canvas, painter, key, x_of(score), box, dashed, (x_of(score - spread), x_of(score + spread)) if spread else None
    )


def draw_reference(
    canvas: Canvas, painter: QPainter, box: QRectF, reference: Reference, x_of: Callable[[float], float]
) -> None:
    curves, theme = score_curves(reference), canvas.theme
    plot, zones = split_top(box, box.height() - canvas.px(3))
    painter.setPen(Qt.PenStyle.NoPen)
    left, right = x_of(curves.low), x_of(curves.high)
    to_plot = QTransform(right - left, 0, 0, -plot.height(), left, plot.bottom())
    for outline, colour in zip(_outlines(curves), (theme.impostor, theme.genuine), strict=True):
        painter.setBrush(style.tinted(colour, 0.5))
        painter.drawPolygon(to_plot.map(outline))
    painter.fillRect(zones, QColor(theme.line))
    if reference.is_enough:
        painter.fillRect(
            zones.adjusted(0, 0, x_of(reference.different_below) - box.right(), 0), QColor(theme.different)
        )
        painter.fillRect(zones.adjusted(x_of(reference.same_above) - box.left(), 0, 0, 0), QColor(theme.same))


@functools.lru_cache(maxsize=64)
def _outlines(curves: ScoreCurves) -> list[QPolygonF]:
    """The impostors' and the genuine pairs', in the unit square."""
    xs = np.linspace(0, 1, len(curves.genuine))
    return [
        QPolygonF([QPointF(0, 0), *map(QPointF, xs, heights), QPointF(1, 0)])
        for heights in (curves.impostor, curves.genuine)
    ]


def draw_dotted(canvas: Canvas, painter: QPainter, x: float, top: float, bottom: float) -> None:
    dotted = canvas.pen(canvas.theme.muted)
    dotted.setStyle(Qt.PenStyle.DotLine)
    painter.setPen(dotted)
    painter.drawLine(QPointF(x, top), QPointF(x, bottom))


def draw_pin(
    canvas: Canvas,
    painter: QPainter,
    key: str,
    x: float,
    box: QRectF,
    dashed: bool = False,
    spread: tuple[float, float] | None = None,
) -> None:
    """`spread` is the x of the error bar's two ends."""
    mark, head = mark_of(canvas.theme, key, [key]), QPointF(x, box.top() + canvas.px(_PIN_RADIUS))
    painter.setPen(canvas.pen(mark.colour, 2, dashed=dashed))
    painter.drawLine(head, QPointF(x, box.bottom() - 1))
    draw_marker(canvas, painter, mark._replace(hollow=False), head, _PIN_RADIUS)
    if spread:
        # Below the head, which would hide a short bar.
        y = (head.y() + canvas.px(_PIN_RADIUS) + box.bottom() - canvas.px(3)) / 2
        draw_error_bar(canvas, painter, canvas.theme.text, *spread, y)


def draw_error_bar(canvas: Canvas, painter: QPainter, colour: str, left: float, right: float, y: float) -> None:
    painter.setPen(canvas.pen(colour, 1.1))
    painter.drawLine(QPointF(left, y), QPointF(right, y))
    for x in (left, right):
        painter.drawLine(QPointF(x, y - canvas.px(2.2)), QPointF(x, y + canvas.px(2.2)))


def _explain_spread(method: MethodScore, spread: float) -> list[str]:
    """Lines for a tooltip."""
    size = wording.number(spread, 3 if spread < 1 else 1)
    lines = [f"Error bar: ±{size}, the standard deviation when the points are jittered by {JITTER:.0%} of the face."]
    reference = method.reference
    if reference and reference.verdict(method.score - spread) != reference.verdict(method.score + spread):
        lines.append("The verdict changes within the bar, so check the points.")
    return lines


def explain_strip(method: MethodScore, spread: float | None = None) -> list[str]:
    """Lines for a tooltip."""
    reference = method.reference
    about_spread = _explain_spread(method, spread) if spread else []
    if reference is None:
        return about_spread
    same, different = wording.number(reference.same_above), wording.number(reference.different_below)
    return [
        f"Same above {same} (blue bar), different below {different} (red bar).",
        f"Equal error at {wording.number(reference.threshold)} (dotted): {method.reference_eer:.1%} "
        f"of {len(reference.pooled.genuine):,} genuine and {len(reference.pooled.impostor):,} impostor pairs.",
        *about_spread,
    ]
