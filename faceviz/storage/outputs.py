"""The gate for output. Every command, call and dialog that writes declares here what it reads and what it will write.

A file is replaced only if the user named it, or if an earlier run of the same job wrote it and nobody has edited it.
"""

import contextlib
import contextvars
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

from faceviz.engine.schemas import Json, checked
from faceviz.errors import InputError
from faceviz.storage.atomic import Batch, replacing_together, require_writable
from faceviz.storage.cache import file_digest
from faceviz.storage.json_files import read_json, write_json
from faceviz.storage.tables.cells import some

_RECORD_VERSION = 1
_given_up: contextvars.ContextVar[Collection[Path]] = contextvars.ContextVar("given up", default=())


class WouldReplaceError(InputError):
    """An output would take the place of `paths`, which are not that job's own."""

    def __init__(self, message: str, paths: Sequence[Path] = ()) -> None:
        super().__init__(message)
        self.paths = paths


@dataclass(frozen=True)
class FileSet:
    """Files in a `folder` whose names faceviz chooses. A hidden record there keeps the digests of those it wrote.

    `names` are sure to be written, and `patterns` are regular expressions for others that may be. Runs of one `kind`
    with the same `subject`, such as one lesson, are the same job. If it `holds_one_run`, earlier files are deleted.
    """

    kind: str
    folder: Path
    names: tuple[str, ...]
    patterns: tuple[str, ...] = ()
    subject: str = ""
    holds_one_run: bool = False

    @property
    def record(self) -> Path:
        return self.folder / f".faceviz-{self.kind}.json"

    def claims(self, path: Path) -> bool:
        name, start = _spelling(path), _spelling(self.folder).rstrip("/") + "/"
        wanted = "|".join([*map(re.escape, (*self.names, self.record.name)), *self.patterns])
        return name.startswith(start) and bool(re.fullmatch(wanted, name.removeprefix(start), re.IGNORECASE))

    def expected(self) -> list[Path]:
        """The paths that a run may write: its `names`, and the existing files that fit its `patterns`."""
        folders = {self.folder / pattern.rpartition("/")[0] for pattern in self.patterns}
        present = [path for folder in sorted(folders) for path in sorted(folder.glob("*"))]
        fits = re.compile("|".join(self.patterns)).fullmatch
        return [*(self.folder / name for name in self.names), *(path for path in present if fits(self.name_of(path)))]

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def unedited(self) -> dict[Path, str]:
        """The files of this job's earlier runs that are still as they were written, with their digests."""

        def parse(content: Json) -> dict[str, str]:
            return checked(content["files"], dict[str, str]) if content.get("subject", "") == self.subject else {}

        found, recorded = {}, {}
        with contextlib.suppress(InputError):  # Without a record, no file is ours.
            recorded = read_json(self.record, self._format, _RECORD_VERSION, parse)
        for name, digest in recorded.items():
            with contextlib.suppress(OSError, ValueError):
                path = self.folder / name
                is_plain = not Path(name).anchor and ".." not in Path(name).parts
                is_inside = is_plain and path.resolve().is_relative_to(self.folder.resolve())
                if is_inside and path.is_file() and file_digest(path) == digest:
                    found[path] = digest
        return found

    def write_record(self, digests: dict[Path, str]) -> None:
        files = {self.name_of(path): digest for path, digest in digests.items()}
        write_json(self.record, self._format, _RECORD_VERSION, {"subject": self.subject, "files": files})

    @property
    def _format(self) -> str:
        return f"faceviz-{self.kind}-files"


# A path is one that the user named outright. None is an output that was not asked for.
Output: TypeAlias = Path | FileSet | None
Inputs: TypeAlias = Iterable[Path | None]


def check_outputs(outputs: Sequence[Output], inputs: Inputs) -> None:
    """Refuse outputs that would lose something, or that cannot be written. Call it before any work.

    `inputs` are gone through only if an output exists, so they may be slow to list.
    """
    named, sets = _by_kind(outputs)
    for number, path in enumerate(named):
        is_twice = any(_spelling(path) == _spelling(other) for other in named[:number])
        if is_twice or any(each.claims(path) or _spelling(each.folder) == _spelling(path) for each in sets):
            raise InputError(f"{path}: is named for two outputs, and one would be lost. Give each a name of its own.")
    chosen = {each: each.expected() for each in sets}
    paths = [*named, *(path for own in chosen.values() for path in own)]
    _refuse_inputs(paths, inputs)
    for each, own in chosen.items():
        earlier = each.unedited()
        _refuse_others_files(each, own, earlier)
        paths += [each.record, *(earlier if each.holds_one_run else ())]
    for path in dict.fromkeys(paths):
        require_writable(path)


@contextlib.contextmanager
def writing(outputs: Sequence[Output], inputs: Inputs) -> Iterator[None]:
    """Check the outputs, and let what the block writes land whole or not at all."""
    named, sets = _by_kind(outputs)
    inputs = list(inputs) if sets else inputs
    check_outputs(outputs, inputs)
    with replacing_together() as batch:
        before = {*batch.staged, *named}
        yield
        for each in sets:
            written = [path for path in batch.staged if path not in before and path.is_relative_to(each.folder)]
            _record(each, written, batch, inputs)


@contextlib.contextmanager
def given_up(paths: Collection[Path]) -> Iterator[None]:
    """Allow these files to be replaced within the block, once the user has agreed after a `WouldReplaceError`."""
    token = _given_up.set(paths)
    try:
        yield
    finally:
        _given_up.reset(token)


def identity(path: Path) -> object:
    """A key that is equal for all names of one file, whether through a link or in another letter case."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(os.path.realpath(path))


def _record(files: FileSet, written: Sequence[Path], batch: Batch, inputs: Inputs) -> None:
    """Record the digests of the written files. They are checked again first, since their names are only now final."""
    earlier = files.unedited()
    _refuse_inputs(written, inputs)
    _refuse_others_files(files, written, earlier)
    digests = {path: file_digest(batch.staged[path]) for path in written}
    files.write_record(digests if files.holds_one_run else earlier | digests)
    if files.holds_one_run:
        batch.afterwards.append(partial(_remove, files, earlier, keep=[*written, *filter(None, inputs)]))


def _remove(files: FileSet, paths: Iterable[Path], keep: Sequence[Path]) -> None:
    kept = set(map(identity, keep))
    for path in paths:
        with contextlib.suppress(OSError):
            if identity(path) not in kept:
                path.unlink()
                for parent in Path(files.name_of(path)).parents[:-1]:
                    (files.folder / parent).rmdir()


def _refuse_inputs(paths: Iterable[Path], inputs: Inputs) -> None:
    existing = {identity(path): path for path in paths if os.path.isfile(path)}  # noqa: PTH113 (never raises)
    for source in filter(None, inputs if existing else ()):
        if path := existing.get(identity(source)):
            raise InputError(f"{path}: is one of the inputs, and would be lost. Give the output another name.")


def _refuse_others_files(files: FileSet, paths: Iterable[Path], earlier: Iterable[Path]) -> None:
    free = {*map(identity, earlier), *map(identity, _given_up.get())}
    if taken := [path for path in paths if os.path.lexists(path) and identity(path) not in free]:
        names, is_one = some([*map(files.name_of, taken)], 8), len(taken) == 1
        raise WouldReplaceError(
            f"{files.folder}: {names} would be replaced, but {'is' if is_one else 'are'} not as this {files.kind} left "
            f"{'it' if is_one else 'them'}: edited, or written by something else. "
            f"Move or delete {'it' if is_one else 'them'}, or write to another place.",
            taken,
        )


def _by_kind(outputs: Sequence[Output]) -> tuple[list[Path], list[FileSet]]:
    return [each for each in outputs if isinstance(each, Path)], [each for each in outputs if isinstance(each, FileSet)]


def _spelling(path: Path) -> str:
    """One text for all names of a file that may not exist yet. Many disks ignore letter case."""
    return Path(os.path.realpath(path)).as_posix().casefold()
