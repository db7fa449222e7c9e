"""The course of EM while a model trains. World models and Joint Bayesian have a plot and a scale each."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from faceviz.gui import style
from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.canvas import CENTRE, RIGHT, Canvas, rows, split_top
from faceviz.workflows.wording import number

# By the start of a curve's name.
_FAMILIES = {"World": ("World models", "per patch"), "Joint Bayesian": ("Joint Bayesian", "per photo")}
_LINE = 14


class Convergence(Canvas):
    def __init__(self, controller: StudyController) -> None:
        super().__init__("Convergence of training")
        self._controller = controller
        controller.curves_changed.connect(self.update)
        controller.changed.connect(self.update)

    def gains(self, family: str) -> dict[str, list[float]]:
        """Each curve less its first value, so that those of one family share an axis."""
        return {
            name.removeprefix(family).strip(" ,:") or name: [value - values[0] for value in values]
            for name, values in self._controller.curves.items()
            if name.startswith(family) and len(values)
        }

    def draw(self, painter: QPainter) -> None:
        for box, (family, (title, unit)) in zip(rows(QRectF(self.rect()), 2), _FAMILIES.items(), strict=True):
            first, rest = split_top(box, self.px(17))
            second, body = split_top(rest, self.px(19))
            self.text(painter, first, title, size=style.BODY, bold=True)
            self.text(painter, second, f"log-likelihood gained {unit}; level when EM has converged", self.theme.muted)
            body = body.adjusted(0, 2, 0, -4)
            if curves := self.gains(family):
                self._draw_curves(painter, body, curves)
            else:
                painter.fillRect(body, QColor(self.theme.well))
                self.text(painter, body, self._why_empty(family), self.theme.muted, align=CENTRE, wrap=True)

    def _why_empty(self, family: str) -> str:
        controller = self._controller
        has_photos = controller.faces is None or controller.faces.has_photos
        if family == "World" and not has_photos:
            return "Embeddings have no patches."
        if family != "World" and has_photos and not controller.study.settings.descriptors:
            return "Choose a descriptor to train Joint Bayesian."
        return "Waiting for its turn…" if controller.task == "train" else "Train a model to watch it learn."

    def _draw_curves(self, painter: QPainter, box: QRectF, curves: dict[str, list[float]]) -> None:
        line, theme = self.px(_LINE), self.theme
        plot = box.adjusted(self.px(36), 0, -self.px(104), -line - 2)
        painter.fillRect(plot, QColor(theme.well))
        inner = plot.adjusted(5, 5, -5, -5)
        low, high = min(map(min, curves.values())), max(1e-9, *map(max, curves.values()))
        steps = max(map(len, curves.values())) - 1
        key_line = min(line, box.height() / len(curves))
        for place, (name, gains) in enumerate(curves.items()):
            colour = self._colour(place)
            xs = inner.left() + inner.width() * np.arange(len(gains)) / max(steps, 1)
            ys = np.interp(gains, (low, high), (inner.bottom(), inner.top()))
            points = [QPointF(x, y) for x, y in zip(xs, ys, strict=True)]
            painter.setPen(self.pen(colour, 2))
            painter.drawPolyline(QPolygonF(points))
            key = QRectF(plot.right() + 8, box.top() + place * key_line, self.px(104) - 8, key_line)
            painter.drawLine(QPointF(key.left(), key.center().y()), QPointF(key.left() + 10, key.center().y()))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawEllipse(points[-1], self.px(3), self.px(3))
            self.text(painter, key.adjusted(15, 0, 0, 0), name, size=10)
        for top, value in ((plot.top(), high), (plot.bottom() - line, low)):
            words = number(value, 2 if high < 10 else 0)
            self.text(painter, QRectF(box.left(), top, self.px(32), line), words, theme.muted, size=10, align=RIGHT)
        foot = QRectF(plot.left(), plot.bottom() + 2, plot.width(), line)
        self.text(painter, foot, "start", theme.muted, size=10)
        self.text(painter, foot, f"iteration {steps}", theme.muted, size=10, align=RIGHT)

    def _colour(self, place: int) -> QColor:
        """From blue through purple to orange. It does not depend on how many curves are yet to come."""
        lightness = 0.68 if QColor(self.theme.card).lightnessF() < 0.5 else 0.46
        return QColor.fromHslF((0.58 + 0.125 * place) % 1, 0.65, lightness)
