import numpy as np
import pytest
from scipy.stats import norm

from faceviz.learn.demo import Setting
from faceviz.learn.demos.parts.faces import example_pair
from faceviz.learn.registry import all_demos


def _points(seed):
    return example_pair(Setting(seed))[1].gallery.features[:, [0, 2]]


def _others():
    return np.vstack([_points(seed) for seed in (1, 2, 3)])


def a_face_is_a_cloud(play):
    eye, cheek = play.numbers, play.move(x=28, y=60)
    assert (cheek.brightness, cheek.slope) == pytest.approx(_points(0)[13 * 21 + 5])
    assert cheek.brightness > eye.brightness
    assert (np.abs(_points(0).mean(axis=0) - _others().mean(axis=0)) < 0.3 * _others().std(axis=0)).all()


def em_learns_the_world(play):
    fits = [play.numbers.log_likelihood, *(play.move(iteration=step).log_likelihood for step in (1, 2, 3, 10, 30))]
    assert (np.diff(fits) > 0).all()
    back = play.move(iteration=2)
    assert (back.log_likelihood, back.gain) == pytest.approx((fits[2], fits[2] - fits[1]))
    assert abs(play.move(iteration=30, start=2).log_likelihood - fits[-1]) > 1e-3
    rows = _others()
    one_gaussian = norm.logpdf(rows, rows.mean(axis=0), rows.std(axis=0)).sum(axis=1).mean()
    assert play.move(components=1).log_likelihood == pytest.approx(one_gaussian)


def map_makes_a_client(play):
    assert (play.numbers.shift, play.numbers.log_odds) == (0, 0)
    first, last = play.move(passes=1), play.move(passes=6)
    assert 0 < first.log_odds < last.log_odds
    assert abs(last.shift - first.shift) < 0.3 * first.shift
    assert play.move(passes=0).shift == 0


def the_adaptation_coefficient(play):
    usual, low, high = play.numbers, play.move(relevance=1), play.move(relevance=1024)
    for now, relevance in ((usual, 16), (low, 1), (high, 1024)):
        assert now.trust == pytest.approx(usual.count / (usual.count + relevance))
    assert low.log_odds > usual.log_odds > high.log_odds
    assert high.shift < 0.05 * low.shift


def every_patch_gets_a_vote(play):
    votes = [play.move(brightness=across, slope=up) for across, up in ((-12, 10), (24, 0), (8, 0), (0, -18))]
    for now in votes:
        assert now.posterior == pytest.approx(now.ratio / (now.ratio + 1))
    assert min(now.posterior for now in votes) < 0.5 < max(now.posterior for now in votes)


def homework_more_evidence(play):
    fourfold = 4 * play.numbers.count
    assert play.move(relevance=64).trust == pytest.approx(fourfold / (fourfold + 256))
    assert play.key == f"{fourfold / (fourfold + 256):.2f}"


def homework_a_stubborn_world(play):
    assert abs(play.move(brightness=24).posterior - 0.5) > 0.02
    stubborn = all_demos()["patch-vote"].run(Setting(), **{**play.values, "relevance": 1e9})
    assert stubborn.numbers["posterior"] == pytest.approx(0.5)
    assert play.key.startswith("log ½")
