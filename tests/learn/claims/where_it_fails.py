import numpy as np
import pytest

from faceviz.learn.demos.parts.distributions import fixed_trials
from faceviz.learn.demos.parts.faces import compare_by_rules


def when_wiam_is_worse(play):
    am, wiam, gm = play.numbers, play.move(rule="wiam"), play.move(rule="gm")
    assert (am.decision, wiam.decision, gm.decision) == ("accepted", "rejected", "accepted")
    assert wiam.outscored_by > 2 * am.outscored_by
    assert 0 < wiam.broken < wiam.mended
    evidence = compare_by_rules(play.outcome.pair.gallery, play.outcome.pair.probe).evidence
    assert evidence.delta[evidence.posterior > 0.5].mean() < evidence.delta.mean()


def harsh_light_and_blur(play):
    assert play.numbers.genuine_decision == "accepted"
    for spoilt in ({"light": 100}, {"light": 0, "blur": 3}):
        now = play.move(**spoilt)
        assert now.genuine_decision == now.impostor_decision == "rejected"
    assert (compare_by_rules(play.outcome.pair.gallery, play.outcome.pair.probe).evidence.delta == 1).all()


def a_shared_flaw_looks_like_a_match(play):
    clean = play.numbers
    assert clean.impostor_decision == "rejected"
    for spoilt in ({"light": 100}, {"light": 0, "blur": 3}):
        now = play.move(**spoilt)
        assert now.impostor_decision == "accepted"
        assert now.impostor > clean.genuine


def out_of_the_studio(play):
    strict, lax = play.numbers, play.move(position=42)
    everyday = fixed_trials("wiam", 0, "everyday")
    assert strict.everyday_frr == pytest.approx(100 * np.mean(everyday.genuine < strict.threshold))
    assert max(strict.studio_far, strict.studio_frr) < 5 < 70 < strict.everyday_frr
    assert lax.everyday_far == pytest.approx(lax.everyday_frr, abs=3)
    assert lax.studio_far > 50
    joint = play.move(method="joint_bayes")
    assert joint.studio_eer < joint.everyday_eer < lax.everyday_eer / 3


def a_match_is_not_evidence(play):
    few, many = play.move(people=10), play.move(people=100_000)
    assert few.chance > 85 and many.chance < 0.1
    assert many.false_matches == pytest.approx(99_999 * many.far / 100)
    prior, hit, far = 1 / 100_000, many.hit_rate / 100, many.far / 100
    assert many.chance == pytest.approx(100 * prior * hit / (prior * hit + (1 - prior) * far))
    assert len(play.outcome.picture.parts[0].layers[0].places) == round(many.false_matches)
    strict = play.move(limit=0.2)
    assert strict.hit_rate < many.hit_rate and strict.chance < 1


def homework_a_town(play):
    now = play.numbers
    assert float(play.key.rstrip("%")) == pytest.approx(100 * now.hit_rate / (now.hit_rate + 4999 * now.far), abs=0.05)
    assert play.move(limit=2).hit_rate > now.hit_rate


def homework_one_line_for_both(play):
    assert play.move(position=48).studio_far > 5
    assert play.move(position=50).everyday_frr > 30
    between = play.move(position=49)
    assert between.studio_far < 5 and between.everyday_frr < 30
    assert play.key in ("position = 49%", "position = 49.5%")
