"""Waterfalls: a score's terms, a verdict's discount, and the two steps from GM to WIAM."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.methods.base import ExplainedScore, Explanation
from faceviz.engine.methods.joint_bayes.terms import Terms
from faceviz.engine.methods.joint_bayes.upside_down_control import Shared
from faceviz.figures.charts.chart import Area, Axis, Boxes, Chart, Dots, Layer, Line, Note
from faceviz.figures.pair.score_curves import Pin, pin_layers, reference_layers, score_curves
from faceviz.figures.theme import LIGHT, mark_of
from faceviz.workflows.wording import capitalised, number, printable, signed

MATRICES = "A weighs each face alone, and G one against the other."
SYMBOLS = f"a is the gallery and b the probe, less the average face. {MATRICES}"
# A term's row, as a fraction of the total's.
ROW = 0.7

_HALF_BAR = 0.15
_WORDS = {
    "gallery": ("Gallery term", "½ a·Aa: how unusual is a?"),
    "probe": ("Probe term", "½ b·Ab: how unusual is b?"),
    "cross": ("Cross term", "−a·Gb: in the same ways?"),
    "distance": ("Distance", "½ (a−b)·A(a−b): how far apart?"),
    "agreement": ("Agreement", "a·(A−G)b: what no distance sees"),
    "constant": ("Constant", "the same for every pair"),
}
# The edges of `step_chart`'s two bars, as offsets from their tick.
_EDGES = np.array([-0.32, 0.0, 0.32])
_GAP, _OVERHANG = 0.02, 0.07


@dataclass(frozen=True)
class Step:
    title: str
    meaning: str
    start: float
    change: float
    colour: str
    decimals: int = 1

    @property
    def amount(self) -> str:
        return signed(self.change, self.decimals)

    @property
    def end(self) -> float:
        return self.start + self.change


def sign_colour(value: float) -> str:
    return "same" if value > 0 else "different" if value < 0 else "muted"


def waterfall(explained: ExplainedScore, variant: str = "both", as_distance: bool = False) -> list[Step]:
    """A score's terms, and then their total."""
    return term_steps(explained.explanation(variant), as_distance, explained.method.decimals)


def term_steps(shares: Explanation | Terms, as_distance: bool = False, decimals: int = 1) -> list[Step]:
    is_joint = isinstance(shares, Terms)
    terms = shares.distance_terms if isinstance(shares, Terms) and as_distance else shares.terms
    steps: list[Step] = []
    for key, change in terms.items():
        title, meaning = _WORDS[key] if is_joint else (capitalised(printable(key)), "")
        steps.append(Step(title, meaning, steps[-1].end if steps else 0.0, change, sign_colour(change), decimals))
    meaning = "no likelihood ratio" if isinstance(shares, Terms) and shares.variant != "both" else "raw, uncalibrated"
    return [*steps, Step("Score", meaning, 0.0, sum(terms.values()), "text", decimals)]


def discount_waterfall(shared: Shared) -> list[Step]:
    """From a raw score to the adjusted one."""
    steps = [Step("Raw score", "all that the photos share", 0.0, float(shared.score), sign_colour(float(shared.score)))]
    for title, meaning, discount in (
        ("Conditions", "light, camera, expression", float(shared.conditions)),
        ("Tone", "survives upside down", float(shared.tone)),
        ("Texture", "grain, blur and the like", float(shared.texture)),
    ):
        steps.append(Step(title, meaning, steps[-1].end, -discount, sign_colour(-discount)))
    return [*steps, Step("Adjusted", "what the verdict rests on", 0.0, float(shared.adjusted), "text")]


def waterfall_chart(steps: Sequence[Step], pin: Pin) -> Chart:
    """A bar for each term, above the total's pin on its reference curves. The total's row runs from y = 0 to 1."""
    reference, terms = pin.method.reference, steps[:-1]
    ends = [0.0, *(step.end for step in terms)]
    top, middles = 1 + ROW * len(terms), 1 + ROW * (np.arange(len(terms))[::-1] + 0.5)
    x = _steady_axis([*ends, *((score_curves(reference).low, score_curves(reference).high) if reference else ())])
    layers: list[Layer] = [*reference_layers(pin.method)]
    layers.append(Line((0, 0), (1, top), "line", width=1))
    layers.append(Line(np.repeat(ends[1:], 2), np.repeat([*middles, 0.8], 2)[1:-1], "muted", width=1))
    for step, middle in zip(terms, middles, strict=True):
        tip = 0.025 * (x.high - x.low)
        neck, half = step.end - np.clip(step.change, -tip, tip), np.array([_HALF_BAR, _HALF_BAR, 0])
        layers.append(Area((step.start, neck, step.end), middle - half, middle + half, step.colour, opacity=1))
    layers += [*pin_layers(pin), Note((0, middles[0]), "0", "muted", "right", bold=False, gap=0, fill="")]
    names = (f"{step.title}  {step.amount}\n{step.meaning}" for step in steps)
    return Chart("", x, Axis(0, top, ticks=tuple(zip([*middles, 0.5], names, strict=True))), layers)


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


def step_chart(courses: Mapping[str, Floats]) -> Chart:
    """The waterfall from GM to AM to WIAM. `courses` maps a name, such as "This probe", to those three scores."""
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
