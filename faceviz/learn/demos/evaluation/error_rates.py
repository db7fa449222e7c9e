"""The errors of one threshold, as numbers, as a table and on the DET curve."""

from typing import TypeAlias

import numpy as np

from faceviz.engine.evaluation.reference import Trials
from faceviz.figures.charts.chart import Axis, Chart, Dots, Layer, Line
from faceviz.learn.demo import Number
from faceviz.learn.demos.parts.distributions import roc_of
from faceviz.learn.pictures import Table

Cells: TypeAlias = list[tuple[str | tuple[str, str], ...]]

RATES = (
    Number("far", "the share of impostor pairs that are accepted", 1, "%"),
    Number("frr", "the share of genuine pairs that are rejected", 1, "%"),
)
ERRORS = (
    *RATES,
    Number("false_accepts", "impostor pairs that are accepted", 0),
    Number("false_rejects", "genuine pairs that are rejected", 0),
    Number("genuine_pairs", "all genuine pairs", 0),
    Number("impostor_pairs", "all impostor pairs", 0),
    Number("eer", "the equal error rate", 1, "%"),
)

_DET_REACH, _DET_TICKS = (0.0005, 0.97), (0.01, 0.1, 0.5, 0.9)


def error_numbers(trials: Trials, threshold: float) -> dict[str, float]:
    """The values of ERRORS."""
    rates = roc_of(trials).rates_at(threshold)
    return {
        "far": 100 * rates.far,
        "frr": 100 * rates.frr,
        "false_accepts": rates.false_accepts,
        "false_rejects": rates.false_rejects,
        "genuine_pairs": len(trials.genuine),
        "impostor_pairs": len(trials.impostor),
        "eer": 100 * trials.equal_error.rate,
    }


def error_table(trials: Trials, threshold: float) -> Table:
    rates, clients, strangers = roc_of(trials).rates_at(threshold), len(trials.genuine), len(trials.impostor)
    counts: Cells = [
        ("", "rejected", "accepted"),
        ("genuine", (str(rates.false_rejects), "different"), (str(clients - rates.false_rejects), "muted")),
        ("impostor", (str(strangers - rates.false_accepts), "muted"), (str(rates.false_accepts), "different")),
    ]
    return Table("", counts)


def det_chart(trials: Trials, threshold: float, colour: str) -> Chart:
    from faceviz.engine.evaluation.roc import deviates

    low, high = deviates(np.array(_DET_REACH))
    # A rate of 0 has no place on these axes, so it gets the edge, which is below any other that the pairs allow.
    ticks = [(low, "0"), *((float(deviates(np.array(rate))), f"{100 * rate:g}") for rate in _DET_TICKS)]
    curve = roc_of(trials).curve()
    across, up = np.clip(deviates(np.array([curve.far, curve.frr])), low, high + 1)
    point = np.clip(deviates(np.array(roc_of(trials).rates_at(threshold)[:2])), low, high)
    layers: list[Layer] = [
        Line((low, high), (low, high), "muted", width=1, dashed=True),
        Line(across, up, colour, width=3),
        Dots([point], "text", radius=7),
    ]
    x, y = (Axis(low - 0.2, high + 0.2, label, ticks) for label in ("FAR, %", "FRR, %"))
    return Chart("DET curve", x, y, layers, to_scale=True)
