from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from faceviz.engine.evaluation.reference import Band, Reference, Trials
from faceviz.engine.evaluation.verdict import Judgement
from faceviz.engine.faces.quality import Quality
from faceviz.figures.pair.comparison_figure import save_comparison_figure
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows import wording
from faceviz.workflows.pair import subjects
from faceviz.workflows.pair.compare import compare_photos, with_method_rescored
from faceviz.workflows.pair.subjects import find_subject
from tests.pairs import compare_subjects


@pytest.fixture
def comparison(heads):
    return compare_photos(read_photo(heads.front), read_photo(heads.again))


def test_a_number_that_rounds_to_zero_has_no_sign():
    assert [wording.number(value, 2) for value in (-0.004, -0.006)] == ["0.00", "−0.01"]


def test_the_note_speaks_of_a_verdict_only_if_there_is_one(comparison):
    joint = comparison.explained["joint_bayes"]
    assert "The verdict rests on" in wording.method_grounds(joint, "both")
    few = Reference({"rendered": Trials(np.linspace(0, 1, 9), np.linspace(-1, 0, 9))})
    unjudged = replace(joint, judgement=Judgement(Band(0, 180, {"joint_bayes": few})))
    assert "too few reference pairs" in wording.method_headline(unjudged, "both")
    assert "verdict" not in wording.method_grounds(unjudged, "both")


@pytest.mark.parametrize(("leads", "words"), [((0, 0.1), "is close to guessing"), ((0, 1), "says same person")])
def test_a_lucky_score_is_no_answer_if_the_method_guesses_on_every_kind_of_photo(comparison, leads, words):
    joint = comparison.explained["joint_bayes"]
    lower = joint.judged("g_to_0").score - 5 + np.linspace(-1, 1, 200)
    reference = Reference({str(lead): Trials(lower + lead, lower) for lead in leads})
    lucky = replace(joint, judgement=Judgement(Band(0, 180, {"joint_bayes.g_to_0": reference})))
    assert lucky.as_json()["variants"]["g_to_0"]["verdict"] == ("inconclusive" if "guessing" in words else "same")
    assert wording.method_headline(lucky, "g_to_0") == f"With G → 0, Joint Bayesian {words}."


def test_a_figure_shows_a_name_that_is_not_unicode(comparison, tmp_path):
    name = "caf\udce9\x01\u202fé.jpg"
    comparison = replace(comparison, probe=replace(comparison.probe, name=name), warnings=(f"{name} is dark.",))
    save_comparison_figure(tmp_path / "pair.svg", comparison)
    text = (tmp_path / "pair.svg").read_text("utf-8")
    assert ElementTree.fromstring(text).tag.endswith("svg")
    assert text.count("caf?? é.jpg") == 2


def test_a_raw_score_above_zero_is_not_said_to_favour_one_person(comparison):
    joint = comparison.explained["joint_bayes"]
    raw, line = joint.judged().score, np.linspace(-1, 1, 200)
    higher = Reference({"rendered": Trials(raw + 3 + line, raw + line)})
    rejected = replace(joint, judgement=Judgement(Band(0, 180, {"joint_bayes": higher})))
    assert raw > 0
    assert "says different people" in wording.method_headline(rejected, "both")
    assert "to 1 for two people" in wording.method_note(rejected, "both")
    assert "for two people" in (grounds := wording.method_grounds(rejected, "both"))
    assert "one person" not in grounds.lower()


def test_two_london_strangers_get_one_story(london, either_finder):
    comparison = compare_photos(
        *(read_photo(london.root / f"neutral_left_3quarter/{n}_02.jpg") for n in ("003", "006"))
    )
    assert comparison.log10_lr < 0
    for joint in comparison.explained.values():
        text = " ".join(say(joint, "both") for say in (wording.method_headline, wording.method_grounds)).lower()
        assert ("one person" in text) == (joint.judged().leaning == "same") == ("different" not in text)


@pytest.mark.parametrize(
    ("yaws", "span"), [((0, 75), "69–117°"), ((-7, 68), "69–117°"), ((-20.5, 51), "69–117°"), ((0, 68), "33–68°")]
)
def test_the_quoted_band_holds_the_pairs_yaws(heads, yaws, span):
    photos = read_photo(heads.front), read_photo(heads.turned)
    assert f"{span} apart" in wording.reference_note(compare_photos(*photos, gallery_yaw=yaws[0], probe_yaw=yaws[1]))


def test_a_pair_outside_every_band_says_that_it_has_no_reference(heads):
    comparison = compare_photos(read_photo(heads.front), read_photo(heads.turned), gallery_yaw=-100, probe_yaw=100)
    assert (comparison.verdict, comparison.log10_lr) == (None, None)
    joint = comparison.explained["joint_bayes"]
    for text in (wording.headline(comparison), wording.method_headline(joint, "both"), " ".join(comparison.warnings)):
        assert "no reference pairs this far apart" in text


@pytest.mark.parametrize("side", ["front", "again", "oracle"])
def test_a_doubtful_face_is_never_called_same_and_the_text_says_why(heads, monkeypatch, side):
    gallery, probe, extra = (find_subject(read_photo(path)) for path in (heads.front, heads.again, heads.oracle))
    sure = compare_subjects(gallery, probe, also_gallery=[extra])
    monkeypatch.setattr(
        subjects, "quality_of", lambda photo, _: Quality({"covered": photo.name.endswith(f"{side}.png")})
    )
    gallery, probe, extra = (find_subject(read_photo(path)) for path in (heads.front, heads.again, heads.oracle))
    doubted = compare_subjects(gallery, probe, also_gallery=[extra])
    dragged = with_method_rescored(doubted, "joint_bayes", [gallery, extra], probe)
    for each in (doubted, dragged):
        joint = each.explained["joint_bayes"]
        assert "same" not in {score.verdict for score in (*each.scores.values(), *joint.variants.values())}
        assert (sure.verdict, each.verdict) == ("same", "inconclusive")
        assert 0 == each.log10_lr < sure.log10_lr
        for text in (wording.grounds(each), *each.withheld, wording.evidence(each), wording.method_note(joint, "both")):
            assert "covered" in text
