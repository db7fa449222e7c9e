import math

import numpy as np
import pytest
from PIL import Image

import faceviz
from faceviz.api.photos import as_photo, photo_list

ROWS, PEOPLE = np.random.default_rng(0).normal(size=(12, 2)), np.arange(12) // 3


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("relevance", lambda: faceviz.DiagonalGMM(1).fit(ROWS).adapt(ROWS, relevance=math.nan)),
        ("variance_floor", lambda: faceviz.DiagonalGMM(1, variance_floor=math.nan).fit(ROWS)),
        ("shrinkage", lambda: faceviz.JointBayesian(shrinkage=math.nan).fit(ROWS, PEOPLE)),
        ("relevance", lambda: faceviz.train("faces", relevance=math.nan)),
        ("probe_yaw", lambda: faceviz.compare(ROWS**2, ROWS**2, probe_yaw="left")),
        ("gallery", lambda: faceviz.compare([[1, 2], [3]], ROWS)),
        ("probe", lambda: faceviz.compare(ROWS**2, None)),
        ("also_gallery", lambda: faceviz.compare(ROWS, ROWS, also_gallery={"a.jpg": 1})),
    ],
)
def test_a_bad_argument_is_named(name, call):
    with pytest.raises(faceviz.InputError, match=f"^{name}"):
        call()


def test_channels_may_come_first_and_one_array_is_one_photo(heads):
    pixels = np.asarray(Image.open(heads.front).convert("RGB"))
    channels = pixels.transpose(2, 0, 1)
    np.testing.assert_array_equal(as_photo(channels, "probe").pixels, pixels)
    assert [len(photo_list(given, "also_gallery")) for given in (pixels, pixels[..., 0], [channels])] == [1, 1, 1]
    with pytest.raises(faceviz.InputError, match=r"^also_gallery.*channels first"):
        photo_list(channels, "also_gallery")
    greys = np.array([Image.open(path).convert("L") for path in (heads.front, heads.turned, heads.other)])
    assert len(photo_list(greys, "galleries")) == 3
