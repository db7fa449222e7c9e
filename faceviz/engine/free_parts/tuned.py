"""The tuned preset: what beats the paper's recipe. docs/methods.md gives the reasons."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.alignment import CropRecipe
from faceviz.engine.free_parts.fitting import AdaptationRecipe, adapt, train_mixture
from faceviz.engine.free_parts.mixture import Mixture
from faceviz.engine.free_parts.patches import patch_features
from faceviz.engine.free_parts.training import FLOOR_FRACTION
from faceviz.engine.free_parts.worlds import Recipe, Worlds

TUNED_CROP = CropRecipe(96, 128, 56.0, mouth_drop=40.0, whole_levels=True)
COHORT = range(3, 51)

_COMMON_PATCHES, _COMMON_ITERATIONS = 75_000, 20
_POSE_ADAPTATION = AdaptationRecipe(passes=5)


def tuned_recipe(published: Recipe) -> Recipe:
    return Recipe(TUNED_CROP, published.patches, replace(published.adaptation, weighted=False, mirrored=True))


def adapted_worlds(
    rows: Mapping[float, Floats], components: int, seed: int, on_fraction: Callable[[float], None]
) -> dict[float, Mixture]:
    """A world per turn, adapted from one common mixture, so that δ reflects the poses and not where EM ended."""
    random = np.random.default_rng(seed)
    mixed = [each[random.permutation(len(each))[: _COMMON_PATCHES // len(rows)]] for each in rows.values()]
    common, worlds = train_mixture(np.concatenate(mixed), components, _COMMON_ITERATIONS, FLOOR_FRACTION, seed), {}
    for done, (turn, each) in enumerate(rows.items(), 1):
        on_fraction(done / (len(rows) + 1))
        worlds[turn] = adapt(common, each, _POSE_ADAPTATION)
    return worlds


def with_cohort(worlds: Worlds, frontal_crops: Sequence[Floats]) -> Worlds:
    features = (patch_features(crop, worlds.recipe.patches) for crop in frontal_crops[: COHORT[-1]])
    return replace(worlds, cohort=tuple(worlds.enrol(rows, worlds.nearest_pose(0)).mixture for rows in features))
