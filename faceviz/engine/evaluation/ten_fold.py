"""Cross-validation on pairs, as in LFW's unrestricted protocol.

Every fold is scored by models that never saw its people. Its threshold and fusion weights come from a
calibration group of other people, scored by models that saw neither them nor the fold.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Protocol, TypeAlias

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.evaluation.metrics import equal_error
from faceviz.engine.evaluation.pairs import Fold, Pairs, deal_folds, draw_pairs
from faceviz.engine.methods.joint_bayes.reduction import GramReducer, Reducer
from faceviz.engine.methods.joint_bayes.training import svm_weights
from faceviz.pools.tasks import OnFraction, run_watched


class PairScorer(Protocol):
    def score_pairs(self, first: Floats, second: Floats) -> Floats: ...


# Trains on rows (n, d) and their people, and gives scorers by method key.
Trainer: TypeAlias = Callable[[Floats, Ints], Mapping[str, PairScorer]]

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

    @property
    def training_people(self) -> list[int]:
        return [len(np.unique(self.labels[test.training])) for test in self.tests]

    def with_one_model_per_fold(self) -> "Plan":
        """Each fold is scored by its calibration's model, for a method whose scale may change with its training."""
        tests = (Scoring(test.pairs, group.training) for test, group in zip(self.tests, self.calibrations, strict=True))
        return Plan(self.labels, tuple(tests), self.calibrations)

    def by_training(self) -> list[list[Scoring]]:
        """The scorings, in groups that one model serves."""
        groups = dict[bytes, list[Scoring]]()
        for scoring in (*self.tests, *self.calibrations):
            groups.setdefault(scoring.training.tobytes(), []).append(scoring)
        return list(groups.values())


# One method's scores (pairs,) for each of a plan's tests and calibrations.
Scores: TypeAlias = dict[Scoring, Floats]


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
    plan: Plan, descriptors: Floats | GramReducer, dimensions: int, train: Trainer, on_fraction: OnFraction
) -> dict[str, Scores]:
    """Each set of training rows is one task, which scores all the pairs that may be scored from it."""
    reducer = descriptors if isinstance(descriptors, GramReducer) else Reducer(descriptors).shared()
    groups = plan.by_training()

    def score(scorings: list[Scoring], report: OnFraction) -> list[dict[str, Floats]]:
        training = scorings[0].training
        rows = reducer.reduced(training, dimensions)
        report(0.5)
        scorers = train(rows[training], plan.labels[training])
        report(1.0)
        sides = ((rows[each.pairs.first], rows[each.pairs.second]) for each in scorings)
        return [{key: scorer.score_pairs(*both) for key, scorer in scorers.items()} for both in sides]

    scored = run_watched([partial(score, group) for group in groups], [1.0] * len(groups), on_fraction)
    found = dict(zip(chain(*groups), chain(*scored), strict=True))
    return {key: {scoring: found[scoring][key] for scoring in found} for key in found[plan.tests[0]]}


def fuse(plan: Plan, parts: Sequence[Scores]) -> Scores:
    """A linear SVM for each fold, fitted on that fold's calibration scores."""
    fused: Scores = {}
    for test, calibration in zip(plan.tests, plan.calibrations, strict=True):
        columns = {scoring: np.column_stack([part[scoring] for part in parts]) for scoring in (test, calibration)}
        weights, bias = svm_weights(columns[calibration], calibration.pairs.same)
        fused |= {scoring: scores @ weights + bias for scoring, scores in columns.items()}
    return fused


def margins(plan: Plan, scores: Scores) -> list[Floats]:
    """Each fold's scores less its equal-error threshold. The threshold of best accuracy would be far noisier."""
    return [
        scores[test] - equal_error(scores[group][group.pairs.same], scores[group][~group.pairs.same]).threshold
        for test, group in zip(plan.tests, plan.calibrations, strict=True)
    ]
