"""Work off the interface thread: a thread each for interaction, long work and extras, and one queued bridge back."""

import itertools
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from faceviz.errors import Cancelled
from faceviz.pools.threads import thread_pool
from faceviz.progress import Progress

Result = TypeVar("Result")


class Jobs(QObject):
    """Background jobs. A new one on a channel makes the last stale: that stops if it can, and is never heard from."""

    busy_changed = Signal()
    _bridge = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._quick, self._long, self._extra = map(thread_pool, ("interaction", "long", "extra"))
        self._generations = itertools.count()
        self._current: dict[str, int] = {}
        self._bridge.connect(self._run_here, Qt.ConnectionType.QueuedConnection)

    @property
    def is_idle(self) -> bool:
        return not self._current

    def is_running(self, channel: str) -> bool:
        return channel in self._current

    def submit(
        self,
        channel: str,
        work: Callable[[Progress], Result],
        on_done: Callable[[Result], object],
        on_error: Callable[[Exception], object],
        on_progress: Progress | None = None,
        *,
        is_extra: bool = False,
    ) -> None:
        """Start a job. One that reports progress is long work, and no other should have to queue behind an extra."""
        generation = self._current[channel] = next(self._generations)

        def is_current() -> bool:
            return self._current.get(channel) == generation

        def progress(doing: str, fraction: float) -> None:
            if not is_current():
                raise Cancelled
            if on_progress:
                self._bridge.emit(lambda: is_current() and on_progress(doing, fraction))

        def finish(report: Callable[[], object]) -> None:
            if is_current():
                del self._current[channel]
                try:
                    report()
                finally:
                    self.busy_changed.emit()

        def run() -> None:
            if not is_current():
                return
            try:
                result = work(progress)
            except Exception as error:
                failure = error
                self._bridge.emit(lambda: finish(lambda: on_error(failure)))
            else:
                self._bridge.emit(lambda: finish(lambda: on_done(result)))

        (self._extra if is_extra else self._long if on_progress else self._quick).submit(run)
        self.busy_changed.emit()

    def cancel(self, *channels: str) -> None:
        if [self._current.pop(channel) for channel in channels if channel in self._current]:
            self.busy_changed.emit()

    def shut_down(self) -> None:
        """Wait for the threads, so that none outlives the objects that it would signal."""
        self._current.clear()
        for pool in (self._quick, self._long, self._extra):
            pool.shutdown(cancel_futures=True)

    def _run_here(self, call: Callable[[], object]) -> None:
        call()
