"""A model of format version 2, which adds Fisher vectors, must mean the same in every later faceviz.

Never write it or `expected.json` again.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.released.readings import reading
from tests.released.test_version_1 import flat

HERE = Path(__file__).parent


def test_the_model_opens_with_the_same_numbers(home):
    shutil.copytree(HERE / "version_1" / "photos", home / "photos")
    shutil.copy(HERE / "version_2" / "model.npz", home)
    expected, found = (
        flat(json.loads((HERE / "version_2" / "expected.json").read_bytes())),
        flat(reading("model", home)),
    )
    assert "/scores/fisher/log10_lr" in expected
    # Processors round differently, and a crop's pixel may then land on the next grey level.
    close = {place: pytest.approx(x, rel=1e-2, abs=1e-2) for place, x in expected.items() if isinstance(x, float)}
    assert {place: found.get(place) for place in expected} == expected | close
