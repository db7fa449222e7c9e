"""Whether pages open in Details. It is a convenience, so trouble with its file is never an error."""

import contextlib
from pathlib import Path

from faceviz.engine.schemas import checked
from faceviz.errors import InputError
from faceviz.storage import locations
from faceviz.storage.json_files import read_json, write_json

FORMAT, VERSION = "faceviz-preferences", 1


def prefers_details() -> bool:
    try:
        return read_json(_path(), FORMAT, VERSION, lambda content: checked(content["details"], bool))
    except InputError:
        return False


def remember_details(shown: bool) -> None:
    with contextlib.suppress(InputError):
        write_json(_path(), FORMAT, VERSION, {"details": shown})


def _path() -> Path:
    return locations.home() / "preferences.json"
