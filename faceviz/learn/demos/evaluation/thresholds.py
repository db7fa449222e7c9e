"""Thresholds through WIAM's stored scores on studio photos."""

import functools

import numpy as np

from faceviz.engine.evaluation.reference import Trials
from faceviz.figures.charts.chart import Axis, Chart, Dots, Layer, Line, Note
from faceviz.learn.demo import Choice, Demo, Number, Outcome, Setting, Slider, span
from faceviz.learn.demos.evaluation.error_rates import ERRORS, RATES, Cells, det_chart, error_numbers, error_table
from faceviz.learn.demos.parts.distributions import CREDIT, cut, distributions, fixed_trials, roc_of
from faceviz.learn.pictures import Column, Grip, Handle, Row, Table

_PROBE_POSES = {"three-quarter": 40, "frontal": 0, "profile": 90}
_SCORES = Axis(-1.2, -0.2, ticks=[(-1.1, "−1.1"), (-0.9, "−0.9"), (-0.7, "−0.7"), (-0.5, "−0.5"), (-0.3, "−0.3")])
_THRESHOLDS = span(-1.15, -0.25, 0.005)
_PRICES = (0.1, 0.2, 0.5, 1, 2, 3, 5, 10)


def _trials(probe: str) -> Trials:
    return fixed_trials("wiam", _PROBE_POSES[probe], "studio")


def _threshold(setting: Setting, threshold: float, probe: str) -> Outcome:
    trials = _trials(probe)
    scores = distributions("WIAM scores", trials, _SCORES, (threshold, threshold), cut(threshold, Grip("threshold")))
    counted = Column([scores, error_table(trials, threshold)], (8, 3))
    picture = Row([counted, det_chart(trials, threshold, "wiam")], (4, 3))
    return Outcome(error_numbers(trials, threshold), picture, CREDIT)


@functools.cache
def _rates_along(trials: Trials) -> np.ndarray:
    """FAR, then FRR (2, thresholds)."""
    return np.array([roc_of(trials).rates_at(threshold)[:2] for threshold in _THRESHOLDS]).T


def _threshold_cost(setting: Setting, threshold: float, price: float) -> Outcome:
    trials = _trials("three-quarter")
    costs = 100 * np.array([price, 1]) @ _rates_along(trials)
    rates, best = roc_of(trials).rates_at(threshold), int(costs.argmin())
    cost = 100 * (price * rates.far + rates.frr)
    top = 135
    layers: list[Layer] = [
        Line(_THRESHOLDS, costs, "wiam", width=3),
        Dots([(_THRESHOLDS[best], costs[best])], "text", radius=6, marker="D"),
        Note((_THRESHOLDS[best], costs[best] - 4), "least", "text", "below"),
        Handle(Grip("threshold"), min(cost, top - 6)),
    ]
    scores = distributions("WIAM scores", trials, _SCORES, (threshold, threshold), cut(threshold, Grip("threshold")))
    curve = Chart("Cost by threshold", _SCORES, Axis(-18, top, ticks=[(0, "0"), (50, "50"), (100, "100")]), layers)
    numbers = {
        "far": 100 * rates.far,
        "frr": 100 * rates.frr,
        "cost": cost,
        "least_cost": float(costs[best]),
        "best_threshold": _THRESHOLDS[best],
    }
    return Outcome(numbers, Row([scores, curve]), CREDIT)


def _two_thresholds(setting: Setting, lower: float, upper: float, probe: str) -> Outcome:
    trials = _trials(probe)
    clients, strangers = len(trials.genuine), len(trials.impostor)
    cuts = min(lower, upper), max(lower, upper)
    below, above = (roc_of(trials).rates_at(each) for each in cuts)
    unsure = above.false_rejects - below.false_rejects, below.false_accepts - above.false_accepts
    counts: Cells = [
        ("", "different", "inconclusive", "same"),
        (
            "genuine",
            (str(below.false_rejects), "different"),
            str(unsure[0]),
            (str(clients - above.false_rejects), "muted"),
        ),
        (
            "impostor",
            (str(strangers - below.false_accepts), "muted"),
            str(unsure[1]),
            (str(above.false_accepts), "different"),
        ),
    ]
    scores = distributions(
        "WIAM scores", trials, _SCORES, cuts, [*cut(lower, Grip("lower")), *cut(upper, Grip("upper"))]
    )
    numbers = {"far": 100 * above.far, "frr": 100 * below.frr, "undecided": 100 * sum(unsure) / (clients + strangers)}
    return Outcome(numbers, Column([scores, Table("", counts)], (8, 3)), CREDIT)


_THRESHOLD = Slider("threshold", "Threshold", _THRESHOLDS, -0.77)
_PROBE = Choice("probe", "Probe", {key: key.capitalize() for key in _PROBE_POSES})

DEMOS = [
    Demo(
        "threshold",
        "One threshold moves the histograms, the error counts and the DET point, on stored studio scores.",
        [_THRESHOLD, _PROBE],
        ERRORS,
        _threshold,
    ),
    Demo(
        "threshold-cost",
        "The cost of 100 genuine and 100 impostor attempts, where a false reject costs 1.",
        [_THRESHOLD, Slider("price", "Price of a false accept", _PRICES, 1)],
        [
            *RATES,
            Number("cost", "the cost at this threshold", 1),
            Number("least_cost", "the cost at the best threshold", 1),
            Number("best_threshold", "the threshold that costs least", 3),
        ],
        _threshold_cost,
    ),
    Demo(
        "two-thresholds",
        "Two thresholds, between which a pair is inconclusive.",
        [
            Slider("lower", "Lower threshold", _THRESHOLDS, -0.83, on_picture=True),
            Slider("upper", "Upper threshold", _THRESHOLDS, -0.79, on_picture=True),
            _PROBE,
        ],
        [*RATES, Number("undecided", "the share of all pairs that are inconclusive", 0, "%")],
        _two_thresholds,
    ),
]
