"""Waterfalls: a score's terms, a verdict's discount, and the two steps from GM to WIAM."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.verdict import Judgement, MethodScore
from faceviz.engine.methods.base import ExplainedScore, Explanation
from faceviz.engine.methods.joint_bayes.terms import Terms
from faceviz.engine.methods.joint_bayes.upside_down_control import Shared
from faceviz.figures.charts.chart import Area, Axis, Boxes, Chart, Dots, Layer, Line, Note
from faceviz.figures.pair.score_curves import Pin, pin_layers, reference_layers, score_curves
from faceviz.figures.theme import LIGHT, mark_of
from faceviz.workflows.pair.story import term_amounts
from faceviz.workflows.wording import capitalised, number, printable, signed

# A title, and what it means.
Words: TypeAlias = tuple[str, str]

MATRICES = "A weighs each face alone, and G one against the other."
SYMBOLS = f"a is the gallery and b the probe, less the average face. {MATRICES}"
# A term's row, as a fraction of the total's.
ROW = 0.7

_HALF_BAR = 0.13
_WORDS = {
    "gallery": ("Gallery term", "½ a·Aa: how unusual is a?"),
    "probe": ("Probe term", "½ b·Ab: how unusual is b?"),
    "cross": ("Cross term", "−a·Gb: in the same ways?"),
    "distance": ("Distance", "½ (a−b)·A(a−b): how far apart?"),
    "agreement": ("Agreement", "a·(A−G)b: what no distance sees"),
    "constant": ("Constant", "the same for every pair"),
    "raw": ("Raw score", "all that the photos share"),
    "conditions": ("Conditions", "light, camera, expression"),
    "tone": ("Tone", "survives upside down"),
    "texture": ("Texture", "grain, blur and the like"),
}
# The edges of `step_chart`'s two bars, as offsets from their tick.
_EDGES = np.array([-0.32, 0.0, 0.32])
_GAP, _OVERHANG = 0.02, 0.07


@dataclass(frozen=True)
class Step:
    """A bar. `amount` is its `change` as it is printed, and `impostor` the average impostor's bar for the same term."""

    title: str
    meaning: str
    start: float
    change: float
    colour: str
    amount: str
    key: str = ""
    impostor: "Step | None" = None

    @property
    def baseline(self) -> str:
        return f"average impostor {self.impostor.amount}" if self.impostor else ""

    @property
    def end(self) -> float:
        return self.start + self.change


def sign_colour(value: float) -> str:
    return "same" if value > 0 else "different" if value < 0 else "muted"


def waterfall(explained: ExplainedScore, variant: str = "both", as_distance: bool = False) -> list[Step]:
    """A score's terms, and then their total. The full score's stand beside the average impostor's."""
    steps = term_steps(explained.explanation(variant), as_distance, explained.method.decimals)
    if variant != "both" or as_distance or not explained.impostor_terms:
        return steps
    impostors = _steps(explained.impostor_terms, _WORDS, ("Score", ""), explained.method.decimals)
    return [replace(step, impostor=other) for step, other in zip(steps, impostors, strict=True)]


def term_steps(shares: Explanation | Terms, as_distance: bool = False, decimals: int = 1) -> list[Step]:
    if not isinstance(shares, Terms):
        return _steps(shares.terms, _WORDS if shares.mapped_terms else {}, ("Score", "raw, uncalibrated"), decimals)
    meaning = "raw, uncalibrated" if shares.variant == "both" else "no likelihood ratio"
    return _steps(shares.distance_terms if as_distance else shares.terms, _WORDS, ("Score", meaning), decimals)


def discount_waterfall(shared: Shared) -> list[Step]:
    """From a raw score to the adjusted one."""
    discounts = {"conditions": shared.conditions, "tone": shared.tone, "texture": shared.texture}
    changes = {"raw": float(shared.score), **{key: -float(discount) for key, discount in discounts.items()}}
    return _steps(changes, _WORDS, ("Adjusted", "what the verdict rests on"), 1)


class _AdjustedScore(MethodScore):
    """Only `same` is judged on this scale, so its strip has no other zone."""

    @property
    def different_below(self) -> float:
        return -math.inf


def discount_chart(judgement: Judgement) -> Chart:
    assert judgement.shared and judgement.controlled
    key, most = judgement.controlled_key, 0.0 if judgement.is_barred else None
    bar, margin = judgement.controlled.adjusted, judgement.controlled.margin
    adjusted = _AdjustedScore(float(judgement.shared.adjusted), bar, adjusted=bar, margin=margin, most_log10_lr=most)
    return waterfall_chart(discount_waterfall(judgement.shared), Pin(adjusted, mark_of(LIGHT, key, [key])))


def with_brief_names(chart: Chart, title: str) -> Chart:
    """A waterfall that stands alone, with each bar's name and amount on its axis."""
    names = tuple((at, words.partition("\n")[0]) for at, words in chart.y.ticks or ())
    return replace(chart, title=title, y=replace(chart.y, ticks=names))


def _steps(changes: Mapping[str, float], words: Mapping[str, Words], total: Words, decimals: int) -> list[Step]:
    steps: list[Step] = []
    for key, rounded in term_amounts(changes, decimals).items():
        names, change = words.get(key) or (capitalised(printable(key)), ""), changes[key]
        start = steps[-1].end if steps else 0.0
        steps.append(Step(*names, start, change, sign_colour(change), signed(rounded, decimals), key))
    return [*steps, Step(*total, 0.0, steps[-1].end, "text", signed(steps[-1].end, decimals), "score")]


def waterfall_chart(steps: Sequence[Step], pin: Pin, chosen: str = "") -> Chart:
    """A bar for each term, above the total's pin on its reference curves. The total's row runs from y = 0 to 1."""
    reference, terms = pin.method.reference, steps[:-1]
    ends, impostors = [0.0, *(step.end for step in terms)], [step.impostor for step in terms if step.impostor]
    top, middles = 1 + ROW * len(terms), _middles(len(terms))
    reach = (score_curves(reference).low, score_curves(reference).high) if reference else ()
    x = _steady_axis([*ends, *reach, *(each.end for each in impostors), pin.threshold or 0.0])
    layers: list[Layer] = [*_backdrop(x, tuple(step.key for step in terms), chosen, tuple(impostors))]
    layers += reference_layers(pin.method)
    layers.append(Line(np.repeat(ends[1:], 2), np.repeat([*middles, 0.8], 2)[1:-1], "muted", width=1))
    for step, middle in zip(terms, middles, strict=True):
        tip = 0.025 * (x.high - x.low)
        neck, half = step.end - np.clip(step.change, -tip, tip), np.array([_HALF_BAR, _HALF_BAR, 0])
        layers.append(Area((step.start, neck, step.end), middle - half, middle + half, step.colour, opacity=1))
    layers += [*pin_layers(pin), Note((0, middles[0]), "0", "muted", "right", bold=False, gap=0, fill="")]
    names = (f"{step.title}  {step.amount}\n{step.meaning}\n{step.baseline}".strip() for step in steps)
    return Chart("", x, Axis(0, top, ticks=tuple(zip([*middles, 0.5], names, strict=True))), layers)


def _middles(terms: int) -> Floats:
    return 1 + ROW * (np.arange(terms, dtype=float)[::-1] + 0.5)


@functools.lru_cache(maxsize=2)
def _backdrop(x: Axis, keys: tuple[str, ...], chosen: str, impostors: tuple[Step, ...]) -> Sequence[Layer]:
    """The chosen row's band, zero, and the average impostor's bars. They stay the same objects through a drag."""
    middles = _middles(len(keys))
    middle, half = (middles[keys.index(chosen)], ROW / 2) if chosen in keys else (0.5, 0.5)
    layers: list[Layer] = [Boxes(x.low, x.high, middle - half, middle + half, "well")] if chosen else []
    if impostors:
        starts, stops = np.array([(each.start, each.end) for each in impostors]).T
        layers.append(Boxes(starts, stops, middles - 0.25, middles - 0.17, "impostor"))
    return [*layers, Line((0, 0), (1, middles[0] + ROW / 2), "line", width=1)]


def waterfall_key(pin: Pin, decimals: int = 1) -> list[Area | Line]:
    key: list[Area | Line] = []
    if reference := pin.method.reference:
        key += Area((), (), (), "impostor", "impostors"), Area((), (), (), "genuine", "genuine")
        key.append(
            Line((), (), "muted", f"likelihood ratio 1 at {signed(reference.neutral_score, decimals)}", 1, dashed=True)
        )
    if pin.spread:
        key.append(Line((), (), "text", f"±{number(pin.spread, 3 if pin.spread < 0.1 else 1)} landmark jitter", 1.1))
    return key


def _steady_axis(values: Sequence[float]) -> Axis:
    """An axis that holds the values. Its ends move in steps, so that the chart stays still through most of a drag."""
    unit = 2 ** np.floor(np.log2(max(np.ptp(values), 1e-6) / 16))
    return Axis(unit * np.floor(min(values) / unit - 1), unit * np.ceil(max(values) / unit + 1))


def step_chart(courses: Mapping[str, Floats], brief: bool = False) -> Chart:
    """The waterfall from GM to AM to WIAM. `courses` maps a name, such as "This probe", to those three scores.

    A `brief` one is for a low panel, and has no scale.
    """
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
        outward = _OVERHANG if step else -_OVERHANG  # A number can be wider than its bar.
        layers += [
            Note((middle + outward, top), signed(change, 3), colour, fill="")
            for middle, top, change in zip((left + right) / 2, np.maximum(start, end), end - start, strict=True)
        ]
    levels = np.stack([x - _OVERHANG, x + _OVERHANG, x * np.nan], axis=-1).ravel(), scores.repeat(3)
    layers.insert(0, Line(*levels, "muted", width=1))
    layers.append(Dots(wiam, "wiam", "WIAM", 4.5, marker=mark_of(LIGHT, "wiam").marker))
    span = max(np.ptp(scores), 0.01)
    low, high = scores.min() - 0.1 * span, scores.max() + 0.25 * span
    return Chart(
        "",
        Axis(-0.5, len(scores) - 0.5, ticks=tuple(enumerate(courses))),
        Axis(low, scores.max() + 0.4 * span, ticks=()) if brief else Axis(low, high, "score", grid=True),
        layers,
    )
