"""How well one view of a head shows the surface that another view shows."""

from functools import lru_cache

import cv2
import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.heads.fields import floats
from faceviz.engine.heads.raster import Raster, rasterise
from faceviz.engine.heads.scene import Scene
from faceviz.engine.heads.shot import Camera, Shot, set_up_shot

_DEPTH_MAP_SIZE = 384
# Millimetres behind the nearest surface that still count as on it.
_DEPTH_TOLERANCE = 2.0


@lru_cache(maxsize=8)
def visibility(scene: Scene, other: Scene) -> Floats:
    """For each pixel of `scene` (size, size): the area that its surface takes up from `other`'s camera and yaw, as a
    fraction of the area that it takes up here, and at most 1. It is 0 where hidden there, and NaN on the backdrop.

    The head is `scene`'s in both views, so the answer does not depend on who is in `other`.
    """
    shot, camera = set_up_shot(scene.seed, scene.person, scene.shot), _camera(other)
    here = _raster(shot, shot.camera, scene.yaw, scene.size)
    on_head = here.row >= -1
    places, normals = here.sample(shot.vertices)[on_head], here.sample(shot.normals)[on_head]
    facing_here = shot.camera.foreshortening(places, normals, scene.yaw)
    facing_there = camera.foreshortening(places, normals, other.yaw)
    # Hair is two-sided, and its back may be what shows.
    ratio = np.clip(facing_there * np.sign(facing_here) / np.maximum(np.abs(facing_here), 1e-6), 0, 1)
    seen = np.full(on_head.shape, np.nan, np.float32)
    seen[on_head] = ratio * _is_in_front(places, shot, camera, other.yaw)
    seen.flags.writeable = False
    return seen


def _camera(scene: Scene) -> Camera:
    return set_up_shot(scene.seed, scene.person, scene.shot).camera


def _raster(shot: Shot, camera: Camera, yaw: float, size: int) -> Raster:
    return rasterise(camera.project(shot.vertices, yaw, size), shot.bust.mesh, size)


def _is_in_front(places: Floats, shot: Shot, camera: Camera, yaw: float) -> np.ndarray:
    size = _DEPTH_MAP_SIZE
    there = _raster(shot, camera, yaw, size)
    nearest = np.where(there.row >= -1, there.sample(floats(camera.project(shot.vertices, yaw, size)[2])), -1e6)
    # A steep surface recedes within a pixel, and must not hide itself.
    nearest = cv2.erode(floats(nearest), np.ones((3, 3), np.uint8))
    x, y, nearness = camera.project(places, yaw, size)
    column, row = (np.clip(np.rint(along), 0, size - 1).astype(np.intp) for along in (x, y))
    return np.asarray(nearness >= nearest[row, column] - _DEPTH_TOLERANCE)
