import numpy as np
import pytest
from scipy.stats import norm

from faceviz.engine.gmm.em import AdaptationRecipe, adapt
from faceviz.engine.methods.descriptors.dense_sift import dense_sift, grid_shape, places
from faceviz.engine.methods.descriptors.fisher_vectors import as_vector, pulls_on
from faceviz.figures.charts.chart import Line
from faceviz.learn.demo import Setting
from faceviz.learn.demos.parts.attempts import joint_attempt
from faceviz.learn.demos.parts.distributions import stored_reference
from faceviz.learn.demos.parts.patch_plane import client_rows, plane_for, world_of
from tests.pairs import compare_subjects


def _by_hand(rows):
    """γ (n, K) and z (n, K, 2) under the plane's world."""
    world = world_of(plane_for(Setting())[0])
    z = (np.asarray(rows)[:, None] - world.means) / np.sqrt(world.variances)
    joint = world.weights * (norm.pdf(z) / np.sqrt(world.variances)).prod(axis=2)
    return joint / joint.sum(axis=1, keepdims=True), z


def a_patch_pulls_on_the_world(play):
    now = play.move(brightness=-15, slope=-12)
    (shares,), (z,) = _by_hand([(-15, -12)])
    assert (now.responsibility, now.distance) == pytest.approx((shares.max(), np.linalg.norm(z[shares.argmax()])))
    assert now.pull == pytest.approx(now.responsibility * now.distance)
    assert shares[np.linalg.norm(z, axis=1).argmax()] < 0.001


def add_up_the_pulls(play):
    assert play.numbers.entries == play.move(across=-6, patches=64).entries == 16
    plane = plane_for(Setting())[0]
    world, rows = world_of(plane), client_rows(plane, 64) + np.array([-6, 5])
    shares, z = _by_hand(rows)
    sums = np.stack([np.einsum("nk,nkd->kd", shares, each) for each in (z, (z**2 - 1) / np.sqrt(2))], axis=1)
    sums = (sums / np.sqrt(world.weights)[:, None, None]).ravel()
    roots, (cloud, vector) = np.sign(sums) * np.sqrt(np.abs(sums)), play.outcome.picture.parts
    assert vector.layers[0].right == pytest.approx(roots / np.linalg.norm(roots), abs=1e-5)

    moves = adapt(world, rows, AdaptationRecipe(passes=1)).means - world.means
    arrows = [layer for layer in cloud.layers if isinstance(layer, Line) and layer.arrow]
    assert len(arrows) > 1
    for arrow in arrows:
        move = moves[list(world.means[:, 0]).index(arrow.x[0])]
        assert np.arctan2(np.diff(arrow.y), np.diff(arrow.x)) == pytest.approx(np.arctan2(move[1], move[0]))


def _yellow(play):
    """The x and y (n, 2) of the probe's patches that share over half of the chosen one's components."""
    return 4 * np.argwhere(play.outcome.picture.parts[1].patch_map.levels.reshape(32, 32) > 0.5)[:, ::-1] + 2


def patches_that_know_their_place(play):
    for probe in ("impostor", "genuine"):
        play.move(probe=probe)
        x, y = _yellow(play).T
        assert x.min() < 64 < x.max()
        assert np.abs(y - play.values["y"]).max() <= 12


def joint_bayesian_reads_the_vector(play):
    frontal, turned, profile = play.numbers, play.move(yaw=30), play.move(yaw=90)
    assert frontal.impostor_cosine > turned.genuine_cosine
    assert min(now.genuine for now in (frontal, turned, profile)) > max(frontal.impostor, profile.impostor)
    pair = play.outcome.pair
    assert profile.genuine == pytest.approx(compare_subjects(pair.gallery, pair.probe).scores["fisher"].score, abs=1e-4)


def what_joining_them_buys(play):
    now = play.move(yaw=90)
    assert now.wiam_eer > now.joint_bayes_eer > 2 * now.fisher_eer
    assert now.cross_pose_eer == pytest.approx(now.fisher_eer, abs=1)
    fisher, cross_pose = (stored_reference(key, 90).by_kind["everyday"] for key in ("fisher", "cross_pose"))
    assert fisher.equal_error.rate < cross_pose.equal_error.rate - 0.02


def homework_count_the_numbers(play):
    assert play.move(patches=525).entries == 4 * 2 * 2
    assert play.key == str(6 * 2 * 2)


def homework_shake_this_bag(play):
    play.move(x=42, y=82)
    assert _yellow(play)[:, 1].min() > 58  # Below the eyes.
    seen = joint_attempt(Setting(), "fisher", "genuine", 0)[1].probe.descriptions[0].seen
    vocabulary, world = seen.vocabulary, seen.vocabulary.world
    patches, where = dense_sift(seen.crop, vocabulary.cell), places(*grid_shape(seen.crop, vocabulary.cell))
    in_place, shuffled = (
        as_vector(world, pulls_on(world, world.e_step(vocabulary.patches(each, where))))
        for each in (patches, np.random.default_rng(0).permutation(patches, axis=1))
    )
    assert in_place @ shuffled < 0.9
    assert np.sort(in_place) != pytest.approx(np.sort(shuffled), abs=1e-3)
    assert play.key.startswith("It changes")
