import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm

from faceviz.engine.evaluation.metrics import equal_error
from faceviz.learn.demos.parts.attempts import Conditions, attempt
from faceviz.workflows.checks.delta import half_scores


def two_poses_three_pieces(play):
    assert play.numbers.shared == pytest.approx(2 * norm.cdf(-1), abs=1e-4)
    assert play.move(mean_j=3).shared == pytest.approx(2 * norm.cdf(-2), abs=1e-4)
    assert play.move(mean_j=0, spread_j=3).only_i == pytest.approx(1 - play.numbers.shared)
    assert play.numbers.only_j == pytest.approx(play.numbers.only_i)


def from_overlap_to_a_weight(play):
    now = play.move(patch=2)
    assert (now.density_i, now.density_j) == pytest.approx((norm.pdf(3), norm.pdf(1)))
    assert now.delta == pytest.approx(np.exp(-4))
    assert play.move(patch=-3).delta == 1


def three_kinds_of_patch(play):
    turned, frontal, profile = play.numbers, play.move(yaw=0), play.move(yaw=90)
    assert max(frontal.only_gallery, frontal.only_probe) == 0
    assert 20 < turned.only_probe < profile.only_probe < 100
    # A profile hides the far half of the face, at the least.
    assert turned.only_gallery < 50 < profile.only_gallery


def the_weight_is_only_a_guess(play):
    found = [play.numbers.correlation, *(play.move(head=head).correlation for head in (2, 3, 4))]
    assert 0.2 < np.mean(found) < 0.5
    assert max(found) < 0.7
    assert abs(play.move(head=1, yaw=90).correlation) < 0.15

    pairs = [attempt(head, head, Conditions(40)).comparison for head in range(16)]
    clients = [pair.client for pair in pairs]
    scores = np.array([half_scores(pair.model.worlds, clients, pair.probe.patches) for pair in pairs])
    genuine = np.eye(len(pairs), dtype=bool)
    higher, lower, _ = (equal_error(half[genuine], half[~genuine]).rate for half in scores.T)
    assert higher < lower


def homework_weigh_a_patch(play):
    assert play.move(patch=1).delta == pytest.approx(np.exp(-2))
    assert play.key == f"{norm.pdf(1, -1) / norm.pdf(1, 2):.2f}"


def homework_overlap_from_afar(play):
    area, _ = quad(lambda o: min(norm.pdf(o, -2), norm.pdf(o, 1, 2.6)), -10, 6)
    assert play.move(spread_j=2.4).shared < 1 / 3 < play.move(spread_j=2.6).shared == pytest.approx(area, abs=1e-4)
    assert play.key == "spread_j = 2.6"
