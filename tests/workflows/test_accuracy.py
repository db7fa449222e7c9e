"""The published error rates, held as floors."""

from benchmarks.london import mean_error_rates
from benchmarks.verdicts import lfw_verdicts
from faceviz.engine.evaluation.metrics import equal_error
from faceviz.storage import public_sets
from faceviz.storage.finders import load_yunet
from faceviz.workflows.study.settings import Settings
from training.models import lfw_split


def test_the_methods_reach_their_figures_on_london(shared_data, yunet_path, monkeypatch):
    monkeypatch.setenv("FACEVIZ_DETECTOR", str(yunet_path))
    # The first of the three published splits. All three would take a third of CI's time.
    rates = mean_error_rates(shared_data / "london", Settings(), seeds=[0])
    assert rates["wiam", 45] <= 0.17
    assert rates["wiam", 45] <= rates["gm", 45] - 0.04
    assert rates["wiam_tuned", 45] <= 0.12
    assert rates["cross_pose", 45] <= 0.04
    assert rates["cross_pose", 90] <= 0.10


def test_verdicts_on_everyday_photos_are_neither_rash_nor_mute(shared_data, yunet_path):
    genuine, impostor = lfw_verdicts(shared_data / "lfw", load_yunet(yunet_path), every=4)
    for method in ("overall", "wiam"):
        assert impostor.fraction(method, "same") <= 0.08
        assert genuine.fraction(method, "same") >= 0.15


def test_joint_bayesian_holds_up_on_tight_enlarged_and_sharpened_photos(shared_data, yunet_path):
    genuine, impostor = lfw_verdicts(shared_data / "lfw", load_yunet(yunet_path), every=3, altered=True)
    assert equal_error(genuine.scores["joint_bayes"], impostor.scores["joint_bayes"]).rate <= 0.145
    for method in ("overall", "joint_bayes"):
        assert genuine.fraction(method, "same") >= 0.5
        assert impostor.fraction(method, "same") <= 0.1


def test_the_people_that_are_measured_were_neither_trained_nor_calibrated_on(shared_data):
    lists = ("peopleDevTrain.txt", "peopleDevTest.txt")
    used, measured = ({shot.person for shot in public_sets.lfw(shared_data / "lfw", name)} for name in lists)
    pairs = set((shared_data / "lfw" / "pairsDevTest.txt").read_text().split())
    assert pairs & measured
    assert not pairs & used
    trained, calibrated = (
        {s.person for s in side} for side in lfw_split(public_sets.lfw(shared_data / "lfw", lists[0]))
    )
    assert calibrated
    assert not trained & calibrated
    training, held_out = (
        {s.person for s in side} for side in public_sets.hold_out(public_sets.london(shared_data / "london"))
    )
    assert (len(training), len(held_out), training & held_out) == (68, 34, set())
