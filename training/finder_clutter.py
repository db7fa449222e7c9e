"""Things that are not faces: as backdrops behind studio heads, and for the verifier to learn from."""

import string
from dataclasses import replace

import cv2
import numpy as np

from faceviz.engine.arrays import Pixels
from faceviz.engine.faces.finding.frames import frame_of, unit_of
from training.finder_photos import Example, relit

_SIDE = 200


def pattern(rng: np.random.Generator) -> Pixels:
    """Noise, text, a checkerboard or overlapping shapes."""
    image = (_noise, _text, _checkerboard, _shapes, _shapes)[rng.integers(5)](rng)
    return relit(image.astype(np.float32) / 255, rng, blur=2)


def with_backdrop(example: Example, scene: Pixels, rng: np.random.Generator) -> Example:
    """A studio photo with its plain, light wall replaced by part of a scene."""
    grey = example.grey
    smooth = cv2.GaussianBlur(grey, (0, 0), 1)
    level = np.median(smooth[: len(grey) // 2, [5, -6]])
    light = (smooth > 0.88 * level).astype(np.uint8)
    unit = unit_of(frame_of(example.points))
    cv2.fillConvexPoly(light, cv2.convexHull(example.points.astype(np.int32)), (0,))
    light = np.asarray(cv2.morphologyEx(light, cv2.MORPH_OPEN, np.ones((int(unit / 8) | 1,) * 2, np.uint8)))
    regions = cv2.connectedComponents(light)[1]
    wall = np.isin(regions, regions[:, [5, -6]]) & (light > 0)
    share = cv2.GaussianBlur(cv2.dilate(wall.astype(np.float32), np.ones((3, 3), np.uint8)), (0, 0), 0.8)
    strip = scene[:, : rng.integers(10, scene.shape[1] // 3)]
    backdrop = cv2.resize(np.rot90(np.hstack([strip, strip[::-1]]), int(rng.integers(4))), grey.shape[::-1])
    return replace(example, grey=(grey * (1 - share) + backdrop * share).astype(np.uint8))


def _noise(rng: np.random.Generator) -> Pixels:
    total = np.zeros((_SIDE, _SIDE))
    slope = rng.uniform(-0.5, 1.2)
    for cells in (3, 6, 12, 25, 50, 100, 200):
        layer = cv2.resize(rng.normal(size=(cells, cells)), total.shape, interpolation=cv2.INTER_CUBIC)
        total += layer * rng.random() ** 2 / cells**slope
    return np.clip(128 + total / total.std() * rng.uniform(30, 120), 0, 255).astype(np.uint8)


def _text(rng: np.random.Generator) -> Pixels:
    image = np.full((_SIDE, _SIDE), 240, np.uint8)
    size = np.exp(rng.uniform(-1.1, 0.9))
    font, thickness = int(rng.integers(8)), int(rng.integers(1, 2 + 2 * size))
    for row in range(10, _SIDE + 20, int(size * rng.uniform(24, 40))):
        line = "".join(rng.choice(list(string.printable[:94] + " " * 12), 40))
        cv2.putText(image, line, (0, row), font, size, (20,), thickness, cv2.LINE_AA)
    return image if rng.random() < 0.7 else 255 - image


def _checkerboard(rng: np.random.Generator) -> Pixels:
    rows, columns = (np.arange(_SIDE) // rng.integers(3, 50) for _ in range(2))
    return ((rows[:, None] + columns) % 2 * 220 + 20).astype(np.uint8)


def _shapes(rng: np.random.Generator) -> Pixels:
    image = _noise(rng)
    for _ in range(rng.integers(10, 200)):
        centre = rng.integers(_SIDE, size=2)
        reach = np.exp(rng.uniform(1, 3.7) + rng.normal(0, 0.4, 2)).astype(int)
        shade, thickness = (int(rng.integers(256)),), int(rng.choice([-1, -1, -1, 1, 3]))
        if rng.random() < 0.6:
            cv2.ellipse(image, centre.tolist(), reach.tolist(), rng.uniform(0, 180), 0, 360, shade, thickness)
        else:
            cv2.rectangle(image, (centre - reach).tolist(), (centre + reach).tolist(), shade, thickness)
    return image
