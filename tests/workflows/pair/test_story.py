"""What is said of the way from GM to WIAM, against numbers worked out anew from the patches."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faceviz.engine.evaluation.reference import Reference, Trials
from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.engine.methods.joint_bayes.model import VARIANTS
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows import wording
from faceviz.workflows.pair import story
from faceviz.workflows.pair.subjects import Subject
from tests.pairs import compare_subjects, figures_in

LINE = np.linspace(-1, 1, 200)
# The equal-error threshold is 0.
REFERENCE = Reference({"studio": Trials(LINE + 0.2, LINE - 0.2)})


@pytest.fixture(scope="module")
def faces(heads):
    photos = {name: read_photo(getattr(heads, name)) for name in ("front", "again", "turned", "other")}
    return {name: Subject(photo, (), photo.exact_face) for name, photo in photos.items()}


def compared(faces, probe, **options):
    return compare_subjects(faces["front"], faces[probe], **options)


def course(comparison):
    p, delta = (each[comparison.used] for each in (comparison.evidence.posterior, comparison.evidence.delta))
    return np.log(p).mean(), np.log(p.mean()), np.log(np.average(p, weights=delta))


def with_discounted(comparison, patches):
    evidence = comparison.evidence
    lift = np.where(comparison.grid.mask(patches), 3.0, 0.0)
    return replace(comparison, evidence=replace(evidence, log_world_probe=evidence.log_world_gallery + lift))


@settings(max_examples=8)
@given(st.integers(0, 255), st.sampled_from([0, 40]), st.booleans(), st.sets(st.integers(0, 524), max_size=50))
def test_the_steps_add_up_on_flat_images(faces, grey, yaw, both_flat, masked):
    photo = faces["turned"].photo
    flat = replace(faces["turned"], photo=replace(photo, pixels=np.full_like(photo.pixels, grey)))
    gallery = flat.with_yaw(0) if both_flat else faces["front"]
    comparison = compare_subjects(gallery, flat.with_yaw(yaw), masked=masked)
    assert comparison.steps.scores == pytest.approx([comparison.scores[key].score for key in story.STORY_RULES])
    assert "nan" not in story.sentence(comparison)


def changes_in(sentence):
    """Each change that a sentence names, with its sign."""
    found = re.findall(r"(rises by|falls by|adds|takes) ([\d.]+\d)|stays put|changes nothing", sentence)
    return [float(size or 0) * (-1 if verb in ("falls by", "takes") else 1) for verb, size in found]


@settings(max_examples=25)
@given(st.integers(-90, 90), st.sampled_from(["turned", "other"]), st.sets(st.integers(0, 524), max_size=200))
def test_the_sentence_gives_both_steps_beside_the_average_impostors_and_they_add_up(faces, yaw, probe, masked):
    comparison = compare_subjects(faces["front"].with_yaw(0), faces[probe].with_yaw(yaw), masked=masked)
    whole, averaging, impostors_averaging, weighting, *rest = changes_in(story.sentence(comparison))
    impostor = [comparison.scores[key].reference.pooled.impostor.mean() for key in story.STORY_RULES]
    assert [averaging, weighting] == pytest.approx(np.diff(course(comparison)), abs=1e-3)
    assert [impostors_averaging, *(rest or [0])] == pytest.approx(np.diff(impostor), abs=1e-3)
    gm, wiam = (round(comparison.scores[key].score, 3) for key in story.ENDS)
    assert whole == pytest.approx(averaging + weighting) == pytest.approx(wiam - gm)
    assert ("so δ changes nothing" in story.sentence(comparison)) == comparison.poses_are_equal


def test_the_sentence_on_no_patch_one_patch_and_masked_patches(faces):
    comparison = compared(faces, "turned", masked=[7])
    none, one, masked = (story.sentence(with_discounted(comparison, patches)) for patches in ([], [7, 8], [7]))
    assert none.endswith(". No patch fits only the probe's pose.")
    assert one.endswith(". 1 of 524 patches fits only the probe's pose.")
    assert masked.endswith(". The patches that fit only the probe's pose are masked.")


def test_t_normalised_impostors_are_not_set_beside_raw_scores(faces):
    comparison = compared(faces, "turned", tuned=True)
    sentence = story.sentence(comparison)
    assert "before T-norm" in sentence and "impostor" not in sentence
    assert changes_in(sentence)[1:] == pytest.approx(np.diff(course(comparison)), abs=1e-3)


def test_the_sentence_on_two_probes(faces):
    pairs = compared(faces, "turned"), compared(faces, "other")
    sentence, steps = story.sentence(*pairs), np.diff([course(each) for each in pairs]).T
    parts = np.reshape(figures_in(sentence)[-4:], (2, 2))
    assert parts == pytest.approx(steps, abs=1e-3)
    assert changes_in(sentence) == pytest.approx(parts.sum(axis=0))


@settings(max_examples=12)
@given(st.sampled_from(["again", "turned", "other"]), st.integers(0, 2), st.sampled_from(list(VARIANTS)), st.data())
def test_each_terms_maps_sum_to_it_and_the_sentence_adds_up(faces, probe, more_photos, variant, data):
    comparison = compared(faces, probe, also_gallery=[faces["again"], faces["turned"]][:more_photos])
    explained = comparison.explained[data.draw(st.sampled_from(list(comparison.explained)))]
    shares = explained.explanation(variant)
    assert shares.by_region.shape == (2 + more_photos, *shares.map_shape)
    assert sum(shares.by_term.values()) == pytest.approx(shares.by_region, abs=1e-5)
    assert not shares.by_term["gallery"][-1].any() and not shares.by_term["probe"][:-1].any()
    for term, maps in shares.by_term.items():
        assert maps.sum() == pytest.approx(shares.terms[term], abs=1e-6)
        total, *_, first, second, _, rest = figures_in(story.region_sentence(comparison, explained, "both", term))
        assert total == pytest.approx(explained.explanation().terms[term], abs=0.1)
        assert first + second + rest == pytest.approx(total)


def test_the_average_impostors_terms_are_those_of_strangers(faces):
    for key, explained in compared(faces, "turned").explained.items():
        usual, reference = explained.impostor_terms, explained.judged().reference
        assert sum(usual.values()) == pytest.approx(reference.pooled.impostor.mean(), abs=1e-4), key
        assert usual["constant"] == explained.explanation().terms["constant"]
        assert usual["gallery"] < 0 and abs(usual["cross"]) < 0.15 * explained.explanation().terms["cross"], key


@pytest.mark.parametrize("probe", ["again", "turned"])
def test_regions_are_named_by_the_five_points(faces, probe):
    comparison = compared(faces, probe)
    face, canvas = comparison.probe.face, comparison.explained["fisher"].canvas
    names, transform = story.region_names(canvas, face, (canvas.height, canvas.width)), canvas.transform(face)
    x, y = np.rint(face.array @ transform[:, :2].T + transform[:, 2] - canvas.border).astype(int).T
    assert names[y, x].tolist() == ["eyes", "eyes", "nose", "mouth", "mouth"]
    assert names[0, 0] == "outline and surroundings"


@given(st.lists(st.floats(-100, 100), min_size=1, max_size=6))
def test_rounded_parts_add_up(parts):
    rounded = wording.adding_up(parts, 1)
    assert sum(rounded) == pytest.approx(round(sum(parts), 1)) and rounded == pytest.approx(parts, abs=0.1001)


def test_a_ratio_of_about_one_leans_nowhere():
    method = MethodScore(REFERENCE.neutral_score + 0.01, REFERENCE)
    assert (wording.verdict_label(method), wording.odds(method.log10_lr)) == ("inconclusive", "about 1 to 1")


@pytest.mark.parametrize(
    ("score", "label", "standing"),
    [
        (-2, "different", "below nearly all impostors"),
        (-0.25, "leans different", "above 48% of impostors"),
        (0.25, "leans same", "above 72% of impostors"),
        (2, "same", "above nearly all impostors"),
    ],
)
def test_leaning_and_the_share_of_impostors(score, label, standing):
    method = MethodScore(score, REFERENCE)
    assert (wording.verdict_label(method), wording.standing(method)) == (label, standing)


def test_without_a_verdict_there_is_no_leaning():
    few, none = MethodScore(0.1, Reference({"studio": Trials(LINE[:9], LINE)})), MethodScore(0.1, None)
    assert (few.leaning, none.leaning, none.impostors_below, wording.standing(none)) == (None, None, None, "")
