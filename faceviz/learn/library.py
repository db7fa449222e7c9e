"""The built-in lessons, and lessons in the user's files."""

import os
from pathlib import Path

from faceviz.errors import InputError
from faceviz.learn.format.parsing import built_in_lesson, parse_lesson
from faceviz.learn.lesson import Lesson
from faceviz.storage.lesson_files import built_in_files, built_in_names, read_whole, split


def is_built_in(name: str) -> bool:
    return name in built_in_names()


def lesson_number(name: str) -> int:
    """A built-in lesson's number, which is its file's. The first is 0."""
    return int(built_in_files()[name].stem.partition("-")[0])


def numbered_title(lesson: Lesson) -> str:
    return f"{lesson_number(lesson.name)}. {lesson.title}" if lesson.name in built_in_files() else lesson.title


def load_lesson(choice: str) -> Lesson:
    """A built-in lesson by its name or number, or a file."""
    by_choice = {str(lesson_number(name)): name for name in built_in_files()}
    by_choice |= {name: name for name in built_in_names()}
    return built_in_lesson(by_choice[choice]) if choice in by_choice else read_lesson(Path(choice))


def read_lesson(path: Path) -> Lesson:
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        raise InputError(
            f"{path}: there is no such lesson or file. Give a lesson file, or one of: {', '.join(built_in_names())}."
        )
    return unpack_lesson(read_whole(path), str(path), path.parent)


def unpack_lesson(whole: str, name: str, folder: Path | None = None) -> Lesson:
    """A lesson from all that its file holds."""
    text, attached = split(whole, name)
    return parse_lesson(text, name, attached, folder)
