"""What travels with a workspace: pictures inside it, and models beside it."""

import io
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from faceviz.errors import InputError
from faceviz.storage.atomic import replacing
from faceviz.storage.cache import file_digest
from faceviz.storage.photos import LONGEST_SIDE, Photo, noted_scene, rendered_note
from faceviz.storage.workspaces.contents import Embedded, Link


def digest_of(path: Path) -> str:
    """The SHA-256 of a file, or "" if it cannot be read."""
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        return ""
    try:
        return file_digest(path)
    except InputError:
        return ""


def embed(photo: Photo) -> Embedded:
    png = io.BytesIO()
    note = rendered_note(photo.pixels, None, photo.scene) if photo.scene else None
    Image.fromarray(photo.pixels).save(png, "PNG", pnginfo=note, compress_level=3)
    return Embedded(photo.name, png.getvalue(), photo.rendered)


def unembed(picture: Embedded, size: tuple[int, int], workspace: Path) -> Photo:
    try:
        with Image.open(io.BytesIO(picture.png), formats=["PNG"]) as image:
            if max(image.size) > LONGEST_SIDE:
                raise ValueError("too large")
            pixels = np.array(image.convert("RGB"))
            scene = noted_scene(image, pixels) if picture.rendered and image.size == size else None
            return Photo(picture.name, pixels, size, picture.rendered, scene=scene)
    except Exception as error:  # Decoders raise all sorts on damaged data.
        raise InputError(f"{workspace}: is damaged (a picture in it cannot be read). Use an intact copy.") from error


def keep_beside(workspace: Path, model: Link) -> Link:
    """The copy is named by its content, so that a save that fails halfway leaves the old workspace its own model."""
    digest = digest_of(model.path)
    if not digest:
        return model
    copy = workspace.absolute().with_name(f"{workspace.stem}.{digest[:12]}.npz")
    if digest_of(copy) != digest:
        with replacing(copy) as temporary:
            shutil.copyfile(model.path, temporary)
    return replace(model, path=copy, digest=digest)
