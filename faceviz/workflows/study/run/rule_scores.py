"""A user's rules on a pose evaluation's trials, from per-patch densities that are computed once and cached."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.methods.free_parts.many_trials import block_evidence, block_features, enrol_once, pose_blocks
from faceviz.engine.methods.free_parts.posterior_and_delta import PatchEvidence
from faceviz.engine.methods.free_parts.worlds import Client, Worlds, t_normalised
from faceviz.errors import InputError
from faceviz.pools.tasks import OnFraction, run_tasks, stage
from faceviz.progress import Progress
from faceviz.storage import cache
from faceviz.storage.cache import file_digest
from faceviz.storage.models.files import load_model, model_path
from faceviz.workflows.study.own_rule import OwnRule
from faceviz.workflows.study.results import Evaluation, Item

_SHARE_OF_DENSITIES = 0.8


@dataclass(frozen=True, eq=False)
class Densities:
    """Cached patch densities. `gallery` and `probe` index `crops` and `yaws`; gallery -1 - n is cohort member n.

    `model_digest` is of the file that the worlds came from.
    """

    worlds: Worlds
    model_digest: str
    crops: Sequence[Floats]
    yaws: Sequence[float]
    gallery: Ints
    probe: Ints

    def fill_cache(self, on_fraction: OnFraction) -> None:
        missing = [block for block in self._blocks if not self._entry(block).exists()]
        for done, table in enumerate(run_tasks([self._task(block) for block in missing], on_fraction)):
            cache.write_entry(self._entry(missing[done]), table)

    def __iter__(self) -> Iterator[tuple[Ints, PatchEvidence]]:
        """Yield each block of trials: their numbers, and their densities (trials, patches)."""
        for block in self._blocks:
            if (table := cache.read_entry(self._entry(block))) is None:
                (table,) = run_tasks([self._task(block)], lambda fraction: None)
                cache.write_entry(self._entry(block), table)
            client, worlds = np.split(table, [len(block)])
            of_gallery, of_probe = np.split(worlds, 2)
            _, shared = self._sharing_worlds(block)
            yield block, PatchEvidence(client, of_gallery[shared], of_probe[shared])

    @cached_property
    def _poses(self) -> tuple[Floats, Floats]:
        """The world-model pose of each trial's gallery, and of its probe. The cohort's is the most frontal."""
        poses = np.array([self.worlds.nearest_pose(yaw) for yaw in self.yaws], float)
        of_gallery = np.where(self.gallery < 0, self.worlds.nearest_pose(0), poses[self.gallery.clip(0)])
        return of_gallery, poses[self.probe]

    @cached_property
    def _blocks(self) -> list[Ints]:
        return pose_blocks(self._poses[1])

    @cached_property
    def _digest(self) -> str:
        digest = hashlib.sha256(self.model_digest.encode())
        for photo in np.union1d(self.gallery[self.gallery >= 0], self.probe):
            digest.update(self.crops[photo].tobytes())
        for column in (self.gallery, self.probe, *self._poses):
            digest.update(column.tobytes())
        return digest.hexdigest()

    @cached_property
    def _clients(self) -> tuple[list[Client], Ints]:
        return enrol_once(self.worlds, self.crops, np.column_stack([self.gallery, *self._poses]), lambda fraction: None)

    def _entry(self, block: Ints) -> Path:
        return cache.entry_path(self._digest, block)

    def _sharing_worlds(self, block: Ints) -> tuple[Ints, Ints]:
        """Group trials by probe and gallery pose. Returns each group's first trial, and each trial's group."""
        keys = np.column_stack([self.probe[block], self._poses[0][block]])
        _, firsts, groups = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        return firsts, groups.ravel()

    def _task(self, block: Ints) -> Callable[[], Floats]:
        clients, numbers = self._clients
        needed, client = np.unique(numbers[block], return_inverse=True)
        probes, probe = np.unique(self.probe[block], return_inverse=True)
        return partial(
            _table,
            self.worlds,
            [clients[number] for number in needed],
            [self.crops[photo] for photo in probes],
            float(self._poses[1][block[0]]),
            np.column_stack([client, probe, np.full(len(block), -1)]),
            self._sharing_worlds(block)[0],
        )


def _table(
    worlds: Worlds, clients: list[Client], crops: list[Floats], pose: float, trials: Ints, firsts: Ints
) -> Floats:
    """A block's log densities: every trial's client, then the gallery's and the probe's worlds for trials `firsts`."""
    evidence = block_evidence(worlds, clients, block_features(worlds, crops), pose, trials)
    return np.vstack([evidence.log_client, evidence.log_world_gallery[firsts], evidence.log_world_probe[firsts]])


def with_own_rules(evaluation: Evaluation, rules: Sequence[OwnRule], progress: Progress) -> Evaluation:
    if not rules:
        return evaluation
    trials, faces, models = evaluation.trials, evaluation.faces, evaluation.fold_models
    if not (faces and faces.has_photos) or trials.gallery is None or trials.probe is None or trials.fold is None:
        raise InputError(
            f"Rule {rules[0].name!r}: needs patches, and {evaluation.study.source} has no photos. "
            "Evaluate a set of photos, or leave the rule out."
        )
    if not models:
        raise InputError(f"Rule {rules[0].name!r}: needs patches, which listed pairs lack. Choose another protocol.")
    scores = np.empty((len(rules), len(trials.genuine)))
    gallery, probe = np.searchsorted(faces.numbers, [trials.gallery, trials.probe])
    for fold, model in enumerate(models):
        at = trials.fold == fold
        on_fraction = stage(progress, "Scoring your rules", fold / len(models), (fold + 1) / len(models))
        scores[:, at] = _fold_scores(rules, model, faces.usable, gallery[at], probe[at], on_fraction)
    names = tuple(rule.name for rule in rules)
    return replace(
        evaluation,
        trials=replace(trials, scores={**trials.scores, **dict(zip(names, scores, strict=True))}),
        method_names={**evaluation.method_names, **{name: name for name in names}},
        own_rules=(*evaluation.own_rules, *names),
    )


def _fold_scores(
    rules: Sequence[OwnRule], model: str, items: Sequence[Item], gallery: Ints, probe: Ints, on_fraction: OnFraction
) -> Floats:
    """One fold's scores (rules, trials). With T-norm each probe also meets the cohort, as for the built-in rules."""
    worlds = load_model(model).worlds
    cohort = len(worlds.cohort)
    probes, probe_number = np.unique(probe, return_inverse=True)
    galleries = np.append(gallery, np.tile(-1 - np.arange(cohort), len(probes)))
    met = np.append(probe, np.repeat(probes, cohort))
    crops, yaws = [item.crops[worlds.recipe.crop] for item in items], [item.pose for item in items]
    densities = Densities(worlds, file_digest(model_path(model)), crops, yaws, galleries, met)
    densities.fill_cache(lambda fraction: on_fraction(_SHARE_OF_DENSITIES * fraction))
    raw, done = np.empty((len(rules), len(galleries))), 0
    for block, evidence in densities:
        raw[:, block] = [rule.score(evidence) for rule in rules]
        done += len(block)
        on_fraction(_SHARE_OF_DENSITIES + (1 - _SHARE_OF_DENSITIES) * done / len(galleries))
    if not cohort:
        return raw
    for rule, values in zip(rules, raw, strict=True):
        if np.isinf(values).any():
            raise InputError(f"Rule {rule.name!r}: gave an infinite score, which T-norm cannot scale. Keep it finite.")
    scores, of_cohort = np.split(raw, [len(gallery)], axis=1)
    of_cohort = of_cohort.reshape(len(rules), len(probes), cohort)
    return np.array([t_normalised(own, others[probe_number]) for own, others in zip(scores, of_cohort, strict=True)])
