"""Eight posteriors to drag, and what GM, AM and WIAM make of them."""

from collections.abc import Mapping, Sequence

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.methods.free_parts.posterior_and_delta import PatchEvidence
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.figures.charts.chart import Axis, Chart, Layer, Line, Note
from faceviz.learn.demo import Demo, Number, Outcome, Setting, Slider, span
from faceviz.learn.pictures import Bar, Bars, Grip, Handle, Row

_STARTS = (0.8, 0.7, 0.85, 0.75, 0.8, 0.7, 0.75, 0.8)
# GM and AM differ most below 0.01, so that range gets extra steps.
_POSTERIORS = [1e-6, 1e-5, 1e-4, 1e-3, *span(0.01, 0.99, 0.01)]


def _evidence(posteriors: Floats, deltas: Floats) -> PatchEvidence:
    """Densities that give these posteriors and weights, so that the engine's own rules do the averaging."""
    with np.errstate(divide="ignore"):
        return PatchEvidence(np.log(posteriors / (1 - posteriors)), np.zeros(len(posteriors)), -np.log(deltas))


def _averaged(rules: Sequence[str], delta: float, dragged: Mapping[str, float]) -> Outcome:
    posteriors = np.array([dragged[f"p{patch}"] for patch in range(1, len(_STARTS) + 1)])
    deltas = np.append(np.ones(len(posteriors) - 1), delta)
    means = {key: float(np.exp(RULES[key].score(_evidence(posteriors, deltas)))) for key in rules}
    layers: list[Layer] = [Line((0.4, 8.6), (0.5, 0.5), "line", width=1, dashed=True)]
    for patch, (posterior, weight) in enumerate(zip(posteriors, deltas, strict=True), 1):
        colour = "same" if posterior >= 0.5 else "different"
        layers.append(Line((patch, patch), (0, posterior), colour, width=13, opacity=0.12 + 0.58 * weight))
        layers.append(Handle(patch, Grip(f"p{patch}"), colour))
    if delta < 1:
        layers.append(Note((len(posteriors), 1.08), f"δ = {delta:g}", side="below"))
    patches = Axis(0.4, 8.6, "patch", [(patch, str(patch)) for patch in range(1, 9)])
    heights = Axis(-0.06, 1.1, "posterior P", [(0, "0"), (0.5, "0.5"), (1, "1")])
    bars = [Bar(RULES[key].name, mean, f"{mean:.2f}", key) for key, mean in means.items()]
    picture = Row([Chart("Each patch's vote", patches, heights, layers), Bars("The means", bars)], (5, 3))
    share = 100 * float(RULES["gm"].shares(_evidence(posteriors, deltas))[-1])
    return Outcome({**means, "last_share": share, "weight_sum": float(deltas.sum())}, picture)


def _averages(setting: Setting, delta: float, **dragged: float) -> Outcome:
    return _averaged(("gm", "am", "wiam"), delta, dragged)


def _two_means(setting: Setting, **dragged: float) -> Outcome:
    shown = _averaged(("gm", "am"), 1, dragged)
    scores = {f"{rule}_score": float(np.log(shown.numbers[rule])) for rule in ("gm", "am")}
    return Outcome({number.name: shown.numbers[number.name] for number in (*_MEANS, _SHARE)} | scores, shown.picture)


_VOTES = [
    Slider(f"p{patch}", f"Patch {patch}", _POSTERIORS, start, on_picture=True) for patch, start in enumerate(_STARTS, 1)
]
_MEANS = Number("gm", "the geometric mean"), Number("am", "the arithmetic mean")
_SHARE = Number("last_share", "patch 8's share of GM's penalty", 0, "%")

DEMOS = [
    Demo(
        "averages",
        "Eight posteriors to drag, and their three means. A rule's score is the log of its mean.",
        [*_VOTES, Slider("delta", "δ of patch 8", span(0, 1, 0.05), 1)],
        [*_MEANS, Number("wiam", "the arithmetic mean weighted by δ"), _SHARE, Number("weight_sum", "the sum of δ")],
        _averages,
    ),
    Demo(
        "two-means",
        "The same eight posteriors without δ: GM and AM, and the scores that are their logs.",
        _VOTES,
        [*_MEANS, _SHARE, Number("gm_score", "the log of GM"), Number("am_score", "the log of AM")],
        _two_means,
    ),
]
