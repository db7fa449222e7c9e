"""pyqtgraph's axis in the theme's colours, with labels that never touch or leave the chart."""

import html
import itertools
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from faceviz.figures.charts.chart import Axis
from faceviz.figures.theme import Theme
from faceviz.gui import style

_TICK, _OFFSET = 3, 2


class ThemedAxis(pg.AxisItem):
    def __init__(self, side: str, box: pg.ViewBox) -> None:
        self._axis = Axis(0, 1)
        self._look: object = None
        super().__init__(side, linkView=box)
        self.enableAutoSIPrefix(False)
        # The margin lets a label overhang the axis's end.
        self.setStyle(maxTickLevel=0, tickAlpha=255, hideOverlappingLabels=200, autoExpandTextSpace=False)
        self.setZValue(box.zValue() - 1)
        self.label.document().setDocumentMargin(0)

    def show_axis(self, axis: Axis, theme: Theme) -> None:
        self._axis, self.picture = axis, None
        if (look := (axis.label, axis.ticks, axis.grid, theme)) == self._look:
            return
        self._look, font = look, style.font(theme.text_size(style.SMALL))
        has_line = self.orientation == "bottom" or (axis.ticks is None and not axis.grid)
        self.setPen(theme.line if has_line else None)
        self.setTickPen(theme.line)
        self.setTextPen(theme.muted)
        self.setStyle(tickFont=font, tickLength=_TICK * has_line, tickTextOffset=_OFFSET + _TICK * (not has_line))
        self.setTicks(None if axis.ticks is None else [list(axis.ticks)])
        self.setTickDensity(1.7 / theme.scale)
        self.setGrid(255 if axis.grid else False)
        self.label.setFont(font)
        self.setLabel(html.escape(axis.label), color=theme.muted)
        self.resizeEvent()  # Only there does pyqtgraph centre the title.

    def depth(self, length: float) -> float:
        """The room that the labels need beside an axis of that length."""
        axis, metrics = self._axis, QFontMetricsF(self.style["tickFont"])
        if axis.ticks is None:
            ((spacing, values),) = self.tickValues(axis.low, axis.high, max(length, 1))
            texts = self.tickStrings(values, 1, spacing)
        else:
            texts = [text for _, text in axis.ticks]
        sizes = [metrics.size(0, text) for text in texts]
        deepest = max((size.height() if self.orientation == "bottom" else size.width() for size in sizes), default=0)
        return (deepest + _TICK + _OFFSET) * bool(texts) + (metrics.height() + 3) * bool(axis.label)

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        texts = map(self._axis.word, values) if self._axis.word else super().tickStrings(values, scale, spacing)
        return [text.replace("-", "−") for text in texts]

    def boundingRect(self) -> QRectF:
        """The bounds with a margin, which pyqtgraph forgets with a grid, and so drops the labels at the ends."""
        margin = self.style["hideOverlappingLabels"] * bool(self.grid)
        return QRectF(super().boundingRect().adjusted(-margin, -margin, margin, margin))

    def resizeEvent(self, event: object = None) -> None:
        """Keep the title inside the chart, since pyqtgraph would push it over the edge."""
        super().resizeEvent(event)
        if self.label and self.orientation == "bottom":
            self.label.setY(self.size().height() - self.label.boundingRect().height())
        elif self.label:
            self.label.setX(0)

    def generateDrawSpecs(self, painter: QPainter) -> Any:
        if (specs := super().generateDrawSpecs(painter)) is None:
            return None
        line, ticks, labels = specs
        room = self.mapRectFromScene(self.getViewWidget().sceneRect())
        for box, _, _ in labels:
            box.moveLeft(max(min(box.left(), room.right() - box.width()), room.left()))
            box.moveTop(max(min(box.top(), room.bottom() - box.height()), room.top()))
        gap = self.style["tickFont"].pixelSize() * 0.8 * (self.orientation == "bottom")

        def are_apart(kept: list[Any]) -> bool:
            return not any(a[0].adjusted(-gap, 0, gap, 0).intersects(b[0]) for a, b in itertools.pairwise(kept))

        return line, ticks, next(filter(are_apart, (labels[::stride] for stride in itertools.count(1))))
