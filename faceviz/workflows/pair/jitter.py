"""How far each score moves when the five points are a little off, as a finder's are."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.faces.face import JITTER, as_points
from faceviz.engine.model import Model
from faceviz.pools.threads import thread_pool
from faceviz.workflows.pair.compare import compare_with
from faceviz.workflows.pair.subjects import Subject

SHAKES = 6

# Takes the numbers of a jittered gallery and a jittered probe, and returns each method's score.
ShakenScorer = Callable[[int, int], dict[str, float]]


def shaken_scorer(
    model: Model,
    gallery: Subject,
    probe: Subject,
    *,
    also_gallery: Sequence[Subject] = (),
    oracle: Subject | None = None,
    masked: Collection[int] = (),
    preset: str = "",
    seed: int = 0,
) -> ShakenScorer:
    """A scorer of jittered faces. Every face's points are shaken SHAKES times, and its yaw is kept."""
    # A stream for each role, so that adding IGM's photo does not change the other methods' scores.
    for_gallery, for_probe, for_oracle, for_others = map(np.random.default_rng, np.random.SeedSequence(seed).spawn(4))
    galleries = [shaken(gallery, for_gallery) for _ in range(SHAKES)]
    others = [[shaken(subject, for_others) for subject in also_gallery] for _ in range(SHAKES)]
    probes = [shaken(probe, for_probe) for _ in range(SHAKES)]
    oracles = probes if oracle == probe else [oracle and shaken(oracle, for_oracle) for _ in range(SHAKES)]

    def score(row: int, column: int) -> dict[str, float]:
        found = compare_with(model, galleries[row], probes[column], oracles[column], others[row], masked, preset)
        return {key: method.score for key, method in found.scores.items()}

    return score


def score_spreads(
    score: ShakenScorer, threads: int = 1, on_fraction: Callable[[float], object] = lambda _: None
) -> dict[str, float]:
    """The standard deviation of each method's score under jitter. `on_fraction` may raise to cancel.

    Every gallery meets every probe, since describing a face costs far more than scoring it again.
    """
    scored: dict[tuple[int, int], dict[str, float]] = {}

    def fill(row: int, column: int) -> None:
        on_fraction(len(scored) / SHAKES**2)
        scored[row, column] = score(row, column)

    # Scoring the diagonal computes every face's description. That is the slow part, so it gets the threads.
    with thread_pool("jitter", threads) as pool:
        list((pool.map if threads > 1 else map)(fill, range(SHAKES), range(SHAKES)))
    for row, column in permutations(range(SHAKES), 2):
        fill(row, column)
    return {key: _sigma(np.reshape([scored[at][key] for at in sorted(scored)], (SHAKES, -1))) for key in scored[0, 0]}


def _sigma(scores: Floats) -> float:
    """The scores' standard deviation, from differences between scores that share neither a gallery nor a probe."""
    apart = ~np.eye(len(scores), dtype=bool)
    squares = np.square(scores[:, None, :, None] - scores[None, :, None, :])
    return float(np.sqrt(squares[apart][:, apart].mean() / 2))


def shaken(subject: Subject, random: np.random.Generator) -> Subject:
    if (face := subject.face) is None:
        return subject
    points = random.normal(face.array, JITTER * face.size)
    return replace(subject, face=replace(face, points=as_points(points)))
