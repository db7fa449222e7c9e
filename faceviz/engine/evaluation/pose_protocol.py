"""Error against pose: who trains, who is enrolled, and which photos meet in trials."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.faces.face import FRONTAL_WITHIN

# Of the paper's 200 people, 20 are impostors.
_IMPOSTOR_FRACTION = 0.1


@dataclass(frozen=True, eq=False)
class Roster:
    """Columns (photos,). People are numbered from 0. A `spare` photo is never a probe."""

    person: Ints
    pose: Floats
    series: Ints
    spare: Bools


@dataclass(frozen=True, eq=False)
class Split:
    """People's numbers. Nobody in `world` is a client or an impostor."""

    world: Ints
    clients: Ints
    impostors: Ints


@dataclass(frozen=True, eq=False)
class Meetings:
    """Photo numbers (trials,). `oracle` is the gallery's person at the probe's pose, or -1."""

    gallery: Ints
    probe: Ints
    oracle: Ints

    @classmethod
    def of(cls, rows: list[tuple[int, int, int]] | Ints) -> "Meetings":
        return cls(*np.array(rows, int).reshape(-1, 3).T)

    @classmethod
    def joined(cls, parts: Iterable["Meetings"]) -> "Meetings":
        return cls.of(np.vstack([np.column_stack([part.gallery, part.probe, part.oracle]) for part in parts]))

    def part(self, chosen: Bools | Ints) -> "Meetings":
        return Meetings(self.gallery[chosen], self.probe[chosen], self.oracle[chosen])


def swapped_splits(people: int, protocol: str, seed: int) -> list[Split]:
    """Two groups take turns as world and clients. In "paper" the impostors are a third group, else the clients."""
    order = np.random.default_rng(seed).permutation(people)
    apart = max(round(_IMPOSTOR_FRACTION * people), 1) if protocol == "paper" else 0
    half = (people - apart) // 2
    first, second, third = np.split(order, [half, people - apart])
    return [Split(world, clients, third if apart else clients) for world, clients in ((first, second), (second, first))]


def galleries(roster: Roster) -> dict[int, int]:
    """Each person's most frontal photo, from the earliest series. Someone with no frontal photo has none."""
    turns = np.abs(roster.pose)
    chosen: dict[int, int] = {}
    for photo in np.lexsort((roster.series, turns)).tolist():
        if turns[photo] <= max(FRONTAL_WITHIN, turns.min()):
            chosen.setdefault(int(roster.person[photo]), photo)
    return chosen


def with_second_photos_spare(roster: Roster) -> Roster:
    """At each turned pose where a person has several probes and no spare photo, the last is set aside."""
    spare, enrolled = roster.spare.copy(), set(galleries(roster).values())
    for (_, pose), photos in _by_person_and_pose(roster).items():
        free = [photo for photo in photos if photo not in enrolled]
        if pose and len(free) > 1 and not spare[free].any():
            spare[free[-1]] = True
    return replace(roster, spare=spare)


def meetings(roster: Roster, split: Split, most_impostors: int, leaky: bool) -> Meetings:
    """Every probe meets its own person's gallery, and those of the next clients in the split's random order."""
    gallery_of = galleries(roster)
    enrolled = set(gallery_of.values())
    clients = [person for person in split.clients.tolist() if person in gallery_of]
    place = {person: number for number, person in enumerate(clients)}
    impostors, probes_of, oracle_of = set(split.impostors.tolist()), dict[int, list[int]](), {}
    for (person, pose), photos in _by_person_and_pose(roster).items():
        free = [photo for photo in photos if photo not in enrolled]
        probes = [photo for photo in free if not roster.spare[photo]]
        probes_of.setdefault(person, []).extend(probes)
        if person in gallery_of and pose != roster.pose[gallery_of[person]]:
            oracle_of[person, pose] = next(iter(probes if leaky else [p for p in free if roster.spare[p]]), -1)

    blocks = [np.empty((0, 3), int)]
    for number, person in enumerate(dict.fromkeys([*split.clients.tolist(), *split.impostors.tolist()])):
        start, count = place.get(person, number), min(len(clients), most_impostors + (person in place))
        met = [clients[(start + step) % len(clients)] for step in range(count)]
        met = met if person in impostors else [person] * (person in place)
        for probe in probes_of.get(person, ()):
            oracles = [oracle_of.get((client, roster.pose[probe]), -1) for client in met]
            if leaky and person in place and oracles[0] >= 0:
                oracles[0] = probe
            blocks.append(np.array([[gallery_of[client] for client in met], [probe] * len(met), oracles], int).T)
    return Meetings.of(np.vstack(blocks))


def _by_person_and_pose(roster: Roster) -> dict[tuple[int, float], list[int]]:
    groups: dict[tuple[int, float], list[int]] = {}
    for photo in np.argsort(roster.series, kind="stable").tolist():
        groups.setdefault((int(roster.person[photo]), float(roster.pose[photo])), []).append(photo)
    return groups
