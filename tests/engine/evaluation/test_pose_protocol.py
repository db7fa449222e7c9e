from dataclasses import replace

import numpy as np
import pytest

from faceviz.engine.evaluation.pose_protocol import (
    PhotoTable,
    draw_trials,
    galleries,
    swapped_splits,
    with_second_photos_spare,
)
from faceviz.engine.evaluation.reference_trials import draw_reference_trials, reference_bands


def photo_table(people, views):
    """Everyone has the same views, each (pose, series, spare)."""
    columns = np.tile(views, (people, 1)).T
    return PhotoTable(np.repeat(np.arange(people), len(views)), columns[0] * 1.0, columns[1], columns[2] > 0)


LONDON_LIKE = [(45, 0, 0), (0, 1, 0), (0, 0, 0), (45, 1, 1)]


@pytest.mark.parametrize(("protocol", "sizes"), [("paper", (90, 90, 20)), ("halves", (100, 100, 100))])
def test_the_world_shares_nobody_with_the_trials_and_the_groups_swap(protocol, sizes):
    first, second = swapped_splits(200, protocol, seed=0)
    for split in (first, second):
        assert (len(split.world), len(split.clients), len(split.impostors)) == sizes
        assert not set(split.world) & {*split.clients, *split.impostors}
    assert list(first.world) == list(second.clients)
    assert set(swapped_splits(200, protocol, seed=1)[0].world) != set(first.world)


def test_the_papers_protocol_has_90_genuine_and_1800_impostor_trials_at_a_pose():
    people, split = photo_table(200, [(0, 0, 0), (40, 0, 0)]), swapped_splits(200, "paper", 0)[0]
    trial_pairs = draw_trials(people, split, 100, leaky=False)
    claimed, real = people.person[trial_pairs.gallery], people.person[trial_pairs.probe]
    assert ((claimed == real).sum(), (claimed != real).sum()) == (90, 1800)
    assert set(real[claimed != real]) == set(split.impostors)
    assert (trial_pairs.oracle == -1).all()


def test_a_spare_photo_is_the_oracle_and_never_a_probe():
    people = photo_table(10, LONDON_LIKE)
    trial_pairs = draw_trials(people, swapped_splits(10, "halves", 0)[0], 100, leaky=False)
    assert (set(trial_pairs.gallery % 4), set(trial_pairs.probe % 4), len(trial_pairs.probe)) == ({2}, {0, 1}, 50)
    np.testing.assert_array_equal(trial_pairs.oracle, np.where(trial_pairs.probe % 4 == 0, trial_pairs.gallery + 1, -1))


def test_a_leaky_oracle_is_the_claimed_persons_probe():
    people = photo_table(10, [(0, 0, 0), (40, 0, 0)])
    trial_pairs = draw_trials(people, swapped_splits(10, "halves", 0)[0], 100, leaky=True)
    np.testing.assert_array_equal(trial_pairs.oracle, trial_pairs.gallery + 1)


def test_a_second_photo_is_set_aside_only_where_there_are_two():
    people = with_second_photos_spare(photo_table(1, [(0, 0, 0), (0, 1, 0), (40, 0, 0), (40, 1, 0), (60, 0, 0)]))
    assert people.spare.tolist() == [False, False, False, True, False]


def test_impostors_are_capped_for_each_probe():
    people = photo_table(40, [(0, 0, 0), (40, 0, 0)])
    trial_pairs = draw_trials(people, swapped_splits(40, "halves", 0)[0], 3, leaky=False)
    assert set(np.bincount(trial_pairs.probe)) == {0, 4}
    assert set(np.bincount(trial_pairs.gallery)) == {0, 4}


def test_someone_with_no_frontal_photo_is_not_enrolled():
    people = PhotoTable(np.array([0, 0, 1, 1]), np.array([15.0, 0, 60, 45]), np.array([0, 1, 0, 0]), np.zeros(4, bool))
    assert galleries(people) == {0: 1}


def test_reference_trials_fall_in_the_bands_of_their_poses():
    people = photo_table(6, LONDON_LIKE)
    trial_pairs = draw_reference_trials(people, np.arange(24), 24, np.random.default_rng(0))
    apart = np.abs(people.pose[trial_pairs.gallery] - people.pose[trial_pairs.probe])
    bands = reference_bands(
        people, trial_pairs, {"m": apart + people.pose[trial_pairs.gallery] / 100}, np.full(len(apart), "k")
    )
    for gallery, probe, pairs in ((0, 0, 12), (45, 45, 12), (0, 45, 24), (45, 0, 24)):
        (trials,) = (band.references["m"].pooled for band in bands if band.holds(gallery, probe, gallery == probe))
        assert (len(trials.genuine), len(trials.impostor)) == (pairs, 4 * pairs)
        assert {*trials.genuine, *trials.impostor} == {abs(gallery - probe) + gallery / 100}


def test_reference_trials_are_banded_by_their_yaws_and_not_by_their_world_models():
    people = replace(photo_table(6, [(0, 0, 0), (60, 0, 0)]), yaw=np.tile([-2.0, 73.0], 6))
    trial_pairs = draw_reference_trials(people, np.arange(12), 24, np.random.default_rng(0))
    count = len(trial_pairs.probe)
    bands = reference_bands(people, trial_pairs, {"m": np.zeros(count)}, np.full(count, "k"))
    assert [band.span for band in bands] == [(69, 117)] * 2
