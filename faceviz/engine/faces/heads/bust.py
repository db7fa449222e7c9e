"""One person, built once: every surface packed into a single grid with a single texture."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.heads.ears import make_ears
from faceviz.engine.faces.heads.hair import covers_ears, make_hair
from faceviz.engine.faces.heads.outlines import lids_at
from faceviz.engine.faces.heads.paint import paint_face
from faceviz.engine.faces.heads.raster import Mesh
from faceviz.engine.faces.heads.sculpt import face_points, sculpt_face
from faceviz.engine.faces.heads.shadows import Shadows, cast_shadows
from faceviz.engine.faces.heads.shirt import make_shirt
from faceviz.engine.faces.heads.skull import shape_skull
from faceviz.engine.faces.heads.surface import COLUMNS, TEXELS_PER_CELL, Surface, grid_normals, planes
from faceviz.engine.faces.heads.traits import Traits, draw_traits

# Empty cells between surfaces keep blurred shadows from leaking across.
_GUTTER = 2


@dataclass(frozen=True)
class Bust:
    """A person's surfaces. Vertices and normals are (R, COLUMNS, 3), and the first `face_rows` are the head's skin.

    `is_skin` is (R, COLUMNS). `texture` holds RGB and gloss, and `points` is (5, 3).
    `eye_cells` is the range of rows, then of columns, that holds both eyes.
    """

    traits: Traits
    vertices: Floats
    normals: Floats
    face_rows: int
    eye_cells: tuple[tuple[int, int], tuple[int, int]]
    is_skin: Floats
    mesh: Mesh
    texture: Pixels
    shadows: Shadows
    points: Floats


@lru_cache(maxsize=8)
def build_bust(seed: int, person: int) -> Bust:
    rng = np.random.default_rng([seed, person])
    traits = draw_traits(rng)
    skull = shape_skull(traits)
    face = paint_face(sculpt_face(skull, traits), traits, rng)
    skin = [face] if covers_ears(traits.hair) else [face, *make_ears(skull, traits)]
    surfaces = [*skin, make_shirt(traits, rng), *make_hair(skull, traits, rng)]
    corners, rows = _pack(surfaces)

    fine = TEXELS_PER_CELL
    vertices, normals = np.zeros((2, rows, COLUMNS, 3), dtype=np.float32)
    is_skin = np.zeros((rows, COLUMNS), dtype=np.float32)
    drawn, two_sided = np.zeros((2, rows, COLUMNS), dtype=bool)
    texture = np.zeros((rows * fine, COLUMNS * fine, 4), dtype=np.uint8)
    solid = np.ones(texture.shape[:2], dtype=bool)
    for index, (surface, (top, left)) in enumerate(zip(surfaces, corners, strict=True)):
        height, width = surface.vertices.shape[:2]
        cells = np.s_[top : top + height - 1, left : left + width - 1]
        texels = np.s_[top * fine : (top + height) * fine, left * fine : (left + width) * fine]
        _place(vertices, surface.vertices, top, left)
        _place(normals, grid_normals(surface.vertices), top, left)
        is_skin[top : top + height, left : left + width] = index < len(skin)
        channels = [*surface.colour, 255 * surface.gloss]
        texture[texels] = cv2.merge([cv2.convertScaleAbs(channel) for channel in channels])
        drawn[cells] = True
        if surface.solid is not None:
            solid[texels], two_sided[cells] = surface.solid, True
            near_solid = cv2.dilate(surface.solid.astype(np.uint8), np.ones((fine + 1, fine + 1), np.uint8))
            drawn[cells] = near_solid[fine::fine, fine::fine]

    mesh = Mesh(np.flatnonzero(drawn), two_sided[drawn], solid)
    shadows = cast_shadows(vertices, normals, _casters(vertices, mesh))
    points = face_points(face.vertices, traits)
    eye_cells = _eye_cells(face.vertices, traits)
    return Bust(traits, vertices, normals, len(skull), eye_cells, is_skin, mesh, texture, shadows, points)


def _pack(surfaces: list[Surface]) -> tuple[list[tuple[int, int]], int]:
    """Each surface's (top, left) when they are set out on shelves, and the rows needed."""
    corners, top, left, bottom = [], 0, 0, 0
    for surface in surfaces:
        height, width = surface.vertices.shape[:2]
        if left + width > COLUMNS:
            top, left = bottom, 0
        corners.append((top, left))
        left, bottom = left + width + 2 * _GUTTER, max(bottom, top + height + 2 * _GUTTER)
    return corners, bottom


def _place(grid: Floats, block: Floats, top: int, left: int) -> None:
    """Copy a block into the grid, repeating its edges into the gutter."""
    above, before = min(top, _GUTTER), min(left, _GUTTER)
    padded = np.pad(block, ((above, _GUTTER), (before, _GUTTER), (0, 0)), mode="edge")
    target = grid[top - above :, left - before :][: padded.shape[0], : padded.shape[1]]
    target[...] = padded[: target.shape[0], : target.shape[1]]


def _casters(vertices: Floats, mesh: Mesh) -> Floats:
    """A corner and the middle of every cell that is drawn, (N, 3)."""
    flat = vertices.reshape(-1, 3)
    corners = flat[mesh.cells]
    return np.concatenate([corners, (corners + flat[mesh.cells + COLUMNS + 1]) / 2])


def _eye_cells(face: Floats, traits: Traits) -> tuple[tuple[int, int], tuple[int, int]]:
    x, y, z = planes(face)
    rows, columns = np.nonzero((lids_at(x, traits.eyes).depth_inside(y) > 0) & (z > 40))
    return (rows.min() - 2, rows.max() + 2), (columns.min() - 2, columns.max() + 2)
