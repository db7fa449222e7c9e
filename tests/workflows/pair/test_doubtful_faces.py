"""Turned photos, covered faces and impossible points."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from PIL import Image

import faceviz
from benchmarks.doubtful_photos import OCCLUDERS, in_mask, in_sunglasses
from faceviz.engine.faces.crops import CropRecipe
from faceviz.engine.faces.face import TURNS, Face, as_points
from faceviz.engine.faces.finding.frames import frame_of, to_frame
from faceviz.engine.faces.rotation import face_in_file, turn_of
from faceviz.engine.schemas import as_json, checked
from faceviz.figures.charts.chart import Line
from faceviz.figures.pair.comparison_figure import comparison_figure
from faceviz.figures.pair.patch_maps import Look, face_chart, posterior_map
from faceviz.storage.corrections import Correction
from faceviz.storage.models.face_finders import load_finder, load_yunet
from faceviz.storage.photos.photo import photo_from_array, read_photo
from faceviz.workflows.pair.subjects import Subject, find_subject, quality_of
from faceviz.workflows.study.prepare.faces import prepare_faces
from faceviz.workflows.study.settings import Study
from tests.pairs import compare_subjects

PROFILE = Face(as_points([[52, 40], [60, 38], [70, 55], [52, 72], [59, 71]]), 85.0, "given")


@pytest.fixture(scope="module")
def found(london, yunet_path):
    paths = {name: getattr(london, name) for name in ("front", "smiling", "other")}
    paths["profile"] = london.profile.with_name("012_05.jpg")
    return {name: find_subject(read_photo(path), load_yunet(yunet_path)) for name, path in paths.items()}


def redrawn(subject, draw):
    return replace(subject, photo=photo_from_array(draw(subject.photo.pixels, subject.face), "drawn"))


@pytest.mark.parametrize("turn", TURNS[1:])
def test_a_turned_profile_has_the_upright_crop_though_profiles_are_not_levelled(turn):
    grey = np.random.default_rng(0).integers(256, size=(120, 90), dtype=np.uint8)
    lying = np.ascontiguousarray(np.rot90(grey, -turn // 90))
    face = face_in_file(PROFILE, turn, lying.shape[::-1])
    assert np.abs(CropRecipe().cut(lying, face) - CropRecipe().cut(grey, PROFILE)).mean() < 1
    assert turn_of(face.points) == turn
    assert checked(as_json(face), Face) == face


def test_points_in_the_wrong_order_are_not_taken_for_a_turn():
    frontal = ((30, 30), (70, 30), (50, 52), (34, 72), (66, 72))
    assert turn_of(tuple(frontal[n] for n in (3, 4, 2, 0, 1))) == turn_of(tuple(p[::-1] for p in frontal)) == 0


@pytest.mark.parametrize(("view", "turn"), [("front", 180), ("profile", 90)])
def test_a_turned_photo_scores_as_the_upright_one_and_keeps_its_own_pixels(found, either_finder, view, turn):
    pixels = found[view].photo.pixels[40:420:3, 40:400:3]
    with mock.patch.object(load_finder(), "search", wraps=load_finder().search) as search:
        upright = find_subject(photo_from_array(pixels, "upright"))
    assert (search.call_count, upright.face.turn) == (1, 0)
    lying = find_subject(photo_from_array(np.rot90(pixels, -turn // 90), "lying"))
    assert lying.face == face_in_file(upright.face, turn, lying.photo.size)
    clean, odd = (compare_subjects(found["smiling"], probe) for probe in (upright, lying))
    assert odd.scores["wiam"].score == pytest.approx(clean.scores["wiam"].score, abs=0.01)
    assert odd.verdict == clean.verdict
    assert [warning for warning in odd.warnings if "turned upright" in warning]


def test_a_profile_that_the_finder_nearly_took_is_found(shared_data):
    photo = read_photo(shared_data / "cfp" / "144" / "profile" / "01.jpg")
    assert load_finder().find(photo.grey) == []
    face = find_subject(photo).face
    assert face.turn == 0
    assert abs(face.yaw) > 45


@pytest.mark.parametrize("occluder", OCCLUDERS)
@pytest.mark.parametrize("view", ["front", "profile"])
def test_a_drawn_cover_is_named_and_placed(found, view, occluder):
    bare, covered = found[view], redrawn(found[view], OCCLUDERS[occluder])
    assert quality_of(bare.photo, bare.face).flaws == []
    cover, points = quality_of(covered.photo, covered.face).cover, bare.face.array
    on_eyes = "sunglasses" in occluder
    assert cover.parts == (("eyes",) if on_eyes else ("mouth",))
    assert cover.hides(to_frame(frame_of(points), points[[0, 3]])).tolist() == [on_eyes, not on_eyes]


def test_strangers_in_masks_are_not_called_the_same_and_the_figure_shows_why(found, yunet_path, monkeypatch):
    monkeypatch.setenv("FACEVIZ_DETECTOR", str(yunet_path))
    pair = [redrawn(found[name], in_mask) for name in ("front", "other")]
    result = faceviz.compare(*(subject.photo.pixels for subject in pair))
    assert "same" not in {score.verdict for score in result.scores.values()}
    assert "The probe photo has its nose and mouth covered, as by a mask." in result.warnings

    comparison = compare_subjects(*pair)
    (hatching,) = (
        each for each in face_chart(comparison, posterior_map(comparison), Look()).layers if isinstance(each, Line)
    )
    assert CropRecipe.eye_row < np.nanmin(hatching.y) < 70 < np.nanmax(hatching.y) <= CropRecipe.height
    assert all(axes.lines for axes in comparison_figure(comparison).axes[:3])


def test_the_built_in_finder_takes_a_masked_face_by_a_guess(found):
    photo = photo_from_array(redrawn(found["other"], in_mask).photo.pixels[60:400:2, 70:380:2], "masked")
    assert load_finder().find(photo.grey) == []
    assert quality_of(photo, find_subject(photo).face).cover.parts == ("mouth",)


def test_rendered_heads_that_have_lost_their_mark_are_drawn_and_have_no_other_flaw(heads):
    for photo in map(read_photo, (heads.front, heads.turned, heads.other)):
        assert quality_of(photo_from_array(photo.pixels, "unmarked"), photo.exact_face).flaws == ["drawn"]
        assert quality_of(photo, photo.exact_face).flaws == []


def test_real_sunglasses_are_covered(shared_data, yunet_path):
    for name in ("Jack_Nicholson", "Leon_Lai"):
        subject = find_subject(read_photo(shared_data / "lfw" / name / f"{name}_0001.jpg"), load_yunet(yunet_path))
        quality = quality_of(subject.photo, subject.central_face)
        assert [*map(quality.phrase, quality.flaws)] == ["has its eyes covered, as by sunglasses"]


@pytest.mark.parametrize(
    ("moves", "words"),
    [
        ([[0, 0], [0, 0], [0, -0.25], [0, 0], [0, 0]], "leave the mouth out of the crop"),
        ([[0, 0], [0, 0], [1.3, 0], [0, 0], [0, 0]], "not laid out like a face"),
        ([[0, -1.3]] * 5, "do not seem to lie on a face"),
    ],
)
def test_impossible_points_get_a_warning_and_no_same(found, moves, words):
    gallery, probe = found["smiling"], found["front"]
    comparison = compare_subjects(
        gallery, probe.with_points(as_points(probe.face.array + np.multiply(moves, probe.face.size)))
    )
    assert words in " ".join(comparison.warnings)
    assert comparison.judgement.is_barred and "same" not in {each.verdict for each in comparison.scores.values()}
    assert compare_subjects(gallery, probe).verdict == "same"


def test_a_study_lists_doubtful_photos_and_a_correction_keeps_the_turn(found, yunet_path, tmp_path, monkeypatch):
    monkeypatch.setenv("FACEVIZ_DETECTOR", str(yunet_path))
    photos = {
        "a/lying.png": np.rot90(found["profile"].photo.pixels),
        "a/plain.png": found["front"].photo.pixels,
        "b/shades.png": redrawn(found["other"], in_sunglasses).photo.pixels,
    }
    for name, pixels in photos.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / name, compress_level=1)
    lying, plain, shades = prepare_faces(Study(tmp_path), lambda *_: None).items
    assert (lying.face.turn, plain.quality.flaws, shades.quality.flaws[:1]) == (270, [], ["covered"])

    high_nose = plain.face.array
    high_nose[2, 1] -= 0.25 * plain.face.size
    corrections = {lying.digest: Correction(lying.face.points), plain.digest: Correction(as_points(high_nose))}
    faces = prepare_faces(Study(tmp_path), lambda *_: None, corrections)
    np.testing.assert_array_equal(faces.items[0].crop, lying.crop)
    assert len(faces.usable) == 3
    for words, name in (("turned upright", "lying"), ("covered", "shades"), ("misplaced", "plain")):
        assert [warning for warning in faces.warnings if words in warning and f"{name}.png" in warning]


def test_points_placed_on_a_face_that_lies_on_its_side_turn_it():
    subject = Subject(photo_from_array(np.zeros((90, 120), np.uint8), "a"), (), PROFILE)
    assert subject.with_points(face_in_file(PROFILE, 90, (120, 90)).points).face.turn == 90
