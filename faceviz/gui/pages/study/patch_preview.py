"""The patch settings on a face: where patches lie, and what their coefficients keep."""

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.alignment import standardise
from faceviz.engine.free_parts.patches import PatchGrid, dct_basis
from faceviz.engine.methods.patch_rules import recipe_of
from faceviz.figures.charts import Chart, Dots, Image, Layer, Line, Note, picture_chart, rectangle
from faceviz.figures.patch_maps import display_grey, grey_levels
from faceviz.gui.charts.view import ChartView
from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.heading import Heading

_TITLE = "What the patches see"
_EYE = 27, 35
_MARK = "#FFD23F"
_GAP, _CAPTION = 4, 12  # In the crop's pixels.


class PatchPreview(ChartView):
    def __init__(self, controller: StudyController) -> None:
        super().__init__("The patch grid on a face")
        self._controller = controller
        self.heading = Heading()
        controller.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        faces, recipe = self._controller.faces, recipe_of(self._controller.study.settings).patches
        item = min(faces.usable, key=lambda item: abs(item.pose), default=None) if faces else None
        if item is None or item.crop is None:
            self.heading.show_words(_TITLE, "")
            self.show_chart(None, "There is no photo to cut.")
            return
        grid = PatchGrid.over(item.crop, recipe)
        self.heading.show_words(_TITLE, f"{grid.count:,} patches, {recipe.stride} px apart")
        self.show_chart(_preview(item.crop, grid, recipe.coefficients))


def _preview(crop: Floats, grid: PatchGrid, coefficients: int) -> Chart:
    """The face stands over one of its patches, as it is and as its coefficients rebuild it."""
    height, width = crop.shape
    corners = np.array([grid.corner(index) for index in range(grid.count)])
    centres = corners + grid.size / 2
    chosen = int(np.abs(centres - _EYE).sum(axis=1).argmin())
    layers: list[Layer] = [
        Image(display_grey(crop), (0, 0, width, height)),
        Dots(centres, _MARK, radius=min(1.6, grid.stride / 3), opacity=0.8),
        Line(*rectangle(*grid.corner(chosen + 1), grid.size, grid.size), "#FFFFFF", width=1, dashed=True),
        Line(*rectangle(*grid.corner(chosen), grid.size, grid.size), _MARK),
    ]
    patch, basis = grid.pixels(standardise(crop), chosen), dct_basis(grid.size, coefficients)
    kept = (basis.T @ (basis @ patch.ravel())).reshape(patch.shape)
    side, top = (width - _GAP) / 2, height + _GAP
    for left, pixels, words in ((0, patch, "one patch"), (side + _GAP, kept, f"{coefficients} of {patch.size} kept")):
        layers.append(Image(grey_levels(pixels), (left, top, left + side, top + side), smooth=False))
        layers.append(Note((left + side / 2, top + side), words, "muted", "below", bold=False))
    return picture_chart(width, top + side + _CAPTION, *layers)
