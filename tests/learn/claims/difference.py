import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm


def _check_scores(play):
    x1, x2, ratio = (play.values[name] for name in ("x1", "x2", "ratio"))
    same, different = ([[ratio + 1, shared], [shared, ratio + 1]] for shared in (ratio, 0))
    joint = multivariate_normal.logpdf((x1, x2), cov=same) - multivariate_normal.logpdf((x1, x2), cov=different)
    difference = norm.logpdf(x1 - x2, scale=2**0.5) - norm.logpdf(x1 - x2, scale=(2 + 2 * ratio) ** 0.5)
    assert play.numbers.joint == pytest.approx(joint)
    assert play.numbers.difference == pytest.approx(difference, abs=1e-3)


def two_classes_one_shadow(play):
    assert play.numbers.plane_eer == play.numbers.difference_eer == 0
    now = play.move(orange_x=0.8, orange_y=2.8)
    assert now.plane_eer < 1
    assert now.difference_eer > 44


def a_pair_is_a_point(play):
    before, after = play.numbers, play.move(x1=5, x2=3)
    assert (after.gap, after.difference) == pytest.approx((before.gap, before.difference))
    assert after.joint > before.joint + 1
    _check_scores(play)


def same_gap_other_verdict(play):
    _check_scores(play)
    before, after = play.numbers, play.move(x1=4, x2=2.4)
    assert after.difference == pytest.approx(before.difference)
    assert before.joint < 0 < 1 < after.joint
    _check_scores(play)


def what_it_costs(play):
    rates = [play.numbers, play.move(dimensions=4), play.move(dimensions=16), play.move(ratio=2), play.move(ratio=0.5)]
    assert all(0.5 < now.difference_eer - now.joint_eer < 5 for now in rates)
    assert rates[0].joint_eer > rates[1].joint_eer > rates[2].joint_eer > rates[3].joint_eer


def homework_start_a_quarrel(play):
    assert play.move(x2=2.2).difference > 0
    now = play.move(x2=2.1)
    assert now.difference < 0 < now.joint
    _check_scores(play)
    assert play.key == "x2 = 2.1"


def homework_the_ceiling(play):
    assert play.numbers.difference < play.move(x1=0).difference == pytest.approx(np.log(3) / 2, abs=1e-3)
    assert float(play.key) == pytest.approx(np.log(11) / 2, abs=0.005)
