import csv
import json
import shutil
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

from faceviz import InputError
from faceviz.engine.evaluation.pose_protocol import swapped_splits
from faceviz.engine.faces.face import POINT_NAMES
from faceviz.engine.heads.render import render_head
from faceviz.engine.methods.free_parts.method import Preset
from faceviz.engine.methods.joint_bayes.method import SystemMethod
from faceviz.errors import Cancelled
from faceviz.pools import tasks
from faceviz.pools.tasks import working_with
from faceviz.storage import locations
from faceviz.storage.corrections import Correction, write_correction
from faceviz.storage.models.files import load_model
from faceviz.storage.photos.photo import write_rendered
from faceviz.workflows.study.analyse.trial import trial_subjects
from faceviz.workflows.study.prepare import faces as prepare
from faceviz.workflows.study.prepare.faces import prepare_faces, with_corrections
from faceviz.workflows.study.run import fitting
from faceviz.workflows.study.run.evaluate import evaluate
from faceviz.workflows.study.run.train import train_model
from faceviz.workflows.study.settings import Settings, Study
from tests.pairs import compare_subjects

QUICK = Settings(components=4, overlap=0.5, descriptors=("lbp",), fisher=False)
FLAGS = ("--components", 4, "--overlap", 0.5, "--descriptors", "lbp", "--no-fisher")
VIEWS = {"ba010": 0, "bj010": 0, "bc040": 40, "bh040": -40}


def quiet(doing, fraction):
    pass


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    """Twelve rendered people under FERET's names, with a manifest beside their folder that gives exact points."""
    root = tmp_path_factory.mktemp("set")
    with (root / "list.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["path", "person", "yaw", *(f"{name}_{axis}" for name in POINT_NAMES for axis in "xy")])
        for person in range(12):
            for shot, (code, yaw) in enumerate(VIEWS.items()):
                head, name = render_head(person, yaw, shot=shot), f"feret/{person:05d}{code}_960521.png"
                write_rendered(root / name, head.image, head.face)
                table.writerow([name, f"{person:03d}", yaw, *head.face.array.ravel()])
    return root / "list.csv"


def evaluated(source, settings=QUICK, **choices):
    study = Study(source, settings=settings, **choices)
    return evaluate(study, prepare_faces(study, quiet), quiet)


def assert_same_scores(first, second):
    assert list(first.trials.scores) == list(second.trials.scores)
    for key, scores in first.trials.scores.items():
        np.testing.assert_array_equal(scores, second.trials.scores[key])


@pytest.mark.parametrize(
    "options", [{"fisher": True}, {"t_norm": True, "weighted_adaptation": True, "oracle": "leaky"}]
)
def test_a_trial_opens_with_its_folds_model_and_the_same_scores(manifest, options):
    evaluation = evaluated(manifest, QUICK.changed(**options))
    trials = evaluation.trials
    assert (trials.genuine.sum(), (~trials.genuine).sum()) == (36, 180)
    for index in (0, 50, 100, 215):
        opened = trial_subjects(evaluation, index)
        comparison = compare_subjects(opened.gallery, opened.probe, model=opened.model, oracle=opened.oracle)
        stored = {key.removesuffix("_leaky"): s[index] for key, s in trials.scores.items() if not np.isnan(s[index])}
        assert {key: each.score for key, each in comparison.scores.items()} == pytest.approx(stored, abs=1e-4)
        for photo in (trials.gallery[index], trials.probe[index]):
            assert evaluation.faces.items[photo].digest[:12] not in comparison.model.trained_on
    assert np.median(trials.scores["wiam"][trials.genuine]) > np.median(trials.scores["wiam"][~trials.genuine])


def test_weighted_adaptation_changes_only_trials_across_poses(manifest):
    plain, weighted = (
        evaluated(manifest, QUICK.changed(descriptors=(), weighted_adaptation=on)).trials for on in (False, True)
    )
    np.testing.assert_array_equal(np.abs(plain.scores["gm"] - weighted.scores["gm"]) > 1e-5, plain.yaw != 0)


def test_any_number_of_jobs_and_a_dask_cluster_give_the_same_numbers(manifest, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(tasks, "_FEWEST_WORTH_SPREADING", 1)
    runs = []
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        for jobs, scheduler in ((1, None), (2, None), (None, cluster.scheduler_address)):
            shutil.rmtree(locations.cache_folder(), ignore_errors=True)
            with working_with(jobs, scheduler):
                runs.append(evaluated(manifest))
        assert cluster.scheduler.n_tasks > 10
    assert_same_scores(runs[0], runs[1])
    assert_same_scores(runs[0], runs[2])


def test_a_cancel_at_any_step_keeps_the_old_model_and_the_next_run_uses_the_cache(manifest, tmp_path, monkeypatch):
    faces, model = prepare_faces(Study(manifest), quiet), tmp_path / "m.npz"
    model.write_bytes(b"earlier")
    for step in (1, 30, 100):
        calls = iter(range(step, -1000, -1))

        def cancelling(doing, fraction, calls=calls):
            if next(calls) <= 0:
                raise Cancelled

        with pytest.raises(Cancelled):
            train_model(faces, QUICK, model, cancelling)
        assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]
    first = evaluated(manifest)
    for module, name in (
        (prepare, "crop_photos"),
        (fitting, "run_watched"),
        (Preset, "score_trials"),
        (SystemMethod, "score_trials"),
    ):
        monkeypatch.setattr(module, name, None)
    assert_same_scores(first, evaluated(manifest))


def test_other_trials_reuse_the_folds_training_and_keep_their_own_references(manifest, monkeypatch):
    def reference_trials(evaluation):
        return len(load_model(evaluation.fold_models[0]).band(0, 40).references["wiam"].pooled.impostor)

    light = QUICK.changed(descriptors=(), tuned=False)
    first = evaluated(manifest, light)
    monkeypatch.setattr(fitting, "run_watched", None)
    fewer = evaluated(manifest, light.changed(impostors=2, oracle="leaky", protocol="halves"))
    assert [reference_trials(each) for each in (first, fewer, evaluated(manifest, light))] == [60, 24, 60]


def test_a_sweep_redoes_only_what_its_setting_touches_and_gives_a_cold_runs_scores(manifest, monkeypatch):
    sharp = QUICK.changed(relevance=2.0, cross_pose=False)
    first = evaluated(manifest, sharp.changed(relevance=16.0))
    with monkeypatch.context() as patched:
        patched.setattr(fitting, "run_watched", None)
        patched.setattr(SystemMethod, "score_trials", None)
        second = evaluated(manifest, sharp)
    changed = [
        key for key, scores in first.trials.scores.items() if not np.array_equal(scores, second.trials.scores[key])
    ]
    assert changed == ["gm", "am", "wiam", "wugm", "wiam_tuned"]
    with monkeypatch.context() as patched:
        patched.setattr(Preset, "score_trials", None)
        evaluated(manifest, sharp.changed(dimensions=4))
    shutil.rmtree(locations.cache_folder())
    assert_same_scores(second, evaluated(manifest, sharp))


def test_a_killed_run_leaves_the_old_model_and_a_cache_that_works(manifest, tmp_path):
    (tmp_path / "m.npz").write_bytes(b"earlier")
    command = [sys.executable, "-m", "faceviz", "train", manifest, "-o", tmp_path / "m.npz", "--jobs", "1"]
    with subprocess.Popen(command) as run:
        while run.poll() is None and not list(locations.cache_folder().glob("*/[!.]*.npy")):
            time.sleep(0.01)
        run.kill()
    assert (tmp_path / "m.npz").read_bytes() == b"earlier"
    entry = next(locations.cache_folder().glob("*/[!.]*.npy"))
    entry.write_bytes(entry.read_bytes()[:200])
    assert len(prepare_faces(Study(manifest), quiet).usable) == 48


def test_a_trained_model_goes_to_the_library_and_is_not_evaluated_on_its_own_photos(manifest, heads, faceviz_command):
    run = faceviz_command("train", manifest, "-o", "mine", *FLAGS, "--coefficients", 10, "--relevance", 4)
    assert (run.status, "48 photos of 12 people" in run.out, "no verdicts" in run.err) == (0, True, True)
    recipe = load_model("mine").worlds.recipe
    assert (recipe.patches.stride, recipe.patches.coefficients, recipe.adaptation.relevance) == (8, 10, 4)
    result = json.loads(faceviz_command("compare", heads.front, heads.turned, "--model", "mine", "--json").out)
    assert (result["model"], result["verdict"], result["probe"]["pose"]) == ("mine", None, 40)
    with pytest.raises(InputError, match="mine: was trained on 48 of this set's photos"):
        evaluated(manifest, model="mine")


def test_a_large_enough_set_holds_people_out_for_verdicts(manifest, tmp_path):
    faces = prepare_faces(Study(manifest), quiet)
    many = [
        replace(item, entry=replace(item.entry, person=f"{copy}{item.entry.person}"), digest=f"{copy:02d}{item.digest}")
        for copy in range(7)
        for item in faces.items
    ]
    done = train_model(replace(faces, items=tuple(many)), QUICK.changed(descriptors=()), tmp_path / "m.npz", quiet)
    model = load_model(tmp_path / "m.npz")
    assert (done.people, done.reference_people, len(model.trained_on)) == (56, 28, 56 * 5)
    assert len(model.band(0, 40).references["wiam"].pooled.genuine) == 112


def test_feret_names_run_the_papers_protocol(manifest, yunet_path, monkeypatch, faceviz_command):
    monkeypatch.setenv("FACEVIZ_DETECTOR", str(yunet_path))
    result = json.loads(faceviz_command("evaluate", "pose", manifest.parent / "feret", "--json", *FLAGS).out)
    rows = [row for row in result["results"] if row["method"] == "wiam"]
    assert [(row["yaw"], row["genuine"], row["impostor"]) for row in rows] == [(-40, 11, 11), (0, 11, 11), (40, 11, 11)]


def test_corrections_follow_the_photo_and_leave_its_file_alone(manifest):
    faces = prepare_faces(Study(manifest), quiet)
    first, second = faces.items[:2]
    before, moved = first.entry.path.read_bytes(), tuple((x + 5, y) for x, y in first.face.points)
    write_correction(first.digest, Correction(moved, 37))
    write_correction(second.digest, Correction(left_out=True))
    for corrected in (with_corrections(faces, quiet), prepare_faces(Study(manifest), quiet)):
        assert (corrected.items[0].face.points, corrected.items[0].pose) == (moved, 40)
        assert not np.allclose(corrected.items[0].crop, first.crop)
        assert list(corrected.skipped) == [(second.entry.name, "was left out by you.")]
    assert first.entry.path.read_bytes() == before
    write_correction(second.digest, Correction())
    assert len(with_corrections(corrected, quiet).usable) == 48


def test_a_reports_recipe_makes_it_again_with_its_own_corrections(manifest, tmp_path, faceviz_command):
    digest = prepare_faces(Study(manifest), quiet).items[2].digest
    write_correction(digest, Correction(left_out=True))
    first = faceviz_command("evaluate", "pose", manifest, "--seed", 3, "--json", "--report", tmp_path, *FLAGS)
    write_correction(digest, Correction())
    again = faceviz_command("evaluate", "recipe", tmp_path / "recipe.json", "--json")
    assert json.loads(again.out) == json.loads(first.out)
    assert [row["genuine"] for row in json.loads(again.out)["results"] if row["method"] == "gm"] == [12, 12, 11]


def test_every_unusable_photo_has_a_reason(heads, tmp_path):
    files = {"a/1.png": heads.front, "a/2.png": heads.blank, "a/3.png": heads.turned, "b/1.png": heads.front}
    for name, source in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(source, tmp_path / name)
    (tmp_path / "b" / "2.png").write_bytes(heads.other.read_bytes()[:500])
    faces = prepare_faces(Study(tmp_path), quiet)
    reasons = dict(faces.skipped)
    assert list(reasons) == ["a/2.png", "b/1.png", "b/2.png"]
    assert reasons["a/2.png"].startswith("no face")
    assert reasons["b/1.png"] == "is the same as a/1.png, which is listed as a."
    assert [item.pose for item in faces.usable] == [0, 45]
    with pytest.raises(InputError, match="usable photos of 1 people"):
        train_model(faces, QUICK, tmp_path / "m.npz", quiet)


def test_a_small_set_is_warned_that_joint_bayesian_needs_more(manifest, tmp_path):
    faces = prepare_faces(Study(manifest), quiet)
    done = train_model(replace(faces, items=faces.items[:12]), QUICK, tmp_path / "m.npz", quiet)
    assert "learns from only 12 photos" in done.warnings[0]


def test_with_nobody_photographed_twice_it_says_so(manifest, tmp_path):
    faces = prepare_faces(Study(manifest), quiet)
    singles = replace(faces, items=faces.items[::4])
    with pytest.raises(InputError, match="Nobody is photographed twice"):
        train_model(singles, QUICK, tmp_path / "m.npz", quiet)
    with pytest.raises(InputError, match="no client is photographed twice"):
        evaluate(Study(manifest), singles, quiet)


def embeddings(path, people, seed, prefix="p"):
    """Identity lies in a few directions, under stronger variation in others, with constant and duplicate columns."""
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(people), 4)
    identity = random.normal(size=(people, 8))[labels] + random.normal(0, 0.2, (len(labels), 8))
    rows = np.hstack([identity, random.normal(0, 3, (len(labels), 4)), np.ones((len(labels), 1)), identity[:, :1]])
    np.savez(path, embeddings=rows, labels=[f"{prefix}{label}" for label in labels])
    return path


def test_embeddings_are_trained_on_and_evaluated(tmp_path, heads, faceviz_command):
    first, second = embeddings(tmp_path / "a.npz", 80, 0), embeddings(tmp_path / "b.npz", 30, 1, "q")
    assert faceviz_command("train", first, "-o", tmp_path / "m.npz").status == 0
    for command in (("pose", first), ("pairs", first), ("pose", second, "--model", tmp_path / "m.npz")):
        rates = {
            row["method"]: row["eer"]
            for row in json.loads(faceviz_command("evaluate", *command, "--json").out)["results"]
        }
        assert rates["joint_bayes"] < 0.05 < 0.25 < rates["cosine"]
    refusal = faceviz_command("compare", heads.front, heads.turned, "--model", tmp_path / "m.npz")
    assert (refusal.status, "is a model for embeddings" in refusal.err) == (2, True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--overlap", 1), "overlap 1.0: give a number from"),
        (("--patch-size", 4), "a patch of size 4 has only 16"),
        (("--descriptors", "gabor"), "descriptors gabor: is not known"),
        (("--jobs", 0), "--jobs 0"),
    ],
)
def test_a_bad_setting_is_refused_with_the_remedy(manifest, faceviz_command, flags, message):
    run = faceviz_command("train", manifest, "-o", "mine", *flags)
    assert (run.status, message in run.err) == (2, True)


def test_embeddings_get_no_warning_about_igm(tmp_path):
    evaluation = evaluated(embeddings(tmp_path / "a.npz", 30, 0), Settings(oracle="leaky"))
    assert not [line for line in evaluation.warnings if "IGM" in line]


def test_impostors_with_one_photo_each_are_named_as_the_cause(tmp_path):
    impostor = swapped_splits(10, "paper", 0)[0].impostors[0]
    labels = np.repeat(range(10), [1 if person == impostor else 2 for person in range(10)])
    np.savez(tmp_path / "a.npz", embeddings=np.random.default_rng(0).normal(size=(19, 4)), labels=labels)
    with pytest.raises(InputError, match="gives no impostor trial, since no impostor has a photo besides"):
        evaluated(tmp_path / "a.npz", Settings(protocol="paper"))
