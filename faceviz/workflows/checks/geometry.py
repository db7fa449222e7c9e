"""How well δ agrees with the true geometry of rendered heads."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.model import Model
from faceviz.errors import InputError
from faceviz.pools.tasks import stage
from faceviz.progress import Progress
from faceviz.workflows.checks.findings import (
    TOO_FEW,
    Estimate,
    Finding,
    mean_over_people,
    presets_of,
    sentences_by_turn,
    turn_name,
)
from faceviz.workflows.checks.sample import Sample
from faceviz.workflows.pair.compare import align_for, compare_aligned
from faceviz.workflows.pair.subjects import Subject
from faceviz.workflows.pair.visibility import rank_correlation, true_visibility, why_no_truth

# From this rank correlation up, δ is said to follow the geometry closely.
CLOSE_AGREEMENT = 0.7


@dataclass(frozen=True)
class AgreementRow:
    """Mean rank correlations with true visibility. `margin` is δ's minus the shuffled δ's, pair by pair."""

    preset: str
    turn: float
    pairs: int
    correlation: Estimate
    shuffled: Estimate
    margin: Estimate


def check_geometry(sample: Sample, progress: Progress) -> Finding[AgreementRow]:
    seeds = [(sample.seed, place) for place in range(len(sample.pairs))]
    found = sample.measured(_correlations, stage(progress, "Working out the geometry", 0.0, 1.0), seeds)
    by_preset = {preset: np.array([each[preset] for each in found]) for preset in found[0]}
    return agreement_finding(by_preset, sample.people, sample.turns, sample.seed)


def rank_correlations(delta: Floats, truth: Floats, random: np.random.Generator) -> tuple[float, float]:
    """The rank correlations with the truth of δ, and of δ shuffled among the patches on the head."""
    on_head = ~np.isnan(truth)
    return rank_correlation(delta, truth), rank_correlation(random.permutation(delta[on_head]), truth[on_head])


def agreement_finding(found: Mapping[str, Floats], people: Ints, turns: Floats, seed: int) -> Finding[AgreementRow]:
    """The check's finding, from each preset's `rank_correlations` (pairs, 2)."""

    def row(preset: str, turn: float) -> AgreementRow:
        real, shuffled = found[preset][turns == turn].T
        estimates = (mean_over_people(each, people[turns == turn], seed) for each in (real, shuffled, real - shuffled))
        return AgreementRow(preset, turn, len(real), *estimates)

    rows = tuple(row(preset, turn) for preset in found for turn in np.unique(turns).tolist())
    cells = ((r.preset, turn_name(r.turn), str(r.pairs), r.correlation.text(2), r.shuffled.text(2)) for r in rows)
    return Finding(
        rows,
        "The rank correlation, over a probe's patches on the head, with how well the gallery's view shows them.",
        (("Preset", "Yaw", "Pairs", "δ", "Shuffled δ"), *cells),
        tuple(sentences_by_turn(preset, {r.turn: _words(r) for r in rows if r.preset == preset}) for preset in found),
    )


def _correlations(
    model: Model, gallery: Subject, probe: Subject, seed: tuple[int, int]
) -> dict[str, tuple[float, float]]:
    random, found = np.random.default_rng(seed), {}
    first, second = (align_for(model, subject) for subject in (gallery, probe))
    for preset, each in presets_of(model).items():
        comparison = compare_aligned(each, [first], second)
        if (truth := true_visibility(comparison)) is None:
            raise InputError(
                f"{probe.photo.name}, against {gallery.photo.name}: {why_no_truth(comparison)} "
                "Leave the data set out, or make one with `faceviz data render`."
            )
        found[preset] = rank_correlations(comparison.evidence.log_delta, truth, random)
    return found


def _words(row: AgreementRow) -> str:
    if row.margin.low is None:
        return TOO_FEW
    if row.margin.is_negative:
        return "δ runs against the geometry"
    if not row.margin.is_positive:
        return "these pairs do not show that δ follows the geometry any better than a shuffled δ"
    if row.correlation.value >= CLOSE_AGREEMENT:
        return "δ follows the geometry closely"
    return "δ follows the geometry better than chance but only loosely, so it is no map of what the gallery can see"
