"""Joint Bayesian on another system's embeddings."""

from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.joint_bayes.fitting import EmRecipe, fit_joint_model
from faceviz.engine.joint_bayes.model import JointModel
from faceviz.engine.joint_bayes.reduction import Reducer, Reduction
from faceviz.engine.joint_bayes.scatter import Scatter
from faceviz.engine.joint_bayes.sizing import sized
from faceviz.errors import InputError


@dataclass(frozen=True, eq=False)
class VectorModel:
    reduction: Reduction
    model: JointModel
    log_likelihoods: Floats
    trained_on: frozenset[str] = frozenset()


def standardised(rows: Floats) -> tuple[Floats, Floats, float]:
    """The rows in single precision, less their mean (d,) and over one scale, so that no offset or unit costs digits."""
    mean = rows.mean(axis=0, dtype=np.float64)
    if not np.ptp(rows, axis=0).any():
        raise InputError("All rows are the same, so there is nothing to learn. Check the embeddings.")
    scale = float(np.abs(rows - mean).max())
    return ((rows - mean) / scale).astype(np.float32), mean, scale


def fit_vector_model(rows: Floats, labels: Ints, dimensions: int, seed: int) -> VectorModel:
    centred, mean, scale = standardised(rows)
    dimensions, em = sized(labels, dimensions, EmRecipe(iterations=20))
    found = Reducer(centred).fit(np.ones(len(rows), bool), dimensions, seed)
    reduction = Reduction(mean, found.matrix.astype(np.float64) / scale)
    fit = fit_joint_model(Scatter.of(reduction.apply(rows), labels), em, seed)
    return VectorModel(reduction, fit.model, fit.log_likelihoods)
