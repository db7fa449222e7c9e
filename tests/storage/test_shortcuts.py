import configparser
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from faceviz.errors import InputError
from faceviz.storage import shortcuts

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="would change the real Start menu")


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    return tmp_path / "user"


def _entry(launcher):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(shortcuts.add_shortcut(Path(launcher), "linux"), encoding="utf-8")
    return parser["Desktop Entry"]


@pytest.mark.parametrize(
    ("launcher", "command"),
    [
        ("/opt/my apps/é/run", '"/opt/my apps/é/run" %F'),
        ('/a$b`c"d\\e\nf/run', r'"/a\\$b\\`c\\"d\\\\e\nf/run" %F'),
        ("/100%/run", r'"/bin/sh" "-c" "exec \\"\\$0\\" \\"\\$@\\"" "/100%%/run" %F'),
        ("/a=b/run", r'"/bin/sh" "-c" "exec \\"\\$0\\" \\"\\$@\\"" "/a=b/run" %F'),
    ],
)
def test_a_desktop_entry_is_quoted_as_the_specification_says(launcher, command):
    entry = _entry(launcher)
    assert entry["Exec"] == command
    with Image.open(entry["Icon"]) as icon:
        assert icon.size == (256, 256)
    if shutil.which("desktop-file-validate"):
        subprocess.run(["desktop-file-validate", shortcuts.shortcut_path("linux")], check=True)


def test_xdg_data_home_counts_only_if_it_is_absolute(user_home, tmp_path, monkeypatch):
    usual = user_home / ".local" / "share"
    for value, folder in (("", usual), ("relative", usual), (str(tmp_path), tmp_path)):
        monkeypatch.setenv("XDG_DATA_HOME", value)
        assert shortcuts.shortcut_path("linux") == folder / "applications" / "faceviz.desktop"


def test_a_path_that_is_not_utf8_is_refused():
    with pytest.raises(InputError, match="UTF-8"):
        shortcuts.add_shortcut(Path(os.fsdecode(b"/caf\xe9/run")), "linux")
    assert not shortcuts.shortcut_path("linux").exists()


def test_a_bundle_runs_the_launcher_with_its_arguments(user_home, tmp_path):
    launcher = tmp_path / "it's $here"
    launcher.write_text('#!/bin/sh\nprintf "%s|" "$@"\n')
    launcher.chmod(0o755)
    shortcuts.add_shortcut(Path("/an/older/launcher"), "darwin")
    bundle = shortcuts.add_shortcut(launcher, "darwin")
    assert bundle == user_home / "Applications" / "faceviz.app"
    information = plistlib.loads((bundle / "Contents" / "Info.plist").read_bytes())
    program = bundle / "Contents" / "MacOS" / information["CFBundleExecutable"]
    assert subprocess.check_output([program, "a b", "c"]) == b"a b|c|"
    with Image.open(bundle / "Contents" / "Resources" / information["CFBundleIconFile"]) as icon:
        assert icon.format == "ICNS"
    assert shortcuts.remove_shortcut("darwin") == bundle
    assert not list(bundle.parent.iterdir())


def test_another_bundle_of_that_name_is_left_alone():
    theirs = shortcuts.shortcut_path("darwin") / "Contents" / "Info.plist"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("theirs")
    for change in (lambda: shortcuts.add_shortcut(Path("/run"), "darwin"), lambda: shortcuts.remove_shortcut("darwin")):
        with pytest.raises(InputError, match="left alone"):
            change()
    assert theirs.read_text() == "theirs"


def test_the_command_adds_the_installed_launcher_and_removes_it(faceviz_command, tmp_path, monkeypatch):
    record = tmp_path / "lib" / "faceviz-1.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Name: faceviz\n")
    (record / "RECORD").write_text("../faceviz-window,,\n")
    (tmp_path / "faceviz-window").touch()
    monkeypatch.syspath_prepend(record.parent)
    path = shortcuts.shortcut_path()

    assert shortcuts.installed_launcher() == tmp_path / "faceviz-window"
    assert faceviz_command("shortcut").out == f"Added {path}\n"
    assert path.exists()
    assert faceviz_command("shortcut", "--remove").out == f"Removed {path}\n"
    assert not path.exists()
    again = faceviz_command("shortcut", "--remove")
    assert (again.status, again.out) == (0, "There is no shortcut to remove.\n")


def test_the_command_says_when_faceviz_is_not_installed(faceviz_command, monkeypatch):
    monkeypatch.setattr("importlib.metadata.distributions", lambda name: [])
    result = faceviz_command("shortcut")
    assert result.status == 2
    assert "pip install" in result.err
