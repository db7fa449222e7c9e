"""One sitting of one person: the expression, gaze, light and framing that hold at every yaw."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.heads.bust import Bust, build_bust
from faceviz.engine.heads.fields import bell, floats, ramp
from faceviz.engine.heads.lighting import Light
from faceviz.engine.heads.surface import grid_normals, planes
from faceviz.engine.heads.traits import Traits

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


@dataclass(frozen=True)
class Shot:
    """One sitting: the bust with its expression applied, the light and the camera. `gaze` is in millimetres."""

    bust: Bust
    vertices: Floats
    normals: Floats
    points: Floats
    gaze: tuple[float, float]
    light: Light
    camera: Camera
    backdrop: float
    grain_seed: int


@dataclass(frozen=True)
class _Expression:
    smile: float
    brow_raise: float
    squint: float

    def apply(self, places: Floats, traits: Traits) -> Floats:
        """Move places (..., 3) on the face."""
        x, y, z = planes(places)
        side, mouth, front = np.abs(x), traits.mouth, ramp(z, 30, 60)
        corners = self.smile * bell((side - mouth.half_width - 3) / 15, (y - mouth.y) / 15)
        cheeks = self.smile * bell((side - 38) / 18, (y + 32) / 17)
        brows = self.brow_raise * bell((side - 28) / 28, (y - 22) / 11)
        lids = self.squint * y * bell((side - traits.eyes.x) / 17, y / 9)
        move = [
            2.2 * corners * np.tanh(x / 12),
            3.4 * corners + 1.4 * cheeks + brows - lids,
            1.8 * (cheeks - corners),
        ]
        return places + np.stack(move, axis=-1) * front[..., None]


@lru_cache(maxsize=8)
def set_up_shot(seed: int, person: int, shot: int) -> Shot:
    bust = build_bust(seed, person)
    # The final 1 keeps shot 0 apart from the person's own stream, as seeds ignore trailing zeros.
    rng = np.random.default_rng([seed, person, shot, 1])
    between = rng.uniform
    expression = _Expression(smile=between(0.15, 1.1), brow_raise=between(-1, 1.6), squint=between(-0.08, 0.12))
    vertices, normals, face = bust.vertices.copy(), bust.normals.copy(), np.s_[: bust.face_rows]
    vertices[face] = expression.apply(vertices[face], bust.traits)
    normals[face] = grid_normals(vertices[face])
    return Shot(
        bust=bust,
        vertices=vertices,
        normals=normals,
        points=floats(expression.apply(bust.points, bust.traits)),
        gaze=(between(-0.9, 0.9), between(-0.2, 0.5)),
        light=Light(-between(16, 38), key=between(0.72, 0.86), fill=between(0.33, 0.44), warmth=between(0, 0.06)),
        camera=Camera(between(-3.5, 3.5), between(-3, 3), between(322, 338), (between(-5, 5), between(-4, 4))),
        backdrop=between(0.94, 1.06),
        grain_seed=int(rng.integers(2**32)),
    )
