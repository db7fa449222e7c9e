"""A client and a stranger turn their heads together, and their maps and scores follow."""

import functools
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.figures.charts.chart import Axis, Chart, Dots, Layer, Line
from faceviz.learn.demo import Choice, Demo, Number, Outcome, Setting, Slider, span
from faceviz.learn.demos.parts.attempts import KINDS, MAP, Attempt, Conditions, attempts, map_of, portrait
from faceviz.learn.demos.parts.distributions import stored_reference
from faceviz.learn.demos.parts.faces import rules_model
from faceviz.learn.pictures import Bar, Bars, Column, FaceMap, Grip, Handle, Row, Strips
from faceviz.workflows.examples import RENDERED_CREDIT
from faceviz.workflows.wording import degrees

_SHOWN_RULES = ("gm", "am", "wiam")
_YAWS, _COARSE_YAWS = span(-90, 90), span(-90, 90, 5)
_SCORES = Axis(-1.75, -0.15, ticks=[(-1.5, "−1.5"), (-1, "−1"), (-0.5, "−0.5")])
# The arithmetic means never fall as far as GM.
_MILD_SCORES = Axis(-1.38, -0.15, ticks=[(-1.2, "−1.2"), (-0.8, "−0.8"), (-0.4, "−0.4")])
# The Compare page's notes are too long for maps this small.
_SHORT_NOTES = {"delta": "Equal poses: δ is 1", "share": "Unreliable at profile"}
# A longer leap of the slider leaves a gap in the curve, since nothing was scored there.
_LONGEST_JOIN = 20

Trace = dict[float, dict[tuple[str, str], float]]


def _traced(setting: Setting, yaw: float, both: Mapping[str, Attempt]) -> Trace:
    """Every yaw visited so far, this one too, with its scores by kind and rule."""
    trace: Trace = setting.scratch.setdefault("trace", {})
    trace[yaw] = {(kind, rule): both[kind].score(rule) for kind in KINDS for rule in _SHOWN_RULES}
    return dict(trace)


def _threshold(rule: str, yaw: float) -> float:
    return stored_reference(rule, rules_model(True).worlds.nearest_pose(yaw), rendered=True).threshold


@functools.cache
def _thresholds(rule: str) -> Line:
    """The threshold by yaw, with only the ends of each level stretch, since dashes are slow along many points."""
    heights = np.array([_threshold(rule, yaw) for yaw in _YAWS])
    ends = (np.diff(heights, prepend=np.inf) != 0) | (np.diff(heights, append=np.inf) != 0)
    return Line(np.array(_YAWS)[ends], heights[ends], "muted", width=1.5, dashed=True)


def _curves(title: str, rule: str, yaw: float, trace: Trace, heights: Axis, full: bool) -> Chart:
    floor = heights.low + 0.05 * (heights.high - heights.low)
    yaws = np.array(sorted(trace), float)
    gaps = np.flatnonzero(np.diff(yaws) > _LONGEST_JOIN) + 1
    layers: list[Layer] = [
        Line((yaw, yaw), (floor, heights.high), "line", width=1.5),
        _thresholds(rule),
    ]
    alone = np.minimum(np.diff(yaws, prepend=-np.inf), np.diff(yaws, append=np.inf)) > _LONGEST_JOIN
    for kind in KINDS:
        scores = np.array([trace[each][kind, rule] for each in yaws])
        layers.append(Line(np.insert(yaws, gaps, np.nan), np.insert(scores, gaps, np.nan), kind, width=3))
        if alone.any():
            layers.append(Dots(np.column_stack([yaws, scores])[alone], kind))
        layers.append(Dots([(yaw, trace[yaw][kind, rule])], kind, kind if full else "", radius=6))
    ticks = [(each, degrees(each)) for each in (-60, 0, 60)]
    return Chart(title, Axis(-98, 98, ticks=ticks), heights, [*layers, Handle(Grip("yaw"), floor, "text")])


def _gap(both: Mapping[str, Attempt], rule: str) -> float:
    return both["genuine"].score(rule) - both["impostor"].score(rule)


def _face_map(kind: str, attempt: Attempt, shown: str, rule: str) -> FaceMap:
    """The probe's map. The step's credit says that it is rendered, since a badge would hide patches."""
    comparison = attempt.comparison
    patch_map = map_of(comparison, shown, rule)
    patch_map = replace(patch_map, note=patch_map.note and _SHORT_NOTES[shown], ticks=("", "", ""))
    return FaceMap(f"{kind.capitalize()} probe", comparison.probe.crop, comparison.grid, patch_map, rendered=False)


def _turning_head(setting: Setting, yaw: float, rule: str, map: str) -> Outcome:
    both = attempts(setting, Conditions(yaw))
    genuine = both["genuine"]
    maps = [_face_map(kind, both[kind], map, rule) for kind in KINDS]
    heights = _SCORES if RULES[rule].geometric else _MILD_SCORES
    curves = _curves(f"{RULES[rule].name} by yaw", rule, yaw, _traced(setting, yaw, both), heights, full=True)
    numbers = {
        **{kind: both[kind].score(rule) for kind in KINDS},
        "gap": _gap(both, rule),
        "threshold": _threshold(rule, yaw),
        "pose": genuine.comparison.probe_pose,
        **{f"{kind}_delta": float(both[kind].comparison.evidence.delta.mean()) for kind in KINDS},
    }
    beside = Column([portrait("Gallery", genuine.pair.gallery), curves], (2, 3))
    return Outcome(numbers, Row([*maps, beside], (1, 1, 1.15)), RENDERED_CREDIT, genuine.pair)


def _turning_rules(setting: Setting, yaw: float) -> Outcome:
    both = attempts(setting, Conditions(yaw))
    trace = _traced(setting, yaw, both)
    heads = Column([portrait(kind.capitalize(), both[kind].pair.probe) for kind in KINDS])
    charts = [
        _curves(RULES[rule].name, rule, yaw, trace, replace(_SCORES, ticks=[]) if place else _SCORES, full=False)
        for place, rule in enumerate(_SHOWN_RULES)
    ]
    numbers = {f"{rule}_gap": _gap(both, rule) for rule in _SHOWN_RULES}
    return Outcome(numbers, Row([heads, *charts], (4, 5, 4, 4)), RENDERED_CREDIT, both["genuine"].pair)


def _turning_errors(setting: Setting, yaw: float) -> Outcome:
    genuine = attempts(setting, Conditions(yaw))["genuine"]
    scores, pose = genuine.comparison.scores, genuine.comparison.probe_pose
    trials = {rule: stored_reference(rule, pose, rendered=True).pooled for rule in _SHOWN_RULES}
    rates = {rule: 100 * each.equal_error.rate for rule, each in trials.items()}
    strips = Strips("This probe among the stored pairs", [(rule, RULES[rule].name, scores[rule]) for rule in rates])
    bars = [Bar(RULES[rule].name, rate, f"{rate:.1f}%", rule) for rule, rate in rates.items()]
    side = Column([portrait("Genuine", genuine.pair.probe), Bars("Equal error rate", bars, high=50)])
    numbers = {f"{rule}_eer": rate for rule, rate in rates.items()}
    numbers["pairs"] = len(trials["gm"].genuine) + len(trials["gm"].impostor)
    return Outcome(numbers, Row([side, strips], (3, 5)), RENDERED_CREDIT, genuine.pair)


_COARSE_YAW = Slider("yaw", "Yaw", _COARSE_YAWS, 0, "°", steps=True)

DEMOS = [
    Demo(
        "turning-head",
        "A genuine and an impostor probe turn together: their maps, and their scores traced by yaw.",
        [
            Slider("yaw", "Yaw", _YAWS, 0, "°", steps=True),
            Choice("rule", "Rule", {rule: RULES[rule].name for rule in reversed(_SHOWN_RULES)}),
            MAP,
        ],
        [
            Number("genuine", "the genuine probe's score"),
            Number("impostor", "the impostor's score"),
            Number("gap", "the genuine score less the impostor's"),
            Number("threshold", "the rule's equal error threshold at this pose"),
            Number("pose", "the pose of the world model nearest to the yaw", 0, "°"),
            Number("genuine_delta", "the mean δ of the genuine probe"),
            Number("impostor_delta", "the mean δ of the impostor's probe"),
        ],
        _turning_head,
    ),
    Demo(
        "turning-rules",
        "The same two probes, traced by GM, AM and WIAM at once.",
        [_COARSE_YAW],
        [Number(f"{rule}_gap", f"{rule.upper()}'s genuine score less the impostor's") for rule in _SHOWN_RULES],
        _turning_rules,
    ),
    Demo(
        "turning-errors",
        "The genuine probe among the rendered model's stored scores for its pose, and each rule's error there.",
        [_COARSE_YAW],
        [
            *(Number(f"{rule}_eer", f"{rule.upper()}'s equal error rate", 1, "%") for rule in _SHOWN_RULES),
            Number("pairs", "the stored pairs behind these rates", 0),
        ],
        _turning_errors,
    ),
]
