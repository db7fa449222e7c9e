"""What is said of the way from GM to WIAM, against numbers worked out anew from the patches."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faceviz.engine.evaluation.reference import Reference, Trials
from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows import wording
from faceviz.workflows.pair import story
from faceviz.workflows.pair.subjects import Subject
from tests.pairs import compare_subjects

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


def moves(change):
    return f"{'rises' if change > 0 else 'falls'} by {abs(change):.3f}" if abs(change) >= 5e-4 else "stays put"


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


@pytest.mark.parametrize("masked", [(), range(0, 525, 3)])
def test_the_sentence_on_a_turned_probe(faces, masked):
    comparison = compared(faces, "turned", masked=masked)
    p, delta = (each[comparison.used] for each in (comparison.evidence.posterior, comparison.evidence.delta))
    low, (_, am, wiam) = delta < 0.1, course(comparison)
    weight = delta[low].sum() / delta.sum()
    impostor_am, impostor_wiam = (comparison.scores[key].reference.pooled.impostor.mean() for key in ("am", "wiam"))
    assert story.sentence(comparison) == (
        f"{low.sum()} of {525 - len(masked)} patches fit only the probe's pose. They carry "
        f"{np.log(p[low]).sum() / np.log(p).sum():.0%} of GM's penalty, and get "
        f"{f'{weight:.0%}' if weight >= 0.01 else 'under 1%'} of WIAM's weight. "
        f"With δ, the score {moves(wiam - am)}; the average impostor's {moves(impostor_wiam - impostor_am)}."
    )


def test_the_sentence_on_no_patch_one_patch_and_masked_patches(faces):
    comparison = compared(faces, "turned", masked=[7])
    none, one, masked = (story.sentence(with_discounted(comparison, patches)) for patches in ([], [7, 8], [7]))
    assert none.startswith("No patch fits only the probe's pose. With δ, the score stays put;")
    assert one.startswith("1 of 524 patches fits only the probe's pose. It carries under 1% of GM's penalty, and gets")
    assert masked.startswith("The patches that fit only the probe's pose are masked. With δ, the score stays put;")


def test_the_sentence_at_equal_poses(faces):
    comparison = compared(faces, "again")
    gm, am, _ = course(comparison)
    assert f"0° world model, so δ changes nothing. WIAM is {am - gm:.3f} above GM only" in story.sentence(comparison)


def test_t_normalised_impostors_are_not_set_beside_raw_scores(faces):
    comparison = compared(faces, "turned", tuned=True)
    _, am, wiam = course(comparison)
    assert story.sentence(comparison).endswith(f"With δ, the score before T-norm {moves(wiam - am)}.")
    assert list(story.courses(comparison)) == ["This probe"]


def test_the_sentence_on_two_probes(faces):
    first, second = compared(faces, "turned"), compared(faces, "other")
    (gm, am, wiam), (other_gm, _, other_wiam) = course(first), course(second)
    assert story.sentence(first, second) == (
        f"From GM to WIAM, probe 1 {moves(wiam - gm)} and probe 2 {moves(other_wiam - other_gm)}. "
        f"δ's part in that is {wiam - am:+.3f} and 0.000; the rest is averaging.".replace("-", "−")
    )


@pytest.mark.parametrize(
    ("score", "label", "standing"),
    [
        (-2, "different", "below nearly all impostors"),
        (-0.1, "leans different", "above 55% of impostors"),
        (0.1, "leans same", "above 65% of impostors"),
        (2, "same", "above nearly all impostors"),
    ],
)
def test_leaning_and_the_share_of_impostors(score, label, standing):
    method = MethodScore(score, REFERENCE)
    assert (wording.verdict_label(method), wording.standing(method)) == (label, standing)


def test_without_a_verdict_there_is_no_leaning():
    few, none = MethodScore(0.1, Reference({"studio": Trials(LINE[:9], LINE)})), MethodScore(0.1, None)
    assert (few.leaning, none.leaning, none.impostors_below, wording.standing(none)) == (None, None, None, "")
