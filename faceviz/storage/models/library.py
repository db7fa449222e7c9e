"""The user's own models, which every page and command can choose by name."""

import os
import re
from pathlib import Path

from faceviz.errors import InputError
from faceviz.storage import locations

BUILT_IN = ("photos", "rendered")
_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9]) *(\..*)?", re.IGNORECASE)


def library_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_folder().glob("[!.]*.npz")) if path.stem not in BUILT_IN}


def library_path(name: str) -> Path:
    if _DEVICE.fullmatch(name):
        raise InputError(f"{name}: cannot name a model, since Windows keeps that name for a device. Choose another.")
    if name.lower() in BUILT_IN or not re.fullmatch(r"\w[\w .+-]{0,79}", name):
        raise InputError(
            f"{name}: cannot name a model. Use up to 80 letters, digits, spaces and dashes, "
            f"and not {' or '.join(BUILT_IN)}."
        )
    return _folder() / f"{name}.npz"


def free_name(wish: str) -> str:
    """A name like this one that a model may have, and that none has yet."""
    stem = re.sub(r"[^\w .+-]", "-", wish).strip(" .+-")[:70] or "model"
    taken = {name.lower() for name in (*BUILT_IN, *library_models())}
    names = (stem, *(f"{stem.replace('.', '-')}-{number}" for number in range(2, len(taken) + 3)))
    return next(name for name in names if name.lower() not in taken and not _DEVICE.fullmatch(name))


def model_destination(name: str) -> Path:
    """Where to save a model: at that path if the name has a folder or `.npz`, and otherwise in the library."""
    return Path(name) if name.lower().endswith(".npz") or "/" in name or os.sep in name else library_path(name)


def _folder() -> Path:
    return locations.home() / "models"
