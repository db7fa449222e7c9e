import numpy as np
import pytest
from scipy.stats import norm

from faceviz.figures.charts.chart import Dots
from faceviz.learn.demos.parts.distributions import fixed_trials


def stored():
    return fixed_trials("wiam", 40, "studio")


def one_line_two_errors(play):
    before, after = play.numbers, play.move(threshold=-0.85)
    assert after.false_accepts == (stored().impostor >= -0.85).sum() > before.false_accepts
    assert after.false_rejects == (stored().genuine < -0.85).sum() < before.false_rejects
    left, det = play.outcome.picture.parts
    _, genuine, impostor = left.parts[1].rows
    assert (genuine[1][0], impostor[2][0]) == (str(after.false_rejects), str(after.false_accepts))
    point = next(layer.places[0] for layer in det.layers if isinstance(layer, Dots))
    assert 100 * norm.cdf(point) == pytest.approx([after.far, after.frr])


def the_equal_error_rate(play):
    before, after = play.numbers, play.move(threshold=-0.815)
    assert before.far > 10 * before.frr
    assert [after.far, after.frr] == pytest.approx([after.eer] * 2, abs=1.5)
    assert after.false_accepts / after.false_rejects == pytest.approx(4, abs=0.5)


def errors_have_prices(play):
    even, dear = play.numbers, play.move(price=5)
    assert even.cost == pytest.approx(even.least_cost, abs=1)
    assert dear.best_threshold > even.best_threshold
    best = play.move(threshold=dear.best_threshold)
    assert best.cost == pytest.approx(dear.least_cost) == pytest.approx(5 * best.far + best.frr)
    assert best.cost < 0.75 * dear.cost


def a_threshold_does_not_travel(play):
    turned, frontal, profile = play.numbers, play.move(probe="frontal"), play.move(probe="profile")
    assert turned.far == pytest.approx(turned.frr, abs=2)
    assert frontal.eer < turned.eer < profile.eer
    assert frontal.far > 2 * turned.far
    assert profile.frr > 2 * turned.frr


def room_for_doubt(play):
    assert min(play.numbers.far, play.numbers.frr) > 5
    now = play.move(lower=-0.87, upper=-0.73)
    scores = np.append(stored().genuine, stored().impostor)
    assert max(now.far, now.frr) < 5
    assert 40 < now.undecided == pytest.approx(100 * np.mean((scores >= -0.87) & (scores < -0.73)))


def homework_a_strict_door(play):
    now = play.move(threshold=float(play.key.split("=")[1].replace("−", "-")))
    assert now.far < 2 and now.frr < 10
    assert play.move(threshold=-0.62).far > 2


def homework_the_price_of_balance(play):
    assert float(play.key) == pytest.approx(5 * play.numbers.far + play.numbers.frr, abs=0.05)
    assert play.move(threshold=-0.7).cost > 70
