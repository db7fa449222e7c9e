"""The rows of the photo table that are about faces, with real photos and both finders."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageFilter

import faceviz
from faceviz.engine.evaluation.reference import Reference
from faceviz.storage.models.files import load_model
from faceviz.storage.photos.photo import photo_from_array, read_photo
from faceviz.workflows.pair.compare import compare_photos
from faceviz.workflows.pair.subjects import find_subject

pytestmark = pytest.mark.usefixtures("either_finder")


def opened(path):
    with Image.open(path) as image:
        return image.convert("RGB")


def face_in(image):
    return find_subject(photo_from_array(np.asarray(image), "a")).face


def warnings_for(london, image):
    result = faceviz.compare(london.smiling, np.asarray(image))
    assert np.isfinite(result.scores["wiam"].score)
    return " ".join(result.warnings)


def test_a_clean_pair_has_no_warning(london, either_finder):
    result = faceviz.compare(london.front, london.turned)
    assert result.warnings == []
    assert result.gallery.finder == either_finder
    assert abs(result.gallery.yaw) < 8
    assert 35 < result.probe.yaw < 60


def test_a_photo_on_its_side_in_sixteen_bit_grey_scores_as_the_clean_one(london, tmp_path):
    grey = read_photo(london.front).grey
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(grey) * np.uint16(16)).save(tmp_path / "a.png", exif=exif)
    clean, odd = (faceviz.compare(path, london.turned) for path in (london.front, tmp_path / "a.png"))
    assert (odd.gallery, odd.scores) == (clean.gallery, clean.scores)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory as Linux reports it")
@pytest.mark.parametrize("suffix", ["jpg", "png"])
def test_77_megapixels_are_read_in_under_a_gigabyte(london, tmp_path, suffix):
    path, scale = tmp_path / f"huge.{suffix}", 8775 / 450
    opened(london.front).resize((8775, 8775), Image.Resampling.NEAREST).save(path, compress_level=1)
    program = (
        "import faceviz, json, re, sys; eye = faceviz.compare(*sys.argv[1:]).gallery.points['left_eye'];"
        "print(json.dumps([eye, re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1]]))"
    )
    eye, kilobytes = json.loads(subprocess.check_output([sys.executable, "-c", program, path, london.turned]))
    assert int(kilobytes) < 1e6
    np.testing.assert_allclose(np.divide(eye, scale), face_in(opened(london.front)).points[0], atol=3)


@pytest.mark.parametrize("view", ["front", "turned"])
def test_a_tight_crop_and_a_thumbnail_are_found(london, view):
    image = opened(getattr(london, view))
    face = face_in(image)
    corner = np.rint(face.array.min(axis=0) - face.size * np.array([0.4, 0.5]))
    tight = image.crop((*corner, *np.rint(face.array.max(axis=0) + face.size * np.array([0.4, 0.5]))))
    np.testing.assert_allclose(face_in(tight).array + corner, face.array, atol=0.12 * face.size)
    thumbnail = image.crop((87, 60, 363, 396)).resize((92, 112), Image.Resampling.LANCZOS)
    np.testing.assert_allclose(face_in(thumbnail).array * 3 + (88, 61), face.array, atol=0.12 * face.size)


def test_in_a_group_the_largest_face_is_taken_with_a_warning(london):
    group = Image.new("RGB", (760, 450), "white")
    group.paste(opened(london.other).resize((300, 300)), (0, 60))
    group.paste(opened(london.front), (310, 0))
    result = faceviz.compare(np.asarray(group), london.turned)
    assert result.gallery.points["nose"][0] > 310
    assert result.warnings == ["The gallery photo has 2 faces, and the largest was used."]


def test_no_face_gives_no_score_and_names_the_photo(london, heads):
    with pytest.raises(faceviz.NoFaceError, match=r"blank\.png: no face"):
        faceviz.compare(london.front, heads.blank)


@pytest.mark.parametrize(
    ("spoil", "word"),
    [
        (lambda image: image.resize((90, 90), Image.Resampling.LANCZOS), "has a tiny face"),
        (lambda image: image.point(lambda level: level * 0.15), "is too dark"),
        (lambda image: image.filter(ImageFilter.GaussianBlur(4)), "is blurred"),
    ],
)
def test_a_poor_face_is_scored_with_a_warning(london, spoil, word):
    assert f"The probe photo {word}" in warnings_for(london, spoil(opened(london.front)))


def test_the_same_photo_twice_is_scored_with_a_warning_even_if_saved_again(london, tmp_path):
    opened(london.smiling).save(tmp_path / "copy.jpg", quality=70)
    assert "same photo" in warnings_for(london, opened(london.smiling))
    assert "same photo" in warnings_for(london, opened(tmp_path / "copy.jpg"))
    assert "same photo" not in warnings_for(london, opened(london.front))


def test_a_yaw_outside_the_range_is_scored_with_a_warning(london):
    assert "outside the model's range" in " ".join(faceviz.compare(london.front, london.turned, probe_yaw=120).warnings)


def test_a_studio_only_reference_is_said_to_be_one(london):
    model = load_model("photos")
    band = model.band(0, 45)
    references = {key: Reference({"studio": each.by_kind["studio"]}) for key, each in band.references.items()}
    photos = read_photo(london.front), read_photo(london.turned)
    assert "studio photos alone" not in " ".join(compare_photos(*photos).warnings)
    result = compare_photos(*photos, model=replace(model, bands=(replace(band, references=references),)))
    assert "studio photos alone" in " ".join(result.warnings)
