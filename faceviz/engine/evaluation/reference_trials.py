"""Drawing the trials that a model's verdicts rest on, and sorting their scores into bands of pose difference."""

import itertools
from collections.abc import Iterator, Mapping

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.evaluation.pose_protocol import PhotoTable, TrialPairs
from faceviz.engine.evaluation.reference import (
    GALLERY_TURNS,
    LIKE_POSES_WITHIN,
    YAW_DIFFERENCES,
    Band,
    Reference,
    Trials,
    band_coordinates,
)

_BANDS = tuple(itertools.product(YAW_DIFFERENCES, GALLERY_TURNS))
IMPOSTORS_PER_GENUINE = 4
_PHOTOS_PER_PERSON = 60


def draw_reference_trials(
    photo_table: PhotoTable,
    photos: Ints,
    pairs_per_person: int,
    random: np.random.Generator,
    across_series_only: bool = False,
) -> TrialPairs:
    """Draw each band's trials. A genuine pair's impostors have its probe's pose, so that only identity differs."""
    by_pose = {pose: photos[photo_table.pose[photos] == pose] for pose in np.unique(photo_table.pose[photos])}
    rows = []
    for person in np.unique(photo_table.person[photos]):
        own = random.permutation(photos[photo_table.person[photos] == person])[:_PHOTOS_PER_PERSON]
        firsts, seconds = np.repeat(own, len(own)), np.tile(own, len(own))
        apart = photo_table.series[firsts] != photo_table.series[seconds] if across_series_only else firsts != seconds
        for inside in _band_members(photo_table, firsts, seconds):
            for pair in random.permutation(np.flatnonzero(inside & apart))[:pairs_per_person]:
                gallery, probe = firsts[pair], seconds[pair]
                others = by_pose[photo_table.pose[probe]]
                others = random.permutation(others[photo_table.person[others] != person])[:IMPOSTORS_PER_GENUINE]
                fits = (photo_table.pose[own] == photo_table.pose[probe]) & (
                    photo_table.series[own] != photo_table.series[probe]
                )
                oracle = next(iter(own[fits & (own != gallery)]), -1)
                rows += [(gallery, each, oracle) for each in (probe, *others)] if len(others) else []
    return TrialPairs.of(rows)


def reference_bands(
    photo_table: PhotoTable,
    trial_pairs: TrialPairs,
    scores: Mapping[str, Floats],
    kinds: np.ndarray,
    fewest_of_a_kind: int = 1,
) -> tuple[Band, ...]:
    """Sort the scores into bands. `kinds` (trials,) names each trial's kind of photo."""
    genuine = photo_table.person[trial_pairs.gallery] == photo_table.person[trial_pairs.probe]
    members, bands = _band_members(photo_table, trial_pairs.gallery, trial_pairs.probe), []
    for inside, (apart, turn) in zip(members, _BANDS, strict=True):
        references = {}
        for method, values in scores.items():
            masks = {str(kind): inside & (kinds == kind) & ~np.isnan(values) for kind in dict.fromkeys(kinds[inside])}
            trials = {kind: Trials(values[mask & genuine], values[mask & ~genuine]) for kind, mask in masks.items()}
            # A kind with a handful of pairs is dropped, or it would silence the warning that it is missing.
            kept = {kind: t for kind, t in trials.items() if len(t.genuine) >= fewest_of_a_kind and len(t.impostor)}
            if kept:
                references[method] = Reference(kept)
        if references:
            bands.append(Band(*apart, references, turn))
    return tuple(bands)


def have_like_poses(photo_table: PhotoTable, trial_pairs: TrialPairs) -> Bools:
    """Which trials lie in bands of like poses."""
    return np.asarray(_coordinates(photo_table, trial_pairs.gallery, trial_pairs.probe)[0] <= LIKE_POSES_WITHIN)


def most_genuine_in_a_band(photo_table: PhotoTable, trial_pairs: TrialPairs) -> int:
    """The number of genuine trials in the band that has the most."""
    genuine = photo_table.person[trial_pairs.gallery] == photo_table.person[trial_pairs.probe]
    members = _band_members(photo_table, trial_pairs.gallery, trial_pairs.probe)
    return max(int((inside & genuine).sum()) for inside in members)


def _band_members(photo_table: PhotoTable, galleries: Ints, probes: Ints) -> Iterator[Bools]:
    """For each of `_BANDS`, which of the pairs of photos lie in it."""
    apart, turn = _coordinates(photo_table, galleries, probes)
    for (low, high), (least, most) in _BANDS:
        yield (low <= apart) & (apart <= high) & (least <= turn) & (turn <= most)


def _coordinates(photo_table: PhotoTable, galleries: Ints, probes: Ints) -> tuple[np.ndarray, np.ndarray]:
    poses, yaws = photo_table.pose, photo_table.pose if photo_table.yaw is None else photo_table.yaw
    return band_coordinates(yaws[galleries], yaws[probes], poses[galleries] == poses[probes])
