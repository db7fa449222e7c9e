"""Editing a lesson's file as a teacher could have by hand: adding a view of a pair, and rearranging the steps."""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from faceviz.errors import InputError
from faceviz.learn.demo import Value
from faceviz.learn.demos.own_pair import pair_demos
from faceviz.learn.format.attaching import attached_model, attached_photo
from faceviz.learn.format.outline import VERSION, as_text, is_prose, lines_of, outline
from faceviz.learn.format.parsing import built_in_lesson, parse_lesson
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
    values: Mapping[str, Value]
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
    return rewrite(path, text, files)


class Caption(NamedTuple):
    """A step's words. If `is_formatted` they are in the file's markup, and otherwise shown just as they are typed."""

    title: str = ""
    text: str = ""
    ask: str = ""
    reveal: str = ""
    is_formatted: bool = False


def split_steps(lesson: Lesson) -> tuple[str, list[str]]:
    """The lesson's text in today's format: its head, and each step with the comments just above it."""
    text = _upgraded(lesson.text, lesson.name)
    lines, starts = lines_of(text), []
    for section in outline(text, lesson.name)[1:]:
        above = itertools.takewhile(lambda line: line.lstrip().startswith("//"), lines[section.line - 2 :: -1])
        starts.append(section.line - 1 - len([*above]))
    head, *steps = ("\n".join(lines[a:b]).strip() for a, b in itertools.pairwise([0, *starts, len(lines)]))
    return head, steps


def borrowed(name: str, title: str) -> str:
    return f"# {title}\nfrom: {name}"


def own_lines(lesson: Lesson, place: int) -> str:
    """A step's text. A borrowed one is written out, so that it can be changed."""
    step, text = lesson.steps[place], split_steps(lesson)[1][place]
    if not step.borrowed_from:
        return text
    source = built_in_lesson(step.borrowed_from)
    lines = own_lines(source, [each.title for each in source.steps].index(step.title))
    above = "\n".join(line for line, kind in _kinds(text) if kind == "comment")
    head = outline(lesson.text, lesson.name)[0].settings
    kept = [f"{name}: {value}" for name, value in (("seed", step.seed), ("faces", "any")) if name in head]
    title, _, rest = lines.partition("\n")
    return "\n".join([above, title, *kept, rest]).strip()


def caption_of(step: str) -> Caption:
    (section,) = outline(f"faceviz lesson {VERSION}\n{step}", "")[1:]
    ask, reveal = (entry.text if (entry := section.one(name)) else "" for name in ("ask", "reveal"))
    text = "\n".join(line for line, kind in _kinds(step) if kind == "prose").strip()
    bare = [re.sub(r"\\([@*$])|^\\", r"\1", each, flags=re.M) for each in (text, ask, reveal)]
    plain = Caption(section.title, re.sub("\n+", "\n", bare[0]), bare[1], bare[2])
    return plain if _written(plain) == (text, ask, reveal) else Caption(section.title, text, ask, reveal, True)


def captioned(step: str, caption: Caption) -> str:
    """The step's text with other words. Its settings and comments stay."""
    text, ask, reveal = _written(caption)
    lines = [
        f"# {_one_line(caption.title).lstrip('# ') or 'A step'}" if kind == "title" else line
        for line, kind in _kinds(step or "#")
        if kind not in ("prose", "ask", "reveal")
    ]
    question = "\n".join(f"{name}: {words}" for name, words in (("ask", ask), ("reveal", reveal)) if words)
    return "\n\n".join(filter(None, ["\n".join(lines), text, question]))


def _written(caption: Caption) -> tuple[str, str, str]:
    lines = [printable(line) for line in caption.text.splitlines()]
    ask, reveal = _one_line(caption.ask), _one_line(caption.reveal)
    if caption.is_formatted:
        return "\n".join(lines).strip(), ask, reveal
    ask, reveal = (re.sub(r"[@*$]", r"\\\g<0>", each) for each in (ask, reveal))
    return "\n\n".join(as_text(line) for line in lines if line.strip()), ask, reveal


def _kinds(step: str) -> Iterator[tuple[str, str]]:
    """Each line as "title", "comment", "prose" or a setting's name. An indented line goes on with its setting."""
    kind = "prose"
    for line in lines_of(step):
        words = line.strip()
        if words.startswith("//"):
            yield line, "comment"
            continue
        if not (words and line[0].isspace() and kind not in ("prose", "title")):
            kind = "title" if words.startswith("#") else "prose" if is_prose(words) else words.partition(":")[0]
        yield line, kind


def stored_files(lesson: Lesson) -> Attachments:
    """All that is attached to the lesson's file. A file that has changed since it was read is refused."""
    text, files = split(read_whole(Path(lesson.name)), lesson.name)
    if text.split() != lesson.text.split():
        raise InputError(
            f"{lesson.name}: has changed since it was opened. Press Ctrl+R to read it again, then edit it."
        )
    return files


def rewrite(path: Path, text: str, files: Attachments) -> Lesson:
    """Write the lesson, if all of it reads back. A file goes once no line names it, not even a comment."""
    lesson = parse_lesson(text, str(path), files, path.parent)
    write_whole(path, joined(text, files.named_in(text) | lesson.files))
    return lesson


def _upgraded(text: str, path: object) -> str:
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
