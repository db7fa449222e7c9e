"""The shoulders, in a round-necked shirt."""

import numpy as np

from faceviz.engine.faces.heads.fields import floats, noise
from faceviz.engine.faces.heads.surface import Surface, tinted, to_texels
from faceviz.engine.faces.heads.traits import Traits

# Each ring's width and depth beyond the neck, its height, its dip at the front, and its brightness.
_RINGS = floats([
    (-6, -8, -146, 17, 0.6), (4.5, 2.5, -140, 17, 0.8), (7.5, 5, -140, 17, 1), (11, 7, -144, 17, 0.95),
    (15, 9, -149, 17, 0.9), (16, 9, -151, 17, 0.66), (20, 11, -153, 17, 1), (34, 17, -161, 16, 1),
    (56, 25, -171, 15, 1), (84, 33, -181, 14, 1), (112, 41, -190, 13, 1), (134, 48, -203, 11, 1),
    (148, 55, -225, 8, 1), (156, 62, -270, 0, 1),
])  # fmt: skip
_SPOKES = 64


def make_shirt(traits: Traits, rng: np.random.Generator) -> Surface:
    width, depth, height, dip, shade = _RINGS.T[:, :, None]
    angle = floats(np.linspace(-np.pi, np.pi, _SPOKES))
    neck = traits.skull.neck_radius
    x = (neck + 3 + width * neck / 52) * np.sin(angle)
    y = (
        height
        - dip * np.cos(angle) * (1 + 0.3 * np.cos(angle))
        + 1.2 * noise(rng, x.shape, (3, 24)) * (width > 30)
    )
    z = -21 + (neck + 2 + depth) * np.cos(angle)
    brightness = to_texels(np.broadcast_to(shade, x.shape))
    brightness *= 1 + 0.02 * rng.standard_normal(brightness.shape, dtype=np.float32)
    return Surface(np.stack([x, y, z], axis=-1), tinted(traits.shirt, brightness), 0.04 * brightness)
