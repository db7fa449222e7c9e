"""Training and scoring the folds of any protocol.

Each method's training and scores are cached under only what that method depends on. So a cancelled run goes on where
it stopped, and a change of one setting or of one method's fingerprint redoes only what that touches.
"""

import contextlib
import functools
import json
import tempfile
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.pose_protocol import PhotoTable, TrialPairs
from faceviz.engine.evaluation.reference import OWN_KIND
from faceviz.engine.evaluation.reference_trials import IMPOSTORS_PER_GENUINE, reference_bands
from faceviz.engine.methods.base import TrainingSet
from faceviz.engine.methods.registry import DEFAULT_PRESET, EMBEDDINGS, METHODS
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.pools.tasks import OnFraction, stage
from faceviz.progress import Progress
from faceviz.storage import cache
from faceviz.storage.array_files import read_arrays, write_arrays
from faceviz.storage.models.files import load_model, method_digest, model_path, save_model
from faceviz.workflows.study.results import Item, content_digest
from faceviz.workflows.study.run.fitting import items_of, model_of, photo_table_of, train_methods
from faceviz.workflows.study.settings import Settings

Scores: TypeAlias = dict[str, Floats]

_FORMAT = "faceviz-method", 1
# The share of the work that is training, and the most impostor trials that a fold's references need.
_TRAINING, _ENOUGH_IMPOSTORS = 0.55, 5000


@dataclass(frozen=True, eq=False)
class Folds:
    """Trains and scores a set's folds. Each fold gives its scores by label, and its model's file or "" if none."""

    items: Sequence[Item]
    photo_table: PhotoTable
    settings: Settings

    def scored_by(
        self, given: str, keys: Collection[str], trials: Sequence[TrialPairs], progress: Progress
    ) -> list[tuple[Scores, str]]:
        """Each fold's trials, scored by these methods of a model that was trained elsewhere."""
        model, digest = load_model(given, for_embeddings=None), cache.file_digest(model_path(given))
        model = model.without(*model.trained.keys() - keys)
        on_fraction = stage(progress, "Scoring the trials", 0, 1)
        scores = self._scores(model, lambda _: [digest], TrialPairs.joined(trials), np.empty(0, int), on_fraction)
        ends = np.cumsum([len(each.probe) for each in trials])
        blocks = (slice(end - len(each.probe), end) for each, end in zip(trials, ends, strict=True))
        return [({key: scores[key][block] for key in _labels(model.trained, scores)}, given) for block in blocks]

    def trained(
        self, keys: Sequence[str], worlds: Sequence[Ints], trials: Sequence[TrialPairs], progress: Progress
    ) -> list[tuple[Scores, str]]:
        """Each fold's trials, scored by these methods after training on that fold's people in `worlds`."""
        models, found = self._models(keys, worlds, stage(progress, "Training the folds", 0, _TRAINING)), []
        ends = np.linspace(_TRAINING, 1, len(worlds) + 1).tolist()
        for fold, (model, world, pairs) in enumerate(zip(models, worlds, trials, strict=True)):
            on_fraction = stage(progress, "Scoring the trials", ends[fold], ends[fold + 1])
            sample = self._reference_sample(pairs)
            scores = self._scores(model, functools.partial(self._origin, world), pairs, sample, on_fraction)
            found.append((scores, self._saved(model, world, pairs, sample, scores)))
        labels = _labels(keys, {key: values for scores, _ in found for key, values in scores.items()})
        return [
            ({key: scores.get(key, np.full(len(pairs.probe), np.nan)) for key in labels}, file)
            for (scores, file), pairs in zip(found, trials, strict=True)
        ]

    def _models(self, keys: Sequence[str], worlds: Sequence[Ints], on_fraction: OnFraction) -> list[Model]:
        """A model for each fold, rounded as a file holds it, so that a trial scores the same when it is opened."""
        folds = range(len(worlds))
        paths = {
            (fold, key): self._entry(key, *self._origin(worlds[fold], key, self._as_trained(key)), suffix=".npz")
            for fold in folds
            for key in keys
        }
        trained = {(fold, key): _read(key, path) for (fold, key), path in paths.items()}
        missing = [place for place, found in trained.items() if found is None]
        orders = [(key, self._training_set(worlds[fold], self._as_trained(key))) for fold, key in missing]
        for (fold, key), made in zip(missing, train_methods(orders, on_fraction), strict=True):
            trained[fold, key] = None if made is None else _rounded(key, made, paths[fold, key])
        for (fold, key), made in trained.items():
            if made is not None and self._as_trained(key) != self.settings:
                data = self._training_set(worlds[fold], self.settings)
                trained[fold, key] = _rounded(key, METHODS[key].with_settings(made, data))
        people = [items_of(self.items, self.photo_table, world) for world in worlds]
        return [model_of(f"fold {n + 1}", people[n], {key: trained[n, key] for key in keys}) for n in folds]

    def _scores(
        self,
        model: Model,
        origin: Callable[[str], list[Any]],
        pairs: TrialPairs,
        in_full: Ints,
        on_fraction: OnFraction,
    ) -> Scores:
        """Each method's scores, cached. `origin(key)` identifies a method's training, for the cache key."""
        scores: Scores = {}
        for done, (key, trained) in enumerate(model.trained.items()):

            def report(part: float, done: int = done) -> None:
                on_fraction((done + part) / len(model.trained))

            entry = self._entry(key, *origin(key), in_full, *vars(pairs).values())
            if (table := cache.read_entry(entry)) is None:
                found = METHODS[key].score_trials(trained, self.items, pairs, in_full, report, scores)
                table = np.rec.fromarrays(list(found.values()), [(name, float) for name in found])
                cache.write_entry(entry, table)
            scores |= {name: np.array(table[name]) for name in table.dtype.names or ()}
        return scores

    def _saved(self, model: Model, world: Ints, pairs: TrialPairs, sample: Ints, scores: Scores) -> str:
        """Save the fold's model, with a `sample` of its trials as references. Returns the path, or "" if unusable."""
        if not {DEFAULT_PRESET, EMBEDDINGS} & model.trained.keys():
            return ""
        is_leaky = self.settings.oracle == "leaky"
        methods = [self._entry(key, *self._origin(world, key)).name for key in model.trained]
        path = cache.entry_path(*methods, model.name, str(is_leaky), *vars(pairs).values(), suffix=".npz")
        with contextlib.suppress(InputError):
            load_model(path, for_embeddings=None)
            return str(path)
        sampled = {key: values[sample] for key, values in scores.items() if not (is_leaky and key == "igm")}
        bands = reference_bands(self.photo_table, pairs.part(sample), sampled, np.full(len(sample), OWN_KIND))
        try:
            save_model(path, replace(model, bands=bands), {})
        except InputError:
            path = Path(_stand_in_for_the_cache().name, path.name)
            save_model(path, replace(model, bands=bands), {})
        return str(path)

    def _as_trained(self, key: str) -> Settings:
        return self.settings.taking(Settings(), *METHODS[key].scoring_settings)

    def _training_set(self, world: Ints, settings: Settings) -> TrainingSet:
        items = items_of(self.items, self.photo_table, world)
        return TrainingSet(items, photo_table_of(items)[0], np.unique(self.photo_table.pose).tolist(), settings)

    def _origin(self, world: Ints, key: str, settings: Settings | None = None) -> list[Any]:
        """The people and the settings that a method was trained with."""
        names = ["seed", *(setting.name for setting in METHODS[key].settings)]
        return [world, repr([getattr(settings or self.settings, name) for name in names])]

    def _entry(self, key: str, *depends_on: Any, suffix: str = ".npy") -> Path:
        return cache.entry_path(self._content, key, method_digest(key), *depends_on, suffix=suffix)

    @functools.cached_property
    def _content(self) -> str:
        return content_digest(self.items, with_crops=True)

    def _reference_sample(self, pairs: TrialPairs) -> Ints:
        genuine = self.photo_table.person[pairs.gallery] == self.photo_table.person[pairs.probe]
        impostors = np.random.default_rng(self.settings.seed).permutation(np.flatnonzero(~genuine))
        count = max(IMPOSTORS_PER_GENUINE * genuine.sum(), _ENOUGH_IMPOSTORS)
        return np.append(np.flatnonzero(genuine), impostors[:count])


def _labels(keys: Iterable[str], scores: Scores) -> list[str]:
    """The keys of the methods' labels that have scores. Variants and baselines have no label, so are left out."""
    return [label.key for key in keys for label in METHODS[key].labels if label.key in scores]


def _read(key: str, path: Path) -> Any:
    """A trained method from the cache, or None if its entry is missing or damaged."""
    with contextlib.suppress(InputError):
        manifest, arrays = read_arrays(path, *_FORMAT)
        return METHODS[key].from_stored(manifest["entry"], arrays)
    return None


def _rounded(key: str, trained: Any, keep_at: Path | None = None) -> Any:
    entry, arrays = METHODS[key].to_stored(trained)
    if keep_at:
        with contextlib.suppress(InputError):  # Carry on if the cache cannot be written.
            write_arrays(keep_at, *_FORMAT, {"entry": entry}, arrays)
    return METHODS[key].from_stored(json.loads(json.dumps(entry)), arrays)


@functools.cache
def _stand_in_for_the_cache() -> tempfile.TemporaryDirectory[str]:
    """A temporary folder for fold models, for when the cache cannot be written. It lasts until the program ends."""
    return tempfile.TemporaryDirectory(prefix="faceviz-")
