"""Stored files must open, and mean the same, in every later faceviz. Only commands and public calls are used here.

Never write these files or their `expected.json` again. A new version of a format gets a folder of its own.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

import faceviz
from tests.released.expected import HERE, assert_reads_as, expected

PAIR = "photos/0-front.png", "photos/0-turned.png"


@pytest.fixture(autouse=True)
def _among_the_files(home, monkeypatch):
    monkeypatch.chdir(shutil.copytree(HERE / "version_1", home, dirs_exist_ok=True))


@pytest.mark.parametrize("version", [1, 2])
def test_a_model_has_the_same_methods_and_references(faceviz_command, version):
    model, stored = HERE / f"version_{version}" / "model.npz", expected(version).get("model")
    stored = stored if isinstance(stored, dict) else expected(version)
    yaws = "--gallery-yaw", 0, "--probe-yaw", 40
    done = faceviz_command("compare", *PAIR, "--oracle", "photos/0-again.png", *yaws, "--model", model, "--json")
    # The scores depend on the finder too. The recipe's are from stored points.
    kept = {
        key: {name: each[name] for name in ("threshold", "reference_eer")} for key, each in stored["scores"].items()
    }
    assert_reads_as(kept, json.loads(done.out)["scores"], 1e-4)


def test_a_calibrated_model_keeps_its_threshold():
    found = faceviz.compare(*PAIR, model=HERE / "version_3" / "model.npz", gallery_yaw=0, probe_yaw=40).scores["fisher"]
    assert found.threshold == pytest.approx(expected(3)["0-turned"]["fisher"]["threshold"])


def test_a_model_keeps_its_network():
    photos, model = ("photos/0-front.png", "photos/0-again.png"), HERE / "version_3" / "network-model.npz"
    scores = faceviz.compare(*photos, model=model, gallery_yaw=0, probe_yaw=0).scores
    found = {key: {"score": each.score, "threshold": each.threshold} for key, each in scores.items()}
    assert_reads_as(json.loads(model.with_name("network-expected.json").read_bytes()), found, 0.05)


def test_a_lecture_finds_every_step_that_it_borrows_and_a_teachers_own_play_and_pin(faceviz_command):
    assert faceviz_command("lesson", "copy", HERE / "version_3" / "lecture.lesson", "-o", "copy.lesson").status == 0
    assert faceviz_command("lesson", "export", HERE / "version_3" / "own.lesson", "-o", "out").status == 0
    played, pinned = (page.extract_text() for page in PdfReader("out/slides.pdf").pages)
    assert "0.44" in played and "Row 0, column 3" in pinned


def test_a_model_for_embeddings_gives_the_same_scores_and_knows_its_people():
    rows, model = (
        np.loadtxt("embeddings.csv", delimiter=",", skiprows=1, usecols=range(1, 5))[:3],
        "embeddings-model.npz",
    )
    scores = faceviz.load_model(model).score_matrix(rows, rows, "joint_bayes")
    assert_reads_as(expected(1)["embeddings_model"], scores.tolist(), 1e-5)
    with pytest.raises(faceviz.InputError, match="was trained on 24 of this set's"):
        faceviz.evaluate("embeddings.csv", model=model)


def test_a_recipe_gives_the_same_scores(faceviz_command):
    done, stored = faceviz_command("evaluate", "recipe", "recipe.json", "--report", "out"), expected(1)["recipe"]
    assert done.status == 0 and "digest" not in done.err
    assert f"faceviz is version {faceviz.__version__}, and the recipe has 0.1.0" in done.err
    for method, scores in stored["scores"].items():
        with Path(f"out/scores/{method}.csv").open(encoding="utf-8-sig") as file:
            assert_reads_as(sorted(scores), sorted(float(row["score"]) for row in csv.DictReader(file)), 5e-3)
    assert_reads_as(stored["settings"], json.loads(Path("out/recipe.json").read_bytes())["settings"], 0)


def test_a_correction_still_applies(faceviz_command):
    assert faceviz_command("evaluate", "pose", "manifest.csv", "--model", "model.npz", "--report", "out").status == 0
    (found,) = json.loads(Path("out/recipe.json").read_bytes())["corrections"].values()
    assert_reads_as(expected(1)["correction"], found, 0)


def test_lessons_have_the_same_answers(faceviz_command):
    def answers(lesson):
        return json.loads(faceviz_command("lesson", "answers", lesson, "--json").out)

    assert [each["text"] for each in answers("week.lesson")] == [a["text"] for a in expected(1)["lesson"]["answers"]]
    assert [each["answer"] for each in answers("scores.lesson")] == pytest.approx([122.270637, 1.648268])
    assert faceviz_command("lesson", "export", HERE / "version_2" / "own.lesson", "-o", "out").status == 0


def test_a_workspace_opens_without_a_complaint():
    command = [sys.executable, "-m", "faceviz", "open", "work.faceviz", "--screenshot", "work.png"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"QT_LOGGING_RULES": "*=false"})
    assert (done.returncode, done.stderr) == (0, "") and Path("work.png").exists()
