"""How large a model the data can pay for."""

from dataclasses import replace

import numpy as np

from faceviz.engine.arrays import Ints
from faceviz.engine.methods.joint_bayes.em import EmRecipe

_REPEATS_PER_DIMENSION = 4
# In fewer dimensions, length normalisation leaves little but a sign.
_FEWEST_DIMENSIONS = 8
_SCARCE_SHRINKAGE = 0.5


def can_learn_variation(labels: Ints) -> bool:
    """Whether there are two people, and someone is photographed twice."""
    return 2 <= len(np.unique(labels)) < len(labels)


def affordable_dimensions(labels: Ints, wanted: int) -> int:
    """The most dimensions, up to `wanted`, that leave enough photos to estimate the covariances from."""
    return int(np.clip((len(labels) - len(np.unique(labels))) // _REPEATS_PER_DIMENSION, 1, wanted))


def is_scarce(labels: Ints) -> bool:
    return affordable_dimensions(labels, _FEWEST_DIMENSIONS) < _FEWEST_DIMENSIONS


def sized(labels: Ints, wanted: int, em: EmRecipe) -> tuple[int, EmRecipe]:
    """The dimensions and the EM to use. Scarce data gets more dimensions than it can afford, and shrinkage for them."""
    if is_scarce(labels):
        return min(wanted, _FEWEST_DIMENSIONS), replace(em, shrinkage=_SCARCE_SHRINKAGE)
    return affordable_dimensions(labels, wanted), em
