"""A model's scores for a list of trials."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.pose_protocol import PhotoTable, TrialPairs
from faceviz.engine.faces.face import Face
from faceviz.engine.joint_bayes.discriminability import measure_discriminability
from faceviz.engine.joint_bayes.system import System
from faceviz.engine.methods import METHODS
from faceviz.engine.methods.method import Cropped
from faceviz.engine.model import Model
from faceviz.pools.tasks import OnFraction


def score_trials(
    model: Model, faces: Sequence[Cropped], pairs: TrialPairs, in_full: Ints, on_fraction: OnFraction
) -> dict[str, Floats]:
    """The scores by key, NaN where one does not apply. Variants and baselines score only the trials `in_full`."""

    def step(done: int) -> OnFraction:
        return lambda part: on_fraction((done + part) / len(model.trained))

    scores: dict[str, Floats] = {}
    for done, (key, trained) in enumerate(model.trained.items()):
        scores |= METHODS[key].score_trials(trained, faces, pairs, in_full, step(done))
    return scores


def with_discriminability(model: Model, faces: Sequence[Cropped], table: PhotoTable, photos: Ints, seed: int) -> Model:
    """Each system gets its maps of discriminability by pose, measured on these photos."""

    def measured(system: System) -> System:
        encode = functools.lru_cache(512)(
            lambda photo: system.encode(faces[photo].crops, cast(Face, faces[photo].face))
        )
        return replace(system, worth=measure_discriminability(system, table, photos, encode, seed))

    return replace(model, trained={**model.trained, **{key: measured(each) for key, each in model.systems.items()}})
