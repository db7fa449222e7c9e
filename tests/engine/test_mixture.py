import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm
from sklearn.exceptions import NotFittedError
from sklearn.mixture import GaussianMixture
from sklearn.utils.estimator_checks import parametrize_with_checks

from faceviz import DiagonalGMM, InputError
from faceviz.engine.free_parts import fitting
from faceviz.engine.free_parts.mixture import Mixture


@pytest.fixture
def rows():
    """More than one block of rows, from overlapping clusters."""
    random = np.random.default_rng(0)
    centres, spreads = random.normal(0, 2, (4, 6)), random.uniform(0.5, 2, (4, 6))
    labels = random.integers(4, size=2500)
    return random.normal(centres[labels], spreads[labels])


def literal_joint(rows, weights, means, variances):
    return np.log(weights) + norm.logpdf(rows[:, None].astype(float), means, np.sqrt(variances)).sum(axis=2)


def literal_log_density(rows, model):
    return logsumexp(literal_joint(rows, model.weights_, model.means_, model.variances_), axis=1)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_em_follows_scikit_learn_from_the_same_start(rows):
    floor = fitting.variance_floor(rows, 1e-9)
    start = fitting.initial_mixture(rows, 4, floor, seed=0)
    steps = fitting.em_steps(start, rows, floor)
    ours, likelihood = [next(steps) for _ in range(10)][-1]
    theirs = GaussianMixture(
        4,
        covariance_type="diag",
        max_iter=10,
        tol=0,
        reg_covar=0,
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=1 / start.variances,
    ).fit(rows)
    np.testing.assert_allclose(ours.weights, theirs.weights_, rtol=1e-9)
    np.testing.assert_allclose(ours.means, theirs.means_, atol=1e-9)
    np.testing.assert_allclose(ours.variances, theirs.covariances_, rtol=1e-9)
    np.testing.assert_allclose(ours.log_density(rows), theirs.score_samples(rows), rtol=1e-9)
    np.testing.assert_allclose(ours.responsibilities(rows), theirs.predict_proba(rows), atol=1e-9)
    assert likelihood == pytest.approx(theirs.lower_bound_, rel=1e-9)


def test_fit_never_lowers_the_likelihood_and_ends_as_high_as_scikit_learn(rows):
    ours = DiagonalGMM(4, max_iter=100, tol=0, random_state=0).fit(rows)
    assert ours.n_iter_ == 100
    assert np.diff(ours.log_likelihoods_).min() > -1e-10
    assert ours.score(rows) > GaussianMixture(4, covariance_type="diag", random_state=0).fit(rows).score(rows) - 0.01


def test_fit_stops_at_the_tolerance(rows):
    model = DiagonalGMM(4, max_iter=500, tol=1e-3, random_state=0).fit(rows)
    assert model.converged_
    assert abs(np.diff(model.log_likelihoods_)[-1]) < 1e-3 <= np.diff(model.log_likelihoods_)[:-1].min()


def test_adaptation_is_the_literal_map_update_and_leaves_the_world_alone(rows):
    world = DiagonalGMM(4, random_state=0).fit(rows)
    before = world.means_.copy()
    client_rows = rows[:60] + 0.7
    weights, means, variances = world.weights_, world.means_, world.variances_
    for _ in range(3):
        joint = literal_joint(client_rows, weights, means, variances)
        gamma = np.exp(joint - logsumexp(joint, axis=1, keepdims=True))
        n = gamma.sum(axis=0)[:, None]
        alpha = n / (n + 16)
        weights = (alpha * n / 60).ravel() + (1 - alpha.ravel()) * world.weights_
        weights /= weights.sum()
        means = alpha * (gamma.T @ client_rows) / n + (1 - alpha) * world.means_
        squares = alpha * (gamma.T @ client_rows**2) / n + (1 - alpha) * (world.variances_ + world.means_**2)
        variances = squares - means**2
    client = world.adapt(client_rows)
    np.testing.assert_allclose(client.weights_, weights, rtol=1e-9)
    np.testing.assert_allclose(client.means_, means, atol=1e-9)
    np.testing.assert_allclose(client.variances_, variances, rtol=1e-9)
    np.testing.assert_array_equal(world.means_, before)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1e5), (1e-6, 0), (1e-15, 0), (1e12, 0)])
def test_offset_and_scale_cost_no_accuracy(rows, dtype, scale, offset):
    moved = (rows * scale + offset).astype(dtype)
    model = DiagonalGMM(4, random_state=0).fit(moved)
    np.testing.assert_allclose(model.score_samples(moved), literal_log_density(moved, model), atol=1e-3)


def test_a_narrow_far_component_is_not_left_to_single_precision():
    mixture = Mixture(np.array([0.5, 0.5]), np.array([[0.0], [1000.0]]), np.array([[1.0], [1e-2]]))
    near = np.array([[1000.125]], np.float32)
    assert mixture.log_density(near)[0] == pytest.approx(np.log(0.5) + norm.logpdf(0.125, 0, 0.1), abs=1e-5)


@pytest.mark.parametrize("flat", [np.zeros((50, 3)), np.full((50, 3), 0.1), np.repeat(np.eye(3), 20, axis=0)])
def test_constant_and_duplicate_rows_give_a_finite_model(flat):
    model = DiagonalGMM(8, random_state=0).fit(flat)
    assert model.variances_.min() > 0
    assert np.isfinite(model.adapt(flat + 1).score_samples(flat)).all()


def test_mistakes_are_named(rows):
    with pytest.raises(InputError, match="fewer components"):
        DiagonalGMM(32).fit(rows[:5])
    with pytest.raises(NotFittedError):
        DiagonalGMM().adapt(rows)


@parametrize_with_checks([DiagonalGMM(2)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_a_component_moves_half_way_when_its_count_is_the_relevance():
    assert fitting.trust_in(np.array([0.0, 16, 48]), 16).tolist() == [0, 0.5, 0.75]
