"""Patches as the first lessons show them: one to drag over a face, one enlarged, and many as tiles."""

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.methods.free_parts.patches import PatchGrid
from faceviz.figures.charts.chart import Chart, Layer, Line, photo, rectangle
from faceviz.figures.pair.patch_maps import display_grey, grey_levels
from faceviz.learn.demo import Slider, span
from faceviz.learn.pictures import Grip, Handle
from faceviz.workflows.pair.subjects import AlignedFace

# The default is on an eye, which the alignment always puts on the same row.
PATCH_PLACE = (
    Slider("x", "Patch across", span(4, 90), 28, on_picture=True),
    Slider("y", "Patch down", span(4, 106), 36, on_picture=True),
)
# A patch snaps to the grid. Its handle follows this fraction of the offset, so that each arrow key visibly moves it.
_GIVE = 0.2


def stride_for(size: int, percent_overlap: float) -> int:
    return round(size * (1 - percent_overlap / 100))


def nearest_patch(grid: PatchGrid, x: float, y: float) -> int:
    row, column = np.clip(np.rint((np.array([y, x]) - grid.size / 2) / grid.stride), 0, np.subtract(grid.shape, 1))
    return int(row * grid.columns + column)


def outline(grid: PatchGrid, patch: int, colour: str = "orange", width: float = 3) -> Line:
    return Line(*rectangle(*grid.corner(patch), grid.size, grid.size), colour, width=width)


def face_with_patch(title: str, face: AlignedFace, grid: PatchGrid, x: float, y: float, *under: Layer) -> Chart:
    """The crop and the patch nearest to the values of PATCH_PLACE, with their handle on its lower edge."""
    patch = nearest_patch(grid, x, y)
    centre = np.add(grid.corner(patch), grid.size / 2)
    across, down = centre + np.clip(_GIVE * ((x, y) - centre), -1.5, 1.5)
    handle = Handle(Grip("x", across - x), Grip("y", down + grid.size / 2 - y), "orange")
    return photo(title, display_grey(face.crop), *under, outline(grid, patch), handle, rendered=face.rendered)


def enlarged(title: str, patch: Floats) -> Chart:
    """A picture of standardised pixels (size * size,), each a crisp square."""
    return photo(title, grey_levels(patch).reshape(round(patch.size**0.5), -1), smooth=False)


def tiled(tiles: Pixels, columns: int, gap: int) -> Pixels:
    """Grey (n, side, side) or RGB tiles, row by row, as one RGBA picture with a clear gap after each."""
    count, side = tiles.shape[:2]
    cells = np.zeros((count, side + gap, side + gap, 4), np.uint8)
    cells[:, :side, :side, :3] = tiles.reshape(count, side, side, -1)
    cells[:, :side, :side, 3] = 255
    rows = cells.reshape(-1, columns, *cells.shape[1:]).swapaxes(1, 2)
    return rows.reshape(-1, columns * (side + gap), 4)
