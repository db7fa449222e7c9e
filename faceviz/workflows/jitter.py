"""How far each score moves when the five points are a little off, as a finder's are."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from faceviz.engine.arrays import Floats
from faceviz.engine.evaluation.reference import MethodScore
from faceviz.engine.faces.face import as_points
from faceviz.workflows.compare import ModelChoice, compare_subjects
from faceviz.workflows.comparison import Comparison
from faceviz.workflows.subjects import Subject

# The standard deviation of each coordinate, as a fraction of the face's size.
JITTER = 0.02


def jittered_scores(
    gallery: Subject,
    probe: Subject,
    *,
    model: ModelChoice,
    also_gallery: Sequence[Subject] = (),
    oracle: Subject | None = None,
    painted_out: Collection[int] = (),
    tuned: bool = False,
    count: int = 12,
    seed: int = 0,
    threads: int = 1,
    on_fraction: Callable[[float], object] = lambda _: None,
) -> dict[str, Floats]:
    """Each method's scores (count,), with every face's points shaken and its yaw kept. `on_fraction` may cancel."""
    # A stream for each role, so that adding IGM's photo leaves the other methods' scores as they were.
    for_gallery, for_probe, for_oracle, for_others = map(np.random.default_rng, np.random.SeedSequence(seed).spawn(4))

    def shake() -> Callable[[], Comparison]:
        shaken_probe = shaken(probe, for_probe)
        return partial(
            compare_subjects,
            shaken(gallery, for_gallery),
            shaken_probe,
            model=model,
            oracle=shaken_probe if oracle == probe else oracle and shaken(oracle, for_oracle),
            also_gallery=[shaken(subject, for_others) for subject in also_gallery],
            painted_out=painted_out,
            tuned=tuned,
        )

    def score(done: int, compare: Callable[[], Comparison]) -> dict[str, MethodScore]:
        on_fraction(done / count)
        return compare().scores

    with ThreadPoolExecutor(threads, "faceviz-jitter") as pool:
        scored = list((pool.map if threads > 1 else map)(score, range(count), [shake() for _ in range(count)]))
    return {key: np.array([scores[key].score for scores in scored]) for key in scored[0]}


def shaken(subject: Subject, random: np.random.Generator) -> Subject:
    if (face := subject.face) is None:
        return subject
    points = random.normal(face.array, JITTER * face.size)
    return replace(subject, face=replace(face, points=as_points(points)))
