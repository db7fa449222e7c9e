"""Two small convolutional networks that look at a face through its five points, and recognise nobody.

The inspector says whether a face lies there and what covers it. The grader says how badly the photo is spoiled.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from faceviz.engine.arrays import Bools, Floats, Pixels
from faceviz.engine.faces.crops import standardise
from faceviz.engine.faces.finding.frames import frame_of, view

SIDE, PIXELS_PER_UNIT, MAP_SIDE = 64, 23.0, 16
# Each 3x3 convolution's channels and stride. The maps are read from the last but one.
CONVOLUTIONS = ((16, 2), (32, 2), (48, 2), (48, 1), (48, 1), (64, 2))
PARTS = ("eyes", "mouth")

# The grader sees about as much detail as the methods' crops hold.
GRADER_SIDE, GRADER_PIXELS_PER_UNIT = 96, 52.0
GRADER_CONVOLUTIONS = ((16, 2), (24, 2), (32, 2), (48, 2), (48, 1))
GRADED_FLAWS = ("blurred", "smeared", "grainy", "compressed", "filtered", "drawn")


@dataclass(frozen=True, eq=False)
class Inspection:
    """Log odds that a face lies at the points, that each of `PARTS` is covered, and that each cell is.

    `cell_odds` (parts, MAP_SIDE, MAP_SIDE) span the view, which is SIDE / PIXELS_PER_UNIT face units wide.
    """

    face_odds: float
    part_odds: Floats
    cell_odds: Floats


@dataclass(frozen=True, eq=False)
class Inspector:
    """The network that checks a face. `layers` are convolutions, maps, hidden and odds, each with its bias last."""

    layers: Sequence[Floats]

    def inspect(self, grey: Pixels, points: Floats) -> Inspection:
        """The mean of the network's answers for the face at the points (5, 2) and for its mirror image."""
        face = standardise(view(grey, frame_of(points), SIDE, PIXELS_PER_UNIT).astype(np.float32))
        odds, cells = self.predict(np.array([face, face[:, ::-1]]))
        mean = odds.mean(axis=0)
        return Inspection(float(mean[0]), mean[1:], (cells[0] + cells[1, ..., ::-1]) / 2)

    def predict(self, views: Floats) -> tuple[Floats, Floats]:
        """Log odds (N, 1 + parts) and (N, parts, MAP_SIDE, MAP_SIDE), for standardised views (N, SIDE, SIDE)."""
        *convolutions, to_cells, to_hidden, to_odds = self.layers
        active = _convolved(views, convolutions, CONVOLUTIONS)
        hidden = np.maximum(_affine(active[-1].reshape(len(views), -1), to_hidden), 0)
        # Each place gives 2x2 cells.
        cells = _affine(active[-2], to_cells).reshape(*active[-2].shape[:3], len(PARTS), 2, 2)
        return _affine(hidden, to_odds), cells.transpose(0, 3, 1, 4, 2, 5).reshape(-1, len(PARTS), MAP_SIDE, MAP_SIDE)


@dataclass(frozen=True, eq=False)
class Grader:
    """The network that grades flaws. `layers` are the convolutions, then one that reads their mean over the view."""

    layers: Sequence[Floats]

    def grade(self, face_view: Pixels) -> dict[str, float]:
        """The severity, from 0 to 1, of each of `GRADED_FLAWS` in a `grader_view`."""
        *convolutions, to_odds = self.layers
        features = _convolved(standardise(face_view.astype(np.float32))[None], convolutions, GRADER_CONVOLUTIONS)[-1]
        odds = _affine(features.mean(axis=(0, 1, 2)), to_odds)
        return dict(zip(GRADED_FLAWS, (0.5 + 0.5 * np.tanh(odds / 2)).tolist(), strict=True))


def grader_view(grey: Pixels, points: Floats) -> Pixels:
    """The face from brow to chin, as the grader sees it."""
    return view(grey, frame_of(points), GRADER_SIDE, GRADER_PIXELS_PER_UNIT)


def _convolved(views: Floats, layers: Sequence[Floats], shapes: Sequence[tuple[int, int]]) -> list[Floats]:
    """The views (N, H, W), and then each convolution's rectified output (N, h, w, channels)."""
    active = [views[..., None]]
    for layer, (_, stride) in zip(layers, shapes, strict=True):
        padded = np.pad(active[-1], ((0, 0), (1, 1), (1, 1), (0, 0)))
        windows = sliding_window_view(padded, (3, 3), (1, 2))[:, ::stride, ::stride].transpose(0, 1, 2, 4, 5, 3)
        active.append(np.maximum(_affine(windows.reshape(*windows.shape[:3], -1), layer), 0))
    return active


def _affine(inputs: Floats, layer: Floats) -> Floats:
    return (inputs.reshape(-1, inputs.shape[-1]) @ layer[:-1] + layer[-1]).reshape(*inputs.shape[:-1], -1)


# The log odds at which each of `PARTS` counts as covered.
_COVERED_ODDS = (-1.0, -1.5)
# Where no cell is more likely covered than not, those within these log odds of the likeliest are shown.
_CELL_MARGIN = 1.5
REACH = SIDE / PIXELS_PER_UNIT / 2


@dataclass(frozen=True, eq=False)
class Cover:
    """What hides a face. `levels` (MAP_SIDE, MAP_SIDE) are positive where it is covered, over ±`REACH` face units."""

    parts: tuple[str, ...]
    levels: Floats

    def hides(self, places: Floats) -> Bools:
        """Whether each of the places (n, 2), in face units, is covered."""
        cells = ((places / REACH + 1) * MAP_SIDE / 2 - 0.5).astype(np.float32)
        levels = cv2.remap(self.levels, cells[None, :, 0], cells[None, :, 1], cv2.INTER_LINEAR, borderValue=(-100,))
        return np.asarray(levels)[0] > 0


def cover_of(inspection: Inspection) -> Cover | None:
    is_covered = inspection.part_odds > _COVERED_ODDS
    if not is_covered.any():
        return None
    levels = [cells - min(cells.max() - _CELL_MARGIN, 0) for cells in inspection.cell_odds[is_covered]]
    return Cover(tuple(part for part, flag in zip(PARTS, is_covered, strict=True) if flag), np.max(levels, axis=0))
