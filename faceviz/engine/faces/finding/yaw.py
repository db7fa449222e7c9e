"""Yaw from a face's five points and its appearance."""

from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.finding.frames import frame_of, mirrored, to_frame, view
from faceviz.engine.faces.finding.gradients import DIRECTIONS, direction_maps, grid_histograms

_SIDE, _PIXELS_PER_UNIT, _CELLS = 48, 18.0, 8
GEOMETRY_FEATURES = 6
YAW_FEATURES = GEOMETRY_FEATURES + DIRECTIONS * _CELLS**2


@dataclass(frozen=True)
class YawEstimator:
    weights: Floats

    def estimate(self, grey: Pixels, points: Floats) -> float:
        """The yaw in degrees from −90 to 90, for points (5, 2) in a grey photo (H, W)."""
        features = yaw_features(grey, np.asarray(points, dtype=np.float64))
        return float(np.clip(features @ self.weights, -90, 90))


def yaw_features(grey: Pixels, points: Floats) -> Floats:
    """The face's features less its mirror image's, (YAW_FEATURES,), so that mirroring negates a linear estimate."""
    frame = frame_of(points)
    shape = to_frame(frame, points)
    face = view(grey, frame, _SIDE, _PIXELS_PER_UNIT)
    return _describe(face, shape) - _describe(np.ascontiguousarray(face[:, ::-1]), mirrored(shape))


def _describe(face: Pixels, shape: Floats) -> Floats:
    nose = np.clip(shape[2, 0], -0.8, 0.8)
    side = np.tanh(nose / 0.15)
    eye_span = np.clip(shape[1, 0] - shape[0, 0], 0, 1.2)
    mouth_span = np.clip(shape[4, 0] - shape[3, 0], 0, 1.2)
    geometry = [nose, side, nose * eye_span, side * eye_span, side * eye_span**2, side * mouth_span]
    return np.concatenate([geometry, grid_histograms(direction_maps(face), _CELLS)])
