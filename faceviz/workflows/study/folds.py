"""Each fold's model and scores, kept in the cache so that a trial can be opened and a run resumed."""

import contextlib
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache as once
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.pose_protocol import Meetings, Roster
from faceviz.engine.evaluation.reference import OWN_KIND
from faceviz.engine.evaluation.reference_trials import IMPOSTORS_PER_GENUINE, reference_bands
from faceviz.engine.methods import METHOD_NAMES
from faceviz.errors import InputError
from faceviz.storage import cache
from faceviz.storage.downloads import Progress
from faceviz.storage.models import load_model, save_model
from faceviz.workflows.study.fitting import fit_models, items_of
from faceviz.workflows.study.results import Item
from faceviz.workflows.study.scoring import score_trials
from faceviz.workflows.study.settings import Settings
from faceviz.workflows.study.workers import OnFraction, stage

_CODE = (
    "engine/free_parts",
    "engine/joint_bayes",
    "engine/evaluation/reference_trials.py",
    *(f"workflows/study/{name}.py" for name in ("fitting", "folds", "scoring")),
    *(f"storage/{name}.py" for name in ("models", "joint_members", "mixture_members")),
)


@dataclass(frozen=True, eq=False)
class Folds:
    """`content` is a digest of all that is known of the items."""

    items: Sequence[Item]
    roster: Roster
    content: str
    settings: Settings

    def trained(self, worlds: Sequence[Ints], progress: Progress) -> list[Path]:
        """A model file for each group of world people. Scores come from the file, so that a reopened trial agrees."""
        paths = [cache.entry_path(*self._key, people, suffix=".npz") for people in worlds]
        missing = [fold for fold, path in enumerate(paths) if not _is_whole(path)]
        groups: dict[str, Sequence[Item]] = {
            f"fold {fold + 1}": items_of(self.items, self.roster, worlds[fold]) for fold in missing
        }
        poses, on_fraction = np.unique(self.roster.pose).tolist(), stage(progress, "Training the folds", 0.0, 0.55)
        for fold, model in zip(
            missing, fit_models(groups, poses, self.settings, on_fraction) if groups else [], strict=True
        ):
            try:
                save_model(paths[fold], model, {})
            except InputError:
                paths[fold] = Path(_stand_in_for_the_cache().name, paths[fold].name)
                save_model(paths[fold], model, {})
        return paths

    def scores(self, path: Path, met: Meetings, is_own: bool, on_fraction: OnFraction) -> dict[str, Floats]:
        """By method. A fold's own model also takes these scores as its reference."""
        model = load_model(path)
        entry = cache.entry_path(*self._key, path.name if is_own else cache.file_digest(path), *vars(met).values())
        table = cache.read_entry(entry)
        if table is None or (is_own and not model.bands):
            sample = self._reference_sample(met) if is_own else np.empty(0, int)
            scores = score_trials(model, self.items, met, sample, on_fraction)
            if is_own:
                sampled = {key: values[sample] for key, values in scores.items()}
                if self.settings.oracle == "leaky":
                    del sampled["igm"]
                bands = reference_bands(self.roster, met.part(sample), sampled, np.full(len(sample), OWN_KIND))
                with contextlib.suppress(InputError):
                    save_model(path, replace(model, bands=bands), {})
            table = np.array([scores.get(key, np.full(len(met.probe), np.nan)) for key in METHOD_NAMES])
            cache.write_entry(entry, table)
        return dict(zip(METHOD_NAMES, table, strict=True))

    @property
    def _key(self) -> tuple[str, ...]:
        return cache.code_digest(*_CODE), self.content, repr(self.settings)

    def _reference_sample(self, met: Meetings) -> Ints:
        genuine = self.roster.person[met.gallery] == self.roster.person[met.probe]
        impostors = np.random.default_rng(self.settings.seed).permutation(np.flatnonzero(~genuine))
        return np.append(np.flatnonzero(genuine), impostors[: max(IMPOSTORS_PER_GENUINE * genuine.sum(), 5000)])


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
