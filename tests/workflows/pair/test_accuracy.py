"""The published error rates, held as floors."""

from benchmarks.everyday import DECIDING, Photos, cfp_pairs, compare_all, lfw_pairs, preparer
from benchmarks.london import mean_error_rates
from faceviz.engine.evaluation.held_out import cllr
from faceviz.storage.models.face_finders import load_yunet
from faceviz.workflows.study.settings import Settings
from training import public_sets
from training.people import splits

# Both tests take the same pairs, whose faces are then found once.
_SOME = slice(None, None, 7)


def test_the_methods_reach_their_figures_on_london(shared_data, yunet_path, monkeypatch):
    monkeypatch.setenv("FACEVIZ_DETECTOR", str(yunet_path))
    # The first of the three published splits. All three would take a third of CI's time.
    rates = mean_error_rates(shared_data / "london", Settings(fisher=False), seeds=[0])
    assert rates["wiam", 45] <= 0.17
    assert rates["wiam", 45] <= rates["gm", 45] - 0.04
    assert rates["wiam_tuned", 45] <= 0.12
    assert rates["cross_pose", 45] <= 0.04
    assert rates["cross_pose", 90] <= 0.10


def test_verdicts_on_everyday_photos_are_neither_rash_nor_mute(shared_data, yunet_path):
    outcomes = compare_all(lfw_pairs(shared_data)[_SOME], preparer(load_yunet(yunet_path), Photos.LFW))
    for method in (DECIDING, "wiam"):
        assert outcomes.called(method, "same", genuine=False)[0] <= 0.08
        assert outcomes.called(method, "same", genuine=True)[0] >= (0.4 if method == DECIDING else 0.1)
    assert cllr(outcomes.log_ratios(DECIDING)) <= 0.45


def test_joint_bayesian_holds_up_on_tight_enlarged_and_sharpened_photos(shared_data, yunet_path):
    outcomes = compare_all(lfw_pairs(shared_data)[_SOME], preparer(load_yunet(yunet_path), Photos.LFW_ALTERED))
    assert outcomes.equal_error_rates("joint_bayes")[0] <= 0.145
    for method in (DECIDING, "joint_bayes"):
        # Both photos are sharpened, and the verdict allows for what they share.
        assert outcomes.called(method, "same", genuine=True)[0] >= 0.35
        assert outcomes.called(method, "same", genuine=False)[0] <= 0.1


def test_fisher_vectors_decide_everyday_pairs_and_their_ratios_are_worth_having(shared_data, yunet_path):
    prepare = preparer(load_yunet(yunet_path), Photos.CFP)
    for yaw, eer, cost in ((90, 0.25, 0.75), (0, 0.12, 0.4)):
        outcomes = compare_all(cfp_pairs(shared_data, yaw, 1), prepare)
        assert set(outcomes.decided_by) <= {"fisher", None}
        assert outcomes.equal_error_rates("fisher")[0] <= eer
        assert cllr(outcomes.log_ratios(DECIDING)) <= cost


def test_the_everyday_pairs_have_nobody_whom_the_model_met_in_cfp(shared_data):
    met = {shot.person for part in public_sets.cfp_split(public_sets.cfp(shared_data / "cfp"))[:2] for shot in part}
    rows = (line.split(",") for line in (shared_data / "cfp-also-in-lfw.csv").read_text().split())
    met |= {name for number, name in rows if number in met}
    assert met & set((shared_data / "lfw" / "pairsDevTest.txt").read_text().split())
    assert not met & {shot.person for pair in lfw_pairs(shared_data) + cfp_pairs(shared_data, 90, 2) for shot in pair}


def test_the_people_that_are_measured_were_neither_trained_nor_calibrated_on(shared_data):
    lists = ("peopleDevTrain.txt", "peopleDevTest.txt")
    used, measured = ({shot.person for shot in public_sets.lfw(shared_data / "lfw", name)} for name in lists)
    pairs = set((shared_data / "lfw" / "pairsDevTest.txt").read_text().split())
    assert pairs & measured
    assert not pairs & used
    in_lfw, by_set = public_sets.cfp_names_in_lfw(shared_data), splits(shared_data)
    trained, calibrated = ({s.person for name in ("lfw", "cfp") for s in by_set[name][role]} for role in (0, 1))
    cfp_test = public_sets.cfp_split(public_sets.cfp(shared_data / "cfp"))[2]
    tested = {in_lfw.get(shot.person, f"cfp {shot.person}") for shot in cfp_test}
    assert tested & used
    assert not (trained & calibrated) | (trained & tested) | (calibrated & tested)
    training, held_out = ({s.person for s in side} for side in by_set["london"])
    assert (len(training), len(held_out), training & held_out) == (68, 34, set())
