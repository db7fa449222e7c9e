"""Other people's scripts call these names. Add to `interface.json`, and never rename or remove anything in it."""

from pathlib import Path

import pytest

import faceviz
from faceviz.storage import locations
from faceviz.storage.finders import chosen_detector
from tests.released import interface


def lost(part, now):
    pinned = interface.PINNED[part].items()
    return [f"{group}: {name}" for group, names in pinned for name in ["", *names] if _lacks(now, group, name)]


def _lacks(now, group, name):
    return group not in now or (name and name not in now[group])


def test_python_names_signatures_and_attributes():
    assert lost("python", interface.python()) == []
    assert all(hasattr(faceviz, name) for name in interface.PINNED["python"]["faceviz"])
    assert issubclass(faceviz.NoFaceError, faceviz.InputError)
    assert issubclass(faceviz.InputError, ValueError)


def test_commands_and_flags():
    assert lost("commands", interface.commands()) == []


def test_json_keys_columns_and_report_files(faceviz_command, tmp_path):
    assert lost("outputs", interface.outputs(faceviz_command, tmp_path)) == []


@pytest.mark.parametrize("detector", ["builtin", "mine.onnx"])
def test_settings(monkeypatch, tmp_path, detector):
    monkeypatch.setenv("FACEVIZ_HOME", str(tmp_path))
    monkeypatch.setenv("FACEVIZ_DETECTOR", detector)
    assert (locations.london_path(), locations.cache_folder()) == (tmp_path / "data" / "london", tmp_path / "cache")
    assert chosen_detector() == (None if detector == "builtin" else Path(detector).absolute())
