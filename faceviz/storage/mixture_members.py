"""World models and their cohort as members of a model file. docs/formats.md describes them."""

import dataclasses

import numpy as np

from faceviz.engine.faces.alignment import CropRecipe
from faceviz.engine.free_parts.fitting import AdaptationRecipe
from faceviz.engine.free_parts.mixture import Mixture
from faceviz.engine.free_parts.patches import PatchRecipe
from faceviz.engine.free_parts.worlds import Recipe, Worlds
from faceviz.storage.array_files import Arrays, Manifest, finite

_FIELDS = ("weights", "means", "variances")
_LARGEST_CROP = 512


def worlds_members(worlds: Worlds) -> tuple[Manifest, Arrays]:
    arrays: Arrays = {
        f"{prefix}{field}": np.array([getattr(mixture, field) for mixture in mixtures], np.float32)
        for prefix, mixtures in (("", worlds.by_pose.values()), ("cohort/", worlds.cohort))
        for field in _FIELDS
        if mixtures
    }
    return {"poses": list(worlds.by_pose), **dataclasses.asdict(worlds.recipe)}, arrays


def read_worlds(entry: Manifest, arrays: Arrays) -> Worlds:
    recipe = Recipe(
        CropRecipe(**entry["crop"]), PatchRecipe(**entry["patches"]), AdaptationRecipe(**entry["adaptation"])
    )
    _check_recipe(recipe)
    worlds = dict(zip(finite(entry["poses"], 1).tolist(), _mixtures("", recipe, arrays), strict=True))
    return Worlds(recipe, worlds, _mixtures("cohort/", recipe, arrays) if "cohort/weights" in arrays else ())


def _mixtures(prefix: str, recipe: Recipe, arrays: Arrays) -> tuple[Mixture, ...]:
    weights = finite(arrays[f"{prefix}weights"], 2)
    means, variances = (finite(arrays[f"{prefix}{field}"], 3) for field in _FIELDS[1:])
    if not means.shape == variances.shape == (*weights.shape, recipe.patches.coefficients):
        raise ValueError("its world models do not fit its recipe")
    if variances.min() <= 0 or weights.min() < 0 or not np.allclose(weights.sum(axis=1), 1, atol=1e-3):
        raise ValueError("its world models are not densities")
    return tuple(map(Mixture, weights, means, variances))


def _check_recipe(recipe: Recipe) -> None:
    crop, patches, adaptation = recipe.crop, recipe.patches, recipe.adaptation
    finite([*dataclasses.astuple(crop), adaptation.relevance], 1)
    counts = (crop.width, crop.height, *dataclasses.astuple(patches), adaptation.passes)
    if not (
        all(isinstance(count, int) and 1 <= count <= _LARGEST_CROP for count in counts)
        and patches.size <= min(crop.width, crop.height, 64)
        and patches.coefficients <= patches.size**2
        and crop.nose_drop > 0
        and min(crop.mouth_drop, adaptation.relevance) >= 0
    ):
        raise ValueError("its recipe is out of range")
