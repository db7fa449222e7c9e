"""Smooth functions of position, which the sculpting and the painting are made of."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from faceviz.engine.arrays import Floats


def floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float32)


def ramp(value: Floats, start: float, end: float) -> Floats:
    """A smooth step from 0 at `start` to 1 at `end`, which may be the smaller of the two."""
    part = np.clip((value - start) / (end - start), 0, 1)
    return part * part * (3 - 2 * part)


def bell(*offsets: Floats) -> Floats:
    """A bell that is 1 where every offset is 0, and falls to 1/e at a distance of 1."""
    # The cap keeps results out of the denormal range, where arithmetic is slow.
    return np.exp(-np.minimum(sum(offset * offset for offset in offsets), 20))


def smooth_min(first: Floats, second: Floats, reach: float | Floats) -> Floats:
    """The minimum, with a fillet where the two are within `reach` of each other."""
    overlap = np.maximum(reach - np.abs(first - second), 0)
    return np.minimum(first, second) - overlap * overlap / (4 * reach)


def smooth_max(first: Floats, second: Floats, reach: float | Floats) -> Floats:
    return -smooth_min(-first, -second, reach)


def unit(vectors: Floats) -> Floats:
    """Vectors (..., 3) scaled to length 1."""
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-12)[..., None]


def blur(grid: Floats, cells: float) -> Floats:
    return floats(cv2.GaussianBlur(grid, (0, 0), cells, borderType=cv2.BORDER_REPLICATE))


def noise(rng: np.random.Generator, shape: Sequence[int], cells: tuple[int, int]) -> Floats:
    """Smooth noise (rows, columns) of about unit spread, with `cells` bumps down and across."""
    coarse = rng.standard_normal(cells, dtype=np.float32)
    return floats(cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC))


def look_up(table: Floats, across: Floats, down: Floats) -> Floats:
    """Sample a table, mirrored without end, at fractional columns and rows."""
    return floats(cv2.remap(table, floats(across), floats(down), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT))


def as_sheet(values: Floats) -> Floats:
    """Fold (N,) into rows, because OpenCV cannot remap a line of more than 32,767 pixels."""
    sheet = np.zeros((len(values) // 1024 + 1, 1024), values.dtype)
    sheet.ravel()[: len(values)] = values
    return sheet


class Curve:
    """A line through (position, value) knots, with its corners rounded over `rounding`."""

    _SAMPLES = 1024

    def __init__(self, *knots: tuple[float, float], rounding: float) -> None:
        positions, values = np.array(sorted(knots)).T
        self._start = float(positions[0]) - 3 * rounding
        self._step = (float(positions[-1]) + 3 * rounding - self._start) / (self._SAMPLES - 1)
        line = np.interp(self._start + self._step * np.arange(self._SAMPLES), positions, values)
        self._table = cv2.GaussianBlur(floats(line)[None], (0, 1), rounding / self._step)[0]
        self._slopes = np.diff(self._table, append=self._table[-1])

    def __call__(self, position: Floats) -> Floats:
        place = np.clip((position - self._start) / self._step, 0, self._SAMPLES - 1)
        whole = np.floor(place)
        index = whole.astype(np.intp)
        return self._table.take(index) + (place - whole) * self._slopes.take(index)
