"""Keeping the scores up with the pair: during a drag the maps first, then every method, then the error bars."""

import contextlib
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QObject, Signal

from faceviz.engine.evaluation.reference import MethodScore
from faceviz.errors import InputError
from faceviz.gui.jobs import Jobs
from faceviz.gui.pair.scoring import catch_up, compare_in_haste, compare_pair, measure_spreads
from faceviz.gui.pair.state import Pair
from faceviz.gui.widgets.notice_board import describe
from faceviz.workflows.comparison import Comparison


class Scorer(QObject):
    changed = Signal()

    measures_spreads = True

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.jobs = jobs
        self.comparison: Comparison | None = None
        self.comparison_error = ""
        self.other_wiam: MethodScore | None = None  # In the preset that the comparison does not use.
        self.spreads: dict[str, float] = {}  # By method, the score's standard deviation under jittered points.
        self.lagging: frozenset[str] = frozenset()  # Methods whose scores are still those from before the drag.
        self.is_hasty = False  # Whether the comparison is from the midst of a drag.
        self.mapped_system: str | None = None  # The Joint Bayesian system whose maps are showing, if one's are.
        # Edits other than drags are counted. A drag can build on a comparison that knew of them all.
        self._edits = self._edits_scored = 0
        self._was_dragged = False
        self._is_gathering_changes = False
        jobs.busy_changed.connect(self._follow_jobs)

    @property
    def pair(self) -> Pair:
        raise NotImplementedError

    def report(self, error: BaseException) -> None:
        raise NotImplementedError

    def _follow_jobs(self) -> None:
        """A drag starts and stops several jobs at each move, and listeners need to hear of it only once."""
        if not self._is_gathering_changes:
            self.changed.emit()

    @contextlib.contextmanager
    def _as_one_change(self) -> Iterator[None]:
        self._is_gathering_changes = True
        try:
            yield
        finally:
            self._is_gathering_changes = False

    def _rescore(self, is_drag: bool) -> None:
        self._edits += not is_drag
        self._was_dragged = is_drag
        self.spreads = {}
        with self._as_one_change():
            self.jobs.cancel("spreads", "catch up")
            self._compare()
        self.changed.emit()

    def _show(self, comparison: Comparison | None, other_wiam: MethodScore | None = None, error: str = "") -> None:
        self.comparison, self.other_wiam, self.comparison_error = comparison, other_wiam, error
        self.lagging, self.is_hasty = frozenset(), False

    def _compare(self) -> None:
        """One job at a time. During a drag every result is shown, though the points have moved on."""
        pair, edits, before = self.pair, self._edits, self.comparison
        if not (pair.gallery and pair.gallery.face and pair.probe and pair.probe.face):
            self.jobs.cancel("compare")
            self._show(None)
            return
        if self.jobs.is_running("compare"):
            return

        def take(comparison: Comparison | None, other_wiam: MethodScore | None = None, error: str = "") -> None:
            self._edits_scored = edits
            self._show(comparison, other_wiam, error)
            if self.pair is not pair:
                self._compare()
            elif comparison and self.measures_spreads:
                self._measure_spreads()

        def take_all(scored: tuple[Comparison, MethodScore | None]) -> None:
            take(*scored)

        def failed(error: Exception) -> None:
            take(None, None, describe(error))

        def take_part(hasty: tuple[Comparison, frozenset[str]]) -> None:
            (self.comparison, self.lagging), self.is_hasty = hasty, True
            with self._as_one_change():
                if self.pair is pair:
                    self.jobs.submit("catch up", partial(catch_up, pair), take_all, failed, is_extra=True)
                else:
                    self._compare()

        if before and self._edits_scored == edits:
            system = self.mapped_system
            self.jobs.submit("compare", lambda _: compare_in_haste(pair, before, system), take_part, failed)
        else:
            self.jobs.submit("compare", lambda _: compare_pair(pair), take_all, failed)

    def _measure_spreads(self) -> None:
        def take(spreads: dict[str, float]) -> None:
            self.spreads = spreads

        def failed(error: Exception) -> None:
            # Points that barely give a crop may give none once shaken. The scores stand, without bars.
            if not isinstance(error, InputError):
                self.report(error)

        self.jobs.submit("spreads", partial(measure_spreads, self.pair, self._was_dragged), take, failed, is_extra=True)
