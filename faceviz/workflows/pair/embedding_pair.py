"""Two of another system's embeddings, with their Joint Bayesian score taken apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from faceviz.engine.arrays import Floats
from faceviz.engine.methods.joint_bayes.baselines import Cosine
from faceviz.engine.methods.joint_bayes.terms import Terms
from faceviz.engine.methods.registry import EMBEDDINGS
from faceviz.errors import InputError
from faceviz.storage.models.files import load_model


@dataclass(frozen=True, eq=False)
class EmbeddingPair:
    """A scored pair. `names` and `vectors` (2, d) are the gallery's, then the probe's. `model` is a name or file."""

    names: tuple[str, str]
    vectors: Floats
    model: str
    terms: Terms

    @classmethod
    def scored(cls, names: tuple[str, str], vectors: Sequence[ArrayLike], model: str) -> "EmbeddingPair":
        trained = load_model(model, for_embeddings=True).trained[EMBEDDINGS]
        width = len(trained.reduction.mean)
        if any(np.shape(vector) != (width,) for vector in vectors):
            raise InputError(
                f"{model}: is for embeddings of {width} numbers, and these are not. Open a set that suits it."
            )
        rows = np.array(vectors, float)
        return cls(names, rows, model, trained.explain(*rows))

    @property
    def cosine(self) -> float:
        return float(Cosine().score_pairs(self.vectors[:1], self.vectors[1:])[0])

    def swapped(self) -> "EmbeddingPair":
        terms = Terms(self.terms.model, self.terms.coordinates[::-1])
        return replace(self, names=self.names[::-1], vectors=self.vectors[::-1], terms=terms)
