"""Turns a demo's picture into charts and tables, each with its box on the stage."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from PySide6.QtCore import QRectF

from faceviz.figures.charts import Axis, Boxes, Chart, Layer, Line, Note, picture_chart
from faceviz.figures.patch_maps import map_layers, patch_cells
from faceviz.figures.score_curves import STRIP_KEY, Pin, score_strip
from faceviz.figures.theme import mark_of
from faceviz.gui.charts.legend import legend_rows
from faceviz.gui.widgets.canvas import Canvas, columns, fitted, rows
from faceviz.learn.pictures import Bars, Column, FaceMap, Picture, Row, Strips, Table
from faceviz.workflows import wording

Placed: TypeAlias = Iterator[tuple[Chart | Table, QRectF]]

_GAP, _TALLEST_BAR, _TALLEST_STRIP, _COLOUR_BAR = 12, 46, 72, 9
# A bar's top and foot as fractions of its row, and the height of a strip with its heading.
_BAR_TOP, _BAR_FOOT, _HEADED_STRIP = 0.52, 0.86, 1.5


def placed(stage: Canvas, picture: Picture, box: QRectF) -> Placed:
    if isinstance(picture, Row):
        weights = picture.weights or [1] * len(picture.parts)
        if isinstance(picture, Column):
            boxes = [_flipped(each) for each in columns(_flipped(box), weights, stage.px(_GAP / 2))]
        else:
            boxes = columns(box, weights, stage.px(_GAP))
        for part, its_box in zip(picture.parts, boxes, strict=True):
            yield from placed(stage, part, its_box)
    elif isinstance(picture, FaceMap):
        yield from _face_map(stage, picture, box)
    elif isinstance(picture, Strips):
        yield from _strips(stage, picture, box)
    elif isinstance(picture, Bars):
        height = title_height(stage, picture.title) + stage.px(_TALLEST_BAR) * len(picture.bars)
        yield _bar_chart(picture), middle(box, height)
    elif isinstance(picture, Chart):
        yield replace(picture, framed=not picture.bare), box
    else:
        yield picture, box


def title_height(canvas: Canvas, title: str) -> float:
    """The room that a ChartView gives that title."""
    return canvas.line_height + canvas.px(5) if title else 0


def middle(box: QRectF, height: float) -> QRectF:
    """The middle of the box, at most that high."""
    spare = max(box.height() - height, 0) / 2
    return box.adjusted(0, spare, 0, -spare)


def _face_map(stage: Canvas, face: FaceMap, box: QRectF) -> Placed:
    height, width = face.crop.shape
    layers = map_layers(face.crop, patch_cells(face.patch_map, face.grid))
    chart = picture_chart(width, height, *layers, rendered=face.rendered, banner=face.patch_map.note)
    chart = replace(chart, title=face.title)
    if not face.legend:
        yield chart, box
        return
    gap, bar = stage.px(5), stage.px(_COLOUR_BAR + 3) + stage.line_height
    picture = fitted(box.adjusted(0, title_height(stage, face.title), 0, -gap - bar), width, height)
    yield chart, middle(box, picture.height() + title_height(stage, face.title)).translated(0, -(gap + bar) / 2)
    yield face.patch_map.colour_bar(), QRectF(picture.left(), picture.bottom() + gap, picture.width(), bar)


def _strips(stage: Canvas, strips: Strips, box: QRectF) -> Placed:
    """The strips in their boxes. The first carries the title and the last the key, in room of their own."""
    above, below = (
        title_height(stage, strips.title),
        stage.line_height * len(legend_rows(stage, STRIP_KEY, box.width())),
    )
    count = len(strips.rows)
    boxes = rows(middle(box.adjusted(0, above, 0, -below), stage.px(_TALLEST_STRIP) * count), count)
    for place, ((method, name, score), row) in enumerate(zip(strips.rows, boxes, strict=True)):
        strip = score_strip(Pin(score, mark_of(stage.theme, method, [method])))
        assert strip, "A demo's scores have references."
        verdict, colour = wording.VERDICT_LABELS[score.verdict], stage.theme.verdict_colour(score.verdict)
        is_first, is_last = place == 0, place == count - 1
        layers = [
            *strip.layers,
            Note((strip.x.low, 1), f"{name}  {wording.number(score.score, 2)}", method, gap=0, fill=""),
            Note((strip.x.high, 1), verdict, colour, bold=score.verdict in ("same", "different"), gap=0, fill=""),
            *(STRIP_KEY if is_last else ()),
        ]
        chart = replace(strip, title=strips.title if is_first else "", y=Axis(-0.1, _HEADED_STRIP), layers=layers)
        yield chart, row.adjusted(0, -above * is_first, 0, below * is_last)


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


def _flipped(box: QRectF) -> QRectF:
    return QRectF(box.y(), box.x(), box.height(), box.width())
