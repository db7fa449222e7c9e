"""The per-patch densities behind a fold's trials, computed once and kept in the cache a block at a time."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.methods.free_parts.many_trials import block_evidence, block_features, enrol_once, pose_blocks
from faceviz.engine.methods.free_parts.posterior_and_delta import PatchEvidence
from faceviz.engine.methods.free_parts.worlds import Client, Worlds
from faceviz.pools.tasks import OnFraction, run_tasks
from faceviz.storage import cache


@dataclass(frozen=True, eq=False)
class Densities:
    """`gallery` and `probe` (trials,) number the `crops` and `yaws`. Gallery -1 - n is member n of the cohort.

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
        """Each block gives its trials' numbers and their densities (trials, patches)."""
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
        """Each trial has a gallery's world and a probe's. The cohort was enrolled at the most frontal."""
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
        """Trials of one probe and gallery pose share their worlds' densities: each group's first, and each's group."""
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
    """The rows are every trial's client, then the gallery's world and the probe's for the trials `firsts`."""
    evidence = block_evidence(worlds, clients, block_features(worlds, crops), pose, trials)
    return np.vstack([evidence.log_client, evidence.log_world_gallery[firsts], evidence.log_world_probe[firsts]])
