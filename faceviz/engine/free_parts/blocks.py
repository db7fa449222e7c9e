"""Scoring many trials at once, so that each density is computed once."""

from collections.abc import Sequence

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.free_parts.evidence import PatchEvidence
from faceviz.engine.free_parts.mixture import Mixture
from faceviz.engine.free_parts.patches import patch_features
from faceviz.engine.free_parts.rules import RULES
from faceviz.engine.free_parts.worlds import Client, Worlds, t_normalised


def score_block(
    worlds: Worlds, clients: Sequence[Client], crops: Sequence[Floats], pose: float, trials: Ints
) -> dict[str, Floats]:
    """Probes of one pose. A row of `trials` (n, 3) numbers a client, a crop, and an oracle among the clients or -1."""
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
    """The features are (crops, patches, coefficients), in single precision."""
    return np.stack([patch_features(crop, worlds.recipe.patches) for crop in crops], dtype=np.float32)


def block_evidence(
    worlds: Worlds, clients: Sequence[Client], features: Floats, pose: float, trials: Ints
) -> PatchEvidence:
    """The densities are (trials, patches), for `trials` as in `score_block`."""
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
    """(trials, patches), and zero where `which` is -1."""
    logs = np.zeros((len(which), features.shape[1]))
    for number in np.unique(which[which >= 0]):
        needed, back = np.unique(probe[which == number], return_inverse=True)
        densities = mixtures[number].log_density(features[needed].reshape(-1, features.shape[2]))
        logs[which == number] = densities.reshape(len(needed), -1)[back]
    return logs
