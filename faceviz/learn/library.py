"""The built-in lessons, and lessons in the user's files."""

import functools
from pathlib import Path

from faceviz.errors import InputError
from faceviz.learn.lesson import Lesson
from faceviz.learn.parsing import parse_lesson
from faceviz.storage import locations
from faceviz.storage.text_files import read_text

SUFFIX = ".lesson"
LARGEST_BYTES = 200_000


@functools.cache
def built_in_files() -> dict[str, Path]:
    """The built-in lessons' files by name, in teaching order. A file is called NN-name.lesson."""
    return {path.stem.partition("-")[2]: path for path in sorted(locations.resource("lessons").glob(f"*{SUFFIX}"))}


def lesson_number(name: str) -> int:
    """A built-in lesson's number, which is its file's. The first is 0."""
    return int(built_in_files()[name].stem.partition("-")[0])


@functools.cache
def built_in_lesson(name: str) -> Lesson:
    return parse_lesson(built_in_files()[name].read_text("utf-8"), name)


def load_lesson(choice: str) -> Lesson:
    """A built-in lesson by its name or number, or a file."""
    names = list(built_in_files())
    by_choice = {str(lesson_number(name)): name for name in names} | {name: name for name in names}
    return built_in_lesson(by_choice[choice]) if choice in by_choice else read_lesson(Path(choice))


def read_lesson(path: Path) -> Lesson:
    try:
        size = path.stat().st_size if path.is_file() else None
    except OSError:
        size = None
    if size is None:
        raise InputError(
            f"{path}: there is no such lesson or file. Give a lesson file, or one of: {', '.join(built_in_files())}."
        )
    if size > LARGEST_BYTES:
        raise InputError(f"{path}: is over {LARGEST_BYTES // 1000} kB, too large for a lesson. Split it.")
    return parse_lesson(read_text(path, "plain text"), str(path))
