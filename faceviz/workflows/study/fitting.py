"""Training models on chosen people of a prepared set."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from faceviz.engine.arrays import Floats, Ints, Pixels
from faceviz.engine.evaluation.pose_protocol import Roster, galleries
from faceviz.engine.free_parts.mixture import Mixture
from faceviz.engine.free_parts.patches import PatchGrid, patch_features
from faceviz.engine.free_parts.training import EM_ITERATIONS, both_ways, photos_for_world, train_world
from faceviz.engine.free_parts.worlds import Worlds
from faceviz.engine.joint_bayes.descriptors import DESCRIPTORS
from faceviz.engine.joint_bayes.system import TITLE, System
from faceviz.engine.joint_bayes.training import SystemRecipe, train_system
from faceviz.engine.joint_bayes.vectors import VectorModel, fit_vector_model
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.workflows.study.results import Item
from faceviz.workflows.study.settings import Settings
from faceviz.workflows.study.workers import OnFraction, is_on_cluster, run_watched
from faceviz.workflows.wording import degrees

OnCurve: TypeAlias = Callable[[str, tuple[float, ...]], object]

NOBODY_TWICE = "Nobody is photographed twice, so the variation within a person cannot be learned"
_COHORT = range(3, 51)


def roster_of(items: Sequence[Item]) -> tuple[Roster, tuple[str, ...]]:
    """With the people's names, in the order of their numbers."""
    names, people = np.unique([item.entry.person for item in items], return_inverse=True)
    columns = ([item.pose for item in items], [item.entry.series for item in items], [i.entry.spare for i in items])
    return Roster(people, *map(np.array, columns)), tuple(names.tolist())


def can_learn_variation(items: Sequence[Item]) -> bool:
    return 2 <= len({item.entry.person for item in items}) < len(items)


def photo_mark(item: Item) -> str:
    """Models keep these marks of their training set, so that they are never evaluated on it."""
    return item.digest[:12]


def person_mark(name: str) -> str:
    return "p" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:11]


def fit_models(
    groups: dict[str, Sequence[Item]],
    poses: Sequence[float],
    settings: Settings,
    on_fraction: OnFraction,
    on_curve: OnCurve | None = None,
) -> list[Model]:
    """A model of each name, with no reference scores yet. Joint Bayesian is left out where it cannot be learned."""
    turns, on_curve = sorted({abs(pose) for pose in poses}), None if is_on_cluster() else on_curve
    plan: dict[tuple[str, float | None], tuple[Callable[[OnFraction], Any], float]] = {}
    # The longest tasks go first.
    for name, items in groups.items():
        if settings.descriptors and can_learn_variation(items):
            roster, crops = roster_of(items)[0], np.array([item.face_crop for item in items])
            task = partial(_fit_system, crops, roster, settings, on_curve)
            plan[name, None] = task, len(items) * len(settings.descriptors)
    for name, items in groups.items():
        item_poses = np.array([item.pose for item in items])
        grid = PatchGrid.over(np.asarray(items[0].crop), settings.recipe.patches)
        for turn in turns:
            chosen = photos_for_world(item_poses, turn, grid, settings.seed)
            crops_at_turn = [np.asarray(items[photo].crop) for photo in chosen]
            world = partial(_fit_world, crops_at_turn, item_poses[chosen], turn, settings, on_curve)
            plan[name, turn] = world, len(chosen) * (2 if turn else 4)
    tasks, costs = zip(*plan.values(), strict=True)
    made = dict(zip(plan, run_watched(tasks, costs, on_fraction), strict=True))
    models = []
    for name, items in groups.items():
        worlds = both_ways(settings.recipe, {turn: made[name, turn] for turn in turns})
        worlds = _with_cohort(worlds, items, settings.seed) if settings.t_norm else worlds
        models.append(
            Model(name, all(item.rendered for item in items), worlds, (), made.get((name, None)), _marks(items))
        )
    return models


def fit_vectors(items: Sequence[Item], settings: Settings) -> VectorModel:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        rows = np.array([item.vector for item in items])
        fitted = fit_vector_model(rows, roster_of(items)[0].person, settings.dimensions, settings.seed)
    return replace(fitted, trained_on=_marks(items))


def _marks(items: Sequence[Item]) -> frozenset[str]:
    return frozenset(mark for item in items for mark in (photo_mark(item), person_mark(item.entry.person)))


def _fit_world(
    crops: list[Floats], poses: Floats, turn: float, settings: Settings, on_curve: OnCurve | None, report: OnFraction
) -> Mixture:
    def on_iteration(course: list[float]) -> None:
        report(len(course) / EM_ITERATIONS)
        if on_curve:
            on_curve(f"World {degrees(turn).replace('+', '±')}", tuple(course))

    return train_world(crops, poses, settings.recipe.patches, settings.components, settings.seed, on_iteration)


def _fit_system(
    crops: Pixels, roster: Roster, settings: Settings, on_curve: OnCurve | None, report: OnFraction
) -> System:
    def on_fit(key: str, course: Floats) -> None:
        if on_curve:
            on_curve(f"{TITLE}, {DESCRIPTORS[key].title}", tuple(course.tolist()))

    conditions: Ints = np.rint(np.abs(roster.pose) / 45).astype(int)
    recipe = SystemRecipe(descriptors=tuple(dict.fromkeys(settings.descriptors)), dimensions=settings.dimensions)
    system = train_system(crops, roster.person, conditions, recipe, settings.seed, lambda _, part: report(part), on_fit)
    report(1.0)
    return system


def _with_cohort(worlds: Worlds, items: Sequence[Item], seed: int) -> Worlds:
    from threadpoolctl import threadpool_limits

    photos = np.random.default_rng(seed).permutation(list(galleries(roster_of(items)[0]).values()))[: _COHORT[-1]]
    if len(photos) not in _COHORT:
        raise InputError(
            f"T-norm needs frontal photos of at least {_COHORT[0]} training people, and has {len(photos)}. "
            "Add people, or turn it off."
        )
    with threadpool_limits(1):
        features = [patch_features(np.asarray(items[photo].crop), worlds.recipe.patches) for photo in photos]
        frontal = worlds.nearest_pose(0)
        return replace(worlds, cohort=tuple(worlds.enrol(rows, frontal).mixture for rows in features))
