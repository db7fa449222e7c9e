"""Scoring many trials at once, so that each density is computed once."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.pose_protocol import TrialPairs
from faceviz.engine.gmm.mixture import Mixture
from faceviz.engine.methods.free_parts.patches import patch_features
from faceviz.engine.methods.free_parts.posterior_and_delta import PatchEvidence
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.free_parts.worlds import Client, Worlds, t_normalised
from faceviz.pools.tasks import OnFraction, run_tasks

_CLIENTS_PER_TASK = 200
# A block's arrays are this many trials by the patches.
_TRIALS_PER_TASK = 1500


def score_trials(
    worlds: Worlds, crops: Sequence[Floats], yaws: Sequence[float], pairs: TrialPairs, on_fraction: OnFraction
) -> dict[str, Floats]:
    """Each rule's scores (trials,). Clients are enrolled once, and the workers score blocks of one pose each."""
    poses = np.array([worlds.nearest_pose(yaw) for yaw in yaws])
    helped = pairs.oracle >= 0
    wanted = np.column_stack([pairs.gallery, poses[pairs.gallery], poses[pairs.probe]])
    oracles = np.column_stack([pairs.oracle, poses[pairs.probe], poses[pairs.probe]])[helped]
    clients, numbers = enrol_once(worlds, crops, np.vstack([wanted, oracles]), lambda part: on_fraction(0.1 * part))
    client, oracle = numbers[: len(wanted)], np.full(len(wanted), -1)
    oracle[helped] = numbers[len(wanted) :]

    blocks, tasks = pose_blocks(poses[pairs.probe]), []
    for block in blocks:
        probes, probe = np.unique(pairs.probe[block], return_inverse=True)
        needed = np.union1d(client[block], oracle[block][helped[block]])
        local_oracle = np.where(helped[block], np.searchsorted(needed, oracle[block]), -1)
        trials = np.column_stack([np.searchsorted(needed, client[block]), probe, local_oracle])
        claimed, probed = [clients[each] for each in needed], [crops[each] for each in probes]
        tasks.append(partial(score_block, worlds, claimed, probed, float(poses[probes[0]]), trials))
    scores = {key: np.full(len(pairs.probe), np.nan) for key in RULES}
    for done, scored in enumerate(run_tasks(tasks, lambda part: on_fraction(0.1 + 0.9 * part))):
        for key, values in scored.items():
            scores[key][blocks[done]] = values
    return dict(scores)


def pose_blocks(probe_poses: Floats) -> list[Ints]:
    """The trials' numbers, in blocks that each have one pose and suit one task."""
    by_pose = [np.flatnonzero(probe_poses == pose) for pose in np.unique(probe_poses)]
    return [block for trials in by_pose for block in np.array_split(trials, -(-len(trials) // _TRIALS_PER_TASK))]


def enrol_once(
    worlds: Worlds, crops: Sequence[Floats], wanted: Floats, on_fraction: OnFraction
) -> tuple[list[Client], Ints]:
    """Enrol each distinct row of `wanted` once. Returns the clients, and each row's number among them.

    A row of `wanted` (n, 3) is a crop's number, the pose of its world, and the probe's pose.
    Crop -1 - n stands for member n of the cohort.
    """
    if not worlds.recipe.adaptation.weighted:
        wanted = wanted[:, [0, 1, 1]]  # Plain adaptation does not depend on the probe's pose.
    distinct, numbers = np.unique(wanted, axis=0, return_inverse=True)
    clients = [Client(worlds.cohort[-1 - int(photo)], pose) for photo, pose, _ in distinct.tolist() if photo < 0]
    orders = [(crops[int(photo)], pose, towards) for photo, pose, towards in distinct.tolist() if photo >= 0]
    starts = range(0, len(orders), _CLIENTS_PER_TASK)
    for made in run_tasks([partial(_enrol, worlds, orders[at : at + _CLIENTS_PER_TASK]) for at in starts], on_fraction):
        clients += made
    return clients, numbers.ravel()


def _enrol(worlds: Worlds, orders: list[tuple[Floats, float, float]]) -> list[Client]:
    return [worlds.enrol(patch_features(crop, worlds.recipe.patches), pose, towards) for crop, pose, towards in orders]


def score_block(
    worlds: Worlds, clients: Sequence[Client], crops: Sequence[Floats], pose: float, trials: Ints
) -> dict[str, Floats]:
    """Score probes of one pose by each rule. A row of `trials` (n, 3) numbers a client, a crop, and an oracle or -1."""
    features = block_features(worlds, crops)
    evidence, (_, probe, oracle) = block_evidence(worlds, clients, features, pose, trials), trials.T
    cohorts = [worlds.cohort_scores(rows, pose) for rows in features]
    scores = {}
    for key, rule in RULES.items():
        scores[key] = rule.score(evidence) if rule.applies_to(evidence) else np.zeros(len(trials))
        if rule.needs_oracle:
            scores[key][oracle < 0] = np.nan
        if key in cohorts[0]:
            scores[key] = t_normalised(scores[key], np.array([each[key] for each in cohorts])[probe])
    return scores


def block_features(worlds: Worlds, crops: Sequence[Floats]) -> Floats:
    """The crops' patch features (crops, patches, coefficients), in single precision."""
    return np.stack([patch_features(crop, worlds.recipe.patches) for crop in crops], dtype=np.float32)


def block_evidence(
    worlds: Worlds, clients: Sequence[Client], features: Floats, pose: float, trials: Ints
) -> PatchEvidence:
    """The log densities (trials, patches) that the rules need, for `trials` as in `score_block`."""
    client, probe, oracle = trials.T
    mixtures, poses = [each.mixture for each in clients], list(worlds.by_pose)
    gallery_world = np.array([poses.index(each.pose) for each in clients])[client]
    return PatchEvidence(
        _log_densities(mixtures, client, features, probe),
        _log_densities(list(worlds.by_pose.values()), gallery_world, features, probe),
        _log_densities([worlds.by_pose[pose]], np.zeros_like(probe), features, probe),
        _log_densities(mixtures, oracle, features, probe) if (oracle >= 0).any() else None,
    )


def _log_densities(mixtures: Sequence[Mixture], which: Ints, features: Floats, probe: Ints) -> Floats:
    """Each trial's probe patches under mixture number `which`: log densities (trials, patches), or zero for -1."""
    logs = np.zeros((len(which), features.shape[1]))
    for number in np.unique(which[which >= 0]):
        needed, back = np.unique(probe[which == number], return_inverse=True)
        densities = mixtures[number].log_density(features[needed].reshape(-1, features.shape[2]))
        logs[which == number] = densities.reshape(len(needed), -1)[back]
    return logs
