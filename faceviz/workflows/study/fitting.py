"""Training models on chosen people of a prepared set."""

import hashlib
import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.pose_protocol import PhotoTable, galleries
from faceviz.engine.free_parts.mixture import Mixture
from faceviz.engine.free_parts.patches import PatchGrid
from faceviz.engine.free_parts.training import (
    EM_ITERATIONS,
    both_ways,
    photos_for_world,
    rows_turned_right,
    train_world,
)
from faceviz.engine.free_parts.tuned import COHORT, adapted_worlds, tuned_recipe, with_cohort
from faceviz.engine.free_parts.worlds import Recipe, Worlds
from faceviz.engine.joint_bayes.sizing import is_scarce
from faceviz.engine.joint_bayes.system import CROSS_POSE, KEY, TITLE, System
from faceviz.engine.joint_bayes.training import Faces, SystemRecipe, train_system
from faceviz.engine.joint_bayes.vectors import VectorModel, fit_vector_model
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.pools.tasks import OnFraction, is_on_cluster, run_watched
from faceviz.workflows.study.results import Item
from faceviz.workflows.study.settings import Settings
from faceviz.workflows.wording import degrees

OnCurve: TypeAlias = Callable[[str, tuple[float, ...]], object]
# Crops, and their poses.
_Sample: TypeAlias = tuple[list[Floats], Floats]

NOBODY_TWICE = "Nobody is photographed twice, so the variation within a person cannot be learned"


def photo_table_of(items: Sequence[Item]) -> tuple[PhotoTable, tuple[str, ...]]:
    """With the people's names, in the order of their numbers."""
    names, people = np.unique([item.entry.person for item in items], return_inverse=True)
    columns = ([item.pose for item in items], [item.entry.series for item in items], [i.entry.spare for i in items])
    return PhotoTable(people, *map(np.array, columns)), tuple(names.tolist())


def items_of(items: Sequence[Item], photo_table: PhotoTable, people: Ints) -> list[Item]:
    return list(itertools.compress(items, np.isin(photo_table.person, people)))


def can_learn_variation(items: Sequence[Item]) -> bool:
    return 2 <= len({item.entry.person for item in items}) < len(items)


def scarcity_warnings(items: Sequence[Item], settings: Settings) -> list[str]:
    is_wanted = (settings.descriptors or not items[0].crops) and can_learn_variation(items)
    if is_wanted and is_scarce(photo_table_of(items)[0].person):
        return [f"{TITLE} learns from only {len(items)} photos here, so expect it to do badly. It needs hundreds."]
    return []


def photo_fingerprint(digest: str) -> str:
    """Models keep these marks of their training set, so that they are never evaluated on it."""
    return digest[:12]


def person_fingerprint(name: str) -> str:
    return "p" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:11]


def fit_models(
    groups: dict[str, Sequence[Item]],
    poses: Sequence[float],
    settings: Settings,
    on_fraction: OnFraction,
    on_curve: OnCurve | None = None,
) -> list[Model]:
    """A model of each name, with no reference scores yet. A method that a group is too small for is left out."""
    turns, on_curve = sorted({abs(pose) for pose in poses}), None if is_on_cluster() else on_curve
    plan: dict[tuple[str, str | float], tuple[Callable[[OnFraction], Any], float]] = {}
    for name, items in groups.items():
        photo_table = photo_table_of(items)[0]
        for recipe in _system_recipes(settings) if can_learn_variation(items) else ():
            crops = {view: np.array([item.crops[view] for item in items]) for view in recipe.views.values()}
            conditions = np.rint(np.abs(photo_table.pose) / 45).astype(int) * (recipe.key != CROSS_POSE)
            task = partial(
                _fit_system,
                Faces(crops, photo_table.person, photo_table.pose, conditions),
                recipe,
                settings.seed,
                on_curve,
            )
            plan[name, recipe.key] = task, len(items) * len(recipe.descriptors) * len(crops)
        for turn in turns:
            sample = _sample(items, turn, settings.recipe, settings.seed)
            plan[name, turn] = (
                partial(_fit_world, sample, turn, settings, on_curve),
                len(sample[1]) * (2 if turn else 4),
            )
        if settings.tuned and len(galleries(photo_table)) >= COHORT[0]:
            tuned = tuned_recipe(settings.recipe)
            samples = {turn: _sample(items, turn, tuned, settings.seed) for turn in turns}
            plan[name, "tuned"] = (
                partial(_fit_tuned, samples, _cohort(items, tuned, settings.seed), settings),
                len(items),
            )
    longest_first = sorted(plan, key=lambda key: -plan[key][1])
    tasks, costs = zip(*(plan[key] for key in longest_first), strict=True)
    made = dict(zip(longest_first, run_watched(tasks, costs, on_fraction), strict=True))
    models = []
    for name, items in groups.items():
        worlds = both_ways(settings.recipe, {turn: made[name, turn] for turn in turns})
        worlds = _t_normalised(worlds, items, settings.seed) if settings.t_norm else worlds
        joint, cross_pose, preset = (made.get((name, key)) for key in (KEY, CROSS_POSE, "tuned"))
        rendered = all(item.rendered for item in items)
        models.append(Model(name, rendered, worlds, (), joint, cross_pose, preset, _marks(items)))
    return models


def fit_vectors(items: Sequence[Item], settings: Settings) -> VectorModel:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        rows = np.array([item.vector for item in items])
        fitted = fit_vector_model(rows, photo_table_of(items)[0].person, settings.dimensions, settings.seed)
    return replace(fitted, trained_on=_marks(items))


def _marks(items: Sequence[Item]) -> frozenset[str]:
    return frozenset(
        mark for item in items for mark in (photo_fingerprint(item.digest), person_fingerprint(item.entry.person))
    )


def _system_recipes(settings: Settings) -> list[SystemRecipe]:
    recipe = SystemRecipe(tuple(dict.fromkeys(settings.descriptors)), settings.dimensions)
    return [recipe, *[recipe.across_poses()] * settings.cross_pose] if settings.descriptors else []


def _sample(items: Sequence[Item], turn: float, recipe: Recipe, seed: int) -> _Sample:
    poses, grid = np.array([item.pose for item in items]), PatchGrid.over(items[0].crops[recipe.crop], recipe.patches)
    chosen = photos_for_world(poses, turn, grid, seed)
    return [items[photo].crops[recipe.crop] for photo in chosen], poses[chosen]


def _cohort(items: Sequence[Item], recipe: Recipe, seed: int) -> list[Floats]:
    photos = np.random.default_rng(seed).permutation(list(galleries(photo_table_of(items)[0]).values()))
    return [items[photo].crops[recipe.crop] for photo in photos[: COHORT[-1]]]


def _fit_world(
    sample: _Sample, turn: float, settings: Settings, on_curve: OnCurve | None, report: OnFraction
) -> Mixture:
    def on_iteration(course: list[float]) -> None:
        report(len(course) / EM_ITERATIONS)
        if on_curve:
            on_curve(f"World {degrees(turn).replace('+', '±')}", tuple(course))

    rows = rows_turned_right(*sample, settings.recipe.patches, settings.components)
    return train_world(rows, settings.components, settings.seed, on_iteration)


def _fit_tuned(samples: dict[float, _Sample], cohort: list[Floats], settings: Settings, report: OnFraction) -> Worlds:
    recipe = tuned_recipe(settings.recipe)
    rows = {turn: rows_turned_right(*sample, recipe.patches, settings.components) for turn, sample in samples.items()}
    return with_cohort(both_ways(recipe, adapted_worlds(rows, settings.components, settings.seed, report)), cohort)


def _fit_system(faces: Faces, recipe: SystemRecipe, seed: int, on_curve: OnCurve | None, report: OnFraction) -> System:
    def on_fit(title: str, course: Floats) -> None:
        if on_curve:
            on_curve(f"{TITLE}, {title}", tuple(course.tolist()))

    return train_system(faces, recipe, seed, report, on_fit)


def _t_normalised(worlds: Worlds, items: Sequence[Item], seed: int) -> Worlds:
    from threadpoolctl import threadpool_limits

    cohort = _cohort(items, worlds.recipe, seed)
    if len(cohort) not in COHORT:
        raise InputError(
            f"T-norm needs frontal photos of at least {COHORT[0]} training people, and has {len(cohort)}. "
            "Add people, or turn it off."
        )
    with threadpool_limits(1):
        return with_cohort(worlds, cohort)
