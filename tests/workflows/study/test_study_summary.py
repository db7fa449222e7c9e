import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve

from faceviz.engine.evaluation import bootstrap, held_out
from faceviz.engine.evaluation.bootstrap import People
from faceviz.engine.evaluation.calibration import fit_calibration
from faceviz.engine.evaluation.metrics import equal_error
from faceviz.engine.evaluation.roc import Roc
from faceviz.engine.evaluation.trials import TrialTable
from faceviz.workflows.study.analyse.errors import changed_errors, worst_trials
from faceviz.workflows.study.analyse.summary import summarise
from faceviz.workflows.study.results import Evaluation, Trained
from faceviz.workflows.study.settings import Settings, Study


def simulated(people=30, seed=0, repeats=1):
    """All against all. Each kind has unit variance, much of it owed to people, and they lie 2 apart: EER 15.87%."""
    random = np.random.default_rng(seed)
    claimed, real = np.tile(np.indices((people, people)).reshape(2, -1), repeats)
    genuine = claimed == real
    own, lamb, wolf = random.normal(size=(3, people))
    personal = np.where(genuine, 2 + 0.8 * own[claimed], 0.8 * (lamb[claimed] + wolf[real]) / np.sqrt(2))
    return TrialTable(genuine, {"a": personal + 0.6 * random.normal(size=len(real))}, claimed, real)


def summary_of(trials, seed=0, poses=()):
    return summarise(Evaluation(Study(settings=Settings(seed=seed)), trials, {}, poses=poses))


def sklearn_eer(genuine, scores, weights=None):
    far, accepted, _ = roc_curve(genuine, scores, sample_weight=weights, drop_intermediate=False)
    return np.interp(0, far + accepted - 1, far)


def test_worked_cases():
    assert equal_error([0.9, 0.8, 0.4], [0.5, 0.3, 0.2, 0.1]).rate == pytest.approx(0.25)
    assert equal_error([1, 1], [1, 1, 1]) == (0.5, 1)
    assert equal_error([3, 4], [0, 1]) == (0, 2)
    assert equal_error([0, 1], [3, 4]) == (1, 2)


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_measures_agree_with_scikit_learn(decimals):
    trials = simulated(14)
    genuine, scores = trials.genuine, trials.scores["a"].round(decimals)
    roc = Roc.of(scores, genuine)
    far, accepted, _ = roc_curve(genuine, scores, drop_intermediate=False)
    assert roc.equal_error.rate == pytest.approx(sklearn_eer(genuine, scores))
    assert roc.auc == pytest.approx(roc_auc_score(genuine, scores))
    assert roc.curve().far == pytest.approx(far[::-1])
    assert roc.curve().frr == pytest.approx(1 - accepted[::-1])
    assert roc.frr_at_far(0.1) == pytest.approx(1 - accepted[far <= 0.1].max())
    assert roc.frr_at_far(0.01) is None
    assert roc.rates_at(1.0)[:2] == ((scores[~genuine] >= 1).mean(), (scores[genuine] < 1).mean())
    edges, shares, _ = roc.histogram(7)
    assert shares == pytest.approx(np.histogram(scores[genuine], edges)[0] / 14)
    belief = IsotonicRegression().fit_transform(scores, genuine, sample_weight=np.where(genuine, 13, 1))
    naive = -(np.log2(belief[genuine]).mean() + np.log2(1 - belief[~genuine]).mean()) / 2
    assert held_out.min_cllr(roc) == pytest.approx(naive)


def test_a_thinned_curve_keeps_its_ends_and_its_area():
    trials = simulated(200)
    roc = Roc.of(trials.scores["a"], trials.genuine)
    _, far, frr = roc.curve()
    assert len(far) <= 800
    assert (far[0], frr[0], far[-1], frr[-1]) == (1, 0, 0, 1)
    assert -np.trapezoid(1 - frr, far) == pytest.approx(roc.auc, abs=1e-6)


def test_each_resample_is_the_roc_with_both_people_weighted():
    trials = simulated(12, repeats=2)
    genuine, scores = trials.genuine, trials.scores["a"].round(1)
    people = People(trials.claimed, trials.real, 12)
    (drawn,) = bootstrap.resample([(scores, Roc.of(scores, genuine))], genuine, people, seed=3)
    for index, times in enumerate(bootstrap.draws(12, 3).T[:8].astype(float)):
        weights = times[trials.claimed] * np.where(genuine, 1, times[trials.real])
        assert drawn.equal_error_rates()[index] == pytest.approx(sklearn_eer(genuine, scores, weights))
        assert drawn.areas()[index] == pytest.approx(roc_auc_score(genuine, scores, sample_weight=weights))
        far, accepted, _ = roc_curve(genuine, scores, sample_weight=weights, drop_intermediate=False)
        assert drawn.frrs_at_far(0.1)[index] == pytest.approx(1 - accepted[far <= 0.1].max())


def test_intervals_over_people_cover_the_truth_and_those_over_trials_do_not():
    covered = {"people": 0, "trials": 0}
    for seed in range(50):
        trials = simulated(24, seed, repeats=4)
        for table in (trials, replace(trials, claimed=None, real=None)):
            summary = summary_of(table)
            covered[summary.resampled] += summary.rows[0].low <= 0.1587 <= summary.rows[0].high
    assert covered["people"] >= 44
    assert covered["trials"] < 44


def test_unnamed_trials_are_resampled_once_for_each_system_and_as_a_plain_bootstrap_would(monkeypatch):
    random, genuine = np.random.default_rng(0), np.arange(3000) % 3 == 0
    scores = dict(zip("abcde", random.normal(2.0 * genuine) + random.normal(0, 0.5, (5, 3000)), strict=True))
    calls, once = [], bootstrap.eers_over_batches
    monkeypatch.setattr(bootstrap, "eers_over_batches", lambda *given: calls.append(1) or once(*given))
    found = summary_of(TrialTable(genuine, scores)).differences
    assert (len(found), len(calls)) == (10, 5)
    drawn = random.integers(3000, size=(600, 3000))
    plain = [np.diff([Roc.of(scores[key][at], genuine[at]).equal_error.rate for key in "ab"]) for at in drawn]
    assert found[0].high - found[0].low == pytest.approx(np.ptp(np.quantile(plain, [0.025, 0.975])), rel=0.12)
    assert summary_of(TrialTable(genuine[::-1], {key: each[::-1] for key, each in scores.items()})).differences == found


def test_thinning_keeps_the_estimate_and_says_so(monkeypatch):
    trials = simulated(60)
    whole = summary_of(trials).rows[0]
    monkeypatch.setattr(bootstrap, "MOST_TRIALS", 1000)
    thinned = summary_of(trials)
    assert thinned.rows[0].eer == whole.eer
    assert (thinned.rows[0].low, thinned.rows[0].high) == pytest.approx((whole.low, whole.high), abs=0.02)
    assert "1,000 trials" in thinned.notes[1]


def test_the_seed_decides_the_interval():
    first, again, other = (summary_of(simulated(), seed).rows[0].as_json() for seed in (1, 1, 2))
    assert first == again
    assert first["eer"] == other["eer"]
    assert first["auc_low"] != other["auc_low"]


def test_gaps_are_null_and_are_not_failures():
    trials = simulated(10, repeats=2)
    yaw = np.repeat([0.0, 45.0], 100)
    scores = trials.scores["a"]
    scores[[0, 1]] = np.nan
    scores[2] = -np.inf
    both = {"a": scores, "igm": np.where(yaw == 0, np.nan, scores)}
    summary = summary_of(replace(trials, yaw=yaw, scores=both), poses=(0, 45, 90))
    assert [(row.is_gap, row.genuine, row.impostor, row.failed) for row in summary.rows] == [
        *[(False, 9, 89, 2), (False, 10, 90, 0), (True, 0, 0, 0)],
        *[(True, 0, 0, 0), (False, 10, 90, 0), (True, 0, 0, 0)],
    ]
    assert json.loads(json.dumps([row.as_json() for row in summary.rows], allow_nan=False))[2]["eer"] is None
    assert [found.yaw for found in summary.differences] == [45]


@pytest.mark.parametrize("named", [True, False])
def test_differences_are_paired_on_the_same_trials(named):
    trials = simulated(40)
    a = trials.scores["a"]
    scores = {"a": a, "better": a + 0.6 * trials.genuine, "partial": np.where(trials.claimed < 9, np.nan, 3 * a)}
    summary = summary_of(replace(trials, scores=scores) if named else TrialTable(trials.genuine, scores))
    first, second, _ = summary.rows
    found = summary.difference("a", "better", None)
    assert found.difference == pytest.approx(second.eer - first.eer)
    assert second.high > first.low
    assert found.is_clear
    assert summary.difference("better", "a", None)[3:6] == (-found.difference, -found.high, -found.low)
    assert summary.difference("a", "partial", None)[3:] == (0, 0, 0, 31, 31 * 39)


def test_hter_takes_its_threshold_from_the_other_fold():
    # Each fold is perfect at its own threshold, 1 and 3. At the other's, one rejects all and one accepts half.
    claimed, real = np.array([[0, 1, 0, 1, 2, 3, 2, 3], [0, 1, 1, 0, 2, 3, 3, 2]])
    scores = np.array([2, 2, 0, 0, 4, 4, 2, 0.0])
    trials = TrialTable(claimed == real, {"a": scores}, claimed, real, fold=claimed // 2)
    assert summary_of(trials).rows[0].hter == (2 / 4 + 1 / 4) / 2
    assert summary_of(TrialTable(claimed == real, {"a": scores})).rows[0].hter is None


@pytest.mark.parametrize("has_folds", [True, False])
def test_no_person_is_on_two_sides_even_if_folds_share_impostors(has_folds):
    claimed, real = np.array([(client, other) for client in range(8) for other in (client, 8, 9, 10, 11)]).T
    sides = held_out.sides_by_people(People(claimed, real, 12), claimed == real, claimed // 4 * has_folds, seed=0)
    first, second = ({*claimed[sides == side], *real[sides == side]} for side in (0, 1))
    assert (len(first), len(second), first & second) == (6, 6, set())


@pytest.mark.parametrize("apart", [1, 9, -1])
def test_the_fit_is_scikit_learns_with_equal_priors(apart):
    genuine = np.arange(550) < 50
    scores = np.random.default_rng(0).normal(size=550) + apart * genuine
    line = fit_calibration([(np.sort(scores[genuine]), np.sort(scores[~genuine]))])
    standard = (scores[:, None] - line.centre) / line.spread
    model = LogisticRegression(tol=1e-9).fit(standard, genuine, np.where(genuine, 10, 1))
    assert (line.slope, line.offset) == pytest.approx((model.coef_[0, 0], model.intercept_[0]), rel=0.01)


def test_calibration_finds_the_true_likelihood_ratios():
    genuine = np.arange(20_000) < 4000
    scores = np.random.default_rng(0).normal(size=20_000) + 2 * genuine
    true = 2 * scores - 2
    naive = (np.log2(1 + np.exp(-true[genuine])).mean() + np.log2(1 + np.exp(true[~genuine])).mean()) / 2
    scores[-1] = -1e300
    row = summary_of(TrialTable(genuine, {"a": 1e-6 * scores + 5})).rows[0]
    assert row.cllr == pytest.approx(naive, abs=0.002)
    assert row.cllr - 0.01 < row.min_cllr < row.cllr
    at_ten = [np.interp(1, row.tippett.log_ratios, share) for share in row.tippett[1:]]
    assert at_ten == pytest.approx([(true[kind] >= np.log(10)).mean() for kind in (genuine, ~genuine)], abs=0.02)


def test_too_few_people_to_split_is_said():
    summary = summary_of(simulated(2))
    assert (summary.rows[0].hter, summary.rows[0].cllr, summary.rows[0].tippett) == (None, None, None)
    assert any("too few people" in note for note in summary.notes)


def test_errors_come_worst_first_and_each_method_has_its_own_threshold():
    genuine = np.arange(8) < 4
    scores = {"a": np.array([1, 0, 9, 8, 6, 7, 2, 3.0]), "b": np.array([190, 100, 180, 170, 110, 120, 160, 130.0])}
    trials = TrialTable(genuine, scores)
    assert [rows.tolist() for rows in worst_trials(trials, "a", None, 6)] == [[1, 0], [5, 4]]
    assert [rows.tolist() for rows in worst_trials(trials, "a", None)] == [[1, 0, 3, 2], [5, 4, 7, 6]]
    changes = changed_errors(trials, summary_of(trials), "a", "b", None)
    assert [[rows.tolist() for rows in errors] for errors in changes] == [[[0], [5, 4]], [[], [6]]]


def test_accuracy_is_the_mean_over_folds_at_a_margin_of_zero():
    genuine, fold = np.tile([True, False], 4), np.repeat(range(4), 2)
    trials = TrialTable(genuine, {"lda@9": genuine - 0.5 + 10 * (fold == 3)}, fold=fold)
    (row,) = summarise(Evaluation(Study(), trials, {}, trained={"lda@9": Trained("lda", 9)})).rows
    wanted = {"method": "lda", "key": "lda@9", "accuracy": 0.875, "standard_error": 0.125, "training_people": 9}
    assert wanted.items() <= row.as_json().items()
