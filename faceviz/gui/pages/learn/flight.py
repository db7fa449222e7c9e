"""The passage from one picture to the next, in which patches fly from their old places to their new ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtCore import QEasingCurve, Qt, QVariantAnimation
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from faceviz.figures.charts.chart import Tiles
from faceviz.gui.charts.items import draw_tiles
from faceviz.gui.charts.view import ChartView
from faceviz.gui.widgets.canvas import Canvas

MILLISECONDS = 900
# The last patch sets off this far into the flight, so that single ones can be followed.
_STAGGER = 0.3
# Patches that a face stands in for fade over this much of the flight.
_FADE = 0.15


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A stage without its patches, and those by their name, in the stage's pixels."""

    backdrop: QPixmap
    tiles: dict[str, Tiles]


class Flight(Canvas):
    """Covers the stage while it changes. It paints two stills and the patches, which is quicker than any chart."""

    fills_card = True

    def __init__(self, stage: QWidget) -> None:
        super().__init__("The patches, on their way to the next picture")
        self.setParent(stage)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._stage = stage
        self._start: Snapshot | None = None
        self._end: Snapshot | None = None
        self.clock = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self.clock.valueChanged.connect(lambda _: self.update())
        self.clock.finished.connect(self.finish)
        self.hide()

    def depart(self, views: Sequence[ChartView]) -> None:
        """Hold the present picture until the next arrives, if it has patches."""
        if views and self._stage.isVisible():
            self.finish()
            if any(view.tiles for view in views):
                self._start = self._snapshot(views)

    def arrive(self, views: Sequence[ChartView]) -> None:
        if not self._stage.isVisible():
            self.finish()  # Grabbing a hidden stage would lay it out, and so arrive again.
        elif self._start:
            is_under_way, self._end = self._end is not None, self._snapshot(views)
            if not is_under_way:
                self.clock.setDuration(MILLISECONDS)
                self.clock.start()

    def finish(self) -> None:
        self.clock.stop()
        self._start = self._end = None
        self.hide()

    def draw(self, painter: QPainter) -> None:
        if (start := self._start) is None:
            return
        end, done = (self._end, float(self.clock.currentValue())) if self._end else (start, 0.0)
        eased = QEasingCurve(QEasingCurve.Type.InOutQuad).valueForProgress(done)
        for still, opacity in ((start, 1 - 2 * eased), (end, 2 * eased - 1)):
            if opacity > 0:
                painter.setOpacity(opacity)
                painter.drawPixmap(0, 0, still.backdrop)
        for name in sorted(start.tiles.keys() | end.tiles.keys()):
            draw_tiles(painter, _between(start.tiles.get(name), end.tiles.get(name), done))

    def _snapshot(self, views: Sequence[ChartView]) -> Snapshot:
        items = [(view, item) for view in views for item in view.tiles]
        tiles = {item.tiles.name: item.in_pixels(view.mapTo(self._stage, view.graphics.pos())) for view, item in items}
        self.hide()
        for _, item in items:
            item.hide()
        backdrop = self._stage.grab()
        for _, item in items:
            item.show()
        self.show()
        self.setGeometry(self._stage.rect())
        self.raise_()
        return Snapshot(backdrop, tiles)


def _between(start: Tiles | None, end: Tiles | None, done: float) -> Tiles:
    """Patches that are `done` of the way. Those that only one picture has fade, and those that stay at home too."""
    first, last = start or end, end or start
    assert first and last
    if start is None or end is None or len(first.sizes) != len(last.sizes) or not (first.is_shown or last.is_shown):
        opacity = max(1 - 2 * done, 0) if end is None else max(2 * done - 1, 0)
        return Tiles(last.name, last.pixels, last.places, last.sizes, opacity * last.opacity, last.is_shown)
    own = np.clip((done - np.linspace(0, _STAGGER, len(first.sizes))) / (1 - _STAGGER), 0, 1)
    own = own * own * (3 - 2 * own)
    fade = min(1 if first.is_shown else done / _FADE, 1 if last.is_shown else (1 - done) / _FADE, 1)
    return Tiles(
        last.name,
        np.asarray(cv2.addWeighted(first.pixels, 1 - done, last.pixels, done, 0)),
        first.places + own[:, None] * (last.places - first.places),
        first.sizes + own * (last.sizes - first.sizes),
        fade * (first.opacity + done * (last.opacity - first.opacity)),
    )
