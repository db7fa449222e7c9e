"""A lesson's file: its text and, below a dividing line, the photos, pictures and models that it names, as JSON."""

import base64
import functools
import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, TypeAlias

from msgspec import Meta

from faceviz.engine.faces.face import Face
from faceviz.engine.schemas import MISSHAPEN, MOST_PIXELS_ACROSS, as_json, cause_of, checked, parse_json
from faceviz.errors import InputError
from faceviz.storage import locations
from faceviz.storage.atomic import write_bytes
from faceviz.storage.tables.text_files import decoded, read_start, read_text

SUFFIX = ".lesson"
# The built-in lessons that have no number.
WALK_THROUGH, LECTURE = "walk-through", "two-papers"
LARGEST_TEXT, LARGEST_FILE = 200_000, 100 * 10**6
DIVIDER = "// Attached files follow. Write your steps above this line, and leave the rest as it is."

_DIVIDING = re.compile(r"\n//\sAttached\sfiles\sfollow.*")
# Editors are slow on very long lines.
_LINE = 1000
_Side: TypeAlias = Annotated[int, Meta(ge=1, le=MOST_PIXELS_ACROSS)]


@dataclass(frozen=True)
class AttachedPhoto:
    """A photo with its face. `size` (width, height) is that of the original, which the points belong to."""

    content: str
    size: tuple[_Side, _Side]
    face: Face
    rendered: bool


@dataclass(frozen=True)
class Attachments:
    """The files that a lesson names. Each points into `contents`, which holds a photo once, whatever its points."""

    photos: dict[str, AttachedPhoto] = field(default_factory=dict)
    pictures: dict[str, str] = field(default_factory=dict)
    models: dict[str, str] = field(default_factory=dict)
    contents: dict[str, bytes] = field(default_factory=dict, repr=False)

    def keep(self, content: bytes) -> str:
        key = hashlib.sha256(content).hexdigest()[:16]
        self.contents[key] = content
        return key

    def named_in(self, text: str) -> "Attachments":
        def is_named(name: str) -> bool:
            return bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))

        photos = {name: photo for name, photo in self.photos.items() if is_named(name)}
        pictures, models = (
            {name: key for name, key in each.items() if is_named(name)} for each in (self.pictures, self.models)
        )
        keys = *(photo.content for photo in photos.values()), *pictures.values(), *models.values()
        return Attachments(photos, pictures, models, {key: self.contents[key] for key in keys})

    def __or__(self, other: "Attachments") -> "Attachments":
        return Attachments(**{name: own | vars(other)[name] for name, own in vars(self).items()})


def read_whole(path: Path) -> str:
    """Read a lesson's file. One that is too large is refused by its size and its first lines."""
    size = path.stat().st_size
    if size > LARGEST_FILE:
        raise _too_large(path)
    if size > LARGEST_TEXT and not _DIVIDING.search("".join(decoded(path, read_start(path), "plain text").blocks())):
        raise _too_long(path)
    return read_text(path, "plain text")


def write_whole(path: Path, whole: str) -> None:
    data = whole.encode(errors="replace")
    if len(data) > LARGEST_FILE:
        raise _too_large(path)
    write_bytes(path, data)


def split(whole: str, source: str) -> tuple[str, Attachments]:
    text, *rest = _DIVIDING.split(whole, maxsplit=1)
    if len(text) > LARGEST_TEXT:
        raise _too_long(source)
    if not rest:
        return text, Attachments()
    try:
        stored = parse_json(rest[0].encode())
        contents: Mapping[str, list[str]] = stored["contents"]
        files = checked(stored | {"contents": {key: "".join(lines) for key, lines in contents.items()}}, Attachments)
        named = {*(each.content for each in files.photos.values()), *files.pictures.values(), *files.models.values()}
        if not named <= files.contents.keys():
            raise ValueError("one is missing")
    except MISSHAPEN as error:
        raise InputError(
            f"{source}: its attached files are damaged ({cause_of(error)}). "
            "Use an intact copy, and write only above the line “// Attached files follow”."
        ) from error
    return text, files


def joined(text: str, files: Attachments) -> str:
    if not files.contents:
        return text
    contents = {key: base64.b64encode(content).decode() for key, content in files.contents.items()}
    lines = {key: [each[at : at + _LINE] for at in range(0, len(each), _LINE)] for key, each in contents.items()}
    stored = json.dumps(as_json(vars(files) | {"contents": lines}), indent=0)
    return f"{text.rstrip()}\n\n{DIVIDER}\n{stored}\n"


def _too_long(source: object) -> InputError:
    return InputError(f"{source}: has over {LARGEST_TEXT // 1000} kB of text, too large for a lesson. Split it.")


def _too_large(source: object) -> InputError:
    return InputError(f"{source}: a lesson cannot take over {LARGEST_FILE // 10**6} MB with its photos. Split it.")


@functools.cache
def built_in_files() -> dict[str, Path]:
    """The numbered lessons' files by name, in teaching order. A file is called NN-name.lesson."""
    paths = sorted(locations.resource("lessons").glob(f"[0-9]*{SUFFIX}"))
    return {path.stem.partition("-")[2]: path for path in paths}


def lessons_with_steps() -> list[str]:
    """The built-in lessons whose steps another may borrow."""
    return [WALK_THROUGH, *built_in_files()]


def built_in_names() -> list[str]:
    return [LECTURE, *lessons_with_steps()]


def built_in_path(name: str) -> Path:
    return built_in_files().get(name) or locations.resource("lessons", name + SUFFIX)
