import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm
from sklearn.exceptions import NotFittedError
from sklearn.mixture import GaussianMixture
from sklearn.utils.estimator_checks import parametrize_with_checks

from faceviz import DiagonalGMM, InputError
from faceviz.engine.gmm import em
from faceviz.engine.gmm.fast_arithmetic import Expansion
from faceviz.engine.gmm.mixture import Mixture


@pytest.fixture
def rows():
    """More than one block of rows, from overlapping clusters."""
    random = np.random.default_rng(0)
    centres, spreads = random.normal(0, 2, (4, 6)), random.uniform(0.5, 2, (4, 6))
    labels = random.integers(4, size=4500)
    return random.normal(centres[labels], spreads[labels])


def literal_joint(rows, weights, means, variances):
    return np.log(weights) + norm.logpdf(rows[:, None].astype(float), means, np.sqrt(variances)).sum(axis=2)


def literal_log_density(rows, model):
    return logsumexp(literal_joint(rows, model.weights_, model.means_, model.variances_), axis=1)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_em_follows_scikit_learn_from_the_same_start(rows):
    floor = em.variance_floor(rows, 1e-9)
    start = em.initial_mixture(rows, 4, floor, seed=0)
    steps = em.em_steps(start, rows, floor)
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


@pytest.fixture(scope="module")
def many_rows():
    """Enough for single precision, and no whole number of tiles."""
    random = np.random.default_rng(0)
    return random.normal(0, 3, (3, 5))[random.integers(3, size=20_011)] + random.normal(size=(20_011, 5))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("scale", "offset"),
    [(1, 0), (1, 1e5), (1e-3, 1e3), (1e-9, 0), (1e-15, 0), (1e12, 0), (np.logspace(-6, 6, 5), 0.1)],
)
def test_a_large_fit_and_its_densities_match_double_precision(many_rows, dtype, scale, offset, monkeypatch):
    moved = (many_rows * scale + offset).astype(dtype)
    model = DiagonalGMM(3, max_iter=4, tol=0, random_state=0).fit(moved)
    np.testing.assert_allclose(model.score_samples(moved), literal_log_density(moved, model), atol=1e-4, rtol=0)
    monkeypatch.setattr(Expansion, "rounds_for", lambda *_: False)
    precise = DiagonalGMM(3, max_iter=4, tol=0, random_state=0).fit(moved)
    assert (np.abs(model.means_ - precise.means_) < 1e-4 * np.sqrt(precise.variances_)).all()
    np.testing.assert_allclose(model.variances_, precise.variances_, rtol=1e-4)


def test_an_offset_beyond_single_precision_changes_nothing(many_rows):
    plain, moved = (DiagonalGMM(3, random_state=0).fit(many_rows + offset) for offset in (0, 1e9))
    np.testing.assert_allclose(moved.score_samples(many_rows + 1e9), plain.score_samples(many_rows), atol=1e-4)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_far_outliers_keep_their_accuracy(many_rows, dtype):
    model, strays = DiagonalGMM(3, random_state=0).fit(many_rows), many_rows.copy()
    strays[::2000] += np.array([5, 10, 13, 20, 50, 200, 1e3, 1e5, 1e10, 1e25, 1e35])[:, None]
    strays = strays.astype(dtype)
    np.testing.assert_allclose(model.score_samples(strays), literal_log_density(strays, model), atol=1e-3, rtol=1e-13)
    np.testing.assert_allclose(model.predict_proba(strays).sum(axis=1), 1, atol=1e-6)


def test_a_fit_with_far_outliers_matches_double_precision(many_rows, monkeypatch):
    strays = np.vstack([many_rows, np.full((2, 5), [[300], [-1e4]])])
    model = DiagonalGMM(4, max_iter=5, tol=0, random_state=0).fit(strays)
    monkeypatch.setattr(Expansion, "rounds_for", lambda *_: False)
    precise = DiagonalGMM(4, max_iter=5, tol=0, random_state=0).fit(strays)
    np.testing.assert_allclose(model.score_samples(strays), precise.score_samples(strays), atol=1e-3, rtol=0)


def test_a_component_that_shrinks_to_a_spike_gets_its_true_variance():
    random = np.random.default_rng(0)
    rows = np.vstack([random.normal(size=(500, 1)), random.normal(25, 1e-3, (500, 1))]).astype(np.float32)
    start = Mixture(np.array([0.5, 0.5]), np.array([[0.0], [25.0]]), np.ones((2, 1)))
    fitted, _ = next(em.em_steps(start, rows, np.array([1e-12])))
    assert fitted.variances[1, 0] == pytest.approx(rows[500:].var(dtype=np.float64), rel=1e-5)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("value", "name"), [(np.nan, "NaN"), (np.inf, "infinity"), (-np.inf, "infinity")])
def test_a_row_that_is_no_number_is_refused(many_rows, value, name):
    model, spoilt = DiagonalGMM(3, max_iter=1, random_state=0).fit(many_rows), many_rows.copy()
    spoilt[100::1000, 2] = value
    with pytest.raises(ValueError, match=name):
        model.score_samples(spoilt)


def test_the_start_finds_every_one_of_many_distant_clusters():
    random = np.random.default_rng(0)
    centres = random.normal(0, 10, (20, 8))
    rows = centres[random.integers(20, size=4000)] + random.normal(size=(4000, 8))
    for seed in range(5):
        means = DiagonalGMM(20, max_iter=1, random_state=seed).fit(rows).means_
        assert np.linalg.norm(centres[:, None] - means, axis=2).min(axis=1).max() < 0.5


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
    assert em.adaptation_coefficients(np.array([0.0, 16, 48]), 16).tolist() == [0, 0.5, 0.75]


@pytest.mark.parametrize("count", [1, 384, 6144, 6145, 6528, 12_288, 12_700])
def test_every_row_counts_once_however_the_blocks_fall(count):
    random = np.random.default_rng(count)
    rows, mixture = random.normal(size=(count, 40)), Mixture(np.full(33, 1 / 33), *random.uniform(1, 2, (2, 33, 40)))
    shares, seen = mixture.responsibilities(rows), mixture.e_step(rows)
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_allclose(seen.counts, shares.sum(axis=0))
    np.testing.assert_allclose(seen.means, shares.T @ rows / seen.counts[:, None], atol=1e-9)
