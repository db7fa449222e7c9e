"""Making and saving figures for print, all in one style. A file is written whole or not at all."""

import contextlib
import io
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import matplotlib
from matplotlib.figure import Figure

from faceviz.errors import InputError
from faceviz.figures.theme import LIGHT
from faceviz.storage.atomic import write_bytes

_STYLE: Any = {
    "font.size": 8,
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "text.color": LIGHT.text,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_DPI, _NOTEBOOK_PIXELS = 200, 1320
# matplotlib's settings are global, and both of the window's threads may export.
_one_at_a_time, _is_styled = threading.RLock(), threading.Lock()


class PrintFigure(Figure):
    """A figure that a notebook shows even if pyplot has never been imported."""

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        with _print_style():
            self.savefig(file, format="png", dpi=_NOTEBOOK_PIXELS / self.get_figwidth())
        return file.getvalue()


@contextlib.contextmanager
def print_figure(inches: tuple[float, float], layout: Literal["constrained"] | None = None) -> Iterator[PrintFigure]:
    with _print_style():
        yield PrintFigure(inches, layout=layout)


@contextlib.contextmanager
def saved_figure(
    path: Path, inches: tuple[float, float], layout: Literal["constrained"] | None = None, dpi: int = _DPI
) -> Iterator[Figure]:
    with print_figure(inches, layout) as figure:
        yield figure
        save_figure(path, figure, dpi)


def require_figure_name(path: Path) -> None:
    if path.suffix.lower() not in (".pdf", ".svg", ".png"):
        raise InputError(f"{path}: a figure's name must end in .pdf, .svg or .png. Change its ending.")


def save_figure(path: Path, figure: Figure, dpi: int = _DPI) -> None:
    require_figure_name(path)
    file = io.BytesIO()  # On a full disk, matplotlib's PDF writer fails again as it cleans up, and hides the cause.
    with _print_style():
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=dpi)
    write_bytes(path, file.getvalue())


@contextlib.contextmanager
def _print_style() -> Iterator[None]:
    """Apply faceviz's style in place of the user's matplotlibrc. A nested block keeps the outer block's changes."""
    with _one_at_a_time, matplotlib.rc_context(), warnings.catch_warnings(), contextlib.ExitStack() as outermost:
        if not _is_styled.locked():
            outermost.enter_context(_is_styled)
            matplotlib.rcdefaults()
            matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")  # From a file name in another script.
        yield
