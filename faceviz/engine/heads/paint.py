"""The colour and gloss of the face: complexion, marks, lines, lips, lids, brows and beard."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from faceviz.engine.arrays import Floats
from faceviz.engine.heads.fields import bell, floats, look_up, noise, ramp
from faceviz.engine.heads.hair import scalp_depth
from faceviz.engine.heads.outlines import lids_at, lips_at
from faceviz.engine.heads.sculpt import smile_fold
from faceviz.engine.heads.surface import TEXELS_PER_CELL, Surface, planes, tinted, to_texels
from faceviz.engine.heads.traits import Traits

_BLOOD = (1.0, 0.84, 0.84)
_PIGMENT = (0.74, 0.62, 0.52)
_CREASE = (0.66, 0.54, 0.5)


@dataclass(frozen=True)
class _Canvas:
    """Texels (H, W) with their places in head space. Painting changes `colour` and `gloss` in place."""

    x: Floats
    y: Floats
    z: Floats
    colour: Floats
    gloss: Floats

    def window(self, half_width: float, bottom: float, top: float) -> "_Canvas":
        """The block of texels that holds this part of the face's front."""
        step = TEXELS_PER_CELL
        x, y, z = self.x[::step, ::step], self.y[::step, ::step], self.z[::step, ::step]
        wanted = (np.abs(x) < half_width) & (y > bottom) & (y < top) & (z > 45)
        left, first, width, height = (step * edge for edge in cv2.boundingRect(wanted.astype(np.uint8)))
        block = np.s_[..., first : first + height, left : left + width]
        return _Canvas(self.x[block], self.y[block], self.z[block], self.colour[block], self.gloss[block])

    def glaze(self, tint: ArrayLike, amount: Floats) -> None:
        """Multiply by a transparent tint, which suits any skin tone."""
        self.colour[...] *= 1 + tinted(floats(tint) - 1, amount)

    def cover(self, colour: ArrayLike, amount: Floats) -> None:
        self.colour[...] += (floats(colour)[:, None, None] - self.colour) * amount
        self.gloss[...] *= 1 - 0.85 * amount


def paint_face(vertices: Floats, traits: Traits, rng: np.random.Generator) -> Surface:
    x, y, z = (to_texels(plane) for plane in planes(vertices))
    canvas = _Canvas(x, y, z, *_complexion(vertices, traits, rng))
    grain = rng.standard_normal(x.shape, dtype=np.float32)
    pores = noise(rng, x.shape, (360, 300))
    # Texels stretch down the neck, where pores would turn into streaks.
    pores[-len(pores) // 6 :] *= 0.3
    canvas.colour[...] *= 1 + 0.012 * pores
    canvas.gloss[...] *= 1 + 0.16 * pores
    _marks(canvas.window(62, -100, 60), traits, rng)
    _lines(canvas.window(60, -85, 58), traits, rng)
    _hair_roots(canvas, vertices, traits, grain + 0.6 * pores)
    _nostrils(canvas.window(26, traits.nose.tip_y - 16, traits.nose.tip_y + 8), traits)
    _lips(canvas.window(38, traits.mouth.y - 18, traits.mouth.y + 14), traits, rng)
    _lids(canvas.window(56, -16, 16), traits)
    _brows(canvas.window(62, 2, 34), traits, rng)
    return Surface(vertices, canvas.colour, canvas.gloss)


def _complexion(vertices: Floats, traits: Traits, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Broad washes, laid on per vertex and then spread over the texels."""
    x, y, z = planes(vertices)
    side, front, skin = np.abs(x), ramp(z, 10, 50), traits.skin
    nose = bell(x / 15, (y - traits.nose.tip_y) / 14)
    gloss = 0.3 + front * (
        0.35 * nose + 0.2 * bell(x / 40, (y - 40) / 25) + 0.15 * bell((side - 40) / 18, (y + 22) / 14)
    )
    wash = _Canvas(x, y, z, tinted(skin.colour, 1 + 0.011 * noise(rng, x.shape, (36, 36)) * ramp(y, -135, -95)), gloss)
    flush = bell((side - 42) / 20, (y + 32) / 19) + 0.7 * nose + 0.3 * bell(x / 20, (y - traits.skull.chin_y - 16) / 14)
    wash.glaze(_BLOOD, 0.62 * skin.flush * front * flush + 0.09 * noise(rng, x.shape, (24, 24)) * ramp(y, -135, -95))
    sockets = bell((side - traits.eyes.x + 3) / 17, (y - 1) / 11)
    wash.glaze((0.82, 0.76, 0.78), front * sockets * rng.uniform(0.45, 1))
    return np.stack([to_texels(plane) for plane in wash.colour]), to_texels(gloss)


def _marks(canvas: _Canvas, traits: Traits, rng: np.random.Generator) -> None:
    x, y, skin = canvas.x, canvas.y, traits.skin
    spots = look_up(noise(rng, (400, 400), (110, 110)), 2.2 * x + 200, 2.2 * y + 200)
    sunned = bell(x / 52, (y + 20) / 24) + 0.35 * bell(x / 50, (y - 42) / 20)
    marks = ramp(spots, 0.7, 1.9) * (0.06 + 0.7 * skin.freckles * sunned)
    # Freckles are projected from the front, so they fade where they would smear.
    marks *= ramp(np.abs(np.gradient(canvas.z, axis=1)) / (np.abs(np.gradient(x, axis=1)) + 1e-3), 2.2, 1.1)
    for _ in range(skin.moles):
        row, column = (int(rng.integers(12, length - 12)) for length in x.shape)
        near = np.s_[row - 12 : row + 12, column - 12 : column + 12]
        gap = np.sqrt(sum((plane[near] - plane[row, column]) ** 2 for plane in (x, y, canvas.z)))
        marks[near] += rng.uniform(0.6, 1.3) * ramp(gap / rng.uniform(0.8, 1.6), 1.3, 0.6)
    canvas.glaze(_PIGMENT, np.minimum(marks, 1.7))


def _lines(canvas: _Canvas, traits: Traits, rng: np.random.Generator) -> None:
    x, y, age = canvas.x, canvas.y, traits.skin.age
    side, wander = np.abs(x), noise(rng, x.shape, (14, 7))
    furrows = ramp(np.sin((y + 0.7 * wander + 0.002 * x * x) * rng.uniform(0.6, 0.85)), 0.6, 1.1)
    forehead = furrows * bell(x / 36, (y - 41) / 12)
    frown = bell((side - rng.uniform(3, 6) - 0.08 * (y - 16)) / 0.8, (y - 17) / 7)
    fold, marked = smile_fold(side, y, traits)
    outward = side - traits.eyes.x
    bags = bell((y + 12.5 - 0.022 * outward**2) / 1.2, (outward + 2) / 11)
    crows_feet = ramp(np.sin(13 * np.arctan2(y, np.abs(outward - 8))), 0.3, 1) * bell((outward - 20) / 4.5, y / 7)
    lines = age * (0.4 * forehead + 0.35 * frown + 0.35 * crows_feet)
    canvas.glaze(_CREASE, lines + (0.04 + 0.3 * age) * (bags + marked**2 * bell(fold / 1.4)))


def _hair_roots(canvas: _Canvas, vertices: Floats, traits: Traits, grain: Floats) -> None:
    """The beard, and the scalp that shows through the edge of the hair."""
    x, y, z = planes(vertices)
    side, skin, mouth, chin_y = np.abs(x), traits.skin, traits.mouth, traits.skull.chin_y
    cheek_line = mouth.y + 6 + 34 * ramp(side, 30, 76)
    throat = chin_y - 10 + 45 * ramp(z, 42, -12)
    beard = ramp(y - cheek_line, 9, -12) * ramp(y - throat, -8, 8) * ramp(z, -2, 14)
    if skin.goatee:
        beard *= 0.2 + 0.8 * ramp(side, mouth.half_width + 11, mouth.half_width)
    beard *= 1 - 0.8 * bell((side - 15) / 10, (y - mouth.y + mouth.lower + 2) / 7)
    moustache_top = traits.nose.tip_y - 13 - 0.011 * side * side
    moustache = ramp(y - moustache_top, 3, -4) * ramp(y, mouth.y - 5, mouth.y + 1) * ramp(side - mouth.half_width, 9, 1)
    beard = np.maximum(beard, moustache * (z > 40) * (1 - 0.3 * bell(x / 3)))
    density = to_texels(np.maximum(0.9 * skin.beard * beard, ramp(scalp_depth(vertices, traits.hair), -6, 5)))
    amount = np.clip(density + 0.5 * grain * density * (1.1 - density), 0, 1)
    canvas.cover(_root_colour(traits), amount)


def _root_colour(traits: Traits) -> Floats:
    return traits.hair.colour * floats((0.68, 0.62, 0.6))


def _nostrils(canvas: _Canvas, traits: Traits) -> None:
    nose, side = traits.nose, np.abs(canvas.x)
    base_y = nose.tip_y - 3.2 - nose.upturn
    outward = side - 0.48 * nose.half_width
    hole = bell(
        outward / (0.25 * nose.half_width),
        (canvas.y - base_y + 5.6 - 0.1 * outward) / 2.4,
        (canvas.z - 97) / 5.5,
    )
    canvas.glaze((0.36, 0.24, 0.23), ramp(hole, 0.15, 0.7))
    canvas.gloss[...] *= 1 - ramp(hole, 0.1, 0.5)


def _lips(canvas: _Canvas, traits: Traits, rng: np.random.Generator) -> None:
    lips, redness = lips_at(canvas.x, traits.mouth), traits.mouth.redness
    above = canvas.y - lips.line
    inside = ramp(np.minimum(lips.upper - above, 0.7 * (lips.lower + above)), -0.6, 0.8) * ramp(lips.along, 1.02, 0.9)
    grooves = noise(rng, above.shape, (5, 70))
    tint = floats((0.9 - 0.03 * redness, 0.8 - 0.17 * redness, 0.83 - 0.12 * redness))
    canvas.glaze(tint, inside * (1 + 0.07 * grooves + 0.15 * ramp(above, -1, 1)))
    canvas.gloss[...] += inside * (0.25 + 0.12 * grooves)
    parting = bell(above / (0.65 + 0.4 * bell((lips.along - 0.95) / 0.15))) * ramp(lips.along, 1.12, 0.96)
    canvas.glaze((0.4, 0.3, 0.3), parting)
    canvas.gloss[...] *= 1 - bell(above / 1.5)


def _lids(canvas: _Canvas, traits: Traits) -> None:
    eyes, y = traits.eyes, canvas.y
    lids = lids_at(canvas.x, eyes)
    span = ramp(np.abs(lids.along - 0.05), 1.2, 0.85)
    canvas.glaze(_CREASE, 0.7 * span * bell((y - lids.upper - eyes.crease) / 0.7))
    canvas.glaze((0.95, 0.8, 0.8), bell(lids.depth_inside(y) / 1.2))
    canvas.glaze(
        (0.55, 0.5, 0.5),
        0.55 * eyes.lashes * span * ramp(lids.along, -1, 0.6) * bell((lids.lower - y - 1) / 0.7),
    )
    weight = 0.45 + 0.75 * eyes.lashes * ramp(lids.along, -1, 0.6)
    lashes = ramp(np.abs(y - lids.upper - 0.4) / weight, 1.5, 0.6) * ramp(np.abs(lids.along - 0.1), 1.08, 0.9)
    canvas.cover((30, 22, 20), 0.92 * lashes)


def _brows(canvas: _Canvas, traits: Traits, rng: np.random.Generator) -> None:
    brows, side = traits.brows, np.abs(canvas.x)
    along = (side - brows.gap) / (traits.eyes.x + 23 - brows.gap)
    within = np.clip(along, 0, 1.1)
    above = canvas.y - (brows.y - 1.5 + brows.arch * np.sin(np.pi * within**1.4) + (brows.slope - 2) * within)
    half_height = brows.thickness * (1 - 0.7 * within**2.5)
    # Hairs stand up at the inner end and lie flat at the outer.
    across_hairs = above - 13 * np.sqrt(np.maximum(along + 0.15, 0)) - 0.1 * side
    hairs = look_up(rng.standard_normal((64, 128), dtype=np.float32), 2.2 * across_hairs + 90, 0.3 * canvas.x + 32)
    body = (
        ramp(np.abs(above) / half_height + 0.16 * hairs, 1.3, 0.5) * ramp(along, -0.1, 0.14) * ramp(along, 1.08, 0.85)
    )
    colour = np.minimum(_root_colour(traits) * 0.85, traits.skin.colour * 0.42)
    canvas.cover(colour, np.clip(body * (brows.density + 0.16 * hairs), 0, 1))
