"""The work on a pair that runs off the interface thread."""

import contextlib
import time
from dataclasses import dataclass, field, replace
from typing import Any

from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.registry import LABELS
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.gui.pair.state import Pair
from faceviz.progress import Progress
from faceviz.workflows.pair.compare import choose_model, compare_aligned, compare_with, with_method_rescored
from faceviz.workflows.pair.comparison import Comparison
from faceviz.workflows.pair.jitter import ShakenScorer, score_spreads, shaken_scorer
from faceviz.workflows.pair.subjects import AlignedFace, Subject, align_subject

# How long the pointer must rest before the slower methods follow, and then before the error bars do.
_PAUSE_SECONDS, _STILL_SECONDS = 0.08, 0.3
_NAP_SECONDS = 0.02


@dataclass(frozen=True, eq=False)
class Scores:
    """What is known of a `pair`. `other_wiam` is the other preset's key, and its WIAM over all patches.

    `against` is the second probe's comparison. `lagging` methods still have their scores from before a drag.
    """

    pair: Pair = field(default_factory=Pair)
    comparison: Comparison | None = None
    other_wiam: tuple[str, MethodScore] | None = None
    against: Comparison | None = None
    error: str = ""
    against_error: str = ""
    lagging: frozenset[str] = frozenset()
    is_hasty: bool = False


def compare_pair(pair: Pair) -> Scores:
    faces, model = _faces(pair), _model_of(pair)
    comparison = compare_with(model, **faces, preset=pair.preset)
    for slow in (each for each in comparison.explained.values() if each.caveat):
        slow.explanation()  # An approximate map runs a network many times, which the interface thread must not.
    scores = Scores(pair, comparison, _other_wiam(pair, model, comparison))
    if not (pair.against and pair.against.face):
        return scores
    try:
        return replace(scores, against=compare_with(model, **_second_faces(pair), preset=pair.preset))
    except InputError as error:
        return replace(scores, against_error=str(error))


def _other_wiam(pair: Pair, model: Model, comparison: Comparison) -> tuple[str, MethodScore] | None:
    if comparison.model is not model:
        bare = _faces(replace(pair, oracle=None, masked=frozenset()))
        return model.preset, compare_with(model.rules_alone, **bare).scores["wiam"]
    others = (key for key in comparison.scores.keys() - RULES.keys() if LABELS[key].rule == "wiam")
    return next(((LABELS[key].method, comparison.scores[key]) for key in others), None)


def compare_during_drag(pair: Pair, before: Scores, method: str | None) -> Scores:
    """The scores in mid-drag. Only that method, or else the rules, is scored anew, and only for faces that moved."""
    first, second = before.comparison, before.against
    assert first and pair.probe
    if method in first.explained:
        first = with_method_rescored(first, method, pair.galleries, pair.probe)
        fresh = {method}
        first.explained[method].explanation().maps_of("cross")  # Here, and not on the interface thread.
    else:
        fresh = set(RULES)
        if _faces(pair) != _faces(before.pair):
            first = _with_rules_rescored(first, _faces(pair))
        if second and _second_faces(pair) != _second_faces(before.pair):
            with contextlib.suppress(InputError):  # It is told when the drag pauses.
                second = _with_rules_rescored(second, _second_faces(pair))
    lagging = frozenset(first.scores.keys() - fresh)
    return replace(before, pair=pair, comparison=first, against=second, lagging=lagging, is_hasty=True)


def _with_rules_rescored(before: Comparison, faces: dict[str, Any]) -> Comparison:
    def moved(aligned: AlignedFace, subject: Subject) -> AlignedFace:
        """Grading a face would take a quarter of the time, so it keeps its quality."""
        return aligned if subject.face == aligned.face else align_subject(subject, model, aligned.quality)

    model = before.model.rules_alone
    galleries = list(map(moved, before.galleries, (faces["gallery"], *faces["also_gallery"])))
    oracle = before.oracle and moved(before.oracle, faces["oracle"])
    fresh = compare_aligned(model, galleries, moved(before.probe, faces["probe"]), oracle, faces.get("masked", ()))
    # The control is too slow for a drag, so what it withheld stays withheld.
    most = before.judgement.most_log10_lr
    rules = {key: each if most is None else replace(each, most_log10_lr=most) for key, each in fresh.scores.items()}
    kept = {name: getattr(before, name) for name in ("model", "judgement", "explained", "warnings")}
    return replace(fresh, scores=before.scores | rules, **kept)


def catch_up(pair: Pair, progress: Progress) -> Scores:
    _wait(_PAUSE_SECONDS, progress)
    return compare_pair(pair)


def measure_spreads(pair: Pair, after_drag: bool, progress: Progress) -> dict[str, float]:
    """The scores' error bars. The pages give the other preset none, which saves a third of the work."""
    if after_drag:
        _wait(_STILL_SECONDS, progress)
    model = _model_of(pair)
    return score_spreads(
        _shaken(pair, model.in_preset(pair.preset).without_other_presets),
        threads=1 if after_drag else 2,
        on_fraction=lambda done: progress("Jittering the points", done),
    )


def spreads_for_figure(pair: Pair) -> dict[str, float]:
    return score_spreads(_shaken(pair, _model_of(pair)))


def _shaken(pair: Pair, model: Model) -> ShakenScorer:
    return shaken_scorer(model, **_faces(pair), preset=pair.preset)


def _model_of(pair: Pair) -> Model:
    return choose_model(pair.model_in_use, all(side and side.photo.rendered for side in (pair.gallery, pair.probe)))


def _wait(seconds: float, progress: Progress) -> None:
    """Sleep, unless cancelled. A drag's every move cancels the wait, and so has the processor to itself."""
    for _ in range(round(seconds / _NAP_SECONDS)):
        time.sleep(_NAP_SECONDS)
        progress("Waiting", 0.0)


def _faces(pair: Pair) -> dict[str, Any]:
    return {
        "gallery": pair.gallery,
        "probe": pair.probe,
        "oracle": pair.oracle if pair.oracle and pair.oracle.face else None,
        "also_gallery": pair.also_gallery,
        "masked": pair.masked,
    }


def _second_faces(pair: Pair) -> dict[str, Any]:
    """The faces of the second probe's comparison. The mask and IGM's photo belong to the first probe."""
    return {"gallery": pair.gallery, "probe": pair.against, "also_gallery": pair.also_gallery}
