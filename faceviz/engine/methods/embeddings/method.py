"""The methods for another system's embeddings: Joint Bayesian, and their plain cosine."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from faceviz.engine.arrays import Arrays, Floats, Ints, finite
from faceviz.engine.evaluation.pose_protocol import TrialPairs
from faceviz.engine.methods.base import Cropped, Label, Method, Plan, Trained, TrainingSet
from faceviz.engine.methods.embeddings.training import VectorModel, fit_vector_model
from faceviz.engine.methods.joint_bayes import baselines
from faceviz.engine.methods.joint_bayes.method import DIMENSIONS
from faceviz.engine.methods.joint_bayes.model import JointModel
from faceviz.engine.methods.joint_bayes.reduction import Reduction, can_learn_variation
from faceviz.engine.methods.joint_bayes.system import KEY, TITLE
from faceviz.engine.schemas import Json
from faceviz.pools.tasks import OnFraction

# A stored model's arrays, with their numbers of dimensions.
_STORED = {"mean": 1, "reduction": 2, "centre": 1, "directions": 2, "ratios": 1, "log_likelihoods": 1}


class _OnEmbeddings(Method[Trained, Floats]):
    """A method that reduces each row, and gives pairs of them to a scorer."""

    crops, for_embeddings, is_optional = (), True, False

    def reduced(self, trained: Trained, rows: Floats) -> Floats:
        return rows

    def scorer(self, trained: Trained) -> baselines.Scorer:
        return baselines.Cosine()

    def describe(self, trained: Trained, face: Cropped) -> Floats:
        return np.asarray(self.reduced(trained, np.array([face.vector], np.float64))[0])

    def score(self, trained: Trained, galleries: Sequence[Floats], probe: Floats) -> dict[str, float]:
        scores = self.scorer(trained).score_pairs(np.array(galleries), np.array([probe] * len(galleries)))
        return {self.labels[0].key: float(scores.mean())}

    def score_trials(
        self,
        trained: Trained,
        faces: Sequence[Cropped],
        pairs: TrialPairs,
        in_full: Ints,
        on_fraction: OnFraction,
        known: Mapping[str, Floats],
    ) -> dict[str, Floats]:
        from threadpoolctl import threadpool_limits

        (photos, blocks), scores = pairs.among_their_photos(), []
        with threadpool_limits(1):
            rows = self.reduced(trained, np.array([faces[photo].vector for photo in photos], np.float64))
            for done, (first, second) in enumerate(blocks):
                on_fraction(done / len(blocks))
                scores.append(self.scorer(trained).score_pairs(rows[first], rows[second]))
        return {self.labels[0].key: np.concatenate(scores)}


class Cosine(_OnEmbeddings[Any]):
    key, title = "cosine", "Cosine"


class JointBayesOnEmbeddings(_OnEmbeddings[VectorModel]):
    key, title, settings = "embeddings", TITLE, (DIMENSIONS,)

    @property
    def labels(self) -> Sequence[Label]:
        return [Label(KEY, TITLE, self.key)]

    def reduced(self, trained: VectorModel, rows: Floats) -> Floats:
        return trained.reduction.apply(rows)

    def scorer(self, trained: VectorModel) -> baselines.Scorer:
        return trained.model.form

    def plan(self, data: TrainingSet) -> Plan[VectorModel] | None:
        return Plan([(partial(_fit, data), len(data.faces))]) if can_learn_variation(data.people) else None

    def to_stored(self, trained: VectorModel) -> tuple[Json, Arrays]:
        reduction, model = trained.reduction, trained.model
        arrays = reduction.mean, reduction.matrix, model.mean, model.directions, model.ratios, trained.log_likelihoods
        return {}, dict(zip(_STORED, arrays, strict=True))

    def from_stored(self, entry: Json, arrays: Arrays) -> VectorModel:
        mean, matrix, centre, directions, ratios, course = (finite(arrays[name], n) for name, n in _STORED.items())
        fit_together = matrix.shape == (len(mean), len(centre)) and directions.shape == (len(centre), len(ratios))
        if not fit_together or ratios.min() < 0:
            raise ValueError("its arrays do not fit each other")
        return VectorModel(Reduction(mean, matrix), JointModel(centre, directions, ratios), course)


def _fit(data: TrainingSet, on_fraction: OnFraction) -> VectorModel:
    rows = np.array([face.vector for face in data.faces])
    fitted = fit_vector_model(rows, data.people, data.settings.dimensions, data.settings.seed)
    if data.on_curve:
        data.on_curve(TITLE, tuple(fitted.log_likelihoods.tolist()))
    return fitted
