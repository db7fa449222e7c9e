"""Brow, eye sockets, cheeks, lips, chin and nose, modelled onto the skull."""

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.heads.fields import bell, floats, ramp, smooth_max, smooth_min, unit
from faceviz.engine.heads.outlines import lids_at, lips_at
from faceviz.engine.heads.skull import find_crossing
from faceviz.engine.heads.surface import grid_normals, planes
from faceviz.engine.heads.traits import Eyes, Mouth, Nose, Traits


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
