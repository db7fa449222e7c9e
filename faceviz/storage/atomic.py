"""Writing that never leaves half a file."""

import contextlib
import contextvars
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path

from faceviz.errors import InputError

_pending: contextvars.ContextVar[dict[Path, Path] | None] = contextvars.ContextVar("pending", default=None)


@contextlib.contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[Path]:
    """Yield a temporary name beside `path`, which takes its place if the block ends well.

    A `durable` file is on the disk before it does, so that a power cut cannot leave an empty one.
    """
    temporary, pending = path.parent / f".{uuid.uuid4().hex[:12]}.part{path.suffix}", _pending.get()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        if durable:
            with temporary.open("r+b") as file:
                os.fsync(file.fileno())
        with contextlib.suppress(OSError):  # A private file stays private.
            shutil.copymode(path, temporary)
        if pending is not None and durable and not path.is_dir():
            pending[path] = temporary
        else:
            temporary.replace(path)
    except OSError as error:
        raise _unwritable(path, error.strerror or error) from error
    finally:
        if (pending or {}).get(path) != temporary:
            _remove(temporary)


@contextlib.contextmanager
def replacing_together() -> Iterator[dict[Path, Path]]:
    """Durable files that are written in the block take their places at its end, so that none does unless all are whole.

    Until then, the dictionary has each one's temporary name by its own.
    """
    pending: dict[Path, Path] = {}
    token = _pending.set(pending)
    try:
        yield pending
        for path, temporary in pending.items():
            try:
                temporary.replace(path)
            except OSError as error:
                raise _unwritable(path, error.strerror or error) from error
    finally:
        _pending.reset(token)
        for temporary in pending.values():
            _remove(temporary)


def require_writable(path: Path) -> None:
    """Call this before long work, so that its result is not lost to a mistyped name."""
    try:
        if path.is_dir():
            raise _unwritable(path, "it is a folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise _unwritable(path, error.strerror or error) from error


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()


def _unwritable(path: Path, cause: object) -> InputError:
    return InputError(
        f"{path}: cannot be written ({cause}). Choose a file name in a folder that you can write to and that has room."
    )
