"""Files of format version 1 must open, and mean the same, in every later faceviz.

Never write them or `expected.json` again. A new version of a format gets a folder of its own.
"""

import json
import shutil
from pathlib import Path

import pytest

from faceviz.errors import InputError
from faceviz.storage.workspaces.files import write_workspace
from faceviz.workflows.study.evaluate import evaluate_poses
from faceviz.workflows.study.prepare import prepare_faces
from faceviz.workflows.study.recipes import read_recipe, write_recipe
from faceviz.workflows.study.settings import Study
from faceviz.workflows.workspace import load_workspace
from tests.released.readings import READINGS, quiet, reading

RELEASED = Path(__file__).parent / "version_1"
EXPECTED = json.loads((RELEASED / "expected.json").read_bytes())


@pytest.fixture
def folder(home):
    return shutil.copytree(RELEASED, home, dirs_exist_ok=True).resolve()


def flat(value, place=""):
    if not isinstance(value, dict | list) or not value:
        return {place: json.dumps(value) if isinstance(value, dict | list) else value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {path: leaf for key, inner in items for path, leaf in flat(inner, f"{place}/{key}").items()}


def assert_reads_as(expected, found, within):
    expected, found = flat(expected), flat(found)
    # Processors round differently, and a crop's pixel may then land on the next grey level.
    close = {place: pytest.approx(x, rel=within, abs=within) for place, x in expected.items() if isinstance(x, float)}
    assert {place: found.get(place) for place in expected} == expected | close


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


def test_a_model_still_knows_what_it_was_trained_on(folder):
    study = Study(folder / "embeddings.csv", model=str(folder / "embeddings-model.npz"))
    with pytest.raises(InputError, match="was trained on 24 of this set's"):
        evaluate_poses(study, prepare_faces(study, quiet), quiet)


def test_answers_from_stored_scores_outlast_the_built_in_model(faceviz_command):
    key = faceviz_command("lesson", "answers", Path(__file__).parent / "version_1" / "scores.lesson", "--json")
    assert [each["answer"] for each in json.loads(key.out)] == pytest.approx([122.270637, 1.648268])
