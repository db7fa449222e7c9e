"""Root-SIFT of patches at two sizes, around the centre of every cell of a crop."""

import functools

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.methods.descriptors.histograms import BORDER, orientation_channels

# A patch is 4x4 bins of this many pixels.
BIN_SIDES = (4, 6)
LENGTH = 128
# In grey levels a pixel. A patch with less contrast than this fades, so that its noise is not blown up.
_FAINT = 0.125


def grid_shape(crop: Pixels, stride: int) -> tuple[int, int]:
    height, width = crop.shape
    return (height - 2 * BORDER) // stride, (width - 2 * BORDER) // stride


def dense_sift(crop: Pixels, stride: int) -> Floats:
    """The descriptors (LENGTH, sizes × rows × columns) of a crop with its border."""
    (height, width), (rows, columns) = crop.shape, grid_shape(crop, stride)
    channels = orientation_channels(crop.astype(np.float32)).transpose(0, 2, 1).reshape(height, -1)
    descriptors = np.empty((8, 4, 4, len(BIN_SIDES), rows, columns), np.float32)
    for size, side in enumerate(BIN_SIDES):
        down = (_tents(height, rows, stride, side) @ channels).reshape(-1, width)
        bins = down @ _tents(width, columns, stride, side).T
        descriptors[:, :, :, size] = bins.reshape(4, rows, 8, 4, columns).transpose(2, 0, 3, 1, 4)
    flat = descriptors.reshape(LENGTH, -1)
    flat *= 1 / (flat.sum(axis=0) + np.float32(16 * _FAINT))
    return np.sqrt(flat, out=flat)


def mirrored(entries: Floats) -> Floats:
    """The entries (..., LENGTH) in the order that the patch's mirror image would have them."""
    by_bin = entries.reshape(*entries.shape[:-1], 8, 4, 4)
    return by_bin[..., (4 - np.arange(8)) % 8, :, ::-1].reshape(entries.shape)


@functools.cache
def places(rows: int, columns: int) -> Floats:
    """Each patch's x and y (2, sizes × rows × columns), from −0.5 to 0.5."""
    x, y = ((np.arange(count) + 0.5) / count - 0.5 for count in (columns, rows))
    return np.tile(np.reshape(np.meshgrid(x, y), (2, -1)), len(BIN_SIDES)).astype(np.float32)


@functools.cache
def _tents(length: int, patches: int, stride: int, side: int) -> Floats:
    """Weights (4 × patches, length) that average the pixels around each bin's centre."""
    centres = (length - 1) / 2 + (np.arange(patches) - (patches - 1) / 2) * stride
    bins = ((np.arange(4)[:, None] - 1.5) * side + centres).ravel()
    return (np.maximum(1 - np.abs(np.arange(length) - bins[:, None]) / side, 0) / side).astype(np.float32)
