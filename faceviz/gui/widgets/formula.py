"""A line of mathematics with stacked fractions."""

import functools
import math
import re
from collections.abc import Sequence
from typing import TypeAlias

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFontDatabase, QPainter, QPen, QTextDocument

from faceviz.figures.theme import Theme
from faceviz.gui import style

# Our own rich text, never a user's. A pair is a numerator and a denominator.
Formula: TypeAlias = Sequence[str | tuple[str, str]]

# In text sizes, with room for the subscripts of a denominator.
FRACTION_HEIGHT = 3.1
_GAP = 0.3
# Qt sets a subscript at two thirds of its font's size.
_SCRIPT_SCALE = 2 / 3
# A hat, or a script letter.
_RARE = re.compile("[\u0302\U0001d49c-\U0001d4b5]")


def draw_formula(painter: QPainter, box: QRectF, formula: Formula, pixels: float, theme: Theme) -> int:
    """Draw from the box's left edge, smaller if the formula would not fit. Returns the size that it took."""
    has_fraction = any(not isinstance(part, str) for part in formula)
    size = max(math.floor(min(pixels, box.height() / (FRACTION_HEIGHT if has_fraction else 1.5)) + 0.2), 1)
    while True:
        sides = ([part] if isinstance(part, str) else part for part in formula)
        stacks = [[_typeset(legible(text, size, theme), size) for text in stack] for stack in sides]
        widths = [max(text.size().width() for text in stack) for stack in stacks]
        excess = (sum(widths) + _GAP * size * len(widths)) / max(box.width(), 1)
        if excess <= 1 or size == 1:
            break
        size = max(math.floor(size / excess), 1)
    painter.save()
    painter.translate(box.left(), box.center().y())
    painter.setPen(QPen(QColor(theme.text), max(size / 13, 1)))
    left = 0.0
    for stack, width in zip(stacks, widths, strict=True):
        tops = (-0.5,) if len(stack) == 1 else (-1.04, 0.08)
        for text, top in zip(stack, tops, strict=True):
            corner = QPointF(left + (width - text.size().width()) / 2, top * text.size().height())
            text.firstBlock().layout().draw(painter, corner)
        if len(stack) == 2:
            painter.drawLine(QPointF(left, 0.5), QPointF(left + width, 0.5))
        left += width + _GAP * size
    painter.restore()
    return size


def legible(rich: str, pixels: int, theme: Theme) -> str:
    """Rich text of that size, whose subscripts and superscripts keep to the theme's smallest text."""
    if not rich.isascii() and _RARE.search(rich):
        _load_fonts()
        rich = re.sub("\\w\u0302", r"""<span style="font-family: 'DejaVu Sans'">\g<0></span>""", rich)
    if not (theme.hides_settings and _SCRIPT_SCALE * pixels < theme.smallest_text <= pixels):
        return rich
    size = math.ceil(theme.smallest_text / _SCRIPT_SCALE)
    return re.sub("<(su[bp])>", rf'<\1 style="font-size: {size}px">', rich)


@functools.cache
def _load_fonts() -> None:
    """Few systems' fonts have script letters, or can set a hat on a capital. matplotlib's do."""
    from matplotlib import get_data_path

    for name in ("STIXGeneral", "DejaVuSans"):
        QFontDatabase.addApplicationFont(f"{get_data_path()}/fonts/ttf/{name}.ttf")


@functools.lru_cache(maxsize=256)
def _typeset(markup: str, size: int) -> QTextDocument:
    text = QTextDocument(undoRedoEnabled=False, documentMargin=0, defaultFont=style.font(size))
    text.setHtml(f"<nobr>{markup}</nobr>")
    return text
