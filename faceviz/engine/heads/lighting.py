"""Studio light on the vertices: a soft key with shadows, a fill, a rim and the room."""

from dataclasses import dataclass

import cv2
import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.heads.bust import Bust
from faceviz.engine.heads.fields import floats, unit
from faceviz.engine.heads.shadows import LAMP_ELEVATION, direction

# How far light wraps past the terminator in skin, per channel: red travels furthest.
_SCATTER = (0.2, 0.09, 0.06)


@dataclass(frozen=True)
class Light:
    """Lamps that stand still beside the camera while the head turns. `bearing` is the key's, in degrees."""

    bearing: float
    key: float
    fill: float
    warmth: float

    def harsher(self, amount: float) -> "Light":
        """A blend from this light at 0 to a strong key from the side, with almost no fill, at 1."""

        def towards(start: float, end: float) -> float:
            return start + amount * (end - start)

        return Light(towards(self.bearing, -85), towards(self.key, 1.5), towards(self.fill, 0.04), self.warmth)

    def halfway(self, rotation: Floats) -> Floats:
        """The normal (3,), in head space, that mirrors the key into the lens."""
        return unit(direction(self.bearing, LAMP_ELEVATION) + direction(0, 0)) @ rotation


def light_vertices(bust: Bust, normals: Floats, light: Light, rotation: Floats, yaw: float) -> Floats:
    """The light per vertex (R, C, 4): what to multiply the sRGB paint by, then the highlight on full gloss."""
    far_side = -float(np.sign(light.bearing))
    lamps = [
        (light.bearing, LAMP_ELEVATION),
        (45 * far_side, 0),
        (128 * far_side, LAMP_ELEVATION),
        (0, 90),
        (0, 0),
    ]
    axes = np.stack([*(direction(*lamp) @ rotation for lamp in lamps), light.halfway(rotation)])
    key, fill, rim, up, view, mirror = (axes @ normals.reshape(-1, 3).T).reshape(6, *normals.shape[:2])

    sky, reached = bust.shadows.sky, bust.shadows.towards(light.bearing - yaw)
    room = light.fill * (0.12 + 0.88 * sky) * (0.5 + 0.14 * up + 0.5 * np.maximum(fill, 0) + 0.2 * view)
    rim = np.maximum(rim, 0) * bust.shadows.towards(128 * far_side - yaw)
    channels = []
    for scatter, warm in zip(_SCATTER, (1, 0, -1), strict=True):
        wrap = scatter * bust.is_skin
        direct = np.maximum(key + wrap, 0) / (1 + wrap) * reached * (1 + wrap * (1 - reached))
        bounced = 0.5 * wrap * light.fill * (1 - sky)
        linear = light.key * (1 + light.warmth * warm) * direct + room + bounced + (0.36 - 0.06 * warm) * rim
        channels.append(np.sqrt(np.maximum(linear, 0)))
    mirror = np.maximum(mirror, 0.5)
    highlight = light.key * reached * (62 * mirror**42 + 26 * mirror**9) + 70 * rim * (1 - np.abs(view)) ** 2
    return floats(cv2.merge([*channels, highlight / 255]))
