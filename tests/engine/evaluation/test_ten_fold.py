import numpy as np
import pytest

from faceviz.engine.evaluation.pairs import Fold, deal_folds, draw_pairs, make_plan, margins
from faceviz.engine.methods.joint_bayes.baselines import BASELINES
from faceviz.workflows.study.run.experiments import fuse, score_plan

LABELS = np.repeat(np.arange(300), np.tile([1, 2, 5], 100))
EVERYONE = np.ones(len(LABELS), bool)


def folds(count):
    return [
        Fold(draw_pairs(LABELS, rows, 60, seed=0), rows) for rows in deal_folds(LABELS, EVERYONE, 5, seed=0)[:count]
    ]


def people_in(pairs):
    return {*LABELS[pairs.first], *LABELS[pairs.second]}


def accuracies(plan, scores):
    folds = zip(margins(plan, scores), plan.tests, strict=True)
    return [np.mean((margin >= 0) == test.pairs.same) for margin, test in folds]


def test_drawn_pairs_are_balanced_distinct_and_rightly_labelled():
    pairs = draw_pairs(LABELS, LABELS < 30, 500, seed=0)
    np.testing.assert_array_equal(LABELS[pairs.first] == LABELS[pairs.second], pairs.same)
    assert pairs.same.mean() == 0.5
    assert (pairs.first < pairs.second).all()
    assert len(set(zip(pairs.first, pairs.second, strict=True))) == len(pairs.same)
    assert max(people_in(pairs)) < 30


@pytest.mark.parametrize("cap", [None, 50])
@pytest.mark.parametrize("count", [1, 2, 4, 5])
def test_no_tested_person_is_trained_or_calibrated_on(count, cap):
    plan = make_plan(LABELS, folds(count), seed=0, people=cap)
    for test, calibration in zip(plan.tests, plan.calibrations, strict=True):
        assert not people_in(test.pairs) & {
            *LABELS[test.training | calibration.training],
            *people_in(calibration.pairs),
        }
        assert not people_in(calibration.pairs) & {*LABELS[calibration.training]}
        assert len({*LABELS[test.training]}) == (cap or 240)


def test_identity_is_found_where_there_is_some_and_fusion_ignores_noise():
    random = np.random.default_rng(0)
    noise = random.normal(size=(len(LABELS), 20)).astype(np.float32)
    signal = noise + 1.5 * random.normal(size=(300, 20)).astype(np.float32)[LABELS]
    plan = make_plan(LABELS, folds(4), seed=0)
    parts = [
        score_plan(plan, rows, 20, lambda *data: {"": BASELINES["lda"].fit(*data)}, lambda _: None)[""]
        for rows in (signal, noise)
    ]
    good, chance, fused = (np.mean(accuracies(plan, scores)) for scores in (*parts, fuse(plan, parts)))
    assert good > 0.9
    assert 0.4 < chance < 0.6
    assert fused > good - 0.02


def test_the_threshold_comes_from_the_calibration_scores_alone():
    plan = make_plan(LABELS, folds(4), seed=0)
    held_out = {group: group.pairs.same * 1.0 for group in plan.calibrations}
    shifted = {test: test.pairs.same + shift for test, shift in zip(plan.tests, (0.0, 0, 0, 10), strict=True)}
    assert accuracies(plan, held_out | shifted) == [1, 1, 1, 0.5]
