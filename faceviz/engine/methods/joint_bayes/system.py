"""A trained Joint Bayesian system: from a face's crops, through each descriptor and its model, to a fused score."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.face import Face
from faceviz.engine.methods.descriptors.fisher_vectors import Pull, Vocabulary
from faceviz.engine.methods.descriptors.histograms import Descriptor, Halves
from faceviz.engine.methods.descriptors.views import View
from faceviz.engine.methods.joint_bayes.baselines import Scorer
from faceviz.engine.methods.joint_bayes.face_sketches import PixelDecoder
from faceviz.engine.methods.joint_bayes.model import JointModel
from faceviz.engine.methods.joint_bayes.reduction import Reduction

KEY, TITLE = "joint_bayes", "Joint Bayesian"
CROSS_POSE, FISHER = "cross_pose", "fisher"
TITLES = {KEY: TITLE, CROSS_POSE: "Cross-pose", FISHER: "Fisher vector"}

TURNS = (0.0, 45.0, 90.0)


def turn_weights(yaw: float) -> Floats:
    """The weights that interpolate a yaw, without its sign, between the `TURNS`."""
    return np.array([np.interp(abs(yaw), TURNS, one) for one in np.eye(len(TURNS))])


@dataclass(frozen=True, eq=False)
class Part:
    """One descriptor of one view, and its model, whose mean is zero. `log_likelihoods` is the course of its EM.

    `pose_means` (TURNS, D) is what the pose adds to an average face. It is zero in a system that ignores pose.
    """

    title: str
    view: View
    descriptor: Descriptor | Vocabulary
    pose_means: Floats
    reduction: Reduction
    model: JointModel
    weight: float
    log_likelihoods: Floats

    def describe(self, seen: Halves | Pull, yaw: float) -> "Description":
        entries = seen.vector - turn_weights(yaw) @ self.pose_means - self.reduction.mean
        reduced = (entries.astype(self.reduction.matrix.dtype) @ self.reduction.matrix).astype(float)
        length = max(float(np.linalg.norm(reduced)), 1e-12)
        return Description(entries / length, seen, reduced / length)

    def carry_back(self, pulls: Floats) -> Floats:
        """Carry weights on the reduced row (n, k) back through the PCA, to weights on the descriptor (n, D)."""
        matrix = self.reduction.matrix
        # Row by row, since OpenBLAS would copy the whole matrix for so narrow a product.
        return np.array([matrix @ row for row in pulls.astype(matrix.dtype)])


@dataclass(frozen=True, eq=False)
class Description:
    """What one part sees of a face. Its unit `row` (k,) is `entries` (D,) times the reduction's matrix.

    `seen` is the descriptor before pose and length were taken out, which knows where each entry came from.
    """

    entries: Floats
    seen: Halves | Pull
    row: Floats


@dataclass(frozen=True, eq=False)
class Encoding:
    """A face as a system describes it, with `coordinates` along all parts' directions. `crop` is its first view."""

    face: Face
    crop: Pixels
    descriptions: tuple[Description, ...]
    coordinates: Floats


@dataclass(frozen=True, eq=False)
class Discriminability:
    """By how much each cell (n, 2, rows, columns) of the gallery and of the probe scores higher in genuine pairs than
    in impostors', and the average of those faces (n, 2, H, W), for probes turned right by each of `yaws` (n,)."""

    yaws: Floats
    cells: Floats
    faces: Pixels


@dataclass(frozen=True, eq=False)
class System:
    """A trained system. `key` is its method's, maps go on the `canvas`, and baselines see only the first part."""

    key: str
    canvas: View
    codebook: Floats
    parts: tuple[Part, ...]
    bias: float
    baselines: Mapping[str, Scorer]
    sketcher: PixelDecoder
    worth: Discriminability | None = None

    @property
    def title(self) -> str:
        return TITLES[self.key]

    @property
    def region(self) -> int:
        """The side, in pixels, of a cell of its maps."""
        return self.parts[0].descriptor.region

    @cached_property
    def views(self) -> tuple[View, ...]:
        return tuple(dict.fromkeys(part.view for part in self.parts))

    @cached_property
    def owners(self) -> np.ndarray:
        """The part that each direction belongs to. Directions run part by part."""
        return np.repeat(np.arange(len(self.parts)), [len(part.model.ratios) for part in self.parts])

    @cached_property
    def weights(self) -> Floats:
        """Each direction's weight in the fused score."""
        return np.array([part.weight for part in self.parts])[self.owners]

    @cached_property
    def joined(self) -> JointModel:
        """All parts' directions as one model over an encoding's coordinates, before their weights."""
        ratios = np.concatenate([part.model.ratios for part in self.parts])
        return JointModel(np.zeros(len(ratios)), np.eye(len(ratios)), ratios)

    @cached_property
    def in_single_precision(self) -> "System":
        """A copy with float32 reductions, which follows a drag twice as fast and scores the same to about 1e-5."""
        single = [replace(p.reduction, matrix=p.reduction.matrix.astype(np.float32, copy=False)) for p in self.parts]
        return replace(self, parts=tuple(replace(p, reduction=r) for p, r in zip(self.parts, single, strict=True)))

    @property
    def has_components(self) -> bool:
        """Whether its patches belong to a world model's components, so that `kin` can link two faces."""
        return isinstance(self.parts[0].descriptor, Vocabulary) and self.parts[0].view == self.canvas

    def kin(self, face: Encoding, row: int, column: int, other: Encoding) -> Floats:
        """How far, from 0 to 1, each cell (rows, columns) of the other face uses the components of this one's cell."""
        own, theirs = (each.descriptions[0].seen for each in (face, other))
        assert isinstance(own, Pull) and isinstance(theirs, Pull)
        return own.kin_in(theirs, row, column)

    def encode(self, crops: Mapping[View, Pixels], face: Face) -> Encoding:
        looks = {(part.view, part.descriptor) for part in self.parts}
        seen = {(view, each): each.see(crops[view], face.yaw, self.codebook) for view, each in looks}
        descriptions = tuple(part.describe(seen[part.view, part.descriptor], face.yaw) for part in self.parts)
        projected = [each.row @ part.model.directions for part, each in zip(self.parts, descriptions, strict=True)]
        return Encoding(face, crops[self.views[0]], descriptions, np.concatenate(projected))
