"""Paths as a workspace or a recipe keeps them: relative to its file, so that it can move together with its data."""

import os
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
