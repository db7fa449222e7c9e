import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_curve

from faceviz.engine.evaluation.metrics import equal_error
from faceviz.engine.evaluation.reference import Band, Reference, Trials
from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.engine.methods.joint_bayes.upside_down_control import Shared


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


RAW = Reference({"everyday": trials(0, 4)})


@pytest.mark.parametrize("gap", [0.5, 2, 8])
def test_a_verdict_is_wrong_on_at_most_five_percent_of_each_kind(gap):
    reference = Reference({"studio": trials(1, gap), "everyday": trials(0, gap)})
    for kind in reference.by_kind.values():
        assert np.mean([MethodScore(score, reference).verdict == "same" for score in kind.impostor]) <= 0.05
        assert np.mean([MethodScore(score, reference).verdict == "different" for score in kind.genuine]) <= 0.05
    assert reference.different_below <= reference.threshold <= reference.same_above


def test_verdicts_start_where_five_percent_is_reached():
    reference = Reference({"studio": Trials(np.arange(100.0) + 50, np.arange(100.0))})
    verdicts = [MethodScore(score, reference).verdict for score in (54, 55, 94, 95)]
    assert verdicts == ["different", "inconclusive", "inconclusive", "same"]


def test_no_verdict_under_a_hundred_genuine_trials():
    assert MethodScore(10, Reference({"studio": trials(0, 3, 99)})).verdict is None
    assert MethodScore(10, Reference({"studio": trials(0, 3, 100)})).verdict == "same"


def test_the_ratio_of_two_gaussians_is_the_true_one():
    reference = Reference({"studio": trials(0, 2, 4000)})
    for score in (-1, 1, 3):
        assert reference.log10_lr(score) == pytest.approx((2 * score - 2) / np.log(10), abs=0.1)


def test_plentiful_easy_studio_pairs_leave_the_ratio_honest_on_everyday_ones():
    everyday = trials(0, 2, 300)

    def cost(reference):
        genuine, impostor = (np.array([reference.log10_lr(s) for s in each]) for each in vars(everyday).values())
        return (np.log2(1 + 10**-genuine).mean() + np.log2(1 + 10**impostor).mean()) / 2

    alone = Reference({"everyday": trials(0, 2, 300)})
    mixed = Reference({"studio": trials(1.5, 5, 3000), "everyday": trials(0, 2, 300)})
    assert cost(mixed) < cost(alone) + 0.02
    assert cost(Reference({"everyday": mixed.pooled})) > cost(alone) + 0.3


def test_the_ratio_is_bounded_by_the_number_of_reference_pairs():
    reference = Reference({"studio": trials(0, 8, 1000), "everyday": trials(0, 8, 100)})
    assert [10 ** reference.log10_lr(score) for score in (-1e9, 1e9)] == pytest.approx([1 / 101, 401])
    assert Reference({"studio": trials(0, 8, 99)}).log10_lr(9) is None


@pytest.mark.parametrize("withholds_same", [False, True])
@pytest.mark.parametrize(
    "kinds",
    [
        {"studio": trials(0, 8)},
        {"studio": trials(3, 8), "everyday": trials(0, 4)},
        {"studio": trials(-4, 4, 2000), "everyday": trials(0, 0.5)},
        {"worse than chance": trials(0, -2)},
        {"constant": Trials(np.ones(100), np.ones(100))},
    ],
)
def test_verdict_leaning_and_ratio_agree(kinds, withholds_same):
    reference = Reference(kinds)
    judged = [
        MethodScore(score, reference, most_log10_lr=0.5 if withholds_same else None)
        for score in np.linspace(-12, 12, 400).tolist()
    ]
    ratios = [each.log10_lr for each in judged]
    assert ratios == sorted(ratios)
    assert ("same" in {each.verdict for each in judged}) != withholds_same
    for each in judged:
        side = "same" if each.log10_lr > 0 else "different"
        assert each.verdict in ("inconclusive", side)
        assert each.leaning == (side if abs(each.log10_lr) >= np.log10(1.25) else None)
        if each.verdict == "inconclusive":
            assert each.log10_lr <= (0.5 if withholds_same else reference.log10_lr(reference.same_above))


@given(st.floats(-8, 12), st.floats(-3, 20))
def test_a_discount_can_withhold_same_but_never_makes_different(score, discount):
    raw, adjusted = RAW, Band(0, 0, {"fisher.adjusted": Reference({"everyday": trials(0, 3)})}).adjusted["fisher"]
    alone, judged = MethodScore(score, raw), MethodScore(score, raw, discount=discount, adjusted=adjusted)
    assert (judged.verdict == "different") == (alone.verdict == "different")
    assert (judged.verdict == "same") == (score - discount > adjusted.same_above and score > raw.neutral_score)
    assert judged.is_withheld == (alone.verdict == "same" != judged.verdict)
    assert judged.log10_lr == alone.log10_lr if alone.log10_lr <= 0 else judged.log10_lr >= 0
    assert judged.verdict in ("inconclusive", judged.leaning)


@pytest.mark.parametrize(
    ("conditions", "tone", "texture", "margin"), [(9, 0, 0, 0), (3, 1, 0, 0), (5, 1, 0, 1), (9, 1, 0.5, 1.5)]
)
def test_only_a_shared_tone_in_a_shared_studio_raises_the_bar(conditions, tone, texture, margin):
    assert Shared(12, 20, 5, conditions, tone, texture).look_alike_margin == margin
    adjusted = Band(0, 0, {"fisher.adjusted": Reference({"everyday": trials(0, 3)})}).adjusted["fisher"]
    plain, raised = (MethodScore(adjusted.same_above + 0.5, RAW, adjusted=adjusted, margin=m) for m in (0, margin))
    assert (plain.verdict, raised.verdict) == ("same", "inconclusive" if margin else "same")
    assert (raised.log10_lr < plain.log10_lr) == (margin > 0)


@pytest.mark.parametrize(("apart", "rate"), [(0, 0.005), (1, 0.005), (33, 0.01)])
def test_adjusted_scores_must_pass_a_higher_bar(apart, rate):
    everyday = trials(0, 2, 5000)
    adjusted = Band(apart, apart, {"fisher.adjusted": Reference({"everyday": everyday})}).adjusted["fisher"]
    assert rate / 2 < np.mean(everyday.impostor > adjusted.same_above) < 1.3 * rate


def test_an_older_files_band_serves_the_yaws_between_its_poses():
    band = Band(35, 65, {}, (0, 32))
    assert [band.holds(0, yaw, False) for yaw in (32, 33, 68, 69)] == [False, True, True, False]
    assert [Band(0, 0, {}).holds(60, yaw, True) for yaw in (70, 120)] == [True, False]
