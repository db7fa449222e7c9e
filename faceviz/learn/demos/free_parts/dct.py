"""What the first d DCT coefficients keep of a patch, and of a face."""

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.crops import standardise
from faceviz.engine.methods.free_parts.patches import (
    PatchGrid,
    PatchRecipe,
    cut_patches,
    dct_basis,
    describe_patches,
    zigzag,
)
from faceviz.figures.charts.chart import Chart, Line, photo, rectangle
from faceviz.figures.pair.patch_maps import grey_levels
from faceviz.learn.demo import Demo, Number, Outcome, Setting, Slider, span
from faceviz.learn.demos.parts.faces import example_pair
from faceviz.learn.demos.parts.patch_pictures import (
    PATCH_PLACE,
    enlarged,
    face_with_patch,
    nearest_patch,
    stride_for,
    tiled,
)
from faceviz.learn.pictures import Column, Picture, Row

_SIZE = PatchRecipe().size
# The sheet shows this many frequencies each way, which hold the zigzag's first ten diagonals.
_SHEET_SIDE = 10
_MOST_ON_SHEET = _SHEET_SIDE * (_SHEET_SIDE + 1) // 2
_GAP = 2
_UNUSED_ALPHA = 45


def _rebuilt(patches: Floats, recipe: PatchRecipe) -> Floats:
    return describe_patches(patches, recipe) @ dct_basis(recipe.size, recipe.coefficients)


def _percent_kept(original: Floats, rebuilt: Floats) -> float:
    """The percentage of the variance about the mean that `rebuilt` keeps."""
    return 100 * (1 - float(np.mean((original - rebuilt) ** 2)) / max(float(original.var()), 1e-6))


def _basis_sheet(used: int) -> Chart:
    frequencies, basis = zigzag(_SIZE, _SIZE**2), dct_basis(_SIZE, _SIZE**2)
    rank = np.empty((_SIZE, _SIZE), int)
    rank[tuple(frequencies.T)] = np.arange(len(frequencies))
    shown, pitch = rank[:_SHEET_SIDE, :_SHEET_SIDE], _SIZE + _GAP
    patterns = (127.5 + 127 * basis[shown.ravel()] / np.abs(basis).max()).astype(np.uint8)
    sheet = tiled(patterns.reshape(-1, _SIZE, _SIZE), _SHEET_SIDE, _GAP)
    unused = (shown >= used).repeat(pitch, 0).repeat(pitch, 1)
    sheet[unused, 3] = np.minimum(sheet[unused, 3], _UNUSED_ALPHA)
    top, left = frequencies[used - 1] * pitch
    return photo(f"Patterns in use: {used}", sheet, Line(*rectangle(left, top, _SIZE, _SIZE), "orange", width=3))


def _basis(setting: Setting, coefficients: int, x: float, y: float) -> Outcome:
    pair, comparison = example_pair(setting)
    face, grid, recipe = comparison.gallery, comparison.grid, PatchRecipe(coefficients=coefficients)
    chosen = nearest_patch(grid, x, y)
    patch = cut_patches(face.crop, recipe)[chosen]
    rebuilt = _rebuilt(patch, recipe)
    panels: list[Picture] = [
        face_with_patch("Drag the patch", face, grid, x, y),
        _basis_sheet(coefficients),
        Column([enlarged("Patch", patch), enlarged("Rebuilt", rebuilt)]),
    ]
    numbers = {"weight": float(describe_patches(patch, recipe)[-1]), "kept": _percent_kept(patch, rebuilt)}
    return Outcome(numbers, Row(panels, (4, 5, 2.4)), pair.credit)


def _pasted(patches: Floats, grid: PatchGrid) -> Floats:
    """Each pixel's mean over the patches that hold it, as far as the grid reaches."""
    total, cover = np.zeros((2, *((count - 1) * grid.stride + grid.size for count in grid.shape)))
    for index, patch in enumerate(patches):
        grid.pixels(total, index)[:] += patch.reshape(grid.size, grid.size)
        grid.pixels(cover, index)[:] += 1
    return total / cover


def _face(setting: Setting, coefficients: int, overlap: float) -> Outcome:
    pair, comparison = example_pair(setting)
    face, recipe = comparison.gallery, PatchRecipe(_SIZE, stride_for(_SIZE, overlap), coefficients)
    grid = PatchGrid.over(face.crop, recipe)
    rebuilt = _pasted(_rebuilt(cut_patches(face.crop, recipe), recipe), grid)
    original = standardise(face.crop)[: rebuilt.shape[0], : rebuilt.shape[1]]
    views = {"The face": original, f"From {coefficients} of {_SIZE**2}": rebuilt, "What is lost": original - rebuilt}
    panels = [photo(title, grey_levels(view), rendered=face.rendered) for title, view in views.items()]
    numbers = {"kept": _percent_kept(original, rebuilt), "count": grid.count, "stored": grid.count * coefficients}
    return Outcome(numbers, Row(panels), pair.credit)


DEMOS = [
    Demo(
        "dct-basis",
        "The DCT's patterns in zigzag order, and one patch rebuilt from the first few.",
        [Slider("coefficients", "Coefficients", span(1, _MOST_ON_SHEET), 35, steps=True), *PATCH_PLACE],
        [
            Number("weight", "the last coefficient in use"),
            Number("kept", "the part of the patch's variance that is rebuilt", 1, "%"),
        ],
        _basis,
    ),
    Demo(
        "rebuilt-face",
        "A face rebuilt from the first few DCT coefficients of each patch. Overlapping patches are averaged.",
        [
            Slider("coefficients", "Coefficients", [*span(1, 40), *span(48, 128, 16), 192, 256], 35),
            Slider("overlap", "Overlap", (0, 50, 75), 0, "%"),
        ],
        [
            Number("kept", "the part of the face's variance that is rebuilt", 1, "%"),
            Number("count", "patches", 0),
            Number("stored", "coefficients of all the patches together", 0),
        ],
        _face,
    ),
]
