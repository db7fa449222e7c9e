import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from faceviz.engine.faces.crops import CropRecipe
from faceviz.engine.methods.free_parts.patches import patch_features
from faceviz.engine.methods.free_parts.posterior_and_delta import PatchEvidence
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.storage.models.files import load_model

every_rule = pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
mild = arrays(float, (4, 12), elements=st.floats(-60, 10))
extreme = arrays(float, (4, 12), elements=st.floats(-1e6, 1e3))


def literal(c_i, w_i, w_j, c_j):
    """The equations, on densities and not their logs."""
    posterior = c_i / (c_i + w_i)
    delta = np.minimum(1, w_i / w_j)
    union_client, union_world = (c_i + w_j) / 2, (w_i + w_j) / 2
    return {
        "gm": np.log(posterior).mean(),
        "am": np.log(posterior.mean()),
        "wiam": np.log((delta * posterior).sum() / delta.sum()),
        "wugm": np.log(union_client / (union_client + union_world)).mean(),
        "igm": np.log(np.minimum(c_i, c_j) / (np.minimum(c_i, c_j) + np.minimum(w_i, w_j))).mean(),
    }


@every_rule
@given(logs=mild)
def test_rules_are_the_equations(rule, logs):
    assert rule.score(PatchEvidence(*logs)) == pytest.approx(literal(*np.exp(logs))[rule.key], abs=1e-9)


@every_rule
@given(logs=mild)
def test_the_formula_shown_is_the_one_computed(rule, logs):
    densities = dict(
        zip(("client", "world_gallery", "world_probe", "oracle"), np.exp(logs[:, 0]).tolist(), strict=True)
    )
    client, world = (eval(side.format(**densities)) for side in rule.sides)
    assert np.log(client / world) == pytest.approx(rule.log_odds(PatchEvidence(*logs))[0], abs=1e-9)


@given(extreme)
def test_gm_never_exceeds_am(logs):
    gm, am = (RULES[key].score(PatchEvidence(*logs)) for key in ("gm", "am"))
    assert gm <= am + 1e-9 * (1 + abs(am))


@given(extreme)
def test_wiam_is_am_at_equal_poses(logs):
    evidence = PatchEvidence(logs[0], logs[1], logs[1])
    assert RULES["wiam"].score(evidence) == RULES["am"].score(evidence)


@every_rule
@given(logs=extreme, order=st.permutations(range(12)))
def test_patch_order_does_not_matter(rule, logs, order):
    score = rule.score(PatchEvidence(*logs))
    assert np.isfinite(score)
    assert rule.score(PatchEvidence(*logs[:, order])) == pytest.approx(score, rel=1e-9, abs=1e-9)


@every_rule
@given(logs=mild, used=arrays(bool, 12).filter(np.any))
def test_painting_out_is_leaving_out(rule, logs, used):
    evidence, kept = PatchEvidence(*logs), PatchEvidence(*logs[:, used])
    assert rule.score(evidence, used) == pytest.approx(rule.score(kept), abs=1e-9)
    shares = rule.shares(evidence, used)
    assert shares.sum() == pytest.approx(1)
    assert not shares[~used].any()


def test_shares_are_each_patchs_part_of_the_sum():
    evidence = PatchEvidence(*np.log([[1.0, 3.0], [1.0, 1.0], [1.0, 3.0]]))  # P = 1/2, 3/4 and δ = 1, 1/3.
    np.testing.assert_allclose(RULES["am"].shares(evidence), [0.4, 0.6])
    np.testing.assert_allclose(RULES["wiam"].shares(evidence), [2 / 3, 1 / 3])
    np.testing.assert_allclose(RULES["gm"].shares(evidence), np.log([0.5, 0.75]) / np.log(0.375))


@every_rule
def test_many_trials_at_once_match_one_at_a_time(rule):
    logs = np.random.default_rng(0).normal(-30, 5, (4, 3, 12))
    one_by_one = [rule.score(PatchEvidence(*logs[:, trial])) for trial in range(3)]
    np.testing.assert_allclose(rule.score(PatchEvidence(*logs)), one_by_one)


SHAPE = CropRecipe().height, CropRecipe().width
crops = st.one_of(
    st.sampled_from([0.0, 128.0, 255.0]).map(lambda level: np.full(SHAPE, level)),
    st.integers(1, 20).map(lambda side: 255.0 * ((np.indices(SHAPE) // side).sum(axis=0) % 2)),
    arrays(float, SHAPE, elements=st.sampled_from([0.0, 1.0, 255.0])),
)


@given(gallery=crops, probe=crops, pose=st.sampled_from([0.0, 40.0, -90.0]))
def test_scores_stay_finite_on_flat_and_extreme_images(gallery, probe, pose):
    worlds = load_model("photos").worlds
    gallery, probe = (patch_features(crop, worlds.recipe.patches) for crop in (gallery, probe))
    evidence = worlds.evidence(worlds.enrol(gallery, 0.0), probe, pose, worlds.enrol(gallery, pose))
    for rule in RULES.values():
        assert np.isfinite(rule.score(evidence))
        assert np.isfinite(rule.shares(evidence)).all()
