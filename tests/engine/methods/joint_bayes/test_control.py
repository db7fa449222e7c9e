import numpy as np
import pytest

from faceviz.engine.methods.joint_bayes.breakdown import Breakdown
from faceviz.engine.methods.joint_bayes.upside_down_control import WEIGHTS
from faceviz.storage.models.files import load_model
from faceviz.storage.photos.photo import read_photo


@pytest.fixture(scope="module")
def control():
    return load_model("rendered").control


def looked_at(control, path, noise=0):
    """The face's encoding, that of its crops upside down, and its signature."""
    photo, system = read_photo(path), control.system
    noisy = np.random.default_rng(len(path.name)).normal(photo.grey, noise).clip(0, 255).astype(np.uint8)
    crops = {view: view.cut(noisy, photo.exact_face) for view in system.views}
    upright = system.encode(crops, photo.exact_face)
    flipped = system.encode({view: crop[::-1].copy() for view, crop in crops.items()}, photo.exact_face)
    return upright, flipped, control.signature(upright, crops)


def test_the_measures_are_the_systems_own_terms_and_the_rows_cosine(control, heads):
    (a, flipped_a, first), (b, flipped_b, second) = (looked_at(control, path) for path in (heads.front, heads.turned))
    shared, whole = control.measure(first, second, WEIGHTS[True]), Breakdown(control.system, [a], b)
    assert (shared.score, shared.cross) == pytest.approx((whole.score, whole.terms["cross"]))
    both_ways = (Breakdown(control.system, [x], y).terms["cross"] for x, y in ((a, flipped_b), (flipped_a, b)))
    assert shared.upside_down == pytest.approx(sum(both_ways) / 2)
    cosine = np.mean([x.row @ y.row for x, y in zip(a.descriptions, b.descriptions, strict=True)])
    assert shared.conditions / control.measure(first, first, WEIGHTS[True]).conditions == pytest.approx(cosine)
    assert tuple(control.measure(second, first, WEIGHTS[True])) == pytest.approx(tuple(shared))
    together = control.measure(np.array([first, second]), second, WEIGHTS[True])
    assert together.adjusted[0] == pytest.approx(shared.adjusted)


def test_shared_grain_raises_strangers_score_and_not_their_adjusted_one(control, heads):
    clean, grainy = (
        control.measure(*(looked_at(control, path, noise)[2] for path in (heads.turned, heads.other)), WEIGHTS[True])
        for noise in (0, 40)
    )
    assert grainy.score > clean.score + 5
    assert grainy.discount > clean.discount + 5


def test_pooled_photos_have_one_photos_length_and_a_copy_adds_nothing(control, heads):
    first, second = (looked_at(control, path)[2] for path in (heads.front, heads.again))
    np.testing.assert_allclose(control.pooled([first] * 4), first, atol=1e-6)
    own, pooled = (control.measure(each, each, WEIGHTS[True]) for each in (first, control.pooled([first, second])))
    assert pooled.conditions == pytest.approx(own.conditions)
