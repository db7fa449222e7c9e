"""Numbers, yaws and series as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

_MISSING = {"", "na", "n/a", "#n/a", "nan", "none", "null", "-", "?"}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d.*")
_NUMBERED = re.compile(r"(\D*)(\d{1,18})")


def plain_name(column: str) -> str:
    """`Left eye X` is `left_eye_x`, and `yaw (degrees)` is `yaw`."""
    return re.sub(r"[\s_-]+", "_", re.sub(r"\s*[(\[](°|deg|degrees|px|pixels)[)\]]$", "", column.lower()))


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def to_number(cell: str) -> float:
    """A missing value is NaN, and text raises ValueError. Of a point and a comma, the later is the decimal mark."""
    if is_missing(cell):
        return math.nan
    if "_" in cell:  # Python would read the name 001_03 as 103.
        raise ValueError(cell)
    cell = unicodedata.normalize("NFKC", cell)
    grouping = "." if cell.rfind(",") > cell.rfind(".") else ","
    return float(cell.lstrip("'").replace("−", "-").replace(grouping, "").replace(",", "."))


def to_yaw(cell: str) -> float | None:
    """A ValueError says what is wrong."""
    try:
        yaw = to_number(cell.removesuffix("°"))
    except ValueError:
        yaw = math.inf
    if abs(yaw) > 180:
        raise ValueError(f"the yaw {cell} is not a number of degrees from -180 to 180")
    return None if math.isnan(yaw) else yaw + 0.0


def number_series(people: Sequence[str], sittings: Sequence[str]) -> list[int]:
    """Number each person's sittings from 0: numbers and ISO dates in order, and other names as they first appear."""
    names = list(dict.fromkeys(sitting for sitting in sittings if sitting))
    numbered = {name: match for name in names if (match := _NUMBERED.fullmatch(name))}
    if len(numbered) == len(names) and len({match[1].lower() for match in numbered.values()}) == 1:
        places = {name: int(match[2]) for name, match in numbered.items()}
    else:
        ordered = sorted(names) if all(_ISO_DATE.fullmatch(name) for name in names) else names
        places = {name: place for place, name in enumerate(ordered)}
    places[""] = min(places.values(), default=0)
    attended = defaultdict(set)
    for person, sitting in zip(people, sittings, strict=True):
        attended[person].add(places[sitting])
    ranks = {person: {place: rank for rank, place in enumerate(sorted(own))} for person, own in attended.items()}
    return [ranks[person][places[sitting]] for person, sitting in zip(people, sittings, strict=True)]


def some(items: Sequence[object], most: int = 5) -> str:
    """Return the start of a list, for a message."""
    shown = ", ".join(str(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
