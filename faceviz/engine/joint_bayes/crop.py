"""The crops that descriptors are taken from: the five points, fitted to a template by least squares."""

from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.alignment import warp
from faceviz.engine.joint_bayes.descriptors import BORDER, REGION

# The mean of YuNet's points on LFW's development training people, made symmetric, from between the eyes.
_SHAPE = np.array([[-22.4, 0], [22.4, 0], [0, 25.7], [-18.7, 47.1], [18.7, 47.1]]) / 44.8


@dataclass(frozen=True)
class Template:
    """In pixels, without the border that every crop has on each side."""

    width: int
    height: int
    eye_row: float
    eye_distance: float

    @property
    def points(self) -> Floats:
        """(5, 2) in the crop with its border."""
        return _SHAPE * self.eye_distance + ((self.width - 1) / 2 + BORDER, self.eye_row + BORDER)

    @property
    def shape(self) -> tuple[int, int]:
        """With the border."""
        return self.height + 2 * BORDER, self.width + 2 * BORDER

    @property
    def regions(self) -> tuple[int, int]:
        return self.height // REGION, self.width // REGION

    def crop(self, grey: Pixels, points: Floats) -> Pixels:
        """With the border, from a photo and its points (5, 2)."""
        # Rounding keeps a pure shift from being taken for a slight reduction, which would blur it.
        transform = self._transform(points).round(9)
        return np.rint(warp(grey, transform, *self.shape[::-1])).astype(np.uint8)

    def outline(self, points: Floats) -> Floats:
        """The four corners (4, 2) inside the border, in photo pixels, clockwise from the top left."""
        transform = self._transform(points)
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (self.width, self.height) + BORDER - 0.5
        return np.linalg.solve(transform[:, :2], (corners - transform[:, 2]).T).T

    def _transform(self, points: Floats) -> Floats:
        source, target = points @ (1, 1j), self.points @ (1, 1j)
        spread = source - source.mean()
        turn = np.vdot(spread, target) / np.vdot(spread, spread)
        shift = target.mean() - turn * source.mean()
        return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


# With hair and background, which help on LFW and mislead elsewhere.
HEAD = Template(108, 162, 67.3, 44.8)
FACE = Template(96, 112, 34.0, 48.0)


def without_border(crop: Pixels) -> Pixels:
    return crop[..., BORDER:-BORDER, BORDER:-BORDER]
