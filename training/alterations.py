"""Random changes of the kind that set one collection of photos apart from another."""

from dataclasses import replace

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.face import Face, as_points
from faceviz.engine.methods.descriptors.views import View
from training.spoiling import as_pixels

_TIGHT_FRACTION = 0.3
# In face sizes: how far a tight photo reaches across and down, how far back it centres a profile, and points' errors.
_TIGHT_REACH, _TIGHT_SETBACK, _POINT_NOISE = (1.0, 1.25), 0.4, 0.025
_BACKDROP_TOLERANCE = 14


def altered_crop(grey: Pixels, face: Face, view: View, random: np.random.Generator) -> Pixels:
    """Cut tight or not, with shaken points, blurred or sharpened, with another tone curve and with noise."""
    if random.random() < _TIGHT_FRACTION:
        grey, face = cut_tight(grey, face, random)
    shake = random.normal(0, random.uniform(0, _POINT_NOISE) * face.size, (5, 2))
    crop = view.cut(grey, replace(face, points=as_points(face.array + shake))).astype(np.float32)
    crop += random.uniform(-1, 2.5) * (crop - cv2.GaussianBlur(crop, (0, 0), random.uniform(0.7, 1.5)))
    toned = 255 * (np.clip(crop, 0, 255) / 255) ** np.exp(random.normal(0, 0.2))
    return as_pixels(toned + random.normal(0, random.uniform(0, 2), crop.shape))


def cut_tight(image: Pixels, face: Face, random: np.random.Generator) -> tuple[Pixels, Face]:
    """From the forehead to the chin."""
    reach = face.size * np.array(_TIGHT_REACH) * random.uniform(0.9, 1.15, (2, 2))
    centre = face.array.mean(axis=0) - (_TIGHT_SETBACK * face.size * np.sin(np.radians(face.yaw)), 0)
    low, high = np.maximum(centre + reach * [[-1], [1]], 0).astype(int)
    tight = np.ascontiguousarray(image[low[1] : high[1], low[0] : high[0]])
    return tight, replace(face, points=as_points(face.array - low))


def out_of_the_studio(grey: Pixels, face: Face, random: np.random.Generator) -> tuple[Pixels, Face]:
    """With clutter for the plain backdrop, uneven light, a tilt, and perhaps less detail."""
    size = grey.shape[::-1]
    clutter = random.uniform(30, 200) + sum(random.uniform(0, 45) * _blotches(size, n, random) for n in (4, 12, 40))
    backdrop = _backdrop(grey)
    lit = (backdrop * clutter + (1 - backdrop) * grey) * np.exp(
        random.uniform(0, 0.4) * _blotches(size, 6, random) - 0.1
    )
    soft = cv2.GaussianBlur(lit.astype(np.float32), (0, 0), random.uniform(0.002, 0.025) * face.size)
    tilt = cv2.getRotationMatrix2D(face.array.mean(axis=0).tolist(), random.normal(0, 7), 1)
    tilted = cv2.warpAffine(soft, tilt, size, borderMode=cv2.BORDER_REPLICATE)
    return as_pixels(tilted), replace(face, points=as_points(face.array @ tilt[:, :2].T + tilt[:, 2]))


def _backdrop(grey: Pixels) -> Floats:
    """1 where the photo is as light as its top corners and joined to them."""
    smooth = np.asarray(cv2.blur(grey, (3, 3)), np.float32)
    alike = np.abs(smooth - smooth[2, [2, -3]].mean()) < _BACKDROP_TOLERANCE
    regions = np.asarray(cv2.connectedComponents(alike.astype(np.uint8))[1])
    joined = (alike & np.isin(regions, regions[2, [2, -3]])).astype(np.uint8)
    return np.asarray(cv2.blur(cv2.dilate(joined, np.ones((3, 3), np.uint8)).astype(np.float32), (3, 3)))


def _blotches(size: tuple[int, ...], across: int, random: np.random.Generator) -> Floats:
    return np.asarray(cv2.resize(random.normal(size=(across, across)), size, interpolation=cv2.INTER_CUBIC))
