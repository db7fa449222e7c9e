"""Writing that never leaves half a file."""

import contextlib
import uuid
from collections.abc import Iterator
from pathlib import Path

from faceviz.errors import InputError


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name beside `path`, which takes its place if the block ends well."""
    temporary = path.parent / f".{uuid.uuid4().hex[:12]}.part{path.suffix}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        temporary.replace(path)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror or error}). "
            "Choose a file name in a folder that you can write to and that has room."
        ) from error
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()
