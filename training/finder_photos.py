"""The photos that the finder is trained on, with YuNet's points as labels, and ways to spoil them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.finding.frames import frame_of, mirrored, unit_of
from faceviz.engine.faces.finding.yunet import YuNet
from faceviz.storage.data_sets import london
from faceviz.storage.data_sets.london import Shot
from training import public_sets

# The set's views are nominally 45° and 90°; these are the best estimates of the real angles.
_LONDON_ANGLES = {0.0: 0.0, 45.0: 47.0, 90.0: 89.0}
_LFW_PEOPLE = 2400


@dataclass(frozen=True)
class Example:
    """`points` (5, 2) are the subject's. `faces` (N, 5, 2) are everyone's."""

    grey: Pixels
    points: Floats
    faces: Floats
    yaw: float | None
    source: str
    person: str


def training_shots(data: Path) -> dict[str, list[Shot]]:
    lfw = london.hold_out(public_sets.lfw(data / "lfw", "peopleDevTrain.txt"))[0]
    return {
        "london": london.hold_out(london.london(data / "london"))[0],
        "pointing04": london.hold_out(public_sets.pointing04(data / "pointing04"))[0],
        "lfw": [shot for shot in lfw if shot.series == 0][:_LFW_PEOPLE],
    }


def read_grey(path: Path) -> Pixels:
    return np.asarray(cv2.imdecode(np.frombuffer(path.read_bytes(), np.uint8), cv2.IMREAD_GRAYSCALE))


def label(shots: Iterable[Shot], source: str, yunet: YuNet) -> list[Example]:
    examples = []
    for shot in shots:
        grey = read_grey(shot.path)
        faces = np.array([points for _, points in yunet.locate(grey)])
        if len(faces):
            subject = np.linalg.norm(faces.mean(axis=1) - np.divide(grey.shape[::-1], 2), axis=1).argmin()
            yaw = shot.yaw
            if source == "london" and yaw:
                yaw = np.sign(yaw) * _LONDON_ANGLES[abs(yaw)]
            examples.append(Example(grey, faces[subject], faces, yaw, source, shot.person))
    return examples


def spoiled(example: Example, rng: np.random.Generator, mirror: bool = True) -> tuple[Pixels, Floats]:
    """The subject and their points, perhaps mirrored, stretched, cut tight, shrunk, blurred or badly lit."""
    grey, points = _cut(example, rng)
    if mirror and rng.random() < 0.5:
        grey, points = grey[:, ::-1], mirrored(points) + np.array([grey.shape[1] - 1, 0])
    unit = rng.uniform(8, 24) if rng.random() < 0.25 else rng.uniform(24, 36)
    scale = unit / unit_of(frame_of(points)) * np.array([np.exp(rng.normal(0, 0.05)), 1])
    size = np.maximum(np.rint(scale * grey.shape[::-1]), 4).astype(int)
    points = (points + 0.5) * size / grey.shape[::-1] - 0.5
    image = cv2.resize(grey, size.tolist(), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    return relit(image, rng, blur=unit / 16), points


def relit(image: Floats, rng: np.random.Generator, blur: float) -> Pixels:
    """Uneven light, tone curve, blur and noise on an image (H, W) with values from 0 to 1."""
    if rng.random() < 0.5:
        light = np.exp(rng.normal(0, 0.5, rng.integers(2, 7, 2))).astype(np.float32)
        image = image * cv2.resize(light / light.max(), image.shape[::-1], interpolation=cv2.INTER_LINEAR)
    image = image ** float(np.exp(rng.normal(0, 0.25)))
    if rng.random() < 0.25:
        image = np.asarray(cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, 1) * blur))
    image = image * (rng.uniform(40, 255) if rng.random() < 0.3 else 255)
    if rng.random() < 0.3:
        image = image + rng.normal(0, rng.uniform(0, 0.05) * image.mean(), image.shape)
    return np.clip(np.rint(image), 0, 255).astype(np.uint8)


def _cut(example: Example, rng: np.random.Generator) -> tuple[Pixels, Floats]:
    frame = frame_of(example.points)
    tight = rng.random() < 0.25
    before, after = rng.uniform(0.15, 0.9, (2, 2)) * unit_of(frame) if tight else [2.2 * unit_of(frame)] * 2
    corner = np.maximum(example.points.min(axis=0) - before, 0).astype(int)
    right, bottom = (example.points.max(axis=0) + after).astype(int) + 1
    return example.grey[corner[1] : bottom, corner[0] : right], example.points - corner
