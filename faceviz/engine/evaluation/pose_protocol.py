"""Error against pose: who trains, who is enrolled, and which photos meet in trials."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.faces.face import FRONTAL_WITHIN

# Of the paper's 200 people, 20 are impostors.
_IMPOSTOR_FRACTION = 0.1


@dataclass(frozen=True, eq=False)
class PhotoTable:
    """Each photo's person, pose and series, as columns (photos,). People count from 0. A `spare` is never a probe.

    `yaw` is given where the faces keep a yaw of their own, and `pose` is only that of their world model.
    """

    person: Ints
    pose: Floats
    series: Ints
    spare: Bools
    yaw: Floats | None = None


@dataclass(frozen=True, eq=False)
class Split:
    """The people, by number, who train the `world` models, and the clients and impostors, none of whom do."""

    world: Ints
    clients: Ints
    impostors: Ints


@dataclass(frozen=True, eq=False)
class TrialPairs:
    """Each trial's photos by number, (trials,). `oracle` shows the gallery's person at the probe's pose, or is -1."""

    gallery: Ints
    probe: Ints
    oracle: Ints

    @classmethod
    def of(cls, rows: list[tuple[int, int, int]] | Ints) -> "TrialPairs":
        return cls(*np.array(rows, int).reshape(-1, 3).T)

    @classmethod
    def joined(cls, parts: Iterable["TrialPairs"]) -> "TrialPairs":
        return cls.of(np.vstack([np.column_stack([part.gallery, part.probe, part.oracle]) for part in parts]))

    def part(self, chosen: Bools | Ints) -> "TrialPairs":
        return TrialPairs(self.gallery[chosen], self.probe[chosen], self.oracle[chosen])

    def among_their_photos(self) -> tuple[list[int], list[tuple[Ints, Ints]]]:
        """The photos in use, and the trials' galleries and probes as places among those, in blocks that fit memory."""
        photos = np.union1d(self.gallery, self.probe)
        sides = (
            np.array_split(photos.searchsorted(side), len(side) // 4096 + 1) for side in (self.gallery, self.probe)
        )
        return photos.tolist(), list(zip(*sides, strict=True))


def swapped_splits(people: int, protocol: str, seed: int) -> list[Split]:
    """Two splits, with world and clients swapped. Impostors are a third group in "paper", and otherwise the clients."""
    order = np.random.default_rng(seed).permutation(people)
    apart = max(round(_IMPOSTOR_FRACTION * people), 1) if protocol == "paper" else 0
    half = (people - apart) // 2
    first, second, third = np.split(order, [half, people - apart])
    return [Split(world, clients, third if apart else clients) for world, clients in ((first, second), (second, first))]


def galleries(photo_table: PhotoTable) -> dict[int, int]:
    """Each person's most frontal photo, from the earliest series. Someone with no frontal photo has none."""
    turns = np.abs(photo_table.pose)
    chosen: dict[int, int] = {}
    for photo in np.lexsort((photo_table.series, turns)).tolist():
        if turns[photo] <= max(FRONTAL_WITHIN, turns.min()):
            chosen.setdefault(int(photo_table.person[photo]), photo)
    return chosen


def with_second_photos_spare(photo_table: PhotoTable) -> PhotoTable:
    """At each turned pose where a person has several probes and no spare photo, the last is set aside."""
    spare, enrolled = photo_table.spare.copy(), set(galleries(photo_table).values())
    for (_, pose), photos in _by_person_and_pose(photo_table).items():
        free = [photo for photo in photos if photo not in enrolled]
        if pose and len(free) > 1 and not spare[free].any():
            spare[free[-1]] = True
    return replace(photo_table, spare=spare)


def draw_trials(photo_table: PhotoTable, split: Split, most_impostors: int, leaky: bool) -> TrialPairs:
    """The trials: each probe against its own person's gallery, and those of the next clients in the split's order."""
    gallery_of = galleries(photo_table)
    enrolled = set(gallery_of.values())
    clients = [person for person in split.clients.tolist() if person in gallery_of]
    place = {person: number for number, person in enumerate(clients)}
    impostors, probes_of, oracle_of = set(split.impostors.tolist()), dict[int, list[int]](), {}
    for (person, pose), photos in _by_person_and_pose(photo_table).items():
        free = [photo for photo in photos if photo not in enrolled]
        probes = [photo for photo in free if not photo_table.spare[photo]]
        probes_of.setdefault(person, []).extend(probes)
        if person in gallery_of and pose != photo_table.pose[gallery_of[person]]:
            oracle_of[person, pose] = next(iter(probes if leaky else [p for p in free if photo_table.spare[p]]), -1)

    blocks = [np.empty((0, 3), int)]
    for number, person in enumerate(dict.fromkeys([*split.clients.tolist(), *split.impostors.tolist()])):
        start, count = place.get(person, number), min(len(clients), most_impostors + (person in place))
        trial_pairs = [clients[(start + step) % len(clients)] for step in range(count)]
        trial_pairs = trial_pairs if person in impostors else [person] * (person in place)
        for probe in probes_of.get(person, ()):
            oracles = [oracle_of.get((client, photo_table.pose[probe]), -1) for client in trial_pairs]
            if leaky and person in place and oracles[0] >= 0:
                oracles[0] = probe
            blocks.append(
                np.array([[gallery_of[client] for client in trial_pairs], [probe] * len(trial_pairs), oracles], int).T
            )
    return TrialPairs.of(np.vstack(blocks))


def _by_person_and_pose(photo_table: PhotoTable) -> dict[tuple[int, float], list[int]]:
    groups: dict[tuple[int, float], list[int]] = {}
    for photo in np.argsort(photo_table.series, kind="stable").tolist():
        groups.setdefault((int(photo_table.person[photo]), float(photo_table.pose[photo])), []).append(photo)
    return groups
