"""Each fold's model and scores, kept in the cache so that a trial can be opened and a run resumed."""

import functools
import itertools
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.pose_protocol import PhotoTable, Split, TrialPairs
from faceviz.engine.evaluation.reference import OWN_KIND
from faceviz.engine.evaluation.reference_trials import IMPOSTORS_PER_GENUINE, reference_bands
from faceviz.engine.joint_bayes.scorers import Cosine
from faceviz.engine.joint_bayes.system import KEY
from faceviz.engine.methods import METHOD_NAMES
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.pools.tasks import OnFraction, stage
from faceviz.progress import Progress
from faceviz.storage import cache
from faceviz.storage.models import load_model, model_path, save_model
from faceviz.storage.vector_models import load_vector_model, save_vector_model
from faceviz.workflows.study.fitting import can_learn_variation, fit_vectors, items_of
from faceviz.workflows.study.fold_methods import FoldMethods
from faceviz.workflows.study.results import Item, content_digest
from faceviz.workflows.study.scoring import score_trials
from faceviz.workflows.study.settings import Settings

Scores: TypeAlias = dict[str, Floats]

_PAIRS_AT_ONCE = 8192
_CODE = (
    "engine/fisher",
    "engine/free_parts",
    "engine/joint_bayes",
    "engine/methods",
    "engine/evaluation/reference_trials.py",
    *(f"workflows/study/{name}.py" for name in ("fitting", "fold_methods", "folds", "scoring")),
    "storage/models.py",
)


@dataclass(frozen=True, eq=False)
class Folds:
    items: Sequence[Item]
    photo_table: PhotoTable
    settings: Settings

    def score(
        self, splits: Sequence[Split], trial_pairs: Sequence[TrialPairs], given: str | None, progress: Progress
    ) -> tuple[list[Scores], tuple[str, ...]]:
        """Returns each fold's scores, and its model if a trial can be opened with it: `given`, or one trained here."""
        if given and self.items[0].crops:
            on_fraction = stage(progress, "Scoring the trials", 0, 1)
            return [self._given_scores(model_path(given), trial_pairs[0], on_fraction)], (given,)
        stages = [
            stage(progress, "Scoring the trials", *ends)
            for ends in itertools.pairwise(np.linspace(0.55 * bool(self.items[0].crops), 1, len(splits) + 1).tolist())
        ]
        if self.items[0].crops:
            methods = FoldMethods(self.items, self.photo_table, self.settings, self._key)
            models = methods.models([split.world for split in splits], stage(progress, "Training the folds", 0, 0.55))
            scored = list(map(functools.partial(self._own_scores, methods), splits, models, trial_pairs, stages))
        else:
            scored = list(map(functools.partial(self._vector_scores, given), splits, trial_pairs, stages))
        return [scores for scores, _ in scored], tuple(model for _, model in scored)

    def _given_scores(self, path: Path, trial_pairs: TrialPairs, on_fraction: OnFraction) -> Scores:
        """The model was trained elsewhere."""
        entry = cache.entry_path(*self._key, cache.file_digest(path), *vars(trial_pairs).values())
        if (table := cache.read_entry(entry)) is None:
            table = _table(score_trials(load_model(path), self.items, trial_pairs, np.empty(0, int), on_fraction))
            cache.write_entry(entry, table)
        return dict(zip(METHOD_NAMES, table, strict=True))

    def _own_scores(
        self, methods: FoldMethods, split: Split, model: Model, pairs: TrialPairs, on_fraction: OnFraction
    ) -> tuple[Scores, str]:
        """The scores come with a file of the fold's model that has them as its reference."""
        is_leaky, sample = self.settings.oracle == "leaky", self._reference_sample(pairs)
        scores = methods.scores(model, split.world, pairs, sample, on_fraction)
        recipe = repr(self.settings.for_training), model.name, str(is_leaky)
        path = cache.entry_path(*self._key, *recipe, split.world, *vars(pairs).values(), suffix=".npz")
        if not _is_whole(path):
            sampled = {key: values[sample] for key, values in scores.items() if not (is_leaky and key == "igm")}
            bands = reference_bands(self.photo_table, pairs.part(sample), sampled, np.full(len(sample), OWN_KIND))
            path = _saved(path, lambda file: save_model(file, replace(model, bands=bands), {}))
        return dict(zip(METHOD_NAMES, _table(scores), strict=True)), str(path)

    def _vector_scores(
        self, given: str | None, split: Split, pairs: TrialPairs, on_fraction: OnFraction
    ) -> tuple[Scores, str]:
        from threadpoolctl import threadpool_limits

        rows = np.array([item.vector for item in self.items], np.float64)
        world, name = items_of(self.items, self.photo_table, split.world), given or ""
        if not given and can_learn_variation(world):
            fitted = fit_vectors(world, self.settings)
            path = cache.entry_path(*self._key, repr(self.settings.for_training), split.world, suffix=".npz")
            name = str(_saved(path, lambda file: save_vector_model(file, fitted, {})))
        model = load_vector_model(name) if name else None
        scores: Scores = {key: np.full(len(pairs.probe), np.nan) for key in (KEY, "cosine")}
        with threadpool_limits(1):
            reduced = model.reduction.apply(rows) if model else rows
            for start in range(0, len(pairs.probe), _PAIRS_AT_ONCE):
                on_fraction(start / len(pairs.probe))
                block = slice(start, start + _PAIRS_AT_ONCE)
                first, second = pairs.gallery[block], pairs.probe[block]
                scores["cosine"][block] = Cosine().score_pairs(rows[first], rows[second])
                if model:
                    scores[KEY][block] = model.model.form.score_pairs(reduced[first], reduced[second])
        return scores, name

    @functools.cached_property
    def _key(self) -> tuple[str, ...]:
        content = content_digest(self.items, with_crops=True)
        return cache.code_digest(*_CODE), content, *METHOD_NAMES

    def _reference_sample(self, trial_pairs: TrialPairs) -> Ints:
        genuine = self.photo_table.person[trial_pairs.gallery] == self.photo_table.person[trial_pairs.probe]
        impostors = np.random.default_rng(self.settings.seed).permutation(np.flatnonzero(~genuine))
        return np.append(np.flatnonzero(genuine), impostors[: max(IMPOSTORS_PER_GENUINE * genuine.sum(), 5000)])


def _table(scores: Scores) -> Floats:
    """A row for every method, of NaN if the model lacks it."""
    lacking = np.full_like(next(iter(scores.values())), np.nan)
    return np.array([scores.get(key, lacking) for key in METHOD_NAMES])


def _saved(path: Path, save: Callable[[Path], None]) -> Path:
    try:
        save(path)
    except InputError:
        path = Path(_stand_in_for_the_cache().name, path.name)
        save(path)
    return path


def _is_whole(path: Path) -> bool:
    try:
        load_model(path)
    except InputError:
        return False
    return True


@functools.cache
def _stand_in_for_the_cache() -> tempfile.TemporaryDirectory[str]:
    """Where the cache cannot be written, models last until the program ends."""
    return tempfile.TemporaryDirectory(prefix="faceviz-")
