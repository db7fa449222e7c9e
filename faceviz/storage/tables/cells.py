"""Names, numbers, labels, yaws and series as people and spreadsheets write them."""

import contextlib
import datetime
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceviz.errors import InputError

SUMMARY_WORDS = ("total", "grand total", "sum", "mean", "average")

_FAILURES = {"", "na", "n/a", "#n/a", "none", "null", "#div/0!", "#value!", "#num!", "#ref!", "#name?"}
_GENUINE = "1 true t yes y genuine target tgt client same match mated positive pos wahr vrai verdadero"
_IMPOSTOR = (
    "0 -1 false f no n impostor imposter imp nontarget different diff mismatch nonmatch nomatch nonmated negative neg "
    "falsch faux falso"
)
_LABELS = dict.fromkeys(_GENUINE.split(), True) | dict.fromkeys(_IMPOSTOR.split(), False)
_MISSING = {"", "na", "n/a", "#n/a", "nan", "none", "null", "-", "?"}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d.*")
_DATE = re.compile(
    r"\d{1,4}([./-])\d\d?\1\d{1,4}\b.*|(?=.*\d).*(?<![a-z])(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec).*"
)
_NUMBERED = re.compile(r"(\D*)(\d{1,18})(?:[.,]0)?")


def plain_name(column: str) -> str:
    """Normalise a column's name: `Left eye X` becomes `left_eye_x`, and `yaw (degrees)` becomes `yaw`."""
    return re.sub(r"[\s_-]+", "_", re.sub(r"\s*[(\[](°|deg|degrees|px|pixels)[)\]]$", "", column.lower()))


def tidy_name(name: str) -> str:
    """Spell a name one way, whatever its blanks and invisible marks, and however its accents are stored."""
    return " ".join(unicodedata.normalize("NFC", re.sub("[\u200b\u200e\u200f\u2060\ufeff]", "", name)).split())


def near_namesakes(people: Iterable[str]) -> list[str]:
    """Return a warning if two people's names differ as little as by letter case."""
    seen: dict[str, str] = {}
    for name in people:
        other = seen.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)
        if other != name:
            return [
                f"{other!r} and {name!r} are read as two people, but differ only in letter case or the like. "
                "If they are one, spell them alike."
            ]
    return []


def parse_score(cell: str) -> float:
    """Read a score, or NaN for a failure to acquire. Unlike in `to_number`, a comma is always a decimal mark."""
    if cell.lower() in _FAILURES:
        return math.nan
    try:
        return float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-").replace("_", " "))
    except ValueError:
        raise ValueError(f"has {cell[:40]!r} where a score is expected") from None


def is_score(cell: str) -> bool:
    try:
        parse_score(cell)
    except ValueError:
        return False
    return True


def is_value(cell: str) -> bool:
    return bool(cell) and (is_score(cell) or is_label(cell))


def is_fraction(cell: str) -> bool:
    return is_score(cell) and parse_score(cell) % 1 > 0


def most(holds: Callable[[str], object], cells: Sequence[str], share: float = 0.5) -> bool:
    return bool(cells) and sum(map(bool, map(holds, cells))) >= share * len(cells)


def grouped_thousand(numbers: NDArray[Any], texts: Callable[[], Iterable[str]]) -> str:
    """Find a number such as `1,230` among whole ones such as `814`, whose mark may be for thousands or decimals.

    Returns its text, or "". The `numbers` were read with decimal marks; `texts` are searched only if that seems wrong.
    """
    numbers = numbers[np.isfinite(numbers)]
    marked, whole = np.abs(numbers[numbers % 1 > 0]), numbers[(numbers % 1 == 0) & (np.abs(numbers) < 1000)]
    if not len(marked) or marked.min() < 1 or not np.allclose(marked, marked.round(3), 0, 1e-9):
        return ""
    whole = whole if (numbers[numbers % 1 > 0] > 0).all() else np.abs(whole)
    if whole.max(initial=0) <= marked.min():  # Either reading gives the same order.
        return ""
    # Decimals would drop a last zero, as in 1.23, or else keep them all, as in 814.000.
    shortest = min(marked[:1000].tolist(), key=lambda number: len(f"{number:g}".partition(".")[2]))
    grouped, padded = (
        next((found[0] for text in texts() if (found := re.search(rf"(?<![\d.]){pattern}", text))), "")
        for pattern in (f"{shortest:.3f}".replace(".", "[.,]") + r"(?!\d)", rf"{whole.max():.0f}[.,]00+(?!\d)")
    )
    return "" if padded else grouped


def refuse_grouped_thousands(path: Path, numbers: NDArray[Any], texts: Callable[[], Iterable[str]]) -> None:
    if number := grouped_thousand(numbers, texts):
        raise InputError(
            f"{path}: {number} is ambiguous among whole numbers: its mark may be a thousands separator or a decimal "
            "mark. Save the numbers without thousands separators, or all with as many decimals."
        )


def parse_label(cell: str) -> bool:
    """Tell whether a trial is genuine."""
    if not is_label(cell):
        raise ValueError(f"has the label {cell[:40]!r}, not 1 for genuine, or 0 or -1 for impostor")
    return _LABELS[_label_word(cell)]


def is_label(cell: str) -> bool:
    return _label_word(cell) in _LABELS


def _label_word(cell: str) -> str:
    return re.sub(r"^\+|[.,]0*(e[+-]?0+)?$|(?<=[a-z])[ _-]", "", cell.strip().lower().replace("−", "-"))


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def to_number(cell: str) -> float:
    """Read a number: NaN if missing, ValueError if text. Of a point and a comma, the later is the decimal mark."""
    if is_missing(cell):
        return math.nan
    if "_" in cell:  # Python would read the name 001_03 as 103.
        raise ValueError(cell)
    cell = unicodedata.normalize("NFKC", cell)
    grouping = "." if cell.rfind(",") > cell.rfind(".") else ","
    return float(cell.lstrip("'").replace("−", "-").replace(grouping, "").replace(",", "."))


def to_yaw(cell: str) -> float | None:
    """Read a yaw in degrees, or None if it is missing. A ValueError says what is wrong."""
    try:
        yaw = to_number(cell.removesuffix("°"))
    except ValueError:
        yaw = math.inf
    if abs(yaw) > 180:
        raise ValueError(f"the yaw {cell} is not a number of degrees from -180 to 180")
    return None if math.isnan(yaw) else yaw + 0.0


def number_series(people: Sequence[str], sittings: Sequence[str]) -> list[int]:
    """Number each person's sittings from 0: numbers and dates in order, and other names as they first appear.

    A ValueError says that the order depends on whether days or months come first.
    """
    names = list(dict.fromkeys(sitting for sitting in sittings if not is_missing(sitting)))
    first, *others = (_ranks(people, sittings, places) for places in _orders(names))
    if others and others != [first]:
        example = next(sitting for sitting, a, b in zip(sittings, first, others[0], strict=True) if a != b)
        raise ValueError(
            f"dates such as {example} are ambiguous: the sessions' order depends on whether the day or the month "
            "comes first. Write them as 2024-12-31"
        )
    return first


def _orders(names: list[str]) -> list[dict[str, Any]]:
    """Return each possible reading of the names as values that can be sorted."""
    numbered = {name: match for name in names if (match := _NUMBERED.fullmatch(name))}
    if len(numbered) == len(names) and len({match[1].lower() for match in numbered.values()}) == 1:
        return [{name: int(match[2]) for name, match in numbered.items()}]
    if all(_ISO_DATE.fullmatch(name) for name in names):
        return [{name: name for name in names}]
    readings = []
    if all(_DATE.fullmatch(name.lower()) for name in names):
        for day_first in (True, False):
            with contextlib.suppress(ValueError, OverflowError):
                readings.append({name: _date(name, day_first) for name in names})
        if not readings and not any(re.search("[a-z]{3}", name.lower()) for name in names):
            raise ValueError(f"the dates {some(names)} fit no one order of day and month. Write them as 2024-12-31")
    return readings or [{name: place for place, name in enumerate(names)}]


def _date(text: str, day_first: bool) -> datetime.datetime:
    from dateutil.parser import parse

    start = re.match(r"(\d\d?)([./-])(\d\d?)\2", text)
    date = parse(text, default=datetime.datetime(2000, 1, 1), dayfirst=bool(start) and day_first, ignoretz=True)
    # The parser would swap a day and a month that do not fit. Nobody writes the month first with points.
    if start and (date.month != int(start[3 if day_first else 1]) or (start[2] == "." and not day_first)):
        raise ValueError(text)
    return date


def _ranks(people: Sequence[str], sittings: Sequence[str], places: dict[str, Any]) -> list[int]:
    earliest = min(places.values(), default=0)
    visits = [(person, places.get(sitting, earliest)) for person, sitting in zip(people, sittings, strict=True)]
    attended = defaultdict(set)
    for person, place in visits:
        attended[person].add(place)
    ranks = {person: {place: rank for rank, place in enumerate(sorted(own))} for person, own in attended.items()}
    return [ranks[person][place] for person, place in visits]


def some(items: Sequence[object], most: int = 5) -> str:
    """Return the start of a list, for a message."""
    shown = ", ".join(str(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
