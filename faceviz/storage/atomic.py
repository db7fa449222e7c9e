"""Writing that never leaves half a file, or half a set of files. `outputs.py` decides what may be written."""

import contextlib
import contextvars
import os
import shutil
import stat
import tempfile
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from faceviz.errors import InputError


@dataclass
class Batch:
    """Files that will be put in place (will "land") together. `staged` maps each one's path to its temporary file.

    `folders` were made for them, and `afterwards` runs once all have landed.
    """

    staged: dict[Path, Path] = field(default_factory=dict)
    folders: list[Path] = field(default_factory=list)
    afterwards: list[Callable[[], None]] = field(default_factory=list)


_batch: contextvars.ContextVar[Batch | None] = contextvars.ContextVar("batch", default=None)


@contextlib.contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[Path]:
    """Yield a temporary name, which takes the place of `path` if the block ends well.

    A link is written through, and a pipe or a device is written to. A `durable` file is on the disk first, so that a
    power cut cannot leave an empty one, and it joins any open batch.
    """
    with replacing_together() if durable else _landing(Batch()) as batch, _writing(path):
        _refuse_protected(path)
        folder = Path(tempfile.gettempdir()) if _is_stream(path) else _target(path).parent
        batch.folders += reversed([each for each in (folder, *folder.parents) if not each.exists()])
        folder.mkdir(parents=True, exist_ok=True)
        temporary = temporary_name(folder, path.suffix)
        try:
            if _is_stream(path):  # Every user can look into the system's folder.
                temporary.touch(0o600)
            yield temporary
            if durable:
                with temporary.open("r+b") as file:
                    os.fsync(file.fileno())
        except BaseException:
            _remove(temporary)
            raise
        _remove(batch.staged.get(path))
        batch.staged[path] = temporary


@contextlib.contextmanager
def replacing_together() -> Iterator[Batch]:
    """Open a batch: the durable files written in it are put in place when the outermost one ends, all or none."""
    if batch := _batch.get():
        yield batch
        return
    with _landing(Batch()) as batch:
        token = _batch.set(batch)
        try:
            yield batch
        finally:
            _batch.reset(token)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def require_writable(path: Path) -> None:
    """Raise, without changing anything, if `replacing` could not write this path."""
    with _writing(path):
        _refuse_protected(path)
        if _is_stream(path):
            return
        if path.exists():  # Windows refuses this while another program has the file open.
            os.close(os.open(path, os.O_WRONLY))
        probe = temporary_name(next(folder for folder in _target(path).parents if folder.exists()))
        probe.touch(exist_ok=False)
        probe.unlink()


@contextlib.contextmanager
def _landing(batch: Batch) -> Iterator[Batch]:
    try:
        yield batch
        _land(batch.staged)
    except BaseException:
        for temporary in batch.staged.values():
            _remove(temporary)
        for folder in reversed(batch.folders):
            with contextlib.suppress(OSError):
                folder.rmdir()
        raise
    for step in batch.afterwards:
        step()


def _land(staged: dict[Path, Path]) -> None:
    """Put the staged files in place. Of several, the old ones are copied first, so that a failure can restore them."""
    streams = [path for path in staged if _is_stream(path)]
    spares: dict[Path, Path] = {}
    landed = []
    try:
        for path in (path for path in staged if path not in streams):
            target = _target(path)
            with _writing(path):
                if len(staged) > 1 and target.exists():
                    # Not a link: while a file is open, Windows deletes none of its names.
                    shutil.copy2(target, spares.setdefault(target, temporary_name(target.parent)))
                with contextlib.suppress(OSError):  # A private file stays private.
                    shutil.copymode(target, staged[path])
                staged[path].replace(target)
            landed.append(target)
        for path in streams:
            with _writing(path), staged[path].open("rb") as source, path.open("ab") as stream:
                shutil.copyfileobj(source, stream)
            _remove(staged[path])
    except BaseException:
        for target in landed if len(staged) > 1 else ():
            with contextlib.suppress(OSError):
                spare.replace(target) if (spare := spares.pop(target, None)) else target.unlink()
        raise
    finally:
        for spare in spares.values():
            _remove(spare)


def _refuse_protected(path: Path) -> None:
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return
    if stat.S_ISDIR(mode):
        raise InputError(f"{path}: cannot be written (it is a folder). Give the name of a file.")
    # By its mode too, since the superuser may write anything.
    if not (mode & 0o222 and os.access(path, os.W_OK)):
        raise InputError(f"{path}: cannot be written (it is read-only). Choose another name, or make it writable.")


def _is_stream(path: Path) -> bool:
    """Whether the path is a pipe or a device. /dev/stdout counts even if the shell has sent it to a file."""
    return os.fspath(path).startswith(("/dev/std", "/dev/fd/")) or (path.exists() and not path.is_file())


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))


def temporary_name(folder: Path, suffix: str = "") -> Path:
    """A fresh temporary name in the folder. `tempfile` would try for ever on Windows if that is not writable."""
    return folder / f".{uuid.uuid4().hex[:12]}.part{suffix}"


def _remove(path: Path | None) -> None:
    with contextlib.suppress(OSError):
        if path:
            path.unlink()


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        remedy = "Choose a file name in a folder that you can write to and that has room."
        if isinstance(error, PermissionError) and os.path.isfile(path):  # noqa: PTH113 (never raises)
            remedy = "If another program has it open, close the file there. Else check its folder's permissions."
        raise InputError(f"{path}: cannot be written ({error.strerror or error}). {remedy}") from error
