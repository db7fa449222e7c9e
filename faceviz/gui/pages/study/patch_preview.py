"""The patch settings on a face: where patches lie, and what their coefficients keep."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.alignment import standardise
from faceviz.engine.free_parts.patches import PatchGrid, dct_basis
from faceviz.figures.patch_maps import display_grey, grey_levels
from faceviz.gui import style
from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.canvas import CENTRE, Canvas, columns, draw_blocky, fitted, split_top, to_image

_EYE = 27, 35
_MARK = "#FFD23F"


class PatchPreview(Canvas):
    def __init__(self, controller: StudyController) -> None:
        super().__init__("The patch grid on a face")
        self._controller = controller
        controller.changed.connect(self.update)

    def draw(self, painter: QPainter) -> None:
        first, rest = split_top(QRectF(self.rect()), self.px(17))
        second, body = split_top(rest, self.px(19))
        self.text(painter, first, "What the patches see", size=style.BODY, bold=True)
        crop, recipe = self._crop(), self._controller.study.settings.recipe.patches
        if crop is None:
            painter.fillRect(body, QColor(self.theme.well))
            self.text(painter, body, "There is no photo to cut.", self.theme.muted, align=CENTRE, wrap=True)
            return
        grid = PatchGrid.over(crop, recipe)
        self.text(painter, second, f"{grid.count:,} patches, {recipe.stride} px apart", self.theme.muted)
        picture = fitted(body.adjusted(0, 0, 0, -0.36 * body.height()), *crop.shape[::-1])
        picture.moveTop(body.top() + 2)
        painter.drawImage(picture, to_image(display_grey(crop)))
        corners = np.array([grid.corner(index) for index in range(grid.count)])
        chosen = int(np.abs(corners + grid.size / 2 - _EYE).sum(axis=1).argmin())
        zoom = picture.width() / crop.shape[1]
        painter.setPen(self.pen(style.tinted(_MARK, 0.75), min(1.6, zoom * grid.stride / 3)))
        painter.drawPoints([picture.topLeft() + QPointF(*centre) for centre in (corners + grid.size / 2) * zoom])
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for index, pen in ((chosen + 1, self.pen("#FFFFFF", 1, dashed=True)), (chosen, self.pen(_MARK, 2))):
            painter.setPen(pen)
            left, top = corners[index] * zoom
            painter.drawRect(QRectF(left, top, grid.size * zoom, grid.size * zoom).translated(picture.topLeft()))

        patch, basis = grid.pixels(standardise(crop), chosen), dct_basis(recipe.size, recipe.coefficients)
        kept = (basis.T @ (basis @ patch.ravel())).reshape(patch.shape)
        below = QRectF(picture.left(), picture.bottom() + 8, picture.width(), body.bottom() - picture.bottom() - 8)
        views = (patch, "one patch"), (kept, f"{recipe.coefficients} of {patch.size} kept")
        for box, (pixels, words) in zip(columns(below, (1, 1), 8), views, strict=True):
            square = fitted(box.adjusted(0, 0, 0, -self.px(18)), 1, 1)
            square.moveTop(box.top())
            draw_blocky(painter, square, grey_levels(pixels))
            caption = QRectF(box.left(), square.bottom(), box.width(), self.px(18))
            self.text(painter, caption, words, self.theme.muted, align=CENTRE)

    def _crop(self) -> Floats | None:
        faces = self._controller.faces
        item = min(faces.usable, key=lambda item: abs(item.pose), default=None) if faces else None
        return item.crop if item else None
