"""What a demo shows, as plain values: charts with handles on them, a few other panels, and how they share the stage.

A colour is a name that `Theme.colour` knows. All text is plain.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.engine.methods.free_parts.patches import PatchGrid
from faceviz.figures.charts.chart import Chart, Layer
from faceviz.figures.pair.patch_maps import PatchMap


@dataclass(frozen=True)
class Grip:
    """Ties a handle's coordinate to a Slider: coordinate = origin + scale * value."""

    control: str
    origin: float = 0.0
    scale: float = 1.0

    def at(self, values: Mapping[str, float | str]) -> float:
        return self.origin + self.scale * float(values[self.control])


@dataclass(frozen=True)
class Handle(Layer):
    """A knob to drag. Along each axis it follows a Grip, or stays at a fixed coordinate."""

    x: Grip | float
    y: Grip | float
    colour: str = "accent"
    text: str = ""


@dataclass(frozen=True, eq=False)
class FaceMap:
    """A crop under a patch map, as the Compare page draws it. `window` is the left, top, width and height to show."""

    title: str
    crop: Floats
    grid: PatchGrid
    patch_map: PatchMap
    rendered: bool
    legend: bool = True
    used: Bools | None = None
    marks: Sequence[Layer] = ()
    window: tuple[float, float, float, float] | None = None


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
    """A table whose cells are a text, or a text and its colour. A `matrix` has brackets, any other a heading row."""

    title: str
    rows: Sequence[Sequence[str | tuple[str, str]]]
    matrix: bool = False


@dataclass(frozen=True, eq=False)
class Row:
    """Pictures side by side. Without `weights`, they share the room evenly."""

    parts: Sequence["Picture"]
    weights: Sequence[float] = ()


class Column(Row):
    pass


Panel: TypeAlias = Chart | FaceMap | Strips | Bars | Table
Picture: TypeAlias = Panel | Row
