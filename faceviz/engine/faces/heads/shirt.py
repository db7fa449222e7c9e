"""The shoulders, in a round-necked shirt."""

import numpy as np

from faceviz.engine.faces.heads.fields import floats, noise
from faceviz.engine.faces.heads.surface import Surface, tinted, to_texels
from faceviz.engine.faces.heads.traits import Traits

# Each ring's width and depth beyond the neck, its height, its dip at the front and its shade.
_RINGS = floats([
    (-6, -8, -6, 17, 0.6), (4.5, 2.5, 0, 17, 0.8), (7.5, 5, 0, 17, 1), (11, 7, -4, 17, 0.95),
    (15, 9, -9, 17, 0.9), (16, 9, -11, 17, 0.66), (20, 11, -13, 17, 1), (34, 17, -21, 16, 1),
    (56, 25, -31, 15, 1), (84, 33, -41, 14, 1), (112, 41, -50, 13, 1), (134, 48, -63, 11, 1),
    (148, 55, -85, 8, 1), (156, 62, -130, 0, 1),
])  # fmt: skip
_SPOKES = 64
_COLLAR_Y = -133


def make_shirt(traits: Traits, rng: np.random.Generator) -> Surface:
    width, depth, height, dip, shade = _RINGS.T[:, :, None]
    height = height + _COLLAR_Y
    angle = floats(np.linspace(-np.pi, np.pi, _SPOKES))
    neck = traits.skull.neck_radius
    x = (neck + 3 + width * neck / 52) * np.sin(angle)
    y = height - dip * np.cos(angle) * (1 + 0.3 * np.cos(angle)) + 1.2 * noise(rng, x.shape, (3, 24)) * (width > 30)
    z = -21 + (neck + 2 + depth) * np.cos(angle)
    brightness = to_texels(np.broadcast_to(shade, x.shape))
    brightness *= 1 + 0.02 * rng.standard_normal(brightness.shape, dtype=np.float32)
    return Surface(np.stack([x, y, z], axis=-1), tinted(traits.shirt, brightness), 0.04 * brightness)
