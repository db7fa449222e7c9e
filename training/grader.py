"""Rebuild resources/models/grader.npz: `python -m training.grader DATA_DIR YUNET_FILE`. It needs PyTorch.

Each example is a photo with one flaw added. A severity of one half is about where strangers who share the flaw begin
to score as one person.
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import typer

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.face import to_grey
from faceviz.engine.faces.finding.frames import frame_of, unit_of
from faceviz.engine.faces.inspector import GRADED_FLAWS, GRADER_SIDE, grader_view
from faceviz.engine.heads.render import render_head
from faceviz.storage.models import face_finders
from training import spoiling
from training.inspector_photos import Portrait, portraits
from training.saving import write_network

SEED, _VIEWS, _EPOCHS = 0, 100_000, 7
_SOURCES = {"lfw": 0.33, "cfp": 0.42, "london": 0.2, "rendered": 0.05}
_ADDED = {"": 0.3, "blurred": 0.12, "smeared": 0.11, "grainy": 0.13, "compressed": 0.12, "filtered": 0.22}
_RENDERED_PEOPLE, _RENDERED_SEED = 150, 900_003
# At a severity of 1, in face sizes: the blur's radius and the smear's length.
_WORST_BLUR, _WORST_SMEAR = 0.06, 0.26
# At a severity of 1: the noise in grey levels on a face of `_USUAL_SIZE` pixels.
_WORST_GRAIN, _USUAL_SIZE = 26.0, 60.0
# In pixels: what sampling alone blurs a photo by.
_PIXEL_BLUR = 0.6


def draw_examples(faces: Sequence[Portrait], count: int, random: np.random.Generator) -> tuple[Pixels, Floats]:
    """The views (count, side, side), and the severities (count, flaws), which are NaN where they are not known."""
    by_source = [[face for face in faces if face.source == source] for source in _SOURCES]
    views = np.empty((count, GRADER_SIDE, GRADER_SIDE), np.uint8)
    targets = np.empty((count, len(GRADED_FLAWS)), np.float32)
    for row, source in enumerate(random.choice(len(_SOURCES), count, p=list(_SOURCES.values()))):
        views[row], severities = _example(by_source[source][random.integers(len(by_source[source]))], random)
        targets[row] = [min(severities.get(flaw, 0.0), 1.0) for flaw in GRADED_FLAWS]
    return views, targets


def _example(face: Portrait, random: np.random.Generator) -> tuple[Pixels, dict[str, float]]:
    image, points = _as_another_camera_took_it(face, random)
    size, strength = unit_of(frame_of(points)), random.uniform(0.1, 1.25)
    flaw = str(random.choice(list(_ADDED), p=list(_ADDED.values())))
    severities = {"blurred": _PIXEL_BLUR / size / _WORST_BLUR, "drawn": float(face.source == "rendered")}
    if flaw == "blurred":
        image = spoiling.blurred(image, strength * _WORST_BLUR * size)
        strength = float(np.hypot(strength, severities["blurred"]))
    elif flaw == "smeared":
        image = spoiling.smeared(image, strength * _WORST_SMEAR * size, random.uniform(0, np.pi))
    elif flaw == "grainy":
        # Finer grain averages out in the view.
        gain, spread = random.uniform(0.25, 1), strength * _WORST_GRAIN * max(size / _USUAL_SIZE, 0.8)
        image = spoiling.grainy(gain * image, gain * spread, random)
    elif flaw == "compressed":
        image = spoiling.compressed(image, min(max(round(7.5 * np.sqrt(50 / size) / strength), 1), 100))
    elif flaw == "filtered":
        image, strength = _FILTERS[random.integers(len(_FILTERS))](image, size, random), 0.9
        severities["blurred"] = np.nan
    severities[flaw] = strength
    pixels = spoiling.as_pixels(image)
    if random.random() < 0.5:
        pixels = spoiling.compressed(pixels, int(random.integers(70, 98)))
    return grader_view(pixels, random.normal(points, 0.03 * size)), severities


def _as_another_camera_took_it(face: Portrait, random: np.random.Generator) -> tuple[np.ndarray, Floats]:
    """The face's surroundings at another size and exposure, perhaps cut tight or sharpened, and its points there."""
    size = unit_of(frame_of(face.points))
    before, after = size * (random.uniform(0.35, 0.9, (2, 2)) if random.random() < 0.2 else np.ones((2, 2)))
    left, top = corner = np.maximum(face.points.min(axis=0) - before, 0).astype(int)
    right, bottom = (face.points.max(axis=0) + after).astype(int) + 1
    image = face.grey[top:bottom, left:right]
    scale = random.choice([1.0, random.uniform(0.8, 1.5), random.uniform(22, 50) / size])
    shape = np.maximum(np.rint(scale * np.array(image.shape[::-1])), 8).astype(int)
    points = (face.points - corner + 0.5) * shape / image.shape[::-1] - 0.5
    resized = cv2.resize(image, shape.tolist(), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    toned: Floats = 255 * (resized.astype(np.float32) / 255) ** float(np.exp(random.normal(0, 0.25)))
    if random.random() < 0.2:
        toned = spoiling.sharpened(toned, random.uniform(0.6, 1.2), random.uniform(0, 1))
    gain = random.choice([1.0, random.uniform(0.3, 1), random.uniform(1, 1.8)], p=(0.7, 0.18, 0.12))
    return np.clip(gain * toned, 0, 255), points


# Each takes the image, the face's size in pixels, and the dice.
_FILTERS: tuple[Callable[[Floats, float, np.random.Generator], Floats], ...] = (
    lambda image, size, r: spoiling.sketched(image, size * r.uniform(0.03, 0.2)),
    lambda image, size, r: spoiling.sharpened(image, size * r.uniform(0.02, 0.06), r.uniform(3.5, 8)),
    lambda image, size, r: spoiling.posterised(image, int(r.integers(2, 6))),
    lambda image, size, r: spoiling.pixelated(image, max(size * r.uniform(0.07, 0.16), 3)),
    lambda image, size, r: spoiling.striped(
        image, size * r.uniform(0.06, 0.5), r.uniform(0, np.pi), r.uniform(0.15, 0.4)
    ),
    lambda image, size, r: spoiling.embossed(image, size * r.uniform(0.02, 0.05)),
    lambda image, size, r: spoiling.dithered(image, int(r.integers(3, 7))),
    lambda image, size, r: spoiling.written_over(image, size * r.uniform(0.15, 0.4), r),
    lambda image, size, r: spoiling.smoothed(image, size * r.uniform(0.13, 0.22)),
)


def _rendered_portraits(random: np.random.Generator) -> list[Portrait]:
    yaws = np.clip(random.normal(0, 35, 3 * _RENDERED_PEOPLE), -90, 90).tolist()
    heads = (render_head(shot // 3, yaw, seed=_RENDERED_SEED, shot=shot) for shot, yaw in enumerate(yaws))
    return [Portrait("rendered", "", to_grey(head.image), head.face.array) for head in heads]


def main(data: Path, yunet: Path) -> None:
    from training.inspector_network import fit_grader

    cv2.setNumThreads(1)
    random, report = np.random.default_rng(SEED), partial(print, file=sys.stderr, flush=True)
    faces = [*portraits(data, face_finders.read_yunet(yunet), ()), *_rendered_portraits(random)]
    report(f"Drawing {_VIEWS} views of {len(faces)} faces")
    grader = fit_grader(*draw_examples(faces, _VIEWS, random), _EPOCHS, random, report)
    write_network("grader", grader.layers, {"seed": SEED, "photos": len(faces)})


if __name__ == "__main__":
    typer.run(main)
