from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from faceviz.engine.evaluation.reference import Band, Reference, Trials
from faceviz.figures.comparison_figure import save_comparison_figure
from faceviz.storage.photos import read_photo
from faceviz.workflows import wording
from faceviz.workflows.compare import compare_photos


@pytest.fixture
def comparison(heads):
    return compare_photos(read_photo(heads.front), read_photo(heads.again))


def test_a_number_that_rounds_to_zero_has_no_sign():
    assert [wording.number(value, 2) for value in (-0.004, -0.006)] == ["0.00", "−0.01"]


def test_the_note_speaks_of_a_verdict_only_if_there_is_one(comparison):
    joint = comparison.joints["joint_bayes"]
    assert "The verdict rests on" in wording.joint_grounds(joint, "both")
    few = Reference({"rendered": Trials(np.linspace(0, 1, 9), np.linspace(-1, 0, 9))})
    unjudged = replace(joint, band=Band(0, 180, {"joint_bayes": few}))
    assert "too few reference pairs" in wording.joint_headline(unjudged, "both")
    assert "verdict" not in wording.joint_grounds(unjudged, "both")


def test_a_figure_shows_a_name_that_is_not_unicode(comparison, tmp_path):
    name = "caf\udce9\x01\u202fé.jpg"
    comparison = replace(comparison, probe=replace(comparison.probe, name=name), warnings=(f"{name} is dark.",))
    save_comparison_figure(tmp_path / "pair.svg", comparison)
    text = (tmp_path / "pair.svg").read_text("utf-8")
    assert ElementTree.fromstring(text).tag.endswith("svg")
    assert text.count("caf?? é.jpg") == 2
