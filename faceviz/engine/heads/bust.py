"""One person, built once: the head, the ears and the shirt, packed into a single grid with a single texture."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.heads.fields import Curve, bell, floats, noise, ramp
from faceviz.engine.heads.hair import covers_ears, make_hair
from faceviz.engine.heads.outlines import lids_at
from faceviz.engine.heads.paint import paint_face
from faceviz.engine.heads.raster import Mesh
from faceviz.engine.heads.sculpt import face_points, sculpt_face, shape_skull
from faceviz.engine.heads.shadows import Shadows, cast_shadows
from faceviz.engine.heads.surface import COLUMNS, TEXELS_PER_CELL, Surface, grid_normals, planes, tinted, to_texels
from faceviz.engine.heads.traits import Traits, draw_traits

# Empty cells between surfaces keep blurred shadows from leaking across.
_GUTTER = 2
# Each ring's share of the outline's radius, its height, and how bright its paint is.
_EAR_RINGS = floats([
    (0.0, -6, 0.6), (0.15, -6, 0.68), (0.3, -5, 0.8), (0.4, -2.5, 0.85), (0.47, 0.6, 1), (0.55, 1.8, 1),
    (0.63, 1.2, 1), (0.71, -0.6, 0.88), (0.78, -0.8, 0.78), (0.81, 1.8, 0.92), (0.87, 3.3, 1),
    (0.95, 3, 1), (1.0, 1, 1), (0.97, -1.6, 1), (0.82, -5, 0.95), (0.6, -12, 0.9), (0.5, -26, 0.9),
])  # fmt: skip
_RIM = 12
_EAR_SPOKES = 36
_CANAL_Y, _CANAL_Z = -20.0, -8.0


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


def make_ears(head: Floats, traits: Traits) -> list[Surface]:
    """The two ears' surfaces: the one on the image's left, then the one on its right."""
    skull = traits.skull
    # Degrees from straight ahead, through up, back and down.
    angle = floats(np.linspace(0, 360, _EAR_SPOKES))
    outline = Curve(
        (0, 9), (35, 12), (70, 26), (100, 33), (130, 30), (170, 22), (215, 20), (255, 25), (280, 25),
        (315, 13), (360, 9), rounding=9,
    )(angle)  # fmt: skip
    share, relief, shade = _EAR_RINGS.T[:, :, None]
    radius = skull.ear_size * outline * share
    forward, up = radius * np.cos(np.radians(angle)), radius * np.sin(np.radians(angle))
    folded = 1 - bell((angle - 275) / 42) * ramp(share, 0.45, 0.6) * (relief > -1)
    height = relief * folded + 1.5 * (1 - folded)
    y, z = _CANAL_Y + up, _CANAL_Z + forward
    root = _side_of_head(head, y, z)
    side = root[0, 0] + 4.2 + height + skull.ear_flare * (1 - forward) + 0.09 * up
    # The bowl stays clear of the head, and the front edge sinks into the cheek.
    side[:_RIM] = np.maximum(side, root + 0.9)[:_RIM]
    side += (root - 1 - side) * ramp(forward, 3, 12) * ramp(share, 0.75, 1)
    right: Floats = np.stack([side, y, z], axis=-1)
    brightness = to_texels(1 + (shade - 1) * folded)
    colour = tinted(traits.skin.colour * floats((0.98, 0.93, 0.92)), brightness)
    colour[1:] *= brightness**0.3
    gloss = 0.3 * brightness
    return [
        Surface(right * floats((-1, 1, 1)), colour, gloss),
        Surface(right[:, ::-1], colour[..., ::-1], gloss[:, ::-1]),
    ]


def _side_of_head(head: Floats, y: Floats, z: Floats) -> Floats:
    """The head's x at these heights and depths."""
    head_x, head_y, head_z = planes(head[::3])
    near = (head_x > 30) & (np.abs(head_y - _CANAL_Y) < 42) & (np.abs(head_z - _CANAL_Z) < 36)
    weights = bell((y[..., None] - head_y[near]) / 4, (z[..., None] - head_z[near]) / 4)
    return weights @ head_x[near] / weights.sum(axis=-1)


# Each ring's width and depth beyond the neck, its height, its dip at the front and its shade.
_SHIRT_RINGS = floats([
    (-6, -8, -6, 17, 0.6), (4.5, 2.5, 0, 17, 0.8), (7.5, 5, 0, 17, 1), (11, 7, -4, 17, 0.95),
    (15, 9, -9, 17, 0.9), (16, 9, -11, 17, 0.66), (20, 11, -13, 17, 1), (34, 17, -21, 16, 1),
    (56, 25, -31, 15, 1), (84, 33, -41, 14, 1), (112, 41, -50, 13, 1), (134, 48, -63, 11, 1),
    (148, 55, -85, 8, 1), (156, 62, -130, 0, 1),
])  # fmt: skip
_SHIRT_SPOKES = 64
_COLLAR_Y = -133


def make_shirt(traits: Traits, rng: np.random.Generator) -> Surface:
    width, depth, height, dip, shade = _SHIRT_RINGS.T[:, :, None]
    height = height + _COLLAR_Y
    angle = floats(np.linspace(-np.pi, np.pi, _SHIRT_SPOKES))
    neck = traits.skull.neck_radius
    x = (neck + 3 + width * neck / 52) * np.sin(angle)
    y = height - dip * np.cos(angle) * (1 + 0.3 * np.cos(angle)) + 1.2 * noise(rng, x.shape, (3, 24)) * (width > 30)
    z = -21 + (neck + 2 + depth) * np.cos(angle)
    brightness = to_texels(np.broadcast_to(shade, x.shape))
    brightness *= 1 + 0.02 * rng.standard_normal(brightness.shape, dtype=np.float32)
    return Surface(np.stack([x, y, z], axis=-1), tinted(traits.shirt, brightness), 0.04 * brightness)
