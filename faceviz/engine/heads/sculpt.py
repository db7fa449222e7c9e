"""The head's shape: a featureless skull and neck, with brow, eye sockets, cheeks, lips, chin and nose modelled on."""

from collections.abc import Callable

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.heads.fields import Curve, bell, floats, ramp, smooth_max, smooth_min, unit
from faceviz.engine.heads.outlines import lids_at, lips_at
from faceviz.engine.heads.surface import COLUMNS, grid_normals, planes
from faceviz.engine.heads.traits import Eyes, Mouth, Nose, Traits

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


def sculpt_face(skull: Floats, traits: Traits) -> Floats:
    """The skull's vertices (R, C, 3), moved to make a face."""
    x, y, z = planes(skull)
    facing = ramp(z, 0, 52)
    x, y, z = planes(skull + grid_normals(skull) * (facing * _flesh(np.abs(x), y, traits))[..., None])
    z = z + facing * (_set_eyes(x, y, z, traits.eyes) - z + _lips(x, y, traits.mouth))
    vertices = np.stack([x, y, z], axis=-1)
    near_nose = (np.abs(x) < 34) & (y < 28) & (y > -64) & (z > 40)
    vertices[near_nose] = _grow_nose(vertices[near_nose], traits.nose)
    return vertices


def face_points(vertices: Floats, traits: Traits) -> Floats:
    """Eye centres, nose tip and mouth corners, (5, 3)."""
    x, y, z = planes(vertices)

    def pair(across: float, height: float) -> list[tuple[float, float, float]]:
        weight = bell((x - across) / 1.2, (y - height) / 1.2) * (z > 40)
        depth = float((weight * z).sum() / weight.sum())
        return [(-across, height, depth), (across, height, depth)]

    mouth, nose = traits.mouth, traits.nose
    corners = pair(mouth.half_width, mouth.y + mouth.corner_lift)
    return floats([*pair(traits.eyes.x, 0), (0, nose.tip_y, nose.tip_z), *corners])


def smile_fold(side: Floats, y: Floats, traits: Traits) -> tuple[Floats, Floats]:
    """The distance outside the fold from nose to mouth, and how marked the fold is there."""
    top, bottom = traits.nose.tip_y + 2, traits.mouth.y - 4
    down = np.clip((top - y) / (top - bottom), -0.3, 1.4)
    start, end = traits.nose.half_width + 1, traits.mouth.half_width + 7
    return side - start - (end - start) * down * (1.8 - 0.8 * down), bell((down - 0.4) / 0.48)


def _flesh(side: Floats, y: Floats, traits: Traits) -> Floats:
    skull, mouth = traits.skull, traits.mouth
    fold, marked = smile_fold(side, y, traits)
    return (
        skull.brow_ridge * bell((y - 17 + 0.002 * side * side) / 10) * ramp(side, 62, 36)
        + skull.cheekbones * bell((side - 49) / 19, (y + 25) / 20)
        + 1.5 * bell((side - 36) / 16, (y + 31) / 15)
        + 1.2 * bell(side / 13, (y - traits.nose.tip_y + 14) / 9)
        + (skull.fullness - 0.6) * bell((side - 50) / 17, (y + 58) / 22)
        - 1.2 * bell((side - 64) / 12, (y - 24) / 20)
        + (0.6 + 1.5 * traits.skin.age) * marked * ramp(fold, -2, 6) * ramp(fold, 26, 6)
        + 2.8 * bell(side / (18 * skull.chin_width), (y - skull.chin_y - 15) / 11)
        - 1.8 * bell(side / 17, (y - mouth.y + mouth.lower + 7 + 0.008 * side * side) / 4.5)
    )


def _set_eyes(x: Floats, y: Floats, z: Floats, eyes: Eyes) -> Floats:
    outward = np.abs(x) - eyes.x
    height = np.where(y > 0, y / 12.5, y / 16)
    socket = bell((((outward + 1) / 22) ** 2 + height**2) ** 0.7)
    floor = eyes.z - 5 - 0.24 * outward - 0.007 * outward**2
    ball = eyes.z + 1 - outward**2 / 42 - (outward / 15) ** 4 - 0.14 * outward - (y - 1) ** 2 / 30
    lids = lids_at(x, eyes)
    opening = ramp(lids.depth_inside(y), -0.9, 0.7)
    crease = bell((y - lids.upper - eyes.crease) / 1.3) * ramp(np.abs(lids.along), 1.2, 0.7)
    return smooth_max(z + socket * (floor - z), ball, 3) - 1.4 * opening - 0.6 * crease


def _lips(x: Floats, y: Floats, mouth: Mouth) -> Floats:
    lips = lips_at(x, mouth)
    above = y - lips.line
    body = np.maximum(1 - lips.along**2, 0) * ramp(lips.along, 1.05, 0.7)
    past_upper = np.maximum(above - 0.75 * lips.upper, 0)
    upper = 0.55 * mouth.upper * ramp(above / (lips.upper + 1), -0.5, 0.75) * np.exp(-past_upper / 7)
    lower = 0.5 * mouth.lower * bell((above + 0.48 * lips.lower) / (0.55 * lips.lower + 1))
    philtrum = ramp(above, 3, 8) * ramp(above, 24, 14) * (0.5 * bell((np.abs(x) - 5) / 2.4) - 0.7 * bell(x / 3))
    parting = bell(above / 1.2) * ramp(lips.along, 1.1, 0.9)
    corners = bell((lips.along - 1.03) / 0.2, above / 5)
    return body * smooth_max(upper, lower, 0.5) + philtrum - 1.3 * parting - 1.5 * corners


def _grow_nose(vertices: Floats, nose: Nose) -> Floats:
    """Push vertices (N, 3) outwards until they clear the nose."""
    start = floats((0, -8, 20))
    rays = unit(vertices - start)
    (face_x, face_y, face_z), (ray_x, ray_y, ray_z) = planes(vertices), planes(rays)
    tip_y, radius = nose.tip_y, nose.tip_radius
    tip_z, base_y = nose.tip_z - radius, tip_y - 3.2 - nose.upturn

    def distance(lift: Floats) -> Floats:
        x, y, z = np.abs(face_x + lift * ray_x), face_y + lift * ray_y, face_z + lift * ray_z
        down = np.clip((4 - y) / (2 - tip_y), 0, 1)
        ridge = nose.bridge_z + (nose.tip_z - 2.6 - nose.bridge_z) * down + nose.hump * np.sin(np.pi * down) ** 2
        girth = nose.bridge_radius * (1 + 0.15 * down)
        behind = z - ridge + girth
        beyond = np.maximum(y - 4, 0) * 0.5 + np.maximum(tip_y + 2 - y, 0) * 1.3
        # The bridge is a rod that widens into a wedge towards the cheeks.
        flare = 0.44 * np.maximum(-behind, 0)
        bridge = np.sqrt(x * x + np.maximum(behind, 0) ** 2 + (beyond * (1 + flare / 9)) ** 2) - girth - flare
        tip = np.sqrt(x * x + (y - tip_y) ** 2 * 1.1 + (z - tip_z) ** 2) - radius
        wing = np.sqrt((x - nose.half_width + 7) ** 2 + (y - base_y) ** 2 + (z - 92.5) ** 2 * 0.55) - 7
        septum = np.sqrt(x * x + (y - base_y + 3.2 - 0.2 * (z - 95)) ** 2 + np.maximum(z - tip_z, 0) ** 2) - 3.8
        whole = smooth_min(smooth_min(smooth_min(bridge, tip, 3), septum, 3), wing, 4.5)
        return smooth_min(whole, lift, 2.4 + 8 * ramp(y, base_y + 3, base_y + 20))

    lift = find_crossing(distance, np.zeros_like(face_x), 40, 6)
    return vertices + lift[:, None] * rays
