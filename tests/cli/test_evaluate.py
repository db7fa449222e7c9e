import json
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image

from faceviz import InputError
from faceviz.engine.methods.descriptors.views import HEAD
from faceviz.engine.methods.joint_bayes.baselines import BASELINES
from faceviz.errors import Cancelled
from faceviz.pools.tasks import working_with
from faceviz.storage.cache import cached
from faceviz.storage.data_sets.pair_lists import read_pair_list
from faceviz.storage.models.face_finders import load_yunet
from faceviz.storage.photos.photo import read_photo
from faceviz.workflows.study.analyse.trial import trial_subjects
from faceviz.workflows.study.run.evaluate import evaluate
from faceviz.workflows.study.settings import Settings, Study
from tests.pairs import compare_subjects

QUICK = Settings(protocol="pairs", experiment="matrices")


@pytest.fixture(scope="module")
def lfw_like(tmp_path_factory):
    """Textures in LFW's layout: four folds of 8 people, and 40 people in no pair."""
    root, random = tmp_path_factory.mktemp("set"), np.random.default_rng(0)
    for person in range(72):
        own = cv2.resize(random.normal(size=(16, 16)), (250, 250), interpolation=cv2.INTER_CUBIC)
        (root / f"{person:03d}").mkdir()
        for number in (1, 2, 3):
            pixels = np.clip(128 + 35 * own + random.normal(0, 2, own.shape), 0, 255).astype(np.uint8)
            Image.fromarray(pixels).save(root / f"{person:03d}" / f"{person:03d}_{number:04d}.jpg")
    lines = ["4 8"]
    for first in range(0, 32, 8):
        lines += [f"{first + n:03d}\t1\t2" for n in range(8)]
        lines += [f"{first + n:03d}\t1\t{first + (n + 1) % 8:03d}\t3" for n in range(8)]
    (root / "pairs.txt").write_text("\r\n".join(lines))
    return root


def test_the_default_run_with_its_report(faceviz_command, lfw_like, tmp_path):
    run = faceviz_command("evaluate", "pairs", lfw_like, "--json", "--report", tmp_path)
    fused = json.loads(run.out)["results"][0]
    assert (fused["method"], fused["training_people"]) == ("joint_bayes", 64)
    assert fused["accuracy"] > 0.85
    assert fused["eer"] < 0.15
    assert "Without YuNet" in run.err
    assert fused["low"] <= fused["eer"] <= fused["high"]
    assert len(json.loads(run.out)["differences"]) == 21
    assert {"roc.pdf", "roc.svg", "det.pdf", "table.tex", "scores"} <= {path.name for path in tmp_path.iterdir()}
    assert "method,accuracy,standard_error,eer,training_people," in (tmp_path / "results.csv").read_text("utf-8")
    assert faceviz_command("evaluate", "recipe", tmp_path / "recipe.json", "--json", "--jobs", 1).out == run.out


def test_a_recipe_keeps_its_own_list_of_pairs_and_notices_a_change(faceviz_command, lfw_like, tmp_path):
    lines, own = (lfw_like / "pairs.txt").read_text().splitlines(), tmp_path / "own.txt"
    own.write_text("\n".join(["3 8", *lines[1:49]]))
    flags = "--experiment", "matrices", "--pairs", own, "--report", tmp_path / "report", "--with-faces"
    assert "48 pairs in 3 folds" in faceviz_command("evaluate", "pairs", lfw_like, *flags).out
    assert "data:image/jpeg" in (tmp_path / "report" / "report.html").read_text("utf-8")
    own.write_text("\n".join(["3 8", *lines[17:]]))
    again = faceviz_command("evaluate", "recipe", tmp_path / "report" / "recipe.json")
    assert "a_to_0" in again.out
    assert "The digest of the pairs differs" in again.err


def test_a_cluster_gives_the_same_scores_and_training_can_be_cancelled(lfw_like):
    from distributed import LocalCluster

    def cancelling(doing, fraction):
        if doing.startswith("Training") and fraction:
            raise Cancelled

    study = Study(lfw_like, settings=QUICK)
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster,
        working_with(None, cluster.scheduler_address),
    ):
        remote = evaluate(study)
        assert cluster.scheduler.n_tasks > 10
    np.testing.assert_array_equal(remote.trials.scores["both"], evaluate(study).trials.scores["both"])
    with pytest.raises(Cancelled):
        evaluate(study, None, cancelling)


def test_listed_pairs_take_a_finished_model_and_score_as_compare_does(lfw_like):
    evaluation = evaluate(Study(lfw_like, model="rendered", settings=QUICK))
    assert {"gm", "wiam", "wiam_tuned", "joint_bayes", "cross_pose", "fisher"} <= evaluation.trials.scores.keys()
    first, second = np.flatnonzero(evaluation.trials.fold == 0)[:2]
    opened = [trial_subjects(evaluation, trial) for trial in (first, second)]
    scores = [compare_subjects(each.gallery, each.probe, model=each.model).scores["fisher"].score for each in opened]
    # Both are less the same threshold.
    assert np.diff(evaluation.trials.scores["fisher"][[first, second]]) == pytest.approx(np.diff(scores), abs=1e-3)


def test_listed_pairs_train_the_methods_that_a_model_has(lfw_like):
    settings = QUICK.changed(experiment="methods", components=2, overlap=0, descriptors=["lbp"])
    evaluation = evaluate(Study(lfw_like, settings=settings.changed(tuned=False, cross_pose=False, fisher=False)))
    assert list(evaluation.trials.scores) == ["gm", "am", "wiam", "wugm", "joint_bayes"]
    assert np.mean((evaluation.trials.scores["joint_bayes"] > 0) == evaluation.trials.genuine) > 0.6
    assert all(evaluation.fold_models)


@pytest.mark.parametrize(
    ("experiment", "rows"), [("initialisation", 9), ("matrices", 5), ("baselines", 4 * (len(BASELINES) + 1))]
)
def test_the_papers_experiments(faceviz_command, lfw_like, tmp_path, experiment, rows):
    run = faceviz_command("evaluate", "pairs", lfw_like, "--experiment", experiment, "--report", tmp_path)
    assert len(run.out.split("\n\n")[1].splitlines()) == 1 + rows
    assert (tmp_path / "people.pdf").exists() == (experiment == "baselines")


def test_the_fisher_experiment_tells_people_apart_and_needs_photos(faceviz_command, lfw_like, tmp_path):
    run = faceviz_command("evaluate", "pairs", lfw_like, "--experiment", "fisher", "--json")
    accuracies = {row["method"]: row["accuracy"] for row in json.loads(run.out)["results"]}
    assert list(accuracies) == ["fisher"]
    assert min(accuracies.values()) > 0.8
    np.savez(tmp_path / "set.npz", embeddings=np.random.default_rng(0).random((90, 8)), labels=np.arange(90) // 3)
    refused = faceviz_command("evaluate", "pairs", tmp_path / "set.npz", "--experiment", "fisher")
    assert (refused.status, "needs photos" in refused.err) == (2, True)


def test_bad_and_missing_photos_are_skipped_with_a_reason(lfw_like, tmp_path):
    root = shutil.copytree(lfw_like, tmp_path / "set")
    (root / "000" / "000_0002.jpg").write_bytes(b"")
    (root / "000" / ".DS_Store").touch()
    evaluation = evaluate(Study(root, settings=QUICK))
    empty, missing = evaluation.faces.skipped
    assert "empty" in empty.reason
    assert "missing" in missing.reason
    assert np.bincount(evaluation.trials.fold).tolist() == [15, 16, 16, 16]
    opened = trial_subjects(evaluation, 0)
    assert (opened.probe.photo.name[-12:], opened.model, opened.genuine) == ("001_0002.jpg", "", True)


def test_a_set_with_no_list_gets_drawn_folds_and_loses_its_duplicates(london, yunet_path, tmp_path, monkeypatch):
    monkeypatch.setenv("FACEVIZ_DETECTOR", str(yunet_path))
    for photo in [
        *sorted(london.root.glob("neutral_front/*.jpg"))[:10],
        *sorted(london.root.glob("smiling_front/*.jpg"))[:10],
    ]:
        (tmp_path / photo.name[:3]).mkdir(exist_ok=True)
        shutil.copyfile(photo, tmp_path / photo.name[:3] / photo.name)
    shutil.copyfile(london.front, tmp_path / "004" / "copy.jpg")
    evaluation = evaluate(Study(tmp_path, settings=QUICK))
    trials = evaluation.trials
    assert "is the same as" in evaluation.faces.skipped[0].reason
    people = [{*trials.claimed[trials.fold == fold], *trials.real[trials.fold == fold]} for fold in range(4)]
    assert sum(map(len, people)) == len(set.union(*people)) == 8


def test_yunet_brings_an_off_centre_lfw_photo_back_to_the_template(shared_data, yunet_path):
    yunet = load_yunet(yunet_path).yunet
    grey = read_photo(shared_data / "lfw" / "AJ_Cook" / "AJ_Cook_0001.jpg").grey
    start = HEAD.points + np.array([63, 38])
    moved = yunet.adjust(np.roll(grey, (9, -12), (0, 1)), start)
    np.testing.assert_allclose(moved, yunet.adjust(grey, start) + np.array([-12, 9]), atol=4)
    np.testing.assert_array_equal(yunet.adjust(0 * grey, start), start)


def test_a_report_never_replaces_the_manifest(faceviz_command, tmp_path):
    manifest = tmp_path / "results.csv"
    manifest.write_text("path,person\n")
    run = faceviz_command("evaluate", "pairs", manifest, "--report", tmp_path)
    assert (run.status, manifest.read_text()) == (2, "path,person\n")
    assert "would be lost" in run.err


def test_too_small_a_set_is_refused(faceviz_command, tmp_path, heads):
    for person, photo in (("a", heads.front), ("b", heads.other)):
        (tmp_path / person).mkdir()
        shutil.copyfile(photo, tmp_path / person / "1.png")
    run = faceviz_command("evaluate", "pairs", tmp_path)
    assert run.status == 2
    assert "has 0 people with two or more" in run.err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no pairs"),
        ("1\na 1 2\n\na 1 b\n", "line 4 is not a pair"),
        ("2 1\na 1 2\na 1 b 1\n", "promises 4"),
    ],
)
def test_a_bad_pair_list_is_named_by_line(tmp_path, text, cause):
    (tmp_path / "pairs.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_pair_list(tmp_path / "pairs.txt")


def test_the_cache_goes_by_content_and_survives_damage(home):
    calls = []

    def doubled(array):
        return cached(lambda: calls.append(1) or 2 * array, "double", array).tolist()

    assert [doubled(np.array([n])) for n in (1, 1, 2)] == [[2], [2], [4]]
    assert len(calls) == 2
    for entry in (home / "cache").rglob("*.npy"):
        entry.write_bytes(entry.read_bytes()[:-3])
    assert doubled(np.array([1])) == [2]


@pytest.mark.parametrize(("repeated", "single", "sizes"), [(8, 0, [2, 3, 6]), (12, 20, [6, 13, 27])])
def test_baselines_run_on_every_share_of_a_small_set_that_can_train(faceviz_command, tmp_path, repeated, single, sizes):
    random, labels = np.random.default_rng(0), np.append(np.repeat(range(repeated), 3), repeated + np.arange(single))
    rows = random.normal(size=(repeated + single, 16))[labels] + 0.3 * random.normal(size=(len(labels), 16))
    np.savez(tmp_path / "set.npz", embeddings=rows, labels=labels.astype(int))
    flags = "--experiment", "baselines", "--json", "--report", tmp_path / "report"
    results = json.loads(faceviz_command("evaluate", "pairs", tmp_path / "set.npz", *flags).out)["results"]
    assert [row["training_people"] for row in results if row["method"] == "plda"] == sizes
