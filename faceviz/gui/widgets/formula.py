"""A line of mathematics with stacked fractions."""

import functools
import math
from collections.abc import Sequence
from typing import TypeAlias

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QStaticText, QTextOption

from faceviz.gui import style

# Our own rich text, never a user's. A pair is a numerator and a denominator.
Formula: TypeAlias = Sequence[str | tuple[str, str]]

# In text sizes, with room for the subscripts of a denominator.
FRACTION_HEIGHT = 3.1
_GAP = 0.3
_SCALE_STEPS = 16


def draw_formula(painter: QPainter, box: QRectF, formula: Formula, pixels: float, colour: str) -> float:
    """Draw from the box's left edge, scaled down if the formula would not fit. Returns that scale."""
    size = max(math.floor(pixels), 1)
    stacks = [[_typeset(text, size) for text in ([part] if isinstance(part, str) else part)] for part in formula]
    widths = [max(text.size().width() for text in stack) for stack in stacks]
    height = size * (FRACTION_HEIGHT if any(len(stack) == 2 for stack in stacks) else 1.5)
    scale = min(1.0, box.width() / max(sum(widths) + _GAP * size * len(widths), 1), box.height() / height)
    # In steps, since Qt lays a text out again for every new scale.
    scale = math.floor(scale * _SCALE_STEPS) / _SCALE_STEPS
    painter.save()
    painter.translate(box.left(), box.center().y())
    painter.scale(scale, scale)
    painter.setFont(style.font(size))
    painter.setPen(QPen(QColor(colour), max(size / 13, 1)))
    left = 0.0
    for stack, width in zip(stacks, widths, strict=True):
        tops = (-0.5,) if len(stack) == 1 else (-1.04, 0.08)
        for text, top in zip(stack, tops, strict=True):
            painter.drawStaticText(QPointF(left + (width - text.size().width()) / 2, top * text.size().height()), text)
        if len(stack) == 2:
            painter.drawLine(QPointF(left, 0.5), QPointF(left + width, 0.5))
        left += width + _GAP * size
    painter.restore()
    return scale


@functools.lru_cache(maxsize=256)
def _typeset(markup: str, size: int) -> QStaticText:
    text = QStaticText(f"<nobr>{markup}</nobr>")
    text.setTextFormat(Qt.TextFormat.RichText)
    unbroken = QTextOption()
    unbroken.setWrapMode(QTextOption.WrapMode.NoWrap)
    text.setTextOption(unbroken)
    text.prepare(font=style.font(size))
    return text
