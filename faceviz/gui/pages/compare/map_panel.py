"""The probe's crop under one patch map, with its legend. Hover, pin, select and paint happen here."""

import functools
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QAction, QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QToolButton

from faceviz.figures.patch_maps import PatchMap, display_grey, ink, overlay
from faceviz.figures.theme import Theme
from faceviz.gui.pages.compare.controller import CompareController
from faceviz.gui.pages.compare.panel import ComparePanel
from faceviz.gui.widgets.canvas import (
    ARROWS,
    BADGE_HEIGHT,
    CENTRE,
    draw_blocky,
    fitted,
    to_image,
)
from faceviz.gui.widgets.controls import button
from faceviz.gui.widgets.patch_map import LEGEND_HEIGHT, draw_legend, in_picture, mark_legend
from faceviz.workflows.comparison import Comparison
from faceviz.workflows.subjects import AlignedFace

Cell: TypeAlias = tuple[int, int]

_UNSELECTED_OPACITY = 0.12


# The three maps lie on one crop.
@functools.lru_cache(maxsize=1)
def _grey(face: AlignedFace) -> QImage:
    return to_image(display_grey(face.crop)).convertToFormat(QImage.Format.Format_RGB32)


@functools.lru_cache(maxsize=1)
def _ink(face: AlignedFace, opacity: float) -> QImage:
    return to_image(ink(face.crop, opacity)).convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


class MapPanel(ComparePanel):
    def __init__(self, compare: CompareController, description: str, make: Callable[[Comparison], PatchMap]) -> None:
        super().__init__(compare, description)
        self._make = make
        self._pressed: Cell | None = None
        self._reached: Cell | None = None
        self._stroke = object()
        self._switch: QToolButton | None = None
        self._made: tuple[Comparison, PatchMap] | None = None
        compare.view_changed.connect(self._forget_map)
        compare.focus_changed.connect(self.update)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def add_switch(self, switch: QAction) -> None:
        """A small button at the end of the heading's second line."""
        self._switch = button(switch, "small")
        self._switch.setParent(self)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self._place_switch()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_switch()

    def patch_box(self, comparison: Comparison, index: int, inset: float = 0.0) -> QRectF:
        x, y = comparison.grid.corner(index)
        side = comparison.grid.size - 2 * inset
        return in_picture(self._picture(comparison), comparison.probe.crop, x + inset, y + inset, side, side)

    def draw(self, painter: QPainter) -> None:
        comparison, view = self.controller.comparison, self.compare.view
        if comparison is None:
            self.heading(painter, self.accessibleName(), "")
            painter.fillRect(self.body, QColor(self.theme.well))
            words = "Appears once both faces have their five points."
            self.text(painter, self.body.adjusted(10, 0, -10, 0), words, self.theme.muted, align=CENTRE, wrap=True)
            return
        patch_map, picture = self._map_of(comparison), self._picture(comparison)
        width = self._switch.x() - 3 if self._switch else self.width()

        def draw_words(layer: QPainter) -> None:
            self.heading(layer, patch_map.title, "")
            self.text(layer, QRectF(0, self.px(17), width, self.px(15)), patch_map.subtitle, self.theme.muted)
            draw_legend(self, layer, picture, patch_map)

        def draw_map(layer: QPainter) -> None:
            layer.drawImage(picture, _grey(comparison.probe))
            if not view.overlay_hidden:
                self._draw_overlay(layer, comparison, patch_map)
            if comparison.probe.rendered:
                self.rendered_badge(layer, picture.bottomLeft() + QPointF(1, -1 - self.px(BADGE_HEIGHT)))

        labels = patch_map.title, patch_map.subtitle, patch_map.ticks, patch_map.words
        self.draw_kept(painter, "words", (labels, picture, width), draw_words)
        self.draw_kept(painter, "map", (patch_map, view, self.compare.focus.selected), draw_map)
        self._draw_focus(painter, comparison)
        if patch_map.note and not view.overlay_hidden:
            self.banner(painter, picture.adjusted(0, 0, 0, -self.px(BADGE_HEIGHT + 2)), patch_map.note, 3)
        if (patch := self.compare.inspected_patch) is not None:
            mark_legend(self, painter, picture, float(patch_map.levels[patch]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._reached = self._cell_at(event.position())
        self._stroke = object()
        if self._pressed and self.compare.view.painting:
            self._paint_to(self._pressed, event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        painting = self.compare.view.painting
        self.setCursor(Qt.CursorShape.CrossCursor if painting else Qt.CursorShape.ArrowCursor)
        cell = self._cell_at(event.position(), clamp=self._pressed is not None)
        if self._pressed and cell and painting:
            self._paint_to(cell, event)
        elif self._pressed and cell and cell != self._reached:
            self._reached = cell
            self.compare.set_focus(selected=self._block(self._pressed, cell))
        self.compare.set_focus(hovered=self._index(cell) if cell else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed and self._pressed == self._reached and not self.compare.view.painting:
            patch = self._index(self._pressed)
            pinned = None if patch == self.compare.focus.pinned else patch
            self.compare.set_focus(pinned=pinned, selected=frozenset())
        self._pressed = None

    def leaveEvent(self, event: QEvent) -> None:
        self.compare.set_focus(hovered=None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        comparison, focus = self.controller.comparison, self.compare.focus
        if comparison is None or event.key() not in ARROWS:
            super().keyPressEvent(event)
            return
        grid = comparison.grid
        start = next(patch for patch in (focus.pinned, focus.hovered, grid.count // 2) if patch is not None)
        (row, column), (across, down) = divmod(start, grid.columns), ARROWS[event.key()]
        target = row + down, column + across
        patch = min(self._block(target, target), default=start)
        extend = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        selected = focus.selected | {start, patch} if extend else focus.selected
        self.compare.set_focus(pinned=patch, hovered=None, selected=selected)

    def _map_of(self, comparison: Comparison) -> PatchMap:
        """The same object until the comparison or the view changes."""
        if self._made is None or self._made[0] is not comparison:
            self._made = comparison, self._make(comparison)
        return self._made[1]

    def _forget_map(self) -> None:
        self._made = None

    def _place_switch(self) -> None:
        if self._switch:
            self.place_buttons([self._switch], self.px(17), self.px(17))

    def _picture(self, comparison: Comparison) -> QRectF:
        room = self.body.adjusted(0, 0, 0, -self.px(LEGEND_HEIGHT))
        picture = fitted(room, *comparison.probe.crop.shape[::-1])
        picture.moveTop(room.top())
        return picture

    def _draw_overlay(self, painter: QPainter, comparison: Comparison, patch_map: PatchMap) -> None:
        view, selected = self.compare.view, self.compare.focus.selected
        smooth = view.smooth and not selected
        rgba, box = overlay(patch_map, comparison.grid, comparison.used, view.opacity, smooth)
        if selected:
            others = comparison.used & ~np.isin(np.arange(comparison.grid.count), list(selected))
            rgba.reshape(-1, 4)[others & np.isfinite(patch_map.levels), 3] = round(255 * _UNSELECTED_OPACITY)
        picture = self._picture(comparison)
        cells = in_picture(picture, comparison.probe.crop, *box)
        if smooth:
            painter.drawImage(cells, to_image(rgba))
        else:
            draw_blocky(painter, cells, rgba)
        painter.drawImage(picture, _ink(comparison.probe, view.opacity))

    def _draw_focus(self, painter: QPainter, comparison: Comparison) -> None:
        focus = self.compare.focus
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for patch, colour in ((self.compare.inspected_patch, "#FFFFFF"), (focus.pinned, "#FFD23F")):
            if patch is not None:
                box = self.patch_box(comparison, patch)
                for pen in (self.pen("#AA000000", 3.2), self.pen(colour, 1.5)):
                    painter.setPen(pen)
                    painter.drawRect(box)
                inset = box.width() * comparison.grid.margin / comparison.grid.size
                painter.setPen(self.pen(colour))
                painter.drawRect(box.adjusted(inset, inset, -inset, -inset))
        if self.hasFocus():
            painter.setPen(self.pen(self.theme.accent, 2))
            painter.drawRect(self._picture(comparison).adjusted(1, 1, -1, -1))

    def _cell_at(self, position: QPointF, clamp: bool = False) -> Cell | None:
        comparison = self.controller.comparison
        if comparison is None or not (clamp or self._picture(comparison).contains(position)):
            return None
        first = self.patch_box(comparison, 0, comparison.grid.margin)
        offset = (position - first.topLeft()) / max(first.width(), 1e-6)
        row, column = np.clip(np.floor([offset.y(), offset.x()]), 0, np.subtract(comparison.grid.shape, 1))
        return int(row), int(column)

    def _index(self, cell: Cell) -> int | None:
        return min(self._block(cell, cell), default=None)

    def _block(self, first: Cell, second: Cell, reach: int = 0) -> frozenset[int]:
        """The patches of the grid between two corners, widened by `reach`."""
        if self.controller.comparison is None:
            return frozenset()
        grid = self.controller.comparison.grid
        down, across = (
            range(max(min(ends) - reach, 0), min(max(ends) + reach + 1, count))
            for *ends, count in zip(first, second, grid.shape, strict=True)
        )
        return frozenset(row * grid.columns + column for row in down for column in across)

    def _paint_to(self, cell: Cell, event: QMouseEvent) -> None:
        """A brush three cells wide. Shift or the right button brings patches back."""
        path = np.rint(np.linspace(self._reached or cell, cell, 32)).astype(int).tolist()
        patches = frozenset().union(*(self._block(step, step, reach=1) for step in path))
        restores = event.buttons() & Qt.MouseButton.RightButton or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self._reached = cell
        self.controller.paint(patches, out=not restores, gesture=self._stroke)
