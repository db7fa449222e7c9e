"""Files of format version 2 must mean the same in every later faceviz: a model with Fisher vectors, and a lesson.

Never write them or `expected.json` again.
"""

import json
import shutil
from pathlib import Path

import pytest

from faceviz.learn.library import read_lesson
from tests.released.readings import reading
from tests.released.test_version_1 import assert_reads_as

HERE = Path(__file__).parent


def test_the_model_opens_with_the_same_numbers(home):
    shutil.copytree(HERE / "version_1" / "photos", home / "photos")
    shutil.copy(HERE / "version_2" / "model.npz", home)
    expected = json.loads((HERE / "version_2" / "expected.json").read_bytes())
    assert "log10_lr" in expected["scores"]["fisher"]
    assert_reads_as(expected, reading("model", home), 1e-2)


def test_the_lesson_opens_with_the_same_words_and_numbers():
    lesson = read_lesson(HERE / "version_2" / "own.lesson")
    words, *pairs = lesson.steps
    assert words.paragraphs == ("Today:", "*GM*", "one veto", "WIAM", "note: this is text")
    assert words.bullets == (("", 0), ("1.", 1), ("–", 2), ("2.", 1), ("", 0))
    assert [(caption, load().shape) for caption, load in words.pictures] == [("A ramp", (8, 16, 3))]
    assert [step.start.get("map") for step in pairs] == ["delta", None]
    found = [step.run({}).numbers for step in pairs]
    assert [found[0]["gm"], found[0]["wiam"], found[1]["score"]] == pytest.approx([-0.6485, -0.4469, 2.7415], rel=1e-2)
