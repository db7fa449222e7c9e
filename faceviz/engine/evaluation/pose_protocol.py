"""Error against pose: people are split in halves, each in turn training the worlds that judge the other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.metrics import equal_error
from faceviz.engine.free_parts.evidence import PatchEvidence
from faceviz.engine.free_parts.fitting import train_mixture
from faceviz.engine.free_parts.mixture import Mixture
from faceviz.engine.free_parts.patches import mirror_signs
from faceviz.engine.free_parts.rules import RULES
from faceviz.engine.free_parts.worlds import Recipe, Worlds

# Patch features (patches, d) by (person, yaw, series). Series 0 gives the gallery and the turned probes.
FeatureTable: TypeAlias = Mapping[tuple[str, float, int], Floats]

COMPONENTS = 32
EM_ITERATIONS = 60
FLOOR_FRACTION = 1e-3


def halves(people: set[str], seed: int) -> tuple[list[str], list[str]]:
    order = np.random.default_rng(seed).permutation(sorted(people)).tolist()
    return order[: len(order) // 2], order[len(order) // 2 :]


def pose_error_rates(features: FeatureTable, recipe: Recipe, seed: int) -> dict[tuple[str, float], float]:
    """The EER by (rule, probe yaw) for a frontal gallery: the mean of one split used both ways round."""
    first, second = halves({person for person, _, _ in features}, seed)
    rates = defaultdict(list)
    for world_people, clients in ((first, second), (second, first)):
        worlds = _train_worlds(features, set(world_people), recipe, seed)
        genuine = np.eye(len(clients), dtype=bool)
        for rule, yaw, scores in _score_matrices(features, clients, worlds):
            rates[rule, yaw].append(equal_error(scores[genuine], scores[~genuine]).rate)
    return {key: float(np.mean(both)) for key, both in rates.items()}


def _train_worlds(features: FeatureTable, people: set[str], recipe: Recipe, seed: int) -> Worlds:
    """A mirrored face is as good a sample of people as the face, so left and right share their data."""
    signs = mirror_signs(recipe.patches)
    turned_right = defaultdict(list)
    for (person, yaw, _), rows in features.items():
        if person in people and yaw >= 0:
            turned_right[yaw].append(rows)
        if person in people and yaw <= 0:
            turned_right[abs(yaw)].append(rows * signs)
    right = {
        yaw: train_mixture(np.concatenate(rows), COMPONENTS, EM_ITERATIONS, FLOOR_FRACTION, seed)
        for yaw, rows in turned_right.items()
    }
    left = {-yaw: replace(world, means=world.means * signs) for yaw, world in right.items() if yaw}
    return Worlds(recipe, {yaw: (left | right)[yaw] for yaw in sorted({yaw for _, yaw, _ in features})})


def _score_matrices(features: FeatureTable, people: list[str], worlds: Worlds) -> Iterator[tuple[str, float, Floats]]:
    """(rule, yaw, scores (clients, probes)). Series 1 is the frontal probe, and IGM's oracle elsewhere."""
    clients = [worlds.enrol(features[person, 0.0, 0], 0.0).mixture for person in people]
    for yaw, world in worlds.by_pose.items():
        probes = np.stack([features[person, yaw, int(yaw == 0)] for person in people])
        oracles = [worlds.enrol(features[person, yaw, 1], yaw).mixture for person in people] if yaw else []
        evidence = PatchEvidence(
            _log_densities(clients, probes),
            _log_densities([worlds.by_pose[0.0]], probes),
            _log_densities([world], probes),
            _log_densities(oracles, probes) if oracles else None,
        )
        for rule in RULES.values():
            if rule.applies_to(evidence):
                yield rule.key, yaw, rule.score(evidence)


def _log_densities(mixtures: list[Mixture], probes: Floats) -> Floats:
    """(mixtures, probes, patches) from probes (probes, patches, d)."""
    rows = probes.reshape(-1, probes.shape[-1])
    return np.stack([mixture.log_density(rows).reshape(probes.shape[:2]) for mixture in mixtures])
