"""A vocabulary as members of a model file. docs/reference/formats.md describes them."""

import numpy as np

from faceviz.engine.arrays import Arrays, finite
from faceviz.engine.fisher.dense_sift import LENGTH
from faceviz.engine.fisher.vocabulary import PATCH_DIMENSIONS, Vocabulary
from faceviz.engine.free_parts.members import mixture_members, read_mixtures

# Those that tile every view.
_STRIDES = (2, 4, 8)


def vocabulary_members(vocabulary: Vocabulary) -> Arrays:
    return {"sift/mean": vocabulary.mean, "sift/axes": vocabulary.axes, **mixture_members("world/", [vocabulary.world])}


def read_vocabulary(prefix: str, arrays: Arrays, stride: int) -> Vocabulary:
    mean, axes = finite(arrays[f"{prefix}/sift/mean"], 1), finite(arrays[f"{prefix}/sift/axes"], 2)
    (world,) = read_mixtures(f"{prefix}/world/", PATCH_DIMENSIONS + 2, arrays)
    if mean.shape != (LENGTH,) or axes.shape != (PATCH_DIMENSIONS, LENGTH) or stride not in _STRIDES:
        raise ValueError("its Fisher vocabulary does not fit together")
    if max(np.abs(mean).max(), np.abs(axes).max()) > 1 or world.weights.min() <= 0:
        raise ValueError("its Fisher vocabulary is out of range")
    return Vocabulary(mean.astype(np.float32), axes.astype(np.float32), world, stride)
