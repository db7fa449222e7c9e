"""Threads: named pools, and one call's arithmetic shared between cores with the same result on any number of them.

Work is cut into pieces whose size does not depend on the cores, and each piece's products run on one thread.
"""

import contextlib
import contextvars
import functools
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from typing import Any, TypeAlias

SideBySide: TypeAlias = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]

# More would only queue for the interpreter's lock.
_MOST_THREADS = 8


def thread_pool(purpose: str, threads: int = 1) -> ThreadPoolExecutor:
    """A pool whose threads are named after their `purpose`, so that faceviz's threads can be told from others."""
    return ThreadPoolExecutor(max(threads, 1), f"faceviz-{purpose}")


def in_turn(work: Callable[[Any], Any], pieces: Sequence[Any]) -> list[Any]:
    return [work(piece) for piece in pieces]


@contextlib.contextmanager
def allowed_cores() -> Iterator[SideBySide]:
    """Yield a parallel map on as many threads as BLAS may use, so OMP_NUM_THREADS and `threadpool_limits` are obeyed.

    BLAS is held to one thread meanwhile. An overlapping call therefore starts no threads and has nothing to restore.
    """
    allowed = [(pool, pool.num_threads) for pool in _thread_pools()]
    threads = min(min((count for _, count in allowed if count), default=_cores_beside_unseen_blas()), _MOST_THREADS)
    lowered = [(pool, count) for pool, count in allowed if pool.user_api == "blas" and count and count > 1]
    try:
        for pool, _ in lowered:
            pool.set_num_threads(1)
        with thread_pool("arithmetic", threads - 1) as helpers:
            yield functools.partial(_side_by_side, helpers, threads)
    finally:
        for pool, count in lowered:
            pool.set_num_threads(count)


@contextlib.contextmanager
def beside_an_interface() -> Iterator[None]:
    """Set threads up to share the processor with a window."""
    from threadpoolctl import threadpool_limits

    usual = sys.getswitchinterval()
    # After each array operation a worker may wait this long for the window's thread. Python's 5 ms would add up.
    sys.setswitchinterval(0.0005)
    try:
        # One pair's products are too small to share, and spinning threads would slow the window.
        with threadpool_limits(1, "blas"):
            yield
    finally:
        sys.setswitchinterval(usual)


def _cores_beside_unseen_blas() -> int:
    """The threads to use when threadpoolctl sees no BLAS, as with Apple's: 1, unless that is held to one thread."""
    if os.environ.get("VECLIB_MAXIMUM_THREADS") != "1":
        return 1
    chosen = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(chosen), 1) if chosen.isdecimal() else os.cpu_count() or 1


@functools.cache
def _thread_pools() -> list[Any]:
    """The native libraries' pools, which take milliseconds to find. NumPy's, the one that matters, is loaded by now."""
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().lib_controllers)


def _side_by_side(helpers: Executor, threads: int, work: Callable[[Any], Any], pieces: Sequence[Any]) -> list[Any]:
    """Map `work` over the pieces, in order. The calling thread works too, and all work has stopped when this ends."""
    results: list[Any] = [None] * len(pieces)
    waiting, errors = deque(range(len(pieces))), list[BaseException]()

    def take_pieces() -> None:
        while not errors:
            try:
                number = waiting.popleft()
            except IndexError:
                return
            try:
                results[number] = work(pieces[number])
            except BaseException as error:
                errors.append(error)

    helping = []
    try:
        # No thread can start once Python is exiting, so the caller then works alone.
        with contextlib.suppress(RuntimeError):
            for _ in range(min(threads, len(pieces)) - 1):
                # The context holds the caller's np.errstate.
                helping.append(helpers.submit(contextvars.copy_context().run, take_pieces))
        take_pieces()
    finally:
        waiting.clear()
        wait([helper for helper in helping if not helper.cancel()])
    if errors:
        raise errors[0]
    return results
