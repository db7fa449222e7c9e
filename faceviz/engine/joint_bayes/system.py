"""A trained Joint Bayesian system: from a crop, through each descriptor and its model, to a fused score."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.joint_bayes.crop import Template
from faceviz.engine.joint_bayes.descriptors import Descriptor, merged
from faceviz.engine.joint_bayes.model import JointModel
from faceviz.engine.joint_bayes.reduction import Reduction
from faceviz.engine.joint_bayes.scorers import Scorer
from faceviz.engine.joint_bayes.sketches import Sketcher

KEY, TITLE = "joint_bayes", "Joint Bayesian"


@dataclass(frozen=True, eq=False)
class Part:
    """One descriptor's model, whose mean is zero. `log_likelihoods` is the course of its EM."""

    descriptor: Descriptor
    reduction: Reduction
    model: JointModel
    weight: float
    log_likelihoods: Floats

    def carry_back(self, pull: Floats) -> Floats:
        """A linear function of the directions (k,), as one of the descriptor's entries (D,)."""
        return self.reduction.matrix @ (self.model.directions @ pull)


@dataclass(frozen=True, eq=False)
class Description:
    """One part's view of a face. Its unit `row` (k,) is `entries` (D,) times the reduction's matrix.

    `left` is the fraction of each entry that came from the face's left half, and the rest from its mirrored right.
    """

    entries: Floats
    left: Floats
    row: Floats


@dataclass(frozen=True, eq=False)
class Encoding:
    """A face as a system sees it: the crop with its border, and its place along all parts' directions."""

    crop: Pixels
    descriptions: tuple[Description, ...]
    coordinates: Floats


@dataclass(frozen=True, eq=False)
class System:
    """The baselines see the first part's rows alone."""

    template: Template
    codebook: Floats
    parts: tuple[Part, ...]
    bias: float
    baselines: Mapping[str, Scorer]
    sketcher: Sketcher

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

    def encode(self, crop: Pixels) -> Encoding:
        descriptions = tuple(self._describe(part, crop) for part in self.parts)
        projected = [each.row @ part.model.directions for part, each in zip(self.parts, descriptions, strict=True)]
        return Encoding(crop, descriptions, np.concatenate(projected))

    def _describe(self, part: Part, crop: Pixels) -> Description:
        halves = part.descriptor.halves(crop, self.codebook)
        entries = merged(halves) - part.reduction.mean
        reduced = entries @ part.reduction.matrix
        length = max(float(np.linalg.norm(reduced)), 1e-12)
        both = halves.sum(axis=0)
        left = np.divide(halves[0], both, out=np.full(len(both), 0.5), where=both > 0)
        return Description(entries / length, left.astype(np.float32), reduced / length)
