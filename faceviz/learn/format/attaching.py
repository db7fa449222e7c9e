"""The photos, pictures and models that a lesson names: attached to its file, or else in its own folder.

Whatever is read from the folder is attached at once, as pixels alone, so a lesson in memory needs no other file.
"""

import contextlib
import functools
import os
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np

from faceviz.engine.arrays import Pixels
from faceviz.errors import InputError
from faceviz.learn.format.outline import Mistake
from faceviz.storage import cache
from faceviz.storage.atomic import write_bytes
from faceviz.storage.lesson_files import LARGEST_FILE, AttachedPhoto, Attachments
from faceviz.storage.models.files import load_model, save_model
from faceviz.storage.models.library import BUILT_IN
from faceviz.storage.photos.photo import Photo, read_photo
from faceviz.storage.workspaces.attachments import embed, stated_pixels, unembed
from faceviz.storage.workspaces.contents import Embedded
from faceviz.workflows.pair.subjects import Subject, find_subject

MOST_FILES, MOST_MEGAPIXELS = 100, 250
_PICTURE_SIDE = 1600
# The methods see only grey, which takes a third of the room.
_MOST_COLOUR_PIXELS = 10**6

Entry = TypeVar("Entry")


class Sources:
    """Finds the files that a lesson's steps name, and collects them in `used`. Each lookup returns a loader."""

    def __init__(self, lesson: str, attached: Attachments, folder: Path | None) -> None:
        self._lesson, self._attached, self._folder = lesson, attached, folder
        self.used = Attachments()

    def photo(self, name: str) -> Callable[[], Subject]:
        def from_file(path: Path) -> AttachedPhoto:
            return attached_photo(self.used, find_subject(read_photo(path)))

        photo = self._find(name, self.used.photos, self._attached.photos, from_file)
        return functools.partial(_subject, self._lesson, name, self._content(photo.content), photo)

    def picture(self, name: str) -> Callable[[], Pixels]:
        key = self._find(name, self.used.pictures, self._attached.pictures, lambda path: self.used.keep(_png(path)))
        return functools.partial(_pixels, self._lesson, self._content(key))

    def model(self, name: str) -> Callable[[], str]:
        if name in BUILT_IN:
            return lambda: name
        key = self._find(name, self.used.models, self._attached.models, lambda path: attached_model(self.used, path))
        return functools.partial(_model_file, self._content(key))

    def _content(self, key: str) -> bytes:
        content = self.used.contents[key] = (self._attached.contents | self.used.contents)[key]
        if sum(map(len, self.used.contents.values())) > LARGEST_FILE * 3 // 4:  # Base 64 adds a third.
            raise Mistake(f"the lesson's files take over {LARGEST_FILE // 10**6} MB. Split it.")
        if sum(map(stated_pixels, self.used.contents.values())) > MOST_MEGAPIXELS * 10**6:
            raise Mistake(f"the lesson's photos and pictures have over {MOST_MEGAPIXELS} megapixels. Split it.")
        return content

    def _find(
        self, name: str, used: dict[str, Entry], attached: dict[str, Entry], from_file: Callable[[Path], Entry]
    ) -> Entry:
        if name not in used:
            if len(self.used.photos) + len(self.used.pictures) + len(self.used.models) >= MOST_FILES:
                raise Mistake(f"a lesson can name {MOST_FILES} files at most. Split it.")
            try:
                used[name] = attached[name] if name in attached else from_file(self._beside(name))
            except InputError as error:
                raise Mistake(str(error)) from error
        return used[name]

    def _beside(self, name: str) -> Path:
        relative = name.replace("\\", "/")
        outside = Mistake(f"“{name[:80]}” is not in the lesson's folder. Copy the file there, and give its name.")
        # Checked before touching the disk, since merely resolving a network path would open a connection.
        if not self._folder or relative.startswith("/") or ":" in relative or ".." in relative.split("/"):
            raise outside
        path = self._folder / relative
        if not (os.path.isfile(path) and path.resolve().is_relative_to(self._folder.resolve())):  # noqa: PTH113 (never raises)
            raise outside
        return path


def attached_photo(files: Attachments, subject: Subject) -> AttachedPhoto:
    photo = subject.photo
    if subject.face is None:
        raise InputError(
            f"{photo.name}: no face was found. Click its five points on Compare, and add that view to the lesson."
        )
    if photo.grey.size > _MOST_COLOUR_PIXELS and not photo.rendered:
        photo = replace(photo, pixels=photo.grey)
    return AttachedPhoto(files.keep(embed(photo).png), photo.size, subject.face, photo.rendered)


def attached_model(files: Attachments, model: str | Path) -> str:
    """Attach a model and return its key. It is saved again without its provenance, which names private folders."""
    with tempfile.TemporaryDirectory() as folder:
        save_model(path := Path(folder, "model.npz"), load_model(model), {})
        return files.keep(path.read_bytes())


def _png(path: Path) -> bytes:
    """A picture at a slide's size, on white where it is transparent."""
    from PIL import Image

    pixels = read_photo(path).pixels
    with contextlib.suppress(OSError), Image.open(path, formats=["PNG", "GIF", "WEBP"]) as image:
        if image.has_transparency_data:
            alpha = np.array(image.convert("RGBA").getchannel("A").resize(pixels.shape[1::-1]))[..., None] / 255
            pixels = np.rint(pixels * alpha + 255 * (1 - alpha)).astype(np.uint8)
    if (scale := _PICTURE_SIDE / max(pixels.shape)) < 1:
        size = [max(round(side * scale), 1) for side in pixels.shape[1::-1]]
        pixels = np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
    return embed(Photo("", pixels, (0, 0))).png


@functools.lru_cache(maxsize=8)
def _subject(lesson: str, name: str, png: bytes, saved: AttachedPhoto) -> Subject:
    return Subject(unembed(Embedded(name, png, saved.rendered), saved.size, Path(lesson)), (saved.face,), saved.face)


@functools.lru_cache(maxsize=8)
def _pixels(lesson: str, png: bytes) -> Pixels:
    return unembed(Embedded("", png, False), (0, 0), Path(lesson)).pixels


def _model_file(content: bytes) -> str:
    """Unpack an attached model into the cache and return its path, since models are loaded from files."""
    path = cache.entry_path(np.frombuffer(content, np.uint8), suffix=".npz")
    if not path.is_file():
        write_bytes(path, content)
    return str(path)
