"""Ears: rings that run from the canal out over the rim and back to the head."""

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.heads.fields import Curve, bell, floats, ramp
from faceviz.engine.faces.heads.surface import Surface, planes, tinted, to_texels
from faceviz.engine.faces.heads.traits import Traits

# Each ring's share of the outline's radius, its height, and how bright its paint is.
_RINGS = floats([
    (0.0, -6, 0.6), (0.15, -6, 0.68), (0.3, -5, 0.8), (0.4, -2.5, 0.85), (0.47, 0.6, 1), (0.55, 1.8, 1),
    (0.63, 1.2, 1), (0.71, -0.6, 0.88), (0.78, -0.8, 0.78), (0.81, 1.8, 0.92), (0.87, 3.3, 1),
    (0.95, 3, 1), (1.0, 1, 1), (0.97, -1.6, 1), (0.82, -5, 0.95), (0.6, -12, 0.9), (0.5, -26, 0.9),
])  # fmt: skip
_RIM = 12
_SPOKES = 36
_CANAL_Y, _CANAL_Z = -20.0, -8.0


def make_ears(head: Floats, traits: Traits) -> list[Surface]:
    """The ear on the image's left, then the one on its right."""
    skull = traits.skull
    # Degrees from straight ahead, through up, back and down.
    angle = floats(np.linspace(0, 360, _SPOKES))
    outline = Curve(
        (0, 9), (35, 12), (70, 26), (100, 33), (130, 30), (170, 22), (215, 20), (255, 25), (280, 25),
        (315, 13), (360, 9), rounding=9,
    )(angle)  # fmt: skip
    share, relief, shade = _RINGS.T[:, :, None]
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
