"""The waterfall from GM to WIAM: one step for averaging, and one for δ."""

from collections.abc import Mapping

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.figures.charts.chart import Axis, Boxes, Chart, Dots, Layer, Line, Note
from faceviz.figures.theme import LIGHT, mark_of
from faceviz.workflows.wording import signed

# From a course's middle.
_EDGES = np.array([-0.32, 0.0, 0.32])
_GAP, _OVERHANG = 0.02, 0.07


def step_chart(courses: Mapping[str, Floats]) -> Chart:
    """The waterfall. `courses` are the scores of GM, AM and WIAM, by whose they are."""
    scores = np.array(list(courses.values()))
    x = np.arange(len(scores))[:, None] + _EDGES
    gm, wiam = (
        np.column_stack([x[:, 0] - _OVERHANG, scores[:, 0]]),
        np.column_stack([x[:, 2] + _OVERHANG, scores[:, 2]]),
    )
    layers: list[Layer] = [Dots(gm, "gm", "GM", 4.5, marker=mark_of(LIGHT, "gm").marker)]
    for step, (colour, label) in enumerate((("am", "averaging"), ("wiam", "δ"))):
        (left, right), (start, end) = x.T[step : step + 2], scores.T[step : step + 2]
        layers.append(Boxes(left + _GAP, right - _GAP, start, end, colour, label))
        layers += [
            Note((middle, top), signed(change, 3), colour, fill="")
            for middle, top, change in zip((left + right) / 2, np.maximum(start, end), end - start, strict=True)
        ]
    levels = np.stack([x - _OVERHANG, x + _OVERHANG, x * np.nan], axis=-1).ravel(), scores.repeat(3)
    layers.insert(0, Line(*levels, "muted", width=1))
    layers.append(Dots(wiam, "wiam", "WIAM", 4.5, marker=mark_of(LIGHT, "wiam").marker))
    span = max(np.ptp(scores), 0.01)
    return Chart(
        "",
        Axis(-0.5, len(scores) - 0.5, ticks=tuple(enumerate(courses))),
        Axis(scores.min() - 0.1 * span, scores.max() + 0.25 * span, "score", grid=True),
        layers,
    )
