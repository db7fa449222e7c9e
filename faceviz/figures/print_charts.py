"""A chart's plain values on matplotlib's axes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis

from faceviz.figures.charts import SIDES, Area, Axis, Boxes, Chart, Dots, Image, Layer, Line, Note
from faceviz.figures.theme import LIGHT

_POINTS_PER_PIXEL = 0.6


def draw_chart(axes: Axes, chart: Chart) -> None:
    for order, layer in enumerate(chart.layers, 2):
        _draw_layer(axes, layer, order)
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


def _draw_axis(drawn: DrawnAxis, axis: Axis) -> None:
    drawn.set_label_text(axis.label)
    drawn.set_tick_params(length=2, labelsize=7)
    if axis.ticks is not None:
        drawn.set_ticks([value for value, _ in axis.ticks], [text for _, text in axis.ticks])
    elif word := axis.word:
        drawn.set_major_formatter(lambda value, _: word(value))
    if axis.grid:
        drawn.grid(color=LIGHT.line, linewidth=0.5)


def _draw_layer(axes: Axes, layer: Layer, order: int) -> None:
    match layer:
        case Line():
            axes.plot(
                layer.x,
                layer.y,
                "--" if layer.dashed else "-",
                color=LIGHT.colour(layer.colour),
                linewidth=layer.width * _POINTS_PER_PIXEL,
                solid_capstyle="butt",
                alpha=layer.opacity,
                label=layer.label,
                zorder=order,
            )
        case Area():
            fill = LIGHT.colour(layer.colour), layer.opacity
            axes.fill_between(layer.x, layer.low, layer.high, facecolor=fill, label=layer.label, zorder=order)
        case Boxes():
            left, right, low, high = layer.edges
            style = {"color": _colours(layer), "alpha": layer.opacity, "label": layer.label, "zorder": order}
            axes.bar(left, high - low, right - left, low, align="edge", **style)  # type: ignore[arg-type]
        case Dots():
            x, y = np.reshape(layer.places, (-1, 2)).T
            axes.scatter(
                x,
                y,
                (2 * layer.radius * _POINTS_PER_PIXEL) ** 2,
                marker=layer.marker,
                facecolors=LIGHT.card if layer.hollow else _colours(layer),
                edgecolors=_colours(layer),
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
        case Note():
            across, down = SIDES[layer.side]
            gap = layer.gap * _POINTS_PER_PIXEL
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
                zorder=order,
            )


def _colours(layer: Boxes | Dots) -> list[str]:
    return [LIGHT.colour(name) for name in ([layer.colour] if isinstance(layer.colour, str) else layer.colour)]
