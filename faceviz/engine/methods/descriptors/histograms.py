"""Local descriptors of a face crop: histograms over a grid of cells, averaged with the mirror image's.

That average is symmetric, so only the cells of the left half are kept. Each entry's square root is taken,
which makes Euclidean geometry suit histograms.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import cv2
import numpy as np

from faceviz.engine.arrays import Floats, Ints, Pixels

# Pixels of the crop that serve as neighbours only, on every side.
BORDER = 8
# The side, in pixels, of the squares that a score is mapped on.
REGION = 8

_RING = 8
_ORIENTATIONS = 8
_CODEBOOK_SIZE = 64
_CODEBOOK_SAMPLES_PER_FACE = 400


@dataclass(frozen=True)
class Descriptor:
    """A descriptor. `histograms` takes one side of a face with its border, a codebook, and a cell's side in pixels."""

    key: str
    title: str
    histograms: Callable[[Floats, Floats, int], Floats]
    cell: int
    is_learned: bool = False

    region: ClassVar = REGION

    def see(self, crop: Pixels, _yaw: float, codebook: Floats) -> "Halves":
        halves = np.array([self.histograms(side, codebook, self.cell).ravel() for side in _sides(crop)])
        both, (height, width) = halves.sum(axis=0), crop.shape
        left = np.divide(halves[0], both, out=np.full(len(both), 0.5), where=both > 0).astype(np.float32)
        shape = (height - 2 * BORDER) // REGION, (width - 2 * BORDER) // (2 * REGION)
        return Halves(self, np.sqrt(both / 2, dtype=np.float32), left, shape)

    def describe(self, crop: Pixels, codebook: Floats) -> Floats:
        return self.see(crop, 0.0, codebook).vector

    def on_region_grid(self, coarse: bool = False) -> "Descriptor":
        """A copy whose cells are whole regions, so that maps can be added. Coarse cells forgive more of a turn."""
        regions = 2 if coarse and self.histograms is not _sift else round(self.cell / REGION)
        return replace(self, cell=REGION * regions)

    def by_region(self, values: Floats, rows: int, columns: int) -> Floats:
        """Sum a value per entry (D,) over half a face's regions (rows, columns). A larger cell is shared evenly."""
        if self.histograms is _sift:
            return np.bincount(_sift_regions(rows, columns), values, rows * columns).astype(float).reshape(rows, -1)
        cells = _cell_numbers(rows * REGION, columns * REGION, self.cell)[::REGION, ::REGION]
        return (values.reshape(cells[-1, -1] + 1, -1).sum(axis=1) / np.bincount(cells.ravel()))[cells]


@dataclass(frozen=True, eq=False)
class Halves:
    """A face's descriptor (D,). `left` is the fraction of each entry that came from the crop's left half, and the
    rest came from its mirrored right. A half has `shape` regions."""

    descriptor: Descriptor
    vector: Floats
    left: Floats
    shape: tuple[int, int]

    def by_region(self, shares: Floats) -> Floats:
        """Each entry's share (D,), handed back to its two source regions (rows, columns)."""
        from_left = shares * self.left
        left, right = (self.descriptor.by_region(half, *self.shape) for half in (from_left, shares - from_left))
        return np.hstack([left, right[:, ::-1]])


def learn_codebook(crops: Sequence[Pixels], seed: int) -> Floats:
    """Typical ring samples (codes, d) by k-means, for the learned descriptor."""
    from sklearn.cluster import KMeans

    random = np.random.default_rng(seed)
    count = max(_CODEBOOK_SAMPLES_PER_FACE, 20 * _CODEBOOK_SIZE // len(crops))
    samples = [random.choice(_ring_samples(side), count // 2) for crop in crops for side in _sides(crop)]
    centres = KMeans(_CODEBOOK_SIZE, n_init=1, max_iter=30, random_state=seed).fit(np.vstack(samples)).cluster_centers_
    # Rounded, so that the order in which threads add up cannot change a cache's key.
    return np.round(centres / np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-6), 3).astype(np.float32)


def _sides(crop: Pixels) -> list[Floats]:
    width = crop.shape[1] // 2 + BORDER
    return [np.ascontiguousarray(view[:, :width], np.float32) for view in (crop, crop[:, ::-1])]


def _blurred(image: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma), np.float32)


def _shifted(image: Floats, down: int, across: int, spare: int = 0) -> Floats:
    """Each pixel's neighbour at this offset, for the image inside its border and `spare` pixels around that."""
    top, left = BORDER - spare + down, BORDER - spare + across
    return image[top : top + len(image) - 2 * (BORDER - spare), left : left + image.shape[1] - 2 * (BORDER - spare)]


@functools.cache
def _ring(radius: int) -> list[tuple[int, int]]:
    angles = np.arange(_RING) * 2 * np.pi / _RING
    return [(round(radius * np.sin(angle)), round(radius * np.cos(angle))) for angle in angles]


def _packed(bits: Sequence[np.ndarray]) -> Ints:
    return functools.reduce(np.bitwise_or, (bit.view(np.uint8) << place for place, bit in enumerate(bits)))


@functools.cache
def _cell_numbers(height: int, width: int, side: int) -> Ints:
    """Which cell each pixel is in, for cells of about `side` pixels."""
    rows, columns = max(round(height / side), 1), max(round(width / side), 1)
    return (np.arange(height) * rows // height)[:, None] * columns + np.arange(width) * columns // width


def _code_histograms(codes: Ints, bins: int, side: int) -> Floats:
    cells = _cell_numbers(*codes.shape, side)
    counts = np.bincount((cells * bins + codes).ravel(), minlength=(cells[-1, -1] + 1) * bins).reshape(-1, bins)
    return counts / counts.sum(axis=1, keepdims=True)


@functools.cache
def _uniform_bins() -> Ints:
    """A bin each for the 58 patterns with at most two changes around the ring, and one for the rest."""
    codes = np.arange(256, dtype=np.uint8)
    uniform = np.bitwise_count(codes ^ ((codes << 1) | (codes >> 7))) <= 2
    return np.where(uniform, np.cumsum(uniform) - 1, 58)


def _lbp(side: Floats, _codebook: Floats, cell: int) -> Floats:
    """LBP histograms (Ojala, Pietikäinen and Mäenpää): which neighbours are brighter than the pixel."""
    smooth = _blurred(side, 0.6)
    centre = _shifted(smooth, 0, 0)
    codes = _packed([_shifted(smooth, *offset) > centre for offset in _ring(2)])
    return _code_histograms(_uniform_bins()[codes], 59, cell)


def _patch_distance(side: Floats, first: tuple[int, int], second: tuple[int, int]) -> Floats:
    """At each pixel, the squared distance between the 3x3 patches at two offsets from it."""
    difference = _shifted(side, *first, spare=1) - _shifted(side, *second, spare=1)
    return np.asarray(cv2.boxFilter(difference * difference, -1, (3, 3), normalize=False), np.float32)[1:-1, 1:-1]


def _tplbp(side: Floats, _codebook: Floats, cell: int) -> Floats:
    """Three-patch LBP (Wolf, Hassner and Taigman): which of two patches on a ring is more like the central one."""
    distances = [_patch_distance(side, offset, (0, 0)) for offset in _ring(3)]
    codes = _packed([distances[index] > distances[(index + 2) % _RING] for index in range(_RING)])
    return _code_histograms(codes, 256, cell)


def _fplbp(side: Floats, _codebook: Floats, cell: int) -> Floats:
    """Four-patch LBP (Wolf, Hassner and Taigman): which of two opposite pairs of patches is more alike."""
    inner, outer = _ring(4), _ring(5)
    distances = [_patch_distance(side, inner[index], outer[(index + 1) % _RING]) for index in range(_RING)]
    codes = _packed([distances[index] > distances[index + _RING // 2] for index in range(_RING // 2)])
    return _code_histograms(codes, 16, cell)


def _on_rings(side: Floats) -> Floats:
    """The band-passed image (17, H, W) at each pixel and on two rings around it."""
    band = _blurred(side, 1.0) - _blurred(side, 3.0)
    return np.array([_shifted(band, *offset) for offset in ((0, 0), *_ring(2), *_ring(4))])


def _ring_samples(side: Floats) -> Floats:
    """The ring samples as unit vectors (pixels, 17)."""
    samples = _on_rings(side).reshape(2 * _RING + 1, -1)
    return (samples / np.maximum(np.sqrt((samples * samples).sum(axis=0)), 1e-3)).T


def _learned(side: Floats, codebook: Floats, cell: int) -> Floats:
    """Histograms after the LE descriptor of Cao, Yin, Tang and Sun, with a k-means codebook."""
    # A sample's length does not change which code is nearest.
    codes = (np.moveaxis(_on_rings(side), 0, 2) @ np.ascontiguousarray(codebook.T)).argmax(axis=2)
    return _code_histograms(codes, len(codebook), cell)


def orientation_channels(image: Floats) -> Floats:
    """The gradient's magnitude (H, W, 8), shared between the two nearest of 8 orientations."""
    smooth = _blurred(image, 0.6)
    magnitude, angle = cv2.cartToPolar(cv2.Sobel(smooth, -1, 1, 0, ksize=1), cv2.Sobel(smooth, -1, 0, 1, ksize=1))
    position = angle.ravel() * (_ORIENTATIONS / (2 * np.pi))
    lower, channels = position.astype(np.intp), np.zeros(position.size * _ORIENTATIONS, np.float32)
    upper_part, first = magnitude.ravel() * (position - lower), np.arange(0, len(channels), _ORIENTATIONS)
    wrap = _ORIENTATIONS - 1  # As a mask, which is several times quicker than a remainder.
    channels[first + (lower & wrap)] = magnitude.ravel() - upper_part
    channels[first + ((lower + 1) & wrap)] = upper_part
    return channels.reshape(*image.shape, _ORIENTATIONS)


def _sift(side: Floats, _codebook: Floats, cell: int) -> Floats:
    """Lowe's 4x4 bins of 8 gradient orientations, upright, on a grid of half-overlapping blocks."""
    height, width = side.shape
    pooled = _tents(height, cell) @ orientation_channels(side).reshape(height, -1)
    bins = _tents(width, cell) @ pooled.reshape(-1, width, _ORIENTATIONS)
    blocks = _blocks(bins).reshape(-1, 128)
    blocks = np.minimum(blocks / np.maximum(np.linalg.norm(blocks, axis=1, keepdims=True), 1e-3), 0.2)
    return blocks / np.maximum(blocks.sum(axis=1, keepdims=True), 1e-3)


def _blocks(bins: np.ndarray) -> np.ndarray:
    """Blocks (block rows, block columns, orientations, 4, 4) from bins (rows, columns, orientations)."""
    return np.lib.stride_tricks.sliding_window_view(bins, (4, 4), (0, 1))[::2, ::2]


@functools.cache
def _sift_regions(rows: int, columns: int) -> Ints:
    """The region of each entry's bin. The bins in the border count with their neighbours."""
    numbers = np.pad(np.arange(rows * columns).reshape(rows, columns), 1, "edge")
    return _blocks(np.repeat(numbers[..., None], _ORIENTATIONS, axis=2)).ravel()


@functools.cache
def _tents(length: int, side: int) -> Floats:
    """Weights (bins, length) that share each pixel between its two nearest bins."""
    centres = np.arange(BORDER - side / 2, length - BORDER + side, side) - 0.5
    return np.maximum(1 - np.abs(np.arange(length) - centres[:, None]) / side, 0).astype(np.float32)


DESCRIPTORS = {
    descriptor.key: descriptor
    for descriptor in (
        Descriptor("sift", "dense SIFT", _sift, 8),
        Descriptor("lbp", "LBP", _lbp, 9),
        Descriptor("tplbp", "three-patch LBP", _tplbp, 18),
        Descriptor("fplbp", "four-patch LBP", _fplbp, 9),
        Descriptor("le", "learned codebook", _learned, 10, is_learned=True),
    )
}
