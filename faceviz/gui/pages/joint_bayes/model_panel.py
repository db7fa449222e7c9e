"""What one descriptor's model has learned: its two spectra, A and G, and the course of EM."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from faceviz.engine.arrays import Floats
from faceviz.engine.joint_bayes.system import Part
from faceviz.figures.joint_views import model_view, signed_colours
from faceviz.gui.pages.joint_bayes.panel import JointPanel
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.widgets.canvas import RIGHT, columns, draw_blocky, fitted, rows
from faceviz.workflows import wording
from faceviz.workflows.joint_score import JointScore

_MATRIX_CORNER = 24
_LINE = 14
# In powers of ten below the largest. EM drives some identity variances to zero.
_SPECTRUM_DEPTH = 3


class ModelPanel(JointPanel):
    def __init__(self, state: JointState) -> None:
        super().__init__(state, "The model")

    def draw_score(self, painter: QPainter, joint: JointScore) -> None:
        part = joint.system.parts[self.state.view.part % len(joint.system.parts)]
        spectra, own, cross, course = columns(QRectF(self.rect()), (1.45, 1, 1, 1.25), 14)
        view = model_view(part)
        self._draw_spectra(painter, spectra, view.identity_spectrum, view.variation_spectrum)
        corners = [matrix[:_MATRIX_CORNER, :_MATRIX_CORNER] for matrix in (view.own, view.cross)]
        reach = max(float(np.abs(corners).max()), 1e-12)
        titles = ("A", "weighs each face alone"), ("G", "weighs one against the other")
        for box, corner, title in zip((own, cross), corners, titles, strict=True):
            room = self.heading(painter, *title, box).adjusted(0, 0, 0, -self.px(_LINE + 2))
            picture = fitted(room, 1, 1)
            picture.moveTopLeft(room.topLeft())
            draw_blocky(painter, picture, signed_colours(corner, reach))
            words = f"first {len(corner)} of {len(view.own)}; red is negative"
            self.text(
                painter,
                QRectF(box.left(), picture.bottom() + 2, box.width(), self.px(_LINE)),
                words,
                self.theme.muted,
                size=10,
            )
        self._draw_course(painter, course, part)

    def _draw_spectra(self, painter: QPainter, box: QRectF, identity: Floats, variation: Floats) -> None:
        body = self.heading(painter, "The two covariances", "their variances, largest first", box)
        peak = max(identity[0], variation[0])
        logs = [np.log10(np.maximum(each / peak, 10.0**-_SPECTRUM_DEPTH)) for each in (identity, variation)]
        colours = self.method_colour, self.theme.impostor
        plot = self._draw_curves(
            painter,
            body,
            logs,
            colours,
            (f"{10.0**-_SPECTRUM_DEPTH:g}", "1"),
            ("1", str(len(identity))),
            (-_SPECTRUM_DEPTH, 0),
        )
        key = QRectF(plot.left() + 6, plot.bottom() - self.px(2 * _LINE + 4), plot.width() - 6, self.px(2 * _LINE))
        for line, words, colour in zip(rows(key, 2), ("identity Sμ", "variation Sε"), colours, strict=True):
            self.swatch(painter, line, words, colour)

    def _draw_course(self, painter: QPainter, box: QRectF, part: Part) -> None:
        body = self.heading(painter, "Learning by EM", "log-likelihood gained per photo", box)
        gains = part.log_likelihoods - part.log_likelihoods[0]
        low, high = float(gains.min()), max(float(gains.max()), 1e-9)
        ends = "start", f"{len(gains) - 1} iterations"
        self._draw_curves(
            painter,
            body,
            [gains],
            [self.method_colour],
            (wording.number(low, 1), wording.number(high, 1)),
            ends,
            (low, high),
        )

    def _draw_curves(
        self,
        painter: QPainter,
        box: QRectF,
        curves: Sequence[Floats],
        colours: Sequence[str],
        y_ends: tuple[str, str],
        x_ends: tuple[str, str],
        span: tuple[float, float],
    ) -> QRectF:
        line = self.px(_LINE)
        plot = box.adjusted(self.px(32), 2, -2, -line - 2)
        painter.fillRect(plot, QColor(self.theme.well))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for values, colour in zip(curves, colours, strict=True):
            xs, ys = (
                np.linspace(plot.left(), plot.right(), len(values)),
                np.interp(values, span, (plot.bottom(), plot.top() + 2)),
            )
            painter.setPen(self.pen(colour, 2))
            painter.drawPolyline(QPolygonF([QPointF(x, y) for x, y in zip(xs, ys, strict=True)]))
        for top, words in zip((plot.bottom() - line, plot.top()), y_ends, strict=True):
            self.text(
                painter, QRectF(box.left(), top, self.px(29), line), words, self.theme.muted, size=10, align=RIGHT
            )
        foot = QRectF(plot.left(), plot.bottom() + 2, plot.width(), line)
        self.text(painter, foot, x_ends[0], self.theme.muted, size=10)
        self.text(painter, foot, x_ends[1], self.theme.muted, size=10, align=RIGHT)
        return plot
