from itertools import combinations, pairwise

import numpy as np
import pytest

from benchmarks.heads import detect_heads
from faceviz.engine.faces.crops import CropRecipe, standardise
from faceviz.engine.faces.face import to_grey
from faceviz.engine.heads.bust import build_bust
from faceviz.engine.heads.raster import Mesh, rasterise
from faceviz.engine.heads.render import render_head
from faceviz.engine.heads.shot import set_up_shot
from faceviz.engine.heads.surface import COLUMNS, TEXELS_PER_CELL
from faceviz.errors import InputError


def difference(first, second):
    return np.abs(first.image.astype(float) - second.image).mean()


def gaps_to_the_surface_seen(person, yaw):
    """Millimetres from each of the five points to whatever its pixel shows."""
    shot = set_up_shot(0, person, 0)
    raster = rasterise(shot.camera.project(shot.vertices, yaw, 384), shot.bust.mesh, 384)
    x, y = np.rint(render_head(person, yaw).face.array).astype(int).T
    return np.linalg.norm(raster.sample(shot.vertices)[y, x] - shot.points, axis=1)


def test_the_same_arguments_give_the_same_head_whatever_is_cached():
    first = render_head(1, 25, seed=3, shot=2, size=128)
    build_bust.cache_clear()
    set_up_shot.cache_clear()
    render_head(1, -60, seed=3, shot=1)
    second = render_head(1, 25, seed=3, shot=2, size=128)
    assert np.array_equal(first.image, second.image)
    assert first.face == second.face


@pytest.mark.parametrize("size", [16, 97, 512])
def test_size_scales_the_picture_and_its_points(size):
    head = render_head(0, 40, size=size)
    assert (head.image.shape, head.image.dtype) == ((size, size, 3), np.uint8)
    assert (head.face.yaw, head.face.finder) == (40, "given")
    assert np.allclose((head.face.array + 0.5) / size, (render_head(0, 40).face.array + 0.5) / 384, atol=1e-5)


@pytest.mark.parametrize("change", [{"person": 1}, {"seed": 1}, {"shot": 1}])
def test_person_seed_and_shot_each_change_the_picture(change):
    assert difference(render_head(0, 0), render_head(**{"person": 0, "yaw": 0, **change})) > 3


def test_harsh_light_darkens_the_far_cheek_and_moves_no_point():
    studio, harsh = (render_head(0, 0, size=128, harshness=amount) for amount in (0, 1))
    assert harsh.face == studio.face
    cheeks = np.rint((studio.face.array[:2] + studio.face.array[3:]) / 2).astype(int)
    (near, far), (harsh_near, harsh_far) = (to_grey(head.image)[cheeks[:, 1], cheeks[:, 0]] for head in (studio, harsh))
    assert harsh_far / harsh_near < 0.6 * (far / near)


def test_grey_crops_of_one_person_are_the_most_alike():
    heads = {(person, shot): render_head(person, 0, shot=shot, size=256) for person in range(5) for shot in (0, 1)}
    crops = {key: standardise(CropRecipe().cut(to_grey(h.image), h.face)) for key, h in heads.items()}
    likeness = {True: [], False: []}
    for first, second in combinations(crops, 2):
        likeness[first[0] == second[0]].append((crops[first] * crops[second]).mean())
    assert np.median(likeness[True]) > np.percentile(likeness[False], 90)


@pytest.mark.parametrize("yaw", [-90, -25, 25, 90])
def test_positive_yaw_points_the_nose_to_the_right(yaw):
    points = render_head(2, yaw).face.array
    assert np.sign(yaw) * (points[2, 0] - points[:2, 0].mean()) > 8


@pytest.mark.parametrize("person", range(3))
def test_frontal_points_are_in_order_and_the_eye_points_are_on_the_pupils(person):
    head = render_head(person, 0)
    left_eye, right_eye, nose, left_mouth, right_mouth = head.face.array
    assert left_eye[0] < nose[0] < right_eye[0]
    assert left_mouth[0] < nose[0] < right_mouth[0]
    assert left_eye[1] < nose[1] < left_mouth[1]
    for x, y in np.rint([left_eye, right_eye]).astype(int):
        assert to_grey(head.image)[y, x] < 50


@pytest.mark.parametrize("person", range(3))
def test_the_far_eye_and_mouth_corner_are_hidden_in_profile(person):
    assert gaps_to_the_surface_seen(person, 0).max() < 3
    for yaw, near, far in [(90, [0, 3], [1, 4]), (-90, [1, 4], [0, 3])]:
        gaps = gaps_to_the_surface_seen(person, yaw)
        assert gaps[far].min() > 20
        assert gaps[near[1]] < 5


def test_nothing_jumps_as_the_head_turns():
    frames = [render_head(2, yaw, size=128) for yaw in np.arange(-2, 2.1, 0.5)]
    steps = [difference(first, second) for first, second in pairwise(frames)]
    assert 0 < max(steps) < min(2, 1.5 * min(steps))


def test_the_nearer_surface_wins_except_through_its_holes():
    projected = np.zeros((3, 4, COLUMNS), dtype=np.float32)
    for top, nearness in [(0, 5), (2, 1)]:
        projected[:, top : top + 2, :2] = [[[1.5, 9.5]] * 2, [[1.5] * 2, [9.5] * 2], [[nearness] * 2] * 2]
    solid = np.ones((4 * TEXELS_PER_CELL, COLUMNS * TEXELS_PER_CELL), dtype=bool)
    solid[: 2 * TEXELS_PER_CELL, TEXELS_PER_CELL:] = False
    raster = rasterise(projected, Mesh(np.array([0, 2 * COLUMNS]), np.zeros(2, dtype=bool), solid), 12)
    part = (np.arange(2, 10) - 1.5) / 8
    assert (raster.row >= 0).sum() == 64
    assert np.allclose(raster.column[2:10, 2:10], part)
    assert np.allclose(raster.row[2:10, 2:10], part[:, None] + 2 * (part > 0.5))


@pytest.mark.parametrize("bad", [{"yaw": 91}, {"yaw": np.nan}, {"person": -1}, {"shot": -1}, {"size": 0}])
def test_bad_arguments_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        render_head(**{"person": 0, "yaw": 0, **bad})


def test_yunet_finds_the_heads_at_the_same_crop_scale(yunet_path):
    detections = detect_heads(yunet_path, range(4))
    assert np.mean([each.in_colour for each in detections]) >= 0.95
    assert np.mean([each.in_grey for each in detections]) >= 0.95
    assert np.nanmean([each.scale_ratio for each in detections]) == pytest.approx(1, abs=0.05)
