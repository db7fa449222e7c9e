"""Adding a view of a pair to a lesson's file, as a step that a teacher could have typed."""

import itertools
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from faceviz.errors import InputError
from faceviz.learn.demos.own_pair import pair_demos
from faceviz.learn.format.attaching import attached_model, attached_photo
from faceviz.learn.format.outline import VERSION, as_text, outline
from faceviz.learn.format.parsing import parse_lesson
from faceviz.learn.lesson import Lesson
from faceviz.storage.lesson_files import Attachments, joined, read_whole, split, write_whole
from faceviz.storage.models.library import BUILT_IN
from faceviz.workflows.pair.subjects import Subject
from faceviz.workflows.wording import printable

Entry = TypeVar("Entry")


@dataclass(frozen=True)
class PairView:
    """A pair as a page shows it. `photos` are (setting, subject), and `values` are the demo's controls."""

    demo: str
    values: Mapping[str, str]
    photos: Sequence[tuple[str, Subject]]
    model: str | None = None
    mask: Collection[int] = ()
    credit: str = ""


def add_step(path: Path, view: PairView, title: str, caption: str) -> Lesson:
    """Add the view to the end of a lesson, or start one. The file is written only if all of it reads back."""
    if path.is_file():
        text, files = split(read_whole(path), str(path))
        text = _upgraded(text, path)
    else:
        text, files = f"faceviz lesson {VERSION}\ntitle: {_one_line(path.stem) or 'Lesson'}", Attachments()
    defaults = pair_demos(None)[view.demo].defaults
    settings = [("demo", view.demo)]
    settings += [(role, _named(files.photos, "photo", attached_photo(files, each))) for role, each in view.photos]
    if view.model:
        is_own = view.model not in BUILT_IN
        settings += [
            ("model", _named(files.models, "model", attached_model(files, view.model)) if is_own else view.model)
        ]
    settings += [
        ("set", ", ".join(f"{name} = {value}" for name, value in view.values.items() if value != defaults[name])),
        ("mask", " ".join(map(str, sorted(view.mask)))),
        ("credit", _one_line(view.credit)),
    ]
    lines = [
        f"# {_one_line(title).lstrip('# ') or 'A pair'}",
        *(f"{name}: {value}" for name, value in settings if value),
    ]
    paragraphs = [as_text(printable(line)) for line in caption.splitlines() if line.strip()]
    text = "\n\n".join([text.rstrip(), "\n".join(lines), *paragraphs]) + "\n"
    lesson = parse_lesson(text, str(path), files, path.parent)
    write_whole(path, joined(text, files | lesson.files))
    return lesson


def _upgraded(text: str, path: Path) -> str:
    newer = re.sub(
        r"(?m)^\s*faceviz\slesson\s[0-9]+", lambda line: line[0].rstrip("0123456789") + str(VERSION), text, count=1
    )
    if outline(text, str(path))[1:] != outline(newer, str(path))[1:]:
        raise InputError(
            f"{path}: is of format 1, and has text that format {VERSION} takes for a list or a picture. "
            f"If that is what you mean, change its first line to “faceviz lesson {VERSION}”."
        )
    return newer


def _named(entries: dict[str, Entry], kind: str, entry: Entry) -> str:
    """Register the entry as, say, "photo-1" and return that name. A file's own name could identify a person."""
    names = (f"{kind}-{number}" for number in itertools.count(1))
    return next(name for name in names if entries.setdefault(name, entry) == entry)


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())
