"""Copies of photos with one flaw each, for `benchmarks.strangers`."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
from PIL import Image

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.heads.render import render_head
from faceviz.storage.data_sets.london import Shot
from faceviz.storage.photos.photo import read_photo
from training import spoiling

Flaw: TypeAlias = Callable[[Pixels, np.random.Generator], np.ndarray]

# The flaws' sizes are in pixels of a CFP photo this wide. LFW's photos keep their size.
_WIDTH = 170


def _through_frosted_glass(image: Pixels, random: np.random.Generator) -> Pixels:
    y, x = np.indices(image.shape) + random.uniform(-3, 3, (2, *image.shape))
    return _resampled(image, x, y)


def _behind_a_fence(image: Pixels, random: np.random.Generator) -> Floats:
    y, x = np.indices(image.shape) + random.integers(30, size=(2, 1, 1))
    return spoiling.blurred(np.where(((x + y) % 30 < 1) | ((x - y) % 30 < 1), 40, image), 0.6)


def _through_a_fisheye(image: Pixels, _: np.random.Generator) -> Pixels:
    centre = np.reshape(image.shape, (2, 1, 1)) / 2
    offsets = np.indices(image.shape) - centre
    y, x = centre + offsets * (0.6 + 0.4 * np.hypot(*(offsets / centre)))
    return _resampled(image, x, y)


def _solarised(image: Pixels, _: np.random.Generator) -> Floats:
    return np.asarray(np.where(image < 170, image, 340.0 - image) * 1.5)


def _resampled(image: Pixels, x: Floats, y: Floats) -> Pixels:
    places = x.astype(np.float32), y.astype(np.float32)
    return np.asarray(cv2.remap(image, *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT))


KNOWN_FLAWS: dict[str, Flaw] = {
    "Grain": lambda image, random: spoiling.grainy(0.6 * image, 14, random),
    "Smear": lambda image, _: spoiling.smeared(image, 15),
    "Overexposure": lambda image, _: 2.0 * image,
    "Pencil sketch": lambda image, _: spoiling.sketched(image, 5),
    "Blur": lambda image, _: spoiling.blurred(image, 3),
    "Darkness": lambda image, random: spoiling.grainy(0.35 * image, 6, random),
}
HARD_JPEG: Flaw = lambda image, _: spoiling.compressed(image, 8)  # noqa: E731
# Neither the discount's weights nor the grader met these. Keep it so.
UNSEEN_FLAWS: dict[str, Flaw] = {
    "Frosted glass": _through_frosted_glass,
    "Wire fence": _behind_a_fence,
    "Fisheye lens": _through_a_fisheye,
    "Solarising": _solarised,
}


def spoiled(shots: Sequence[Shot], flaw: Flaw, folder: Path) -> list[Shot]:
    """Write the copies into a new folder."""
    folder.mkdir()
    copies = []
    for shot in shots:
        image, name = read_photo(shot.path).grey, f"{shot.person} {shot.yaw} {shot.series}.png"
        if shot.yaw is not None:
            size = _WIDTH, round(_WIDTH * image.shape[0] / image.shape[1])
            image = np.asarray(Image.fromarray(image).resize(size, Image.Resampling.LANCZOS))
        pixels = spoiling.as_pixels(flaw(image, np.random.default_rng(zlib.crc32(name.encode()))))
        Image.fromarray(pixels).save(folder / name)
        copies.append(replace(shot, path=folder / name))
    return copies


def heads_as_jpeg(people: int, folder: Path) -> list[Shot]:
    """Two frontal shots of each rendered head, saved without the mark that says so."""
    folder.mkdir()
    shots = [Shot(folder / f"{n // 2} {n % 2}.jpg", str(n // 2), 0.0, 1 + n % 2) for n in range(2 * people)]
    for shot in shots:
        Image.fromarray(render_head(int(shot.person), 0, shot=shot.series).image).save(shot.path, quality=90)
    return shots
