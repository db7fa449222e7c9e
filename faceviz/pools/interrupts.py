"""Workers that end when they should: with their parent, and not with a traceback on a Ctrl-C as they import."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Iterator

_WATCH_SECONDS = 0.5


def end_with_parent(parent: int) -> None:
    """Run this in a worker. A parent that is killed cannot stop it, but on POSIX leaves it to another."""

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
    """Put Ctrl-C off to the end. Blocking is not enough, since another thread may take the signal for the main one."""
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
