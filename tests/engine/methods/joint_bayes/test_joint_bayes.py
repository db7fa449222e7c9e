import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal
from sklearn.base import clone

from faceviz import InputError, JointBayesian
from faceviz.engine.methods.joint_bayes.baselines import BASELINES
from faceviz.engine.methods.joint_bayes.em import STARTS, EmRecipe, fit_joint_model
from faceviz.engine.methods.joint_bayes.model import diagonalise
from faceviz.engine.methods.joint_bayes.scatter import Scatter

seeds = st.integers(0, 10**6)


def sample(seed=0, people=40, dimensions=4, most=5):
    """Rows, labels and the true covariances. People have from 1 to `most` photos."""
    random = np.random.default_rng(seed)
    identity, variation = (np.eye(dimensions) + random.normal(0, 0.3, (dimensions, dimensions)) for _ in range(2))
    labels = random.permutation(np.repeat(np.arange(people), random.integers(1, most + 1, people)))
    rows = (random.normal(size=(people, dimensions)) @ identity)[labels]
    rows += random.normal(size=rows.shape) @ variation + 3
    return rows, labels, identity.T @ identity, variation.T @ variation


def joint_covariance(model, count):
    return np.kron(np.ones((count, count)), model.between_) + np.kron(np.eye(count), model.within_)


def one_person(model, rows):
    """The literal log density of rows stacked into one vector."""
    return multivariate_normal.logpdf((rows - model.mean_).ravel(), cov=joint_covariance(model, len(rows)))


def literal_ratio(model, first, second):
    return one_person(model, np.vstack([first, second])) - one_person(model, first) - one_person(model, second)


@given(seed=seeds, shrinkage=st.sampled_from([0, 0.3]))
def test_scores_are_the_literal_gaussians_and_symmetric(seed, shrinkage):
    rows, labels, *_ = sample(seed)
    model = JointBayesian(shrinkage=shrinkage).fit(rows, labels)
    a, b = rows[:3], rows[3:6]
    literal = [[literal_ratio(model, x[None], y[None]) for y in b] for x in a]
    np.testing.assert_allclose(model.score_matrix(a, b), literal, atol=1e-8, rtol=0)
    np.testing.assert_allclose(model.score_pairs(a, b), np.diag(literal), atol=1e-8, rtol=0)
    np.testing.assert_array_equal(model.score_pairs(a, b), model.score_pairs(b, a))
    assert model.score_sets(a, b[:2]) == pytest.approx(literal_ratio(model, a, b[:2]), abs=1e-8)
    assert model.score_sets(a[0], b[0]) == pytest.approx(literal[0][0], abs=1e-8)


@given(seed=seeds, em=st.sampled_from(["exact", "paper"]))
def test_a_full_rank_map_does_not_change_the_scores(seed, em):
    rows, labels, *_ = sample(seed)
    mixing = np.linalg.qr(np.random.default_rng(seed).normal(size=(4, 4)))[0] + 0.4 * np.eye(4)
    mapped = rows @ mixing * [1e-8, 1, 1e3, 1e8]
    plain, moved = (JointBayesian(em=em, tol=0).fit(x, labels).score_pairs(x[:9], x[9:18]) for x in (rows, mapped))
    np.testing.assert_allclose(moved, plain, atol=1e-7)


@given(seed=seeds, init=st.sampled_from(list(STARTS)))
def test_exact_em_never_lowers_the_likelihood(seed, init):
    rows, labels, *_ = sample(seed)
    model = JointBayesian(max_iter=15, tol=0, init=init, random_state=seed).fit(rows, labels)
    assert model.n_iter_ == 15
    assert np.diff(model.log_likelihoods_).min() > -1e-10


def test_the_doubt_about_an_identity_is_its_posterior_covariance():
    fit = fit_joint_model(Scatter.of(*sample()[:2]), EmRecipe(), seed=0)
    posterior = np.linalg.inv(np.linalg.inv(fit.between) + 3 * np.linalg.inv(fit.within))
    directions = fit.model.directions
    np.testing.assert_allclose(
        directions.T @ posterior @ directions, np.diag(fit.model.identity_variance(3)), atol=1e-10
    )


def test_the_reported_likelihood_is_the_literal_one():
    rows, labels, *_ = sample()
    model = JointBayesian().fit(rows, labels)
    literal = sum(one_person(model, rows[labels == person]) for person in set(labels)) / len(rows)
    assert model.log_likelihoods_[-1] == pytest.approx(literal, abs=1e-10)


def test_many_people_who_do_not_vary_every_way_keep_the_literal_likelihood():
    rows, labels, *_ = sample(people=60, most=2)
    rows[np.bincount(labels)[labels] == 1] = 3.0
    model = JointBayesian(max_iter=3, tol=0).fit(rows, labels)
    literal = sum(one_person(model, rows[labels == person]) for person in range(60))
    assert model.log_likelihoods_[-1] == pytest.approx(literal / len(rows), abs=1e-10)


def test_a_matrix_of_several_blocks_holds_each_pairs_score_whatever_the_offset():
    rows, labels, *_ = sample(people=500)
    model, (first, second) = JointBayesian().fit(rows, labels), np.random.default_rng(0).integers(700, size=(2, 300))
    expected = model.score_pairs(rows[first], rows[700 + second])
    for offset in (0, 1e7):
        matrix = JointBayesian().fit(rows + offset, labels).score_matrix(rows[:700] + offset, rows[700:] + offset)
        np.testing.assert_allclose(matrix[first, second], expected, atol=1e-6)


def test_the_papers_step_is_its_equation_8():
    rows, labels, *_ = sample()
    start, stepped = (JointBayesian(em="paper", max_iter=count).fit(rows, labels) for count in (0, 1))
    identities, variations = [], []
    for person in set(labels):
        own = rows[labels == person] - start.mean_
        solved = np.linalg.solve(joint_covariance(start, len(own)), own.ravel()).reshape(own.shape)
        identities.append(start.between_ @ solved.sum(axis=0))
        variations.extend(solved @ start.within_)
    for learned, parts in ((stepped.between_, identities), (stepped.within_, variations)):
        np.testing.assert_allclose(learned, np.transpose(parts) @ parts / len(parts), atol=1e-10)


@pytest.mark.parametrize("init", STARTS)
def test_known_covariances_are_recovered_from_any_start(init):
    rows, labels, between, within = sample(people=20_000, most=3)
    model = JointBayesian(max_iter=200, tol=1e-8, init=init, random_state=0).fit(rows, labels.astype(str))
    assert model.converged_
    np.testing.assert_allclose(model.between_, between, atol=0.08)
    np.testing.assert_allclose(model.within_, within, atol=0.05)


def test_table_twos_variants_are_the_papers_matrices():
    rows, labels, *_ = sample()
    fit = fit_joint_model(Scatter.of(rows, labels), EmRecipe(), seed=0)
    total = fit.between + fit.within
    inverse = np.linalg.inv(np.block([[total, fit.between], [fit.between, total]]))
    a, g, zero = np.linalg.inv(total) - inverse[:4, :4], inverse[:4, 4:], np.zeros((4, 4))
    x, y = rows[:2] - fit.model.mean
    expected = {"both": (a, g), "a_to_0": (zero, g), "g_to_0": (a, zero), "a_to_g": (g, g), "g_to_a": (a, a)}
    for key, form in fit.model.form.variants().items():
        own, cross = expected[key]
        equation_4 = x @ own @ x + y @ own @ y - 2 * x @ cross @ y
        assert 2 * (form.score_pairs(rows[:1], rows[1:2])[0] - form.constant.sum()) == pytest.approx(equation_4)


def test_constant_and_duplicate_columns_change_nothing():
    rows, labels, *_ = sample()
    padded = np.column_stack([rows, np.full(len(rows), 0.1), rows[:, 0]])
    plain, odd = (JointBayesian(tol=0).fit(x, labels).score_pairs(x[:9], x[9:18]) for x in (rows, padded))
    np.testing.assert_allclose(odd, plain, atol=1e-8)


@pytest.mark.parametrize("em", ["exact", "paper"])
@pytest.mark.parametrize("duplicates", [False, True])
def test_singular_scatter_gives_a_finite_model_and_a_warning(em, duplicates):
    rows, labels, *_ = sample(people=8, dimensions=60)
    rows = rows[labels, :3] if duplicates else rows
    with pytest.warns(UserWarning, match="PCA"):
        model = JointBayesian(em=em, tol=0).fit(rows, labels)
    assert np.isfinite(model.score_matrix(rows, rows + 1)).all()
    assert em == "paper" or np.diff(model.log_likelihoods_).min() > -1e-6


def test_mistakes_are_named():
    rows, labels, *_ = sample()
    for data, message in (
        ((rows, np.arange(len(rows))), "Nobody is photographed twice"),
        ((rows, 0 * labels), "at least two people"),
        ((0 * rows, labels), "All rows are the same"),
    ):
        with pytest.raises(InputError, match=message):
            JointBayesian().fit(*data)
    with pytest.raises(InputError, match="exact, paper"):
        clone(JointBayesian(em="fast")).fit(rows, labels)
    with pytest.raises(InputError, match="score_matrix"):
        JointBayesian().fit(rows, labels).score_pairs(rows[:2], rows[:3])


@pytest.mark.parametrize("baseline", BASELINES.values(), ids=BASELINES)
def test_every_baseline_is_symmetric_and_tells_new_people_apart(baseline):
    rows, labels, *_ = sample(people=500, dimensions=12)
    rows -= rows.mean(axis=0)
    score = baseline.fit(rows[labels < 400], labels[labels < 400]).score_pairs
    new, people = rows[labels >= 400], labels[labels >= 400]
    first, second = np.triu_indices(len(new), 1)
    same = people[first] == people[second]
    first, second, same = (values[same | (first % 20 == 0)] for values in (first, second, same))
    scores = score(new[first], new[second])
    np.testing.assert_allclose(score(new[second], new[first]), scores, atol=1e-9)
    assert (scores[same, None] > scores[~same]).mean() > 0.8


@pytest.mark.parametrize("baseline", BASELINES.values(), ids=BASELINES)
def test_every_baseline_copes_with_more_dimensions_than_samples(baseline):
    rows, labels, *_ = sample(people=8, dimensions=40)
    assert np.isfinite(baseline.fit(rows, labels).score_pairs(rows, rows[::-1])).all()


def test_the_reference_based_score_never_holds_all_pairs_by_all_people():
    rows, labels, *_ = sample(people=2000)
    score = BASELINES["reference_based"].fit(rows, labels).score_pairs
    tracemalloc.start()
    scores = score(rows[:2000], rows[2000:4000])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 2000 * 8 / 2
    np.testing.assert_allclose(scores[::99], score(rows[:2000:99], rows[2000:4000:99]), atol=1e-10)


def test_the_reference_based_score_approaches_joint_bayesians():
    rows, labels, *_ = sample(people=3000, dimensions=2, most=60)
    a, b = (3 + np.random.default_rng(seed).normal(0, 0.8, (20, 2)) for seed in (1, 2))
    exact = JointBayesian().fit(rows, labels).score_pairs(a, b)
    np.testing.assert_allclose(BASELINES["reference_based"].fit(rows, labels).score_pairs(a, b), exact, atol=0.15)


@pytest.mark.parametrize("dimensions", [47, 48, 131])
def test_the_directions_diagonalise_both_covariances_at_any_size(dimensions):
    between, within = (rows.T @ rows for rows in np.random.default_rng(0).normal(size=(2, 400, dimensions)))
    ratios, directions = diagonalise(between, within)
    np.testing.assert_allclose(directions.T @ within @ directions, np.eye(dimensions), atol=1e-10)
    np.testing.assert_allclose(directions.T @ between @ directions, np.diag(ratios), atol=1e-10)


def test_columns_in_wildly_different_units_keep_their_likelihood_and_can_be_shrunk():
    rows, labels, *_ = sample()
    units = np.array([1e-8, 1, 1e8, 1e-3])
    plain, scaled = (JointBayesian(tol=0).fit(each, labels) for each in (rows, rows * units))
    np.testing.assert_allclose(scaled.log_likelihoods_, plain.log_likelihoods_ - np.log(units).sum(), rtol=1e-9)
    shrunk = JointBayesian(tol=0, shrinkage=0.2).fit(rows * units, labels)
    expected = 0.8 * scaled.within_ + 0.2 * scaled.within_.diagonal().mean() * np.eye(4)
    np.testing.assert_allclose(shrunk.within_, expected, rtol=0, atol=1e-9 * expected.max())
