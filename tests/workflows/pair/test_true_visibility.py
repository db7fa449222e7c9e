import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin
from scipy.stats import spearmanr

from faceviz.engine.heads.render import render_head
from faceviz.engine.heads.scene import Scene
from faceviz.engine.heads.shot import set_up_shot
from faceviz.engine.heads.visibility import visibility
from faceviz.storage.photos.photo import photo_from_array, read_photo
from faceviz.storage.workspaces.attachments import embed, unembed
from faceviz.workflows.examples import rendered_subject
from faceviz.workflows.pair.visibility import rank_correlation, true_visibility, why_no_truth
from tests.pairs import compare_subjects

KEY = "faceviz rendered head"


def scene(yaw, shot=0):
    return Scene(2, yaw, 0, shot, 384)


def test_a_view_shows_all_of_itself_and_the_other_profile_none():
    same = visibility(scene(40), scene(40))
    assert np.isnan(same[0, 0]) and np.nanmean(same) > 0.995
    assert np.nanmean(visibility(scene(90), scene(-90))) < 0.02


def test_visibility_is_the_ratio_of_the_areas_on_screen():
    shot = set_up_shot(0, 2, 0)
    here, there = (shot.camera.project(shot.vertices[: shot.bust.face_rows], yaw, 384)[:2] for yaw in (60, 0))

    def areas(pixels):
        down, across = np.gradient(pixels, axis=(1, 2))
        return across[0] * down[1] - across[1] * down[0]

    x, y, z = np.moveaxis(shot.vertices[: shot.bust.face_rows], -1, 0)
    cheek = (x > -60) & (x < -38) & (y > -55) & (y < -20) & (z > 30)
    columns, rows = np.rint(here[:, cheek]).astype(int)
    wanted = np.minimum(areas(there)[cheek] / areas(here)[cheek], 1)
    assert 0.3 < wanted.mean() < 0.9
    assert np.abs(visibility(scene(60), scene(0))[rows, columns] - wanted).mean() < 0.01


def test_the_nose_hides_the_far_cheek():
    shot = set_up_shot(0, 2, 0)
    seen = visibility(scene(0), scene(45))
    columns, rows = np.rint(shot.camera.project(shot.points, 0, 384)[:2]).astype(int)
    beside_the_nose = seen[rows[2] - 8 : rows[2], columns[2] + 14 : columns[2] + 26]
    assert np.median(beside_the_nose) == 0


@pytest.mark.parametrize(("yaw", "tuned"), [(-60, False), (60, True)])
def test_the_truth_is_low_on_the_near_cheek(yaw, tuned):
    gallery, probe = (rendered_subject(render_head(2, turn)) for turn in (0, yaw))
    comparison = compare_subjects(gallery, probe, tuned=tuned)
    truth = true_visibility(comparison).reshape(comparison.grid.shape)[:, :: np.sign(yaw)]
    assert why_no_truth(comparison) == ""
    assert np.nanmin(truth) >= 0 and np.nanmax(truth) <= 1
    assert np.nanmean(truth[:, :4]) + 0.3 < np.nanmean(truth[:, -8:])


def test_an_unknown_geometry_says_why():
    head = rendered_subject(render_head(2, 0))
    for photo, reason in (
        (photo_from_array(head.photo.pixels, "a photo"), "the gallery is not one"),
        (replace(head.photo, scene=None), "gallery was edited"),
    ):
        comparison = compare_subjects(replace(head, photo=photo), head, model="rendered")
        assert true_visibility(comparison) is None
        assert reason in why_no_truth(comparison)


def test_the_scene_travels_in_a_file_and_in_a_workspace(heads):
    photo = read_photo(heads.turned)
    assert photo.scene == scene(40, shot=2)
    assert unembed(embed(photo), photo.size, Path("w")).scene == photo.scene


@pytest.mark.parametrize(
    "change", [{"person": -1}, {"seed": 1.5}, {"shot": "2"}, {"yaw": float("nan")}, {"size": 200}, {"x": 1}, "pixels"]
)
def test_a_senseless_or_stale_scene_is_dropped(heads, tmp_path, change):
    with Image.open(heads.turned) as image:
        note, pixels = json.loads(image.info[KEY]), np.array(image)
    if change == "pixels":
        pixels[0, 0] ^= 1
    else:
        note["scene"] |= change
    info = PngImagePlugin.PngInfo()
    info.add_text(KEY, json.dumps(note))
    Image.fromarray(pixels).save(tmp_path / "head.png", pnginfo=info, compress_level=0)
    photo = read_photo(tmp_path / "head.png")
    assert photo.rendered and photo.scene is None


def test_the_rank_correlation_is_spearmans_with_ties_and_without_the_backdrop():
    random = np.random.default_rng(0)
    truth = random.integers(4, size=200).astype(float)
    delta = np.minimum(truth + random.normal(size=200), 2)
    truth[::7] = np.nan
    assert rank_correlation(delta, truth) == pytest.approx(spearmanr(delta, truth, nan_policy="omit")[0])
    assert rank_correlation(np.ones(200), truth) == 0
