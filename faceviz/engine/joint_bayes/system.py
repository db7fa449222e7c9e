"""A trained Joint Bayesian system: from a face's crops, through each descriptor and its model, to a fused score."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.faces.face import Face
from faceviz.engine.joint_bayes.crop import View
from faceviz.engine.joint_bayes.descriptors import Descriptor, merged
from faceviz.engine.joint_bayes.model import JointModel
from faceviz.engine.joint_bayes.reduction import Reduction
from faceviz.engine.joint_bayes.scorers import Scorer
from faceviz.engine.joint_bayes.sketches import PixelDecoder

KEY, TITLE = "joint_bayes", "Joint Bayesian"
CROSS_POSE, CROSS_POSE_TITLE = "cross_pose", "Cross-pose"

TURNS = (0.0, 45.0, 90.0)


def turn_weights(yaw: float) -> Floats:
    """How a yaw, either way, lies between the TURNS."""
    return np.array([np.interp(abs(yaw), TURNS, one) for one in np.eye(len(TURNS))])


@dataclass(frozen=True, eq=False)
class Part:
    """One descriptor of one view, and its model, whose mean is zero. `log_likelihoods` is the course of its EM.

    `pose_means` (TURNS, D) is what the pose adds to an average face. It is zero in a system that ignores pose.
    """

    title: str
    view: View
    descriptor: Descriptor
    pose_means: Floats
    reduction: Reduction
    model: JointModel
    weight: float
    log_likelihoods: Floats

    def carry_back(self, pulls: Floats) -> Floats:
        """Linear functions of the directions (n, k), as ones of the descriptor's entries (n, D)."""
        matrix = self.reduction.matrix
        on_rows = (pulls @ self.model.directions.T).astype(matrix.dtype)
        # In pieces that OpenBLAS multiplies without copying them, which halves the time.
        return np.hstack([on_rows @ matrix[start : start + 256].T for start in range(0, len(matrix), 256)])


@dataclass(frozen=True, eq=False)
class Description:
    """What one part sees of a face. Its unit `row` (k,) is `entries` (D,) times the reduction's matrix.

    `left` is the fraction of each entry that came from the crop's left half, and the rest from its mirrored right.
    """

    entries: Floats
    left: Floats
    row: Floats


@dataclass(frozen=True, eq=False)
class Encoding:
    """A face's place along all parts' directions. `crop` is the picture that its map goes on, with the border."""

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
        return CROSS_POSE_TITLE if self.key == CROSS_POSE else TITLE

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
        single = [replace(part.reduction, matrix=part.reduction.matrix.astype(np.float32)) for part in self.parts]
        return replace(self, parts=tuple(replace(p, reduction=r) for p, r in zip(self.parts, single, strict=True)))

    def look_at(self, grey: Pixels, face: Face) -> Encoding:
        crops = {view: view.crop(grey, face) for view in {*self.views, self.canvas}}
        return replace(self.encode(crops, face), crop=crops[self.canvas])

    def encode(self, crops: Mapping[View, Pixels], face: Face) -> Encoding:
        """A face's encoding, from crops that are already cut. Its picture is the first view's."""
        descriptions = tuple(self._describe(part, crops[part.view], face.yaw) for part in self.parts)
        projected = [each.row @ part.model.directions for part, each in zip(self.parts, descriptions, strict=True)]
        return Encoding(face, crops[self.views[0]], descriptions, np.concatenate(projected))

    def _describe(self, part: Part, crop: Pixels, yaw: float) -> Description:
        halves = part.descriptor.halves(crop, self.codebook)
        entries = merged(halves) - turn_weights(yaw) @ part.pose_means - part.reduction.mean
        reduced = (entries.astype(part.reduction.matrix.dtype) @ part.reduction.matrix).astype(float)
        length = max(float(np.linalg.norm(reduced)), 1e-12)
        both = halves.sum(axis=0)
        left = np.divide(halves[0], both, out=np.full(len(both), 0.5), where=both > 0)
        return Description(entries / length, left.astype(np.float32), reduced / length)
