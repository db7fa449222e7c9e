"""Time and peak memory at a usual size and at ten times that, on made-up data, from an empty cache."""

import contextlib
import io
import os
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import TypeAlias
from unittest import mock

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.timing import Row, quiet
from faceviz import DiagonalGMM, JointBayesian
from faceviz.cli.evaluate import scores as evaluate_scores
from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.evaluation import bootstrap
from faceviz.engine.evaluation.roc import Roc
from faceviz.engine.faces.face import POINT_NAMES
from faceviz.engine.heads.render import render_head
from faceviz.pools.tasks import working_with
from faceviz.storage.photos.photo import write_rendered
from faceviz.storage.tables.records import write_table
from faceviz.workflows.pair.score_pairs import score_pairs
from faceviz.workflows.study.analyse.summary import summarise
from faceviz.workflows.study.run.evaluate import evaluate
from faceviz.workflows.study.settings import Settings, Study

Work: TypeAlias = Callable[[], object]
# Makes the input of a size in a folder, and returns the work on it.
Case: TypeAlias = Callable[[int, Path], Work]

# Ten times, and a quarter more for sorting, the processor's caches and noise.
_MOST_GROWTH = 12.5
_ENOUGH_SECONDS, _MOST_RUNS = 2.0, 5
# Rendering takes longer than the work that is measured, so the cases share their heads.
_head = cache(render_head)


def _mixture(rows: int, _: Path) -> Work:
    patches = _embeddings(rows // 4, 35)[0]
    return lambda: DiagonalGMM(tol=0, random_state=0).fit(patches).score_samples(patches)


def _joint(people: int, _: Path) -> Work:
    return partial(JointBayesian(tol=0).fit, *_embeddings(people, 200))


def _all_pairs(rows: int, _: Path) -> Work:
    faces, people = _embeddings(rows // 4, 200)
    return partial(JointBayesian().fit(faces, people).score_matrix, faces, faces[:1000])


def _pair_list(pairs: int, folder: Path) -> Work:
    """Each of the photos is in four pairs."""
    photos = sorted(_rendered_set(pairs // 6, folder).parent.glob("*.png"))
    rows = [(photo, photos[number - back]) for number, photo in enumerate(photos) for back in (1, 4)]
    write_table(folder / "pairs.csv", ["gallery", "probe"], [[str(path) for path in row] for row in rows])
    return partial(score_pairs, folder / "pairs.csv", folder / "scores.csv", None, quiet)


def _photo_study(people: int, folder: Path) -> Work:
    """Two impostors for each probe at either size, so that the trials grow tenfold too."""
    settings = Settings(components=8, overlap=0.5, descriptors=("lbp",), impostors=2)
    return partial(_study, Study(_rendered_set(people, folder), settings=settings))


def _embedding_study(people: int, folder: Path) -> Work:
    return partial(_study, Study(_embeddings_file(people, folder)))


def _pair_study(people: int, folder: Path) -> Work:
    return partial(_study, Study(_embeddings_file(people, folder), settings=Settings(protocol="pairs")))


def _score_file(count: int, folder: Path) -> Work:
    people, scores = _trials(count)
    with (folder / "scores.txt").open("w") as file:
        lines = zip(people.claimed.tolist(), people.real.tolist(), scores.tolist(), strict=True)
        file.writelines(f"p{claimed} p{real} probe {score:.6f}\n" for claimed, real, score in lines)
    return lambda: summarise(evaluate(Study(folder / "scores.txt", is_scores=True)))


def _systems(count: int, folder: Path) -> Work:
    """The whole command, with its paired differences. Each system has 6,000 trials of unnamed people."""
    genuine = np.arange(6000) % 2
    scores = np.random.default_rng(0).normal(2.0 * genuine, size=(count, 6000))
    write_table(folder / "s.csv", ["label", *(f"score {n}" for n in range(count))], zip(genuine, *scores, strict=True))

    def work() -> None:
        with contextlib.redirect_stdout(io.StringIO()):
            evaluate_scores(folder / "s.csv")

    return work


def _bootstrap(count: int, _: Path) -> Work:
    people, scores = _trials(count)
    genuine = people.claimed == people.real
    roc = Roc.of(scores, genuine)
    assert roc
    return partial(bootstrap.resample, [(scores, roc)], genuine, people, 0)


_CASES: list[tuple[str, int, Case]] = [
    ("GMM fit and densities, {} patches", 107_100, _mixture),
    ("Joint Bayesian fit, {} people", 5749, _joint),
    ("All pairs, {} x 1,000", 5000, _all_pairs),
    ("faceviz score, {} pairs", 36, _pair_list),
    ("evaluate pose, {} rendered people", 6, _photo_study),
    ("evaluate pose, embeddings of {} people", 500, _embedding_study),
    ("evaluate pairs, embeddings of {} people", 500, _pair_study),
    ("evaluate scores, {} scores", 200_000, _score_file),
    ("evaluate scores, {} systems", 3, _systems),
    ("Bootstrap, {} trials", 10_000, _bootstrap),
]


def measure() -> Iterator[Row]:
    """In this process and on one thread, so that all memory is seen and no start of a worker hides the growth."""
    for title, size, case in _CASES:
        with working_with(1, None), threadpool_limits(1):
            took, memory = _cost(case, size, fewest_runs=2)  # The first run also imports and loads.
            more_time, more_memory = _cost(case, 10 * size, fewest_runs=1)
        yield Row(
            title.format(f"{size:,} to {10 * size:,}"),
            f"time {more_time / took:.1f}x ({more_time:.1f} s), "
            f"memory {more_memory / memory:.1f}x ({more_memory / 1e6:,.0f} MB)",
            f"at most {_MOST_GROWTH}x",
            max(more_time / took, more_memory / memory) <= _MOST_GROWTH,
        )


def _cost(case: Case, size: int, fewest_runs: int) -> tuple[float, int]:
    """The least processor time of a few runs; then the peak bytes of one more, since tracing slows it."""
    with tempfile.TemporaryDirectory() as folder:
        work = case(size, Path(folder))
        times = [_from_empty_cache(work) for _ in range(fewest_runs)]
        while sum(times) < _ENOUGH_SECONDS and len(times) < _MOST_RUNS:
            times.append(_from_empty_cache(work))
        tracemalloc.start()
        try:
            _from_empty_cache(work)
            return min(times), tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()


def _from_empty_cache(work: Work) -> float:
    bootstrap.draws.cache_clear()
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, FACEVIZ_HOME=home):
        began = time.process_time()
        work()
        return time.process_time() - began


def _study(study: Study) -> None:
    summarise(evaluate(study))


def _rendered_set(people: int, folder: Path) -> Path:
    """The manifest of three photos of each person."""
    rows = []
    for person in range(people):
        for shot, yaw in enumerate((0, 0, 40)):
            head, name = _head(person, yaw, shot=shot), f"{person:03d}_{shot}.png"
            write_rendered(folder / name, head.image, head.face)
            rows.append([name, person, yaw, *head.face.array.ravel().tolist()])
    points = [f"{name}_{axis}" for name in POINT_NAMES for axis in "xy"]
    write_table(folder / "manifest.csv", ["path", "person", "yaw", *points], rows)
    return folder / "manifest.csv"


def _embeddings(people: int, dimensions: int) -> tuple[Floats, Ints]:
    random, labels = np.random.default_rng(0), np.repeat(np.arange(people), 4)
    return random.normal(size=(people, dimensions))[labels] + random.normal(0, 2, (len(labels), dimensions)), labels


def _embeddings_file(people: int, folder: Path) -> Path:
    rows, labels = _embeddings(people, 32)
    np.savez(folder / "set.npz", embeddings=rows, labels=labels)
    return folder / "set.npz"


def _trials(count: int) -> tuple[bootstrap.People, Floats]:
    """A hundred trials for each person, a tenth of them genuine."""
    random = np.random.default_rng(0)
    claimed, other = random.integers(count // 100, size=(2, count))
    real = np.where(random.random(count) < 0.1, claimed, other)
    return bootstrap.People(claimed, real, count // 100), random.normal(2.0 * (claimed == real))
