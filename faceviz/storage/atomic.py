"""Writing that never leaves half a file."""

import contextlib
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path

from faceviz.errors import InputError


@contextlib.contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[Path]:
    """Yield a temporary name beside `path`, which takes its place if the block ends well.

    A `durable` file is on the disk before it does, so that a power cut cannot leave an empty one.
    """
    temporary = path.parent / f".{uuid.uuid4().hex[:12]}.part{path.suffix}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        if durable:
            with temporary.open("r+b") as file:
                os.fsync(file.fileno())
        with contextlib.suppress(OSError):  # A private file stays private.
            shutil.copymode(path, temporary)
        temporary.replace(path)
    except OSError as error:
        raise _unwritable(path, error.strerror or error) from error
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def require_writable(path: Path) -> None:
    """Call this before long work, so that its result is not lost to a mistyped name."""
    try:
        if path.is_dir():
            raise _unwritable(path, "it is a folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise _unwritable(path, error.strerror or error) from error


def _unwritable(path: Path, cause: object) -> InputError:
    return InputError(
        f"{path}: cannot be written ({cause}). Choose a file name in a folder that you can write to and that has room."
    )
