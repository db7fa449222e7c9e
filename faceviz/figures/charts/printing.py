"""Drawing a `Chart` with matplotlib."""

import itertools
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import PIL.Image
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from faceviz.figures.charts.chart import SIDES, Area, Axis, Boxes, Chart, Dots, Image, Layer, Line, Marker, Note, Tiles
from faceviz.figures.theme import LIGHT

POINTS_PER_PIXEL = 0.6
LINE_HEIGHT = 10.0

# The hatchings and markers that tell colours apart in grey print, by the colour's index in `patterned`.
_HATCHES = ("", "/////", ".....", "\\\\\\\\\\", "xxxx", "|||||")
_MARKERS = "os^Dvp"
_SHADE = "#101216"
_TILES_WIDTH = 1100


def draw_in_box(figure: Figure, chart: Chart, box: Sequence[float], patterned: Sequence[str] = ()) -> None:
    """Draw a chart with its title, legend and labels inside a box: left, top, width and height, in points."""
    if not isinstance(figure.canvas, FigureCanvasAgg):
        FigureCanvasAgg(figure)  # It keeps one renderer for all the measuring.
    point, (left, top, width, height) = figure.dpi / 72, box
    outer = Bbox.from_bounds(left * point, figure.bbox.height - (top + height) * point, width * point, height * point)
    axes = figure.add_axes(outer.transformed(figure.transFigure.inverted()).bounds)
    stamps = [
        Note((chart.x.low, chart.y.high), "rendered" * chart.rendered, "#FFFFFF", "on", False, fill=_SHADE),
        Note(((chart.x.low + chart.x.high) / 2, chart.y.low), chart.banner, "#FFFFFF", bold=False, fill=_SHADE),
    ]
    draw_chart(axes, replace(chart, title="", layers=[*chart.layers, *stamps]), patterned)
    axes.spines[:].set(visible=chart.framed, color=LIGHT.impostor)
    legend = _legend(axes, chart, outer.width)
    below = legend.get_window_extent().height + 2 * point if legend else 0
    above = (LINE_HEIGHT + 3) * point * bool(chart.title)
    foot, side = (0, 0) if chart.bare else _depths(axes, point)
    plot = Bbox.from_extents(outer.x0 + side, outer.y0 + below + foot, outer.x1, outer.y1 - above)
    axes.set_position(plot.transformed(figure.transFigure.inverted()))
    axes.apply_aspect()
    plot = axes.get_window_extent().frozen()
    if legend:
        at = figure.transFigure.inverted().transform((outer.x0 + outer.width / 2, plot.y0 - foot - 2 * point))
        legend.set_bbox_to_anchor(tuple(at), figure.transFigure)
    if not chart.bare:
        _fit_ticks(axes, chart, outer)
    for note in axes.texts:
        assert isinstance(note, Annotation)
        _keep_inside(note, plot.padded(-point), point)
    if chart.title:
        title = axes.annotate(chart.title, (0.5, 1), (0, 3), "axes fraction", "offset points", ha="center", va="bottom")
        title.set(weight="bold", size=8)
        title.set_fontsize(8 * min(1, outer.width / title.get_window_extent().width))
        _keep_inside(title, outer.padded(2 * point), point)


def _legend(axes: Axes, chart: Chart, width: float) -> Any:
    """The legend, in as few rows as fit."""
    handles = dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))
    labels, legend = [layer.label for layer in chart.legend if layer.label in handles], None
    look: dict[str, Any] = {"frameon": False, "fontsize": 7, "columnspacing": 1, "handletextpad": 0.4}
    look |= {"borderpad": 0.2, "borderaxespad": 0, "labelspacing": 0.25, "loc": "upper center"}
    for columns in range(len(labels), 0, -1):
        legend = axes.legend([handles[label] for label in labels], labels, ncols=columns, **look)
        if legend.get_window_extent().width <= width:
            break
    return legend


def _depths(axes: Axes, point: float) -> tuple[float, float]:
    """The room that the axes' labels take, under the plot and to its left."""
    axes.apply_aspect()
    plot, (across, up) = axes.get_window_extent(), (each.get_tightbbox() for each in (axes.xaxis, axes.yaxis))
    return plot.y0 - across.y0 + point if across else 0, plot.x0 - up.x0 + point if up else 0


def _fit_ticks(axes: Axes, chart: Chart, outer: Bbox) -> None:
    """Turn the labels at the ends inwards, drop those that would touch, and shrink a title that is too long."""
    middle, reach = (chart.x.low + chart.x.high) / 2, 0.5001 * abs(chart.x.high - chart.x.low)
    labels = [
        each for each in axes.get_xticklabels() if each.get_text() and abs(each.get_position()[0] - middle) < reach
    ]
    for label in labels:
        extent = label.get_window_extent()
        if extent.x0 < outer.x0 or extent.x1 > outer.x1:
            label.set_horizontalalignment("left" if extent.x0 < outer.x0 else "right")
    extents = [label.get_window_extent() for label in labels]

    def are_apart(stride: int) -> bool:
        return not any(a.overlaps(b) for a, b in itertools.pairwise(extents[::stride]))

    stride = next(filter(are_apart, itertools.count(1)))
    for place, label in enumerate(labels):
        label.set_visible(place % stride == 0)
    for title, side in ((axes.xaxis.label, "width"), (axes.yaxis.label, "height")):
        if length := getattr(title.get_window_extent(), side) * bool(title.get_text()):
            title.set_fontsize(7.5 * min(1, getattr(axes.get_window_extent(), side) / length))


def _keep_inside(note: Annotation, room: Bbox, point: float) -> None:
    note.set_annotation_clip(False)
    if (excess := note.get_window_extent().width / room.width) > 1.08:
        note.set_text(textwrap.fill(note.get_text(), max(int(0.9 * len(note.get_text()) / excess), 6)))
    extent = note.get_window_extent()
    across = max(room.x0 - extent.x0, min(room.x1 - extent.x1, 0))
    up = max(room.y0 - extent.y0, min(room.y1 - extent.y1, 0))
    note.xyann = note.xyann[0] + across / point, note.xyann[1] + up / point


def draw_chart(axes: Axes, chart: Chart, patterned: Sequence[str] = ()) -> None:
    """Draw a chart. Each of the `patterned` colours gets a hatching and a marker of its own, for grey print."""
    for order, layer in enumerate(chart.layers, 2):
        if isinstance(layer, Tiles) and layer.is_shown:
            layer = _as_image(layer, chart)
        colour = getattr(layer, "colour", None)
        is_patterned = (
            len(patterned) > 1 and isinstance(colour, str) and colour in patterned and type(layer) is not Marker
        )
        _draw_layer(axes, layer, order, patterned.index(str(colour)) % len(_MARKERS) if is_patterned else None)
    axes.set(xlim=(chart.x.low, chart.x.high), ylim=(chart.y.low, chart.y.high))
    axes.set_aspect("equal" if chart.to_scale else "auto")
    if chart.title:
        axes.set_title(chart.title)
    if chart.bare:
        axes.set_axis_off()
    else:
        _draw_axis(axes.xaxis, chart.x)
        _draw_axis(axes.yaxis, chart.y)
        axes.spines["left"].set_visible(chart.y.ticks is None)


def _as_image(tiles: Tiles, chart: Chart) -> Image:
    """All the tiles on one clear picture, since hundreds of images would make a page slow to draw and to open."""
    corner, far = np.array([chart.x.low, chart.y.high]), np.array([chart.x.high, chart.y.low])
    scale = _TILES_WIDTH / abs(far - corner)[0]
    sheet = PIL.Image.new("RGBA", (_TILES_WIDTH, round(scale * abs(far - corner)[1])))
    centres = scale * np.sign(far - corner) * (tiles.places - corner)
    for pixels, (x, y), size in zip(tiles.pixels, centres, np.rint(scale * tiles.sizes).astype(int), strict=True):
        if size:
            tile = PIL.Image.fromarray(pixels).resize((size, size))
            tile.putalpha(round(255 * tiles.opacity))
            sheet.paste(tile, (round(x - size / 2), round(y - size / 2)))
    return Image(np.asarray(sheet), (*corner, *far))


def _draw_axis(drawn: DrawnAxis, axis: Axis) -> None:
    drawn.set_label_text(axis.label)
    drawn.set_tick_params(length=2, labelsize=7)
    if axis.ticks is not None:
        drawn.set_ticks([value for value, _ in axis.ticks], [text for _, text in axis.ticks])
    elif word := axis.word:
        drawn.set_major_formatter(lambda value, _: word(value))
    if axis.grid:
        drawn.grid(color=LIGHT.line, linewidth=0.5)


def _draw_layer(axes: Axes, layer: Layer, order: int, pattern: int | None) -> None:
    hatching: dict[str, Any] = {"hatch": _HATCHES[pattern], "edgecolor": LIGHT.text, "linewidth": 0} if pattern else {}
    match layer:
        case Line():
            _draw_line(axes, layer, order, pattern)
        case Area():
            fill = LIGHT.colour(layer.colour), layer.opacity
            x, low, high = map(np.atleast_1d, (layer.x, layer.low, layer.high))
            axes.fill_between(x, low, high, facecolor=fill, label=layer.label, zorder=order, **hatching)
        case Boxes():
            left, right, low, high = layer.edges
            style = {"color": _colours(layer), "alpha": layer.opacity, "label": layer.label, "zorder": order}
            axes.bar(left, high - low, right - left, low, align="edge", **style, **hatching)  # type: ignore[arg-type]
        case Dots():
            x, y = np.reshape(layer.places, (-1, 2)).T
            axes.scatter(
                x,
                y,
                (2 * layer.radius * POINTS_PER_PIXEL) ** 2,
                marker=_MARKERS[pattern] if pattern and layer.marker == "o" else layer.marker,
                facecolors=LIGHT.card if layer.hollow else _colours(layer),
                edgecolors=LIGHT.colour(layer.edge) if layer.edge and not layer.hollow else _colours(layer),
                linewidths=0.6 if layer.edge and not layer.hollow else None,
                alpha=layer.opacity,
                label=layer.label,
                zorder=order,
            )
        case Image():
            left, top, right, bottom = layer.box
            axes.imshow(
                layer.pixels,
                "gray",
                vmin=0,
                vmax=255,
                extent=(left, right, bottom, top),
                interpolation="bilinear" if layer.smooth else "nearest",
                zorder=order,
            )
        case Note() if layer.text:
            across, down = SIDES[layer.side]
            gap = layer.gap * POINTS_PER_PIXEL
            ground = {"boxstyle": "round,pad=0.15", "color": LIGHT.colour(layer.fill or "card"), "alpha": 0.8}
            axes.annotate(
                layer.text,
                layer.at,
                (across * gap, -down * gap),
                textcoords="offset points",
                ha=("right", "center", "left")[across + 1],
                va=("bottom", "center", "top")[down + 1],
                color=LIGHT.colour(layer.colour),
                size=7,
                rotation=90 * layer.upright,
                weight="bold" if layer.bold else "normal",
                bbox=ground if layer.fill else None,
                zorder=order,
            )


def _draw_line(axes: Axes, line: Line, order: int, pattern: int | None) -> None:
    colour, width = LIGHT.colour(line.colour), line.width * POINTS_PER_PIXEL
    style: dict[str, Any] = {"color": colour, "linewidth": width, "alpha": line.opacity, "zorder": order}
    x, y = np.atleast_1d(line.x), np.atleast_1d(line.y)
    if line.arrow and len(x) > 1:
        head: dict[str, Any] = {"arrowstyle": "-|>", "shrinkA": 0, "shrinkB": 0, "mutation_scale": 8}
        axes.add_artist(FancyArrowPatch((x[-2], y[-2]), (x[-1], y[-1]), **head, **style))
    if line.halo:
        style["path_effects"] = [withStroke(linewidth=width + 1.4, foreground=_SHADE, alpha=0.6)]
    if pattern is not None and not line.dashed and (line.label or len(x) > 5):
        style |= {"marker": _MARKERS[pattern], "markersize": 4, "markevery": max(len(x) // 7, 1)}
    axes.plot(x, y, linestyle="--" if line.dashed else "-", solid_capstyle="butt", label=line.label, **style)


def _colours(layer: Boxes | Dots) -> list[str]:
    return [LIGHT.colour(name) for name in ([layer.colour] if isinstance(layer.colour, str) else layer.colour)]
