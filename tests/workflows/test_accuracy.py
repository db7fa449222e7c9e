"""The published error rates, held as floors."""

from benchmarks.london import london_features, mean_error_rates
from benchmarks.verdicts import lfw_verdicts
from faceviz.engine.evaluation.pose_protocol import halves
from faceviz.storage import public_sets
from faceviz.storage.finders import load_yunet


def test_wiam_beats_gm_at_three_quarter_on_london(shared_data, yunet_path):
    rates = mean_error_rates(london_features(shared_data, yunet_path, largest_yaw=45))
    assert rates["wiam", 45] <= 0.17
    assert rates["wiam", 45] <= rates["gm", 45] - 0.04


def test_verdicts_on_everyday_photos_are_neither_rash_nor_mute(shared_data, yunet_path):
    genuine, impostor, _ = lfw_verdicts(shared_data / "lfw", load_yunet(yunet_path), every=2)
    assert impostor["same"] <= 0.08
    assert genuine["same"] >= 0.15


def test_the_halves_of_a_split_share_nobody():
    people = {f"{number:03d}" for number in range(102)}
    first, second = halves(people, seed=0)
    assert len(first) == len(second) == 51
    assert set(first) | set(second) == people
    assert halves(people, seed=1)[0] != first


def test_the_people_that_are_measured_were_neither_trained_nor_calibrated_on(shared_data):
    lists = ("peopleDevTrain.txt", "peopleDevTest.txt")
    used, measured = ({shot.person for shot in public_sets.lfw(shared_data / "lfw", name)} for name in lists)
    pairs = set((shared_data / "lfw" / "pairsDevTest.txt").read_text().split())
    assert pairs & measured
    assert not pairs & used
    training, held_out = (
        {s.person for s in side} for side in public_sets.hold_out(public_sets.london(shared_data / "london"))
    )
    assert (len(training), len(held_out), training & held_out) == (68, 34, set())
