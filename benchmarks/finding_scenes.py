"""Hard versions of a photo, and pictures with no face, for the finding benchmark and its tests."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.finding.frames import frame_of, to_photo, unit_of

Scene: TypeAlias = tuple[Pixels, Floats]
"""A grey image and its face's points (5, 2)."""

# From brow to chin, in face units.
_FACE_HEIGHT = 2.2


def resized(scene: Scene, width: int, height: int) -> Scene:
    grey, points = scene
    method = cv2.INTER_AREA if width < grey.shape[1] else cv2.INTER_CUBIC
    image = np.asarray(cv2.resize(grey, (width, height), interpolation=method), np.uint8)
    return image, (points + 0.5) * (width, height) / grey.shape[::-1] - 0.5


def cut(scene: Scene, width: float, height: float) -> Scene:
    """A window measured in face units, centred on the face's cheek so that it keeps a profile's nose."""
    grey, points = scene
    frame = frame_of(points)
    reach = np.array([width, height]) / 2 * unit_of(frame)
    centre = frame[:, 2] - (0.7 * (points[2, 0] - frame[0, 2]), 0)
    corner = np.maximum(centre - reach, 0).astype(int)
    right, bottom = (centre + reach).astype(int)
    return grey[corner[1] : bottom, corner[0] : right], points - corner


def scaled(scene: Scene, factor: float) -> Scene:
    return resized(scene, round(scene[0].shape[1] * factor), round(scene[0].shape[0] * factor))


def tiny(scene: Scene) -> Scene:
    return scaled(scene, 22 / _FACE_HEIGHT / unit_of(frame_of(scene[1])))


def rolled(scene: Scene, degrees: float) -> Scene:
    grey, points = scene
    turn = np.asarray(cv2.getRotationMatrix2D(points.mean(axis=0).tolist(), degrees, 1), dtype=np.float64)
    image = cv2.warpAffine(grey, turn, grey.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(image), to_photo(turn, points)


def dark(scene: Scene) -> Scene:
    noise = np.random.default_rng(0).normal(0, 1, scene[0].shape)
    return np.clip(scene[0] * 0.12 + noise, 0, 255).astype(np.uint8), scene[1]


def blurred(scene: Scene) -> Scene:
    return np.asarray(cv2.GaussianBlur(scene[0], (0, 0), 0.08 * unit_of(frame_of(scene[1])))), scene[1]


HARDSHIPS: dict[str, Callable[[Scene], Scene]] = {
    "as it is": lambda scene: scene,
    "tight crop": partial(cut, width=1.9, height=_FACE_HEIGHT),
    "92x112": lambda scene: resized(cut(scene, 2.55, 3.1), 92, 112),
    "22 px face": tiny,
    "dark": dark,
    "blurred": blurred,
    "rolled 25°": lambda scene: rolled(scene, 25 if int(scene[1].sum()) % 2 else -25),
}


def group_photo(scenes: Sequence[Scene], width: int) -> tuple[Pixels, list[Floats]]:
    """Rows of six faces, each about a fiftieth of the photo's width, and everyone's points."""
    photo = np.full((width * 3 // 4, width), 200, np.uint8)
    side, everyone = width // 20, []
    for index, scene in enumerate(scenes):
        tile, points = resized(cut(scene, 5, 5), side, side)
        left, top = (1 + 3 * (index % 6)) * side, (1 + 2 * (index // 6)) * side
        photo[top : top + side, left : left + side] = tile
        everyone.append(points + np.array([left, top]))
    return photo, everyone


def faceless_patterns(seed: int) -> dict[str, Pixels]:
    rng = np.random.default_rng(seed)
    height, width = rng.integers(100, 500, 2).tolist()
    rows, columns = np.indices((height, width))
    square = rng.integers(4, 40)
    text = np.full((height, width), 255, np.uint8)
    size = rng.uniform(0.4, 2)
    for row in range(20, height, int(32 * size)):
        words = rng.permutation(["Look", "no face", "here,", "only", "8 good", "WORDS", "0.0", "of text"])
        cv2.putText(text, " ".join(words), (4, row), cv2.FONT_HERSHEY_SIMPLEX, size, (0,), 2, cv2.LINE_AA)
    clouds = cv2.GaussianBlur(rng.normal(size=(height, width)), (0, 0), rng.uniform(2, 10))
    patterns = {
        "blank": np.full((height, width), rng.integers(256)),
        "noise": rng.integers(256, size=(height, width)),
        "clouds": np.clip(128 + 50 * clouds / clouds.std(), 0, 255),
        "gradient": (rows + columns) * 255 / (height + width),
        "text": text,
        "checkerboard": (rows // square + columns // square) % 2 * 255,
    }
    return {name: image.astype(np.uint8) for name, image in patterns.items()}
