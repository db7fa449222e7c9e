"""The open command."""

import contextlib
import gc
import re
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from faceviz.errors import InputError
from faceviz.gui.page_registry import PAGES

_SIDES = range(320, 8193)

Page = StrEnum("Page", {key: key for key in PAGES})  # type: ignore[misc]


class ThemeName(StrEnum):
    light = "light"
    dark = "dark"
    projector = "projector"


def open_window(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[GALLERY PROBE | WORKSPACE | LESSON]")] = None,
    against: Annotated[
        Path | None, typer.Option(metavar="PROBE2", help="A second probe for the same gallery, on Compare.")
    ] = None,
    details: Annotated[bool, typer.Option("--details", help="Open in Details, not in the simple view.")] = False,
    page: Annotated[
        Page | None, typer.Option(help="The page to show first. Default: a workspace's, or compare.")
    ] = None,
    lesson: Annotated[
        str | None, typer.Option(metavar="NAME", help="A lesson for the Learn page: its name, number or file.")
    ] = None,
    walk: Annotated[
        int | None, typer.Option(metavar="N", help="Open the walk-through of the pair, at step N from 1.")
    ] = None,
    theme: Annotated[ThemeName | None, typer.Option(help="Default: light or dark, as the system is.")] = None,
    size: Annotated[str | None, typer.Option(metavar="1280x720", help="The window's size.")] = None,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Save the finished window as a picture, then exit.")
    ] = None,
) -> None:
    """Open the window, on two photos, a workspace, a lesson or an example."""
    from faceviz.storage.workspaces.files import is_workspace

    paths = paths or []
    if len(paths) == 1 and paths[0].suffix.lower() == ".lesson" and not lesson:
        lesson, paths = str(paths[0]), []
    if len(paths) == 1 and not paths[0].exists():
        raise InputError(f"{paths[0]}: there is no such file. Give a workspace, or two photos.")
    if len(paths) > 2 or (len(paths) == 1 and not (is_workspace(paths[0]) or paths[0].suffix.lower() == ".json")):
        raise InputError(f"{paths[-1]}: open takes two photos, a gallery and a probe, or one workspace. Give either.")
    if against:
        if len(paths) != 2:
            raise InputError(f"--against {against}: is a second probe. Give a gallery and a probe before it.")
        paths = [*paths, against]
    dimensions = _parse_size(size) if size else None
    page_key, opened = page.value if page else None, None
    if lesson:
        from faceviz.learn.library import load_lesson

        if page_key not in (None, "learn") or len(paths) == 1:
            raise InputError(f"--lesson {lesson}: opens on the Learn page. Leave out the other page or the workspace.")
        page_key, opened = "learn", load_lesson(lesson)

    if walk is not None:
        from faceviz.learn.format.parsing import built_in_lesson
        from faceviz.storage.lesson_files import WALK_THROUGH

        if lesson or page_key not in (None, "learn") or len(paths) == 1:
            raise InputError(f"--walk {walk}: walks through two photos. Leave out the page, lesson or workspace.")
        page_key, opened = "learn", built_in_lesson(WALK_THROUGH)
        if not 1 <= walk <= len(opened.steps):
            raise InputError(f"--walk {walk}: there is no such step. Give one from 1 to {len(opened.steps)}.")

    from faceviz.gui.shell.startup import require_display

    require_display(may_go_offscreen=screenshot is not None)

    # From here on the window collects garbage itself. Collecting while Qt is imported would only cost time.
    gc.disable()
    try:
        with _preparing_the_first_pair(paths):
            from faceviz.gui.app import run

            step = (opened, (walk or 1) - 1) if opened else None
            raise typer.Exit(run(paths, page_key, theme, dimensions, screenshot, step, details))
    finally:
        gc.enable()


@contextlib.contextmanager
def _preparing_the_first_pair(paths: list[Path]) -> Iterator[None]:
    """Use the second core while the window is built. If anything fails, the window's own comparison will say so."""
    # PySide slows every import that follows its own, so these come first.
    from faceviz.pools.threads import beside_an_interface, thread_pool
    from faceviz.storage.models.files import load_model
    from faceviz.workflows.examples import prepare_opening_example

    with beside_an_interface(), thread_pool("first-pair") as pool:
        if not paths:
            prepare_opening_example(pool)
        elif paths[1:]:
            pool.submit(load_model, "photos")
        yield


def _parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)[xX×](\d+)", text.strip())
    if not match or int(match[1]) not in _SIDES or int(match[2]) not in _SIDES:
        raise InputError(
            f"--size {text}: give a width and a height from {_SIDES[0]} to {_SIDES[-1]}, such as 1280x720."
        )
    return int(match[1]), int(match[2])
