"""Histograms of gradient direction: the appearance that points, yaw and the verifier are regressed from."""

from functools import cache

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels

DIRECTIONS = 8
_DAMPING = 0.3


@cache
def _direction_shares() -> Floats:
    """How each of 256 angles is shared between its two nearest directions, (256, DIRECTIONS)."""
    gap = np.arange(256)[:, None] * DIRECTIONS / 256 - np.arange(DIRECTIONS)
    gap = np.abs((gap + DIRECTIONS / 2) % DIRECTIONS - DIRECTIONS / 2)
    return np.maximum(1 - gap, 0).astype(np.float32)


def direction_maps(view: Pixels) -> Floats:
    """Gradient strength by direction, (DIRECTIONS, H, W), scaled by the local contrast."""
    across = cv2.Sobel(view, cv2.CV_32F, 1, 0)
    down = cv2.Sobel(view, cv2.CV_32F, 0, 1)
    strength, angle = cv2.cartToPolar(across, down)
    reach = view.shape[0] // 10 * 2 + 1
    contrast = cv2.blur(strength, (reach, reach)) + _DAMPING * cv2.mean(strength)[0] + 1.0
    steps = (angle * (256 / (2 * np.pi)) + 0.5).astype(np.int32) & 255
    return _direction_shares().T.take(steps, axis=1) * (strength / contrast)


def _tents(centres: Floats, spacing: float, side: int) -> Floats:
    """Pooling weights (..., side) that fall to nothing at the next cell's centre."""
    gap = np.abs(np.arange(side, dtype=np.float32) - centres[..., None].astype(np.float32))
    return np.maximum(1 - gap / spacing, 0) / spacing


def grid_histograms(maps: Floats, cells: int) -> Floats:
    """A cells x cells grid over the whole view, (DIRECTIONS * cells²,)."""
    side = maps.shape[-1]
    weights = _tents((np.arange(cells) + 0.5) * side / cells - 0.5, side / cells, side)
    return np.sqrt(weights @ maps @ weights.T).ravel()


def point_histograms(maps: Floats, points: Floats, cells: int, spacing: float) -> Floats:
    """A cells x cells grid around each of (N, 2) view pixels, (N * DIRECTIONS * cells²,)."""
    offsets = (np.arange(cells) - (cells - 1) / 2) * spacing
    across, down = _tents(points.T[..., None] + offsets, spacing, maps.shape[-1])
    return np.sqrt(down[:, None] @ maps @ across[:, None].swapaxes(-1, -2)).ravel()
