"""Lists of pairs, and folds that share no person."""

from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Bools, Ints
from faceviz.errors import InputError


@dataclass(frozen=True, eq=False)
class Pairs:
    """Row numbers (m,) of the two photos, and whether they show one person."""

    first: Ints
    second: Ints
    same: Bools


@dataclass(frozen=True, eq=False)
class Fold:
    """Its test pairs, and the rows (n,) of all its people: nothing that scores those pairs may train on these."""

    pairs: Pairs
    rows: Bools


def draw_pairs(labels: Ints, rows: Bools, count: int, seed: int) -> Pairs:
    """Up to `count` distinct genuine pairs among the chosen rows, and as many impostor pairs.

    People are drawn before photos, as in LFW, so that the much photographed do not dominate.
    """
    random = np.random.default_rng(seed)
    order = np.flatnonzero(rows)[np.argsort(labels[rows], kind="stable")]
    _, starts, sizes = np.unique(labels[order], return_index=True, return_counts=True)
    if len(sizes) < 2 or sizes.max() < 2:
        raise InputError("A fold has under two people, or nobody photographed twice. Add people with several photos.")

    def distinct(first: Ints, second: Ints, most: int) -> Ints:
        drawn = np.unique(np.sort(np.column_stack([order[first], order[second]]), axis=1), axis=0)
        return random.permutation(drawn)[:most]

    people = random.choice(np.flatnonzero(sizes > 1), count)
    photo = random.integers(sizes[people])
    another = (photo + random.integers(1, sizes[people])) % sizes[people]
    genuine = distinct(starts[people] + photo, starts[people] + another, count)
    people = random.integers(len(sizes), size=2 * count)
    others = (people + random.integers(1, len(sizes), size=2 * count)) % len(sizes)
    first, second = (starts[who] + random.integers(sizes[who]) for who in (people, others))
    impostor = distinct(first, second, len(genuine))
    both = np.vstack([genuine[: len(impostor)], impostor])
    return Pairs(both[:, 0], both[:, 1], np.arange(len(both)) < len(impostor))


def deal_folds(labels: Ints, rows: Bools, count: int, seed: int) -> list[Bools]:
    """The chosen rows in `count` groups of people, with those photographed twice spread evenly."""
    people, photos = np.unique(labels[rows], return_counts=True)
    shuffled = np.random.default_rng(seed).permutation(len(people))
    dealt = people[shuffled[np.argsort(photos[shuffled] < 2, kind="stable")]]
    return [np.isin(labels, dealt[fold::count]) for fold in range(count)]
