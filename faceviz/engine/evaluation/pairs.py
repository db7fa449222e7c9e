"""Cross-validation on pairs, as in LFW's unrestricted protocol.

Every fold is scored by models that never saw its people. Its threshold and fusion weights come from a
calibration group of other people, scored by models that saw neither them nor the fold.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.evaluation.metrics import equal_error
from faceviz.errors import InputError

_CALIBRATION_PAIRS = 3000


@dataclass(frozen=True, eq=False)
class Pairs:
    """Row numbers (m,) of the two photos, and whether they show one person."""

    first: Ints
    second: Ints
    same: Bools


@dataclass(frozen=True, eq=False)
class Fold:
    """A fold's test pairs, and the rows (n,) of all its people, which no model that scores them may train on."""

    pairs: Pairs
    rows: Bools


def draw_pairs(labels: Ints, rows: Bools, count: int, seed: int) -> Pairs:
    """Up to `count` distinct genuine pairs among the chosen rows, and as many impostor pairs.

    People are drawn before photos, as in LFW, so that the much photographed do not dominate.
    """
    random = np.random.default_rng(seed)
    order = np.flatnonzero(rows)[np.argsort(labels[rows], kind="stable")]
    _, starts, sizes = np.unique(labels[order], return_index=True, return_counts=True)
    if len(sizes) < 2 or sizes.max() < 2:
        raise InputError("A fold has under two people, or nobody photographed twice. Add people with several photos.")

    def distinct(first: Ints, second: Ints, most: int) -> Ints:
        drawn = np.unique(np.sort(np.column_stack([order[first], order[second]]), axis=1), axis=0)
        return random.permutation(drawn)[:most]

    people = random.choice(np.flatnonzero(sizes > 1), count)
    photo = random.integers(sizes[people])
    another = (photo + random.integers(1, sizes[people])) % sizes[people]
    genuine = distinct(starts[people] + photo, starts[people] + another, count)
    people = random.integers(len(sizes), size=2 * count)
    others = (people + random.integers(1, len(sizes), size=2 * count)) % len(sizes)
    first, second = (starts[who] + random.integers(sizes[who]) for who in (people, others))
    impostor = distinct(first, second, len(genuine))
    both = np.vstack([genuine[: len(impostor)], impostor])
    return Pairs(both[:, 0], both[:, 1], np.arange(len(both)) < len(impostor))


def deal_folds(labels: Ints, rows: Bools, count: int, seed: int) -> list[Bools]:
    """The chosen rows in `count` groups of people, with those photographed twice spread evenly."""
    people, photos = np.unique(labels[rows], return_counts=True)
    shuffled = np.random.default_rng(seed).permutation(len(people))
    dealt = people[shuffled[np.argsort(photos[shuffled] < 2, kind="stable")]]
    return [np.isin(labels, dealt[fold::count]) for fold in range(count)]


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
        """A plan in which a fold and its calibration share a model, for a method whose scale varies with training."""
        tests = (Scoring(test.pairs, group.training) for test, group in zip(self.tests, self.calibrations, strict=True))
        return Plan(self.labels, tuple(tests), self.calibrations)

    def by_training(self) -> list[list[Scoring]]:
        """The scorings, grouped by their training rows, so that each group needs one model."""
        groups = dict[bytes, list[Scoring]]()
        for scoring in (*self.tests, *self.calibrations):
            groups.setdefault(scoring.training.tobytes(), []).append(scoring)
        return list(groups.values())


# One method's scores (pairs,) for each of a plan's tests and calibrations.
Scores: TypeAlias = dict[Scoring, Floats]


def make_plan(labels: Ints, folds: Sequence[Fold], seed: int, people: int | None = None) -> Plan:
    """Plan which rows train the models that score each fold and its calibration. `people` caps the training people.

    With more than two folds, they calibrate each other two by two, so that those two calibrations share one model.
    """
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


def margins(plan: Plan, scores: Scores) -> list[Floats]:
    """Each fold's scores less its equal-error threshold. The threshold of best accuracy would be far noisier."""
    return [
        scores[test] - equal_error(scores[group][group.pairs.same], scores[group][~group.pairs.same]).threshold
        for test, group in zip(plan.tests, plan.calibrations, strict=True)
    ]
