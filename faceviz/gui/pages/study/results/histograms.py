"""The selected point's score distributions: genuine above the line, impostor below, and the errors in red."""

import numpy as np
from PySide6.QtCore import Qt

from faceviz.engine.arrays import Floats
from faceviz.figures.charts import Axis, Boxes, Chart, Layer, Line, Note
from faceviz.gui.charts.view import Pointer
from faceviz.gui.pages.study.results import words
from faceviz.gui.pages.study.results.state import KINDS, Point, ResultsState
from faceviz.gui.pages.study.results.threshold_plot import ThresholdPlot
from faceviz.workflows.wording import counted

# Each side is 1 tall. However few trials a bar holds, it can be seen and hit.
_TALLEST, _LEAST_BAR, _LEAST_TARGET, _BASE = 0.86, 0.015, 0.1, 0.006
_HANDLE_HEIGHT, _NAME_WIDTH = 22, 80  # In pixels.
_UP = {"genuine": 1, "impostor": -1}


class Histograms(ThresholdPlot):
    """A drag from anywhere moves the threshold. A click lists a bar's trials or, beside the bars, that side's."""

    def __init__(self, state: ResultsState) -> None:
        super().__init__(state, "Score distributions")

    def backdrop_of(self, point: Point) -> Chart:
        low, high = point.histogram.edges[[0, -1]].tolist()
        top = 1 + 2 * self.px(_HANDLE_HEIGHT) / max(self.height() - 2 * self.px(_HANDLE_HEIGHT), 20)
        return Chart("", Axis(low, high), Axis(-1, top, ticks=()), ())

    def marks_of(self, point: Point, backdrop: Chart) -> list[Layer]:
        across, top, colour = backdrop.x, backdrop.y.high, self.cursor_colour
        x = min(max(self.state.threshold, across.low), across.high)
        room = self.px(_NAME_WIDTH) / max(self.width(), 1) * (across.high - across.low)
        # Each name is in the corner with the fewest bars, unless the threshold would cross it.
        genuine_x = across.low if x - across.low > room else across.high
        impostor_x = across.high if across.high - x > room else across.low
        handle = f" ‹ threshold {words.score(self.state.threshold, point)} › "
        return [
            self._listed(point),
            *(bars for kind in KINDS for bars in _bars(point, kind, x)),
            Note((genuine_x, 1), KINDS["genuine"], "same", "below", fill=""),
            Note((impostor_x, -1), KINDS["impostor"], "muted", "above", fill=""),
            Line((x, x), (-1, top), colour, width=1.5),
            Note((x, top), handle, "card", "on", bold=False, fill=colour),
        ]

    def tip_at(self, pointer: Pointer) -> str:
        (kind, index), point = self._target(pointer), self.state.point
        if kind is None or point is None:
            return "Drag the threshold, or use the arrow keys. Home goes back to equal error."
        if index is None:
            return f"Click for all {kind} trials, or drag to move the threshold"
        count = round(getattr(point.histogram, kind)[index] * getattr(point.row, kind))
        return f"Click for {counted(count, f'{kind} trial')}"

    def on_hover(self, pointer: Pointer | None) -> None:
        if pointer:
            near = abs(pointer.position.x() - self.to_widget(self.state.threshold, 0).x()) < self.px(5)
            slides = near or self._target(pointer)[0] is None
            self.setCursor(Qt.CursorShape.SizeHorCursor if slides else Qt.CursorShape.PointingHandCursor)

    def on_drag(self, start: Pointer, pointer: Pointer) -> None:
        if self.chart:
            self.setCursor(Qt.CursorShape.SizeHorCursor)
            self.state.set(threshold=min(max(pointer.x, self.chart.x.low), self.chart.x.high))

    def on_click(self, pointer: Pointer) -> None:
        kind, index = self._target(pointer)
        if kind:
            self.state.list_trials(kind, index)
        else:
            self.on_drag(pointer, pointer)

    def _target(self, pointer: Pointer) -> tuple[str | None, int | None]:
        """Returns the side and the bin. Above and below the plot there is neither."""
        if (point := self.state.point) is None or abs(pointer.y) > 1:
            return None, None
        kind = "genuine" if pointer.y > 0 else "impostor"
        index = int(point.histogram.edges[1:-1].searchsorted(pointer.x))
        height = _heights(point, kind)[index]
        return kind, index if height and abs(pointer.y) <= max(height + 0.02, _LEAST_TARGET) else None

    def _listed(self, point: Point) -> Boxes:
        """Shades the side or the bin whose trials are in the list."""
        chosen, edges = self.state.selection, point.histogram.edges
        up = _UP.get(chosen.listing, 0)
        if chosen.bin is None:
            return Boxes(edges[0], edges[-1], 0, up, "well")
        return Boxes(edges[chosen.bin], edges[chosen.bin + 1], 0, up, "accent", opacity=0.2)


def _heights(point: Point, kind: str) -> Floats:
    shares, most = getattr(point.histogram, kind), max(point.histogram.genuine.max(), point.histogram.impostor.max())
    return np.where(shares > 0, np.maximum(_TALLEST * shares / most, _LEAST_BAR), 0)


def _bars(point: Point, kind: str, threshold: float) -> tuple[Boxes, Boxes]:
    """Returns the bars' parts below the threshold, and those above it."""
    edges, heights, up = point.histogram.edges, _heights(point, kind), _UP[kind]
    gap, held = 0.05 * (edges[1] - edges[0]), heights > 0
    left, right, tips = edges[:-1][held] + gap, edges[1:][held] - gap, up * (_BASE + heights[held])
    cut = np.clip(threshold, left, right)
    below, above = ("different", kind) if kind == "genuine" else (kind, "different")
    return Boxes(left, cut, up * _BASE, tips, below), Boxes(cut, right, up * _BASE, tips, above)
