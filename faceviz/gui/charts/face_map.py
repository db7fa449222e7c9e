"""A face under a grid of coloured cells, and the colour bar that goes beneath it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent

from faceviz.engine.methods.free_parts.patches import PatchGrid
from faceviz.figures.charts.chart import Chart, Image, Line, level_marks, rectangle
from faceviz.figures.theme import Theme
from faceviz.gui.charts.view import ChartView, Pointer
from faceviz.gui.charts.zoom import Zoom, ZoomView
from faceviz.gui.widgets.canvas import ARROWS

_OUTLINE_COLOURS = ("#FFFFFF", "#FFD23F")
_NO_OUTLINE = Line((), ())


class FaceMap(ZoomView):
    """A face whose patches go by their number. The arrows step from patch to patch, and pan with Ctrl."""

    hovered = Signal(object)  # A patch, or None.
    clicked = Signal(int)
    stepped = Signal(int, int, bool)  # From, to, and whether Shift is held.

    def __init__(self, description: str, zoom: Zoom) -> None:
        super().__init__(description, zoom)
        self.grid = PatchGrid(1, 1, 1, 1)
        self._face: Chart | None = None
        self._outlined: Sequence[int | None] = (None, None)

    def show_face(self, face: Chart | None, grid: PatchGrid | None = None, placeholder: str = "") -> None:
        """Show `face`, a picture chart in the grid's pixels."""
        self._face, self.grid = face, grid or self.grid
        self._show(placeholder)

    def outline(self, hovered: int | None, pinned: int | None = None) -> None:
        if self._outlined != (hovered, pinned):
            self._outlined = hovered, pinned
            if self._face:
                self._show()

    def centre_of(self, patch: int) -> tuple[float, float]:
        x, y = self.grid.corner(patch)
        return x + self.grid.size / 2, y + self.grid.size / 2

    def cell_at(self, pointer: Pointer) -> tuple[int, int]:
        """The row and column nearest the pointer."""
        place = (np.array([pointer.y, pointer.x]) - self.grid.margin) // self.grid.stride
        row, column = np.clip(place, 0, np.subtract(self.grid.shape, 1))
        return int(row), int(column)

    def patch_at(self, pointer: Pointer) -> int | None:
        if not self.whole_picture().contains(pointer.x, pointer.y):
            return None
        row, column = self.cell_at(pointer)
        return row * self.grid.columns + column

    @property
    def zoom_anchor(self) -> QPointF:
        return super().zoom_anchor if self._current is None else QPointF(*self.centre_of(self._current))

    def on_hover(self, pointer: Pointer | None) -> None:
        self.hovered.emit(pointer and self.patch_at(pointer))

    def on_click(self, pointer: Pointer) -> None:
        if (patch := self.patch_at(pointer)) is not None:
            self.clicked.emit(patch)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.chart or event.key() not in ARROWS or self.asks_to_pan(event):
            super().keyPressEvent(event)
            return
        grid = self.grid
        start = grid.rows // 2 * grid.columns + grid.columns // 2 if self._current is None else self._current
        target = np.add(divmod(start, grid.columns), ARROWS[event.key()][::-1])
        patch = int(np.ravel_multi_index(tuple(target), grid.shape, mode="clip"))
        self.bring_into_view(*self.centre_of(patch))
        self.stepped.emit(start, patch, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    @property
    def _current(self) -> int | None:
        return next((patch for patch in reversed(self._outlined) if patch in range(self.grid.count)), None)

    def _show(self, placeholder: str = "") -> None:
        outlines = map(self._outline, self._outlined, _OUTLINE_COLOURS)
        self.show_chart(self._face and replace(self._face, layers=(*self._face.layers, *outlines)), placeholder)

    def _outline(self, patch: int | None, colour: str) -> Line:
        """An outline of the whole patch, and of the cell at its centre."""
        grid = self.grid
        if patch is None or patch >= grid.count:
            return _NO_OUTLINE
        x, y = grid.corner(patch)
        cell = rectangle(x + grid.margin, y + grid.margin, grid.stride, grid.stride)
        xs, ys = np.hstack([rectangle(x, y, grid.size, grid.size), np.full((2, 1), np.nan), cell])
        return Line(xs, ys, colour, width=1.4, halo=True)


class ColourBar(ChartView):
    """A view of a `figures.charts.colour_bar`."""

    def __init__(self) -> None:
        super().__init__("Colour scale")
        self._look: object = None

    def show_scale(self, scale: Chart, level: float = np.nan) -> None:
        """Show the scale, with a mark at a `level` from 0 to 1. One that has not changed is not drawn again."""
        picture = scale.layers[0]
        assert isinstance(picture, Image)
        if (look := (scale.x, picture.pixels.tobytes())) != self._look:
            self._look, self._scale = look, scale
        elif self.chart and len(self.chart.layers) == 1 and np.isnan(level):
            return
        self.show_chart(replace(scale, layers=(*self._scale.layers, *level_marks(level))))

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.fix_height(self.line_height + self.px(7) + 4)
