"""From head space to pixels."""

from dataclasses import dataclass

import cv2
import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.heads.fields import floats

_DISTANCE = 1400.0
_LOOKS_AT = floats((0, -14, 6))


@dataclass(frozen=True)
class Camera:
    """A camera, with angles in degrees. `field` is the picture's side and `shift` its offset, in millimetres."""

    pitch: float
    roll: float
    field: float
    shift: tuple[float, float]

    def rotation(self, yaw: float) -> Floats:
        """The matrix (3, 3) from head space to the camera's axes: right, up, and towards the lens."""
        nod, turn, tilt = (cv2.Rodrigues(axis)[0] for axis in np.diag(np.radians([self.pitch, yaw, self.roll])))
        return floats(tilt @ turn @ nod)

    def project(self, places: Floats, yaw: float, size: int) -> Floats:
        """Pixel x, pixel y and nearness (3, ...) of places (..., 3)."""
        rotation = self.rotation(yaw)
        x, y, z = rotation @ places.reshape(-1, 3).T - (rotation @ _LOOKS_AT)[:, None]
        scale = (size / self.field * _DISTANCE) / (_DISTANCE - z)
        centre = (size - 1) / 2
        projected = [centre + (x + self.shift[0]) * scale, centre - (y + self.shift[1]) * scale, z]
        return np.stack(projected).reshape(3, *places.shape[:-1])

    def foreshortening(self, places: Floats, normals: Floats, yaw: float) -> Floats:
        """The area (N,) that a unit of surface at each place (N, 3) takes up, negative if it faces away."""
        towards = self.rotation(yaw)[2]
        to_lens = _LOOKS_AT + _DISTANCE * towards - places
        return floats((normals * to_lens).sum(axis=1) * _DISTANCE**2 / (to_lens @ towards) ** 3)
