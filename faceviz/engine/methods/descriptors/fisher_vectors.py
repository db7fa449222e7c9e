"""The world model of SIFT patches, and a face's Fisher vector under it.

After Simonyan, Parkhi, Vedaldi and Zisserman (2013), Fisher Vector Faces in the Wild. γ is a component's
responsibility for a patch, and z the patch in that component's standard deviations.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.gmm.em import em_steps, variance_floor
from faceviz.engine.gmm.fast_arithmetic import Expansion
from faceviz.engine.gmm.mixture import Mixture, Statistics
from faceviz.engine.gmm.seeding import quick_start
from faceviz.engine.methods.descriptors.dense_sift import BIN_SIDES, dense_sift, grid_shape, mirrored, places

PATCH_DIMENSIONS, _FEWEST_COMPONENTS = 48, 4
_PATCHES_PER_COMPONENT, _MOST_CROPS, _ITERATIONS, _FLOOR_FRACTION = 400, 1000, 15, 0.02
# Responsibilities need fewer digits than a density does, so sharp components may stay in single precision.
_SLACK = 20.0
# A face that is turned less than this is pooled with its mirror image, half and half when frontal.
_ONE_SIDED_FROM = 30.0


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A PCA of root-SIFT patches, `mean` (128,) and `axes` (d, 128), and their world model. `cell` is their stride."""

    mean: Floats
    axes: Floats
    world: Mixture
    cell: int

    key: ClassVar = "fisher"
    title: ClassVar = "Fisher vector"

    @property
    def region(self) -> int:
        return self.cell

    def see(self, crop: Pixels, yaw: float, _codebook: object = None) -> "Pull":
        return Pull(self, crop, yaw)

    def patches(self, descriptors: Floats, where: Floats, side: int = 1) -> Expansion:
        """The patches of a crop or, with a `side` of −1, their mirror images, which need no SIFT of their own."""
        mean, axes = (self.mean, self.axes) if side > 0 else (mirrored(self.mean), mirrored(self.axes))
        rows = _rows(descriptors, where * np.array([[side], [1]], np.float32), mean, axes)
        return Expansion(rows, self.world.centre, may_round=True, slack=_SLACK)


@dataclass(frozen=True, eq=False)
class Pull:
    """One face's pull on the components, which gives its Fisher vector. Faces are mirrored so the nose points right.

    `weights` (rows, columns) say how far each patch counts, if not all alike.
    """

    vocabulary: Vocabulary
    crop: Pixels
    yaw: float
    weights: Floats | None = None

    @property
    def vector(self) -> Floats:
        """The face's Fisher vector (2 K d,)."""
        return _encoded(self)[0]

    def by_region(self, shares: Floats) -> Floats:
        """Map each entry's share (D,) onto the cells (rows, columns), by its component's responsibility for each."""
        members = _encoded(self)[1].astype(float)
        return np.tensordot(shares.reshape(len(members), -1).sum(axis=1) / members.sum(axis=(1, 2)), members, 1)

    def kin_in(self, other: "Pull", row: int, column: int) -> Floats:
        """How far, from 0 to 1, each cell (rows, columns) of the other face uses the components of this cell."""
        return np.minimum(_encoded(other)[1], _encoded(self)[1][:, row, column, None, None]).sum(axis=0)


def pulls_on(world: Mixture, seen: Statistics) -> Floats:
    """Each component's sums (K, 2, d) of γ z, which pulls on its mean, and of γ (z² − 1) / √2, on its spread."""
    shift, counts = seen.means - world.means, seen.counts[:, None]
    on_spreads = counts * ((seen.variances + shift**2) / world.variances - 1) / np.sqrt(2)
    return np.stack([counts * shift / np.sqrt(world.variances), on_spreads], axis=1)


def as_vector(world: Mixture, pulls: Floats) -> Floats:
    """The Fisher vector: each pull over the root of its component's weight, then signed square roots at unit length."""
    entries = (pulls / np.sqrt(world.weights)[:, None, None]).astype(np.float32).ravel()
    sizes = np.abs(entries)
    return np.copysign(np.sqrt(sizes / max(sizes.sum(), 1e-30)), entries)


def affordable_components(photos: int, wanted: int) -> int:
    """The largest power of two, up to `wanted`, that leaves each component the patches of a photo or two."""
    return int(np.clip(2 ** (photos * 2 // 3).bit_length() // 2, _FEWEST_COMPONENTS, wanted))


def fisher_vectors(vocabulary: Vocabulary, crops: Sequence[Pixels]) -> Floats:
    """The vectors (n, D) of frontal faces, in half precision."""
    return np.array([vocabulary.see(crop, 0.0).vector for crop in crops], np.float16)


def learn_vocabulary(
    crops: Sequence[Pixels], yaws: Floats, components: int, cell: int, seed: int, on_fraction: Callable[[float], None]
) -> Vocabulary:
    """Learn a vocabulary by PCA and EM on a sample of the patches, so that only the sample is ever in memory."""
    random = np.random.default_rng(seed)
    photos = random.permutation(len(crops))[:_MOST_CROPS]
    each, where = _PATCHES_PER_COMPONENT * components // len(photos) + 1, places(*grid_shape(crops[0], cell))
    drawn = random.integers(where.shape[1], size=(len(photos), each))
    facing_right = (crops[photo][:, :: -1 if yaws[photo] < 0 else 1] for photo in photos)
    sample = np.hstack([dense_sift(crop, cell)[:, some] for crop, some in zip(facing_right, drawn, strict=True)])
    mean = sample.mean(axis=1)
    axes = np.linalg.eigh(np.cov(sample)).eigenvectors.T[::-1][:PATCH_DIMENSIONS].astype(np.float32)
    rows = _rows(sample, where[:, drawn.ravel()], mean, axes)
    floor = variance_floor(rows, _FLOOR_FRACTION)
    world = quick_start(rows, components, floor, seed)
    steps = em_steps(world, Expansion(rows, world.centre, may_round=True, slack=_SLACK), floor)
    for done in range(_ITERATIONS):
        on_fraction(done / _ITERATIONS)
        world, _ = next(steps)
    # Rounded as in a model file, so that a saved model scores the same.
    parts = np.maximum(world.weights, 1e-6), world.means, world.variances
    return Vocabulary(mean, axes, Mixture(*(part.astype(np.float32).astype(float) for part in parts)), cell)


def _rows(descriptors: Floats, where: Floats, mean: Floats, axes: Floats) -> Floats:
    return np.vstack([axes @ descriptors - (axes @ mean)[:, None], where]).T


def _sides(yaw: float) -> list[tuple[int, float]]:
    """The sides, 1 for the face and −1 for its mirror image, with the weight of each."""
    as_it_is = float(np.clip(0.5 + yaw / (2 * _ONE_SIDED_FROM), 0, 1))
    return [(side, weight) for side, weight in ((1, as_it_is), (-1, 1 - as_it_is)) if weight]


@functools.lru_cache(maxsize=16)
def _encoded(pull: Pull) -> tuple[Floats, Floats]:
    """The Fisher vector, and each cell's mean responsibilities (K, rows, columns). Too large to keep for every face."""
    vocabulary, world = pull.vocabulary, pull.vocabulary.world
    shape = grid_shape(pull.crop, vocabulary.cell)
    descriptors, where = dense_sift(pull.crop, vocabulary.cell), places(*shape)
    counted = np.tile((np.ones(shape) if pull.weights is None else pull.weights).ravel(), len(BIN_SIDES))
    pulls = np.zeros((len(world.weights), 2, world.means.shape[1]))
    members = np.zeros((len(world.weights), len(counted)), np.float32)
    for side, weight in _sides(pull.yaw):
        seen = world.e_step(vocabulary.patches(descriptors, where, side), weight * counted, members)
        pulls += pulls_on(world, seen)
    return as_vector(world, pulls), members.reshape(-1, len(BIN_SIDES), *shape).mean(axis=1)
