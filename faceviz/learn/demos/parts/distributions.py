"""A model's stored reference scores as two histograms, for the demos that put a threshold through them."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.reference import Reference, Trials
from faceviz.figures.charts.chart import Area, Axis, Chart, Dots, Layer, Line, Note
from faceviz.learn.demos.parts.faces import rules_model
from faceviz.learn.pictures import Grip, Handle
from faceviz.storage.locations import resource

if TYPE_CHECKING:
    from faceviz.engine.evaluation.roc import Roc

CREDIT = "Stored scores of a model, on people that it was not trained on."
# A histogram is drawn with its highest bin at 1, and knobs and notes have the room above.
TOP, KNOB_HEIGHT = 1.3, 1.15

_BINS = 36


def stored_reference(method: str, probe_pose: float, rendered: bool = False) -> Reference:
    """A method's reference scores for a frontal gallery."""
    band = rules_model(rendered).band(0, probe_pose)
    assert band
    return band.references[method]


@functools.cache
def fixed_trials(method: str, probe_pose: int, kind: str) -> Trials:
    """Shipped scores on real photos. Retraining never changes them, since lessons' answers depend on them."""
    with np.load(resource("examples", "scores.npz")) as scores:
        return Trials(*(scores[f"{method}/{probe_pose}/{kind}/{side}"] for side in ("genuine", "impostor")))


@functools.lru_cache(maxsize=32)
def roc_of(trials: Trials) -> "Roc":
    from faceviz.engine.evaluation.roc import Roc

    return Roc(np.sort(trials.genuine), np.sort(trials.impostor))


def distributions(
    title: str, trials: Trials, scores: Axis, cuts: tuple[float, float], over: Sequence[Layer], legend: bool = True
) -> Chart:
    """Two histograms, stronger at the errors: genuine scores below the first cut, impostors' above the second."""
    edges = np.linspace(scores.low, scores.high, _BINS + 1)
    genuine, impostor = (_shares(each, edges) for each in (trials.genuine, trials.impostor))
    x, tallest = np.repeat(edges, 2), max(genuine.max(), impostor.max())
    layers: list[Layer] = []
    for kind, shares, wrong in (
        ("impostor", impostor, np.maximum(x, cuts[1])),
        ("genuine", genuine, np.minimum(x, cuts[0])),
    ):
        y = np.pad(np.repeat(shares / tallest, 2), 1)
        layers.append(Area(x, 0 * y, y, kind, opacity=0.12))
        layers.append(Area(wrong, 0 * y, y, kind, opacity=0.7))
        layers.append(Line(x, y, kind, kind if legend else ""))
    return Chart(title, scores, Axis(0, TOP, ticks=[]), [*layers, *over])


def cut(at: float, grip: Grip | None = None) -> list[Layer]:
    """A threshold's line, with a knob on it if it can be moved."""
    if grip is None:
        return [Line((at, at), (0, 1.05), "text", dashed=True)]
    return [Line((at, at), (0, KNOB_HEIGHT), "text"), Handle(grip, KNOB_HEIGHT)]


def pin(score: float, height: float, text: str, colour: str) -> list[Layer]:
    return [
        Line((score, score), (0, height), colour, width=3),
        Dots([(score, height)], colour, radius=7),
        Note((score, height + 0.02), text, colour),
    ]


def _shares(scores: Floats, edges: Floats) -> Floats:
    """The fraction of the scores in each bin. The end bins hold the outliers too."""
    return np.histogram(np.clip(scores, edges[0], edges[-1]), edges)[0] / len(scores)
