"""The pair that is walked through, its stranger, and the pictures of their patches that several steps share."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.methods.free_parts.patches import cut_patches
from faceviz.figures.charts.chart import Axis, Chart, Layer, Line, Marker, Note, Tiles, picture_chart
from faceviz.figures.pair import patch_maps
from faceviz.figures.theme import LIGHT, mark_of
from faceviz.learn.demo import Control, Demo, Number, Outcome, Setting, Value
from faceviz.learn.demos.parts.faces import example_pair
from faceviz.workflows import wording
from faceviz.workflows.examples import stranger_for
from faceviz.workflows.pair.compare import choose_model, compare_aligned, compare_with
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.subjects import AlignedFace, align_subject

_BINS = 25
_TINT = 0.62


def walk_demo(
    name: str, about: str, controls: Sequence[Control], numbers: Sequence[Number], run: Callable[..., Outcome]
) -> Demo:
    """A demo whose `run` takes the pair's comparison in place of the Setting."""

    def on_the_pair(setting: Setting, **values: Value) -> Outcome:
        comparison, credit = (setting.comparison, "") if setting.comparison else _example(setting)
        outcome = run(comparison, **values)
        return replace(outcome, credit=" ".join(dict.fromkeys(filter(None, [credit, outcome.credit]))))

    return Demo(f"walk-{name}", about, controls, numbers, on_the_pair, shows_open_pair=True)


def _example(setting: Setting) -> tuple[Comparison, str]:
    pair = example_pair(setting)[0]
    assert pair.gallery and pair.probe
    return _in_full(choose_model(None, pair.gallery.photo.rendered), pair.gallery, pair.probe), pair.credit


_in_full = functools.lru_cache(maxsize=1)(compare_with)


@functools.lru_cache(maxsize=2)
def stranger(comparison: Comparison, number: int = 1) -> tuple[Comparison, str]:
    """The same gallery against someone else at the probe's pose, and the credit for that face."""
    subject, credit = stranger_for([*comparison.galleries, comparison.probe], number - 1)
    return compare_aligned(comparison.model, comparison.galleries, align_subject(subject, comparison.model)), credit


def side_of(comparison: Comparison, role: str) -> AlignedFace:
    """The role is "gallery", "probe" or "stranger", who is the probe of a comparison too."""
    return comparison.gallery if role == "gallery" else comparison.probe


def tiles_of(comparison: Comparison, role: str, tint: patch_maps.PatchMap | None = None) -> Tiles:
    """A face's patches, each as small as its cell and on it. A `tint` colours them."""
    grid = comparison.grid
    pixels = _greys(comparison, role)
    if tint:
        colours = patch_maps.coloured(np.clip(np.nan_to_num(tint.levels, nan=0.5), 0, 1), tint.colours)
        pixels = ((1 - _TINT) * pixels + _TINT * colours[:, None, None]).astype(np.uint8)
    centres = np.indices(grid.shape).reshape(2, -1)[::-1].T * grid.stride + grid.size / 2
    return Tiles(role, pixels, centres, np.full(grid.count, float(grid.stride)))


@functools.lru_cache(maxsize=4)
def _greys(comparison: Comparison, role: str) -> Pixels:
    size = comparison.grid.size
    patches = cut_patches(side_of(comparison, role).crop, comparison.model.worlds.recipe.patches)
    return patch_maps.grey_levels(patches).reshape(-1, size, size, 1).repeat(3, axis=3)


def bare_face(comparison: Comparison, role: str, *layers: Layer) -> Chart:
    """A chart in the pixels of a face's crop."""
    side = side_of(comparison, role)
    chart = picture_chart(*side.crop.shape[::-1], *layers, rendered=side.rendered)
    return replace(chart, title=f"{role.capitalize()} {wording.degrees(side.face.yaw)}")


def face(
    comparison: Comparison, role: str, *over: Layer, cells: patch_maps.PatchMap | None = None, is_home: bool = True
) -> Chart:
    """A face, perhaps under a map. If it `is_home` to its patches, they fly from it and to it."""
    used = None if role == "gallery" else comparison.used
    shown = patch_maps.patch_cells(cells, comparison.grid, used) if cells else None
    at_home = [replace(tiles_of(comparison, role, cells), is_shown=False)] if is_home else []
    return bare_face(comparison, role, *patch_maps.map_layers(side_of(comparison, role).crop, shown), *at_home, *over)


def piles(
    tiles: Tiles, along: Floats, scales: Floats, means: Mapping[str, tuple[float, str]], x: Axis, height: float
) -> Chart:
    """Patches piled up by where they are `along` an axis from 0 to 1, and scaled.

    `means` has each rule's place along it, and its label.
    """
    bins = np.minimum((along * _BINS).astype(int), _BINS - 1)
    order, counts = np.argsort(along, kind="stable"), np.bincount(bins)
    abreast = max(int(np.ceil(np.sqrt(counts.max() / ((height - 0.04 * len(means)) * _BINS)))), 2)
    place_in_pile = np.empty_like(bins)
    place_in_pile[order] = np.arange(len(bins)) - (counts.cumsum() - counts)[bins[order]]
    size, (row, column) = 1 / (_BINS * abreast), np.divmod(place_in_pile, abreast)
    places = np.column_stack([bins / _BINS + (column + 0.5) * size, (row + 0.5) * size])
    layers: list[Layer] = [replace(tiles, places=places, sizes=0.94 * size * scales)]
    # Each line is shorter than the last, so that the labels pass over those that follow.
    is_far_right = max(at for at, _ in means.values()) > 0.6
    for number, key in enumerate(sorted(means, key=means.__getitem__, reverse=is_far_right)):
        (at, words), top = means[key], height - 0.046 * number
        layers.append(Line((at, at), (-0.012, top), key, width=2))
        layers.append(Marker([(at, -0.014)], key, radius=6, marker=mark_of(LIGHT, key).marker, edge="card"))
        layers.append(Note((at, top - 0.022), words, key, "left" if is_far_right else "right"))
    return Chart("", x, Axis(-0.03, height, ticks=()), layers, to_scale=True)
