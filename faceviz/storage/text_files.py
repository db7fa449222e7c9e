"""Text as editors and spreadsheets save it."""

import contextlib
from pathlib import Path

from faceviz.errors import InputError

MAX_BYTES = 2**30


def read_text(path: Path, save_as: str = "CSV") -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: is over {MAX_BYTES >> 20} MB. Keep fewer rows, or save embeddings as .npy.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    if not data.startswith(b"PK\x03\x04"):
        # The detector can prefer cp1252 for valid UTF-8, such as a table of numbers with real minus signs.
        if b"\0" not in data:
            with contextlib.suppress(UnicodeDecodeError):
                return data.decode("utf-8-sig")
        import charset_normalizer

        match = charset_normalizer.from_bytes(data, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
        if match is not None:
            return str(match)
    raise InputError(f"{path}: is not a text file. Save it as {save_as} UTF-8.")
