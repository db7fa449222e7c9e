from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from benchmarks.finding import central_face, crop_scale, eye_error, first_face, makers_points, matches
from benchmarks.finding_scenes import HARDSHIPS, faceless_patterns, group_photo, scaled
from faceviz.engine.faces.face import MIRRORED_ORDER, Face, as_points, to_grey
from faceviz.engine.faces.finding.frames import frame_at, frame_of, to_frame, to_photo, view
from faceviz.engine.faces.finding.search import canvas_of, distinct_faces
from faceviz.engine.heads.render import render_head
from faceviz.storage.data_sets import london as london_set
from faceviz.storage.models.face_finders import load_builtin_finder, load_yaw_estimator, load_yunet
from training import public_sets
from training.finder_photos import read_grey, training_shots

SHAPE = np.array([[-0.5, -0.5], [0.5, -0.5], [0.0, 0.1], [-0.4, 0.5], [0.4, 0.5]])


@pytest.fixture(params=["builtin", "yunet"])
def finder(request):
    if request.param == "builtin":
        return load_builtin_finder()
    return load_yunet(request.getfixturevalue("yunet_path"))


@pytest.fixture(scope="module")
def london(shared_data):
    """Held-out neutral photos by yaw."""
    shots = london_set.hold_out(london_set.london(shared_data / "london"))[1]
    return {yaw: [s for s in shots if s.yaw == yaw and s.series == 0] for yaw in (-90, -45, 0, 45, 90)}


@pytest.fixture(scope="module")
def frontal(london):
    return [(read_grey(shot.path), makers_points(shot)) for shot in london[0]]


@pytest.fixture(scope="module")
def head():
    return render_head(0, 25, size=192)


def test_a_frame_recovers_place_size_and_roll():
    frame = frame_at(np.array([80.0, 50.0]), 30.0, 0.4)
    points = to_photo(frame, SHAPE)
    np.testing.assert_allclose(frame_of(points), frame, atol=1e-9)
    np.testing.assert_allclose(to_frame(frame, points), SHAPE, atol=1e-9)


@pytest.mark.parametrize("scale", [0.25, 1.0, 2.0])
def test_views_and_canvases_keep_a_spot_in_its_place(scale):
    grey = np.zeros((200, 240), np.uint8)
    grey[96:104, 128:136] = 255
    spot = np.array([131.5, 99.5])

    def centroid(image):
        return (np.indices(image.shape)[::-1] * image).sum(axis=(1, 2)) / image.sum()

    canvas = canvas_of(grey, scale, 7)
    np.testing.assert_allclose(canvas.to_photo(centroid(canvas.pixels)), spot, atol=0.1)
    frame = frame_at(np.array([125.0, 105.0]), 20.0, 0.3)
    seen = (centroid(view(grey, frame, 80, 20 * scale)) - 39.5) / (20 * scale)
    np.testing.assert_allclose(to_photo(frame, seen), spot, atol=0.1)


def test_duplicate_outlying_and_unalignable_faces_are_dropped():
    def candidate(x, unit, shape=SHAPE):
        points = shape * unit + (x, 100)
        return Face(as_points(points), 0.0, "builtin"), frame_of(points)

    nose_up = SHAPE - [[0, 0], [0, 0], [0, 0.8], [0, 0], [0, 0]]
    small, large = candidate(50, 10), candidate(150, 30)
    found = [small, large, candidate(160, 40), candidate(-50, 20), candidate(300, 50, nose_up)]
    assert distinct_faces(found, (200, 400)) == [large[0], small[0]]


def test_yaw_follows_the_nose_and_is_antisymmetric():
    grey = np.random.default_rng(0).integers(256, size=(120, 120), dtype=np.uint8)
    points = (SHAPE * (0.75, 1) + [[0, 0], [0, 0], [0.35, 0], [0, 0], [0, 0]]) * 18 + 60
    estimate = load_yaw_estimator().estimate
    yaw = estimate(grey, points)
    assert 25 < yaw < 65
    flipped = points[list(MIRRORED_ORDER)] * (-1, 1) + (119, 0)
    assert estimate(grey[:, ::-1], flipped) == pytest.approx(-yaw, abs=0.1)


@pytest.mark.parametrize("points", [np.zeros((5, 2)), SHAPE * 5000, -SHAPE * 20 - 300])
def test_yaw_is_finite_wherever_the_user_puts_the_points(points):
    assert abs(load_yaw_estimator().estimate(np.full((40, 40), 9, np.uint8), points)) <= 90


@pytest.mark.parametrize("shape", [(1, 1), (1, 1, 3), (1, 4096), (12, 12), (4096, 13), (31, 33, 3)])
def test_any_size_is_searched_in_silence(finder, shape, capfd):
    assert finder.find(np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)) == []
    assert capfd.readouterr() == ("", "")


def test_patterns_hold_no_face(finder):
    assert [name for name, image in faceless_patterns(0).items() if finder.find(image)] == []


def test_a_rendered_head_is_found_alike_in_colour_in_grey_and_from_two_threads(finder, head):
    (face,) = finder.find(head.image)
    assert matches(face, head.face.array)
    assert face.yaw == pytest.approx(25, abs=15)
    grey = to_grey(head.image)
    other = grey[10:, ::-1]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(finder.find, [grey, other] * 2)) == [[face], finder.find(other)] * 2


def test_training_sees_no_held_out_person(shared_data, london):
    trained = {name: {shot.person for shot in shots} for name, shots in training_shots(shared_data).items()}
    assert not trained["london"] & {shot.person for shot in london[0]}
    assert len(trained["pointing04"]) == 10
    assert not trained["lfw"] & {s.person for s in public_sets.lfw(shared_data / "lfw", "peopleDevTest.txt")}


def test_builtin_eyes_are_on_the_pupils_and_its_scale_is_yunets(frontal, yunet_path):
    ours = [first_face(load_builtin_finder(), grey) for grey, _ in frontal[::2]]
    errors = [eye_error(face, truth) for face, (_, truth) in zip(ours, frontal[::2], strict=True)]
    assert np.mean(np.less(errors, 0.1)) >= 0.9
    yunets = [first_face(load_yunet(yunet_path), grey) for grey, _ in frontal[::2]]
    ratios = [crop_scale(a) / crop_scale(b) for a, b in zip(ours, yunets, strict=True)]
    assert np.mean(np.abs(np.subtract(ratios, 1))) < 0.05
    assert {face.finder for face in ours} == {"builtin"}
    assert {face.finder for face in yunets} == {"yunet"}


@pytest.mark.parametrize("hardship", list(HARDSHIPS)[1:])
def test_hard_photos_give_one_face_in_the_right_place(finder, frontal, hardship):
    for grey, points in map(HARDSHIPS[hardship], frontal[::9]):
        (face,) = finder.find(grey)
        assert matches(face, points)


@pytest.mark.parametrize(("nominal", "expected"), [(-90, -87), (-45, -47), (0, 0), (45, 47), (90, 87)])
def test_london_views_are_found_at_their_yaw_also_when_cut_tight(finder, london, nominal, expected):
    photos = [read_grey(shot.path) for shot in london[nominal][::9]]
    found = [(grey, face) for grey in photos if (face := first_face(finder, grey))]
    # The built-in finder misses one of the 136 held-out profiles, and it is among these.
    may_miss = nominal == 90 and finder is load_builtin_finder()
    assert len(found) >= len(photos) - may_miss
    assert np.mean([face.yaw for _, face in found]) == pytest.approx(expected, abs=7)
    grey, face = found[1]
    tight, points = HARDSHIPS["tight crop"]((grey, face.array))
    assert matches(first_face(finder, tight), points)


def test_yaw_error_on_pointing04_is_under_ten_degrees(shared_data, yunet_path):
    shots = london_set.hold_out(public_sets.pointing04(shared_data / "pointing04"))[1]
    shots = [shot for shot in shots if abs(shot.yaw) <= 60][::2]
    errors = [first_face(load_yunet(yunet_path), read_grey(shot.path)).yaw - shot.yaw for shot in shots]
    assert np.abs(errors).mean() <= 10


def test_both_finders_agree_on_everyday_photos(shared_data, yunet_path):
    for shot in [s for s in public_sets.lfw(shared_data / "lfw", "peopleDevTest.txt") if not s.series][::200]:
        grey = read_grey(shot.path)
        assert matches(central_face(load_builtin_finder(), grey), central_face(load_yunet(yunet_path), grey).array)


def test_points_barely_depend_on_resolution(finder, frontal):
    face = first_face(finder, frontal[0][0])
    huge, expected = scaled((frontal[0][0], face.array), 9)
    (again,) = finder.find(huge)
    assert np.abs(again.array - expected).max() < 0.03 * again.size


def test_everyone_in_a_group_is_found_once_largest_first(finder, frontal):
    photo, everyone = group_photo(frontal[:12], 1280)
    faces = finder.find(photo[:400])
    assert len(faces) == 12
    assert all(any(matches(face, points) for face in faces) for points in everyone)
    assert [face.size for face in faces] == sorted((face.size for face in faces), reverse=True)
