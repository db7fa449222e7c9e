"""Mistakes in a lesson file, and the line that each is on."""

import contextlib
import difflib
from collections.abc import Iterable, Iterator

from faceviz.errors import InputError

_MOST_LISTED = 12


class Mistake(Exception):
    """The cause and the remedy, before the file and the line are known."""


def unknown(kind: str, name: str, known: Iterable[str]) -> Mistake:
    known = list(known)
    if close := difflib.get_close_matches(name[:60], known, 1):
        return Mistake(f"there is no {kind} “{name[:60]}”. Did you mean {close[0]}?")
    listed = ", ".join(known[:_MOST_LISTED]) + (", …" if len(known) > _MOST_LISTED else "")
    return Mistake(f"there is no {kind} “{name[:60]}”. " + (f"Use one of: {listed}." if known else "Remove it."))


def located(source: str, line: int, message: object) -> InputError:
    return InputError(f"{source}: line {line}: {message}")


@contextlib.contextmanager
def on_line(source: str, line: int) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        raise located(source, line, mistake) from mistake
