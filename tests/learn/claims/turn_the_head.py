import numpy as np
import pytest

from faceviz.engine.heads.render import render_head
from faceviz.figures.charts.chart import Line
from faceviz.learn.demos.parts.attempts import Conditions, attempt
from faceviz.learn.demos.parts.faces import compare_by_rules, rules_model
from faceviz.workflows.examples import rendered_subject


def traced(play, kind):
    curves = play.outcome.picture.parts[-1].parts[-1]
    line = next(layer for layer in curves.layers if isinstance(layer, Line) and layer.colour == kind)
    return {yaw: score for yaw, score in zip(line.x, line.y, strict=True) if not np.isnan(yaw)}


def two_heads_turn(play):
    before, between, after = play.numbers, play.move(yaw=20), play.move(yaw=60)
    assert before.genuine - after.genuine > 3 * abs(before.impostor - after.impostor)
    for kind in ("genuine", "impostor"):
        scores = [getattr(numbers, kind) for numbers in (before, between, after)]
        assert traced(play, kind) == dict(zip((0, 20, 60), scores, strict=True))
    # The lesson's small pictures must score as those of the size behind the reference scores do.
    scenes = (side.photo.scene for side in (play.outcome.pair.gallery, play.outcome.pair.probe))
    large = (rendered_subject(render_head(scene.person, scene.yaw, shot=scene.shot)) for scene in scenes)
    assert after.genuine == pytest.approx(compare_by_rules(*large).scores["wiam"].score, abs=0.04)


def which_patches_still_count(play):
    before, after = play.numbers, play.move(yaw=80)
    assert (before.pose, after.pose) == (15, 90)
    assert len(rules_model(True).worlds.by_pose) == 11
    assert after.genuine_delta < 0.6 * before.genuine_delta
    frontal = play.move(yaw=0)
    assert frontal.genuine_delta == frontal.impostor_delta == 1


def three_rules_race(play):
    assert play.numbers.am_gap == pytest.approx(play.numbers.wiam_gap)
    turned = play.move(yaw=65)
    assert turned.gm_gap < 0 < turned.wiam_gap
    profile = play.move(yaw=-90)
    assert max(profile.gm_gap, profile.am_gap, profile.wiam_gap) < 0


def one_pair_proves_nothing(play):
    frontal, turned, profile = play.numbers, play.move(yaw=45), play.move(yaw=90)
    for rate in ("gm_eer", "am_eer", "wiam_eer"):
        assert getattr(frontal, rate) < getattr(turned, rate) < getattr(profile, rate)
    assert 0 < 3 * (turned.gm_eer - turned.am_eer) < turned.am_eer - turned.wiam_eer


def homework_the_weights_at_work(play):
    right, left = play.move(yaw=60), play.move(yaw=-60)
    assert right.am_gap < 0 and right.wiam_gap > 0.05 > left.wiam_gap
    assert play.key == "yaw = 60°"


def homework_another_gallery(play):
    play.move(yaw=45)
    client = play.outcome.pair.gallery.photo.scene.person
    own, other = (attempt(enrolled, client, Conditions(45)).comparison for enrolled in (client, client + 1))
    assert np.array_equal(own.evidence.delta, other.evidence.delta)
    assert not np.allclose(own.evidence.posterior, other.evidence.posterior, atol=0.1)
    assert not np.allclose(own.shares("wiam"), other.shares("wiam"))
    assert play.key == "Both δ maps"
