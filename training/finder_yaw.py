"""Fitting the yaw estimator."""

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.finding.frames import frame_of, unit_of
from faceviz.engine.faces.finding.yaw import GEOMETRY_FEATURES, YAW_FEATURES, YawEstimator, yaw_features
from training.finder_photos import Example, spoiled

_COPIES = {"pointing04": 16, "london": 6, "lfw": 1}
_PENALTY = 0.03
_POINT_NOISE = 0.03


def fit_yaw(examples: list[Example], rng: np.random.Generator) -> YawEstimator:
    rows = [(example, _features(example, rng)) for example in examples for _ in range(_COPIES[example.source])]
    features = np.array([row for _, row in rows])
    known = np.array([example.yaw is not None for example, _ in rows])
    yaws = np.array([example.yaw or 0.0 for example, _ in rows])
    # LFW has no angles. Labelling it by geometry teaches the appearance weights to ignore everyday light.
    geometry = features[:, :GEOMETRY_FEATURES]
    yaws[~known] = geometry[~known] @ _ridge(geometry[known], yaws[known], 1e-4)
    penalty = np.where(np.arange(YAW_FEATURES) < GEOMETRY_FEATURES, 1e-3, _PENALTY)
    return YawEstimator(_ridge(features, yaws, penalty))


def _features(example: Example, rng: np.random.Generator) -> Floats:
    """Noisy points keep the estimate sound for points from the built-in finder or the user."""
    grey, points = spoiled(example, rng, mirror=False)
    noise = rng.normal(0, rng.uniform(0, 2 * _POINT_NOISE) * unit_of(frame_of(points)), points.shape)
    return yaw_features(grey, points + noise)


def _ridge(features: Floats, targets: Floats, penalty: float | Floats) -> Floats:
    """Weights (F, ...) for features (N, F) and targets (N, ...), with no constant. The penalty is per row."""
    gram = (features.T @ features).astype(np.float64)
    gram[np.diag_indices_from(gram)] += penalty * len(features)
    return np.linalg.solve(gram, features.T @ targets.astype(features.dtype)).astype(np.float32)
