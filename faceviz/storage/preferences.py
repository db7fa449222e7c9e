"""What the window remembers between launches. It is a convenience, so trouble with its file is never an error."""

import contextlib
from pathlib import Path
from typing import Literal, TypeAlias

from faceviz.errors import InputError
from faceviz.storage import locations
from faceviz.storage.json_files import read_json, write_json

FORMAT, VERSION = "faceviz-preferences", 1
# Whether pages open in Details, and whether the user has opened the walk-through.
Preference: TypeAlias = Literal["details", "walked"]


def remembered() -> set[str]:
    """The preferences that are on."""
    try:
        return read_json(_path(), FORMAT, VERSION, lambda content: {key for key in content if content[key] is True})
    except InputError:
        return set()


def remember(preference: Preference, is_on: bool = True) -> None:
    with contextlib.suppress(InputError):
        write_json(_path(), FORMAT, VERSION, dict.fromkeys(sorted(remembered()), True) | {preference: is_on})


def _path() -> Path:
    return locations.home() / "preferences.json"
