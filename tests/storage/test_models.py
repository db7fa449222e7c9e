import io
import json
import zipfile

import numpy as np
import pytest

from faceviz import InputError
from faceviz.engine.evaluation.reference import FEWEST_GENUINE_TRIALS
from faceviz.engine.faces.face import to_grey
from faceviz.engine.faces.heads import render_head
from faceviz.storage import array_files, models
from faceviz.storage.atomic import replacing
from faceviz.storage.locations import resource
from faceviz.storage.models import BUILT_IN, load_model, save_model


def rewritten(path, change):
    manifest, arrays = array_files.read_arrays(resource("models", "rendered.npz"), models.FORMAT, models.VERSION)
    change(manifest, arrays)
    # Not compressed, which would take seconds.
    np.savez(path, manifest=np.frombuffer(json.dumps(manifest).encode(), np.uint8), **arrays)
    return path


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_models_judge_every_pair_of_poses(name):
    model = load_model(name)
    assert sorted(model.worlds.by_pose) == [-90, -60, -40, -25, -15, 0, 15, 25, 40, 60, 90]
    for gallery in model.worlds.by_pose:
        for probe in model.worlds.by_pose:
            assert len(model.band(gallery, probe).references["wiam"].pooled.genuine) >= FEWEST_GENUINE_TRIALS
    assert resource("models", f"{name}.md").exists()


def test_built_in_models_stay_under_50_mb():
    assert sum(path.stat().st_size for path in resource("models").iterdir()) < 50e6


def test_a_model_survives_saving(tmp_path):
    model = load_model("photos")
    save_model(tmp_path / "m.npz", model, {})
    again = load_model(tmp_path / "m.npz")
    assert again.worlds.recipe == model.worlds.recipe
    np.testing.assert_array_equal(again.worlds.by_pose[40].variances, model.worlds.by_pose[40].variances)
    assert again.band(0, 40).references["gm"].same_above == model.band(0, 40).references["gm"].same_above
    np.testing.assert_array_equal(again.tuned.cohort[3].means, model.tuned.cohort[3].means)
    np.testing.assert_array_equal(again.cross_pose.worth.cells, model.cross_pose.worth.cells)
    head = render_head(0, 40)
    for key, system in model.systems.items():
        first, second = (each.look_at(to_grey(head.image), head.face) for each in (system, again.systems[key]))
        np.testing.assert_allclose(first.coordinates, second.coordinates, atol=1e-4)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda m, a: m.update(version=2), "format version 2.*Upgrade"),
        (lambda m, a: m.update(version="1"), "damaged"),
        (lambda m, a: m.update(format="faceviz-finder"), "not a faceviz model"),
        (lambda m, a: m.pop("bands"), "'bands' is missing"),
        (lambda m, a: m["free_parts"]["patches"].update(stride=0), "out of range"),
        (lambda m, a: m["free_parts"]["patches"].update(coefficients=10), "do not fit"),
        (lambda m, a: m["free_parts"]["poses"].pop(), "damaged"),
        (lambda m, a: a["free_parts/variances"].fill(0), "not densities"),
        (lambda m, a: a["free_parts/means"].fill(np.nan), "not finite"),
        (lambda m, a: a.update(reference_scores=a["reference_scores"][:-1]), "do not match their counts"),
        (lambda m, a: m["joint_bayes"]["canvas"].update(width=10**6), "out of range"),
        (lambda m, a: m["joint_bayes"]["parts"][0]["view"].update(width=64), "damaged"),
        (lambda m, a: m["joint_bayes"]["parts"][0].update(descriptor="gabor"), "'gabor' is missing"),
        (lambda m, a: a["joint_bayes/parts/1/ratios"].fill(-1), "do not fit"),
        (lambda m, a: a.update({"joint_bayes/baselines/lda/own": np.ones(3)}), "damaged"),
        (lambda m, a: m["tuned"]["poses"].reverse(), "different poses"),
        (lambda m, a: m["cross_pose"]["parts"][1].update(cell=3), "out of range"),
        (lambda m, a: a.update({"cross_pose/worth/yaws": np.ones(99)}), "do not fit"),
        (lambda m, a: a.update(extra=np.array([{}], object)), "damaged"),
    ],
)
def test_a_newer_or_damaged_model_is_refused_with_the_reason(tmp_path, change, reason):
    with pytest.raises(InputError, match=rf"m\.npz: .*{reason}"):
        load_model(rewritten(tmp_path / "m.npz", change))


@pytest.mark.parametrize("length", [0, 100, 50_000])
def test_a_truncated_model_is_refused(tmp_path, length):
    (tmp_path / "m.npz").write_bytes(resource("models", "photos.npz").read_bytes()[:length])
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "m.npz")


def test_a_model_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    path = rewritten(tmp_path / "m.npz", lambda m, a: a.update(padding=np.zeros(2**20)))
    monkeypatch.setattr(array_files, "MAX_UNPACKED_BYTES", 2**22)
    with pytest.raises(InputError, match="unpacks to more than 4 MB"):
        load_model(path)


def test_a_header_that_claims_terabytes_is_not_believed(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**12,)})
    with zipfile.ZipFile(tmp_path / "m.npz", "w") as archive:
        archive.writestr("manifest.npy", header.getvalue())
    with pytest.raises(InputError, match="shorter than its header"):
        load_model(tmp_path / "m.npz")


def test_a_failed_write_leaves_the_old_file_whole(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(InputError, match="No space left"), replacing(tmp_path / "a") as temporary:
        temporary.write_text("half")
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
