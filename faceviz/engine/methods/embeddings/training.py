"""Training Joint Bayesian on another system's embeddings."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.methods.joint_bayes.em import EmRecipe, fit_joint_model, shrunk
from faceviz.engine.methods.joint_bayes.model import JointModel, diagonalise
from faceviz.engine.methods.joint_bayes.reduction import Reducer, Reduction, can_learn_variation, sized
from faceviz.engine.methods.joint_bayes.scatter import Scatter
from faceviz.engine.methods.joint_bayes.terms import Terms
from faceviz.errors import InputError

_SHRINKAGES = (1.0, 0.9, 0.6, 0.3, 0.1)
_MOST_DIMENSIONS, _FLOOR, _LEAST_RATIO = 1024, 1e-9, 1e-3
# With more people, one fold is enough to choose on.
_FOLDS, _MANY_PEOPLE, _MOST_TRIED = 3, 300, 1000


@dataclass(frozen=True, eq=False)
class VectorModel:
    reduction: Reduction
    model: JointModel
    log_likelihoods: Floats

    def explain(self, first: Floats, second: Floats) -> Terms:
        a, b = self.model.form.project(self.reduction.apply(np.array([first, second])))
        return Terms(self.model, (a, b))


def standardised(rows: Floats) -> tuple[Floats, Floats, float]:
    """The rows centred and scaled, so that single precision loses few digits, with their mean (d,) and the scale."""
    mean = rows.mean(axis=0, dtype=np.float64)
    if not np.ptp(rows, axis=0).any():
        raise InputError("All rows are the same, so there is nothing to learn. Check the embeddings.")
    scale = float(np.abs(rows - mean).max())
    return ((rows - mean) / scale).astype(np.float32), mean, scale


def fit_vector_model(rows: Floats, labels: Ints, dimensions: int, seed: int) -> VectorModel:
    """The candidate that best tells held-out training people apart, trained again on everyone."""
    people, random = np.unique(labels), np.random.default_rng(seed)
    folds = np.array_split(random.permutation(people), _FOLDS)[: 1 if len(people) > _MANY_PEOPLE else _FOLDS]
    areas = []
    for fold in folds:
        held_out = np.isin(labels, fold)
        tried = np.flatnonzero(np.isin(labels, fold[:_MANY_PEOPLE]))[:_MOST_TRIED]
        if can_learn_variation(labels[~held_out]) and can_learn_variation(labels[tried]):
            models = _candidates(rows[~held_out], labels[~held_out], dimensions, seed)
            areas.append([_area_under_roc(model, rows[tried], labels[tried]) for model in models])
    best = int(np.argmax(np.mean(areas, axis=0))) if areas else 0
    return next(itertools.islice(_candidates(rows, labels, dimensions, seed), best, None))


def _candidates(rows: Floats, labels: Ints, dimensions: int, seed: int) -> Iterator[VectorModel]:
    """The models to choose from: full-size ones shrunk towards spheres, most shrunk first; then the paper's, with PCA.

    A network's embeddings are nearly isotropic, so a small set's PCA drops identity and its whitening adds noise.
    Shrunk all the way, the model ranks as the cosine of the centred rows does.
    """
    centred, mean, scale = standardised(rows)
    reducer, everyone = Reducer(centred), np.ones(len(rows), bool)
    is_wide = rows.shape[1] > _MOST_DIMENSIONS
    axes = reducer.fit(everyone, _MOST_DIMENSIONS, seed, whitening=0).matrix if is_wide else np.eye(rows.shape[1])
    plain = Reduction(mean, axes.astype(np.float64) / scale)
    dimensions, em = sized(labels, dimensions, EmRecipe(iterations=20))
    whitened = Reduction(mean, reducer.fit(everyone, dimensions, seed).matrix.astype(np.float64) / scale)
    fit = fit_joint_model(Scatter.of(whitened.apply(rows), labels), em, seed)
    # By unbiased moments, since EM overfits where there are more dimensions than photos.
    scatter = Scatter.of(plain.apply(rows), labels)
    people, within = len(scatter.counts), scatter.within + _FLOOR * np.eye(len(scatter.mean))
    between = scatter.between * people / (people - 1) - within * np.mean(1 / scatter.counts)
    for amount in _SHRINKAGES:
        ratios, directions = diagonalise(shrunk(between, amount), shrunk(within, amount))
        model = JointModel(scatter.mean, directions, np.maximum(ratios, _LEAST_RATIO))
        yield VectorModel(plain, model, fit.log_likelihoods)
    yield VectorModel(whitened, fit.model, fit.log_likelihoods)


def _area_under_roc(model: VectorModel, rows: Floats, labels: Ints) -> float:
    from faceviz.engine.evaluation.roc import Roc  # It loads SciPy, which the window starts without.

    reduced, (first, second) = model.reduction.apply(rows), np.triu_indices(len(rows), 1)
    roc = Roc.of(model.model.form.score_matrix(reduced, reduced)[first, second], labels[first] == labels[second])
    return roc.auc if roc else 0.0
