"""Turns a demo's picture into charts and tables, each with its box, for the window's stage and for print."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from faceviz.figures.charts.chart import Axis, Boxes, Chart, Layer, Line, Note
from faceviz.figures.pair.patch_maps import map_layers, patch_cells
from faceviz.figures.pair.score_curves import STRIP_KEY, Pin, score_strip
from faceviz.figures.theme import Theme, mark_of
from faceviz.learn.pictures import Bars, Column, FaceMap, Picture, Row, Strips, Table
from faceviz.workflows import wording

_GAP, _TALLEST_BAR, _TALLEST_STRIP, _COLOUR_BAR = 12, 46, 72, 9
# Under this width, a colour bar has room for words alone.
_NARROW = 200
# A bar's top and foot as fractions of its row, and the height of a strip with its heading.
_BAR_TOP, _BAR_FOOT, _HEADED_STRIP = 0.52, 0.86, 1.5


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def trimmed(self, above: float, below: float) -> "Box":
        return self._replace(top=self.top + above, height=self.height - above - below)

    def middle(self, height: float) -> "Box":
        """The middle of the box, at most that high."""
        spare = max(self.height - height, 0) / 2
        return self.trimmed(spare, spare)

    def columns(self, weights: Sequence[float], gap: float) -> list["Box"]:
        unit = (self.width - gap * (len(weights) - 1)) / (sum(weights) or 1)
        return [
            self._replace(left=self.left + unit * sum(weights[:index]) + gap * index, width=unit * weight)
            for index, weight in enumerate(weights)
        ]

    def rows(self, weights: Sequence[float], gap: float = 0) -> list["Box"]:
        flipped = Box(self.top, self.left, self.height, self.width).columns(weights, gap)
        return [Box(top, left, height, width) for left, top, width, height in flipped]


@dataclass(frozen=True)
class Ruler:
    """The measures of a screen or a page: a `pixel`, a line of text, and the lines of the strips' key by its width."""

    theme: Theme
    pixel: float
    line_height: float
    key_lines: Callable[[float], int]

    def title_height(self, title: str) -> float:
        return self.line_height + 5 * self.pixel if title else 0


Placed: TypeAlias = Iterator[tuple[Chart | Table, Box]]


def placed(ruler: Ruler, picture: Picture, box: Box) -> Placed:
    if isinstance(picture, Row):
        weights, gap = picture.weights or [1] * len(picture.parts), _GAP * ruler.pixel
        boxes = box.rows(weights, gap / 2) if isinstance(picture, Column) else box.columns(weights, gap)
        for part, its_box in zip(picture.parts, boxes, strict=True):
            yield from placed(ruler, part, its_box)
    elif isinstance(picture, FaceMap):
        yield from _face_map(ruler, picture, box)
    elif isinstance(picture, Strips):
        yield from _strips(ruler, picture, box)
    elif isinstance(picture, Bars):
        height = ruler.title_height(picture.title) + _TALLEST_BAR * ruler.pixel * len(picture.bars)
        yield _bar_chart(picture), box.middle(height)
    elif isinstance(picture, Chart):
        yield replace(picture, framed=not picture.bare), box
    else:
        yield picture, box


def _face_map(ruler: Ruler, face: FaceMap, box: Box) -> Placed:
    left, top, width, height = face.window or (0, 0, *face.crop.shape[::-1])
    layers = *map_layers(face.crop, patch_cells(face.patch_map, face.grid, face.used)), *face.marks
    x, y = Axis(left, left + width), Axis(top + height, top)
    chart = Chart(face.title, x, y, layers, True, True, face.rendered, face.patch_map.note)
    if not face.legend:
        yield chart, box
        return
    above, gap = ruler.title_height(face.title), 5 * ruler.pixel
    bar = (_COLOUR_BAR + 3) * ruler.pixel + ruler.line_height
    scale = min(box.width / width, (box.height - above - gap - bar) / height)
    whole = box.middle(above + scale * height + gap + bar)
    yield chart, whole.trimmed(0, gap + bar)
    under = Box(box.left + (box.width - scale * width) / 2, whole.top + whole.height - bar, scale * width, bar)
    yield face.patch_map.colour_bar(brief=under.width < _NARROW * ruler.pixel), under


def _strips(ruler: Ruler, strips: Strips, box: Box) -> Placed:
    """The strips in their boxes. The first carries the title and the last the key, in room of their own."""
    above, below = ruler.title_height(strips.title), ruler.line_height * ruler.key_lines(box.width)
    count = len(strips.rows)
    boxes = box.trimmed(above, below).middle(_TALLEST_STRIP * ruler.pixel * count).rows([1] * count)
    for place, ((method, name, score), row) in enumerate(zip(strips.rows, boxes, strict=True)):
        strip = score_strip(Pin(score, mark_of(ruler.theme, method, [method])))
        assert strip, "A demo's scores have references."
        verdict, colour = wording.verdict_word(score.verdict), ruler.theme.verdict_colour(score.verdict)
        is_first, is_last = place == 0, place == count - 1
        layers = [
            *strip.layers,
            Note((strip.x.low, 1), f"{name}  {wording.number(score.score, 2)}", method, gap=0, fill=""),
            Note((strip.x.high, 1), verdict, colour, bold=score.verdict in ("same", "different"), gap=0, fill=""),
            *(STRIP_KEY if is_last else ()),
        ]
        chart = replace(strip, title=strips.title if is_first else "", y=Axis(-0.1, _HEADED_STRIP), layers=layers)
        yield chart, row.trimmed(-above * is_first, -below * is_last)


def _bar_chart(bars: Bars) -> Chart:
    """A row for each bar, from the top. The notes are held inside the chart, which aligns them with its sides."""
    count = len(bars.bars)
    tops, feet = np.arange(count) + _BAR_TOP, np.arange(count) + _BAR_FOOT
    layers: list[Layer] = [
        Boxes(bars.low, bars.high, tops, feet, "well"),
        Boxes(0, [bar.value for bar in bars.bars], tops, feet, [bar.colour for bar in bars.bars]),
    ]
    for bar, top, foot in zip(bars.bars, tops, feet, strict=True):
        layers.append(Note((bars.low, top), bar.label, bold=False, gap=1, fill=""))
        layers.append(Note((bars.high, top), bar.text, gap=1, fill=""))
        if bars.low < 0 < bars.high:
            layers.append(Line((0, 0), (top - 0.05, foot + 0.05), "muted", width=1))
    return Chart(bars.title, Axis(bars.low, bars.high), Axis(count, 0), layers, bare=True)
