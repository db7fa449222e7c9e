import json

import numpy as np
import pytest

from faceviz import InputError
from faceviz.engine.evaluation.reference import FEWEST_GENUINE_TRIALS
from faceviz.engine.faces.crops import cut_crops
from faceviz.engine.faces.face import to_grey
from faceviz.engine.heads.render import render_head
from faceviz.engine.methods.joint_bayes.stored import try_out
from faceviz.storage import array_files
from faceviz.storage.locations import resource
from faceviz.storage.models import files
from faceviz.storage.models.files import BUILT_IN, load_model, save_model
from tests.storage.readers import RELEASED


def rewritten(path, change):
    manifest, arrays = array_files.read_arrays(RELEASED / "model.npz", files.FORMAT, files.VERSION)
    change(manifest, arrays)
    np.savez(path, manifest=np.frombuffer(json.dumps(manifest).encode(), np.uint8), **arrays)
    return path


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_models_judge_every_pair_of_poses(name):
    model = load_model(name)
    assert sorted(model.worlds.by_pose) == [-90, -60, -40, -25, -15, 0, 15, 25, 40, 60, 90]
    for gallery in model.worlds.by_pose:
        for probe in model.worlds.by_pose:
            assert len(model.band(gallery, probe).references["wiam"].pooled.genuine) >= FEWEST_GENUINE_TRIALS
    for system in model.systems.values():
        try_out(system)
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
    np.testing.assert_array_equal(again.trained["tuned"].cohort[3].means, model.trained["tuned"].cohort[3].means)
    np.testing.assert_array_equal(again.systems["cross_pose"].worth.cells, model.systems["cross_pose"].worth.cells)
    head = render_head(0, 40)
    for key, system in model.systems.items():
        crops = cut_crops(system.views, to_grey(head.image), head.face)
        first, second = (each.encode(crops, head.face) for each in (system, again.systems[key]))
        np.testing.assert_allclose(first.coordinates, second.coordinates, atol=1e-4)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda m, a: m.update(version=4), "format version 4.*Upgrade"),
        (lambda m, a: m.update(version="1"), "damaged"),
        (lambda m, a: m.update(format="faceviz-finder"), "not a faceviz model"),
        (lambda m, a: m.pop("bands"), "'bands' is missing"),
        (lambda m, a: m["free_parts"]["patches"].update(stride=0), ">= 1.*stride"),
        (lambda m, a: m["free_parts"]["patches"].update(coefficients=10), "do not fit"),
        (lambda m, a: m["free_parts"]["poses"].pop(), "damaged"),
        (lambda m, a: a["free_parts/variances"].fill(0), "not densities"),
        (lambda m, a: a["free_parts/means"].fill(np.nan), "not finite"),
        (lambda m, a: a.update(reference_scores=a["reference_scores"][:-1]), "do not match their counts"),
        (lambda m, a: m["joint_bayes"]["canvas"].update(width=10**6), "<= 512.*width"),
        (lambda m, a: m["joint_bayes"]["parts"][0]["view"].update(width=64), "damaged"),
        (lambda m, a: m["joint_bayes"]["parts"][0].update(descriptor="gabor"), "'gabor' is missing"),
        (lambda m, a: a["joint_bayes/parts/1/ratios"].fill(-1), "do not fit"),
        (lambda m, a: a.update({"joint_bayes/baselines/lda/own": np.ones(7)}), "damaged"),
        (lambda m, a: m["tuned"]["poses"].reverse(), "different poses"),
        (lambda m, a: m["cross_pose"]["parts"][1].update(cell=3), "out of range"),
        (lambda m, a: a.update({"cross_pose/worth/yaws": np.ones(99)}), "do not fit"),
        (lambda m, a: m["free_parts"]["crop"].update(nose_drop=1e-300), ">= 1.*nose_drop"),
        (lambda m, a: m["free_parts"]["crop"].update(whole_levels="false"), "`bool`.*whole_levels"),
        (
            lambda m, a: (
                m["free_parts"]["crop"].update(width=512, height=512) or m["free_parts"]["patches"].update(stride=1)
            ),
            "out of range",
        ),
        (lambda m, a: m["bands"][0].update(low=10**400), "out of range"),
        (lambda m, a: a["free_parts/variances"].fill(1e-38), "out of range"),
        (lambda m, a: a.update({"joint_bayes/baselines/lda/own": np.ones((2, 2, 3))}), "damaged"),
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


def test_a_flipped_bit_is_noticed(tmp_path):
    data = bytearray(rewritten(tmp_path / "m.npz", lambda m, a: None).read_bytes())
    data[data.index(b"free_parts/means.npy") + 300] ^= 1
    (tmp_path / "m.npz").write_bytes(data)
    with pytest.raises(InputError, match=r"damaged.*CRC"):
        load_model(tmp_path / "m.npz")
