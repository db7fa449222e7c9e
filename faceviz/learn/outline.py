"""The syntax of a lesson file: sections of settings, paragraphs and formulas, each with its line."""

import re
from dataclasses import dataclass, field

from faceviz.learn.mistakes import Mistake, on_line, unknown

VERSION = 1

_FIRST_LINE = re.compile(r"faceviz lesson ([0-9]{1,9})")
_SETTING = re.compile(r"([a-z]+):(?!//)(.*)")
_OF_LESSON = ("title", "seed", "faces", "key")
_OF_EXERCISE = ("exercise", "hint", "answer", "within", "goal", "using", "right", "wrong")
_OF_STEP = ("demo", "set", "hide", "seed", "faces", "ask", "reveal", *_OF_EXERCISE)
_REPEATABLE = ("set", "hide", "wrong")


@dataclass
class Entry:
    line: int
    text: str


@dataclass
class Section:
    """What comes before the first step, or one step."""

    line: int
    title: str = ""
    settings: dict[str, list[Entry]] = field(default_factory=dict)
    paragraphs: list[Entry] = field(default_factory=list)
    formulas: list[Entry] = field(default_factory=list)

    def one(self, name: str) -> Entry | None:
        return self.settings[name][0] if name in self.settings else None


def outline(text: str, source: str) -> list[Section]:
    """The head, then the steps."""
    lines = [
        (number, line.replace("\xa0", " ").rstrip())
        for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1)
        if not line.lstrip().startswith("//")
    ]
    first = next((place for place, (_, line) in enumerate(lines) if line), 0)
    number, line = lines[first] if lines else (1, "")
    with on_line(source, number):
        _check_version(line.strip())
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
                sections.append(Section(number, words.lstrip("# ")))
                paragraph = continued = None
            elif setting := _SETTING.fullmatch(words):
                paragraph, continued = None, _add_setting(section, setting[1], Entry(number, setting[2].strip()))
            elif not section.title:
                raise Mistake("text must belong to a step. Start one above it, with # and a title.")
            elif words.startswith("$$"):
                paragraph, continued = None, Entry(number, words[2:].removesuffix("$$").strip())
                section.formulas.append(continued)
            elif paragraph:
                paragraph.text += f" {words}"
            else:
                paragraph, continued = Entry(number, words), None
                section.paragraphs.append(paragraph)
    return sections


def _check_version(line: str) -> None:
    match = _FIRST_LINE.fullmatch(line)
    if not match or int(match[1]) < 1:
        raise Mistake(f"a lesson must start with the line “faceviz lesson {VERSION}”. Add it.")
    if int(match[1]) > VERSION:
        raise Mistake(f"this lesson has format version {match[1]}, and faceviz reads {VERSION}. Upgrade faceviz.")


def _add_setting(section: Section, name: str, entry: Entry) -> Entry:
    allowed, elsewhere = (_OF_STEP, _OF_LESSON) if section.title else (_OF_LESSON, _OF_STEP)
    if name not in allowed and name in elsewhere:
        raise Mistake(f"{name}: belongs {'before the first' if section.title else 'in a'} step. Move it there.")
    if name not in allowed:
        raise Mistake(f"{unknown('setting', name, allowed)} If this is text, break the line elsewhere.")
    if name in section.settings and name not in _REPEATABLE:
        raise Mistake(f"{name}: is already set on line {section.settings[name][0].line}. Remove one of the two.")
    if not entry.text:
        raise Mistake(f"{name}: is empty. Fill it in, or remove the line.")
    section.settings.setdefault(name, []).append(entry)
    return entry
