"""Which directions each vertex can see, worked out once per person for shadows and ambient light."""

from dataclasses import dataclass

import cv2
import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.heads.fields import blur, floats, ramp, unit

LAMP_ELEVATION = 26.0
_BEARINGS = 14
_CELL = 2.5
_MAP_SIDE = 256


@dataclass(frozen=True)
class Shadows:
    """The light let through from evenly spaced lamps, `ring` (_BEARINGS, R, C), and from the `sky` (R, C)."""

    ring: Floats
    sky: Floats

    def towards(self, bearing: float) -> Floats:
        """The light let through from a bearing in degrees. Mixing two lamps softens the edge."""
        index, share = divmod(bearing / 360 * _BEARINGS, 1)
        return (1 - share) * self.ring[int(index) % _BEARINGS] + share * self.ring[int(index + 1) % _BEARINGS]


def direction(bearing: float, elevation: float) -> Floats:
    """The unit vector (3,) at these angles in degrees. Bearing 0 is straight ahead."""
    turn, rise = np.radians((bearing, elevation))
    return floats((np.sin(turn) * np.cos(rise), np.sin(rise), np.cos(turn) * np.cos(rise)))


def cast_shadows(vertices: Floats, normals: Floats, casters: Floats) -> Shadows:
    """Shadows on a grid (R, C, 3) from the points (N, 3)."""
    lamps = [direction(360 * index / _BEARINGS, LAMP_ELEVATION) for index in range(_BEARINGS)]
    lamps += [direction(bearing, -12) for bearing in (0, -55, 55, -125, 125)] + [direction(0, 70)]
    # Looking from just off the surface stops it from shading itself.
    lifted = vertices + 2.6 * normals
    lit = np.stack([_reached(lifted, casters, lamp) for lamp in lamps])
    weights = np.maximum(np.moveaxis(normals @ np.transpose(lamps), -1, 0), 0) + 0.01
    return Shadows(lit[:_BEARINGS], blur((lit * weights).sum(axis=0) / weights.sum(axis=0), 0.8))


def _reached(places: Floats, casters: Floats, lamp: Floats) -> Floats:
    right = unit(np.cross(floats((0, 1, 0)), lamp))
    axes = np.stack([right / _CELL, np.cross(lamp, right) / _CELL, lamp])
    centre = floats((_MAP_SIDE / 2, _MAP_SIDE / 2, 0))[:, None]
    column, row, nearness = axes @ casters.T + centre
    nearest = np.full(_MAP_SIDE * _MAP_SIDE, -400, dtype=np.float32)
    np.maximum.at(nearest, (row + 0.5).astype(np.intp) * _MAP_SIDE + (column + 0.5).astype(np.intp), nearness)
    sealed = cv2.morphologyEx(nearest.reshape(_MAP_SIDE, -1), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    column, row, nearness = (axes @ places.reshape(-1, 3).T + centre).reshape(3, *places.shape[:2])
    blocker = floats(cv2.remap(sealed, column, row, cv2.INTER_LINEAR))
    return blur(ramp(blocker - nearness, 7, 0), 1.3)
