"""Each method's training and scores in a fold, cached under only the settings that it reads.

So a change of one setting, as in a sweep, redoes only what that setting touches.
"""

import contextlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.pose_protocol import PhotoTable, TrialPairs
from faceviz.engine.methods import METHODS
from faceviz.engine.methods.method import TrainingSet
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.pools.tasks import OnFraction
from faceviz.storage import cache
from faceviz.storage.array_files import read_arrays, write_arrays
from faceviz.workflows.study.fitting import fit_methods, items_of, model_of, photo_table_of, wanted_methods
from faceviz.workflows.study.results import Item
from faceviz.workflows.study.settings import Settings

_FORMAT = "faceviz-method", 1


@dataclass(frozen=True, eq=False)
class FoldMethods:
    """`key` stands for the code and the items."""

    items: Sequence[Item]
    photo_table: PhotoTable
    settings: Settings
    key: tuple[str, ...]

    def models(self, worlds: Sequence[Ints], on_fraction: OnFraction) -> list[Model]:
        """A model for each group of world people, rounded as a file holds it, so that a reopened trial agrees."""
        keys, folds = wanted_methods(self.settings), range(len(worlds))
        paths = {(fold, key): self._entry(key, worlds[fold], suffix=".npz") for fold in folds for key in keys}
        trained = {place: _read(place[1], path) for place, path in paths.items()}
        missing = [place for place, found in trained.items() if found is None]
        orders = [(key, self._training_set(worlds[fold], self._as_trained(key))) for fold, key in missing]
        for place, made in zip(missing, fit_methods(orders, on_fraction), strict=True):
            trained[place] = None if made is None else _rounded(place[1], made, paths[place])
        for (fold, key), made in trained.items():
            if made is not None and self._as_trained(key) != self.settings:
                data = self._training_set(worlds[fold], self.settings)
                trained[fold, key] = _rounded(key, METHODS[key].with_settings(made, data))
        people = (items_of(self.items, self.photo_table, world) for world in worlds)
        return [
            model_of(f"fold {n + 1}", each, {key: trained[n, key] for key in keys}) for n, each in enumerate(people)
        ]

    def scores(
        self, model: Model, world: Ints, pairs: TrialPairs, in_full: Ints, on_fraction: OnFraction
    ) -> dict[str, Floats]:
        scores: dict[str, Floats] = {}
        for done, key in enumerate(model.trained):
            applied = repr([float(getattr(self.settings, name)) for name in METHODS[key].scores_on])
            entry = self._entry(key, world, applied, in_full, *vars(pairs).values())
            if (table := cache.read_entry(entry)) is None:

                def report(part: float, done: int = done) -> None:
                    on_fraction((done + part) / len(model.trained))

                found = METHODS[key].score_trials(model.trained[key], self.items, pairs, in_full, report)
                table = np.rec.fromarrays(list(found.values()), [(name, float) for name in found])
                cache.write_entry(entry, table)
            scores |= {name: np.array(table[name]) for name in table.dtype.names or ()}
        return scores

    def _as_trained(self, key: str) -> Settings:
        return self.settings.taking(Settings(), *METHODS[key].scores_on)

    def _training_set(self, world: Ints, settings: Settings) -> TrainingSet:
        items = items_of(self.items, self.photo_table, world)
        return TrainingSet(items, photo_table_of(items)[0], np.unique(self.photo_table.pose).tolist(), settings)

    def _entry(self, key: str, *depends_on: Any, suffix: str = ".npy") -> Path:
        settings, names = self._as_trained(key).for_training, METHODS[key].trains_on
        read = settings if names is None else [getattr(settings, name) for name in names]
        return cache.entry_path(*self.key, key, repr(read), *depends_on, suffix=suffix)


def _read(key: str, path: Path) -> Any:
    """A missing or damaged entry gives None."""
    with contextlib.suppress(InputError):
        manifest, arrays = read_arrays(path, *_FORMAT)
        return METHODS[key].read(manifest["entry"], arrays)
    return None


def _rounded(key: str, trained: Any, keep_at: Path | None = None) -> Any:
    entry, arrays = METHODS[key].members(trained)
    if keep_at:
        with contextlib.suppress(InputError):  # A cache that cannot be written is done without.
            write_arrays(keep_at, *_FORMAT, {"entry": entry}, arrays)
    return METHODS[key].read(json.loads(json.dumps(entry)), arrays)
