"""The score as a map on both faces, cell by cell."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from faceviz.figures import joint_views, patch_maps
from faceviz.gui.pages.joint_bayes.panel import LEGEND_HEIGHT, JointPanel
from faceviz.gui.pages.joint_bayes.state import JointState
from faceviz.gui.widgets.canvas import ARROWS, BADGE_HEIGHT, RIGHT, columns, draw_blocky, fitted, to_image
from faceviz.workflows import wording
from faceviz.workflows.joint_score import JointScore

_CAPTION_HEIGHT = 19


class RegionMaps(JointPanel):
    """`cell` is the (row, column) that is picked out on both faces."""

    follows_drags = True

    def __init__(self, state: JointState) -> None:
        super().__init__(state, "Where?")
        self.cell: tuple[int, int] | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        state.controller.pair_replaced.connect(lambda: self._pick(None))

    @property
    def _reach(self) -> float:
        return joint_views.REGION_REACH[self.controller.joint_method]

    def pictures(self, joint: JointScore) -> list[QRectF]:
        room = self.body.adjusted(0, 0, 0, -self.px(_CAPTION_HEIGHT + LEGEND_HEIGHT))
        boxes = [fitted(box, *joint.system.canvas.regions[::-1]) for box in columns(room, (1, 1), 8)]
        for box in boxes:
            box.moveTop(room.top())
        return boxes

    def cell_box(self, joint: JointScore, side: int, cell: tuple[int, int]) -> QRectF:
        picture = self.pictures(joint)[side]
        size = picture.height() / joint.system.canvas.regions[0]
        return QRectF(picture.left() + cell[1] * size, picture.top() + cell[0] * size, size, size)

    def draw_score(self, painter: QPainter, joint: JointScore) -> None:
        breakdown = joint.breakdown(self.state.view.variant)
        *galleries, probe = joint_views.cell_shares(breakdown)
        sums = f"The cells add up to {wording.signed(breakdown.score)}, with the constant spread evenly"
        self.heading(painter, self.accessibleName(), sums)
        cell = self.cell if self.cell and np.less(self.cell, probe.shape).all() else None
        first = "Gallery" if len(galleries) == 1 else f"1 of {len(galleries)}"
        sides = (first, joint.galleries[0], galleries[0]), ("Probe", joint.probe, probe)
        pictures = self.pictures(joint)
        for side, (picture, (name, face, shares)) in enumerate(zip(pictures, sides, strict=True)):
            painter.drawImage(picture, to_image(joint_views.face_picture(face)))
            if not self.state.view.overlay_hidden:
                draw_blocky(painter, picture, joint_views.region_overlay(shares, self._reach))
                painter.drawImage(
                    picture, to_image(patch_maps.ink(joint_views.face_crop(face), patch_maps.DEFAULT_OPACITY))
                )
            self._mark_rendered(painter, picture, side)
            caption = QRectF(picture.left(), picture.bottom(), picture.width(), self.px(_CAPTION_HEIGHT))
            value = shares[cell] if cell else shares.sum()
            self.text(painter, caption, "This cell" if cell else name)
            self.text(
                painter,
                caption,
                wording.signed(value, 3 if cell else 1),
                self.sign_colour(value),
                bold=True,
                align=RIGHT,
            )
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for pen in (self.pen(QColor(0, 0, 0, 170), 3.2), self.pen("#FFFFFF", 1.5)):
                painter.setPen(pen)
                if cell:
                    painter.drawRect(self.cell_box(joint, side, cell))
            if self.hasFocus():
                painter.setPen(self.pen(self.theme.accent, 2))
                painter.drawRect(picture.adjusted(1, 1, -1, -1))
        both = pictures[0].united(pictures[1])
        legend = QRectF(both.left(), both.bottom() + self.px(_CAPTION_HEIGHT), both.width(), self.px(LEGEND_HEIGHT))
        against, towards = joint_views.REGION_WORDS
        self.colour_bar(painter, legend, f"−{self._reach:g} {against}", f"{towards} +{self._reach:g}")

    def tip_at(self, position: QPointF, joint: JointScore) -> str:
        return "A cell's share is its part of the sum. Hiding a red region need not raise the score."

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        joint, cell = self.state.joint, None
        for picture in self.pictures(joint) if joint else ():
            if joint and picture.contains(event.position()):
                regions = joint.system.canvas.regions
                offset = (event.position() - picture.topLeft()) * (regions[0] / picture.height())
                cell = min(int(offset.y()), regions[0] - 1), min(int(offset.x()), regions[1] - 1)
        self._pick(cell)

    def leaveEvent(self, event: QEvent) -> None:
        self._pick(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        joint = self.state.joint
        if joint and event.key() in ARROWS:
            regions = np.array(joint.system.canvas.regions)
            row, column = np.clip(np.add(self.cell or regions // 2, ARROWS[event.key()][::-1]), 0, regions - 1)
            self._pick((int(row), int(column)))
        elif event.key() == Qt.Key.Key_Escape:
            self._pick(None)
        else:
            super().keyPressEvent(event)

    def _pick(self, cell: tuple[int, int] | None) -> None:
        self.cell = cell
        self.update()

    def _mark_rendered(self, painter: QPainter, picture: QRectF, side: int) -> None:
        comparison = self.controller.comparison
        if comparison and (comparison.gallery, comparison.probe)[side].rendered:
            self.rendered_badge(painter, picture.bottomLeft() + QPointF(1, -1 - self.px(BADGE_HEIGHT)))
