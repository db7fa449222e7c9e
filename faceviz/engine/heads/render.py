"""A photo of a head: project, rasterise, paint the eyes, light it, and set it against the backdrop."""

from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.face import Face, as_points
from faceviz.engine.heads.fields import as_sheet, bell, floats, look_up, ramp
from faceviz.engine.heads.lighting import light_vertices
from faceviz.engine.heads.outlines import lids_at
from faceviz.engine.heads.raster import Raster, rasterise
from faceviz.engine.heads.scene import Scene
from faceviz.engine.heads.shot import Shot, set_up_shot

_OVERSAMPLING = 1.5
# Below this many pixels a side, the texture would alias.
_SMALLEST_CANVAS = 384
_BACKDROP = floats((168, 175, 182))
_GRAIN = 1.3
# A pixel as one element, which NumPy moves faster than a row of three.
_RGB = np.dtype("V3")
_IRIS_RADIUS = 6.0
_WHITE = floats((220, 209, 201))
_TEAR_DUCT = floats((196, 122, 112))


@dataclass(frozen=True)
class RenderedHead:
    """An RGB image (size, size, 3) and its exact points. Hidden points are projected too."""

    image: Pixels
    face: Face
    scene: Scene


def render_head(
    person: int, yaw: float, *, seed: int = 0, shot: int = 0, size: int = 384, harshness: float = 0.0
) -> RenderedHead:
    """Render a head at a yaw from −90 to 90 degrees, positive when the nose points to the right.

    `seed` and `person` fix who it is. `shot` picks the light, expression and framing, which
    hold as the head turns. `harshness` runs from the studio's light at 0 to one bare lamp from the side at 1.
    """
    yaw, size = float(yaw), int(size)
    scene = Scene(int(person), yaw, int(seed), int(shot), size)
    sitting = set_up_shot(seed, person, shot)
    sitting = replace(sitting, light=sitting.light.harsher(harshness))
    canvas = _draw(sitting, yaw, max(round(size * _OVERSAMPLING), _SMALLEST_CANVAS))
    sharp = cv2.resize(canvas, (size, size), interpolation=cv2.INTER_AREA)
    image = np.asarray(cv2.add(sharp, _grain(sitting.grain_seed, size), dtype=cv2.CV_8U), dtype=np.uint8)
    points = sitting.camera.project(sitting.points, yaw, size)[:2].T
    return RenderedHead(image, Face(as_points(points), yaw, "given"), scene)


def _draw(shot: Shot, yaw: float, size: int) -> Pixels:
    whole = rasterise(shot.camera.project(shot.vertices, yaw, size), shot.bust.mesh, size)
    # Most of the picture is backdrop, so the bust's pixels are packed together and shaded alone.
    on_bust = np.flatnonzero(whole.row >= -1)
    shaded = _shade(Raster(as_sheet(whole.column.take(on_bust)), as_sheet(whole.row.take(on_bust))), shot, yaw)
    image = _backdrop(shot.backdrop, size).copy()
    np.put(image.view(_RGB), on_bust, shaded.view(_RGB))
    return image


def _shade(raster: Raster, shot: Shot, yaw: float) -> Pixels:
    lighting = raster.sample(light_vertices(shot.bust, shot.normals, shot.light, shot.camera.rotation(yaw), yaw))
    lit = cv2.multiply(raster.sample_texture(shot.bust.texture), lighting, dtype=cv2.CV_8U)
    # The fourth channel is gloss times highlight, which adds white.
    shine = cv2.cvtColor(cv2.extractChannel(lit, 3), cv2.COLOR_GRAY2RGB)
    image = np.asarray(cv2.add(cv2.cvtColor(lit, cv2.COLOR_RGBA2RGB), shine), dtype=np.uint8)
    paint_eyeballs(image, lighting, raster, shot, yaw)
    return image


@lru_cache(maxsize=4)
def _backdrop(brightness: float, size: int) -> Pixels:
    place = floats(np.linspace(-1, 1, 48))
    glow = 0.78 + 0.3 * bell((place[None] - 0.15) / 1.1, (place[:, None] + 0.1) / 1.2)
    return np.asarray(cv2.convertScaleAbs(cv2.resize(brightness * glow[..., None] * _BACKDROP, (size, size))))


@lru_cache(maxsize=4)
def _grain(seed: int, size: int) -> np.ndarray:
    grain = np.random.default_rng(seed).standard_normal((size, size, 1), dtype=np.float32)
    return np.repeat(np.rint(_GRAIN * grain).astype(np.int16), 3, axis=2)


def paint_eyeballs(image: Pixels, lighting: Floats, raster: Raster, shot: Shot, yaw: float) -> None:
    """Paint the eyeballs onto the lit RGB image (H, W, 3), in place."""
    (top, bottom), (left, right) = shot.bust.eye_cells
    pixels = np.nonzero((raster.row > top) & (raster.row < bottom) & (raster.column > left) & (raster.column < right))
    if not len(pixels[0]):
        return
    eyes = shot.bust.traits.eyes
    x, y, _ = (
        look_up(shot.bust.vertices, as_sheet(raster.column[pixels]), as_sheet(raster.row[pixels]))
        .reshape(-1, 3)[: len(pixels[0])]
        .T
    )
    seen = lids_at(x, eyes).depth_inside(y) > -0.3
    x, y, pixels = x[seen], y[seen], (pixels[0][seen], pixels[1][seen])
    lids = lids_at(x, eyes)

    # The iris lies behind the cornea, and people glance back at a camera: both pull it towards the lens.
    across = x - np.copysign(eyes.x, x) - shot.gaze[0] + 1.2 * float(np.sin(np.radians(yaw)))
    up = y - 0.3 - shot.gaze[1]
    radius, angle = np.hypot(across, up), np.arctan2(up, across)
    fibres = 1 + 0.1 * np.sin(17 * angle) + 0.08 * np.sin(29 * angle + radius)
    glow = fibres * (1 - 0.07 * up) * (0.35 + 0.65 * ramp(radius, _IRIS_RADIUS, 4.6))
    iris = eyes.iris * (glow * (0.1 + 0.9 * ramp(radius, 1.8, 2.5)))[:, None]
    colour = _mix(_WHITE * (1 - 0.25 * lids.along**2)[:, None], _TEAR_DUCT, ramp(lids.along, -0.7, -0.9))
    colour = _mix(colour, iris, ramp(radius, _IRIS_RADIUS + 0.3, _IRIS_RADIUS - 0.3))
    under_lid = 0.45 + 0.55 * ramp(lids.upper - y, -0.5, 3.2)
    brightness = 0.26 + 0.68 * lighting[pixels][:, 1]
    colour *= (under_lid * brightness)[:, None]

    mirror_x, mirror_y, _ = shot.light.halfway(shot.camera.rotation(yaw))
    catchlight = bell((across - 5.5 * mirror_x) / 1.0, (up - 6 * mirror_y) / 0.9)
    colour = _mix(colour, floats(255), ramp(catchlight, 0.1, 0.7) * 0.92)
    image[pixels] = np.clip(_mix(floats(image[pixels]), colour, ramp(lids.depth_inside(y), -0.3, 0.4)), 0, 255)


def _mix(under: Floats, over: Floats, amount: Floats) -> Floats:
    return under + (over - under) * amount[:, None]
