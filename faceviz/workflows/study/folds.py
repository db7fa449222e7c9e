"""Each fold's model and scores, kept in the cache so that a trial can be opened and a run resumed."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache as once
from pathlib import Path
from typing import TypeAlias

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.pose_protocol import PhotoTable, TrialPairs
from faceviz.engine.evaluation.reference import OWN_KIND
from faceviz.engine.evaluation.reference_trials import IMPOSTORS_PER_GENUINE, reference_bands
from faceviz.engine.methods import METHOD_NAMES
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.pools.tasks import OnFraction, stage
from faceviz.progress import Progress
from faceviz.storage import cache
from faceviz.storage.models import load_model, save_model
from faceviz.workflows.study.fitting import fit_models, items_of
from faceviz.workflows.study.results import Item
from faceviz.workflows.study.scoring import score_trials
from faceviz.workflows.study.settings import Settings

Scores: TypeAlias = dict[str, Floats]

_CODE = (
    "engine/free_parts",
    "engine/joint_bayes",
    "engine/methods",
    "engine/evaluation/reference_trials.py",
    *(f"workflows/study/{name}.py" for name in ("fitting", "folds", "scoring")),
    "storage/models.py",
)


@dataclass(frozen=True, eq=False)
class Folds:
    """`content` is a digest of all that is known of the items."""

    items: Sequence[Item]
    photo_table: PhotoTable
    content: str
    settings: Settings

    def trained(self, worlds: Sequence[Ints], progress: Progress) -> list[Path]:
        """A model file for each group of world people. Scores come from the file, so that a reopened trial agrees."""
        paths = [cache.entry_path(*self._key, people, suffix=".npz") for people in worlds]
        missing = [fold for fold, path in enumerate(paths) if not _is_whole(path)]
        groups: dict[str, Sequence[Item]] = {
            f"fold {fold + 1}": items_of(self.items, self.photo_table, worlds[fold]) for fold in missing
        }
        poses, on_fraction = np.unique(self.photo_table.pose).tolist(), stage(progress, "Training the folds", 0.0, 0.55)
        for fold, model in zip(
            missing, fit_models(groups, poses, self.settings, on_fraction) if groups else [], strict=True
        ):
            paths[fold] = _saved(paths[fold], model)
        return paths

    def given_scores(self, path: Path, trial_pairs: TrialPairs, on_fraction: OnFraction) -> Scores:
        """Of a model that was trained elsewhere."""
        entry = cache.entry_path(*self._key, cache.file_digest(path), *vars(trial_pairs).values())
        if (table := cache.read_entry(entry)) is None:
            table = _table(score_trials(load_model(path), self.items, trial_pairs, np.empty(0, int), on_fraction))
            cache.write_entry(entry, table)
        return dict(zip(METHOD_NAMES, table, strict=True))

    def own_scores(self, trained: Path, trial_pairs: TrialPairs, on_fraction: OnFraction) -> tuple[Scores, Path]:
        """With a copy of the fold's model that has them as its reference. Other trials get another copy."""
        is_leaky = self.settings.oracle == "leaky"
        entry = cache.entry_path(*self._key, trained.name, str(is_leaky), *vars(trial_pairs).values())
        path, table = entry.with_suffix(".npz"), cache.read_entry(entry)
        if table is None or not _is_whole(path):
            model, sample = load_model(trained), self._reference_sample(trial_pairs)
            scores = score_trials(model, self.items, trial_pairs, sample, on_fraction)
            sampled = {key: values[sample] for key, values in scores.items() if not (is_leaky and key == "igm")}
            bands = reference_bands(self.photo_table, trial_pairs.part(sample), sampled, np.full(len(sample), OWN_KIND))
            path, table = _saved(path, replace(model, bands=bands)), _table(scores)
            cache.write_entry(entry, table)
        return dict(zip(METHOD_NAMES, table, strict=True)), path

    @property
    def _key(self) -> tuple[str, ...]:
        return cache.code_digest(*_CODE), self.content, repr(self.settings.for_training)

    def _reference_sample(self, trial_pairs: TrialPairs) -> Ints:
        genuine = self.photo_table.person[trial_pairs.gallery] == self.photo_table.person[trial_pairs.probe]
        impostors = np.random.default_rng(self.settings.seed).permutation(np.flatnonzero(~genuine))
        return np.append(np.flatnonzero(genuine), impostors[: max(IMPOSTORS_PER_GENUINE * genuine.sum(), 5000)])


def _table(scores: Scores) -> Floats:
    """A row for every method, of NaN if the model lacks it."""
    lacking = np.full_like(next(iter(scores.values())), np.nan)
    return np.array([scores.get(key, lacking) for key in METHOD_NAMES])


def _saved(path: Path, model: Model) -> Path:
    try:
        save_model(path, model, {})
    except InputError:
        path = Path(_stand_in_for_the_cache().name, path.name)
        save_model(path, model, {})
    return path


def _is_whole(path: Path) -> bool:
    try:
        load_model(path)
    except InputError:
        return False
    return True


@once
def _stand_in_for_the_cache() -> tempfile.TemporaryDirectory[str]:
    """Where the cache cannot be written, models last until the program ends."""
    return tempfile.TemporaryDirectory(prefix="faceviz-")
