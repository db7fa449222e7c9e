"""JSON files that carry a format name and a version."""

import json
from collections.abc import Callable
from pathlib import Path

from faceviz.engine.schemas import MISSHAPEN, Json, Value, as_json, cause_of, parse_json
from faceviz.errors import InputError
from faceviz.storage.atomic import replacing

MAX_BYTES = 256 * 2**20


def write_json(path: Path, format_name: str, version: int, content: object) -> None:
    text = json.dumps({"format": format_name, "version": version, **as_json(content)}, indent=1, allow_nan=False)
    with replacing(path) as temporary:
        temporary.write_text(text + "\n", encoding="utf-8")


def read_json(path: Path, format_name: str, newest_version: int, parse: Callable[[Json], Value]) -> Value:
    """Read a file of this format, through `parse`. If that raises one of `MISSHAPEN`, the file is called damaged."""
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise InputError(f"{path}: is over {MAX_BYTES >> 20} MB, the limit for its kind. Use a file from faceviz.")
        with path.open("rb") as file:
            content = parse_json(file.read(size))
        check_format(path, content, format_name, newest_version)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error}). Check the path.") from error
    except MISSHAPEN as error:
        raise damaged(path, format_name, error) from error
    try:
        return parse(content)
    except MISSHAPEN as error:
        raise damaged(path, format_name, error) from error


def check_format(path: Path, content: object, format_name: str, newest_version: int) -> None:
    if not isinstance(content, dict) or content.get("format") != format_name:
        raise ValueError(f"its format is not {format_name}")
    version = content["version"]
    if type(version) is not int or version < 1:
        raise ValueError("its version is not a whole number from 1")
    if version > newest_version:
        raise InputError(
            f"{path}: has format version {version}, and this faceviz reads up to {newest_version}. Upgrade faceviz."
        )


def damaged(path: Path, format_name: str, error: Exception) -> InputError:
    kind = format_name.replace("-", " ")
    return InputError(f"{path}: is damaged or not a {kind} ({cause_of(error)}). Use an intact copy.")
