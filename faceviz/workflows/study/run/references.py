"""A model's scores for a list of trials, and the references that they make."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.pose_protocol import PhotoTable, TrialPairs
from faceviz.engine.evaluation.reference import ADJUSTED, OWN_KIND, Band
from faceviz.engine.evaluation.reference_trials import have_like_poses, reference_bands
from faceviz.engine.faces.face import Face
from faceviz.engine.methods.base import Cropped
from faceviz.engine.methods.joint_bayes.discriminability import measure_discriminability
from faceviz.engine.methods.joint_bayes.system import System
from faceviz.engine.methods.joint_bayes.upside_down_control import WEIGHTS, Control
from faceviz.engine.methods.registry import METHODS
from faceviz.engine.model import Model
from faceviz.pools.tasks import OnFraction
from faceviz.pools.threads import allowed_cores

_PHOTOS_AT_ONCE, _PAIRS_AT_ONCE = 16, 1024


def score_trials(
    model: Model, faces: Sequence[Cropped], pairs: TrialPairs, in_full: Ints, on_fraction: OnFraction
) -> dict[str, Floats]:
    """The scores by key, NaN where one does not apply. Variants and baselines score only the trials `in_full`."""

    def step(done: int) -> OnFraction:
        return lambda part: on_fraction((done + part) / len(model.trained))

    scores: dict[str, Floats] = {}
    for done, (key, trained) in enumerate(model.trained.items()):
        scores |= METHODS[key].score_trials(trained, faces, pairs, in_full, step(done), scores)
    return scores


def signatures_of(control: Control, faces: Sequence[Cropped], photos: Ints, on_fraction: OnFraction) -> Floats:
    """The upside-down control's signatures (faces, 2, k). Only the `photos` are computed, and the rest are zero."""

    def sign(photo: int) -> Floats:
        crops = faces[photo].crops
        return control.signature(control.system.encode(crops, cast(Face, faces[photo].face)), crops)

    signatures = np.zeros((len(faces), 2, len(control.system.weights)))
    with allowed_cores() as side_by_side:
        for start in range(0, len(photos), _PHOTOS_AT_ONCE):
            on_fraction(start / len(photos))
            some = photos[start : start + _PHOTOS_AT_ONCE].tolist()
            signatures[some] = side_by_side(sign, some)
    return signatures


class References(NamedTuple):
    """The `bands` that verdicts rest on, and the trials' `scores` and the faces' `signatures` that they came from."""

    bands: tuple[Band, ...]
    scores: dict[str, Floats]
    signatures: Floats | None


def measure_references(
    model: Model,
    faces: Sequence[Cropped],
    table: PhotoTable,
    pairs: TrialPairs,
    on_fraction: OnFraction,
    *,
    kinds: np.ndarray | None = None,
    in_full: Ints | None = None,
    fewest_of_a_kind: int = 1,
) -> References:
    """Score reference trials, raw and adjusted. By default all are of the model's own kind, and are scored in full."""
    trials = np.arange(len(pairs.probe))
    kinds, in_full = np.full(len(trials), OWN_KIND) if kinds is None else kinds, trials if in_full is None else in_full
    scores = score_trials(model, faces, pairs, in_full, lambda part: on_fraction(0.7 * part))
    signatures = None
    if control := model.control:
        photos = np.union1d(pairs.gallery, pairs.probe)
        signatures = signatures_of(control, faces, photos, lambda part: on_fraction(0.7 + 0.3 * part))
    scores |= adjusted_scores(model, table, pairs, scores, signatures)
    return References(reference_bands(table, pairs, scores, kinds, fewest_of_a_kind), scores, signatures)


def adjusted_scores(
    model: Model, table: PhotoTable, pairs: TrialPairs, scores: Mapping[str, Floats], signatures: Floats | None
) -> dict[str, Floats]:
    """The scores less their share of the control's discount, for those methods that bear one."""
    discounts, weights = np.zeros(len(pairs.probe)), dict(model.control_weights)
    # Rendered heads all share one setting, so discounting shared conditions would only cost them true matches.
    if model.for_rendered_heads:
        return {}
    if (control := model.control) and signatures is not None:
        weights[control.system.key], is_like = 1.0, have_like_poses(table, pairs)
        for like_poses in (True, False):
            for block in np.array_split(np.flatnonzero(is_like == like_poses), len(discounts) // _PAIRS_AT_ONCE + 1):
                sides = signatures[pairs.gallery[block]], signatures[pairs.probe[block]]
                discounts[block] = control.measure(*sides, WEIGHTS[like_poses]).discount
    return {key + ADJUSTED: scores[key] - weight * discounts for key, weight in weights.items() if key in scores}


def with_discriminability(model: Model, faces: Sequence[Cropped], table: PhotoTable, photos: Ints, seed: int) -> Model:
    """The model with each system's maps of discriminability by pose, measured on these photos."""

    def measured(system: System) -> System:
        encode = functools.lru_cache(512)(
            lambda photo: system.encode(faces[photo].crops, cast(Face, faces[photo].face))
        )
        return replace(system, worth=measure_discriminability(system, table, photos, encode, seed))

    return replace(model, trained={**model.trained, **{key: measured(each) for key, each in model.systems.items()}})
