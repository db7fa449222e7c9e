"""Patches as the first lessons show them: one to drag over a face, one enlarged, and many as tiles."""

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.free_parts.patches import PatchGrid
from faceviz.figures.charts import Chart, Layer, Line, photo, rectangle
from faceviz.figures.patch_maps import display_grey, grey_levels
from faceviz.learn.demo import Slider, span
from faceviz.learn.pictures import Grip, Handle
from faceviz.workflows.subjects import AlignedFace

# The default is on an eye, which the alignment always puts on the same row.
PATCH_PLACE = (
    Slider("x", "Patch across", span(4, 90), 28, on_picture=True),
    Slider("y", "Patch down", span(4, 106), 36, on_picture=True),
)


def stride_for(size: int, percent_overlap: float) -> int:
    return round(size * (1 - percent_overlap / 100))


def nearest_patch(grid: PatchGrid, x: float, y: float) -> int:
    row, column = np.clip(np.rint((np.array([y, x]) - grid.size / 2) / grid.stride), 0, np.subtract(grid.shape, 1))
    return int(row * grid.columns + column)


def outline(grid: PatchGrid, patch: int, colour: str = "orange", width: float = 3) -> Line:
    return Line(*rectangle(*grid.corner(patch), grid.size, grid.size), colour, width=width)


def face_with_patch(title: str, face: AlignedFace, grid: PatchGrid, patch: int, *under: Layer) -> Chart:
    """The crop, with a handle on the controls of PATCH_PLACE."""
    # At the corner, where it hides little of the patch, but never beyond the crop.
    aside = min(grid.size / 2, 8)
    handle = Handle(Grip("x", aside), Grip("y", aside), "orange")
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
