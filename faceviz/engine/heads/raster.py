"""A scanline z-buffer for a grid of vertices, with every triangle handled at once."""

from dataclasses import dataclass

import cv2
import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.heads.fields import floats
from faceviz.engine.heads.surface import COLUMNS, TEXELS_PER_CELL

_NOWHERE = -8.0
# Spans overlap by this many pixels, so that rounding leaves no cracks.
_OVERLAP = 2e-3
_SIGN_BIT, _FAR_BITS = floats((-0.0, 1e30)).view(np.uint32)


@dataclass(frozen=True)
class Mesh:
    """The cells to draw (N,), by their top left vertex's flat index, and the texels that are not holes."""

    cells: np.ndarray
    two_sided: np.ndarray
    solid: np.ndarray


@dataclass(frozen=True)
class Raster:
    """The place on the grid (H, W) that each pixel sees. Both are negative on the backdrop."""

    column: Floats
    row: Floats

    def sample(self, per_vertex: Floats) -> Floats:
        """Values per pixel, from any that are known per vertex (R, C, channels), such as position or normal."""
        return floats(cv2.remap(per_vertex, self.column, self.row, cv2.INTER_LINEAR))

    def sample_texture(self, texture: np.ndarray) -> np.ndarray:
        return cv2.remap(texture, _to_texel(self.column), _to_texel(self.row), cv2.INTER_LINEAR)


def rasterise(projected: Floats, mesh: Mesh, size: int) -> Raster:
    """Draw vertices (3, R, COLUMNS), given as pixel x, pixel y and nearness."""
    x, y, nearness = projected.reshape(3, -1)
    corner, step = _triangles(x, y, mesh)
    # A triangle is a corner with one neighbour along its row and one along its column.
    beside, below = corner + step, corner + step * COLUMNS
    x0, y0, near0 = x.take(corner), y.take(corner), nearness.take(corner)
    x1, y1, x2, y2 = x.take(beside), y.take(beside), x.take(below), y.take(below)

    first_line = np.maximum(np.ceil(np.minimum(np.minimum(y0, y1), y2)), 0)
    end_line = np.minimum(np.ceil(np.maximum(np.maximum(y0, y1), y2)), size)
    triangle, line = _expand(first_line, end_line)
    x1, y1, x2, y2 = x1 - x0, y1 - y0, x2 - x0, y2 - y0
    per_area = 1 / (x1 * y2 - x2 * y1)
    # Barycentric weights u (towards `beside`) and v (towards `below`) are linear along a line.
    du, dv = (y2 * per_area).take(triangle), (-y1 * per_area).take(triangle)
    drop = line - y0.take(triangle)
    u, v = (-x2 * per_area).take(triangle) * drop, (x1 * per_area).take(triangle) * drop
    left, right = _span((u, du), (v, dv), (1 - u - v, -du - dv))
    origin = x0.take(triangle)
    span, pixel_x = _expand(np.ceil(np.clip(origin + left, 0, size)), np.ceil(np.clip(origin + right, 0, size)))

    offset = pixel_x - origin.take(span)
    u, v = u.take(span) + du.take(span) * offset, v.take(span) + dv.take(span) * offset
    triangle = triangle.take(span)
    near = near0.take(triangle)
    near += u * (nearness.take(beside) - near0).take(triangle) + v * (nearness.take(below) - near0).take(triangle)
    sign = floats(step).take(triangle)
    corner_row, corner_column = np.divmod(corner.astype(np.int32), COLUMNS)
    column = floats(corner_column).take(triangle) + sign * u
    row = floats(corner_row).take(triangle) + sign * v
    texel = (_to_texel(row) + 0.5).astype(np.int32) * mesh.solid.shape[1] + (_to_texel(column) + 0.5).astype(np.int32)
    pixel = line.take(span).astype(np.intp) * size + pixel_x.astype(np.intp)
    # Holes, and then hidden fragments, go to one spare pixel past the end.
    spare = size * size
    pixel[~mesh.solid.take(texel, mode="clip")] = spare
    nearest = np.full(spare + 1, -np.inf, dtype=np.float32)
    np.maximum.at(nearest, pixel, near)
    pixel[near < nearest.take(pixel)] = spare
    columns, rows = np.full((2, spare + 1), _NOWHERE, dtype=np.float32)
    columns[pixel], rows[pixel] = column, row
    return Raster(columns[:spare].reshape(size, size), rows[:spare].reshape(size, size))


def _to_texel(place: Floats) -> Floats:
    return place * TEXELS_PER_CELL + (TEXELS_PER_CELL - 1) / 2


def _triangles(x: Floats, y: Floats, mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """The corner of each triangle that faces the camera, and its step (1 or −1) to its neighbours."""
    along_x, along_y = np.diff(x), np.diff(y)
    down_x, down_y = x[COLUMNS:] - x[:-COLUMNS], y[COLUMNS:] - y[:-COLUMNS]
    upper = along_x[:-COLUMNS] * down_y[:-1] - along_y[:-COLUMNS] * down_x[:-1]
    lower = along_x[COLUMNS:] * down_y[1:] - along_y[COLUMNS:] * down_x[1:]
    first, second = (
        mesh.cells[(area > 1e-3) | (mesh.two_sided & (area < -1e-3))]
        for area in (upper.take(mesh.cells), lower.take(mesh.cells))
    )
    return np.concatenate([first, second + COLUMNS + 1]), np.repeat((1, -1), (len(first), len(second)))


def _expand(start: Floats, end: Floats) -> tuple[np.ndarray, Floats]:
    """Every whole number in each range [start, end), with the index of its range."""
    counts = np.maximum(end - start, 0).astype(np.intp)
    ends = np.cumsum(counts)
    # For ranges this short, counting the ends passed is quicker than np.repeat.
    owner = np.cumsum(np.bincount(ends)[:-1])
    shift = (end.astype(np.int32) - ends.astype(np.int32)).take(owner, mode="wrap")
    return owner, floats(np.arange(len(owner), dtype=np.int32) + shift)


def _span(*weights: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    """The offsets between which every weight, given as a value and a slope, is positive."""
    lefts, rights = [], []
    for value, slope in weights:
        slope = slope + floats(1e-12)
        # np.copysign, by the bits, which is several times quicker.
        zero, far = -value / slope, (slope.view(np.uint32) & _SIGN_BIT | _FAR_BITS).view(np.float32)
        lefts.append(np.minimum(zero, far))
        rights.append(np.maximum(zero, far))
    return (
        np.maximum(np.maximum(lefts[0], lefts[1]), lefts[2]) - _OVERLAP,
        np.minimum(np.minimum(rights[0], rights[1]), rights[2]) + _OVERLAP,
    )
