"""What makes one person differ from the next. Lengths are millimetres; sizes are 1 on average."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.heads.fields import floats

HairStyle: TypeAlias = Literal["buzz", "crop", "swept", "parted", "curls", "bun", "bob", "fringe", "long"]

_MASCULINE_STYLES: tuple[HairStyle, ...] = ("buzz", "crop", "swept", "swept", "parted", "parted", "curls")
_FEMININE_STYLES: tuple[HairStyle, ...] = ("bun", "bun", "bob", "fringe", "long", "long", "curls", "parted")
_SKIN_TONES = ((234, 198, 178), (226, 180, 150), (198, 151, 119), (152, 108, 82), (92, 65, 53))
_DARK_HAIR = ((38, 32, 31), (52, 39, 33), (72, 50, 38))
_FAIR_HAIR = ((108, 76, 50), (122, 70, 44), (146, 114, 80), (184, 154, 112))
_DARK_IRISES = ((74, 46, 30), (104, 66, 36), (58, 38, 28))
_FAIR_IRISES = ((92, 128, 156), (100, 122, 88), (126, 106, 58), (118, 134, 144))
_SHIRTS = ((52, 72, 104), (126, 60, 56), (62, 94, 84), (66, 66, 74), (178, 138, 70), (200, 196, 186))


@dataclass(frozen=True)
class Skull:
    width: float
    height: float
    jaw_width: float
    jaw_drop: float
    chin_y: float
    chin_forward: float
    chin_width: float
    brow_ridge: float
    forehead_slope: float
    cheekbones: float
    fullness: float
    neck_radius: float
    ear_size: float
    ear_flare: float


@dataclass(frozen=True)
class Eyes:
    x: float
    z: float
    half_width: float
    opening: float
    tilt: float
    crease: float
    lashes: float
    iris: Floats


@dataclass(frozen=True)
class Brows:
    y: float
    arch: float
    slope: float
    thickness: float
    gap: float
    density: float


@dataclass(frozen=True)
class Nose:
    tip_y: float
    tip_z: float
    tip_radius: float
    half_width: float
    bridge_z: float
    bridge_radius: float
    hump: float
    upturn: float


@dataclass(frozen=True)
class Mouth:
    y: float
    half_width: float
    upper: float
    lower: float
    bow: float
    forward: float
    corner_lift: float
    redness: float


@dataclass(frozen=True)
class Skin:
    colour: Floats
    age: float
    flush: float
    freckles: float
    moles: int
    beard: float
    goatee: bool


@dataclass(frozen=True)
class Hair:
    style: HairStyle
    colour: Floats
    volume: float
    hairline: float
    recession: float
    parting: float
    wave: float


@dataclass(frozen=True)
class Traits:
    skull: Skull
    eyes: Eyes
    brows: Brows
    nose: Nose
    mouth: Mouth
    skin: Skin
    hair: Hair
    shirt: Floats


def draw_traits(rng: np.random.Generator) -> Traits:
    def about(mean: float, reach: float) -> float:
        # Bounded, so that nobody is a caricature, and flat, so that few are average.
        return mean + reach * rng.uniform(-1, 1)

    def one_of(colours: tuple[tuple[int, int, int], ...]) -> Floats:
        return floats(colours[rng.integers(len(colours))] * rng.normal(1, 0.012, 3) * about(1, 0.08))

    masculine = bool(rng.random() < 0.5)
    build = about(0.75 if masculine else -0.75, 0.3)
    darkness, age = rng.random(), rng.random() ** 1.6
    tone = [np.interp(darkness, np.linspace(0, 1, 5), channel) for channel in np.transpose(_SKIN_TONES)]
    fair = rng.random() > darkness * 1.5 + 0.1
    hair_colour = one_of(_FAIR_HAIR if fair else _DARK_HAIR)
    greying = float(np.clip((age - 0.72) * 4, 0, 0.9))
    styles = _MASCULINE_STYLES if masculine else _FEMININE_STYLES
    nose_y = about(-34.5 - 1.2 * build, 3.2)
    mouth_y = nose_y - about(31.5 + 1.2 * build, 2.2)
    lips = about(1.03 - 0.05 * build + 0.25 * (darkness - 0.4) - 0.1 * age, 0.16)
    return Traits(
        skull=Skull(
            width=about(1 + 0.02 * build, 0.04),
            height=about(106, 3.5),
            jaw_width=about(1.01 + 0.04 * build, 0.06),
            jaw_drop=about(4 * build, 4),
            chin_y=mouth_y - about(43.5 + 2.5 * build, 3),
            chin_forward=about(build, 3.5),
            chin_width=about(1 + 0.2 * build, 0.25),
            brow_ridge=about(2.2 + 1.8 * build, 1.2),
            forehead_slope=about(2.5 * build, 3),
            cheekbones=about(3, 1.6),
            fullness=about(0.3 - 0.8 * build, 2.2),
            neck_radius=about(49.5 + 5 * build, 2),
            ear_size=about(0.95 + 0.03 * build, 0.06),
            ear_flare=about(0.36, 0.14),
        ),
        eyes=Eyes(
            x=about(31.8 + 0.6 * build, 2.4),
            z=about(78.4 - 0.8 * build, 1.5),
            half_width=about(14.2, 1.2),
            opening=about(1 - 0.07 * build - 0.08 * age, 0.17),
            tilt=about(0.06 - 0.02 * build, 0.07),
            crease=about(3.2 - 0.5 * build, 1.6),
            lashes=about(0.95 - 0.35 * build, 0.2),
            iris=one_of(_FAIR_IRISES if rng.random() > darkness * 1.5 + 0.15 else _DARK_IRISES),
        ),
        brows=Brows(
            y=about(16.5 - 1.8 * build, 2.4),
            arch=about(3.2 - 0.7 * build, 1.6),
            slope=about(0.4, 1.8),
            thickness=about(3.3 + 0.8 * build, 1.0),
            gap=about(11, 3),
            density=about(0.82, 0.16),
        ),
        nose=Nose(
            tip_y=nose_y,
            tip_z=about(112.5 + 2 * build - 2 * darkness, 2.8),
            tip_radius=about(8.4 + 0.6 * build + darkness, 1.2),
            half_width=about(15.8 + 1.4 * build + 3.5 * darkness, 2),
            bridge_z=about(90 + build - 2 * darkness, 2.2),
            bridge_radius=about(5.8, 1.1),
            hump=about(0.2 + 0.9 * build, 1.8),
            upturn=about(0.4 - 0.8 * build, 1.6),
        ),
        mouth=Mouth(
            y=mouth_y,
            half_width=about(25 + build, 2.6),
            upper=about(7.2, 0.9) * lips,
            lower=about(9.6, 1.0) * lips,
            bow=about(0.2, 0.1),
            forward=about(1.4 * darkness - 0.7, 1.3),
            corner_lift=about(0.6, 1.1),
            redness=about(0.68 - 0.3 * build, 0.2),
        ),
        skin=Skin(
            colour=floats(tone * rng.normal(1, 0.01, 3)),
            age=age,
            flush=about(0.9, 0.5),
            freckles=max(about(-0.1, 1.1), 0),
            moles=int(rng.integers(1, 7)),
            beard=float(rng.choice((0.1, 0.2, 0.4, 0.6, 0.95))) if masculine else 0,
            goatee=bool(rng.random() < 0.25),
        ),
        hair=Hair(
            style=styles[rng.integers(len(styles))],
            colour=hair_colour + greying * (floats((158, 154, 150)) - hair_colour),
            volume=about(1, 0.25),
            hairline=about(67 + 2 * build, 5),
            recession=about(5 + 9 * age, 4) if masculine else about(-3, 2),
            parting=float(rng.choice((-1, 1))) * about(22, 14),
            wave=rng.random() ** 2,
        ),
        shirt=one_of(_SHIRTS),
    )
