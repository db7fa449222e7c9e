"""The work on a pair that runs off the interface thread."""

import time
from dataclasses import replace
from typing import Any

from faceviz.engine.evaluation.reference import MethodScore
from faceviz.engine.methods import WIAM_TUNED
from faceviz.engine.model import Model
from faceviz.gui.pair.state import Pair
from faceviz.progress import Progress
from faceviz.workflows.compare import choose_model, compare_with, with_system_rescored
from faceviz.workflows.comparison import Comparison
from faceviz.workflows.jitter import ShakenScorer, score_spreads, shaken_scorer

# How long the pointer must rest before the slower methods follow, and then before the error bars do.
_PAUSE_SECONDS, _STILL_SECONDS = 0.08, 0.3
_NAP_SECONDS = 0.02


def compare_pair(pair: Pair) -> tuple[Comparison, MethodScore | None]:
    """The comparison, and WIAM over all patches in the preset that it does not use."""
    faces, model = _faces(pair), _model_of(pair)
    comparison = compare_with(model, **faces, tuned=pair.tuned)
    if not comparison.model.is_tuned:
        return comparison, comparison.scores.get(WIAM_TUNED)
    published = compare_with(model.rules_alone, faces["gallery"], faces["probe"], also_gallery=pair.also_gallery)
    return comparison, published.scores["wiam"]


def compare_in_haste(pair: Pair, before: Comparison, system: str | None) -> tuple[Comparison, frozenset[str]]:
    """Only that system is scored anew, or else only the rules. Also returns the methods that keep their old scores."""
    if system in before.joints and pair.probe:
        rescored = with_system_rescored(before, before.joints[system].system, pair.galleries, pair.probe)
        return rescored, frozenset(before.scores.keys() - {system})
    fresh = compare_with(before.model.rules_alone, **_faces(pair))
    scores = before.scores | fresh.scores
    merged = replace(fresh, model=before.model, scores=scores, joints=before.joints, warnings=before.warnings)
    return merged, frozenset(before.scores.keys() - fresh.scores.keys())


def catch_up(pair: Pair, progress: Progress) -> tuple[Comparison, MethodScore | None]:
    _wait(_PAUSE_SECONDS, progress)
    return compare_pair(pair)


def measure_spreads(pair: Pair, after_drag: bool, progress: Progress) -> dict[str, float]:
    """The pages give the other preset no bar, which saves a third of the work."""
    if after_drag:
        _wait(_STILL_SECONDS, progress)
    model = _model_of(pair)
    return score_spreads(
        _shaken(pair, model if pair.tuned else model.without_tuned),
        threads=1 if after_drag else 2,
        on_fraction=lambda done: progress("Jittering the points", done),
    )


def spreads_for_figure(pair: Pair) -> dict[str, float]:
    return score_spreads(_shaken(pair, _model_of(pair)))


def _shaken(pair: Pair, model: Model) -> ShakenScorer:
    return shaken_scorer(model, **_faces(pair), tuned=pair.tuned)


def _model_of(pair: Pair) -> Model:
    return choose_model(pair.model_in_use, all(side and side.photo.rendered for side in (pair.gallery, pair.probe)))


def _wait(seconds: float, progress: Progress) -> None:
    """A drag's every move cancels the wait, and so has the processor to itself."""
    for _ in range(round(seconds / _NAP_SECONDS)):
        time.sleep(_NAP_SECONDS)
        progress("Waiting", 0.0)


def _faces(pair: Pair) -> dict[str, Any]:
    return {
        "gallery": pair.gallery,
        "probe": pair.probe,
        "oracle": pair.oracle if pair.oracle and pair.oracle.face else None,
        "also_gallery": pair.also_gallery,
        "painted_out": pair.painted_out,
    }
