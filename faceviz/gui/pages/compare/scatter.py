"""All patches, P against δ, linked with the maps."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy

from faceviz.engine.arrays import Floats
from faceviz.figures.patch_maps import posterior_colours
from faceviz.figures.theme import LIGHT, Theme
from faceviz.gui import style
from faceviz.gui.pages.compare.controller import CompareController

_SHADES = 33
_HOVER_RADIUS = 12.0


class PatchScatter(pg.PlotWidget):
    def __init__(self, controller: CompareController) -> None:
        super().__init__(enableMenu=False)
        self._controller, self._theme = controller, LIGHT
        self._pressed: QPointF | None = None
        self._drawn: object = None
        self.setAccessibleName("All patches, posterior against δ")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.setMouseTracking(True)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.06)
        self._even_odds = self.addLine(y=0.5)
        self._dots, self._ring = pg.ScatterPlotItem(), pg.ScatterPlotItem(brush=None)
        self._brush_outline = pg.PlotCurveItem()
        for item in (self._dots, self._ring, self._brush_outline):
            self.addItem(item)
        # pyqtgraph renders a symbol per brush, so patches share a few.
        shades = posterior_colours()[np.linspace(0, 255, _SHADES).astype(int)].tolist()
        self._brushes = [[pg.mkBrush(*shade, alpha) for shade in shades] for alpha in (30, 215)]
        controller.changed.connect(self._refresh)
        controller.focus_changed.connect(self._refresh)

    def set_theme(self, theme: Theme) -> None:
        self._theme, self._drawn = theme, None
        self.setBackground(theme.card)
        ticks = {"left": ("P = 0", "0.5", "1"), "bottom": ("δ = 0", "0.5", "1")}
        for side, words in ticks.items():
            axis = self.getAxis(side)
            axis.setPen(theme.line)
            axis.setTextPen(theme.muted)
            axis.setStyle(tickFont=style.font(10 * theme.scale), tickLength=3, hideOverlappingLabels=False)
            axis.setTicks([list(zip((0, 0.5, 1), words, strict=True))])
        self.getAxis("left").setWidth(10 + 30 * theme.scale)
        self.getPlotItem().layout.setContentsMargins(0, 5 * theme.scale, 0, 0)
        self.getAxis("bottom").setHeight(18 * theme.scale)
        self._even_odds.setPen(pg.mkPen(theme.line, style=Qt.PenStyle.DashLine))
        self._brush_outline.setPen(pg.mkPen(theme.accent))
        self._refresh()

    def dot_positions(self) -> Floats:
        """Each patch's dot (patches, 2) in the widget's pixels."""
        low, high = (self.getViewBox().mapViewToScene(QPointF(end, end)) for end in (0, 1))
        return self._values() * (high.x() - low.x(), high.y() - low.y()) + (low.x(), low.y())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        box = self._brushed(event)
        if box is None:
            self._controller.set_focus(hovered=self._patch_at(event.position()))
            return
        inside = (patch for patch, dot in enumerate(self.dot_positions()) if box.contains(*dot))
        self._controller.set_focus(selected=frozenset(inside), hovered=None)
        corners = self.getViewBox().mapSceneToView(box)
        self._brush_outline.setData([corner.x() for corner in corners], [corner.y() for corner in corners])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._brushed(event) is None:
            self._controller.set_focus(pinned=self._patch_at(event.position()), selected=frozenset())
        self._pressed = None
        self._brush_outline.setData([], [])

    def leaveEvent(self, event: QEvent) -> None:
        self._controller.set_focus(hovered=None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _brushed(self, event: QMouseEvent) -> QRectF | None:
        if self._pressed is None or (event.position() - self._pressed).manhattanLength() < 5:
            return None
        return QRectF(self._pressed, event.position()).normalized()

    def _values(self) -> Floats:
        comparison = self._controller.comparison
        return (
            np.column_stack([comparison.evidence.delta, comparison.evidence.posterior])
            if comparison
            else np.empty((0, 2))
        )

    def _patch_at(self, position: QPointF) -> int | None:
        distances = np.linalg.norm(self.dot_positions() - (position.x(), position.y()), axis=1)
        return int(distances.argmin()) if len(distances) and distances.min() <= _HOVER_RADIUS else None

    def _refresh(self) -> None:
        comparison, focus, values = self._controller.comparison, self._controller.focus, self._values()
        scale = self._theme.scale**0.5
        if self._drawn != (comparison, focus.selected):
            self._drawn = comparison, focus.selected
            strong = comparison.used.copy() if comparison else np.empty(0, bool)
            if focus.selected:
                strong &= np.isin(np.arange(len(values)), list(focus.selected))
            shades = np.rint(values[:, 1] * (_SHADES - 1)).astype(int)
            brushes = [
                self._brushes[is_strong][shade] for is_strong, shade in zip(strong.tolist(), shades, strict=True)
            ]
            outline = pg.mkPen(style.tinted(self._theme.muted, 0.4), width=0.6)
            self._dots.setData(values[:, 0], values[:, 1], brush=brushes, pen=outline, size=5.5 * scale)
        patch = self._controller.inspected_patch
        ringed = values[[] if patch is None else [patch]]
        self._ring.setData(ringed[:, 0], ringed[:, 1], size=12 * scale, pen=pg.mkPen(self._theme.text, width=2 * scale))
