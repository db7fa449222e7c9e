"""The open command."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from faceviz.errors import InputError
from faceviz.gui.page_registry import PAGES

_SIDES = range(320, 8193)

Page = StrEnum("Page", {key: key for key in PAGES})  # type: ignore[misc]
_FIRST_PAGE = next(iter(Page))


class ThemeName(StrEnum):
    light = "light"
    dark = "dark"
    projector = "projector"


def open_window(
    photos: Annotated[list[Path] | None, typer.Argument(metavar="[GALLERY PROBE]")] = None,
    page: Annotated[Page, typer.Option(help="The page to show first.")] = _FIRST_PAGE,
    theme: Annotated[ThemeName | None, typer.Option(help="Default: light or dark, as the system is.")] = None,
    size: Annotated[str | None, typer.Option(metavar="1280x720", help="The window's size.")] = None,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Save the finished window as a picture, then exit.")
    ] = None,
) -> None:
    """Open the window, on two photos or on an example."""
    if photos and len(photos) != 2:
        raise InputError(f"{photos[-1]}: open takes two photos, a gallery and a probe, or none. Give both.")
    dimensions = _parse_size(size) if size else None

    from faceviz.gui.platform_check import require_display

    require_display(may_go_offscreen=screenshot is not None)

    from faceviz.gui.app import run

    raise typer.Exit(run(photos or [], page.value, theme, dimensions, screenshot))


def _parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)[xX×](\d+)", text.strip())
    if not match or int(match[1]) not in _SIDES or int(match[2]) not in _SIDES:
        raise InputError(
            f"--size {text}: give a width and a height from {_SIDES[0]} to {_SIDES[-1]}, such as 1280x720."
        )
    return int(match[1]), int(match[2])
