"""A method that is registered in one place appears everywhere, with no other edit."""

import csv
import json
from unittest import mock

import numpy as np
import pytest
from PySide6.QtGui import QColor

from faceviz.engine import methods
from faceviz.engine.faces.alignment import CropRecipe, standardise
from faceviz.engine.faces.heads import render_head
from faceviz.engine.free_parts.rules import RULES, Rule
from faceviz.engine.methods.method import Method
from faceviz.engine.methods.patch_rules import Published
from faceviz.figures.theme import LIGHT
from faceviz.storage.models import load_model
from faceviz.storage.photos import write_rendered

QUICK = ("--components", 2, "--overlap", 0, "--descriptors", "none", "--no-tuned", "--jobs", 1)


class Pixels(Method):
    key, title = "pixels", "Toy pixels"

    def train(self, data, on_fraction):
        return np.mean([standardise(face.crops[CropRecipe()]) for face in data.faces], axis=0)

    def describe(self, trained, crops, face):
        row = (standardise(crops[CropRecipe()]) - trained).ravel()
        return row / np.linalg.norm(row)

    def score_matrix(self, trained, galleries, probes):
        return np.array(galleries) @ np.array(probes).T

    def members(self, trained):
        return {}, {"mean": trained}

    def read(self, entry, arrays):
        return arrays["mean"]


@pytest.fixture(autouse=True)
def _registry_as_it_was():
    with (
        mock.patch.dict(methods.METHODS),
        mock.patch.dict(methods.LABELS),
        mock.patch.dict(methods.METHOD_NAMES),
        mock.patch.dict(RULES),
    ):
        yield


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    root = tmp_path_factory.mktemp("people")
    for person in range(4):
        (root / f"p{person}").mkdir()
        for shot, yaw in enumerate((0, 0, 40)):
            head = render_head(person, yaw, shot=shot)
            write_rendered(root / f"p{person}" / f"{shot}.png", head.image, head.face, head.scene)
    return root


def test_a_toy_method_appears_everywhere(user, people, heads, faceviz_command, tmp_path):
    methods.register(Pixels())
    model, figure, pairs = tmp_path / "toy.npz", tmp_path / "why.svg", tmp_path / "pairs.csv"
    assert faceviz_command("train", people, "-o", model, *QUICK).status == 0
    assert load_model(model).trained["pixels"].shape == (115, 98)

    def score(probe):
        printed = faceviz_command("compare", heads.front, probe, "--model", model, "--json", "--figure", figure)
        return json.loads(printed.out)["scores"]["pixels"]["score"]

    assert score(heads.front) == pytest.approx(1)
    turned = score(heads.turned)
    assert turned < 0.9 and "Toy pixels" in figure.read_text("utf-8")

    pairs.write_text(f"gallery,probe\n{heads.front},{heads.turned}\n")
    faceviz_command("score", pairs, "-o", tmp_path / "scores.csv", "--model", model)
    (row,) = csv.DictReader((tmp_path / "scores.csv").read_text("utf-8-sig").splitlines())
    assert float(row["pixels"]) == pytest.approx(turned)

    user.controller.choose_model(str(model))
    user.show_details()
    shown = user.page.scores.rows["pixels"]
    assert (shown.name, shown.methods[0].score) == ("Toy pixels", pytest.approx(turned))
    assert np.abs(user.pixels(shown) - QColor(LIGHT.colour("pixels")).getRgb()[:3]).sum(axis=2).min() < 30

    printed = faceviz_command("evaluate", "pose", people, *QUICK, "--json", "--report", tmp_path / "report")
    rates = [row["eer"] for row in json.loads(printed.out)["results"] if row["method"] == "pixels" and row["genuine"]]
    assert rates and min(rates) < 0.5
    assert "Toy pixels" in (tmp_path / "report" / "report.html").read_text("utf-8")


def test_a_new_rule_is_one_entry(user, heads, faceviz_command, tmp_path):
    RULES["wigm"] = Rule("wigm", "weighted geometric mean", RULES["gm"].log_odds, True, weighted_by_delta=True)
    methods.register(Published())
    printed = faceviz_command("compare", heads.front, heads.turned, "--json", "--figure", tmp_path / "why.svg")
    score = json.loads(printed.out)["scores"]["wigm"]["score"]
    assert "WIGM" in (tmp_path / "why.svg").read_text("utf-8")
    user.open(heads.front, heads.turned)
    user.show_details()
    assert user.page.scores.rows["wigm"].methods[0].score == pytest.approx(score)
