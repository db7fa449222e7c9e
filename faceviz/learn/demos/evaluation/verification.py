"""Verification from the start: one pair's score, many pairs' scores, and a threshold's errors. No method is named."""

import functools
from dataclasses import replace

import numpy as np

from faceviz.engine.evaluation.reference import Trials
from faceviz.engine.methods.joint_bayes.system import KEY
from faceviz.figures.charts.chart import Axis, Boxes, Chart, Dots, Layer, Line, Note
from faceviz.learn.demo import Choice, Demo, Number, Outcome, Setting, Slider, span
from faceviz.learn.demos.evaluation.error_rates import ERRORS, det_chart, error_numbers, error_table
from faceviz.learn.demos.parts.attempts import KINDS, joint_attempt, portrait
from faceviz.learn.demos.parts.distributions import CREDIT, cut, distributions, fixed_trials, roc_of
from faceviz.learn.pictures import Column, Grip, Handle, Picture, Row
from faceviz.workflows import wording

_SCORES = Axis(-12, 18, "score", [(tick, wording.number(tick, 0)) for tick in range(-10, 16, 5)])
_THRESHOLDS = span(-10, 15, 0.1)
_PAIRS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 450)
_LEAST_HEIGHT = 5


def _trials() -> Trials:
    return fixed_trials(KEY, 0, "everyday")


def _one_pair(setting: Setting, probe: str, turn: float) -> Outcome:
    pair, joint = joint_attempt(setting, KEY, probe, turn)
    score = joint.judged().score
    layers: list[Layer] = [
        Note((_SCORES.low, 0), "unlike", "muted"),
        Note((_SCORES.high, 0), "alike", "muted"),
        Line((score, score), (0, 0.5), "accent", width=3),
        Dots([(score, 0.5)], "accent", radius=7),
    ]
    photos = Row([portrait("Gallery", pair.gallery), portrait("Probe", pair.probe)])
    picture = Column([photos, Chart("", _SCORES, Axis(0, 1, ticks=[]), layers)], (5, 2))
    return Outcome({"score": score}, picture, pair.credit, pair)


def _many_pairs(setting: Setting, pairs: int) -> Outcome:
    trials, edges = _trials(), np.arange(_SCORES.low, _SCORES.high + 1)
    genuine, impostor = (
        np.random.default_rng(setting.seed).permutation(each)[:pairs] for each in (trials.genuine, trials.impostor)
    )
    counts = [np.histogram(np.clip(each, edges[0], edges[-1]), edges)[0] for each in (genuine, impostor)]
    layers = [
        Boxes(edges[:-1] + left, edges[:-1] + left + 0.42, 0, heights, kind, kind)
        for kind, heights, left in zip(KINDS, counts, (0.5, 0.08), strict=True)
    ]
    heights = Axis(0, 1.1 * max(np.max(counts), _LEAST_HEIGHT), "pairs")
    numbers = {"lowest_genuine": float(genuine.min()), "highest_impostor": float(impostor.max())}
    return Outcome(numbers, Chart("", _SCORES, heights, layers), CREDIT)


@functools.cache
def _rate_curves() -> tuple[Line, Line]:
    far, frr = 100 * np.array([roc_of(_trials()).rates_at(threshold)[:2] for threshold in _THRESHOLDS]).T
    return Line(_THRESHOLDS, far, "impostor", "FAR", 3), Line(_THRESHOLDS, frr, "genuine", "FRR", 3)


def _errors(setting: Setting, threshold: float, show: str) -> Outcome:
    trials = _trials()
    numbers = error_numbers(trials, threshold)
    scores = distributions("", trials, _SCORES, (threshold, threshold), cut(threshold, Grip("threshold")))
    picture: Picture
    if show == "counts":
        picture = Column([scores, error_table(trials, threshold)], (8, 3))
    elif show == "rates":
        layers = [
            *_rate_curves(),
            Line((threshold, threshold), (0, 112), "text"),
            Dots([(threshold, numbers["far"]), (threshold, numbers["frr"])], ["impostor", "genuine"], radius=5),
            Handle(Grip("threshold"), 112),
        ]
        rates = Axis(-4, 125, ticks=[(0, "0"), (50, "50%"), (100, "100%")])
        picture = Row([scores, Chart("", replace(_SCORES, label="threshold"), rates, layers)])
    else:
        picture = Row([scores, det_chart(trials, threshold, "accent")])
    return Outcome(numbers, picture, CREDIT)


DEMOS = [
    Demo(
        "one-pair",
        "A rendered gallery photo, a probe, and their Joint Bayesian score.",
        [
            Choice("probe", "Probe", dict(zip(KINDS, ("Same person", "Stranger"), strict=True))),
            Slider("turn", "Turn", span(0, 90, 5), 0, "°"),
        ],
        [Number("score", "the pair's score", 1)],
        _one_pair,
    ),
    Demo(
        "many-pairs",
        "Joint Bayesian's stored scores of everyday photos pile up into two distributions.",
        [Slider("pairs", "Pairs of each kind", _PAIRS, 1, steps=True)],
        [
            Number("lowest_genuine", "the lowest genuine score so far", 1),
            Number("highest_impostor", "the highest impostor score so far", 1),
        ],
        _many_pairs,
    ),
    Demo(
        "two-errors",
        "A threshold through all of those scores, with its errors as counts, as rates or on the DET curve.",
        [
            Slider("threshold", "Threshold", _THRESHOLDS, 3),
            Choice("show", "Show", {"counts": "Counts", "rates": "Rates", "det": "DET"}),
        ],
        ERRORS,
        _errors,
    ),
]
