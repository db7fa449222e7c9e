"""The featureless head and neck: a solid, meshed by casting rays from inside it."""

from collections.abc import Callable

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.heads.fields import Curve, floats, ramp, smooth_max, smooth_min
from faceviz.engine.heads.surface import COLUMNS
from faceviz.engine.heads.traits import Traits

AXIS_Z = -5.0
_ROWS = 176
_DOME_Y = 32.0


def find_crossing(field: Callable[[Floats], Floats], inside: Floats, span: float, halvings: int) -> Floats:
    """Where a field that is negative at `inside` turns positive, at most `span` further on."""
    for _ in range(halvings):
        span /= 2
        inside = inside + floats(span) * (field(inside + span) < 0)
    below, above = field(inside), field(inside + span)
    return inside + span * np.clip(below / np.minimum(below - above, -1e-6), 0, 1)


def shape_skull(traits: Traits) -> Floats:
    """Vertices (rows, COLUMNS, 3), from the crown to the collar, densest over the face."""
    row = floats(np.linspace(0, 1, _ROWS))[:, None]
    elevation = np.radians(
        Curve((0, 91), (0.07, 48), (0.17, 15), (0.72, -42), (0.86, -54), (1, -52), rounding=0.015)(row)
    )
    elevation[0] = np.pi / 2
    # The last rays start further down, so that they meet the throat and not the chin.
    start_y = Curve((0.8, 0), (0.88, -28), (0.95, -80), (1, -135), rounding=0.015)(row)
    column = floats(np.linspace(-1, 1, COLUMNS)[COLUMNS // 2 :])
    azimuth = np.pi * (0.3 * column + 0.12 * column**3 + 0.58 * column**5)
    along = np.cos(elevation) * np.sin(azimuth), np.sin(elevation), np.cos(elevation) * np.cos(azimuth)

    def at(distance: Floats) -> tuple[Floats, Floats, Floats]:
        return distance * along[0], start_y + distance * along[1], AXIS_Z + distance * along[2]

    solid = _solid(traits)
    reach = find_crossing(lambda distance: solid(*at(distance)), np.full_like(along[0], 25), 150, 7)
    half = np.stack(at(reach), axis=-1)
    return np.concatenate([half[:, ::-1] * floats((-1, 1, 1)), half], axis=1)


def _solid(traits: Traits) -> Callable[[Floats, Floats, Floats], Floats]:
    """Roughly the signed distance to the surface. Slices of the head are superellipses."""
    skull, mouth = traits.skull, traits.mouth
    jaw, chin_y, chin_z = skull.jaw_width, skull.chin_y, 91 + skull.chin_forward
    half_width = Curve(
        (60, 77), (30, 74), (5, 71.5), (-18, 70), (-45, 65 * jaw**0.5), (mouth.y - 8, 58 * jaw),
        (chin_y, 47 * jaw), rounding=8,
    )  # fmt: skip
    front = Curve(
        (100, 88 - 2 * skull.forehead_slope), (60, 93 - skull.forehead_slope), (28, 90.5), (0, 87),
        (-28, 87), (mouth.y + 16, 92.5 + mouth.forward), (mouth.y, 93 + mouth.forward),
        (mouth.y - 19, 87.5 + skull.chin_forward / 2), (chin_y + 14, chin_z), (chin_y, chin_z - 1),
        rounding=4,
    )  # fmt: skip
    back = Curve((40, 99), (10, 97), (-20, 86), (-50, 62), (-80, 45), rounding=10)
    squareness = Curve(
        (90, 2.2), (30, 2.42), (-10, 2.34), (-45, 2.02), (mouth.y, 1.85),
        (chin_y + 10, 1.55 + 0.25 * skull.chin_width), rounding=9,
    )  # fmt: skip
    underside = Curve(
        (100, chin_y - 2), (72, chin_y - 1), (42, chin_y + 10 - skull.jaw_drop / 2),
        (8, chin_y + 30 - skull.jaw_drop), (-6, -52), (-20, -45), (-100, -70), rounding=5,
    )  # fmt: skip

    def distance(x: Floats, y: Floats, z: Floats) -> Floats:
        depth = z - AXIS_Z
        ahead = depth > 0
        power = np.where(ahead, squareness(y), floats(2.2))
        length = np.where(ahead, front(y) - AXIS_Z, back(y) + AXIS_Z)
        across = np.abs(x) / (half_width(y) * skull.width)
        radius = (across**power + np.abs(depth / length) ** power + 1e-9) ** (1 / power)
        dome = np.maximum(y - _DOME_Y, 0) / (skull.height - _DOME_Y)
        head = 70 * ((radius**2.2 + dome**2.2) ** (1 / 2.2) - 1)
        head = smooth_max(head, 0.85 * (underside(z) + 0.002 * x * x - y), 15)

        spread = 1 + 0.9 * ramp(y, -125, -230)
        neck_z = -11 + 0.2 * (y + 110) * ramp(y, -60, -130)
        neck = np.sqrt((x / spread) ** 2 + (z - neck_z) ** 2 / spread**0.6) - skull.neck_radius
        return smooth_min(head, np.maximum(neck, y + 10), 15 + 14 * ramp(z, 0, -35))

    return distance
