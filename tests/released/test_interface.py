"""Other people's scripts call these names. Add to `interface.json`, and never rename or remove anything in it."""

import pytest

import faceviz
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


@pytest.mark.parametrize(("command", "spellings"), interface.PINNED["commands"].items())
def test_commands_and_flags(faceviz_command, monkeypatch, command, spellings):
    monkeypatch.setenv("COLUMNS", "400")
    done = faceviz_command(*command.split()[1:], "--help")
    assert done.status == 0
    assert [spelling for spelling in spellings if not interface.has_spelling(done.out, spelling)] == []
    assert not interface.has_spelling(done.out, "--see")


def test_json_keys_columns_and_report_files(faceviz_command, tmp_path):
    assert lost("outputs", interface.outputs(faceviz_command, tmp_path)) == []


def test_variables(faceviz_command, monkeypatch, tmp_path):
    monkeypatch.setenv("FACEVIZ_HOME", str(tmp_path))
    assert str(tmp_path / "cache") in faceviz_command("cache").out
    photo = interface.RELEASED / "photos" / "0-front.png"
    for detector, is_refused in (("builtin", False), ("mine.onnx", True)):
        monkeypatch.setenv("FACEVIZ_DETECTOR", detector)
        assert ("mine.onnx" in faceviz_command("detect", photo).err) == is_refused
