"""World models for every pose, adapted from one common model.

Each pose draws the same share of its patches from each source. Otherwise δ would measure the
difference between two data sets, and not between two poses.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.gmm.em import AdaptationRecipe, adapt, train_mixture
from faceviz.engine.methods.free_parts.patches import patch_features
from faceviz.engine.methods.free_parts.training import EM_ITERATIONS, FLOOR_FRACTION
from faceviz.engine.methods.free_parts.worlds import Recipe, Worlds
from training.samples import Sample

POSES = (-90.0, -60.0, -40.0, -25.0, -15.0, 0.0, 15.0, 25.0, 40.0, 60.0, 90.0)

_COMPONENTS = 32
_PATCHES_PER_POSE = 200_000
_YAW_BANDWIDTH = 6.0
_FEWEST_EFFECTIVE_PHOTOS = 40
_POSE_ADAPTATION = AdaptationRecipe(relevance=16.0, passes=10)


def train_worlds(samples: Sequence[Sample], shares: Mapping[str, float], recipe: Recipe, seed: int) -> Worlds:
    random = np.random.default_rng(seed)
    drawn: dict[float, list[Floats]] = {pose: [] for pose in POSES}
    for source, share in shares.items():
        features, yaws = _with_mirror_images([sample for sample in samples if sample.source == source], recipe)
        count = round(share * _PATCHES_PER_POSE)
        for pose in POSES:
            photos = random.choice(len(yaws), count, p=_yaw_weights(yaws, pose))
            drawn[pose].append(features[photos, random.integers(features.shape[1], size=count)])
    rows = {pose: np.concatenate(parts) for pose, parts in drawn.items()}
    mixed = np.concatenate([pose_rows[::4] for pose_rows in rows.values()])
    common = train_mixture(mixed, _COMPONENTS, EM_ITERATIONS, FLOOR_FRACTION, seed)
    return Worlds(recipe, {pose: adapt(common, rows[pose], _POSE_ADAPTATION) for pose in POSES})


def _with_mirror_images(samples: Sequence[Sample], recipe: Recipe) -> tuple[Floats, Floats]:
    """Features (2n, patches, d) and yaws (2n,)."""
    views = [(sample.crops[recipe.crop][:, ::side], side * sample.pose) for sample in samples for side in (1, -1)]
    features = np.stack([patch_features(crop, recipe.patches).astype(np.float32) for crop, _ in views])
    return features, np.array([yaw for _, yaw in views])


def _yaw_weights(yaws: Floats, pose: float) -> Floats:
    """A bell around the pose, widened until it rests on enough photos."""
    bandwidth = _YAW_BANDWIDTH
    squares = (yaws - pose) ** 2
    while True:
        weights = np.exp(-0.5 * (squares - squares.min()) / bandwidth**2)
        weights /= weights.sum()
        if 1 / (weights**2).sum() >= min(_FEWEST_EFFECTIVE_PHOTOS, len(yaws) / 4):
            return weights
        bandwidth *= 1.1
