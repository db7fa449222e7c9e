import numpy as np
from scipy.fft import dctn

from faceviz.engine.methods.free_parts.patches import (
    PatchGrid,
    PatchRecipe,
    cut_patches,
    mirror_signs,
    patch_features,
    zigzag,
)

CROP = np.random.default_rng(0).uniform(0, 255, (115, 98))


def test_zigzag_is_jpegs():
    assert (zigzag(8, 15) @ (8, 1)).tolist() == [0, 1, 8, 16, 9, 2, 3, 10, 17, 24, 32, 25, 18, 11, 4]


def test_features_are_the_dct_of_each_standardised_patch():
    features, grid = patch_features(CROP, PatchRecipe()), PatchGrid.over(CROP, PatchRecipe())
    assert features.shape == (525, 35)
    assert grid.shape == (25, 21)
    standard = (CROP - CROP.mean()) / CROP.std()
    for index, (x, y) in ((0, (0, 0)), (23, (8, 4)), (524, (80, 96))):
        assert grid.corner(index) == (x, y)
        expected = dctn(standard[y : y + 16, x : x + 16], norm="ortho")[tuple(zigzag(16, 35).T)]
        np.testing.assert_allclose(features[index], expected, atol=1e-5)


def test_mirroring_a_patch_flips_its_odd_horizontal_frequencies():
    plain, mirrored = (patch_features(patch, PatchRecipe()) for patch in (CROP[:16, :16], CROP[:16, 15::-1]))
    np.testing.assert_allclose(plain * mirror_signs(PatchRecipe()), mirrored, atol=1e-5)


def test_brightness_and_contrast_do_not_matter():
    np.testing.assert_allclose(
        patch_features(CROP / 3 + 40, PatchRecipe()), patch_features(CROP, PatchRecipe()), atol=1e-5
    )


def test_cut_patches_are_the_standardised_pixels():
    standard = (CROP - CROP.mean()) / CROP.std()
    np.testing.assert_allclose(cut_patches(CROP, PatchRecipe())[23], standard[4:20, 8:24].ravel(), atol=1e-5)
