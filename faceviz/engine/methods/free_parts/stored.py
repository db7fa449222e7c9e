"""World models and their cohort as members of a model file. docs/reference/formats.md describes them."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from faceviz.engine.arrays import Arrays, finite
from faceviz.engine.faces.crops import CropRecipe
from faceviz.engine.faces.face import Yaw
from faceviz.engine.gmm.em import AdaptationRecipe
from faceviz.engine.gmm.mixture import Mixture
from faceviz.engine.methods.free_parts.patches import PatchGrid, PatchRecipe
from faceviz.engine.methods.free_parts.worlds import Recipe, Worlds
from faceviz.engine.schemas import Json, checked, checked_settings

_FIELDS = ("weights", "means", "variances")
# Well past what training can make, and short of what would exhaust the memory or overflow single precision.
_MOST_PATCHES, _MOST_PATCH_PIXELS, _MOST_COMPONENTS = 2**15, 2**24, 2048
_LARGEST_MEAN, _VARIANCES = 1e4, (1e-24, 1e12)


def worlds_members(worlds: Worlds) -> tuple[Json, Arrays]:
    arrays = mixture_members("", list(worlds.by_pose.values())) | mixture_members("cohort/", worlds.cohort)
    return {"poses": list(worlds.by_pose), **dataclasses.asdict(worlds.recipe)}, arrays


def mixture_members(prefix: str, mixtures: Sequence[Mixture]) -> Arrays:
    stacked = {field: [getattr(mixture, field) for mixture in mixtures] for field in _FIELDS}
    return {prefix + field: np.array(values, np.float32) for field, values in stacked.items() if values}


def read_worlds(entry: Json, arrays: Arrays) -> Worlds:
    kinds = {"crop": CropRecipe, "patches": PatchRecipe, "adaptation": AdaptationRecipe}
    recipe = Recipe(**{key: checked_settings(entry[key], kind) for key, kind in kinds.items()})
    _check_recipe(recipe)
    poses, dimensions = checked(entry["poses"], list[Yaw]), recipe.patches.coefficients
    mixtures = read_mixtures("", dimensions, arrays)
    if not len(poses) == len(set(poses)) == len(mixtures):
        raise ValueError("its poses and its world models do not fit each other")
    cohort = read_mixtures("cohort/", dimensions, arrays) if "cohort/weights" in arrays else ()
    return Worlds(recipe, dict(zip(poses, mixtures, strict=True)), cohort)


def read_mixtures(prefix: str, dimensions: int, arrays: Arrays) -> tuple[Mixture, ...]:
    weights = finite(arrays[f"{prefix}weights"], 2)
    means, variances = (finite(arrays[f"{prefix}{field}"], 3) for field in _FIELDS[1:])
    if not means.shape == variances.shape == (*weights.shape, dimensions):
        raise ValueError("its world models do not fit its recipe")
    if variances.min() <= 0 or weights.min() < 0 or not np.allclose(weights.sum(axis=1), 1, atol=1e-3):
        raise ValueError("its world models are not densities")
    if not (
        max(weights.shape) <= _MOST_COMPONENTS
        and np.abs(means).max() <= _LARGEST_MEAN
        and _VARIANCES[0] <= variances.min() <= variances.max() <= _VARIANCES[1]
    ):
        raise ValueError("its world models are out of range")
    return tuple(map(Mixture, weights, means, variances))


def _check_recipe(recipe: Recipe) -> None:
    crop, patches = recipe.crop, recipe.patches
    if not (
        (crop.mouth_drop == 0 or crop.mouth_drop >= 1)
        and patches.size <= min(crop.width, crop.height, 64)
        and 1 <= patches.coefficients <= patches.size**2
        and PatchGrid.over(np.empty((crop.height, crop.width)), patches).count
        <= min(_MOST_PATCHES, _MOST_PATCH_PIXELS // patches.size**2)
    ):
        raise ValueError("its recipe is out of range")
