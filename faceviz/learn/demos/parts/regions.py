"""The part of a plane in which a quadratic score is positive, as layers of a chart."""

from collections.abc import Callable

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.figures.charts.chart import Area, Layer, Line

_COLUMNS = 601


def region(
    score: Callable[[Floats], Floats], reach: float, colour: str, label: str = "", filled: bool = True
) -> list[Layer]:
    """Layers for where `score` of points (n, 2) is positive. It must be concave in y. Unfilled, the edge is dashed."""
    beyond = 1.05 * reach
    x = np.linspace(-beyond, beyond, _COLUMNS)
    # Three scores fix each column's parabola, whose roots give a smoother edge than any grid.
    below, level, above = (score(np.column_stack([x, np.full_like(x, y)])) for y in (-1, 0, 1))
    curve, slope = np.minimum((above + below) / 2 - level, -1e-9), (above - below) / 2
    discriminant = slope**2 - 4 * curve * level
    root = np.sqrt(np.maximum(discriminant, 0))
    low, high = (np.clip((sign * root - slope) / (2 * curve), -beyond, beyond) for sign in (1, -1))
    # A hyperbola's two branches are apart, so each run of columns is a shape of its own.
    runs = np.flatnonzero(np.diff(discriminant > 0, prepend=False, append=False)).reshape(-1, 2)
    layers: list[Layer] = []
    for start, stop in runs:
        run = slice(start, stop)
        if filled:
            layers.append(Area(x[run], low[run], high[run], colour, opacity=0.18))
        edge_x = np.concatenate([x[run], x[run][::-1], x[run][:1]])
        edge_y = np.concatenate([low[run], high[run][::-1], low[run][:1]])
        layers.append(Line(edge_x, edge_y, colour, label if start == runs[0, 0] else "", dashed=not filled))
    return layers
