import numpy as np
import pytest

from faceviz.figures.charts.chart import Line


def _likelihood_curves(play):
    return [layer.y for layer in play.outcome.picture.parts[2].layers if isinstance(layer, Line)]


def why_not_just_measure_them(play):
    for now, photos in ((play.numbers, 2), (play.move(photos=4), 4), (play.move(photos=30), 30)):
        assert now.identity_size == pytest.approx(now.true_identity_size + now.true_variation_size / photos, rel=0.06)
        assert now.variation_size == pytest.approx(now.true_variation_size, rel=0.06)


def guess_the_identity(play):
    between, within = np.array([[2.89, 0.75], [0.75, 0.89]]), np.array([[0.85, -0.9], [-0.9, 2.74]])
    along_variation, along_identity = play.numbers, play.move(mean_x=3, mean_y=1.5)
    assert along_variation.pull > 2 * along_identity.pull
    now, mean = play.move(photos=8), np.array([3, 1.5])
    gain = between @ np.linalg.inv(between + within / 8)
    assert now.pull == pytest.approx(np.linalg.norm(mean - gain @ mean))
    assert now.doubt == pytest.approx(np.trace(between - gain @ between))
    assert now.pull < along_identity.pull
    assert now.doubt < along_identity.doubt


def step_through_em(play):
    before, after = play.numbers, play.move(iteration=20)
    (curve,) = _likelihood_curves(play)
    assert (np.diff(curve) > 0).all()
    assert after.log_likelihood > before.log_likelihood + 0.3
    assert after.exact_eer < before.exact_eer - 5
    assert 0.01 < abs(after.identity_size / after.true_identity_size - 1) < 0.1


def any_start_will_do(play):
    assert play.numbers.start_spread > 0.3
    assert play.move(iteration=20).start_spread < 0.001
    assert [(np.diff(curve) > 0).all() for curve in _likelihood_curves(play)] == [True] * 4
    assert play.numbers.identity_size == pytest.approx(play.move(start="scatter").identity_size, rel=0.03)


def the_paper_s_update(play):
    before, after = play.numbers, play.move(iteration=20)
    exact, papers = _likelihood_curves(play)
    assert after.weak_ratio < 0.001 < after.true_weak_ratio < before.weak_ratio
    assert papers[-1] < papers.max() < exact[-1]
    assert abs(after.paper_eer - after.exact_eer) < 1
    assert play.move(photos=30).weak_ratio == pytest.approx(after.true_weak_ratio, rel=0.2)
    assert play.move(singles=70).weak_ratio < 0.01


def homework_the_excess(play):
    now = play.numbers
    assert float(play.key) == pytest.approx(now.true_identity_size + now.true_variation_size / 4, abs=0.15)
    assert play.move(photos=4).identity_size == pytest.approx(float(play.key), abs=0.05)
    assert now.identity_size > float(play.key) + 0.5


def homework_enough_photos(play):
    assert play.move(photos=12).weak_ratio < 0.05 < play.move(photos=16).weak_ratio < 0.13
    assert play.move(photos=20).weak_ratio > 0.13
    assert 12 < 3 / play.numbers.true_weak_ratio < 16
    assert play.key == "photos = 16"
