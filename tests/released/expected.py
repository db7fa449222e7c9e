"""Holding what faceviz makes of the stored files against the `expected.json` beside them."""

import json
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def expected(version):
    return json.loads((HERE / f"version_{version}" / "expected.json").read_bytes())


def flat(value, place=""):
    if not isinstance(value, dict | list) or not value:
        return {place: json.dumps(value) if isinstance(value, dict | list) else value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {path: leaf for key, inner in items for path, leaf in flat(inner, f"{place}/{key}").items()}


def assert_reads_as(expected, found, within):
    expected, found = flat(expected), flat(found)
    # Processors round differently, and a crop's pixel may then land on the next grey level.
    close = {place: pytest.approx(x, rel=within, abs=within) for place, x in expected.items() if isinstance(x, float)}
    assert {place: found.get(place) for place in expected} == expected | close
