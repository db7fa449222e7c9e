"""One kind of patch map, with a row for each probe and one colour bar. Hover, pin, select and mask happen here."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent, QResizeEvent

from faceviz.figures.charts.chart import Note
from faceviz.figures.pair.patch_maps import Look, PatchMap, face_chart
from faceviz.gui.charts.face_map import ColourBar, FaceMap
from faceviz.gui.charts.view import SHADE, Pointer
from faceviz.gui.charts.zoom import Zoom
from faceviz.gui.pages.compare.controller import CompareController, ComparePanel
from faceviz.gui.pair.display import Display
from faceviz.gui.pair.panel import WAITING
from faceviz.gui.widgets.heading import Heading
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.story import PROBE_NAMES

Cell: TypeAlias = tuple[int, int]

# Under this width, in unscaled pixels, the colour bar has room for words alone.
_NARROW = 200


class MapPanel(ComparePanel):
    def __init__(
        self, compare: CompareController, display: Display, title: str, make: Callable[[Comparison], PatchMap]
    ) -> None:
        super().__init__(compare, title)
        self._display, self._make = display, make
        self.patch_maps: list[PatchMap] = []
        self._drawn: dict[int, object] = {}
        self.heading, self.colour_bar = Heading(title), ColourBar()
        self.rows = [ProbeMap(compare, title, display.zoom, 0)]
        self._column = self.stack((self.heading, 0), (self.rows[0], 1), (self.colour_bar, 0))
        display.changed.connect(self.follow)

    def shows(self) -> object:
        return self.compare.rows, self._look, self.compare.focus, self._is_narrow

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.follow()

    def refresh(self) -> None:
        comparisons, focus = self.compare.rows, self.compare.focus
        if len(comparisons) > len(self.rows):
            self.rows.append(ProbeMap(self.compare, f"{self.accessibleName()}, second probe", self._display.zoom, 1))
            self.rows[1].set_theme(self.theme)
            self._column.insertWidget(2, self.rows[1], 1)
        del self.patch_maps[len(comparisons) :]
        for row, view in enumerate(self.rows):
            view.setVisible(row < max(len(comparisons), 1))
            self._draw_row(row, view)
            view.outline(
                focus.hovered if focus.hovered_row == row else None, focus.pinned if focus.row == row else None
            )
        self.heading.set_subtitle_visible(not (self.theme.hides_settings and self._is_narrow))
        if not comparisons:
            self.heading.show_words(self.accessibleName())
            self.colour_bar.show_chart(None)
            return
        patch_map = self.patch_maps[min(focus.patch_row, len(comparisons) - 1)]
        self.heading.show_words(patch_map.title, patch_map.reading(focus.patch))
        level = np.nan if focus.patch is None else patch_map.levels[focus.patch]
        self.colour_bar.show_scale(patch_map.colour_bar(brief=self._is_narrow), level)

    @property
    def _is_narrow(self) -> bool:
        return self.width() < self.px(_NARROW)

    @property
    def _look(self) -> tuple[Look, object]:
        """How the maps are coloured, and what else decides which they are."""
        display, compare = self._display, self.compare
        look = Look(display.opacity, compare.view.smooth, display.overlay_hidden)
        return look, (
            compare.view.as_log_odds,
            compare.fourth_map,
            compare.rule,
            id(compare.truths),
            compare.poses_are_equal,
        )

    def _draw_row(self, row: int, view: FaceMap) -> None:
        """Draw a row's map if it has changed, which a hover does not do."""
        comparisons, selected = self.compare.rows, self.compare.focus.selected_in(row)
        comparison = comparisons[row] if row < len(comparisons) else None
        if (drawn := (comparison, len(comparisons), self._look, selected)) == self._drawn.get(row):
            return
        self._drawn[row] = drawn
        if comparison is None:
            view.show_face(None, placeholder=WAITING)
            return
        self.patch_maps[row : row + 1] = [patch_map := self._make(comparison)]
        chart = face_chart(comparison, patch_map, self._look[0], selected)
        if len(comparisons) > 1:
            name = Note((0.95 * chart.x.high, 0), str(row + 1), "#FFFFFF", "below", gap=2, fill=SHADE)
            chart = replace(chart, layers=(*chart.layers, name))
        view.setToolTip(PROBE_NAMES[row] if len(comparisons) > 1 else "")
        view.show_face(chart, comparison.grid)


class ProbeMap(FaceMap):
    """A map on which a drag selects or masks patches. While zoomed it pans, unless Shift is held."""

    def __init__(self, compare: CompareController, description: str, zoom: Zoom, row: int) -> None:
        super().__init__(description, zoom)
        self._compare, self._row = compare, row
        self._reached: Cell = 0, 0
        self._stroke = object()
        self._before_click = compare.focus, compare.view.topic
        self.hovered.connect(
            lambda patch: compare.set_focus(hovered=patch, hovered_row=row if patch is not None else 0)
        )
        self.clicked.connect(self._pin)
        self.stepped.connect(self._step)

    def on_hover(self, pointer: Pointer | None) -> None:
        self.setCursor(Qt.CursorShape.CrossCursor if self._is_masking else Qt.CursorShape.ArrowCursor)
        super().on_hover(pointer)

    def on_press(self, pointer: Pointer) -> None:
        self._reached, self._stroke = self.cell_at(pointer), object()
        self._before_click = self._compare.focus, self._compare.view.topic
        self._compare.is_brushing = self._is_masking
        if self._is_masking and self.patch_at(pointer) is not None:
            self._mask_to(pointer)

    def on_release(self) -> None:
        self._compare.end_stroke()

    def on_drag(self, start: Pointer, pointer: Pointer) -> None:
        if self._is_masking:
            self._mask_to(pointer)
        elif self.zoom.window and not start.shift:
            super().on_drag(start, pointer)
        else:
            self._compare.select(self._row, self._block(self.cell_at(start), self.cell_at(pointer)))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Undo the first click, which was not meant to pin a patch."""
        if not self._is_masking:
            focus, topic = self._before_click
            self._compare.set_focus(row=focus.row, pinned=focus.pinned, selected=focus.selected)
            self._compare.set_view(topic=topic)
            super().mouseDoubleClickEvent(event)

    @property
    def _is_masking(self) -> bool:
        return self._compare.view.masking and self._row == 0

    def _pin(self, patch: int) -> None:
        focus = self._compare.focus
        if not self._is_masking:
            self._compare.pin(self._row, None if (focus.row, focus.pinned) == (self._row, patch) else patch)

    def _step(self, start: int, patch: int, extends: bool) -> None:
        selected = self._compare.focus.selected_in(self._row)
        self._compare.set_focus(hovered=None)
        self._compare.pin(self._row, patch, selected | {start, patch} if extends else selected)

    def _block(self, first: Cell, second: Cell, reach: int = 0) -> frozenset[int]:
        """The patches between two corners, widened by `reach`."""
        down, across = (
            range(max(min(ends) - reach, 0), min(max(ends) + reach + 1, count))
            for *ends, count in zip(first, second, self.grid.shape, strict=True)
        )
        return frozenset(row * self.grid.columns + column for row in down for column in across)

    def _mask_to(self, pointer: Pointer) -> None:
        """Mask up to the pointer, with a brush three cells wide. Shift brings patches back."""
        cell = self.cell_at(pointer)
        path = np.rint(np.linspace(self._reached, cell, 32)).astype(int).tolist()
        self._reached = cell
        patches = frozenset().union(*(self._block(step, step, reach=1) for step in path))
        self._compare.shared.mask(patches, out=not pointer.shift, gesture=self._stroke)
