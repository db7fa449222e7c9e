import cv2
import numpy as np
import pytest
from sklearn.decomposition import PCA

from faceviz.engine.faces.face import Face, as_points, to_grey
from faceviz.engine.heads.render import render_head
from faceviz.engine.methods.descriptors.histograms import DESCRIPTORS, learn_codebook
from faceviz.engine.methods.descriptors.views import HEAD
from faceviz.engine.methods.joint_bayes.reduction import Reducer

every_descriptor = pytest.mark.parametrize("descriptor", DESCRIPTORS.values(), ids=DESCRIPTORS)


def given(points):
    return Face(as_points(points), 0.0, "given")


@pytest.fixture(scope="module")
def crops():
    """Two shots of one person, then another person."""
    heads = [render_head(person, 0, shot=shot) for person, shot in ((2, 0), (2, 1), (3, 0))]
    return [HEAD.cut(to_grey(head.image), head.face) for head in heads]


@pytest.fixture(scope="module")
def codebook(crops):
    return learn_codebook(crops, seed=0)


def test_an_aligned_photo_is_cut_without_resampling_and_a_rolled_one_is_levelled():
    photo = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (300, 300), np.uint8), (0, 0), 2)
    points = HEAD.points + np.array([80, 50])
    np.testing.assert_array_equal(HEAD.cut(photo, given(points)), photo[50 : 50 + 178, 80 : 80 + 124])
    on_its_side = np.column_stack([points[:, 1], 299 - points[:, 0]])
    np.testing.assert_array_equal(
        HEAD.cut(np.ascontiguousarray(np.rot90(photo)), given(on_its_side)), HEAD.cut(photo, given(points))
    )


@every_descriptor
def test_a_person_is_nearer_to_themselves_and_the_same_as_their_mirror_image(descriptor, crops, codebook):
    first, again, other = (descriptor.describe(crop, codebook) for crop in crops)
    assert np.linalg.norm(first - again) < np.linalg.norm(first - other)
    np.testing.assert_array_equal(descriptor.describe(crops[0][:, ::-1], codebook), first)


@every_descriptor
def test_contrast_does_not_matter_and_a_flat_crop_is_finite(descriptor, crops, codebook):
    dim = crops[0] // 2
    np.testing.assert_allclose(descriptor.describe(dim * 2, codebook), descriptor.describe(dim, codebook), atol=1e-5)
    assert np.isfinite(descriptor.describe(0 * dim, codebook)).all()


def test_lbp_of_a_slope_is_one_uniform_pattern_in_every_cell():
    slope = np.add.outer(np.arange(HEAD.height + 16) * 1.0, np.arange(HEAD.width // 2 + 16) * 0.3).astype(np.float32)
    histograms = DESCRIPTORS["lbp"].histograms(slope, None, 9)
    (pattern,) = np.flatnonzero(histograms.any(axis=0))
    assert pattern < 58
    assert (histograms[:, pattern] == 1).all()


@pytest.mark.parametrize("chosen_count", [40, 250])
def test_reduction_is_scikit_learns_pca_and_blind_to_the_other_rows(chosen_count):
    random = np.random.default_rng(0)
    rows = (random.normal(size=(300, 30)) * np.linspace(3, 0.5, 30) + 5).astype(np.float32)
    chosen = np.arange(300) < chosen_count
    rows[~chosen, -1] += 20  # It would be the first component, if these rows were seen.
    ours = Reducer(rows).fit(chosen, 8, seed=0).apply(rows)
    theirs = PCA(8, whiten=True).fit(rows[chosen]).transform(rows)
    theirs /= np.linalg.norm(theirs, axis=1, keepdims=True)
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=5e-3)
