"""Cutting a crop into overlapping patches and describing each by its lowest DCT frequencies."""

import functools
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.faces.crops import CropPixels, standardise


@dataclass(frozen=True)
class PatchRecipe:
    size: CropPixels = 16
    stride: CropPixels = 4
    coefficients: int = 35


@dataclass(frozen=True)
class PatchGrid:
    """Where the patches of a crop lie. Patches are numbered row by row."""

    rows: int
    columns: int
    size: int
    stride: int

    @classmethod
    def over(cls, crop: Floats, recipe: PatchRecipe) -> "PatchGrid":
        rows, columns = ((side - recipe.size) // recipe.stride + 1 for side in crop.shape)
        return cls(rows, columns, recipe.size, recipe.stride)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def count(self) -> int:
        return self.rows * self.columns

    @property
    def margin(self) -> float:
        """From a patch's corner to the corner of the stride-wide cell at its centre."""
        return (self.size - self.stride) / 2

    def mask(self, patches: Collection[int]) -> Bools:
        """A mask (count,) that is true at those patches."""
        return np.isin(np.arange(self.count), list(patches))

    def corner(self, index: int) -> tuple[int, int]:
        """A patch's top left pixel (x, y)."""
        row, column = divmod(index, self.columns)
        return column * self.stride, row * self.stride

    def pixels(self, crop: Floats, index: int) -> Floats:
        x, y = self.corner(index)
        return crop[y : y + self.size, x : x + self.size]


def zigzag(size: int, count: int) -> Ints:
    """The (vertical, horizontal) frequencies (count, 2) in JPEG's order."""
    order = sorted(np.ndindex(size, size), key=lambda f: (sum(f), f[0] if sum(f) % 2 else f[1]))
    return np.array(order[:count])


def mirror_signs(recipe: PatchRecipe) -> Floats:
    """The signs (coefficients,) that turn features into those of the mirrored patches."""
    return np.where(zigzag(recipe.size, recipe.coefficients)[:, 1] % 2, -1, 1).astype(np.float32)


@functools.cache
def dct_basis(size: int, count: int) -> Floats:
    """Orthonormal DCT-II basis images (count, size * size), in zigzag order."""
    steps = np.arange(size)
    cosines = np.cos(np.pi * steps[:, None] * (steps + 0.5) / size) * np.sqrt(2 / size)
    cosines[0] /= np.sqrt(2)
    basis = np.array([np.outer(cosines[v], cosines[u]).ravel() for v, u in zigzag(size, count)])
    basis.flags.writeable = False
    return basis


def cut_patches(crop: Floats, recipe: PatchRecipe) -> Floats:
    """The pixels (patches, size * size) of a crop (H, W), which is standardised first."""
    windows = sliding_window_view(standardise(crop), (recipe.size, recipe.size))
    return windows[:: recipe.stride, :: recipe.stride].reshape(-1, recipe.size**2)


def describe_patches(patches: Floats, recipe: PatchRecipe) -> Floats:
    return patches @ dct_basis(recipe.size, recipe.coefficients).T


def patch_features(crop: Floats, recipe: PatchRecipe) -> Floats:
    """The observations (patches, coefficients) of a crop (H, W)."""
    return describe_patches(cut_patches(crop, recipe), recipe)
