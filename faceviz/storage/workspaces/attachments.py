"""What travels with a workspace: pictures inside it, and models beside it."""

import io
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np

from faceviz.errors import InputError
from faceviz.storage.atomic import replacing
from faceviz.storage.cache import file_digest
from faceviz.storage.photos.photo import Photo
from faceviz.storage.photos.rendered_notes import KEY, read_note, rendered_note, write_png
from faceviz.storage.workspaces.contents import Embedded, Link


def digest_of(path: Path) -> str:
    """Return the SHA-256 of a file, or "" if it cannot be read."""
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        return ""
    try:
        return file_digest(path)
    except InputError:
        return ""


def embed(photo: Photo) -> Embedded:
    png = io.BytesIO()
    write_png(png, photo.pixels, rendered_note(photo.pixels, None, photo.scene) if photo.scene else None)
    return Embedded(photo.name, png.getvalue(), photo.rendered)


def stated_pixels(content: bytes) -> int:
    """The width times the height that a PNG's header states, or 0 for anything else."""
    return int.from_bytes(content[16:20]) * int.from_bytes(content[20:24]) if content.startswith(b"\x89PNG") else 0


def unembed(picture: Embedded, size: tuple[int, int], workspace: Path) -> Photo:
    from PIL import Image

    from faceviz.storage.photos.decoding import LONGEST_SIDE

    try:
        with Image.open(io.BytesIO(picture.png), formats=["PNG"]) as image:
            if max(image.size) > LONGEST_SIDE:
                raise ValueError("too large")
            pixels = np.array(image.convert("RGB"))
            scene = read_note(image.info.get(KEY), pixels)[1] if picture.rendered and image.size == size else None
            return Photo(picture.name, pixels, size, picture.rendered, scene=scene)
    except Exception as error:  # Decoders raise all sorts on damaged data.
        raise InputError(f"{workspace}: is damaged (a picture in it cannot be read). Use an intact copy.") from error


def keep_beside(workspace: Path, model: Link) -> Link:
    """Copy a model next to the workspace. It is named by its digest, so a failed save cannot replace the old one."""
    digest = digest_of(model.path)
    if not digest:
        return model
    copy = workspace.absolute().with_name(f"{workspace.stem}.{digest[:12]}.npz")
    if digest_of(copy) != digest:
        with replacing(copy) as temporary:
            shutil.copyfile(model.path, temporary)
    return replace(model, path=copy, digest=digest)
