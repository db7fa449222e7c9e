import cv2
import numpy as np
import pytest

from faceviz import InputError
from faceviz.engine.faces.crops import CropRecipe
from faceviz.engine.faces.face import Face, as_points

FRONTAL = np.array([[100, 100], [160, 100], [130, 140], [108, 170], [152, 170]], float)
RECIPE = CropRecipe()


def rolled(points, degrees):
    angle = np.radians(degrees)
    return points @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def in_crop(points, yaw):
    transform = RECIPE.transform(Face(as_points(points), yaw, "given"))
    return points @ transform[:, :2].T + transform[:, 2]


@pytest.mark.parametrize("roll", [0, 3, -25, 170])
def test_a_frontal_face_is_levelled_scaled_and_centred(roll):
    np.testing.assert_allclose(in_crop(rolled(FRONTAL, roll) * 2.5, 0)[:3], [[27.5, 35], [69.5, 35], [48.5, 63]])


def test_the_centre_follows_mouth_and_nose():
    turned = FRONTAL + np.array([[0, 0], [0, 0], [20, 0], [5, 0], [5, 0]])
    between_eyes = in_crop(turned, 0)[:2, 0].mean()
    assert 48.5 - between_eyes == pytest.approx((0.9 * 5 - 1.1 * 20) * 28 / 40)


@pytest.mark.parametrize(("yaw", "roll", "left_over"), [(45, 30, 3), (-45, 2, 1.92), (90, 20, 20)])
def test_a_turned_face_is_levelled_only_as_far_as_its_points_can_be_trusted(yaw, roll, left_over):
    x, y = np.subtract(*in_crop(rolled(FRONTAL, roll), yaw)[1::-1])
    assert np.degrees(np.arctan2(y, x)) == pytest.approx(left_over, abs=0.01)


def test_the_outline_is_where_the_crop_comes_from():
    outline = RECIPE.outline(Face(as_points(FRONTAL), 0, "given"))
    np.testing.assert_allclose(outline[[0, 2]], np.array([[-49, -35.5], [49, 79.5]]) * 40 / 28 + (130, 100))


def test_resolution_does_not_matter():
    random = np.random.default_rng(0)
    scene = cv2.resize(random.uniform(40, 215, (30, 30)), (2400, 2400), interpolation=cv2.INTER_CUBIC)
    large = np.clip(scene + random.normal(0, 30, scene.shape), 0, 255).astype(np.uint8)
    small = cv2.resize(large, (300, 300), interpolation=cv2.INTER_AREA)
    from_large = RECIPE.cut(large, Face(as_points((FRONTAL + 0.5) * 8 - 0.5), 0, "given"))
    assert np.abs(from_large - RECIPE.cut(small, Face(as_points(FRONTAL), 0, "given"))).mean() < 1.5


def test_a_nose_above_the_eyes_is_refused():
    with pytest.raises(InputError, match="nose tip is not below"):
        in_crop(FRONTAL[[1, 0, 2, 3, 4]], 0)
