import numpy as np
import pytest

from faceviz.learn.demos.parts.distributions import fixed_trials
from tests.pairs import compare_subjects

TRIALS = fixed_trials("joint_bayes", 0, "everyday")


def gallery_and_probe(play):
    frontal, turned = play.numbers.score, play.move(turn=45).score
    pair = play.outcome.pair
    assert turned == pytest.approx(compare_subjects(pair.gallery, pair.probe).scores["joint_bayes"].score, abs=1e-4)
    assert frontal > turned > play.move(probe="impostor").score
    assert play.move(turn=0).score < frontal


def genuine_and_impostor(play):
    few, many = play.move(pairs=5), play.move(pairs=450)
    assert few.lowest_genuine > few.highest_impostor
    assert many.lowest_genuine < many.highest_impostor
    assert [sum(bars.high) for bars in play.outcome.picture.layers] == [450, 450]


def draw_the_line(play):
    lax, strict = play.numbers, play.move(threshold=4)
    assert (lax.false_accepts, lax.false_rejects) == ((TRIALS.impostor >= 1).sum(), (TRIALS.genuine < 1).sum())
    assert strict.false_accepts < lax.false_accepts and strict.false_rejects > lax.false_rejects
    assert TRIALS.genuine.min() < TRIALS.impostor.max()


def two_rates_meet(play):
    strict, crossing = play.numbers, play.move(threshold=0.4)
    assert strict.far == pytest.approx(100 * np.mean(TRIALS.impostor >= 3))
    assert strict.frr == pytest.approx(100 * np.mean(TRIALS.genuine < 3))
    assert (crossing.far, crossing.frr) == pytest.approx((strict.eer, strict.eer), abs=0.3)


def every_threshold_at_once(play):
    def dot():
        return play.outcome.picture.parts[1].layers[-1].places[0]

    assert dot()[1] > dot()[0] + 1
    play.move(threshold=0.4)
    assert dot()[0] == pytest.approx(dot()[1], abs=0.03)


def homework_lock_a_phone(play):
    assert play.move(threshold=2.3).far >= 0.95
    now = play.move(threshold=2.4)
    assert now.far < 1 and now.frr < 25
    assert play.key == "threshold = 2.4"


def homework_from_counts_to_a_rate(play):
    _, (rejected, _), (accepted, _) = play.outcome.picture.parts[1].rows[1]
    assert play.key == f"{int(rejected) / (int(rejected) + int(accepted)):.1%}"
    at_two = play.numbers.frr
    assert play.move(threshold=3).frr > at_two + 0.2
