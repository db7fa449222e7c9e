import numpy as np
import pytest
from scipy.fft import dctn

from faceviz.engine.methods.free_parts.patches import patch_features
from faceviz.learn.demo import Setting
from faceviz.learn.demos.parts.faces import example_pair


def _standard_gallery():
    crop = example_pair(Setting())[1].gallery.crop.astype(float)
    return (crop - crop.mean()) / crop.std()


def cut_it_up(play):
    assert (play.numbers.stride, play.numbers.count) == (16, (98 // 16) * (115 // 16))
    assert play.page.stage.knobs()[0].place == pytest.approx((24, 48), abs=1.5)  # The foot of the patch at (16, 32).
    assert play.move(x=60, y=90).count == 42
    assert play.page.stage.knobs()[0].place == pytest.approx((56, 96), abs=1.5)
    now = play.move(overlap=75)
    assert (now.stride, now.rows, now.columns, now.count) == (4, 25, 21, 525)
    assert play.move(size=32).count == len(range(0, 98 - 31, 8)) * len(range(0, 115 - 31, 8))


def a_patch_is_a_mix_of_patterns(play):
    patch = _standard_gallery()[28:44, 20:36]
    energy = dctn(patch, norm="ortho") ** 2
    few = play.numbers.kept
    assert few == pytest.approx(100 * (energy[0, 1] + energy[1, 0]) / (energy.sum() - energy[0, 0]), abs=1e-3)
    flat = play.move(coefficients=1)
    assert flat.weight == pytest.approx(16 * patch.mean(), abs=1e-3)
    assert flat.kept == pytest.approx(0, abs=1e-3)
    assert few < play.move(coefficients=35).kept < 100


def rebuild_the_face(play):
    face = _standard_gallery()[:112, :96]
    means = face.reshape(7, 16, 6, 16).mean(axis=(1, 3))
    assert play.numbers.kept == pytest.approx(100 * means.var() / face.var(), abs=1e-3)
    papers = play.move(coefficients=35)
    assert papers.kept > 90
    assert papers.stored == 42 * 35
    assert play.move(coefficients=256).kept == pytest.approx(100)


def shake_the_bag(play):
    shuffled = play.move(shuffled=100)
    assert shuffled.score == pytest.approx(shuffled.in_order, abs=1e-9)
    every = play.move(overlap=75)
    assert every.score == pytest.approx(example_pair(Setting())[1].scores["gm"].score, abs=1e-6)
    assert abs(play.move(mix="pixels").score - every.score) > 0.05


def homework_count_the_patches(play):
    assert play.move(x=60).count == 525
    assert play.key == str(len(range(0, 98 - 23, 12)) * len(range(0, 115 - 23, 12)))


def homework_upside_down(play):
    comparison = example_pair(Setting())[1]

    # Flipping the whole crop flips every patch, and otherwise only changes their order.
    worlds, crop = comparison.model.worlds, comparison.probe.crop[:112]
    flipped = worlds.evidence(comparison.client, patch_features(crop[::-1], worlds.recipe.patches), 0)
    upright = worlds.evidence(comparison.client, patch_features(crop, worlds.recipe.patches), 0)
    assert abs(np.log(flipped.posterior).mean() - np.log(upright.posterior).mean()) > 0.01
    now = play.move(shuffled=50, mix="pixels")
    assert now.score != pytest.approx(now.in_order, abs=1e-3)
    assert play.key.startswith("It changes")
