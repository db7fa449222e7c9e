"""What a demo shows, as plain values. The Learn page draws them, in the theme's colours and at any size.

A colour is a name: a Theme field (text, muted, line, accent, same, different, warning, genuine, impostor), a method's
key, or one of SERIES. Widths and radii are in pixels at the smallest scale. All text is plain.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from faceviz.engine.arrays import Floats, Pixels
from faceviz.engine.evaluation.reference import MethodScore
from faceviz.engine.free_parts.patches import PatchGrid
from faceviz.figures.patch_maps import PatchMap

SERIES = ("blue", "orange", "green", "purple", "pink", "gold")

Place: TypeAlias = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Line:
    """NaN lifts the pen. Any layer with a `label` enters its chart's legend."""

    x: ArrayLike
    y: ArrayLike
    colour: str = "text"
    label: str = ""
    width: float = 2.0
    dashed: bool = False
    arrow: bool = False
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Area:
    """Filled between `low` and `high`."""

    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    colour: str
    label: str = ""
    opacity: float = 0.5


@dataclass(frozen=True, eq=False)
class Dots:
    """`places` are (n, 2). `marker` is one of matplotlib's letters."""

    places: ArrayLike
    colour: str = "muted"
    label: str = ""
    radius: float = 2.5
    opacity: float = 1.0
    marker: str = "o"


@dataclass(frozen=True, eq=False)
class Image:
    """Grey, RGB or RGBA. `box` is the x and y of the first pixel's outer corner, then of the last one's."""

    pixels: Pixels
    box: tuple[float, float, float, float]
    smooth: bool = True


@dataclass(frozen=True)
class Note:
    """Words on one `side` of a place, kept inside the chart."""

    at: Place
    text: str
    colour: str = "text"
    side: Literal["above", "below", "left", "right", "on"] = "above"


@dataclass(frozen=True)
class Grip:
    """Ties a handle's coordinate to a Slider: coordinate = origin + scale * value."""

    control: str
    origin: float = 0.0
    scale: float = 1.0


@dataclass(frozen=True)
class Handle:
    """A knob to drag. Along each axis it follows a Grip, or stays at a fixed coordinate."""

    x: Grip | float
    y: Grip | float
    colour: str = "accent"
    text: str = ""


Layer: TypeAlias = Line | Area | Dots | Image | Note | Handle


@dataclass(frozen=True)
class Axis:
    """`low` is at the left or the bottom. `ticks` are (value, text); None picks round ones."""

    low: float
    high: float
    label: str = ""
    ticks: Sequence[tuple[float, str]] | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    """With `to_scale`, a unit is as long on both axes. A `bare` chart has no frame, ticks or axis labels."""

    title: str
    x: Axis
    y: Axis
    layers: Sequence[Layer]
    to_scale: bool = False
    bare: bool = False
    rendered: bool = False


@dataclass(frozen=True, eq=False)
class FaceMap:
    """A crop under a patch map, as the Compare page draws it."""

    title: str
    crop: Floats
    grid: PatchGrid
    patch_map: PatchMap
    rendered: bool
    legend: bool = True


@dataclass(frozen=True, eq=False)
class Strips:
    """Scores over their reference scores, as the Compare page draws them. A row is a method's key, a name, a score."""

    title: str
    rows: Sequence[tuple[str, str, MethodScore]]


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str
    colour: str = "accent"


@dataclass(frozen=True, eq=False)
class Bars:
    """Level bars, which grow from zero or from the end of the range that is nearest to it."""

    title: str
    bars: Sequence[Bar]
    low: float = 0.0
    high: float = 1.0


@dataclass(frozen=True, eq=False)
class Table:
    """A cell is a text, or a text and its colour. A `matrix` has brackets, and any other table a heading row."""

    title: str
    rows: Sequence[Sequence[str | tuple[str, str]]]
    matrix: bool = False


@dataclass(frozen=True, eq=False)
class Row:
    """Without `weights`, the parts share the room evenly."""

    parts: Sequence["Picture"]
    weights: Sequence[float] = ()


class Column(Row):
    pass


Panel: TypeAlias = Chart | FaceMap | Strips | Bars | Table
Picture: TypeAlias = Panel | Row


def photo(title: str, pixels: Pixels, *layers: Layer, rendered: bool = False, smooth: bool = True) -> Chart:
    """A picture with layers over it, in its own pixels from the top left corner."""
    height, width = pixels.shape[:2]
    image = Image(pixels, (0, 0, width, height), smooth)
    return Chart(title, Axis(0, width), Axis(height, 0), (image, *layers), to_scale=True, bare=True, rendered=rendered)


def ellipse(centre: ArrayLike, covariance: ArrayLike, reach: float = 2.0) -> tuple[Floats, Floats]:
    """The x and y of a 2-D Gaussian's contour, `reach` standard deviations out."""
    variances, directions = np.linalg.eigh(np.asarray(covariance, float))
    angles = np.linspace(0, 2 * np.pi, 73)
    x, y = directions * reach * np.sqrt(np.maximum(variances, 0)) @ np.array([np.cos(angles), np.sin(angles)])
    return x + np.asarray(centre)[0], y + np.asarray(centre)[1]


def rectangle(left: float, top: float, width: float, height: float) -> tuple[Floats, Floats]:
    return left + width * np.array([0.0, 1, 1, 0, 0]), top + height * np.array([0.0, 0, 1, 1, 0])
