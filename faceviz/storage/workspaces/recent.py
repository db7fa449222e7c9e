"""The workspaces that were used last. The list is a convenience, so trouble with it is never an error."""

import contextlib
from pathlib import Path

from faceviz.engine.schemas import checked
from faceviz.errors import InputError
from faceviz.storage import locations
from faceviz.storage.json_files import read_json, write_json

FORMAT, VERSION = "faceviz-recent", 1
MOST = 10


def recent_workspaces() -> list[Path]:
    """The paths of the recent workspaces, newest first."""
    try:
        names = read_json(_path(), FORMAT, VERSION, lambda content: checked(content["paths"], list[str]))
    except InputError:
        return []
    return [Path(name) for name in names[:MOST]]


def remember_workspace(path: Path) -> None:
    _write(list(dict.fromkeys([path.absolute(), *recent_workspaces()]))[:MOST])


def forget_workspaces() -> None:
    _write([])


def _write(paths: list[Path]) -> None:
    with contextlib.suppress(InputError):
        write_json(_path(), FORMAT, VERSION, {"paths": [str(path) for path in paths]})


def _path() -> Path:
    return locations.home() / "recent.json"
