"""The steps from GM to AM to WIAM, patch by patch."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from faceviz.engine.methods.free_parts.gm_to_wiam import Steps
from faceviz.engine.methods.free_parts.posterior_and_delta import PatchEvidence
from faceviz.engine.methods.free_parts.rules import RULES


def logs(low, high):
    return arrays(float, (3, 12), elements=st.floats(low, high), fill=st.nothing())


masks = st.one_of(st.just(np.ones(12, bool)), arrays(bool, 12).filter(np.any))


@given(st.one_of(logs(-20, 5), logs(-2000, 0), logs(-1e6, 1e3)), masks)
def test_the_shares_sum_to_the_rules_differences(logs, used):
    evidence = PatchEvidence(*logs)
    steps, scores = Steps.of(evidence, used), [RULES[key].score(evidence, used) for key in ("gm", "am", "wiam")]
    rounding = 1e-9 + 1e-13 * np.abs(logs).max()
    assert [steps.gm_to_am.sum(), steps.am_to_wiam.sum()] == pytest.approx(np.diff(scores), rel=1e-9, abs=rounding)
    assert steps.scores == pytest.approx(scores, rel=1e-9, abs=100 * rounding)
    assert (steps.gm_to_am >= 0).all()
    assert not steps.gm_to_am[~used].any() and not steps.am_to_wiam[~used].any()


@given(logs(-8, 2), masks)
def test_each_share_is_the_formula(logs, used):
    client, gallery_world, probe_world = np.exp(logs[:, used])
    p, delta = client / (client + gallery_world), np.minimum(1, gallery_world / probe_world)
    mean, weighted, n = p.mean(), np.average(p, weights=delta), len(p)
    slope = 1 / mean if abs(weighted / mean - 1) < 1e-7 else (np.log(weighted) - np.log(mean)) / (weighted - mean)
    steps = Steps.of(PatchEvidence(*logs), used)
    assert steps.gm_to_am[used] == pytest.approx((p / mean - 1 - np.log(p / mean)) / n, abs=1e-7)
    assert steps.am_to_wiam[used] == pytest.approx((delta / delta.sum() - 1 / n) * (p - mean) * slope, abs=1e-7)


@given(logs(-1e6, 1e3), masks)
def test_at_equal_poses_delta_changes_exactly_nothing(logs, used):
    assert not Steps.of(PatchEvidence(logs[0], logs[1], logs[1]), used).am_to_wiam.any()


def test_shares_that_cancel_still_show():
    """WIAM equals AM here, so the formula's last factor is 0/0."""
    p, delta = np.array([0.25, 0.75, 0.25, 0.75]), np.array([1, 1, 0.5, 0.5])
    steps = Steps.of(PatchEvidence(np.log(p / (1 - p)), np.zeros(4), -np.log(delta)), np.ones(4, bool))
    assert steps.am_to_wiam == pytest.approx(np.array([-1, 1, 1, -1]) / 24)
