"""The files in `tests/released`, read down to what no command or call shows."""

import json
import shutil

import pytest

from faceviz.learn.library import read_lesson
from faceviz.storage.workspaces.files import write_workspace
from faceviz.workflows.study.recipes import read_recipe, write_recipe
from faceviz.workflows.workspace import load_workspace
from tests.released.expected import HERE, assert_reads_as, flat
from tests.storage.readers import RELEASED
from tests.storage.stored_versions import READINGS, reading

EXPECTED = json.loads((RELEASED / "expected.json").read_bytes())


@pytest.fixture
def folder(home):
    return shutil.copytree(RELEASED, home, dirs_exist_ok=True).resolve()


@pytest.mark.parametrize("name", READINGS)
def test_it_opens_with_the_same_numbers(folder, name):
    assert_reads_as(EXPECTED[name], reading(name, folder), 5e-3)


@pytest.mark.parametrize(
    ("name", "read", "write"),
    [("work.faceviz", load_workspace, write_workspace), ("recipe.json", read_recipe, write_recipe)],
)
def test_saving_it_again_loses_nothing(folder, name, read, write):
    write(folder / "again", read(folder / name))
    old, new = (flat(json.loads((folder / each).read_bytes()) | {"version": 0}) for each in (name, "again"))
    assert old.items() <= new.items()


def test_version_2s_model_opens_with_the_same_numbers(home):
    shutil.copytree(HERE / "version_1" / "photos", home / "photos")
    shutil.copy(HERE / "version_2" / "model.npz", home)
    expected = json.loads((HERE / "version_2" / "expected.json").read_bytes())
    assert "log10_lr" in expected["scores"]["fisher"]
    assert_reads_as(expected, reading("model", home), 1e-2)


def test_version_2s_lesson_opens_with_the_same_words_and_numbers():
    lesson = read_lesson(HERE / "version_2" / "own.lesson")
    words, *pairs = lesson.steps
    assert words.paragraphs == ("Today:", "*GM*", "one veto", "WIAM", "note: this is text")
    assert words.bullets == (("", 0), ("1.", 1), ("–", 2), ("2.", 1), ("", 0))
    assert [(caption, load().shape) for caption, load in words.pictures] == [("A ramp", (8, 16, 3))]
    assert [step.start.get("map") for step in pairs] == ["delta", None]
    found = [step.run({}).numbers for step in pairs]
    assert [found[0]["gm"], found[0]["wiam"], found[1]["score"]] == pytest.approx([-0.6485, -0.4469, 2.7415], rel=1e-2)


def test_version_3s_model_opens_with_the_same_discounts_and_verdicts(home):
    shutil.copytree(RELEASED / "photos", home / "photos")
    shutil.copy(HERE / "version_3" / "model.npz", home)
    assert_reads_as(
        json.loads((HERE / "version_3" / "expected.json").read_bytes()), reading("calibrated_model", home), 2e-2
    )
