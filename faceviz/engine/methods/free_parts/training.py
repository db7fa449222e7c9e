"""Training a world model for each pose: as published, and for the tuned preset."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.faces.crops import CropRecipe
from faceviz.engine.gmm.em import AdaptationRecipe, adapt, em_steps, initial_mixture, train_mixture, variance_floor
from faceviz.engine.gmm.mixture import Mixture
from faceviz.engine.methods.free_parts.patches import PatchGrid, PatchRecipe, mirror_signs, patch_features
from faceviz.engine.methods.free_parts.worlds import Recipe, Worlds
from faceviz.errors import InputError

EM_ITERATIONS = 60
FLOOR_FRACTION = 1e-3

_FEWEST_PHOTOS = 8
_MOST_PATCHES = 220_000
TUNED_CROP = CropRecipe(96, 128, 56.0, mouth_drop=40.0, whole_levels=True)
COHORT = range(3, 51)

_COMMON_PATCHES, _COMMON_ITERATIONS = 75_000, 20
_POSE_ADAPTATION = AdaptationRecipe(passes=5)


def photos_for_world(poses: Floats, turn: float, grid: PatchGrid, seed: int) -> Ints:
    """The photos turned this far either way, with the nearest others if they are few, or a sample if they are many."""
    distances = np.abs(np.abs(poses) - turn)
    chosen = np.flatnonzero(distances <= np.sort(distances)[:_FEWEST_PHOTOS][-1])
    most = max(_MOST_PATCHES // (grid.count * (1 if turn else 2)), _FEWEST_PHOTOS)
    return np.sort(np.random.default_rng(seed).permutation(chosen)[:most])


def rows_turned_right(crops: Sequence[Floats], poses: Floats, recipe: PatchRecipe, components: int) -> Floats:
    """The crops' patch features (n, d), mirrored so that every face looks right. A frontal face counts both ways."""
    signs, parts = mirror_signs(recipe), list[Floats]()
    for crop, pose in zip(crops, poses, strict=True):
        features = patch_features(crop, recipe).astype(np.float32)
        parts += [features] * int(pose >= 0) + [features * signs] * int(pose <= 0)
    rows = np.concatenate(parts)
    if len(rows) < components:
        raise InputError(
            f"A world model has {len(rows)} patches to fit {components} components to. "
            "Use fewer components, smaller patches or more photos."
        )
    return rows


def train_world(rows: Floats, components: int, seed: int, on_iteration: Callable[[list[float]], None]) -> Mixture:
    """Fit a world model by EM. `on_iteration` gets the mean log likelihoods so far."""
    floor, course = variance_floor(rows, FLOOR_FRACTION), []
    steps = em_steps(initial_mixture(rows, components, floor, seed), rows, floor)
    while True:
        mixture, log_likelihood = next(steps)
        course.append(log_likelihood)
        on_iteration(course)
        if len(course) == EM_ITERATIONS:
            return mixture


def both_ways(recipe: Recipe, turned_right: Mapping[float, Mixture]) -> Worlds:
    signs = mirror_signs(recipe.patches)
    left = {-turn: replace(world, means=world.means * signs) for turn, world in turned_right.items() if turn}
    return Worlds(recipe, dict(sorted({**left, **turned_right}.items())))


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
