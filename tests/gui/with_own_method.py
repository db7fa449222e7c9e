"""Run by `tests/engine/methods/test_own_method.py`, in a process for which `examples/own-method` is installed."""

import csv
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from faceviz_colours import Colours
from PIL import Image
from PySide6.QtCore import Qt

import faceviz
from faceviz.engine.methods.registry import METHODS
from faceviz.storage.models import files

KEPT = Path(os.environ["KEEP_IN"])
MODEL = KEPT / "model.npz"
QUICK = ("--components", 2, "--overlap", 0, "--descriptors", "none", "--no-tuned", "--jobs", 1)


@pytest.fixture
def run(faceviz_command):
    def printed(*arguments):
        done = faceviz_command(*arguments)
        assert done.status == 0, done.err
        return json.loads(done.out) if "--json" in arguments else done

    return printed


@pytest.fixture(scope="module")
def more_people(twelve_people, tmp_path_factory):
    """The twelve three times over, under other names, which is enough for a third of them to give references."""
    folder, (header, *rows) = tmp_path_factory.mktemp("more"), twelve_people.read_text("utf-8-sig").splitlines()
    lines = [header]
    for copy in range(3):
        for row in rows:
            name, person, rest = row.split(",", 2)
            pixels = np.asarray(Image.open(twelve_people.parent / name).convert("RGB"))
            Image.fromarray(np.roll(pixels, copy, axis=2)).save(folder / f"{copy}-{name}")
            lines.append(f"{copy}-{name},other {copy} {person},{rest}")
    (folder / "manifest.csv").write_text("\n".join(lines))
    return folder


def test_train_saves_it_with_its_setting(run, more_people):
    assert "--colours-cell" in run("train", "--help").out
    run("train", more_people, "-o", MODEL, "--colours-cell", 16, *QUICK)
    assert files.load_model(MODEL).trained["colours"]["average"].shape == (7, 6, 3)
    run("train", more_people, "-o", KEPT / "without.npz", "--no-colours", *QUICK)
    assert "colours" not in files.load_model(KEPT / "without.npz").trained


def test_compare_and_score_give_its_score_its_terms_and_its_maps(run, heads, tmp_path):
    found = run("compare", heads.front, heads.again, "--model", MODEL, "--json", "--figure", tmp_path / "why.svg")
    own = found["scores"]["colours"]
    assert own["verdict"] and [*own["terms"]][:3] == ["Red", "Green", "Blue"] and own["region_shape"] == [2, 7, 6]
    assert len({*own["terms"].values()}) == 4, "the crop is not in colour"
    assert [sum(own["terms"].values()), sum(own["by_region"])] == pytest.approx([own["score"]] * 2)
    assert "Colours" in (tmp_path / "why.svg").read_text("utf-8")
    several = faceviz.compare(heads.front, heads.again, also_gallery=[heads.turned], model=MODEL).scores["colours"]
    assert several.by_region.shape == (3, 7, 6) and several.by_region.sum() == pytest.approx(several.score)

    (tmp_path / "pairs.csv").write_text(f"gallery,probe\n{heads.front},{heads.again}\n")
    run("score", tmp_path / "pairs.csv", "-o", tmp_path / "scores.csv", "--model", MODEL)
    (row,) = csv.DictReader((tmp_path / "scores.csv").read_text("utf-8-sig").splitlines())
    assert float(row["colours"]) == pytest.approx(own["score"])


def test_two_workers_search_by_it(run, twelve_people):
    folder, probe = twelve_people.parent, twelve_people.parent / "3-0.png"
    (found,) = run("search", folder, probe, "--model", MODEL, "--method", "colours", "--jobs", 2, "--json")
    best, second = found["matches"][:2]
    assert (best["person"], best["score"]) == ("person d", pytest.approx(1))
    assert second["score"] == pytest.approx(faceviz.compare(second["path"], probe, model=MODEL).scores["colours"].score)


def test_both_protocols_and_the_deletion_check_measure_it(run, twelve_people):
    def eers(*arguments):
        rows = run("evaluate", *arguments, "--json")["results"]
        return [row["eer"] for row in rows if row["method"] == "colours" and row["genuine"]]

    for arguments in (
        ("pose", twelve_people, *QUICK, "--report", KEPT / "report"),
        ("pose", twelve_people, "--model", MODEL),
        ("pairs", twelve_people, "--experiment", "matrices"),
        ("pairs", twelve_people, "--model", MODEL),
    ):
        assert min(eers(*arguments)) < 0.3
    assert "Colours" in (KEPT / "report" / "report.html").read_text("utf-8")
    checked = run("check", "deletion", twelve_people, "--model", MODEL, "--pairs", 12, "--json")
    assert any(line.startswith("The Colours map") for line in checked["conclusions"])
    assert all(row["falls"]["highest"]["value"] for row in checked["rows"] if row["method"] == "colours")


def test_a_new_fingerprint_redoes_its_part_of_the_cache_and_no_other(run, twelve_people, heads, monkeypatch, tmp_path):
    redone, model = [], shutil.copy(MODEL, tmp_path)
    for method in METHODS.values():

        def noted(*arguments, key=method.key, score_trials=method.score_trials):
            redone.append(key)
            return score_trials(*arguments)

        monkeypatch.setattr(method, "score_trials", noted, raising=False)

    def work_redone():
        redone.clear()
        for arguments in (QUICK, ("--model", model)):
            run("evaluate", "pose", twelve_people, *arguments)
        return set(redone)

    def best_match():
        return faceviz.search(heads.folder, heads.front, model=model, method="colours", jobs=1)[0].score

    assert (work_redone(), work_redone()) == ({"free_parts", "colours"}, set())
    with pytest.warns(UserWarning):
        assert best_match() == pytest.approx(1)
        describe = Colours.describe
        monkeypatch.setattr(Colours, "describe", lambda *arguments: 2 * describe(*arguments))
        monkeypatch.setattr(Colours, "fingerprint", lambda _: "2")
        files._read_model.cache_clear()
        assert best_match() == pytest.approx(4)
    assert work_redone() == {"colours"}
    result = faceviz.compare(heads.front, heads.again, model=model)
    assert result.scores["colours"].verdict is None and "Colours has changed" in result.warnings[0]
    files._read_model.cache_clear()


def test_a_saved_model_gives_no_verdict_by_a_method_whose_scores_have_changed(heads, monkeypatch, tmp_path):
    score = Colours.score
    monkeypatch.setattr(Colours, "score", lambda *arguments: score(*arguments) + 1)
    result = faceviz.compare(heads.front, heads.other, model=shutil.copy(MODEL, tmp_path))
    assert result.scores["colours"].verdict is None and result.scores["wiam"].verdict
    assert "Colours has changed since this model was trained" in result.warnings[0]


def test_the_window_draws_its_maps_and_terms_and_has_its_setting(user, heads, tmp_path):
    user.controller.choose_model(str(MODEL))
    user.open(heads.front, heads.again)
    user.show_details()
    assert user.page.scores.rows["colours"].name == "Colours"
    user.window.show_page("joint-bayes")
    page = user.page
    user.do(page.commands.methods["colours"])
    assert [step.title for step in page.waterfall.terms.steps] == ["Red", "Green", "Blue", "Score"]
    assert page.maps.views[1].grid.shape == (7, 6) and not page.components.isVisible()
    pixels = user.pixels(page.maps.views[1])
    assert (pixels[..., 2] - pixels[..., 0]).max() > 40, "no cell is blue"
    page.figure_writer()(tmp_path / "figure.svg")
    assert "Green" in (tmp_path / "figure.svg").read_text("utf-8")

    before, points = user.scores()["colours"], user.controller.pair.probe.face.array
    user.controller.set_points("probe", tuple(map(tuple, points + 4)), gesture=object())
    user.wait()
    assert user.scores()["colours"] != before

    user.window.show_page("search")
    user.drop(user.page, heads.folder)
    user.do(user.page.method.options["colours"])
    user.page.matches.tiles[0].setFocus()
    user.press(Qt.Key.Key_Return)
    assert (user.window.page_key, user.controller.mapped_method) == ("joint-bayes", "colours")

    user.window.show_page("study")
    user.page.training.form.numbers["colours_cell"].setValue(4)
    assert user.window.study.study.settings.colours_cell == 4
