"""Stored JSON is checked against typed classes. Whatever is wrong with it is raised as one of `MISSHAPEN`.

msgspec converts the values, but `json` reads and writes the text: msgspec's own refuses the lone surrogates by which
Python holds a file name that is not valid UTF-8.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Annotated, Any, TypeAlias, TypeVar

import msgspec
from msgspec import Meta

MISSHAPEN = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
MOST_PIXELS_ACROSS = 10**6
# The metadata of a dataclass field whose key a file may lack.
OPTIONAL = {"optional": True}

# In memory, a small value takes some thirty times the room of its text.
MOST_VALUES = 5 * 10**6
_DEEPEST = 17

Json: TypeAlias = dict[str, Any]
# A digest may become a file's name.
Digest: TypeAlias = Annotated[str, Meta(pattern=r"^[0-9a-zA-Z]{1,128}\Z")]
Value = TypeVar("Value")


def parse_json(data: bytes) -> Any:
    """Parse JSON, refusing too many values, and NaN and infinity, which could not be written again."""
    if len(data) > MOST_VALUES and sum(map(data.count, b",[{")) > MOST_VALUES:
        raise ValueError(f"it holds over {MOST_VALUES:,} values")
    return json.loads(data, parse_float=_finite, parse_constant=_finite)


def cause_of(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    return f"{error!s:.60} is missing" if isinstance(error, KeyError) else f"{error!s:.200}"


def checked(entry: Any, kind: type[Value]) -> Value:
    """Convert parsed JSON to `kind`. Every key that is not `OPTIONAL` must be there; unknown keys are ignored."""
    value = msgspec.convert(entry, kind)
    _check_whole(value, entry, _DEEPEST)
    return value


def checked_settings(entry: Json, kind: type[Value]) -> Value:
    """Convert JSON to settings. Keys with defaults may be missing. An unknown key could matter, so it is refused."""
    value = msgspec.convert(entry, kind)
    if unknown := entry.keys() - kind.__dataclass_fields__:  # type: ignore[attr-defined]
        raise ValueError(f"{min(unknown)!r:.40} is not known")
    return value


def as_json(value: Any) -> Any:
    """Dataclasses and mappings become dictionaries, bytes become base 64, and NumPy's numbers become Python's."""
    return msgspec.to_builtins(value, enc_hook=lambda odd: dict(odd) if isinstance(odd, Mapping) else odd.tolist())


def _check_whole(value: Any, entry: Any, depth: int) -> None:
    """Refuse a missing key that a default would hide, and too deep a nesting. msgspec checks neither."""
    if not isinstance(entry, dict | list):
        return
    if not depth:
        raise RecursionError
    if is_dataclass(value):
        names = [field.name for field in fields(value) if field.name in entry or field.metadata != OPTIONAL]
        value = {name: getattr(value, name) for name in names}
    if isinstance(value, dict):
        for key, inner in value.items():
            _check_whole(inner, entry[key], depth - 1)
    elif isinstance(value, list | tuple):
        for inner, stored in zip(value, entry, strict=True):
            _check_whole(inner, stored, depth - 1)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"the number {text:.20} is out of range")
    return number
