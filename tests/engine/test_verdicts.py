import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_curve

from faceviz.engine.evaluation.metrics import equal_error
from faceviz.engine.evaluation.reference import Reference, Trials


@pytest.mark.parametrize(
    ("genuine", "impostor", "rate"),
    [([0.9, 0.8, 0.4], [0.5, 0.3, 0.2, 0.1], 0.25), ([1, 1], [1, 1, 1], 0.5), ([2, 3], [0, 1], 0), ([0], [1], 1)],
)
def test_worked_equal_error_rates(genuine, impostor, rate):
    assert equal_error(genuine, impostor).rate == pytest.approx(rate)


def test_the_threshold_of_separate_scores_lies_midway():
    assert equal_error([3, 4], [0, 1]).threshold == 2


@given(*[st.lists(st.integers(0, 9), min_size=1, max_size=30)] * 2)
def test_equal_error_lies_on_scikit_learns_roc(genuine, impostor):
    far, accepted, _ = roc_curve([1] * len(genuine) + [0] * len(impostor), genuine + impostor)
    assert equal_error(genuine, impostor).rate == pytest.approx(np.interp(0, far + accepted - 1, far))


def trials(shift, gap, count=400):
    random = np.random.default_rng(0)
    return Trials(random.normal(shift + gap, 1, count), random.normal(shift, 1, 4 * count))


@pytest.mark.parametrize("gap", [0.5, 2, 8])
def test_a_verdict_is_wrong_on_at_most_five_percent_of_each_kind(gap):
    reference = Reference({"studio": trials(1, gap), "everyday": trials(0, gap)})
    for kind in reference.by_kind.values():
        assert np.mean([reference.verdict(score) == "same" for score in kind.impostor]) <= 0.05
        assert np.mean([reference.verdict(score) == "different" for score in kind.genuine]) <= 0.05
    assert reference.different_below <= reference.threshold <= reference.same_above


def test_verdicts_start_where_five_percent_is_reached():
    reference = Reference({"studio": Trials(np.arange(100.0) + 50, np.arange(100.0))})
    verdicts = [reference.verdict(score) for score in (54, 55, 94, 95)]
    assert verdicts == ["different", "inconclusive", "inconclusive", "same"]


def test_no_verdict_under_a_hundred_genuine_trials():
    assert Reference({"studio": trials(0, 3, 99)}).verdict(10) is None
    assert Reference({"studio": trials(0, 3, 100)}).verdict(10) == "same"
