"""A model of format version 3 must mean the same in every later faceviz. It was calibrated on rendered heads.

Never write it or `expected.json` again.
"""

import json
import shutil
from pathlib import Path

from tests.released.readings import reading
from tests.released.test_version_1 import RELEASED, assert_reads_as

HERE = Path(__file__).parent / "version_3"


def test_the_model_opens_with_the_same_discounts_and_verdicts(home):
    shutil.copytree(RELEASED / "photos", home / "photos")
    shutil.copy(HERE / "model.npz", home)
    assert_reads_as(json.loads((HERE / "expected.json").read_bytes()), reading("calibrated_model", home), 2e-2)
