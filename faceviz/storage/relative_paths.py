"""Paths as a workspace, a recipe or a report keeps them: relative, so that it can move and can be passed on."""

import itertools
import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path


def stored_path(target: Path, file: Path) -> str:
    target, folder = target.absolute(), file.absolute().parent
    # A symbolic link inside the folder moves with it, so it is not followed. A way out through ".." must be real.
    for inside in (folder, folder.resolve()):
        if target.is_relative_to(inside) and ".." not in target.parts:
            return target.relative_to(inside).as_posix()
    try:
        return Path(os.path.relpath(target.parent.resolve() / target.name, folder.resolve())).as_posix()
    except ValueError:  # Another drive, on Windows.
        return target.as_posix()


def restored_path(stored: str, file: Path) -> Path:
    if not stored or b"\0" in os.fsencode(stored):
        raise ValueError("a path is not valid")
    return Path(os.path.normpath(file.parent.resolve() / stored))


def folder_remover(files: Iterable[str | Path | None], photos: Iterable[str] = ()) -> Callable[[str], str]:
    """A function that takes these files' folders out of a text, and as much of the photos' as they share."""
    folders = [folder for file in filter(None, files) for folder in (Path(file).absolute(), Path(file).resolve())]
    folders = [folder.parent for folder in folders]
    # By their first two folders, since photos on two disks share none.
    outside = sorted(path for path in map(Path, photos) if path.is_absolute())
    for _, paths in itertools.groupby(outside, lambda path: path.parent.parts[:2]):
        folders.append(Path(os.path.commonpath([path.parent for path in paths])))
    spellings = {text for folder in folders if folder.name for text in (f"{folder}{os.sep}", f"{folder.as_posix()}/")}
    longest_first = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return partial(re.compile(longest_first).sub, "")
