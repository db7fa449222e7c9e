import numpy as np
import pytest


def eight_patches_vote(play):
    opening, now = play.numbers, play.move(p4=0.7, p6=0.75)
    assert round(opening.gm, 2) < round(opening.am, 2)
    assert (now.gm_score, now.am_score) == pytest.approx(np.log([now.gm, now.am]))
    votes = np.array([play.values[f"p{patch}"] for patch in range(1, 9)])
    assert now.gm == pytest.approx(votes.prod() ** (1 / 8))
    assert now.am == pytest.approx(votes.mean())
    assert now.am - 0.01 < now.gm < now.am


def one_veto_is_enough(play):
    before, after = play.numbers, play.move(p8=1e-6)
    assert after.gm < 0.25 * before.gm
    assert 0 < before.am - after.am <= 1 / 8
    assert 80 < after.last_share == pytest.approx(100 * np.log(1e-6) / 8 / after.gm_score)


def weigh_the_votes(play):
    before, after = play.numbers, play.move(delta=0)
    assert before.wiam == pytest.approx(before.am)
    assert after.am == before.am
    assert after.wiam == pytest.approx(np.mean([play.values[f"p{patch}"] for patch in range(1, 8)]))


def homework_rescue_the_client(play):
    assert play.move(delta=0.2).wiam < 0.745 < play.move(delta=0.15).wiam
    assert play.key == "delta = 0.15"


def homework_the_price_of_a_veto(play):
    before = play.numbers
    assert play.move(p8=0.01).gm == pytest.approx(before.gm / 80 ** (1 / 8))
    assert play.key == "0.44"
