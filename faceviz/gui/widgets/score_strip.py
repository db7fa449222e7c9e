"""A score over its method's reference scores, with the verdict zones beneath."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from faceviz.engine.evaluation.reference import MethodScore, Reference
from faceviz.figures.score_curves import score_curves
from faceviz.figures.theme import METHOD_MARKERS
from faceviz.gui import style
from faceviz.gui.widgets.canvas import Canvas, split_top
from faceviz.workflows import wording

# A marker as a regular polygon: its corners, and the angle of the first.
_MARKER_SHAPES = {"o": (20, 0), "s": (4, 45), "D": (4, 0), "^": (3, -90), "v": (3, 90), "p": (5, -90)}


def draw_score_strip(
    canvas: Canvas, painter: QPainter, box: QRectF, key: str, score: float, reference: Reference, dashed: bool = False
) -> None:
    """`key` is the method whose colour and marker it takes."""
    curves = score_curves(reference)

    def x_of(value: float) -> float:
        return box.left() + box.width() * curves.place(value)

    draw_reference(canvas, painter, box, reference, x_of)
    draw_dotted(canvas, painter, x_of(reference.threshold), box.top(), box.bottom() - canvas.px(3))
    draw_pin(canvas, painter, key, x_of(score), box, dashed)


def draw_reference(
    canvas: Canvas, painter: QPainter, box: QRectF, reference: Reference, x_of: Callable[[float], float]
) -> None:
    curves, theme = score_curves(reference), canvas.theme
    plot, zones = split_top(box, box.height() - canvas.px(3))
    painter.setPen(Qt.PenStyle.NoPen)
    xs = np.linspace(x_of(curves.low), x_of(curves.high), len(curves.genuine))
    for heights, colour in ((curves.impostor, theme.impostor), (curves.genuine, theme.genuine)):
        outline = [QPointF(x, plot.bottom() - h * plot.height()) for x, h in zip(xs, heights, strict=True)]
        painter.setBrush(style.tinted(colour, 0.5))
        painter.drawPolygon(QPolygonF([QPointF(xs[0], plot.bottom()), *outline, QPointF(xs[-1], plot.bottom())]))
    painter.fillRect(zones, QColor(theme.line))
    if reference.is_enough:
        painter.fillRect(
            zones.adjusted(0, 0, x_of(reference.different_below) - box.right(), 0), QColor(theme.different)
        )
        painter.fillRect(zones.adjusted(x_of(reference.same_above) - box.left(), 0, 0, 0), QColor(theme.same))


def draw_dotted(canvas: Canvas, painter: QPainter, x: float, top: float, bottom: float) -> None:
    dotted = canvas.pen(canvas.theme.muted)
    dotted.setStyle(Qt.PenStyle.DotLine)
    painter.setPen(dotted)
    painter.drawLine(QPointF(x, top), QPointF(x, bottom))


def draw_pin(canvas: Canvas, painter: QPainter, key: str, x: float, box: QRectF, dashed: bool = False) -> None:
    colour, radius = canvas.theme.methods[key], canvas.px(5.5)
    head = QPointF(x, box.top() + radius)
    painter.setPen(canvas.pen(colour, 2, dashed=dashed))
    painter.drawLine(head, QPointF(x, box.bottom() - 1))
    corners, first = _MARKER_SHAPES[METHOD_MARKERS[key]]
    angles = np.radians(first + np.arange(corners) * 360 / corners)
    radius *= 1 + 0.9 / corners
    painter.setPen(canvas.pen(canvas.theme.card))
    painter.setBrush(QColor(colour))
    painter.drawPolygon(QPolygonF([head + QPointF(np.cos(a), np.sin(a)) * radius for a in angles]))


def explain_strip(method: MethodScore) -> list[str]:
    """Lines for a tooltip."""
    reference = method.reference
    if reference is None:
        return []
    same, different = wording.number(reference.same_above), wording.number(reference.different_below)
    return [
        f"Same above {same} (blue bar), different below {different} (red bar).",
        f"Equal error at {wording.number(reference.threshold)} (dotted): {method.reference_eer:.1%} "
        f"of {len(reference.pooled.genuine):,} genuine and {len(reference.pooled.impostor):,} impostor pairs.",
    ]
