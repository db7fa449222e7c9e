"""The crop that descriptors are taken from: the five points, fitted to a template by least squares."""

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.alignment import warp
from faceviz.engine.joint_bayes.descriptors import BORDER

WIDTH, HEIGHT = 108 + 2 * BORDER, 162 + 2 * BORDER
# The mean of YuNet's points on LFW's development training people, made symmetric.
TEMPLATE = np.array([[39.1, 75.3], [83.9, 75.3], [61.5, 101.0], [42.8, 122.4], [80.2, 122.4]])


def template_crop(grey: Pixels, points: Floats) -> Pixels:
    """(HEIGHT, WIDTH) from a photo and its points (5, 2)."""
    source, target = points @ (1, 1j), TEMPLATE @ (1, 1j)
    spread = source - source.mean()
    turn = np.vdot(spread, target) / np.vdot(spread, spread)
    shift = target.mean() - turn * source.mean()
    transform = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    # Rounding keeps a pure shift from being taken for a slight reduction, which would blur it.
    return np.rint(warp(grey, transform.round(9), WIDTH, HEIGHT)).astype(np.uint8)
