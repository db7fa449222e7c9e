"""Values out of JSON that anybody may have written. Whatever is wrong with one is raised as one of `MISSHAPEN`."""

import json
import math
import re
from typing import Any, TypeAlias, TypeVar

from faceviz.engine.faces.face import POINT_NAMES, Points

MISSHAPEN = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
MOST_PIXELS_ACROSS = 10**6

# In memory, a small value takes some thirty times the room of its text.
_MOST_VALUES = 5 * 10**6
_DEEPEST = 16

Json: TypeAlias = dict[str, Any]
Value = TypeVar("Value")


def parse_json(data: bytes) -> Any:
    """Without NaN and infinity, which could not be written again."""
    if len(data) > _MOST_VALUES and sum(map(data.count, b",[{")) > _MOST_VALUES:
        raise ValueError(f"it holds over {_MOST_VALUES:,} values")
    return json.loads(data, parse_float=_finite, parse_constant=_finite)


def cause_of(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    return f"{error!s:.60} is missing" if isinstance(error, KeyError) else f"{error!s:.200}"


def typed(value: Any, kind: type[Value]) -> Value:
    if type(value) is not kind:
        raise TypeError(f"{value!r:.40} is not of type {kind.__name__}")
    return value


def typed_like(entry: Any, example: Json) -> Json:
    """An object whose values have the types of the example's. A whole number may stand for a float."""
    for name, value in typed(entry, dict).items():
        if name not in example:
            raise ValueError(f"{name!r:.40} is not known")
        kind = type(example[name])
        if not (kind is float and type(value) is int):
            typed(value, list if kind is tuple else kind)
    return entry


def shallow(value: Value, depth: int = _DEEPEST) -> Value:
    """For a value that is kept as it is, and must be safe to copy and to write again."""
    if isinstance(value, dict | list):
        if not depth:
            raise RecursionError
        for inner in value.values() if isinstance(value, dict) else value:
            shallow(inner, depth - 1)
    return value


def read_number(value: Any, least: float, most: float, what: str) -> float:
    if not least <= (value if type(value) is int else typed(value, float)) <= most:
        raise ValueError(f"{what} is out of range")
    return float(value)


def read_yaw(value: Any) -> float:
    return read_number(value, -180, 180, "a yaw")


def read_points(value: Any) -> Points:
    def coordinate(number: Any) -> float:
        return read_number(number, -MOST_PIXELS_ACROSS, MOST_PIXELS_ACROSS, "a point")

    if len(typed(value, list)) != len(POINT_NAMES):
        raise ValueError(f"a face has {len(value)} points, not {len(POINT_NAMES)}")
    return tuple((coordinate(x), coordinate(y)) for x, y in value)


def read_digest(value: Any) -> str:
    """It may become a file's name."""
    if not re.fullmatch(r"[0-9a-zA-Z]{1,128}", typed(value, str)):
        raise ValueError("a digest is not valid")
    return value


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"the number {text:.20} is out of range")
    return number
