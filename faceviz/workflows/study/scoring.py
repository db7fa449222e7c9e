"""A model's scores for a list of trials, computed in blocks by the workers."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol, cast

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.crops import Crops
from faceviz.engine.evaluation.pose_protocol import PhotoTable, TrialPairs
from faceviz.engine.faces.face import Face
from faceviz.engine.free_parts.blocks import score_block
from faceviz.engine.free_parts.patches import patch_features
from faceviz.engine.free_parts.rules import RULES
from faceviz.engine.free_parts.tuned import tuned_key
from faceviz.engine.free_parts.worlds import Client, Worlds
from faceviz.engine.joint_bayes.breakdown import pair_scores, reference_key
from faceviz.engine.joint_bayes.discriminability import measure_discriminability
from faceviz.engine.joint_bayes.system import System
from faceviz.engine.model import Model
from faceviz.pools.tasks import OnFraction, run_tasks

_CLIENTS_PER_TASK, _CROPS_PER_TASK = 200, 48
# A block's arrays are this many trials by the patches.
_TRIALS_PER_TASK = 1500
_PAIRS_AT_ONCE = 4096


class Cropped(Protocol):
    @property
    def pose(self) -> float: ...
    @property
    def face(self) -> Face | None: ...
    @property
    def crops(self) -> Crops: ...


def score_trials(
    model: Model, faces: Sequence[Cropped], trial_pairs: TrialPairs, in_full: Ints, on_fraction: OnFraction
) -> dict[str, Floats]:
    """By method, NaN where it does not apply. The variants and baselines score only the trials `in_full`."""
    steps = 1 + bool(model.tuned) + len(model.systems)

    def step(done: int) -> OnFraction:
        return lambda part: on_fraction((done + part) / steps)

    scores = _free_parts(model.worlds, faces, trial_pairs, step(0))
    if model.tuned:
        tuned = _free_parts(
            model.tuned, faces, replace(trial_pairs, oracle=np.full_like(trial_pairs.oracle, -1)), step(1)
        )
        scores |= {tuned_key(key): values for key, values in tuned.items()}
    for done, system in enumerate(model.systems.values(), 1 + bool(model.tuned)):
        scores |= _joint(system, faces, trial_pairs, in_full, step(done))
    return scores


def with_discriminability(
    model: Model, faces: Sequence[Cropped], photo_table: PhotoTable, photos: Ints, seed: int
) -> Model:
    """Each system gets its maps of what the regions are worth, measured on these photos."""

    def measured(system: System | None) -> System | None:
        if system is None:
            return None
        encode = functools.lru_cache(512)(
            lambda photo: system.encode(faces[photo].crops, cast(Face, faces[photo].face))
        )
        return replace(system, worth=measure_discriminability(system, photo_table, photos, encode, seed))

    return replace(model, joint=measured(model.joint), cross_pose=measured(model.cross_pose))


def _free_parts(
    worlds: Worlds, faces: Sequence[Cropped], trial_pairs: TrialPairs, on_fraction: OnFraction
) -> dict[str, Floats]:
    poses = np.array([worlds.nearest_pose(face.pose) for face in faces])
    # A client is a photo, the pose of its world, and the probe's pose where adaptation depends on that.
    towards = poses[trial_pairs.probe if worlds.recipe.adaptation.weighted else trial_pairs.gallery]
    helped = trial_pairs.oracle >= 0
    wanted = np.column_stack([trial_pairs.gallery, poses[trial_pairs.gallery], towards])
    oracles = np.column_stack([trial_pairs.oracle, poses[trial_pairs.probe], poses[trial_pairs.probe]])[helped]
    distinct, numbers = np.unique(np.vstack([wanted, oracles]), axis=0, return_inverse=True)
    client, oracle = numbers.ravel()[: len(wanted)], np.full(len(wanted), -1)
    oracle[helped] = numbers.ravel()[len(wanted) :]
    orders = [(faces[int(photo)].crops[worlds.recipe.crop], float(pose), float(to)) for photo, pose, to in distinct]
    enrolments = [
        partial(_enrol, worlds, orders[at : at + _CLIENTS_PER_TASK]) for at in range(0, len(orders), _CLIENTS_PER_TASK)
    ]
    clients = [each for made in run_tasks(enrolments, lambda part: on_fraction(0.1 * part)) for each in made]

    blocks, tasks = [], []
    for pose in np.unique(poses[trial_pairs.probe]).tolist():
        trials = np.flatnonzero(poses[trial_pairs.probe] == pose)
        for block in np.array_split(trials, -(-len(trials) // _TRIALS_PER_TASK)):
            probes, probe = np.unique(trial_pairs.probe[block], return_inverse=True)
            needed = np.union1d(client[block], oracle[block][helped[block]])
            local = (
                np.searchsorted(needed, client[block]),
                probe,
                np.where(helped[block], np.searchsorted(needed, oracle[block]), -1),
            )
            crops = [faces[each].crops[worlds.recipe.crop] for each in probes]
            blocks.append(block)
            tasks.append(
                partial(score_block, worlds, [clients[each] for each in needed], crops, pose, np.column_stack(local))
            )
    scores = {key: np.full(len(trial_pairs.probe), np.nan) for key in RULES}
    for done, scored in enumerate(run_tasks(tasks, lambda part: on_fraction(0.1 + 0.9 * part))):
        for key, values in scored.items():
            scores[key][blocks[done]] = values
    return dict(scores)


def _enrol(worlds: Worlds, orders: list[tuple[Floats, float, float]]) -> list[Client]:
    return [worlds.enrol(patch_features(crop, worlds.recipe.patches), pose, towards) for crop, pose, towards in orders]


def _joint(
    system: System, faces: Sequence[Cropped], trial_pairs: TrialPairs, in_full: Ints, on_fraction: OnFraction
) -> dict[str, Floats]:
    from threadpoolctl import threadpool_limits

    photos = np.union1d(trial_pairs.gallery, trial_pairs.probe)
    crops: list[tuple[Crops, Face]] = [
        ({view: faces[photo].crops[view] for view in system.views}, cast(Face, faces[photo].face)) for photo in photos
    ]
    tasks = [partial(_encode, system, crops[at : at + _CROPS_PER_TASK]) for at in range(0, len(crops), _CROPS_PER_TASK)]
    coordinates, rows = map(np.vstack, zip(*run_tasks(tasks, on_fraction), strict=True))
    first, second = np.searchsorted(photos, trial_pairs.gallery), np.searchsorted(photos, trial_pairs.probe)
    scores: dict[str, Floats] = {}
    for trials, everything in ((np.arange(len(first)), False), (in_full, True)):
        for block in np.array_split(trials, len(trials) // _PAIRS_AT_ONCE + 1):
            a, b = first[block], second[block]
            with threadpool_limits(1):
                found = pair_scores(system, coordinates[a], coordinates[b], (rows[a], rows[b]) if everything else None)
            for name, values in found.items():
                scores.setdefault(reference_key(system, name), np.full(len(first), np.nan))[block] = values
    return scores


def _encode(system: System, cropped: list[tuple[Crops, Face]]) -> tuple[Floats, Floats]:
    faces = [system.encode(*each) for each in cropped]
    return np.array([face.coordinates for face in faces]), np.array([face.descriptions[0].row for face in faces])
