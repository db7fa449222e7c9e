"""The distribution strip: a score over its method's reference scores, with the verdict zones beneath."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.reference import Reference
from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.figures.charts.chart import Area, Axis, Boxes, Chart, Layer, Line, Marker, Note, Side
from faceviz.figures.theme import Mark, Theme, mark_of
from faceviz.workflows.pair.comparison import Comparison

_BINS = 72
_SMOOTHING = np.exp(-0.5 * (np.arange(-5, 6) / 1.6) ** 2)
# Fractions of a strip's height.
_ZONES, _HEAD, _ERROR_BAR = 0.09, 0.72, 0.3

STRIP_KEY = (
    Area(0, 0, 0, "impostor", "impostors"),
    Area(0, 0, 0, "genuine", "genuine"),
    Line((), (), "muted", "likelihood ratio 1", 1, dashed=True),
)


@dataclass(frozen=True, eq=False)
class ScoreCurves:
    """The two curves' heights (bins,) from 0 to 1, evenly spaced from `low` to `high`. Both have the same area."""

    low: float
    high: float
    genuine: Floats
    impostor: Floats


@dataclass(frozen=True)
class Pin:
    """One score on a strip. The error bar reaches `spread` to each side, and a `tag` tells two pins apart.

    `threshold` is the one that a study judged this score by.
    """

    method: MethodScore
    mark: Mark
    spread: float | None = None
    tag: str = ""
    threshold: float | None = None


@functools.lru_cache(maxsize=64)
def score_curves(reference: Reference) -> ScoreCurves:
    trials = reference.pooled
    low = min(float(np.quantile(trials.impostor, 0.01)), reference.different_below)
    high = max(float(np.quantile(trials.genuine, 0.99)), reference.same_above)
    margin = max(0.08 * (high - low), 1e-6)
    span = low - margin, high + margin
    genuine, impostor = (
        np.convolve(np.histogram(scores, _BINS, span)[0] / len(scores), _SMOOTHING, "same")
        for scores in (trials.genuine, trials.impostor)
    )
    peak = max(genuine.max(), impostor.max(), 1e-12)
    return ScoreCurves(*span, genuine / peak, impostor / peak)


def method_strip(
    theme: Theme, key: str, probes: Sequence[Comparison], spread: float | None = None, threshold: float | None = None
) -> Chart | None:
    """One method's scores of the probes. The error bar and the study's threshold are the first probe's."""
    if not probes or key not in probes[0].scores:
        return None
    mark, methods = mark_of(theme, key, probes[0].scores), [each.scores[key] for each in probes if key in each.scores]
    first, *others = (
        Pin(method, mark._replace(hollow=bool(row)), tag=str(row + 1) * (len(methods) > 1))
        for row, method in enumerate(methods)
    )
    return score_strip(replace(first, spread=spread, threshold=threshold), *others)


def score_strip(*pins: Pin) -> Chart | None:
    """A strip of pins over their reference curves. Pins with different references or zones get separate curves."""
    layers: list[Layer] = []
    by_scale: dict[tuple[Reference, float], list[Pin]] = {}
    for pin in pins:
        if pin.method.reference:
            by_scale.setdefault((pin.method.reference, pin.method.same_above), []).append(pin)
    if not by_scale:
        return _threshold_strip(pins[0])
    left = right = score_curves(next(iter(by_scale))[0]).low
    for (reference, _), own in by_scale.items():
        curves = score_curves(reference)
        shift, best = right - curves.low, max(pin.method.level for pin in own)
        layers += reference_layers(own[0].method, shift)
        for pin in own:
            layers += pin_layers(pin, (curves.low, curves.high), pin.method.level < best, shift)
        margin = 0.03 * (curves.high - curves.low)
        right = curves.high + shift + 2 * margin
    return Chart("", Axis(left - margin, right - margin), Axis(0, 1), layers, bare=True)


def _threshold_strip(pin: Pin) -> Chart | None:
    """A score with no references, on either side of the threshold that its study had."""
    if pin.threshold is None:
        return None
    reach = max(2.5 * abs(pin.method.level - pin.threshold), 0.2 * abs(pin.threshold), 1e-6)
    ends = pin.threshold + reach * np.array([-1, 0, 1])
    layers = Boxes(ends[:-1], ends[1:], 0, _ZONES, ("different", "same")), *pin_layers(pin)
    return Chart("", Axis(ends[0], ends[-1]), Axis(0, 1), layers, bare=True)


def reference_layers(method: MethodScore, shift: float = 0.0) -> Sequence[Layer]:
    """A score's reference curves and verdict zones, at heights from 0 to 1, moved right by `shift`."""
    if method.reference is None:
        return ()
    bounds = (method.different_below, method.same_above) if method.verdict else (-np.inf, np.inf)
    return _reference_layers(method.reference, bounds, shift)


@functools.lru_cache(maxsize=64)
def _reference_layers(reference: Reference, bounds: tuple[float, float], shift: float) -> Sequence[Layer]:
    curves = score_curves(reference)
    x = np.linspace(curves.low, curves.high, _BINS) + shift
    ends = np.clip([curves.low, *bounds, curves.high], curves.low, curves.high) + shift
    return (
        Area(x, _ZONES, _ZONES + 0.85 * curves.impostor, "impostor"),
        Area(x, _ZONES, _ZONES + 0.85 * curves.genuine, "genuine"),
        Boxes(ends[:-1], ends[1:], 0, _ZONES, ("different", "line", "same")),
        Line([reference.neutral_score + shift] * 2, (_ZONES, 0.96), "muted", width=1, dashed=True),
    )


def pin_layers(
    pin: Pin, ends: tuple[float, float] = (-np.inf, np.inf), tag_at_left: bool = False, shift: float = 0.0
) -> list[Layer]:
    """A pin and its error bar, placed as `reference_layers` are."""
    mark, spread = pin.mark, pin.spread or np.nan
    left, x, right = np.clip(pin.method.level + np.array([-spread, 0, spread]), *ends) + shift
    head, bar, tip = _HEAD, _ERROR_BAR, 0.07
    layers: list[Layer] = [
        Line((x, x), (0, head), mark.colour, dashed=mark.is_oracle),
        Line((left, left, left, right, right, right), bar + tip * np.array([-1, 1, 0, 0, 1, -1]), "text", width=1.1),
        Marker([(x, head)], mark.colour, radius=5.5, marker=mark.marker, hollow=mark.hollow, edge="card"),
    ]
    if pin.threshold is not None:
        at, side = np.clip(pin.threshold, *ends) + shift, "right" if pin.method.level < pin.threshold else "left"
        layers.append(Line((at, at), (0, 0.96), "text", width=1.5))
        layers.append(Note((at, head), "the study's threshold", side=cast(Side, side), bold=False))
    if pin.tag:
        layers.append(Note((x, head), pin.tag, mark.colour, "left" if tag_at_left else "right", gap=6, fill=""))
    return layers
