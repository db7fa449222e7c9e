"""Cross-validation on pairs, as in LFW's unrestricted protocol.

Every fold is scored by models that never saw its people. Its threshold and fusion weights come from a
calibration group of other people, scored by models that saw neither them nor the fold.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.evaluation.metrics import equal_error
from faceviz.engine.evaluation.pairs import Fold, Pairs, deal_folds, draw_pairs
from faceviz.engine.joint_bayes.fusion import svm_weights
from faceviz.engine.joint_bayes.reduction import Reducer
from faceviz.engine.joint_bayes.scorers import Scorer

# Trains on rows (n, d) and their people, and gives scorers by method key.
Trainer: TypeAlias = Callable[[Floats, Ints], Mapping[str, Scorer]]

_CALIBRATION_PAIRS = 3000


@dataclass(frozen=True, eq=False)
class Scoring:
    """Pairs, and the rows (n,) that the models which score them may train on."""

    pairs: Pairs
    training: Bools


@dataclass(frozen=True, eq=False)
class Plan:
    labels: Ints
    tests: tuple[Scoring, ...]
    calibrations: tuple[Scoring, ...]


@dataclass(frozen=True, eq=False)
class Scores:
    """One array for each fold."""

    tests: list[Floats]
    calibrations: list[Floats]


@dataclass(frozen=True, eq=False)
class Outcome:
    """`genuine` and `impostor` pool the folds' scores, each less its fold's threshold."""

    accuracies: Floats
    genuine: Floats
    impostor: Floats

    @property
    def accuracy(self) -> float:
        return float(self.accuracies.mean())

    @property
    def standard_error(self) -> float | None:
        folds = len(self.accuracies)
        return float(self.accuracies.std(ddof=1) / np.sqrt(folds)) if folds > 1 else None

    @property
    def eer(self) -> float:
        return equal_error(self.genuine, self.impostor).rate


def make_plan(labels: Ints, folds: Sequence[Fold], seed: int, people: int | None = None) -> Plan:
    """Folds calibrate each other two by two, so that two share one model. `people` caps the training people."""
    rank = np.random.default_rng(seed).permutation(labels.max() + 1)[labels]

    def capped(rows: Bools) -> Bools:
        return rows & np.isin(rank, np.unique(rank[rows])[:people])

    tests, calibrations = [], []
    for number, fold in enumerate(folds):
        if len(folds) > 2:
            group = folds[number ^ 1 if number ^ 1 < len(folds) else 0].rows & ~fold.rows
        else:
            group = deal_folds(labels, ~fold.rows, 8, seed)[0]
        tests.append(Scoring(fold.pairs, capped(~fold.rows)))
        calibrations.append(Scoring(draw_pairs(labels, group, _CALIBRATION_PAIRS, seed), capped(~fold.rows & ~group)))
    return Plan(labels, tuple(tests), tuple(calibrations))


def score_plan(
    plan: Plan, descriptors: Floats, dimensions: int, train: Trainer, on_fraction: Callable[[float], None]
) -> dict[str, Scores]:
    reducer, found = Reducer(descriptors), {}
    groups = list(_by_training([*plan.tests, *plan.calibrations]))
    for done, (training, scorings) in enumerate(groups):
        on_fraction(done / len(groups))
        rows = reducer.fit(training, dimensions, seed=0).apply(descriptors)
        scorers = train(rows[training], plan.labels[training])
        for scoring in scorings:
            first, second = rows[scoring.pairs.first], rows[scoring.pairs.second]
            found[scoring] = {key: scorer.score_pairs(first, second) for key, scorer in scorers.items()}
    return {
        key: Scores([found[test][key] for test in plan.tests], [found[group][key] for group in plan.calibrations])
        for key in found[plan.tests[0]]
    }


def fuse(plan: Plan, parts: Sequence[Scores]) -> Scores:
    """A linear SVM for each fold, fitted on that fold's calibration scores."""
    fused = Scores([], [])
    for fold, calibration in enumerate(plan.calibrations):
        held_out = np.column_stack([part.calibrations[fold] for part in parts])
        weights, bias = svm_weights(held_out, calibration.pairs.same)
        fused.calibrations.append(held_out @ weights + bias)
        fused.tests.append(np.column_stack([part.tests[fold] for part in parts]) @ weights + bias)
    return fused


def judge(plan: Plan, scores: Scores) -> Outcome:
    """The equal-error threshold is used, since the one of best accuracy is far noisier."""
    margins = [
        tested - equal_error(held_out[group.pairs.same], held_out[~group.pairs.same]).threshold
        for group, held_out, tested in zip(plan.calibrations, scores.calibrations, scores.tests, strict=True)
    ]
    accuracies = [np.mean((margin >= 0) == test.pairs.same) for margin, test in zip(margins, plan.tests, strict=True)]
    pooled, same = np.concatenate(margins), np.concatenate([test.pairs.same for test in plan.tests])
    return Outcome(np.array(accuracies), pooled[same], pooled[~same])


def _by_training(scorings: Sequence[Scoring]) -> Iterator[tuple[Bools, list[Scoring]]]:
    groups: dict[bytes, list[Scoring]] = {}
    for scoring in scorings:
        groups.setdefault(scoring.training.tobytes(), []).append(scoring)
    return ((members[0].training, members) for members in groups.values())
