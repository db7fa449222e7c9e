"""All patches, P against δ, linked with the maps. Painted directly, since it must follow a drag."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPixmap

from faceviz.engine.arrays import Floats
from faceviz.figures.patch_maps import posterior_colours
from faceviz.gui import style
from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.pages.compare.panel import ComparePanel
from faceviz.gui.widgets.canvas import CENTRE, RIGHT, blank_pixmap
from faceviz.workflows.comparison import Comparison

_SHADES = 33
_OPACITIES = (0.12, 0.85)
_HOVER_RADIUS = 12.0
# Room around the unit square, so that no dot is cut.
_PADDING = 0.06


class PatchScatter(ComparePanel):
    def __init__(self, compare: CompareController) -> None:
        super().__init__(compare, "All patches, posterior against δ")
        self._pressed: QPointF | None = None
        self._brush: QRectF | None = None
        self._sprites: tuple[object, list[QPixmap]] = None, []
        self.setMouseTracking(True)
        compare.focus_changed.connect(self.update)

    def to_view(self, values: Floats) -> Floats:
        """From (δ, P) to the widget's pixels, both (..., 2)."""
        plot, parts = self._plot, (values + _PADDING) / (1 + 2 * _PADDING)
        return parts * (plot.width(), -plot.height()) + (plot.left(), plot.bottom())

    def dot_positions(self) -> Floats:
        """Each patch's dot (patches, 2)."""
        evidence = self.controller.comparison.evidence if self.controller.comparison else None
        return self.to_view(np.column_stack([evidence.delta, evidence.posterior]) if evidence else np.empty((0, 2)))

    def draw(self, painter: QPainter) -> None:
        self.draw_kept(painter, "axes", None, self._draw_axes)
        if (comparison := self.controller.comparison) is None:
            return
        key = comparison, self.compare.focus.selected
        self.draw_kept(painter, "dots", key, lambda layer: self._draw_dots(layer, comparison))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if (patch := self.compare.inspected_patch) is not None:
            painter.setPen(self.pen(self.theme.text, 2 / self.theme.scale**0.5))
            painter.drawEllipse(QPointF(*self.dot_positions()[patch]), 2.2 * self._radius, 2.2 * self._radius)
        if self._brush:
            painter.setPen(self.pen(self.theme.accent))
            painter.drawRect(self._brush)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None or not (self._brush or (event.position() - self._pressed).manhattanLength() >= 5):
            self.compare.set_focus(hovered=self._patch_at(event.position()))
            return
        self._brush = box = QRectF(self._pressed, event.position()).normalized()
        inside = (patch for patch, dot in enumerate(self.dot_positions().tolist()) if box.contains(*dot))
        self.compare.set_focus(selected=frozenset(inside), hovered=None)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._brush is None:
            self.compare.set_focus(pinned=self._patch_at(event.position()), selected=frozenset())
        self._pressed = self._brush = None
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self.compare.set_focus(hovered=None)

    @property
    def _plot(self) -> QRectF:
        return QRectF(self.rect()).adjusted(self.px(34), self.px(3), 0, -self.px(18))

    @property
    def _radius(self) -> float:
        return 2.75 * float(self.theme.scale**0.5)

    def _patch_at(self, position: QPointF) -> int | None:
        distances = np.linalg.norm(self.dot_positions() - (position.x(), position.y()), axis=1)
        return int(distances.argmin()) if len(distances) and distances.min() <= _HOVER_RADIUS else None

    def _draw_axes(self, painter: QPainter) -> None:
        plot, line, muted = self._plot, self.px(14), self.theme.muted
        for value, words in ((0, "{} = 0"), (0.5, "0.5"), (1, "1")):
            x, y = self.to_view(np.array([value, value]))
            beside = QRectF(0, y - line / 2, plot.left() - 4, line)
            self.text(painter, beside, words.format("P"), muted, size=10, align=RIGHT)
            under = QRectF(x - 2 * line, plot.bottom() + 3, 4 * line, line)
            self.text(painter, under, words.format("δ"), muted, size=10, align=CENTRE)
        painter.setPen(self.pen(self.theme.line))
        painter.drawPolyline([plot.topLeft(), plot.bottomLeft(), plot.bottomRight()])
        painter.setPen(self.pen(self.theme.line, dashed=True))
        painter.drawLine(QPointF(plot.left(), plot.center().y()), QPointF(plot.right(), plot.center().y()))

    def _draw_dots(self, painter: QPainter, comparison: Comparison) -> None:
        strong, sprites = comparison.used, self._dot_sprites()
        if selected := self.compare.focus.selected:
            strong = strong & np.isin(np.arange(len(strong)), list(selected))
        looks = np.rint(comparison.evidence.posterior * (_SHADES - 1)).astype(int) + _SHADES * strong
        corners = np.rint(self.dot_positions() - sprites[0].deviceIndependentSize().width() / 2).astype(int)
        for (x, y), look in zip(corners.tolist(), looks.tolist(), strict=True):
            painter.drawPixmap(x, y, sprites[look])

    def _dot_sprites(self) -> list[QPixmap]:
        """Every shade faint, then every shade strong. Stamping them is several times quicker than drawing circles."""
        key = self.theme, self.devicePixelRatioF()
        if self._sprites[0] != key:
            side, sprites = round(2 * self._radius + 2), []
            for opacity in _OPACITIES:
                for shade in posterior_colours()[np.linspace(0, 255, _SHADES).astype(int)].tolist():
                    sprites.append(blank_pixmap(side, side, key[1]))
                    with QPainter(sprites[-1]) as painter:
                        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                        painter.setPen(self.pen(style.tinted(self.theme.muted, 0.4), 0.6 / self.theme.scale))
                        painter.setBrush(style.tinted(QColor(*shade).name(), opacity))
                        painter.drawEllipse(QPointF(side / 2, side / 2), self._radius, self._radius)
            self._sprites = key, sprites
        return self._sprites[1]
