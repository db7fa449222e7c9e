"""The base of widgets that paint themselves, and the strokes that they share."""

import functools
import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from faceviz.engine.arrays import Pixels
from faceviz.figures.theme import LIGHT, Theme
from faceviz.gui import style

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}

# The opacity of a view that is out of date until a drag pauses.
DIMMED = 0.4
_SMOOTH = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform


class Canvas(QWidget):
    fills_card = False  # If set, it paints its own background, so Qt need not repaint the widgets behind it.

    def __init__(self, description: str) -> None:
        super().__init__()
        self.theme, self._is_dimmed = LIGHT, False
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent, self.fills_card)
        self.setAccessibleName(description)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.update()

    @property
    def is_dimmed(self) -> bool:
        return self._is_dimmed

    def set_dimmed(self, dimmed: bool) -> None:
        self._is_dimmed = dimmed
        self.update()

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(_SMOOTH)
            if self.fills_card:
                painter.fillRect(self.rect(), style.tinted(self.theme.card))
            painter.setOpacity(DIMMED if self.is_dimmed else 1)
            self.draw(painter)

    def fix_height(self, height: float) -> None:
        """Fix the height. A layout that is told to ignore a widget's size would lay the next one over it."""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(math.ceil(height))

    def px(self, size: float) -> float:
        return size * self.theme.scale

    @property
    def line_height(self) -> float:
        return 1.35 * self.theme.text_size(style.SMALL)

    def width_of(self, words: str, size: float = style.SMALL, bold: bool = False) -> float:
        return _width(words, self.theme.text_size(size), bold) + 2

    def pen(self, colour: str | QColor, width: float = 1.0, dashed: bool = False) -> QPen:
        pen = QPen(style.tinted(colour) if isinstance(colour, str) else colour)
        pen.setWidthF(self.px(width))
        if dashed:
            pen.setStyle(Qt.PenStyle.DashLine)
        return pen

    def text(
        self,
        painter: QPainter,
        box: QRectF,
        words: str,
        colour: str | None = None,
        *,
        size: float = style.SMALL,
        bold: bool = False,
        align: Qt.AlignmentFlag = LEFT,
        wrap: bool = False,
    ) -> int:
        """Draw plain text, made smaller and then shortened where it would be clipped. Returns its size in pixels."""
        sizes = self.theme.text_size(size), self.theme.smallest_text
        font, flags, words = _fitted_text(words, *sizes, bold, box.width(), box.height(), align, wrap)
        painter.setFont(font)
        painter.setPen(style.tinted(colour or self.theme.text))
        painter.drawText(box, flags, words)
        return font.pixelSize()

    def rendered_badge(self, painter: QPainter, corner: QPointF) -> None:
        box = QRectF(corner, QSizeF(self.px(54), self.px(14)))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(16, 18, 22, 185))
        painter.drawRoundedRect(box, 4, 4)
        self.text(painter, box.adjusted(3, 0, -3, 0), "rendered", "#FFFFFF", size=10, align=CENTRE)


@functools.lru_cache(maxsize=1024)
def _width(words: str, pixels: int, bold: bool) -> float:
    return QFontMetricsF(style.font(pixels, bold)).horizontalAdvance(words)


@functools.lru_cache(maxsize=1024)
def _fitted_text(
    words: str, pixels: int, least: int, bold: bool, width: float, height: float, align: Qt.AlignmentFlag, wrap: bool
) -> tuple[QFont, int, str]:
    """The font, the flags and the words to draw."""
    flags = int(align) | (Qt.TextFlag.TextWordWrap if wrap else 0)
    while True:
        font = style.font(pixels, bold)
        needed = QFontMetricsF(font).boundingRect(QRectF(0, 0, width, height), flags, words)
        fits = needed.width() <= width + 0.5 and (not wrap or needed.height() <= height + 1)
        if fits:
            return font, flags | Qt.TextFlag.TextDontClip, words
        if pixels <= least:
            return (
                font,
                flags,
                words if wrap else QFontMetricsF(font).elidedText(words, Qt.TextElideMode.ElideRight, width),
            )
        pixels -= 1


def to_image(pixels: Pixels) -> QImage:
    """A QImage of grey (H, W), RGB or RGBA (H, W, C) pixels."""
    pixels = np.ascontiguousarray(pixels)
    formats = {
        1: QImage.Format.Format_Grayscale8,
        3: QImage.Format.Format_RGB888,
        4: QImage.Format.Format_RGBA8888,
    }
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], formats[channels]).copy()


def fitted(box: QRectF, width: float, height: float) -> QRectF:
    """The largest rectangle of that shape, centred in the box."""
    inner = QRectF(QPointF(), QSizeF(width, height).scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio))
    inner.moveCenter(box.center())
    return inner


def columns(box: QRectF, weights: Sequence[float], gap: float) -> list[QRectF]:
    unit = (box.width() - gap * (len(weights) - 1)) / sum(weights)
    return [
        QRectF(box.left() + unit * sum(weights[:index]) + gap * index, box.top(), unit * weight, box.height())
        for index, weight in enumerate(weights)
    ]


def rows(box: QRectF, count: int) -> list[QRectF]:
    height = box.height() / count
    return [QRectF(box.left(), box.top() + index * height, box.width(), height) for index in range(count)]


def split_top(box: QRectF, height: float) -> tuple[QRectF, QRectF]:
    return QRectF(box.left(), box.top(), box.width(), height), box.adjusted(0, height, 0, 0)
