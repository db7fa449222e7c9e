"""Bytes to text, as editors and spreadsheets save it. Every line of the result ends in a line feed."""

import contextlib
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from faceviz.errors import InputError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

MAX_BYTES = 2**30

# What spreadsheets save. Among all that it knows, the guesser is wrong more often than right on a short table.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1250", "cp1251", "cp932", "gb18030", "mac_roman"]
_NOT_ASCII = re.compile(r"^(?!\s*#).*?(\w{0,20}[^\0-\x7f][^\0-/:-@]{0,20})", re.MULTILINE)
_BLOCK_CHARACTERS = 2**20
LONGEST_LINE = 2**27


class Text(NamedTuple):
    """A decoded file. Each call of `blocks` yields whole lines from the top. `doubts` are about the encoding."""

    blocks: Callable[[], Iterator[str]]
    doubts: tuple[str, ...] = ()


def read_text(path: Path, save_as: str = "CSV") -> str:
    return "".join(decoded(path, read_bytes(path), save_as).blocks())


def read_bytes(path: Path) -> bytes:
    with _reading(path):
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: is over {MAX_BYTES >> 20} MB. Keep fewer rows, or save embeddings as .npy.")
        return path.read_bytes()


def read_start(path: Path) -> bytes:
    """Read the first lines of a file that may be too long for the memory."""
    with _reading(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: is not a file. Name the file itself.")
        with path.open("rb") as file:
            start = file.read(2**20) + file.readline(2**20)
            return start + file.read(file.peek(1).startswith(b"\0"))  # The other half of UTF-16's line feed.


def decoded(path: Path, data: bytes, save_as: str = "CSV", is_whole: bool = True) -> Text:
    """Guess the encoding from `data`, the file's content or its start. A later byte that does not fit is escaped."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, threshold=float("inf"), cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    match = min(matches, key=_unlikeliness, default=None)
    encoding, doubts = match.encoding if match else "utf_8", []
    if not encoding.startswith("utf") and (word := _NOT_ASCII.search(str(match))):
        doubts.append(f"is not Unicode, and is read as {encoding}. If {word[1]!r} is wrong, save it as {save_as} UTF-8")

    def blocks() -> Iterator[str]:
        with _reading(path), io.BytesIO(data) if is_whole else path.open("rb") as raw:
            file = io.TextIOWrapper(raw, encoding.replace("utf_8", "utf_8_sig"), "backslashreplace")
            while block := file.read(_BLOCK_CHARACTERS):
                if "\0" in block:
                    raise InputError(f"{path}: is not a text file, or is damaged. Save it as {save_as} UTF-8.")
                if len(rest := file.readline(LONGEST_LINE)) == LONGEST_LINE:
                    raise InputError(f"{path}: has a line of over {LONGEST_LINE >> 20} MB. Break it into lines.")
                yield block + rest

    return Text(blocks, tuple(doubts))


def _unlikeliness(match: "CharsetMatch") -> tuple[bool, float]:
    """Rank an encoding, lowest first. Valid Unicode always wins, and the common cp1252 has a head start on the rest."""
    lead = 0.5 if "cp1252" in match.could_be_from_charset else 0.3 * (match.encoding not in ("cp1250", "mac_roman"))
    return not match.encoding.startswith("utf"), match.chaos - lead


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error}). Check the path.") from error
