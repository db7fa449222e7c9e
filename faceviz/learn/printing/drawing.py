"""A step's picture as a page of a PDF, laid out as the stage would lay it out."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from matplotlib.figure import Figure

from faceviz.figures.charts.chart import Axis, Chart, Layer, Line, Marker, Note
from faceviz.figures.charts.greyscale import in_one_ramp, keyed_colours
from faceviz.figures.charts.printing import LINE_HEIGHT, POINTS_PER_PIXEL, draw_in_box
from faceviz.figures.charts.saving import saved_figure
from faceviz.figures.theme import LIGHT
from faceviz.learn.demo import Value
from faceviz.learn.pictures import Grip, Handle, Picture, Table
from faceviz.learn.placement import Box, Ruler, placed

# In points. The page is then scaled to its place, with its text.
WIDTH, HEIGHT = 430, 245
DOTS_PER_INCH = 240

Placed: TypeAlias = list[tuple[Chart, Box]]

_RULER = Ruler(LIGHT, POINTS_PER_PIXEL, LINE_HEIGHT, lambda width: 1 + (width < 210) + (width < 135))
_ROW, _COLUMN = 15, 62


def charts_of(picture: Picture, values: Mapping[str, Value]) -> Placed:
    """The picture as charts alone, with a dot for each handle."""
    parts = placed(_RULER, picture, Box(3, 2, WIDTH - 6, HEIGHT - 4))
    return [
        _table_chart(part, box) if isinstance(part, Table) else (replace(part, layers=[*_layers(part, values)]), box)
        for part, box in parts
    ]


def reworded(chart: Chart, change: Callable[[str], str]) -> Chart:
    """The chart with its words changed, but for the numbers along its axes. Its banner, which explains it, goes."""

    def layer_of(layer: Layer) -> Layer:
        if isinstance(layer, Note):  # A verdict's colour would tell what its words no longer do.
            return layer if (text := change(layer.text)) == layer.text else replace(layer, text=text, colour="text")
        return replace(layer, label=change(label)) if (label := getattr(layer, "label", "")) else layer  # type: ignore[type-var]

    ticks = chart.y.ticks and [(at, change(text) if text[:1].isalpha() else text) for at, text in chart.y.ticks]
    layers = [*map(layer_of, chart.layers)]
    return replace(chart, title=change(chart.title), y=replace(chart.y, ticks=ticks), layers=layers, banner="")


def draw_charts(figure: Figure, charts: Placed, for_grey: bool = False) -> None:
    """Draw in the screen's colours, or `for_grey` print with hatchings and with scales that run from dark to light."""
    patterned = keyed_colours([chart for chart, _ in charts]) if for_grey else ()
    for chart, box in charts:
        draw_in_box(figure, in_one_ramp(chart) if for_grey else chart, box, patterned)


def save_picture(path: Path, picture: Picture, values: Mapping[str, Value], credit: str) -> None:
    """Save a step's picture as a figure, with the credit under it."""
    height = HEIGHT + LINE_HEIGHT * bool(credit)
    with saved_figure(path, (WIDTH / 72, height / 72), dpi=2 * DOTS_PER_INCH) as figure:
        draw_charts(figure, charts_of(picture, values))
        figure.text(0.01, 0.01, credit, size=5, color=LIGHT.muted)


def _layers(chart: Chart, values: Mapping[str, Value]) -> Iterator[Layer]:
    for layer in chart.layers:
        if isinstance(layer, Handle):
            x, y = (side.at(values) if isinstance(side, Grip) else side for side in (layer.x, layer.y))
            yield Marker([(x, y)], layer.colour, radius=5, edge="card")
            is_high = (y - chart.y.low) / (chart.y.high - chart.y.low) > 0.85
            yield Note((x, y), layer.text, layer.colour, "below" if is_high else "above", gap=8)
        else:
            yield layer


def _table_chart(table: Table, box: Box) -> tuple[Chart, Box]:
    """A table as notes on a grid, with a rule under its heading or else brackets."""
    cells = [[(cell, "") if isinstance(cell, str) else cell for cell in row] for row in table.rows]
    down, across = len(cells), len(cells[0])
    layers: list[Layer] = []
    for row, its_cells in enumerate(cells):
        for column, (text, colour) in enumerate(its_cells):
            is_value = table.matrix or bool(row and column)
            x, side = (column + 0.5, "on") if table.matrix else (column + 1, "left") if column else (0, "right")
            layers.append(Note((x, row + 0.5), text, colour or "text", side, is_value, gap=0, fill=""))  # type: ignore[arg-type]
    if table.matrix:
        for edge, tip in ((0.02, 0.15), (across - 0.02, across - 0.15)):
            layers.append(Line((tip, edge, edge, tip), (0.05, 0.05, down - 0.05, down - 0.05), width=1.3))
    else:
        layers.append(Line((0, across), (1, 1), "muted", width=1))
    spare = max(box.width / (_COLUMN * (0.55 if table.matrix else 1)) - across, 0) / 2
    chart = Chart(table.title, Axis(-spare, across + spare), Axis(down, 0), layers, bare=True)
    return chart, box.middle(_RULER.title_height(table.title) + _ROW * down)
