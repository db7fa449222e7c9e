"""Pictures drawn back from a face's coordinates by linear regression, so that parts of a face can be shown apart.

The descriptors cannot tell left from right, so only half a face is drawn, and mirrored.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.crops import standardise
from faceviz.engine.methods.descriptors.histograms import BORDER
from faceviz.engine.methods.joint_bayes.reduction import Reducer

_RANK = 64
_RIDGE = 0.05


@dataclass(frozen=True, eq=False)
class PixelDecoder:
    """A linear decoder. `average` is half a face (H, W/2), `strokes` (r, H, W/2) vary it, and `mix` is (k, r)."""

    average: Floats
    strokes: Floats
    mix: Floats

    def draw(self, coordinates: Floats) -> Floats:
        """The face's picture (H, W), in standard deviations of a crop's grey levels."""
        half = self.average + np.tensordot(coordinates @ self.mix, self.strokes, 1)
        return np.hstack([half, half[:, ::-1]])


def fit_pixel_decoder(crops: Pixels, coordinates: Floats, seed: int) -> PixelDecoder:
    halves = np.array([_symmetric_half(crop) for crop in crops])
    pixels = halves.reshape(len(crops), -1)
    reduction = Reducer(pixels).fit(np.ones(len(crops), bool), _RANK, seed)
    strokes = (reduction.matrix / np.linalg.norm(reduction.matrix, axis=0)).T
    gram = coordinates.T @ coordinates
    gram += _RIDGE * np.diag(gram.diagonal() + 1e-9)
    mix = np.linalg.solve(gram, coordinates.T @ ((pixels - reduction.mean) @ strokes.T))
    return PixelDecoder(reduction.mean.reshape(halves.shape[1:]), strokes.reshape(-1, *halves.shape[1:]), mix)


def _symmetric_half(crop: Pixels) -> Floats:
    """Half of the face, averaged with its mirror image, without the broad shading that the descriptors ignore."""
    face = crop[BORDER:-BORDER, BORDER:-BORDER].astype(np.float32)
    face = standardise(face - 0.6 * cv2.GaussianBlur(face, (0, 0), face.shape[1] / 8))
    return ((face + face[:, ::-1]) / 2)[:, : face.shape[1] // 2]
