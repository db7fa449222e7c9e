"""Teachers may set any control to any value, and their files name what is pinned in released_demos.json."""

import json
import math
from pathlib import Path

import pytest

from faceviz.learn.demo import Setting
from faceviz.learn.registry import all_demos

RELEASED = json.loads(Path(__file__).with_name("released_demos.json").read_text("utf-8"))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", all_demos())
def test_a_demo_gives_its_numbers_at_the_ends_of_its_controls(name):
    demo = all_demos()[name]
    assert not demo.defaults.keys() & {number.name for number in demo.numbers}
    assert all(control.default in control.values for control in demo.controls)
    for end in (0, -1):
        outcome = demo.run(Setting(), **{control.name: control.values[end] for control in demo.controls})
        assert outcome.numbers.keys() == {number.name for number in demo.numbers}
        assert all(math.isfinite(outcome.numbers[number.name]) for number in demo.numbers if number.digits is not None)


def test_released_names_and_stops_are_still_there():
    for name, released in RELEASED.items():
        demo = all_demos()[name]
        assert {*released["numbers"]} <= {number.name for number in demo.numbers}, name
        assert {control: demo.control(control).reach for control in released["controls"]} == released["controls"], name
    assert RELEASED.keys() == all_demos().keys(), "Pin a new demo too."
