"""Fills the reference's tables from the code: `python -m docs.generate`.

A page marks a table's place with `<!-- generated: NAME -->` and `<!-- end -->`.
"""

import enum
import inspect
import re
import typing
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import typer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from benchmarks.window import settle, shown_window
from faceviz.cli import app
from faceviz.engine import arrays, schemas
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.gui.page_registry import PAGES
from faceviz.learn.format import attaching
from faceviz.learn.glossary import GLOSSARY
from faceviz.storage import array_files, cache, json_files, lesson_files
from faceviz.storage.data_sets import embedding_arrays, embedding_rows
from faceviz.storage.downloads import archives
from faceviz.storage.models import network_files
from faceviz.storage.models.files import load_model
from faceviz.storage.photos import decoding
from faceviz.storage.scores import files
from faceviz.storage.tables import csv_reader, text_files
from faceviz.storage.workspaces import files as workspaces
from faceviz.workflows.search import gallery
from faceviz.workflows.study import settings
from faceviz.workflows.study.analyse import grouping, runs

REFERENCE = Path(__file__).with_name("reference")
_PLACE = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.S)


def filled(page: str) -> str:
    return _PLACE.sub(lambda place: f"{place[1]}\n{_TABLES[place[2]]()}\n\n{place[3]}", page)


def commands(command: Any = None, name: str = "faceviz") -> Iterator[tuple[str, Any]]:
    command = command or typer.main.get_command(app)
    if not hasattr(command, "commands"):
        yield name, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(str(cell).replace("|", r"\|") for cell in row) + " |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def _choices(annotation: object) -> list[str]:
    if isinstance(annotation, enum.EnumType):
        return [each.value for each in annotation]  # type: ignore[var-annotated]
    return [choice for inner in typing.get_args(annotation) for choice in _choices(inner)]


def _spelling(command: Any, parameter: Any) -> str:
    declared = inspect.signature(command.callback).parameters.get(parameter.name)
    value = parameter.metavar or "|".join(_choices(declared and declared.annotation))
    if parameter.param_type_name == "option":
        return f"{'/'.join(parameter.opts + parameter.secondary_opts)} {value}".strip()
    return value or (parameter.name.upper() if parameter.required else f"[{parameter.name.upper()}]")


def _is_in_synopsis(parameter: Any) -> bool:
    return parameter.required or parameter.param_type_name == "argument"


def _flags(command: Any) -> dict[tuple[str, str], str]:
    """The first name of each option, by its spelling and meaning."""
    return {
        (f"`{_spelling(command, each)}`", each.help + (f" Default: {each.default}." if each.default else "")): (
            each.opts[0]
        )
        for each in command.params
        if each.param_type_name == "option"
    }


def _commands() -> str:
    uses = Counter(flag for _, command in commands() for flag in _flags(command))
    parts = []
    for name, command in commands():
        arguments = [_spelling(command, each) for each in command.params if _is_in_synopsis(each)]
        flags = _flags(command)
        parts += [f"## {name.removeprefix('faceviz ')}", f"`{' '.join([name, *arguments])}`: {command.help}"]
        if own := [flag for flag in flags if uses[flag] == 1]:
            parts.append(_table(("Flag", "Meaning"), own))
        if shared := [f"`{first}`" for flag, first in flags.items() if uses[flag] > 1]:
            parts.append(f"[Shared flags](#shared-flags): {', '.join(shared)}.")
    parts += ["## Shared flags", _table(("Flag", "Meaning"), sorted(flag for flag in uses if uses[flag] > 1))]
    return "\n\n".join(parts)


def _shortcuts(actions: Iterable[QAction], submenus: dict[QAction, QMenu]) -> Iterator[tuple[str, str]]:
    for action in actions:
        if action in submenus:
            yield from _shortcuts(submenus[action].actions(), submenus)
        elif not action.shortcut().isEmpty():
            yield action.shortcut().toString(), action.text().replace("&", "").removesuffix("…")


def _keys() -> str:
    by_page = {}
    with shown_window("compare") as window:
        for name, page in PAGES.items():
            window.show_page(name)
            settle(window)
            submenus = {menu.menuAction(): menu for menu in window.findChildren(QMenu)}
            by_page[page.title] = list(_shortcuts(window.menuBar().actions(), submenus))
    sections: dict[str, list[tuple[str, str]]] = {}
    for key in dict.fromkeys(key for keys in by_page.values() for key in keys):
        pages = [title for title, keys in by_page.items() if key in keys]
        sections.setdefault("Every page" if len(pages) == len(PAGES) else ", ".join(pages), []).append(key)
    return "\n\n".join(f"## {title}\n\n{_table(('Key', 'Does'), keys)}" for title, keys in sections.items())


def _limits() -> str:
    def size(count: int) -> str:
        return f"{count >> 30} GB" if count >= 2**30 else f"{count >> 20} MB"

    photo, embedded = decoding, workspaces.MOST_EMBEDDED_MEGAPIXELS
    limits = {
        "Photo": f"{photo.MAX_MEGAPIXELS} megapixels; as `.bz2`, {size(photo.MAX_UNPACKED_BYTES)} unpacked",
        "Search gallery": f"{gallery.MOST_PHOTOS:,} photos",
        "Embeddings": f"{size(embedding_rows.MAX_UNPACKED_BYTES)} unpacked; {embedding_arrays.MOST_LABELS:,} labels",
        "A number in them": f"±{arrays.LARGEST_NUMBER:g}",
        "Table in text": f"{size(text_files.MAX_BYTES)}, but score files have no limit",
        "Line of text": size(text_files.LONGEST_LINE),
        "`.xlsx`": f"{size(csv_reader.MAX_UNPACKED_BYTES)} unpacked; {csv_reader.MAX_CELLS:,} cells on a sheet",
        "Systems in score files": files.MOST_SYSTEMS,
        "Groups": grouping.MOST_GROUPS,
        "Values of a sweep": runs.MOST_SWEPT,
        "Model": f"{size(array_files.MAX_UNPACKED_BYTES)} unpacked",
        "Network": f"{network_files.LARGEST_NETWORK // 10**6} MB, with its weights",
        "Workspace, recipe or correction": f"{size(json_files.MAX_BYTES)}, or {schemas.MOST_VALUES:,} values",
        "Pictures inside a workspace": f"{size(workspaces.MOST_EMBEDDED_BYTES)}, or {embedded} megapixels",
        "Lesson": f"{lesson_files.LARGEST_TEXT // 1000} kB of text, and {lesson_files.LARGEST_FILE // 10**6} MB in all",
        "A lesson's files": f"{attaching.MOST_FILES}, of {attaching.MOST_MEGAPIXELS} megapixels in all",
        "Downloaded archive": f"{size(archives.MAX_UNPACKED_BYTES)} unpacked",
        "Cache": f"{cache.MAX_BYTES // 10**9} GB; what was used longest ago then goes",
    }
    numbers = [each for each in settings.declared_settings().values() if type(each.default) in (int, float)]
    ranges = [(f"`{each.name}`", f"{each.least:,.10g}", f"{each.most:,.10g}") for each in numbers]
    return f"{_table(('What', 'At most'), limits.items())}\n\n{_table(('Setting', 'Least', 'Most'), ranges)}"


def _glossary() -> str:
    return _table(("Term", "Meaning"), sorted(GLOSSARY.items(), key=lambda entry: entry[0].casefold()))


def _reference_rates(name: str) -> str:
    rows, bands = [], load_model(name).bands
    names = {key: title for key, title in METHOD_NAMES.items() if any(key in band.references for band in bands)}
    for band in bands:
        for kind, trials in band.references["wiam"].by_kind.items():
            found = (band.references[key].by_kind.get(kind) if key in band.references else None for key in names)
            rates = [f"{100 * each.equal_error.rate:.1f}" if each else "" for each in found]
            turn = "turned" if band.gallery_turn[0] else "frontal"
            rows.append(
                (f"{band.low:.0f}–{band.high:.0f}°".removeprefix("0–"), turn, kind, len(trials.genuine), *rates)
            )
    return _table(("Yaws apart", "Gallery", "Photos", "Genuine pairs", *names.values()), rows)


_TABLES: dict[str, Callable[[], str]] = {
    "commands": _commands,
    "keys": _keys,
    "limits": _limits,
    "glossary": _glossary,
    "photos": partial(_reference_rates, "photos"),
    "rendered": partial(_reference_rates, "rendered"),
}

if __name__ == "__main__":
    for path in REFERENCE.glob("*.md"):
        path.write_text(filled(path.read_text("utf-8")), "utf-8")
