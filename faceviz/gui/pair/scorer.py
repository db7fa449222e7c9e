"""Keeping the scores up with the pair: during a drag the maps first, then every method, then the error bars."""

import contextlib
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QObject, Signal

from faceviz.errors import InputError
from faceviz.gui.jobs import Jobs
from faceviz.gui.pair.scoring import Scores, catch_up, compare_during_drag, compare_pair, measure_spreads
from faceviz.gui.pair.state import Pair
from faceviz.gui.widgets.notice_board import describe
from faceviz.workflows.pair.comparison import Comparison


class Scorer(QObject):
    changed = Signal()
    dragged = Signal()  # In place of `changed`, while only the points have moved and their scores are on the way.

    measures_spreads = True

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.jobs = jobs
        self.scores = Scores()
        self.spreads: dict[str, float] = {}  # By method, the score's standard deviation under jittered points.
        self._shows_spreads = False
        self.mapped_system: str | None = None  # The Joint Bayesian system whose maps are showing, if one's are.
        # Edits other than drags are counted. A drag can build on a comparison that knew of them all.
        self._edits = self._edits_scored = 0
        self._was_dragged = False
        self._is_gathering_changes = False
        jobs.busy_changed.connect(self._follow_jobs)

    @property
    def pair(self) -> Pair:
        raise NotImplementedError

    @property
    def comparison(self) -> Comparison | None:
        return self.scores.comparison

    @property
    def against(self) -> Comparison | None:
        return self.scores.against

    @property
    def comparison_error(self) -> str:
        return self.scores.error

    @property
    def lagging(self) -> frozenset[str]:
        return self.scores.lagging

    @property
    def is_hasty(self) -> bool:
        """Whether the scores are from the midst of a drag."""
        return self.scores.is_hasty

    def follow_page(self, mapped_system: str | None, shows_spreads: bool) -> None:
        """Take from the page which method keeps up with a drag, and whether error bars are measured."""
        has_changed = shows_spreads != self._shows_spreads
        self.mapped_system, self._shows_spreads = mapped_system, shows_spreads
        if has_changed and not shows_spreads:
            self.spreads = {}
            self.jobs.cancel("spreads")
            self.changed.emit()
        elif has_changed and not self.is_hasty and self.scores.pair is self.pair:
            self._measure_spreads()

    def report(self, error: BaseException) -> None:
        raise NotImplementedError

    def _follow_jobs(self) -> None:
        """Signal a change, unless changes are being gathered: each move of a drag starts and stops several jobs."""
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
        (self.dragged if is_drag and self.is_hasty else self.changed).emit()

    def _compare(self) -> None:
        """Score the pair, one job at a time. During a drag every result is shown, though the points have moved on."""
        pair, edits, before = self.pair, self._edits, self.scores
        if not (pair.gallery and pair.gallery.face and pair.probe and pair.probe.face):
            self.jobs.cancel("compare")
            self.scores = Scores()
            return
        if self.jobs.is_running("compare"):
            return

        def take(scores: Scores) -> None:
            self.scores = scores
            if not scores.is_hasty:
                self._edits_scored = edits
            with self._as_one_change():
                if self.pair is not pair:
                    self._compare()
                elif scores.is_hasty:
                    self.jobs.submit("catch up", partial(catch_up, pair), take, failed, is_extra=True)
                else:
                    self._measure_spreads()

        def failed(error: Exception) -> None:
            take(Scores(pair, error=describe(error)))

        if before.comparison and self._edits_scored == edits:
            system = self.mapped_system
            self.jobs.submit("compare", lambda _: compare_during_drag(pair, before, system), take, failed)
        else:
            self.jobs.submit("compare", lambda _: compare_pair(pair), take, failed)

    def _measure_spreads(self) -> None:
        if not (self.comparison and self.measures_spreads and self._shows_spreads):
            return

        def take(spreads: dict[str, float]) -> None:
            self.spreads = spreads

        def failed(error: Exception) -> None:
            # Points that barely give a crop may give none once shaken. The scores stand, without bars.
            if not isinstance(error, InputError):
                self.report(error)

        self.jobs.submit("spreads", partial(measure_spreads, self.pair, self._was_dragged), take, failed, is_extra=True)
