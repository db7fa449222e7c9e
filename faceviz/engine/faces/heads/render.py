"""A photo of a head: project, rasterise, light, and set against the backdrop."""

from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from faceviz.engine.arrays import Pixels
from faceviz.engine.faces.face import Face, as_points
from faceviz.engine.faces.heads.eyeballs import paint_eyeballs
from faceviz.engine.faces.heads.fields import as_sheet, bell, floats
from faceviz.engine.faces.heads.lighting import light_vertices
from faceviz.engine.faces.heads.raster import Raster, rasterise
from faceviz.engine.faces.heads.shot import Shot, set_up_shot
from faceviz.engine.faces.scene import Scene

_OVERSAMPLING = 1.5
# Below this many pixels a side, the texture would alias.
_SMALLEST_CANVAS = 384
_BACKDROP = floats((168, 175, 182))
_GRAIN = 1.3
# A pixel as one element, which NumPy moves faster than a row of three.
_RGB = np.dtype("V3")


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
