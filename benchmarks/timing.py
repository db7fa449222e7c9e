"""What every speed benchmark shares: a line of the table, and how work is timed."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

# After a product, OpenBLAS's threads spin for about 0.1 s, which would cost whatever is timed next a core.
_REST_SECONDS = 0.2


@dataclass(frozen=True)
class Row:
    work: str
    measured: str
    target: str = ""
    met: bool = True


def quiet(doing: str, fraction: float) -> None:
    """In place of a progress bar."""


def seconds(work: Callable[[], object]) -> float:
    time.sleep(_REST_SECONDS)
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def median_seconds(*works: Callable[[], object], rounds: int = 5) -> list[float]:
    """The median time of each work. They take turns, so that a busy spell of the machine falls on all alike."""
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]
