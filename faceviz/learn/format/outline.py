"""The syntax of a lesson file: sections of settings, paragraphs and formulas, each with its line."""

import contextlib
import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from faceviz.errors import InputError

_MOST_LISTED = 12
VERSION = 3

_FIRST_LINE = re.compile(r"faceviz lesson ([0-9]{1,9})")
_SETTING = re.compile(r"([a-z]+):(?!//)(.*)")
_OF_LESSON = ("title", "seed", "faces", "key")
_OF_EXERCISE = ("exercise", "hint", "answer", "within", "goal", "using", "right", "wrong")
_OF_STEP = ("demo", "set", "hide", "seed", "faces", "ask", "reveal", "see", "play", "from", *_OF_EXERCISE)
_REPEATABLE = ("set", "hide", "play", "wrong", "gallery")
OF_PAIR = ("gallery", "probe", "against", "oracle", "model", "mask", "credit")
# The format that brought a setting, if not the first.
_SINCE = dict.fromkeys(OF_PAIR, 2) | dict.fromkeys(("see", "play", "from"), 3)
_ITEM = re.compile(r"(?:[-*+•]|([0-9]{1,3})[.)])\s+(.*)")
_PICTURE = re.compile(r'!\[([^\[\]]*)\]\(((?:[^()"]|\([^()]*\))+)(?:"[^"]*")?\)')
_ESCAPE = re.compile(r"\\(?![@*$])")


class Mistake(Exception):
    """An error in a lesson, with its cause and remedy. `on_line` adds the file and the line."""


def unknown(kind: str, name: str, known: Iterable[str]) -> Mistake:
    known = list(known)
    if close := difflib.get_close_matches(name[:60], known, 1):
        return Mistake(f"there is no {kind} “{name[:60]}”. Did you mean {close[0]}?")
    listed = ", ".join(known[:_MOST_LISTED]) + (", …" if len(known) > _MOST_LISTED else "")
    return Mistake(f"there is no {kind} “{name[:60]}”. " + (f"Use one of: {listed}." if known else "Remove it."))


def located(source: str, line: int, message: object) -> InputError:
    return InputError(f"{source}: line {line}: {message}")


@contextlib.contextmanager
def on_line(source: str, line: int) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        raise located(source, line, mistake) from mistake


@dataclass
class Entry:
    """A setting's value or a piece of text. A list's item has a `bullet` and a `depth`, and a picture a `caption`."""

    line: int
    text: str
    bullet: str = ""
    depth: int = 0
    caption: str = ""


@dataclass
class Section:
    """What comes before the first step, or one step."""

    line: int
    title: str = ""
    settings: dict[str, list[Entry]] = field(default_factory=dict)
    paragraphs: list[Entry] = field(default_factory=list)
    formulas: list[Entry] = field(default_factory=list)
    pictures: list[Entry] = field(default_factory=list)
    version: int = field(default=VERSION, compare=False)

    def one(self, name: str) -> Entry | None:
        return self.settings[name][0] if name in self.settings else None


def outline(text: str, source: str) -> list[Section]:
    """Split a lesson's text into sections: the head, and then one for each step."""
    lines = [
        (number, line.replace("\xa0", " ").rstrip())
        for number, line in enumerate(lines_of(text), 1)
        if not line.lstrip().startswith("//")
    ]
    first = next((place for place, (_, line) in enumerate(lines) if line), 0)
    number, line = lines[first] if lines else (1, "")
    with on_line(source, number):
        version = _version(line.strip())
    sections = [Section(number)]
    paragraph: Entry | None = None
    continued: Entry | None = None
    for number, line in lines[first + 1 :]:
        section, words = sections[-1], line.strip()
        with on_line(source, number):
            if not words:
                paragraph = continued = None
            elif line[0].isspace() and continued:
                continued.text += f" {words}"
            elif words.startswith("#"):
                if not words.lstrip("# "):
                    raise Mistake("this step has no title. Write one after the #.")
                sections.append(Section(number, words.lstrip("# "), version=version))
                paragraph = continued = None
            elif setting := _SETTING.fullmatch(words):
                paragraph, continued = None, _add_setting(section, setting[1], Entry(number, setting[2].strip()))
            elif not section.title:
                raise Mistake("text must belong to a step. Start one above it, with # and a title.")
            elif words.startswith("$$"):
                paragraph, continued = None, Entry(number, words[2:].removesuffix("$$").strip())
                section.formulas.append(continued)
            else:
                paragraph, continued = _add_text(section, paragraph, number, line), None
    return sections


def lines_of(text: str) -> list[str]:
    return re.split(r"\r\n|\r|\n", text)


def is_prose(words: str) -> bool:
    return not _SETTING.fullmatch(words)


def as_text(line: str) -> str:
    """Escape a line so that a lesson shows it as it was typed. A list marker at its start is kept as one."""
    indent, words = line[: len(line) - len(line.lstrip())], line.strip()
    if item := _ITEM.fullmatch(words):
        return indent + words[: item.start(2)] + as_text(item[2])
    words = re.sub(r"[@*$]", r"\\\g<0>", words)
    is_syntax = words.startswith(("#", "//")) or _SETTING.match(words) or _ESCAPE.match(words) or "![" in words
    return f"\\{words}" if is_syntax else words


def _add_text(section: Section, paragraph: Entry | None, number: int, line: str) -> Entry | None:
    """Add a line of text, and return the paragraph that the next line would continue."""
    words, bullet, depth = line.strip(), "", 0
    if section.version > 1:
        if item := _ITEM.fullmatch(words):
            paragraph, words, depth = None, item[2], 1 + line.startswith(("  ", "\t"))
            bullet = _numbered(section, depth, int(item[1])) if item[1] else "•–"[depth - 1]
        if _ESCAPE.match(words):
            words = words[1:]
        else:
            for caption, name in _PICTURE.findall(words):
                section.pictures.append(Entry(number, unquote(name.strip("<> ")), caption=caption))
            words = _PICTURE.sub("", words).strip()
    if paragraph:
        paragraph.text = f"{paragraph.text} {words}".rstrip()
    elif words:
        section.paragraphs.append(paragraph := Entry(number, words, bullet, depth))
    return paragraph


def _numbered(section: Section, depth: int, typed: int) -> str:
    """A list item's number, such as "2.". As in Markdown, only the first item's typed number counts."""
    last = next((each for each in reversed(section.paragraphs) if each.depth <= depth), None)
    follows = last and last.depth == depth and last.bullet.endswith(".")
    return f"{int(last.bullet[:-1]) + 1 if last and follows else typed}."


def _version(line: str) -> int:
    match = _FIRST_LINE.fullmatch(line)
    if not match or int(match[1]) < 1:
        raise Mistake(f"a lesson must start with the line “faceviz lesson {VERSION}”. Add it.")
    if int(match[1]) > VERSION:
        raise Mistake(f"this lesson has format version {match[1]}, and faceviz reads {VERSION}. Upgrade faceviz.")
    return int(match[1])


def _add_setting(section: Section, name: str, entry: Entry) -> Entry:
    of_step = (*_OF_STEP, *OF_PAIR)
    allowed, elsewhere = (of_step, _OF_LESSON) if section.title else (_OF_LESSON, of_step)
    if (since := _SINCE.get(name, 1)) > section.version:
        raise Mistake(f"{name}: is new in format {since}. Change the first line to “faceviz lesson {since}”.")
    if name not in allowed and name in elsewhere:
        raise Mistake(f"{name}: belongs {'before the first' if section.title else 'in a'} step. Move it there.")
    if name not in allowed:
        raise Mistake(f"{unknown('setting', name, allowed)} If this is text, start it with a capital.")
    if name in section.settings and name not in _REPEATABLE:
        raise Mistake(f"{name}: is already set on line {section.settings[name][0].line}. Remove one of the two.")
    if not entry.text:
        raise Mistake(f"{name}: is empty. Fill it in, or remove the line.")
    section.settings.setdefault(name, []).append(entry)
    return entry
