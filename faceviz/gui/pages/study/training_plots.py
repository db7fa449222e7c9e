"""The Train step's pictures: the course of EM, and what the patch settings keep of a face."""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QColor, QResizeEvent

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.crops import standardise
from faceviz.engine.methods.free_parts.method import recipe_of
from faceviz.engine.methods.free_parts.patches import PatchGrid, dct_basis
from faceviz.figures.charts.chart import Axis, Chart, Dots, Image, Layer, Line, Note, picture_chart, rectangle
from faceviz.figures.pair.patch_maps import display_grey, grey_levels
from faceviz.figures.theme import Theme
from faceviz.gui.charts.legend import legend_rows
from faceviz.gui.charts.view import ChartView
from faceviz.gui.study_controller import StudyController
from faceviz.gui.widgets.heading import Heading

# By the start of a curve's name.
FAMILIES = {"World": ("World models", "per patch"), "Joint Bayesian": ("Joint Bayesian", "per photo")}
_TITLE = "What the patches see"
_EYE = 27, 35
_MARK = "#FFD23F"
_GAP, _CAPTION = 4, 12  # In the crop's pixels.


class Convergence(ChartView):
    def __init__(self, controller: StudyController, family: str) -> None:
        title, unit = FAMILIES[family]
        super().__init__(f"Convergence of {title}")
        self._controller, self._family = controller, family
        self.heading = Heading(title, f"Log-likelihood gained {unit}, by iteration of EM")
        self.setToolTip("A curve is level when EM has converged. Double-click for a larger plot, with its key")
        controller.curves_changed.connect(self._refresh)
        controller.changed.connect(self._refresh)
        self._refresh()

    def gains(self) -> dict[str, list[float]]:
        """Each curve starts from 0, so that all share an axis."""
        return {
            name.removeprefix(self._family).strip(" ,:") or name: [value - values[0] for value in values]
            for name, values in self._controller.curves.items()
            if name.startswith(self._family) and len(values)
        }

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        curves = self.gains()
        self.show_chart(self._chart(curves) if curves else None, self._why_empty())

    def _chart(self, curves: dict[str, list[float]]) -> Chart:
        colours = [self._colour(place) for place in range(len(curves))]
        lines = [
            Line(np.arange(len(gains)), gains, colour, name)
            for colour, (name, gains) in zip(colours, curves.items(), strict=True)
        ]
        if len(legend_rows(self, lines, self.width())) * self.line_height > 0.45 * self.height():
            lines = [replace(line, label="") for line in lines]  # The key would leave no room for the plot.
        ends = Dots([(len(gains) - 1, gains[-1]) for gains in curves.values()], colours, radius=3)
        low, high = min(map(min, curves.values())), max(1e-3, *map(max, curves.values()))
        steps = max(2, *map(len, curves.values())) - 1
        across = Axis(0, 1.02 * steps, word=lambda step: f"{step:g}" if step == round(step) else "")
        return Chart("", across, Axis(low, low + 1.08 * (high - low), grid=True), (*lines, ends))

    def _why_empty(self) -> str:
        controller = self._controller
        has_photos = controller.faces is None or controller.faces.has_photos
        if self._family == "World" and not has_photos:
            return "Embeddings have no patches."
        if self._family != "World" and has_photos and not controller.study.settings.descriptors:
            return "Choose a descriptor to train Joint Bayesian."
        return "Waiting for its turn…" if controller.task == "train" else "Train a model to watch it learn."

    def _colour(self, place: int) -> str:
        """The hues run from blue through purple to orange, however many curves are yet to come."""
        lightness = 0.68 if QColor(self.theme.card).lightnessF() < 0.5 else 0.46
        return QColor.fromHslF((0.58 + 0.125 * place) % 1, 0.65, lightness).name()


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
