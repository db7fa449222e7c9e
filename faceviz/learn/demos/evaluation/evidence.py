"""What the stored scores on frontal photos do and do not say about a person."""

import math

import numpy as np

from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.figures.charts.chart import Axis, Chart, Dots, Layer, Line
from faceviz.learn.demo import Choice, Demo, Number, Outcome, Setting, Slider, span
from faceviz.learn.demos.parts.distributions import CREDIT, cut, distributions, fixed_trials, roc_of
from faceviz.learn.pictures import Column, Grip, Row

_SCORES = {"wiam": Axis(-1.3, -0.2), "joint_bayes": Axis(-14, 22)}
_PHOTO_KINDS = ("studio", "everyday")
_CROWDS = (2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000)
_CROWD_TICKS = {10: "10", 1000: "1,000", 100_000: "100,000"}
_GRID_SIDE = 220


def _studio_everyday(setting: Setting, position: float, method: str) -> Outcome:
    scores, by_kind = _SCORES[method], {kind: fixed_trials(method, 0, kind) for kind in _PHOTO_KINDS}
    grip = Grip("position", scores.low, (scores.high - scores.low) / 100)
    threshold = grip.origin + grip.scale * position
    numbers = {"threshold": threshold}
    charts: list[Chart] = []
    for kind in _PHOTO_KINDS:
        trials = by_kind[kind]
        rates = roc_of(trials).rates_at(threshold)
        numbers |= {
            f"{kind}_far": 100 * rates.far,
            f"{kind}_frr": 100 * rates.frr,
            f"{kind}_eer": 100 * trials.equal_error.rate,
        }
        title = f"{kind.capitalize()}: FAR {rates.far:.1%}, FRR {rates.frr:.1%}"
        marks = cut(threshold, grip)
        charts.append(distributions(title, trials, scores, (threshold, threshold), marks, legend=bool(charts)))
    return Outcome(numbers, Column(charts), CREDIT)


def _matches(false_matches: int, seed: int) -> Chart:
    """A dot for each person who passes the threshold, with the one sought somewhere among them."""
    count = false_matches + 1
    side = max(math.ceil(math.sqrt(count)), 6)
    rows, columns = np.divmod(np.arange(count), side)
    places, radius = np.column_stack([columns, rows]) + 0.5, 0.36 * _GRID_SIDE / side
    sought = int(np.random.default_rng(seed).random() * count)
    layers = [
        Dots(np.delete(places, sought, axis=0), "impostor", "strangers", radius=radius),
        Dots(places[[sought]], "genuine", "the one sought", radius=max(radius, 5)),
    ]
    title = f"False matches to expect: {false_matches:,}"
    return Chart(title, Axis(0, side), Axis(side, 0), layers, to_scale=True, bare=True)


def _search(setting: Setting, people: float, limit: float) -> Outcome:
    roc = roc_of(fixed_trials("joint_bayes", 0, "everyday"))
    threshold = roc.threshold_at_far(limit / 100)
    assert threshold is not None
    rates = roc.rates_at(threshold)
    hits, false_matches = 1 - rates.frr, (people - 1) * rates.far
    chances = 100 * hits / (hits + (np.array(_CROWDS) - 1) * rates.far)
    chance = float(chances[_CROWDS.index(int(people))])
    layers: list[Layer] = [
        Line(np.log10(_CROWDS), chances, "accent", width=3),
        Dots([(math.log10(people), chance)], "text", radius=7),
    ]
    crowd = Axis(0.1, 5.6, "people searched", [(math.log10(size), text) for size, text in _CROWD_TICKS.items()])
    curve = Chart(
        "Chance that a match is right", crowd, Axis(-5, 105, ticks=[(0, "0"), (50, "50%"), (100, "100%")]), layers
    )
    numbers = {"far": 100 * rates.far, "hit_rate": 100 * hits, "false_matches": false_matches, "chance": chance}
    return Outcome(numbers, Row([_matches(round(false_matches), setting.seed), curve], (4, 5)), CREDIT)


DEMOS = [
    Demo(
        "studio-everyday",
        "One threshold through the stored scores of frontal studio photos and of everyday ones.",
        [
            Slider("position", "Threshold", span(0, 100, 0.5), 62, "%", on_picture=True),
            Choice("method", "Method", {key: METHOD_NAMES[key] for key in _SCORES}),
        ],
        [
            Number("threshold", "the threshold, as a score"),
            *(
                Number(f"{kind}_{rate}", f"the {rate.upper()} on {kind} photos", 1, "%")
                for kind in _PHOTO_KINDS
                for rate in ("far", "frr", "eer")
            ),
        ],
        _studio_everyday,
    ),
    Demo(
        "search",
        "One person is sought in a database that holds them, at Joint Bayesian's rates on frontal everyday photos.",
        [
            Slider("people", "People", _CROWDS, 200),
            Slider("limit", "Highest FAR", (0.2, 0.5, 1, 2), 1, "%"),
        ],
        [
            Number("far", "the share of strangers who match", 2, "%"),
            Number("hit_rate", "how often the person sought matches", 1, "%"),
            Number("false_matches", "the strangers who are expected to match", 1),
            Number("chance", "the chance that someone who matches is the person sought", 2, "%"),
        ],
        _search,
    ),
]
