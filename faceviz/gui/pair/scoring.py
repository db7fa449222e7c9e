"""The controller's work on a pair, which runs off the interface thread."""

import time
from dataclasses import replace
from typing import Any

from faceviz.engine.evaluation.reference import MethodScore
from faceviz.engine.methods import WIAM_TUNED
from faceviz.gui.pair.state import Pair
from faceviz.storage.downloads import Progress
from faceviz.workflows.compare import align_for, choose_model, compare_aligned, compare_subjects
from faceviz.workflows.comparison import Comparison
from faceviz.workflows.jitter import jittered_scores

_STILL_SECONDS, _NAPS = 0.4, 20


def compare_pair(pair: Pair) -> tuple[Comparison, MethodScore | None]:
    """The comparison, and WIAM over all patches in the preset that it does not use."""
    arguments = _arguments(pair)
    comparison = compare_subjects(**arguments)
    if not comparison.model.is_tuned:
        return comparison, comparison.scores.get(WIAM_TUNED)
    model = choose_model(pair.model_in_use, comparison.gallery.rendered and comparison.probe.rendered)
    *galleries, probe = (align_for(model, subject) for subject in (*pair.galleries, arguments["probe"]))
    rules_alone = replace(model, joint=None, cross_pose=None, tuned=None)
    return comparison, compare_aligned(rules_alone, galleries, probe).scores["wiam"]


def measure_spreads(pair: Pair, progress: Progress) -> dict[str, float]:
    """It waits first, so that a drag, whose every move cancels it, has the processor to itself."""
    for _ in range(_NAPS):
        progress("Waiting", 0.0)
        time.sleep(_STILL_SECONDS / _NAPS)
    scores = jittered_scores(**_arguments(pair), on_fraction=lambda done: progress("Jittering the points", done))
    return {key: float(values.std(ddof=1)) for key, values in scores.items()}


def _arguments(pair: Pair) -> dict[str, Any]:
    return {
        "gallery": pair.gallery,
        "probe": pair.probe,
        "model": pair.model_in_use,
        "oracle": pair.oracle if pair.oracle and pair.oracle.face else None,
        "also_gallery": pair.also_gallery,
        "painted_out": pair.painted_out,
        "tuned": pair.tuned,
    }
