"""A patch rule that is added to the table appears everywhere, with no other edit."""

import json
from unittest import mock

import pytest

from faceviz.engine.methods import registry
from faceviz.engine.methods.free_parts.method import Published
from faceviz.engine.methods.free_parts.rules import RULES, Rule


@pytest.fixture(autouse=True)
def _registry_as_it_was():
    with (
        mock.patch.dict(registry.METHODS),
        mock.patch.dict(registry.LABELS),
        mock.patch.dict(registry.METHOD_NAMES),
        mock.patch.dict(RULES),
    ):
        yield


def test_a_new_rule_is_one_entry(user, heads, faceviz_command, tmp_path):
    RULES["wigm"] = Rule("wigm", "weighted geometric mean", RULES["gm"].log_odds, True, weighted_by_delta=True)
    registry.register(Published())
    printed = faceviz_command("compare", heads.front, heads.turned, "--json", "--figure", tmp_path / "why.svg")
    score = json.loads(printed.out)["scores"]["wigm"]["score"]
    assert "WIGM" in (tmp_path / "why.svg").read_text("utf-8")
    user.open(heads.front, heads.turned)
    user.show_details(all_methods=True)
    assert user.page.scores.rows["wigm"].methods[0].score == pytest.approx(score)
