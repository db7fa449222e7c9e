"""Hair: a shell over the scalp, ridged into locks, painted with strands and cut to a ragged edge."""

from dataclasses import dataclass

import cv2
import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.heads.fields import Curve, bell, blur, floats, look_up, noise, ramp, unit
from faceviz.engine.heads.sculpt import AXIS_Z
from faceviz.engine.heads.surface import COLUMNS, Surface, grid_normals, planes, tinted, to_texels
from faceviz.engine.heads.traits import Hair, HairStyle, Traits

_ROWS = 64
_CAP_ROWS = 34
_CAP_END_Y = 26.0
_BUN = floats((0, 52, -116))


@dataclass(frozen=True)
class _Cut:
    """A haircut, with thicknesses in millimetres. Strands fan out from `whorl`, or from the parting if it is None."""

    top: float
    sides: float
    locks: float
    ragged: float
    whorl: tuple[float, float, float] | None = None
    quiff: float = 0
    fringe: float = 0
    hangs_to: float | None = None


_CUTS: dict[HairStyle, _Cut] = {
    "buzz": _Cut(top=3, sides=1, locks=0.1, ragged=2, whorl=(0, 90, -60)),
    "crop": _Cut(top=14, sides=5, locks=2, ragged=4.5, whorl=(15, 90, -55), quiff=3, fringe=14),
    "swept": _Cut(top=14, sides=6, locks=1.5, ragged=1.2, whorl=(0, -10, -100), quiff=10),
    "parted": _Cut(top=16, sides=7, locks=1.8, ragged=2, quiff=7, fringe=4),
    "curls": _Cut(top=23, sides=17, locks=2.6, ragged=2, whorl=(0, 90, -40)),
    "bun": _Cut(top=9, sides=6, locks=1.1, ragged=1.1, whorl=(0, 52, -116), quiff=3),
    "bob": _Cut(top=11, sides=12, locks=1.7, ragged=0.9, quiff=5, hangs_to=-100),
    "fringe": _Cut(top=12, sides=13, locks=1.3, ragged=2.5, whorl=(0, 100, 5), fringe=36, hangs_to=-112),
    "long": _Cut(top=11, sides=12, locks=2, ragged=0.9, quiff=5, hangs_to=-175),
}


def scalp_depth(vertices: Floats, hair: Hair) -> Floats:
    """Roughly how many millimetres each vertex (R, C, 3) lies inside the line where hair grows."""
    line = Curve(
        (0, hair.hairline), (18, hair.hairline + 1), (36, hair.hairline + hair.recession - 4), (45, 46),
        (51, 28), (62, 12), (72, -20), (80, -20), (84, 7), (102, 10), (113, -10), (126, -42), (150, -58),
        (180, -60), rounding=2.5,
    )  # fmt: skip
    return _depth_above(line, np.abs(_bearing(vertices)), vertices[..., 1])


def covers_ears(hair: Hair) -> bool:
    return _CUTS[hair.style].hangs_to is not None


def make_hair(skull: Floats, traits: Traits, rng: np.random.Generator) -> list[Surface]:
    hair, cut = traits.hair, _CUTS[traits.hair.style]
    base = _drape(skull, cut)
    _, y, z = planes(base)
    depth = _cut_depth(base, hair, cut)
    across, along = _flow(base, hair, cut, rng)

    table = rng.standard_normal((64, 512), dtype=np.float32)
    locks = look_up(blur(table, 1) * 3.5, across * 34, along * 2.2)
    if hair.style == "curls":
        locks = noise(rng, y.shape, (30, 56)) * ramp(y, y.max() + 1, y.max() - 8)
    else:
        # Locks crowd together at the whorl, where the grid is too coarse for them.
        locks *= 0.15 + 0.85 * ramp(np.abs(unit(base) @ _whorl(hair, cut)), 0.99, 0.8)
    thickness = cut.sides + (cut.top - cut.sides) * ramp(y, 20, 90)
    thickness += cut.quiff * bell((z - 62) / 42) * ramp(y, 45, 80)
    if cut.hangs_to is None:
        thickness *= 0.25 + 0.75 * ramp(y, -55, 30)
    rise = 1 - np.exp(-np.maximum(depth - 1, 0) / 13)
    ridges = cut.locks * locks * np.minimum(thickness / 14, 1)
    # The edge lies on the skin, so that no backdrop shows beneath it.
    lift = 0.2 + 0.8 * ramp(depth, 0, 8) + rise * np.maximum(thickness * hair.volume + ridges, 0)
    if cut.fringe:
        lift += 2.5 * ramp(z, 45, 75)
    vertices = base + grid_normals(base) * lift[..., None]
    vertices[0] = vertices[1].mean(axis=0)

    if hair.style == "curls":
        strands = _curls(rng, to_texels(y).shape)
    elif hair.style == "buzz":
        strands = 0.6 * rng.standard_normal(to_texels(y).shape, dtype=np.float32)
    else:
        across, along = to_texels(across), to_texels(along)
        strands = 0.8 * look_up(table, across * 95, along * 2.5) + 0.6 * look_up(table, across * 33, along * 1.5 + 20)
    shade = np.exp(0.2 * strands + to_texels(0.09 * locks - 0.22 * ramp(y, 70, -60) - 0.15 * ramp(depth, 14, 0)))
    solid = to_texels(depth) + cut.ragged * strands > 1.5
    gloss = (0.12 if hair.style in ("curls", "buzz") else 0.42) * shade * shade
    shell = Surface(vertices, tinted(hair.colour, shade), gloss, solid)
    return [shell, _bun(hair, rng)] if hair.style == "bun" else [shell]


def _bearing(vertices: Floats) -> Floats:
    return np.degrees(np.arctan2(vertices[..., 0], vertices[..., 2] - AXIS_Z))


def _depth_above(line: Curve, bearing: Floats, y: Floats) -> Floats:
    """The signed distance above a line of heights. A plain difference in height would overstate it on slopes."""
    offsets = np.linspace(-24, 24, 17).tolist()
    gap = y - line(bearing)
    slope = (line(bearing + 1) - line(bearing - 1)) / 2.8
    near = np.abs(gap) / np.sqrt(1 + slope * slope)
    far = np.min([np.hypot(1.4 * offset, y - line(bearing + offset)) for offset in offsets], axis=0)
    return blur(np.sign(gap) * np.clip(near, far - 4, far), 0.6)


def _drape(skull: Floats, cut: _Cut) -> Floats:
    """The skull resampled evenly (_ROWS, COLUMNS, 3). Long hair leaves it and falls."""
    bearings = np.linspace(-180, 180, COLUMNS)
    known = _bearing(skull[len(skull) // 4])
    known[0], known[-1] = -180, 180
    columns = np.interp(bearings, known, np.arange(COLUMNS))
    meridians = look_up(skull, *np.meshgrid(columns, np.arange(len(skull), dtype=float)))
    arc = np.cumsum(np.linalg.norm(np.diff(meridians, axis=0, prepend=meridians[:1]), axis=-1), axis=0)
    rows = np.empty((_ROWS, COLUMNS))
    for column in range(COLUMNS):
        cap, nape = np.interp((-_CAP_END_Y, 85), -meridians[:, column, 1], arc[:, column])
        steps = np.interp(np.arange(_ROWS), (0, _CAP_ROWS, _ROWS - 1), (0, cap, nape))
        rows[:, column] = np.interp(steps, arc[:, column], np.arange(len(skull)))
    base = look_up(skull, np.broadcast_to(columns, rows.shape), floats(rows))
    if cut.hangs_to is not None:
        fall = floats(np.linspace(0, 1, _ROWS - _CAP_ROWS))[:, None]
        rim = base[_CAP_ROWS].copy()
        base[_CAP_ROWS:, :, 0] = rim[:, 0] * (1 + 0.07 * np.sin(2.6 * fall) - 0.14 * fall**3)
        base[_CAP_ROWS:, :, 1] = _CAP_END_Y + (cut.hangs_to - 12 - _CAP_END_Y) * fall
        base[_CAP_ROWS:, :, 2] = rim[:, 2] * (1 - 0.2 * fall**2)
        base[_CAP_ROWS - 6 : -2] = cv2.blur(base, (1, 5))[_CAP_ROWS - 6 : -2]
    return base


def _cut_depth(base: Floats, hair: Hair, cut: _Cut) -> Floats:
    bearing, y = _bearing(base), base[..., 1]
    if cut.hangs_to is None:
        swept_aside = 0 if cut.whorl else hair.parting
        return scalp_depth(base, hair) + cut.fringe * bell((bearing + swept_aside) / 40)
    peak = 0 if cut.fringe else 0.6 * hair.parting
    top = hair.hairline + 2 - cut.fringe
    temple = min(top - 4, 36)
    frame = [
        (44, temple),
        (55, 0),
        (63, -55),
        (72, cut.hangs_to + 10),
        (90, cut.hangs_to),
        (180, cut.hangs_to),
    ]
    line = Curve(*frame, (peak, top), *((-angle, height) for angle, height in frame), rounding=3)
    return _depth_above(line, bearing, y if cut.fringe else y - 6 * bell((np.abs(bearing) - 28) / 14))


def _whorl(hair: Hair, cut: _Cut) -> Floats:
    if cut.whorl:
        return unit(floats(cut.whorl))
    if cut.hangs_to:
        return unit(floats((0.7 * hair.parting, hair.hairline + 5, 66)))
    return unit(floats((1.5 * hair.parting, 78, 58)))


def _flow(base: Floats, hair: Hair, cut: _Cut, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Angles (R, C) across and along the strands."""
    whorl = _whorl(hair, cut)
    anchored = base.copy()
    if cut.hangs_to is not None:
        # Falling strands stop fanning out and run straight down.
        anchored[..., 1] = np.where(base[..., 1] > 40, base[..., 1], 45 * np.tanh((base[..., 1] - 40) / 45) + 40)
        anchored[_CAP_ROWS:, :, ::2] = base[_CAP_ROWS, :, ::2]
    first = unit(np.cross(floats((1, 0, 0)), whorl))
    # Mirroring the angle leaves no seam where it would wrap round.
    across = np.arctan2(np.abs(anchored @ np.cross(whorl, first)), anchored @ first)
    along = np.arccos(np.clip(unit(base) @ whorl, -1, 1))
    sway = (0.012 + 0.025 * hair.wave) * noise(rng, across.shape, (9, 14))
    return across + sway, along + 1.2 * ramp(base[..., 0], -40, 40)


def _curls(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    swirl = noise(rng, shape, (40, 76))
    return 0.8 * np.sin(5 * swirl) + 0.5 * noise(rng, shape, (120, 300))


def _bun(hair: Hair, rng: np.random.Generator) -> Surface:
    down, around = np.meshgrid(floats(np.linspace(0, np.pi, 14)), floats(np.linspace(-np.pi, np.pi, 40)), indexing="ij")
    radius = 31 * hair.volume**0.5 + 1.3 * noise(rng, down.shape, (2, 16)) * np.sin(down) * np.cos(around / 2)
    ball = np.stack([np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)], axis=-1)
    shade = np.exp(0.2 * noise(rng, to_texels(down).shape, (4, 110)))
    return Surface(_BUN + radius[..., None] * ball, tinted(hair.colour, shade), 0.35 * shade)
