"""A painted grid of vertices: the form that every part of a head takes."""

from dataclasses import dataclass

import cv2
import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.heads.fields import floats, unit

COLUMNS = 160
TEXELS_PER_CELL = 4


@dataclass(frozen=True)
class Surface:
    """Vertices (R, C, 3), and maps that are TEXELS_PER_CELL times as fine.

    `colour` is three planes of sRGB from 0 to 255. `gloss` runs from 0 to 1. A surface with
    `solid` has holes where that is false, and can be seen from both sides.
    """

    vertices: Floats
    colour: Floats
    gloss: Floats
    solid: np.ndarray | None = None


def to_texels(per_vertex: Floats) -> Floats:
    """Interpolate values per vertex, (R, C) or (R, C, channels), up to the texture's resolution."""
    scale = TEXELS_PER_CELL
    return floats(cv2.resize(floats(per_vertex), None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR))


def planes(vectors: Floats) -> tuple[Floats, Floats, Floats]:
    """The x, y and z of (..., 3), each contiguous."""
    x, y, z = np.ascontiguousarray(np.moveaxis(vectors, -1, 0))
    return x, y, z


def grid_normals(vertices: Floats) -> Floats:
    """Outward unit normals (R, C, 3)."""
    down, across = np.gradient(vertices, axis=(0, 1))
    return unit(np.cross(down, across))


def tinted(colour: Floats, shade: Floats) -> Floats:
    """Colour planes (3, H, W) from one colour (3,) and a brightness map (H, W)."""
    return floats(colour)[:, None, None] * shade
