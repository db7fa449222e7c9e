"""Bytes to text, as editors and spreadsheets save it. Every line of the result ends in a line feed."""

import contextlib
import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias

from faceviz.errors import InputError

MAX_BYTES = 2**30

# Each call starts again from the top, and yields whole lines.
Blocks: TypeAlias = Callable[[], Iterator[str]]

# The first that fits is taken. By looks alone, a table of numbers with real minus signs would pass for cp1252.
_ENCODINGS = {"utf_16": "utf_16", "utf_8": "utf_8_sig", "cp1252": "cp1252", "latin_1": "latin_1"}
_BLOCK_CHARACTERS = 2**20
LONGEST_LINE = 2**27


def read_text(path: Path, save_as: str = "CSV") -> str:
    return "".join(text_blocks(path, read_bytes(path), save_as)())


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


def text_blocks(path: Path, data: bytes, save_as: str = "CSV", is_whole: bool = True) -> Blocks:
    """`data` is the file's content, or its start. Further on, a byte that does not fit is kept as its escape."""
    from charset_normalizer import from_bytes

    fitting = from_bytes(data, threshold=float("inf"), cp_isolation=[*_ENCODINGS], preemptive_behaviour=False)
    encoding = min((match.encoding for match in fitting), key=[*_ENCODINGS].index, default="utf_8")

    def blocks() -> Iterator[str]:
        with _reading(path), io.BytesIO(data) if is_whole else path.open("rb") as raw:
            file = io.TextIOWrapper(raw, _ENCODINGS[encoding], "backslashreplace")
            while block := file.read(_BLOCK_CHARACTERS):
                if "\0" in block:
                    raise InputError(f"{path}: is not a text file, or is damaged. Save it as {save_as} UTF-8.")
                if len(rest := file.readline(LONGEST_LINE)) == LONGEST_LINE:
                    raise InputError(f"{path}: has a line of over {LONGEST_LINE >> 20} MB. Break it into lines.")
                yield block + rest

    return blocks


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error}). Check the path.") from error
