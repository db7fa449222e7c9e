"""How far scores and verdicts move when the five points are jittered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation.reference import FEWEST_GENUINE_TRIALS
from faceviz.engine.evaluation.verdict import MethodScore
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.pools.tasks import stage
from faceviz.progress import Progress
from faceviz.workflows.checks.findings import Estimate, Finding, mean_over_people, turn_name
from faceviz.workflows.checks.sample import Loader, Sample
from faceviz.workflows.pair.compare import compare_with
from faceviz.workflows.pair.jitter import JITTER, SHAKES, shaken_scorer
from faceviz.workflows.pair.subjects import Subject

# As fractions of the gap between genuine and impostor scores.
STEADY_BELOW, UNSTEADY_ABOVE = 0.15, 0.3


class JitterEffect(NamedTuple):
    """What jitter does to one method on one pair. A verdict is `flipped` if it goes between same and different."""

    deviation: float
    gap: float
    changed: float
    flipped: float


@dataclass(frozen=True)
class JitterRow:
    """One method at one `turn`, or at all if None. `spread` is the mean standard deviation divided by the mean gap."""

    method: str
    turn: float | None
    pairs: int
    spread: Estimate
    changed: Estimate
    flipped: Estimate


def check_jitter(sample: Sample, progress: Progress) -> Finding[JitterRow]:
    gallery_of, count = {pair.person: pair.gallery for pair in sample.pairs}, len(sample.pairs)
    strangers = [gallery_of[(pair.person + 1) % len(gallery_of)] for pair in sample.pairs]
    seeds = np.random.default_rng(sample.seed).integers(2**32, size=count).tolist()
    on_fraction = stage(progress, "Jittering the points", 0.0, 1.0)
    found = sample.measured(_jitter_effects, on_fraction, strangers, seeds)
    effects = [each for both in found for each in both]
    if not any(effects):
        raise InputError(
            f"{sample.model_file}: has no reference scores to hold a spread against at these poses. "
            f"Use a model with {FEWEST_GENUINE_TRIALS} genuine reference pairs or more."
        )
    return jitter_finding(effects, sample.people.repeat(2), sample.turns.repeat(2), sample.seed)


def wobble(method: MethodScore, jittered: Floats) -> JitterEffect | None:
    """Jitter's effect, or None if the method has no verdict or its genuine references do not outscore impostors."""
    reference = method.reference
    if reference is None or not reference.is_enough:
        return None
    gap = float(reference.pooled.genuine.mean() - reference.pooled.impostor.mean())
    moves = [{method.verdict, replace(method, score=score).verdict} for score in jittered]
    changed, flipped = np.mean([(len(move) > 1, move == {"same", "different"}) for move in moves], axis=0).tolist()
    return JitterEffect(float(np.std(jittered, ddof=1)), gap, changed, flipped) if gap > 0 else None


def jitter_finding(
    effects: Sequence[dict[str, JitterEffect]], people: Ints, turns: Floats, seed: int
) -> Finding[JitterRow]:
    def rows_of(method: str) -> Iterator[JitterRow]:
        has = np.array([method in each for each in effects])
        for turn in (None, *np.unique(turns[has]).tolist()) if has.any() else ():
            chosen = np.flatnonzero(has if turn is None else has & (turns == turn)).tolist()
            deviation, gap, changed, flipped = np.array([effects[place][method] for place in chosen]).T
            spread = mean_over_people(deviation, people[chosen], seed, per=gap)
            rates = (mean_over_people(each, people[chosen], seed) for each in (changed, flipped))
            yield JitterRow(method, turn, len(chosen), spread, *rates)

    rows = tuple(row for method in METHOD_NAMES for row in rows_of(method))
    return Finding(
        rows,
        f"In percent, with every point moved by {JITTER:.0%} of the face's size: a score's standard deviation over the "
        "gap between the mean genuine and impostor reference scores, and the share of verdicts that change. "
        "Each probe meets its own gallery and a stranger's.",
        (("Method", "Yaw", "Pairs", "Spread", "Verdict changes", "Same ↔ different"), *map(_table_row, rows)),
        tuple(_conclusion(row) for row in rows if row.turn is None),
    )


def _jitter_effects(
    model: Model, gallery: Subject, probe: Subject, stranger: Loader, seed: int
) -> list[dict[str, JitterEffect]]:
    found = []
    for enrolled in (gallery, stranger()):
        scores, score = compare_with(model, enrolled, probe).scores, shaken_scorer(model, enrolled, probe, seed=seed)
        judged = any(method.verdict for method in scores.values())
        shakes = [score(number, number) for number in range(SHAKES)] if judged else [{}]
        jittered = {key: np.array([each[key] for each in shakes]) for key in shakes[0]}
        found.append({key: each for key, values in jittered.items() if (each := wobble(scores[key], values))})
    return found


def _table_row(row: JitterRow) -> tuple[str, ...]:
    figures = row.spread.text(0, 100), row.changed.text(0, 100), row.flipped.text(1, 100)
    return METHOD_NAMES[row.method], turn_name(row.turn), str(row.pairs), *figures


def _conclusion(row: JitterRow) -> str:
    spread = row.spread.value
    words = "steady" if spread < STEADY_BELOW else "unsteady" if spread > UNSTEADY_ABOVE else "fairly steady"
    return (
        f"{METHOD_NAMES[row.method]} is {words}: jitter moves its score by {spread:.0%} of the gap, changes "
        f"{row.changed.value:.1%} of its verdicts and reverses {row.flipped.value:.1%}."
    )
