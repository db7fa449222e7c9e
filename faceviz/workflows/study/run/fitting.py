"""Training models on chosen people of a prepared set."""

import hashlib
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from faceviz.engine.arrays import Ints
from faceviz.engine.evaluation.pose_protocol import PhotoTable
from faceviz.engine.methods.base import TrainingSet
from faceviz.engine.methods.joint_bayes import reduction
from faceviz.engine.methods.joint_bayes.system import TITLE
from faceviz.engine.methods.registry import METHODS
from faceviz.engine.model import Model
from faceviz.pools.tasks import OnFraction, run_watched
from faceviz.workflows.study.results import Item
from faceviz.workflows.study.settings import Settings

NOBODY_TWICE = "Nobody is photographed twice, so the variation within a person cannot be learned"


def photo_table_of(items: Sequence[Item]) -> tuple[PhotoTable, tuple[str, ...]]:
    """The items as a table of photos, and the people's names in the order of their numbers."""
    names, people = np.unique([item.entry.person for item in items], return_inverse=True)
    columns = ([item.pose for item in items], [item.entry.series for item in items], [i.entry.spare for i in items])
    return PhotoTable(people.astype(int), *map(np.array, columns)), tuple(names.tolist())


def items_of(items: Sequence[Item], photo_table: PhotoTable, people: Ints) -> list[Item]:
    return list(itertools.compress(items, np.isin(photo_table.person, people)))


def can_learn_variation(items: Sequence[Item]) -> bool:
    return bool(items) and reduction.can_learn_variation(photo_table_of(items)[0].person)


def scarcity_warnings(items: Sequence[Item], settings: Settings) -> list[str]:
    is_wanted = (settings.descriptors or items[0].vector is not None) and can_learn_variation(items)
    if is_wanted and reduction.is_scarce(photo_table_of(items)[0].person):
        return [f"{TITLE} learns from only {len(items)} photos here, so expect it to do badly. It needs hundreds."]
    return []


def photo_mark(digest: str) -> str:
    """A short ID of a photo. A model keeps those of its training set, so that it is never evaluated on it."""
    return digest[:12]


def person_mark(name: str) -> str:
    return "p" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:11]


def wanted_methods(settings: Settings, has_photos: bool) -> list[str]:
    """The methods that suit a set of photos or of embeddings, and are switched on."""
    suited = (method for method in METHODS.values() if method.for_embeddings != has_photos and not method.is_brought)
    return [method.key for method in suited if not method.is_optional or getattr(settings, method.key)]


def train_methods(orders: Sequence[tuple[str, TrainingSet]], on_fraction: OnFraction) -> list[Any]:
    """Train each (method key, set) in parallel. The result is None where the set is too small for the method."""
    plans = [METHODS[key].plan(data) for key, data in orders]
    costs = dict(sorted((task for plan in plans if plan for task in plan.tasks), key=lambda task: -task[1]))
    made = dict(zip(costs, run_watched(list(costs), list(costs.values()), on_fraction) if costs else (), strict=True))
    return [plan and plan.finish([made[task] for task, _ in plan.tasks]) for plan in plans]


def model_of(name: str, items: Sequence[Item], trained: dict[str, Any]) -> Model:
    present = {key: each for key, each in trained.items() if each is not None}
    return Model(name, all(item.rendered for item in items), present, trained_on=marks_of(items))


def marks_of(items: Sequence[Item]) -> frozenset[str]:
    return frozenset(mark for item in items for mark in (photo_mark(item.digest), person_mark(item.entry.person)))
