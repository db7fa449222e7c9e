"""Spreading tasks over cores or a Dask cluster. Each task uses one thread, so its result is the same anywhere."""

import contextlib
import contextvars
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np

from faceviz.errors import Cancelled, InputError
from faceviz.pools.threads import thread_pool
from faceviz.progress import Progress

Result = TypeVar("Result")
OnFraction: TypeAlias = Callable[[float], None]

_CONNECT_SECONDS = 10
_LARGE_BLOCK_BYTES = 31 * 2**20
# Starting other processes takes about as long as this many tasks.
_FEWEST_WORTH_SPREADING = 6
_WATCH_SECONDS = 0.5


@dataclass(frozen=True)
class _Workers:
    jobs: int = -1
    on_cluster: bool = False


_workers: contextvars.ContextVar[_Workers | None] = contextvars.ContextVar("workers", default=None)


@contextlib.contextmanager
def working_with(jobs: int | None, scheduler: str | None) -> Iterator[None]:
    """Run tasks on `jobs` cores or on a cluster. Outside this, they use all of this machine's cores."""
    if jobs == 0:
        raise InputError("--jobs 0: give the number of cores to use, or -1 for all.")
    with _cluster(scheduler) if scheduler else contextlib.nullcontext():
        token = _workers.set(_Workers(jobs or -1, bool(scheduler)))
        try:
            yield
        finally:
            _workers.reset(token)


def is_on_cluster() -> bool:
    return (_workers.get() or _Workers()).on_cluster


def run_tasks(tasks: Sequence[Callable[[], Result]], on_fraction: OnFraction) -> Iterator[Result]:
    """Run short tasks in other processes. Results come in order, as they are ready."""
    on_fraction(0.0)
    try:
        with _results(tasks) as results:
            for done, result in enumerate(results, 1):
                yield result
                on_fraction(done / len(tasks))
    except BrokenExecutor as error:
        raise InputError(
            "A worker process was killed, most likely for lack of memory. Run again with fewer jobs, such as "
            "--jobs 1; what was finished is cached."
        ) from error


def run_watched(
    tasks: Sequence[Callable[[OnFraction], Result]], costs: Sequence[float], on_fraction: OnFraction
) -> list[Result]:
    """Run long tasks that report progress, and so can be cancelled. Off a cluster, they run in threads."""
    import scipy.linalg  # noqa: F401 (a library's threads can be limited only once it is loaded)
    import sklearn.cluster  # noqa: F401
    from joblib import effective_n_jobs
    from threadpoolctl import threadpool_limits

    if is_on_cluster():
        return list(run_tasks([_Unwatched(task) for task in tasks], on_fraction))
    fractions, stopped, lock = [0.0] * len(tasks), threading.Event(), threading.Lock()

    def watched(number: int) -> Callable[[], Result]:
        def report(fraction: float) -> None:
            if stopped.is_set():
                raise Cancelled
            with lock:
                fractions[number] = fraction
                on_fraction(sum(part * cost for part, cost in zip(fractions, costs, strict=True)) / sum(costs))

        return lambda: tasks[number](report)

    # A cancel leaves joblib's threads running. Python's exit then kills them, which is a crash inside OpenMP.
    threads = effective_n_jobs((_workers.get() or _Workers()).jobs)
    with threadpool_limits(1):
        pool = thread_pool("training", threads)
        try:
            running = [pool.submit(_on_one_thread, watched(number), os.getpid()) for number in range(len(tasks))]
            for task in as_completed(running):
                task.result()
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)
    return [task.result() for task in running]


def stage(progress: Progress, doing: str, start: float, end: float) -> OnFraction:
    return lambda fraction: progress(doing, start + fraction * (end - start))


@dataclass(frozen=True)
class _Unwatched:
    task: Callable[[OnFraction], Any]

    def __call__(self) -> Any:
        import scipy.linalg  # noqa: F401
        import sklearn.cluster  # noqa: F401
        from threadpoolctl import threadpool_limits

        threadpool_limits(1)
        return self.task(lambda _: None)


@contextlib.contextmanager
def _results(tasks: Sequence[Callable[[], Result]]) -> Iterator[Iterator[Result]]:
    from joblib import Parallel, delayed, effective_n_jobs, parallel_config
    from threadpoolctl import threadpool_limits

    # joblib replaces a worker that has grown, as by loading a large model, and loses no task. It warns from its thread.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
    workers = _workers.get() or _Workers()
    local_backend = "loky" if len(tasks) >= _FEWEST_WORTH_SPREADING else "sequential"
    backend, jobs = ("dask", -1) if workers.on_cluster else (local_backend, workers.jobs)
    watching = {"initializer": end_with_parent, "initargs": (os.getpid(),)} if backend == "loky" else {}
    with threadpool_limits(1), parallel_config(backend, **watching), contextlib.ExitStack() as stack:
        with starting_workers() if backend == "loky" and effective_n_jobs(jobs) > 1 else contextlib.nullcontext():
            results = Parallel(jobs, return_as="generator", batch_size=1, max_nbytes=None)(
                delayed(_on_one_thread)(task, os.getpid()) for task in tasks
            )
            stack.callback(_close, results)
        yield results


def _close(results: Generator[Any, None, None]) -> None:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of the tasks that a cancel drops.
        results.close()


def _on_one_thread(task: Callable[[], Result], parent: int) -> Result:
    import cv2
    from threadpoolctl import threadpool_limits

    # Not undone here, since another task may be running in this process.
    threadpool_limits(1)
    if os.getpid() != parent:
        cv2.setNumThreads(1)
    # Once it has freed a large block, glibc reuses smaller ones. Asking the system each time costs a quarter more time.
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)
    return task()


@contextlib.contextmanager
def _cluster(scheduler: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install it with: pip install dask distributed") from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(
            f"{scheduler}: no Dask scheduler answers there ({error}). Start one, or leave --scheduler out."
        ) from error
    with client:
        yield


def end_with_parent(parent: int) -> None:
    """Make this worker exit when its parent dies, since a killed parent cannot stop it. It works on POSIX only."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, name="faceviz-parent-watch", daemon=True).start()


@contextlib.contextmanager
def starting_workers() -> Iterator[None]:
    """Hide Ctrl-C from processes started in here. This one sees it at the end, when it can stop them all."""
    with _interrupt_put_off(), _interrupt_blocked():
        yield


@contextlib.contextmanager
def _interrupt_put_off() -> Iterator[None]:
    """Defer Ctrl-C to the end of the block. Blocking it is not enough, since another thread may receive the signal."""
    if threading.current_thread() is not threading.main_thread() or not callable(signal.getsignal(signal.SIGINT)):
        yield
        return
    seen = []
    handler = signal.signal(signal.SIGINT, lambda number, _: seen.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if seen:
            signal.raise_signal(signal.SIGINT)


@contextlib.contextmanager
def _interrupt_blocked() -> Iterator[None]:
    """Block Ctrl-C in this thread, and so in the processes that it starts. Windows has no such thing."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    # The first worker would start these, and starting one lifts the block.
    resource_tracker.ensure_running()
    with contextlib.suppress(ImportError):  # Without this internal of joblib's, an early Ctrl-C is only noisier.
        from joblib.externals.loky.backend import resource_tracker as workers_tracker

        workers_tracker.ensure_running()
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
