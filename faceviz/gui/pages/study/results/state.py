"""What is selected in an evaluation. The panels draw it and send it their edits."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from faceviz.engine.arrays import Ints
from faceviz.engine.methods.registry import is_oracle
from faceviz.gui.study_controller import StudyController
from faceviz.workflows.study.results import Evaluation

if TYPE_CHECKING:
    from faceviz.engine.evaluation.roc import Histogram, Roc
    from faceviz.workflows.study.analyse.errors import Changes, Errors
    from faceviz.workflows.study.analyse.summary import Difference, Measures, Summary

PLOTS = {"scores": "Scores", "det": "DET", "roc": "ROC", "tippett": "Tippett", "cmc": "CMC", "groups": "Groups"}
KINDS = {"genuine": "Genuine", "impostor": "Impostor"}
CHANGES = {"fixed": "Errors fixed", "introduced": "Errors introduced"}

_FIRST_METHODS, _FIRST_BASELINES, _FIRST_YAW = ("wiam",), ("gm", "wiam"), 45
_THRESHOLD_STEPS = 200
_CHANNEL = "ranking"
_MOST_RANKED_AT_ONCE = 300_000


@dataclass(frozen=True)
class Selection:
    """A `threshold` of None is the equal-error one. `listing` is of KINDS or CHANGES, and `place` counts within it.

    `hidden` is None until the user chooses the methods to show.
    """

    method: str = ""
    yaw: float | None = None
    against: str = ""
    hidden: frozenset[str] | None = None
    plot: str = "scores"
    threshold: float | None = None
    listing: str = "genuine"
    bin: int | None = None
    place: int = 0


@dataclass(frozen=True, eq=False)
class Point:
    """A method at a yaw where it has trials."""

    evaluation: Evaluation
    summary: "Summary"
    row: "Measures"
    roc: "Roc"
    histogram: "Histogram"


class ResultsState(QObject):
    """`point` is None until there is something to select. `worst` and `changes` are None while being ranked."""

    changed = Signal()

    def __init__(self, study: StudyController, parent: QObject) -> None:
        super().__init__(parent)
        self.study, self.selection = study, Selection()
        self.point: Point | None = None
        self.worst: Errors | None = None
        self.changes: Changes | None = None
        self.listed: Ints = np.zeros(0, np.int64)
        self._summary: Summary | None = None
        study.changed.connect(self._follow_study)
        self._follow_study()

    @property
    def threshold(self) -> float:
        if self.selection.threshold is not None:
            return self.selection.threshold
        return self.point.roc.equal_error.threshold if self.point else 0.0

    @property
    def difference(self) -> "Difference | None":
        """The selected method's EER less its baseline's."""
        chosen = self.selection
        return self.point.summary.difference(chosen.against, chosen.method, chosen.yaw) if self.point else None

    @property
    def lowest(self) -> "Measures":
        """The lowest EER at the selected pose, oracles aside. The selected method wins a tie."""
        assert self.point
        real = [row for row in self.measured() if row.yaw == self.selection.yaw and not is_oracle(row.method)]
        return min([self.point.row, *real], key=lambda row: row.eer or 0.0)

    @property
    def beyond_headline(self) -> frozenset[str]:
        """The methods that a curve leaves out at first. Other systems, runs and the lines of a dot plot all show."""
        point, chosen = self.point, self.selection
        if not point or point.evaluation.study.is_scores or point.evaluation.origins or not point.summary.yaws[1:]:
            return frozenset()
        # The two that it opens with stay, so that no curve goes when another is clicked.
        named = {chosen.method, chosen.against, self.lowest.method, *_FIRST_BASELINES}
        return frozenset(row.method for row in self.measured()) - named

    @property
    def hidden(self) -> frozenset[str]:
        return self.beyond_headline if self.selection.hidden is None else self.selection.hidden

    def name(self, method: str) -> str:
        return self.point.evaluation.method_names.get(method, method) if self.point else method

    def measured(self, shown_only: bool = False) -> "list[Measures]":
        rows = self._summary.rows if self._summary else ()
        hidden = self.hidden if shown_only else ()
        return [row for row in rows if not row.is_gap and row.method not in hidden]

    def methods_here(self) -> list[str]:
        return [row.method for row in self.measured() if row.yaw == self.selection.yaw]

    def select(self, method: str, yaw: float | None) -> None:
        """Choosing the baseline swaps the two."""
        old = self.selection
        if (method, yaw) != (old.method, old.yaw):
            against = old.method if method == old.against else old.against
            hidden = old.hidden and old.hidden - {method}
            self.settle(replace(old, method=method, yaw=yaw, against=against, hidden=hidden))

    def step_pose(self, by: int) -> None:
        yaws = [row.yaw for row in self.measured() if row.method == self.selection.method]
        if yaws:
            self.select(self.selection.method, _stepped(yaws, self.selection.yaw, by))

    def step_method(self, by: int) -> None:
        """A positive step is up the plot: to a higher error or, in a dot plot, to the line above."""
        here = [row for row in self.measured(shown_only=True) if row.yaw == self.selection.yaw]
        if self.point and len(self.point.summary.yaws) > 1:
            here.sort(key=lambda row: row.eer or 0.0)
        else:
            here.reverse()
        if here:
            self.select(_stepped([row.method for row in here], self.selection.method, by), self.selection.yaw)

    def compare_with(self, method: str) -> None:
        old = self.selection
        if method == old.method:
            self.select(old.against or method, old.yaw)
        else:
            self.selection = replace(old, against=method, place=0)
            self._rank()

    def toggle_method(self, method: str) -> None:
        """The last one that shows stays."""
        hidden = self.hidden ^ {method}
        if all(row.method in hidden for row in self.measured()):
            self.changed.emit()
        elif self.selection.method in hidden:
            self.settle(replace(self.selection, hidden=hidden))
        else:
            self.set(hidden=hidden)

    def toggle_all_methods(self) -> None:
        self.set(hidden=frozenset() if self.hidden else None)

    def step_threshold(self, by: int) -> None:
        if self.point:
            low, high = self.point.histogram.edges[[0, -1]]
            self.set(threshold=float(np.clip(self.threshold + by * (high - low) / _THRESHOLD_STEPS, low, high)))

    def list_trials(self, listing: str, in_bin: int | None = None) -> None:
        self.selection = replace(self.selection, listing=listing, bin=in_bin, place=0)
        self._list()

    def step_bin(self, by: int) -> None:
        """Move to the next bin that holds a trial of the listed kind, starting from the threshold."""
        if self.point is None:
            return
        chosen, histogram = self.selection, self.point.histogram
        kind = chosen.listing if chosen.listing in KINDS else "genuine"
        start = histogram.edges.searchsorted(self.threshold) - 1 - by / 2 if chosen.bin is None else chosen.bin
        beyond = [int(each) for each in np.flatnonzero(getattr(histogram, kind)) if (each - start) * by > 0]
        if beyond:
            self.list_trials(kind, beyond[0 if by > 0 else -1])

    def set(self, **changes: Any) -> None:
        """Make a change that leaves the point and the list as they are."""
        self.selection = replace(self.selection, **changes)
        self.changed.emit()

    def settle(self, wanted: Selection) -> None:
        """Select the point nearest to the wanted one. With no evaluation yet, the wish is kept for when one comes."""
        evaluation, summary = self.study.shown or (None, None)
        self.selection, self.point, self._summary = wanted, None, summary
        if not self.measured(shown_only=True):
            self.selection = wanted = replace(wanted, hidden=None) if summary else wanted
        rows = self.measured(shown_only=True)
        if evaluation and summary and rows:
            newest = list(evaluation.origins)[-1:]
            method = _first_of([row.method for row in rows], wanted.method, *_FIRST_METHODS, *newest)
            row = min((row for row in rows if row.method == method), key=partial(_remoteness, wanted.yaw))
            others = [each.method for each in self.measured() if each.yaw == row.yaw and each.method != method]
            against = _first_of(others, wanted.against, *_FIRST_BASELINES)
            listing = wanted.listing if against or wanted.listing in KINDS else "genuine"
            self.selection = Selection(method, row.yaw, against, wanted.hidden, wanted.plot, listing=listing)
            if row.roc:
                bins = int(np.clip(3 * np.sqrt(row.genuine), 16, 48))
                self.point = Point(evaluation, summary, row, row.roc, row.roc.histogram(bins))
        self._rank()

    def _follow_study(self) -> None:
        _, summary = self.study.shown or (None, None)
        if summary is not self._summary:
            # An overlay is of one method, which stays selected when the overlay goes.
            was_overlay, self._summary = bool(self.point and self.point.evaluation.origins), summary
            method = self.study.runs.method if was_overlay and not self.study.runs.overlay else self.selection.method
            self.settle(replace(self.selection, method=method))

    def _rank(self) -> None:
        point, chosen, jobs = self.point, self.selection, self.study.jobs
        jobs.cancel(_CHANNEL)
        self.worst = self.changes = None
        if point and len(point.evaluation.trials.genuine) <= _MOST_RANKED_AT_ONCE:
            self._take_ranking(_ranking(point, chosen))
            return
        if point:
            jobs.submit(_CHANNEL, lambda _: _ranking(point, chosen), self._take_ranking, self.study.report)
        self._list()

    def _take_ranking(self, ranking: "tuple[Errors, Changes | None]") -> None:
        self.worst, self.changes = ranking
        self._list()

    def _list(self) -> None:
        chosen, self.listed = self.selection, np.zeros(0, np.int64)
        if self.changes and chosen.listing in CHANGES:
            self.listed = np.concatenate(getattr(self.changes, chosen.listing))
        elif self.point and self.worst and chosen.listing in KINDS:
            self.listed = self.worst.false_rejects if chosen.listing == "genuine" else self.worst.false_accepts
            if chosen.bin is not None:
                self.listed = _in_bin(self.point, self.listed, chosen.bin, 1 if chosen.listing == "genuine" else -1)
        self.changed.emit()


def _ranking(point: Point, chosen: Selection) -> "tuple[Errors, Changes | None]":
    from faceviz.workflows.study.analyse.errors import changed_errors, worst_trials

    trials = point.evaluation.trials
    changes = (
        changed_errors(trials, point.summary, chosen.against, chosen.method, chosen.yaw) if chosen.against else None
    )
    return worst_trials(trials, chosen.method, chosen.yaw), changes


def _in_bin(point: Point, ranked: Ints, wanted: int, direction: int) -> Ints:
    """The trials run by score in that direction, so a bin's are one stretch, found without a pass over millions."""
    scores, edges = point.evaluation.trials.scores[point.row.method], point.histogram.edges[1:-1]

    def order(trial: int) -> int:
        return direction * int(edges.searchsorted(scores[trial], "right"))

    start, end = (find(ranked, direction * wanted, key=order) for find in (bisect_left, bisect_right))
    return ranked[start:end]


def _remoteness(wanted: float | None, row: "Measures") -> tuple[bool, float]:
    """Unless a pose is asked for, the page does not open on one with too few trials."""
    return wanted is None and row.is_thin, abs((row.yaw or 0) - (_FIRST_YAW if wanted is None else wanted))


def _first_of(present: list[str], *preferred: str) -> str:
    return next((key for key in (*preferred, *present) if key in present), "")


def _stepped(values: list[Any], current: object, by: int) -> Any:
    return values[min(max(values.index(current) + by, 0), len(values) - 1)]
