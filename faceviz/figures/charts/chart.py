"""A chart as plain values. pyqtgraph draws it in the window, and matplotlib for print.

A colour is a name that `Theme.colour` knows. Widths and radii are in pixels at the smallest scale. All text is plain.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from faceviz.engine.arrays import Floats, Pixels

Place: TypeAlias = tuple[float, float]
Side: TypeAlias = Literal["above", "below", "left", "right", "on"]

# On the screen, whose y points down.
SIDES: dict[Side, tuple[int, int]] = {"above": (0, -1), "below": (0, 1), "left": (-1, 0), "right": (1, 0), "on": (0, 0)}


class Layer:
    """A part of a chart. Layers are drawn in their order, and one with a `label` enters the legend."""


@dataclass(frozen=True, eq=False)
class Line(Layer):
    """A line, with a gap at each NaN. A `halo` keeps it visible on any picture."""

    x: ArrayLike
    y: ArrayLike
    colour: str = "text"
    label: str = ""
    width: float = 2.0
    dashed: bool = False
    arrow: bool = False
    opacity: float = 1.0
    halo: bool = False

    @classmethod
    def through(cls, points: Floats, colour: str, **look: Any) -> "Line":
        return cls(points[:, 0], points[:, 1], colour, **look)


@dataclass(frozen=True, eq=False)
class Area(Layer):
    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    colour: str
    label: str = ""
    opacity: float = 0.5


@dataclass(frozen=True, eq=False)
class Dots(Layer):
    """Dots at `places` (n, 2). `colour` is one for all or one each, and `marker` is one of matplotlib's letters."""

    places: ArrayLike
    colour: str | Sequence[str] = "muted"
    label: str = ""
    radius: float = 2.5
    opacity: float = 1.0
    marker: str = "o"
    hollow: bool = False
    edge: str = ""


class Marker(Dots):
    """One dot that marks a place, and cannot be pointed at."""


@dataclass(frozen=True, eq=False)
class Boxes(Layer):
    """Bars, upright or level. The four edges broadcast together, and `colour` is one for all or one each."""

    left: ArrayLike
    right: ArrayLike
    low: ArrayLike
    high: ArrayLike
    colour: str | Sequence[str] = "accent"
    label: str = ""
    opacity: float = 1.0

    @property
    def edges(self) -> Floats:
        """The left, right, low and high edges (4, boxes)."""
        return np.array(np.broadcast_arrays(*map(np.atleast_1d, (self.left, self.right, self.low, self.high))), float)


@dataclass(frozen=True, eq=False)
class Image(Layer):
    """Grey, RGB or RGBA pixels. `box` is the x and y of the first pixel's outer corner, then of the last one's."""

    pixels: Pixels
    box: tuple[float, float, float, float]
    smooth: bool = True


@dataclass(frozen=True, eq=False)
class Tiles(Layer):
    """Small square pictures (n, side, side, 3), centred on `places` (n, 2) of a chart that is to scale.

    In a lesson, tiles fly to those of the same `name` in the next picture, even if one of the two is not shown.
    """

    name: str
    pixels: Pixels
    places: Floats
    sizes: Floats
    opacity: float = 1.0
    is_shown: bool = True


@dataclass(frozen=True)
class Note(Layer):
    """Text placed `gap` pixels to one `side` of a point, kept inside the chart. `fill` is the colour behind it.

    `upright` words read from the bottom to the top.
    """

    at: Place
    text: str
    colour: str = "text"
    side: Side = "above"
    bold: bool = True
    gap: float = 3.0
    fill: str = "card"
    upright: bool = False


@dataclass(frozen=True)
class Axis:
    """An axis with `low` at the left or bottom. `ticks` are (value, text); if None, `word` formats automatic ones."""

    low: float
    high: float
    label: str = ""
    ticks: Sequence[tuple[float, str]] | None = None
    word: Callable[[float], str] | None = None
    grid: bool = False


@dataclass(frozen=True, eq=False)
class Chart:
    """Layers on two axes, whose units are equal if `to_scale`. A `bare` chart has no axes, a `framed` one an outline.

    A `rendered` one is marked as showing a rendered head, and a `banner` is a message across its foot.
    """

    title: str
    x: Axis
    y: Axis
    layers: Sequence[Layer]
    to_scale: bool = False
    bare: bool = False
    rendered: bool = False
    banner: str = ""
    framed: bool = False

    @cached_property
    def legend(self) -> list[Line | Area | Dots | Boxes]:
        keyed = (layer for layer in self.layers if isinstance(layer, Line | Area | Dots | Boxes) and layer.label)
        return list({layer.label: layer for layer in keyed}.values())


def picture_chart(width: float, height: float, *layers: Layer, rendered: bool = False, banner: str = "") -> Chart:
    """A chart in a picture's own pixels, from its top left corner."""
    return Chart("", Axis(0, width), Axis(height, 0), layers, True, True, rendered, banner)


def photo(title: str, pixels: Pixels, *layers: Layer, rendered: bool = False, smooth: bool = True) -> Chart:
    """A picture with layers over it, in its own pixels from the top left corner."""
    height, width = pixels.shape[:2]
    image = Image(pixels, (0, 0, width, height), smooth)
    return Chart(title, Axis(0, width), Axis(height, 0), (image, *layers), to_scale=True, bare=True, rendered=rendered)


def colour_bar(colours: Pixels, labels: Sequence[str]) -> Chart:
    """A scale of `colours` (n, 3) with evenly spaced labels."""
    ticks = tuple(zip(np.linspace(0, 1, len(labels)).tolist(), labels, strict=True))
    scale = Image(colours[None], (0, 0, 1, 1))
    return Chart("", Axis(0, 1, ticks=ticks), Axis(0, 1, ticks=()), (scale,))


def level_marks(level: float) -> tuple[Line, ...]:
    """The mark on a colour bar, at a level from 0 to 1."""
    x = [min(max(level, 0.01), 0.99)] * 2
    return (Line(x, (0, 1), "card", width=4.5), Line(x, (0, 1), "text", width=2)) if np.isfinite(level) else ()


def ellipse(centre: ArrayLike, covariance: ArrayLike, reach: float = 2.0) -> tuple[Floats, Floats]:
    """The x and y of a 2-D Gaussian's contour, `reach` standard deviations out."""
    variances, directions = np.linalg.eigh(np.asarray(covariance, float))
    angles = np.linspace(0, 2 * np.pi, 73)
    x, y = directions * reach * np.sqrt(np.maximum(variances, 0)) @ np.array([np.cos(angles), np.sin(angles)])
    return x + np.asarray(centre)[0], y + np.asarray(centre)[1]


def rectangle(left: float, top: float, width: float, height: float) -> tuple[Floats, Floats]:
    return left + width * np.array([0.0, 1, 1, 0, 0]), top + height * np.array([0.0, 0, 1, 1, 0])
