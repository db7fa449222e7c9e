"""Pairs in folds that share no person, as in LFW. They come from a list, or are drawn at random without one."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.pairs import (
    Fold,
    Pairs,
    Plan,
    Scores,
    Scoring,
    deal_folds,
    draw_pairs,
    make_plan,
    margins,
)
from faceviz.engine.evaluation.pose_protocol import TrialPairs
from faceviz.engine.evaluation.trials import TrialTable
from faceviz.engine.methods.descriptors.views import HEAD
from faceviz.engine.methods.registry import BROKEN, METHODS, crops_needed, is_built_in
from faceviz.errors import InputError
from faceviz.progress import Progress
from faceviz.storage.data_sets.entries import DataSet, Entry, Skipped
from faceviz.storage.data_sets.pair_lists import (
    ListedPair,
    folds_of,
    person_of,
    read_pair_list,
    read_people_list,
    row_of,
    rows_by_side,
    side_of,
)
from faceviz.storage.models.files import load_model, model_path
from faceviz.workflows.study.prepare.faces import data_set_of, prepare_data_set, with_crops
from faceviz.workflows.study.prepare.given_model import check_given_model
from faceviz.workflows.study.results import FaceSet, Trained
from faceviz.workflows.study.run.experiments import Experiments, title_of
from faceviz.workflows.study.run.fitting import photo_table_of, wanted_methods
from faceviz.workflows.study.run.folds import Folds
from faceviz.workflows.study.run.protocols import Protocol

_NO_YUNET = "Without YuNet, LFW keeps its own alignment, which costs accuracy. Run `faceviz data get detector`."
_FOLDS, _PAIRS_PER_FOLD = 10, 300
_FEWEST_PER_FOLD = 2


class ListedPairs(Protocol):
    faces: FaceSet

    def folds(self, faces: FaceSet | None, progress: Progress) -> Iterator[TrialTable]:
        study, settings = self.study, self.study.settings
        data = faces.data if faces else data_set_of(study)
        self._has_experiment = not study.model and settings.experiment != "methods"
        self._keys = self._methods(has_photos=data.embeddings is None)
        labels, folds = self._read(data, progress)
        if study.model:
            self._keys, warnings = check_given_model(study.model, self.faces)
            self.warnings += warnings
            self.faces = with_crops(self.faces, load_model(study.model, None).crop_kinds, progress)
            self.files = {**self.files, "model": model_path(study.model)}
        self.warnings += BROKEN.values()
        found, self.trained = (
            self._by_methods(make_plan(labels, folds, settings.seed), progress) if self._keys else ({}, {})
        )
        if self._has_experiment:
            more, trained = Experiments(self.faces.usable, labels, folds, settings, progress).run()
            self.titles = {key: title_of(key, each) for key, each in trained.items()}
            # An experiment on photos has the leading score. On embeddings it only adds baselines.
            found = more | found if self.faces.has_photos else found | more
            self.trained = {**self.trained, **trained}
        origin = (
            f"from {self.files['pairs'].name}"
            if "pairs" in self.files
            else "as the rows come"
            if self.faces.data.pairs
            else "drawn"
        )
        self.description = (
            f"{self.faces.data.layout}: {sum(len(fold.pairs.same) for fold in folds):,} pairs in {len(folds)} folds, "
            f"{origin}. Each score is less its fold's threshold, which is fixed on other people. Seed {settings.seed}."
        )
        for number, fold in enumerate(folds):
            first, second = fold.pairs.first, fold.pairs.second
            scores = {key: by_fold[number] for key, by_fold in found.items()}
            gallery, probe = self.faces.numbers[first], self.faces.numbers[second]
            yield TrialTable(fold.pairs.same, scores, labels[first], labels[second], gallery=gallery, probe=probe)

    def _methods(self, has_photos: bool) -> list[str]:
        """The methods that score the pairs. The paper's experiments on photos take the built-in ones' place."""
        if self.study.model:
            return [*load_model(self.study.model, for_embeddings=not has_photos).trained]
        keys = wanted_methods(self.study.settings, has_photos)
        if not self._has_experiment or (not has_photos and self.study.settings.experiment == "fusion"):
            return keys
        return [key for key in keys if not is_built_in(METHODS[key])]

    def _by_methods(self, plan: Plan, progress: Progress) -> tuple[dict[str, list[Floats]], dict[str, Trained]]:
        """Each fold's scores minus its threshold, and what was trained, both by the key of the score."""
        plan, items = plan.with_one_model_per_fold(), self.faces.usable
        groups, folds = plan.by_training(), Folds(items, photo_table_of(items)[0], self.study.settings)
        trials = [TrialPairs.joined(_as_trials(scoring.pairs) for scoring in group) for group in groups]
        if self.study.model:
            found = folds.scored_by(self.study.model, self._keys, trials, progress)
        else:
            worlds = [np.unique(plan.labels[group[0].training]) for group in groups]
            found = folds.trained(self._keys, worlds, trials, progress)
        scores: dict[str, Scores] = {key: {} for key in found[0][0]}
        files: dict[Scoring, str] = {}
        for group, (by_key, file) in zip(groups, found, strict=True):
            ends = np.cumsum([len(scoring.pairs.same) for scoring in group])[:-1]
            files |= dict.fromkeys(group, file)
            for key, values in by_key.items():
                scores[key] |= zip(group, np.split(values, ends), strict=True)
        self.fold_models = tuple(files[test] for test in plan.tests)
        # IGM has no second photo here, and a fold may be too small for a method.
        whole = {key: each for key, each in scores.items() if all(np.isfinite(part).all() for part in each.values())}
        people = 0 if self.study.model else max(plan.training_people)
        return {key: margins(plan, each) for key, each in whole.items()}, {key: Trained(key, people) for key in whole}

    def _read(self, data: DataSet, progress: Progress) -> tuple[Ints, list[Fold]]:
        """Prepares the faces, and returns the person of each usable one, and the folds."""
        root, own_list, people_list = data.source, data.source / "pairs.txt", data.source / "people.txt"
        is_lfw = own_list.exists()
        pair_list = self.study.pair_list or (own_list if is_lfw else None)
        listed = _pairs_in_order(data)
        if pair_list:
            listed, tally = read_pair_list(pair_list)
            self.account, self.files = str(tally), {"pairs": pair_list}
            self.warnings += tally.warnings
        data = replace(
            data,
            entries=tuple(sorted(data.entries, key=lambda entry: entry.path or Path())),
            skipped=tuple(each for each in data.skipped if root / each.path not in (pair_list, people_list)),
            central_faces=False,
        )
        # No correction applies, so that a figure on a public list can be compared with other people's.
        crops = (*[HEAD] * self._has_experiment, *crops_needed(self._keys))
        options = {"crops": crops, "is_lfw": is_lfw, "keeps_repeats": bool(listed)}
        self.faces = faces = prepare_data_set(data, progress, lambda _: None, **options)
        if is_lfw and faces.finder == "builtin":
            self.warnings.append(_NO_YUNET)
        table, self.people = photo_table_of(faces.usable)
        if not listed:
            return table.person, _drawn_folds(root, table.person, self.study.settings.seed)
        people = read_people_list(people_list) if people_list.exists() else []
        folds, absent = _listed_folds(pair_list or root, listed, people, [item.entry for item in faces.usable])
        self.faces = replace(faces, skipped=(*faces.skipped, *absent))
        return table.person, folds


def _as_trials(pairs: Pairs) -> TrialPairs:
    return TrialPairs(pairs.first, pairs.second, np.full(len(pairs.first), -1))


def _pairs_in_order(data: DataSet) -> list[list[ListedPair]]:
    """The folds of a set whose rows come in pairs. If their order shows none, genuine and impostor are cut evenly."""
    sides = [side_of(entry) for entry in data.entries] if data.pairs else []
    pairs = [ListedPair(sides[2 * at], sides[2 * at + 1], same, at + 1) for at, same in enumerate(data.pairs)]
    if not pairs or len(folds := folds_of(pairs)) > 2:
        return folds if pairs else []
    kinds = [[pair for pair in pairs if pair.same == same] for same in (True, False)]
    count = max(min(_FOLDS, *(len(kind) // _FEWEST_PER_FOLD for kind in kinds)), 1)
    cuts = [[kind[len(kind) * n // count : len(kind) * (n + 1) // count] for n in range(count)] for kind in kinds]
    return [genuine + impostors for genuine, impostors in zip(*cuts, strict=True)]


def _listed_folds(
    path: Path, listed: list[list[ListedPair]], people: list[set[str]], shots: list[Entry]
) -> tuple[list[Fold], list[Skipped]]:
    """A list's folds and missing photos. A fold holds out its pairs' people, and any that `people.txt` lists for it."""
    rows, folds, absent = rows_by_side(shots), [], set()
    for number, pairs in enumerate(listed):
        found = {side: row_of(side, rows) for pair in pairs for side in (pair.first, pair.second)}
        places = {side: row for side, row in found.items() if row is not None}
        absent |= found.keys() - places.keys()
        whole = [pair for pair in pairs if pair.first in places and pair.second in places]
        same = np.array([shots[places[pair.first]].person == shots[places[pair.second]].person for pair in whole])
        if wrong := [pair.line for pair, is_same in zip(whole, same, strict=True) if pair.same not in (None, is_same)]:
            raise InputError(f"{path}: the label on line {wrong[0]} contradicts the set's people. Mend one of them.")
        if len(set(same)) < 2:
            raise InputError(
                f"{path}: fold {number + 1} lacks genuine or impostor pairs whose photos exist. Check the set."
            )
        held_back = {shots[places[side]].person if side in places else person_of(side) for side in found}
        held_back |= people[number] if len(people) == len(listed) else set()
        first, second = np.array([(places[pair.first], places[pair.second]) for pair in whole]).T
        folds.append(Fold(Pairs(first, second, same), np.array([shot.person in held_back for shot in shots])))
    reason = f"is in {path.name}, but missing; its pairs are left out."
    names = (side if isinstance(side, str) else f"{side[0]}_{side[1]:04d}" for side in absent)
    return folds, [Skipped(name, reason) for name in sorted(names)]


def _drawn_folds(root: Path, labels: Ints, seed: int) -> list[Fold]:
    """Folds of random pairs. Some people are in no fold, so that a codebook can be learned from untested people."""
    repeated = int(np.count_nonzero(np.bincount(labels) > 1)) if len(labels) else 0
    count = min(_FOLDS, repeated // _FEWEST_PER_FOLD - 1)
    if count < 3:
        raise InputError(
            f"{root}: has {repeated} people with two or more usable photos, and folds need {4 * _FEWEST_PER_FOLD}. "
            "Give a set with a folder for each person."
        )
    groups = deal_folds(labels, np.ones(len(labels), bool), count + 1, seed)[:count]
    return [Fold(draw_pairs(labels, rows, _PAIRS_PER_FOLD, seed), rows) for rows in groups]
