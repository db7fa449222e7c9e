"""Random changes of the kind that set one collection of photos apart from another."""

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.face import Face
from faceviz.engine.joint_bayes.crop import Template

_TIGHT_FRACTION = 0.3
# In face sizes: how far a tight photo reaches across and down from the points' mean, and the most that points err.
_TIGHT_REACH, _POINT_NOISE = (1.0, 1.25), 0.025


def altered_crop(grey: Pixels, face: Face, template: Template, random: np.random.Generator) -> Pixels:
    """Cut tight or not, with shaken points, blurred or sharpened, with another tone curve and with noise."""
    points = face.array
    if random.random() < _TIGHT_FRACTION:
        grey, points = cut_tight(grey, face, random)
    points = points + random.normal(0, random.uniform(0, _POINT_NOISE) * face.size, points.shape)
    crop = template.crop(grey, points).astype(np.float32)
    crop += random.uniform(-1, 2.5) * (crop - cv2.GaussianBlur(crop, (0, 0), random.uniform(0.7, 1.5)))
    toned = 255 * (np.clip(crop, 0, 255) / 255) ** np.exp(random.normal(0, 0.2))
    return np.clip(np.rint(toned + random.normal(0, random.uniform(0, 2), crop.shape)), 0, 255).astype(np.uint8)


def cut_tight(image: Pixels, face: Face, random: np.random.Generator) -> tuple[Pixels, Floats]:
    """From the forehead to the chin, with the points (5, 2) in it."""
    reach = face.size * np.array(_TIGHT_REACH) * random.uniform(0.9, 1.15, (2, 2))
    low, high = np.maximum(face.array.mean(axis=0) + reach * [[-1], [1]], 0).astype(int)
    return np.ascontiguousarray(image[low[1] : high[1], low[0] : high[0]]), face.array - low
