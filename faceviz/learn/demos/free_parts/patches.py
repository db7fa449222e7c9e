"""A face cut into patches, and the score that ignores their order."""

from dataclasses import replace

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.methods.free_parts.patches import PatchGrid, PatchRecipe, cut_patches, describe_patches
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.figures.charts.chart import Line, photo, rectangle
from faceviz.figures.pair.patch_maps import coloured, grey_levels, posterior_colours
from faceviz.learn.demo import Choice, Demo, Number, Outcome, Setting, Slider, span
from faceviz.learn.demos.parts.faces import example_pair
from faceviz.learn.demos.parts.patch_pictures import (
    PATCH_PLACE,
    enlarged,
    face_with_patch,
    nearest_patch,
    outline,
    stride_for,
    tiled,
)
from faceviz.learn.pictures import Row

_OVERLAPS = (0, 25, 50, 75)


def _sheet(patches: Floats, grid: PatchGrid) -> Pixels:
    return tiled(grey_levels(patches).reshape(-1, grid.size, grid.size), grid.columns, 1)


def _patches(setting: Setting, size: int, overlap: float, x: float, y: float) -> Outcome:
    pair, comparison = example_pair(setting)
    face, recipe = comparison.gallery, PatchRecipe(size, stride_for(size, overlap))
    grid = PatchGrid.over(face.crop, recipe)
    patches, chosen = cut_patches(face.crop, recipe), nearest_patch(grid, x, y)
    row, column = divmod(chosen, grid.columns)
    neighbour = chosen + (1 if column + 1 < grid.columns else -1)

    def on_sheet(patch: int, colour: str) -> Line:
        return Line(*rectangle(patch % grid.columns * (size + 1), row * (size + 1), size, size), colour, width=3)

    marks = on_sheet(neighbour, "blue"), on_sheet(chosen, "orange")
    panels = [
        face_with_patch("A patch and the next", face, grid, x, y, outline(grid, neighbour, "blue")),
        photo(f"All {grid.count} patches", _sheet(patches, grid), *marks, rendered=face.rendered),
        enlarged(f"{size} × {size}", patches[chosen]),
    ]
    numbers = {"stride": grid.stride, "rows": grid.rows, "columns": grid.columns, "count": grid.count}
    return Outcome(numbers, Row(panels, (5, 5, 2)), pair.credit)


def _partly_shuffled(count: int, percent: float, seed: int) -> np.ndarray:
    """A permutation of `count` items that moves `percent` of them. Each picked item takes the next one's place."""
    picked = np.random.default_rng(seed).permutation(count)[: round(count * percent / 100)]
    order = np.arange(count)
    order[picked] = np.roll(picked, 1)
    return order


def _shuffle(setting: Setting, shuffled: float, mix: str, overlap: float) -> Outcome:
    pair, comparison = example_pair(setting)
    worlds, probe = comparison.model.worlds, comparison.probe
    recipe = replace(worlds.recipe.patches, stride=stride_for(worlds.recipe.patches.size, overlap))
    grid, patches = PatchGrid.over(probe.crop, recipe), cut_patches(probe.crop, recipe)
    axis = 0 if mix == "patches" else 1
    mixed = np.take(patches, _partly_shuffled(patches.shape[axis], shuffled, setting.seed), axis)
    before, after = (
        worlds.evidence(comparison.client, describe_patches(each, recipe), comparison.probe_pose)
        for each in (patches, mixed)
    )
    votes = coloured(after.posterior, posterior_colours())
    vote_tiles = np.broadcast_to(votes[:, None, None], (grid.count, grid.size, grid.size, 3))
    panels = [
        photo("Probe, in order", _sheet(patches, grid), rendered=probe.rendered),
        photo(f"{shuffled:g}% shuffled", _sheet(mixed, grid), rendered=probe.rendered),
        photo("Each patch's vote", tiled(vote_tiles, grid.columns, 1)),
    ]
    scores = {"in_order": float(RULES["gm"].score(before)), "score": float(RULES["gm"].score(after))}
    return Outcome({**scores, "count": grid.count}, Row(panels), pair.credit, pair)


DEMOS = [
    Demo(
        "patches",
        "A face cut into patches of any size and overlap.",
        [
            Slider("size", "Size", span(8, 32, 4), 16, " px"),
            Slider("overlap", "Overlap", _OVERLAPS, 75, "%"),
            *PATCH_PLACE,
        ],
        [
            Number("stride", "pixels from one patch to the next", 0),
            Number("rows", "rows of patches", 0),
            Number("columns", "columns of patches", 0),
            Number("count", "patches in all", 0),
        ],
        _patches,
    ),
    Demo(
        "shuffle",
        "A probe's patches, or the pixels inside them, shuffled and scored again against the same person's gallery.",
        [
            Slider("shuffled", "Shuffled", span(0, 100, 5), 0, "%"),
            Choice("mix", "Shuffle", {"patches": "Patches", "pixels": "Pixels"}),
            Slider("overlap", "Overlap", _OVERLAPS, 75, "%"),
        ],
        [
            Number("in_order", "GM of the patches as they were cut", 3),
            Number("score", "GM after the shuffle", 3),
            Number("count", "the patches that vote", 0),
        ],
        _shuffle,
    ),
]
