"""Checks that δ picks the patches that tell people apart, by comparing the EERs of high-δ and low-δ patches."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Bools, Floats
from faceviz.engine.evaluation.bootstrap import People, resample
from faceviz.engine.evaluation.roc import Roc
from faceviz.engine.methods.free_parts.method import Patches
from faceviz.engine.methods.free_parts.posterior_and_delta import PatchEvidence
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.free_parts.worlds import Client, Worlds, t_normalised
from faceviz.engine.model import Model
from faceviz.pools.tasks import OnFraction, stage
from faceviz.progress import Progress
from faceviz.workflows.checks.findings import (
    TOO_FEW,
    Estimate,
    Finding,
    presets_of,
    rate_estimate,
    sentences_by_turn,
    turn_name,
)
from faceviz.workflows.checks.sample import Sample
from faceviz.workflows.pair.compare import align_for
from faceviz.workflows.pair.subjects import Subject

HALVES = {"higher": "Higher δ", "lower": "Lower δ", "all": "All patches"}

_MOST_IMPOSTORS = 100


class HalfTrials(NamedTuple):
    """The trials' people and turns (trials,), and their `scores` (trials, HALVES)."""

    people: People
    turns: Floats
    scores: Floats


@dataclass(frozen=True)
class DeltaRow:
    """One preset's EERs at one turn. `margin` is the lower half's EER minus the higher's, on the same resamples."""

    preset: str
    turn: float
    genuine: int
    impostor: int
    eers: Mapping[str, Estimate]
    margin: Estimate


def check_delta(sample: Sample, progress: Progress) -> Finding[DeltaRow]:
    seen = sample.measured(_patches, stage(progress, "Cutting patches", 0.0, 0.5))
    presets, trials = presets_of(sample.model), {}
    edges = np.linspace(0.5, 1, len(presets) + 1).tolist()
    for place, (preset, model) in enumerate(presets.items()):
        on_fraction = stage(progress, "Scoring the halves", *edges[place : place + 2])
        trials[preset] = _trials(sample, model.worlds, [each[preset] for each in seen], on_fraction)
    return delta_finding(trials, sample.seed)


def higher_half(evidence: PatchEvidence) -> Bools:
    """A mask of the half of the patches with the higher δ. δ is capped at 1, so the uncapped ratio is ranked."""
    ranks = (evidence.log_world_gallery - evidence.log_world_probe).argsort(kind="stable").argsort()
    return np.asarray(ranks >= len(ranks) // 2)


def half_scores(worlds: Worlds, clients: Sequence[Client], probe: Patches) -> Floats:
    """AM's scores (clients, HALVES). δ only selects the patches here, and does not weight them."""
    scores, poses = np.empty((len(clients), len(HALVES))), np.array([client.pose for client in clients])
    densities = np.array([client.mixture.log_density(probe.features) for client in clients])
    for pose in np.unique(poses).tolist():
        of_worlds = (worlds.by_pose[each].log_density(probe.features) for each in (pose, probe.pose))
        evidence = PatchEvidence(densities[poses == pose], *of_worlds)
        higher = higher_half(evidence)
        for column, used in enumerate((higher, ~higher, None)):
            raw, cohort = RULES["am"].score(evidence, used), worlds.cohort_scores(probe.features, probe.pose, used)
            scores[poses == pose, column] = t_normalised(raw, cohort["am"]) if cohort else raw
    return scores


def delta_finding(trials: Mapping[str, HalfTrials], seed: int) -> Finding[DeltaRow]:
    rows = tuple(
        _row(preset, each, turn, seed) for preset, each in trials.items() for turn in np.unique(each.turns).tolist()
    )
    heading = ("Preset", "Yaw", "Genuine", "Impostor", *HALVES.values(), "Lower − higher")
    return Finding(
        rows,
        "The EER in percent of AM over each half of the probe's patches.",
        (heading, *map(_table_row, rows)),
        tuple(sentences_by_turn(preset, {r.turn: _words(r) for r in rows if r.preset == preset}) for preset in trials),
    )


def _patches(model: Model, gallery: Subject, probe: Subject) -> dict[str, list[Patches]]:
    sides = [align_for(model, subject) for subject in (gallery, probe)]
    return {name: [side.in_preset(each.preset).patches for side in sides] for name, each in presets_of(model).items()}


def _trials(sample: Sample, worlds: Worlds, seen: Sequence[list[Patches]], on_fraction: OnFraction) -> HalfTrials:
    """The trials of every probe against its own gallery and those of the next people."""
    gallery_of = {pair.person: gallery for pair, (gallery, _) in zip(sample.pairs, seen, strict=True)}
    count = min(len(gallery_of), _MOST_IMPOSTORS + 1)
    claimed = (sample.people[:, None] + np.arange(count)) % len(gallery_of)

    @functools.cache
    def client(person: int, probe_pose: float | None) -> Client:
        return worlds.enrol(gallery_of[person].features, gallery_of[person].pose, probe_pose)

    scores: list[Floats] = []
    for met, (_, probe) in zip(claimed.tolist(), seen, strict=True):
        on_fraction(len(scores) / len(seen))
        towards = probe.pose if worlds.recipe.adaptation.weighted else None
        scores.append(half_scores(worlds, [client(person, towards) for person in met], probe))
    people = People(claimed.ravel(), sample.people.repeat(count), len(gallery_of))
    return HalfTrials(people, sample.turns.repeat(count), np.vstack(scores))


def _row(preset: str, trials: HalfTrials, turn: float, seed: int) -> DeltaRow:
    people, columns = trials.people[trials.turns == turn], trials.scores[trials.turns == turn].T
    genuine, count = people.claimed == people.real, len(np.unique(people.real))
    rocs = [Roc(np.sort(scores[genuine]), np.sort(scores[~genuine])) for scores in columns]
    drawn = [
        each.equal_error_rates() for each in resample(list(zip(columns, rocs, strict=True)), genuine, people, seed)
    ]
    rates = [roc.equal_error.rate for roc in rocs]
    eers = {half: rate_estimate(rate, each, count) for half, rate, each in zip(HALVES, rates, drawn, strict=True)}
    margin = rate_estimate(rates[1] - rates[0], drawn[1] - drawn[0], count, least=-1.0)
    return DeltaRow(preset, turn, int(genuine.sum()), int((~genuine).sum()), eers, margin)


def _table_row(row: DeltaRow) -> tuple[str, ...]:
    rates = (rate.text(1, 100) for rate in (*row.eers.values(), row.margin))
    return row.preset, turn_name(row.turn), str(row.genuine), str(row.impostor), *rates


def _words(row: DeltaRow) -> str:
    if row.margin.is_positive:
        return "the patches with higher δ tell people apart better than the others"
    if row.margin.is_negative:
        return "δ points the wrong way: the patches with lower δ do better"
    return TOO_FEW if row.margin.low is None else "these pairs do not show that either half is better"
