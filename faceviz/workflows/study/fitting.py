"""Training models on chosen people of a prepared set."""

import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from faceviz.engine.arrays import Ints
from faceviz.engine.evaluation.pose_protocol import PhotoTable
from faceviz.engine.joint_bayes.sizing import is_scarce
from faceviz.engine.joint_bayes.system import TITLE
from faceviz.engine.joint_bayes.vectors import VectorModel, fit_vector_model
from faceviz.engine.methods import METHODS
from faceviz.engine.methods.method import OnCurve, TrainingSet
from faceviz.engine.model import Model
from faceviz.pools.tasks import OnFraction, is_on_cluster, run_watched
from faceviz.workflows.study.results import Item
from faceviz.workflows.study.settings import Settings

NOBODY_TWICE = "Nobody is photographed twice, so the variation within a person cannot be learned"


def photo_table_of(items: Sequence[Item]) -> tuple[PhotoTable, tuple[str, ...]]:
    """The table comes with the people's names, in the order of their numbers."""
    names, people = np.unique([item.entry.person for item in items], return_inverse=True)
    columns = ([item.pose for item in items], [item.entry.series for item in items], [i.entry.spare for i in items])
    return PhotoTable(people.astype(int), *map(np.array, columns)), tuple(names.tolist())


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
    on_curve = None if is_on_cluster() else on_curve
    sets = {
        name: TrainingSet(items, photo_table_of(items)[0], poses, settings, on_curve) for name, items in groups.items()
    }
    keys = wanted_methods(settings)
    made = iter(fit_methods([(key, data) for data in sets.values() for key in keys], on_fraction))
    return [model_of(name, items, {key: next(made) for key in keys}) for name, items in groups.items()]


def wanted_methods(settings: Settings) -> list[str]:
    return [key for key, each in METHODS.items() if not each.switch or getattr(settings, each.switch.setting)]


def fit_methods(orders: Sequence[tuple[str, TrainingSet]], on_fraction: OnFraction) -> list[Any]:
    """Each method trained on its set, side by side, or None where the set is too small for it."""
    plans = [METHODS[key].plan(data) for key, data in orders]
    costs = dict(sorted((task for plan in plans if plan for task in plan.tasks), key=lambda task: -task[1]))
    made = dict(zip(costs, run_watched(list(costs), list(costs.values()), on_fraction) if costs else (), strict=True))
    return [plan and plan.finish([made[task] for task, _ in plan.tasks]) for plan in plans]


def model_of(name: str, items: Sequence[Item], trained: dict[str, Any]) -> Model:
    present = {key: each for key, each in trained.items() if each is not None}
    return Model(name, all(item.rendered for item in items), present, trained_on=_fingerprints(items))


def fit_vectors(items: Sequence[Item], settings: Settings) -> VectorModel:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        rows = np.array([item.vector for item in items])
        fitted = fit_vector_model(rows, photo_table_of(items)[0].person, settings.dimensions, settings.seed)
    return replace(fitted, trained_on=_fingerprints(items))


def _fingerprints(items: Sequence[Item]) -> frozenset[str]:
    return frozenset(
        mark for item in items for mark in (photo_fingerprint(item.digest), person_fingerprint(item.entry.person))
    )
