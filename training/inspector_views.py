"""The inspector's examples: views of faces, covered or not, through frames that fit them or do not."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.finding.frames import frame_at, frame_of, roll_of, to_frame, to_photo, unit_of, view
from faceviz.engine.faces.inspector import MAP_SIDE, PARTS, PIXELS_PER_UNIT, SIDE
from training.finder_photos import relit
from training.inspector_photos import Portrait
from training.occluders import Canvas

_SHARES = {"lfw": 0.41, "cfp": 0.3, "london": 0.08, "rendered": 0.02, "sunglasses": 0.1, "bare": 0.09}
_MISFITS, _DARK_GLASSES, _CLEAR_GLASSES, _MASKS = 0.33, 0.12, 0.06, 0.12
_RELIT = 0.55
# Occluders are drawn this much finer than the view, so that their edges are as soft as a photo's.
_FINER = 1.5


class Views(NamedTuple):
    """`pixels` (N, SIDE, SIDE), and the targets of `Inspector.predict`, which are NaN where they are not known."""

    pixels: Pixels
    odds: Floats
    cells: Floats


def draw_views(faces: Sequence[Portrait], labels: Mapping[str, str], count: int, random: np.random.Generator) -> Views:
    """`labels` say which faces wear "sunglasses", which are "unclear", and which are "bare" but look covered."""
    groups: dict[str, list[Portrait]] = {}
    for face in faces:
        if (group := labels.get(face.name, face.source)) in _SHARES:
            groups.setdefault(group, []).append(face)
    shares = np.array([_SHARES[group] for group in groups])
    cells = np.empty((count, len(PARTS), MAP_SIDE, MAP_SIDE), np.float16)
    views = Views(np.empty((count, SIDE, SIDE), np.uint8), np.empty((count, 1 + len(PARTS)), np.float32), cells)
    for row, group in enumerate(random.choice(list(groups), count, p=shares / shares.sum())):
        face = groups[group][random.integers(len(groups[group]))]
        views.pixels[row], views.odds[row], views.cells[row] = _example(face, group == "sunglasses", random)
    return views


def _example(face: Portrait, in_sunglasses: bool, random: np.random.Generator) -> tuple[Pixels, Floats, Floats]:
    fits, glasses, masked = random.random() > _MISFITS, random.random(), random.random() < _MASKS
    # A finder's points are further off on a masked face.
    frame = _shaken(frame_of(face.points), 1.5 if masked else 1.0, random) if fits else _misfit(face.points, random)
    side, scale = round(_FINER * SIDE), _FINER * PIXELS_PER_UNIT
    grey, corner = _cut_tight(face, random) if random.random() < 0.2 else (face.grey, np.zeros(2))
    image = view(grey, frame - np.column_stack([np.zeros((2, 2)), corner]), side, scale) / np.float32(255)
    canvas = Canvas(image, to_frame(frame, face.points) * scale + (side - 1) / 2, random)
    covers = np.zeros((len(PARTS), side, side), np.float32)
    if masked:
        covers[1] = canvas.draw_mask()
    if in_sunglasses:
        covers[0] = np.nan
    elif glasses < _DARK_GLASSES:
        covers[0] = canvas.draw_glasses(clear=False)
    elif glasses > 1 - _CLEAR_GLASSES:
        canvas.draw_glasses(clear=True)
    parts = (in_sunglasses or glasses < _DARK_GLASSES, masked) if fits else (np.nan, np.nan)
    cells = np.array([_resized(cover, MAP_SIDE) for cover in covers])
    seen = _resized(canvas.image, SIDE)
    pixels = relit(seen, random, blur=1.3) if random.random() < _RELIT else np.rint(255 * seen).astype(np.uint8)
    return pixels, np.array([fits, *parts]), cells if fits else cells * np.nan


def _shaken(frame: Floats, spread: float, random: np.random.Generator) -> Floats:
    across, down, scale, roll = spread * random.normal(0, (0.06, 0.06, 0.09, 0.12))
    return _moved(frame, np.array([across, down]), np.exp(scale), roll)


def _misfit(points: Floats, random: np.random.Generator) -> Floats:
    """A frame such as a finder reports on an overturned face, or else one that is level and far off."""
    frame, kind = frame_of(points), random.random()
    if kind < 0.2:
        # The eyes are taken for eyes, and the forehead for the nose and mouth.
        scale = np.exp(random.normal(-0.05, 0.15))
        return _moved(frame, random.normal((0, -0.5 - scale / 2), 0.1), scale, random.normal(np.pi, 0.15))
    if kind < 0.78:
        roll = np.pi / 2 * random.choice([1, 2, 2, 3]) + random.uniform(-0.45, 0.45)
        return _moved(frame, random.normal(0, 0.35, 2), np.exp(random.normal(-0.05, 0.25)), roll)
    way = random.uniform(0, 2 * np.pi)
    shift = random.uniform(0.7, 2.2) * np.array([np.cos(way), np.sin(way)])
    return _moved(frame, shift, np.exp(random.normal(-0.2, 0.4)), random.normal(0, 0.3))


def _moved(frame: Floats, shift: Floats, scale: float, roll: float) -> Floats:
    return frame_at(to_photo(frame, shift), scale * unit_of(frame), roll_of(frame) + roll)


def _cut_tight(face: Portrait, random: np.random.Generator) -> tuple[Pixels, Floats]:
    """The photo cut close to the points, and the place of its corner."""
    before, after = random.uniform(0.25, 0.9, (2, 2)) * unit_of(frame_of(face.points))
    left, top = corner = np.maximum(face.points.min(axis=0) - before, 0).astype(int)
    right, bottom = (face.points.max(axis=0) + after).astype(int) + 1
    return face.grey[top:bottom, left:right], corner


def _resized(image: Floats, side: int) -> Floats:
    return np.asarray(cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA))
