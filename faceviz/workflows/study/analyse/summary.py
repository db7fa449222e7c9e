"""An evaluation's measures and curves, for each method at each yaw, with the folds pooled.

A score file and listed pairs have no yaw, and their rows have the yaw None. Rates are fractions.
"""

import hashlib
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.evaluation import bootstrap, held_out
from faceviz.engine.evaluation.bootstrap import FEWEST_GENUINE, Estimate, People, interval
from faceviz.engine.evaluation.cmc import Cmc, cmc_of
from faceviz.engine.evaluation.roc import Curve, Roc
from faceviz.engine.evaluation.trials import TrialTable, finite_scores
from faceviz.engine.methods.registry import LEAKY_IGM
from faceviz.progress import Progress
from faceviz.workflows.study.analyse.grouping import grouping_notes
from faceviz.workflows.study.analyse.groups import GroupRow, measure_groups
from faceviz.workflows.study.results import Evaluation, Trained
from faceviz.workflows.study.run.audit import VERDICT

FARS = (0.1, 0.01, 0.001, 0.0001)


class Tippett(NamedTuple):
    """The share (points,) of each kind's trials whose log10 likelihood ratio is at least `log_ratios`."""

    log_ratios: Floats
    genuine: Floats
    impostor: Floats


@dataclass(frozen=True, eq=False)
class Measures:
    """One method's measures at one yaw. At a gap (no scored `genuine` or no `impostor` trial) each measure is None.

    `low` and `high` bound the EER. `roc` gives the curves, the histograms and the rates at any threshold.
    `accuracy` is the mean over the folds, of a score that the evaluation lists as `trained`. With `either_side`, the
    yaw has no sign.
    """

    method: str
    yaw: float | None
    genuine: int = 0
    impostor: int = 0
    failed: int = 0
    eer: float | None = None
    low: float | None = None
    high: float | None = None
    threshold: float | None = None
    auc: Estimate | None = None
    frr_at_far: Mapping[float, Estimate | None] = field(default_factory=lambda: dict.fromkeys(FARS))
    hter: float | None = None
    cllr: float | None = None
    min_cllr: float | None = None
    roc: Roc | None = None
    tippett: Tippett | None = None
    trained: Trained | None = None
    accuracy: float | None = None
    standard_error: float | None = None
    cmc: Cmc | None = None
    either_side: bool = False

    @property
    def is_gap(self) -> bool:
        return self.roc is None

    @property
    def is_thin(self) -> bool:
        """Whether it has too few genuine trials for intervals, as at a stray photo's pose. Curves skip such a row."""
        return not self.is_gap and self.genuine < FEWEST_GENUINE

    def as_json(self) -> dict[str, str | float | None]:
        """The measures as a flat dict, which also serves as a row of a table."""
        first = ("method", "yaw", "eer", "low", "high", "genuine", "impostor", "failed", "threshold")
        entry = {name: getattr(self, name) for name in first}
        estimates = {"auc": self.auc} | {f"frr_at_far_{far:g}": frr for far, frr in self.frr_at_far.items()}
        for name, estimate in estimates.items():
            entry |= Estimate.columns(name, estimate)
        entry |= {"hter": self.hter, "cllr": self.cllr, "min_cllr": self.min_cllr}
        if self.yaw is not None:
            entry |= Estimate.columns("rank1", self.cmc and self.cmc.rank1)
            entry["gallery_size"] = self.cmc and len(self.cmc.rates)
        if self.trained is None:
            return entry
        leading = {name: getattr(self, name) for name in ("method", "accuracy", "standard_error", "eer")}
        leading |= {"training_people": self.trained.people, "key": self.method}
        return leading | entry | {"method": self.trained.method}


class Difference(NamedTuple):
    """The second method's EER less the first's, on the trials that both scored: negative if the second is better."""

    first: str
    second: str
    yaw: float | None
    difference: float
    low: float | None
    high: float | None
    genuine: int
    impostor: int

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out 0."""
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)

    def swapped(self) -> "Difference":
        low, high = (None if end is None else 0.0 - end for end in (self.high, self.low))
        return Difference(self.second, self.first, self.yaw, 0.0 - self.difference, low, high, *self[-2:])


@dataclass(frozen=True, eq=False)
class Summary:
    """An evaluation's measures. `resampled` is "people" or "trials". `notes` say how they were made, for a caption."""

    methods: tuple[str, ...]
    yaws: tuple[float | None, ...]
    rows: tuple[Measures, ...]
    differences: tuple[Difference, ...]
    resampled: str
    notes: tuple[str, ...]
    groups: tuple[GroupRow, ...] = ()

    @property
    def either_side(self) -> bool:
        return any(row.either_side for row in self.rows)

    def row(self, method: str, yaw: float | None) -> Measures:
        return self.rows[self.methods.index(method) * len(self.yaws) + self.yaws.index(yaw)]

    def difference(self, first: str, second: str, yaw: float | None) -> Difference | None:
        """The paired difference of two methods. It is None where either has a gap, or if they are the same method."""
        for found in self.differences:
            if found.yaw == yaw and {found.first, found.second} == {first, second}:
                return found if found.first == first else found.swapped()
        return None


def summarise(evaluation: Evaluation, progress: Progress = lambda doing, fraction: None) -> Summary:
    trials, seed = evaluation.trials, evaluation.study.settings.seed
    methods = tuple(key for key in {**evaluation.method_names, **trials.scores} if key in trials.scores)
    yaws, people = yaws_of(evaluation), _people(trials)
    if people:
        sides = held_out.sides_by_people(people, trials.genuine, trials.fold, seed)
    else:
        sides = held_out.sides_by_trials(trials.genuine, seed)

    rows: dict[tuple[str, float | None], Measures] = {}
    differences: list[Difference] = []
    for yaw in yaws:
        at = slice(None) if trials.yaw is None else trials.yaw == yaw
        pose = _Pose(yaw, trials.genuine[at], people[at] if people else None, sides[at], seed)
        for method in methods:
            progress("Measuring errors", len(rows) / (len(methods) * len(yaws)))
            rows[method, yaw] = pose.measure(method, trials.scores[method][at], applicable(trials, method, yaw)[at])
            if yaw is not None and people and trials.probe is not None:
                cmc = cmc_of(trials.scores[method][at], trials.genuine[at], trials.probe[at], people[at], seed)
                rows[method, yaw] = replace(
                    rows[method, yaw], cmc=cmc, either_side=evaluation.study.settings.pool_sides
                )
            if method in evaluation.trained:
                rows[method, yaw] = _with_accuracy(rows[method, yaw], trials, evaluation.trained[method])
        differences += filter(None, itertools.starmap(pose.difference, itertools.combinations(methods, 2)))
    ordered = tuple(rows[key] for key in itertools.product(methods, yaws))
    resampled = "people" if people else "trials"
    notes = (*_notes(ordered, trials, people is not None), *grouping_notes(evaluation))
    groups = measure_groups(evaluation, {key: row.threshold for key, row in rows.items()}, progress)
    by_method = sorted(groups, key=lambda row: ((*methods, VERDICT).index(row.method), row.yaw or 0))
    return Summary(methods, yaws, ordered, tuple(differences), resampled, notes, tuple(by_method))


def yaws_of(evaluation: Evaluation) -> tuple[float | None, ...]:
    if evaluation.trials.yaw is None:
        return (None,)
    return tuple(sorted({float(yaw) + 0.0 for yaw in (*evaluation.poses, *np.unique(evaluation.trials.yaw))}))


def paired_differences(evaluation: Evaluation, progress: Progress) -> Iterator[Difference]:
    """Yield the paired EER differences between the methods at each yaw, without computing the other measures."""
    trials, yaws, people = evaluation.trials, yaws_of(evaluation), _people(evaluation.trials)
    for done, yaw in enumerate(yaws):
        progress("Comparing the runs", done / len(yaws))
        at = slice(None) if trials.yaw is None else trials.yaw == yaw
        pose = _Pose(
            yaw, trials.genuine[at], people[at] if people else None, np.empty(0, int), evaluation.study.settings.seed
        )
        pose.scores |= {method: finite_scores(scores[at]) for method, scores in trials.scores.items()}
        yield from filter(None, itertools.starmap(pose.difference, itertools.combinations(trials.scores, 2)))


def applicable(trials: TrialTable, method: str, yaw: float | None) -> Bools:
    """A mask of the trials at this yaw that the method should score. For IGM, only those with a second photo."""
    chosen = np.ones(len(trials.genuine), bool) if trials.yaw is None else trials.yaw == yaw
    if method in ("igm", LEAKY_IGM) and trials.oracle is not None:
        chosen &= (trials.oracle >= 0) | ~np.isnan(trials.scores[method])
    return chosen & trials.tried[method] if method in trials.tried else chosen


@dataclass
class _Pose:
    """The trials at one yaw. A method is resampled once for each set of trials that it shares with another."""

    yaw: float | None
    genuine: Bools
    people: People | None
    sides: Ints
    seed: int
    scores: dict[str, Floats] = field(default_factory=dict)
    _paired: dict[tuple[str, bytes], tuple[float, Floats]] = field(default_factory=dict)

    def measure(self, method: str, scores: Floats, applies: Bools) -> Measures:
        scores = self.scores[method] = finite_scores(scores)
        scored = ~np.isnan(scores)
        counts = [int((scored & kind).sum()) for kind in (self.genuine, ~self.genuine)]
        failed = int((~scored & applies).sum()) if scored.any() else 0
        if (roc := Roc.of(scores, self.genuine)) is None:
            return Measures(method, self.yaw, counts[0], counts[1], failed)
        drawn = self._resample(scores, roc, scored)
        (eer, threshold), rates = roc.equal_error, drawn.equal_error_rates()
        if self.people:
            self._paired[method, _mask_digest(scored)] = eer, rates
        frrs = {far: roc.frr_at_far(far) for far in FARS}
        splits = held_out.split(scores, self.genuine, self.sides)
        log_ratios = held_out.calibrate(splits) if splits else None

        def estimate(value: float, resampled: Floats) -> Estimate:
            return Estimate(value, *_interval(value, resampled, counts[0]))

        _, low, high = estimate(eer, rates)
        return Measures(
            *(method, self.yaw, counts[0], counts[1], failed, eer, low, high, threshold),
            auc=estimate(roc.auc, drawn.areas()),
            frr_at_far={
                far: None if frr is None else estimate(frr, drawn.frrs_at_far(far)) for far, frr in frrs.items()
            },
            hter=held_out.half_total_error(splits) if splits and self.people else None,
            cllr=held_out.cllr(log_ratios) if log_ratios else None,
            min_cllr=held_out.min_cllr(log_ratios or roc),
            roc=roc,
            tippett=_tippett(log_ratios.steps()) if log_ratios else None,
        )

    def difference(self, first: str, second: str) -> Difference | None:
        shared = ~(np.isnan(self.scores[first]) | np.isnan(self.scores[second]))
        before, after = (self._paired_eers(method, shared) for method in (first, second))
        if before is None or after is None:
            return None
        change, genuine = after[0] - before[0], int(self.genuine[shared].sum())
        low, high = _interval(change, after[1] - before[1], genuine, least=-1)
        return Difference(first, second, self.yaw, change, low, high, genuine, int(shared.sum()) - genuine)

    def _paired_eers(self, method: str, kept: Bools) -> tuple[float, Floats] | None:
        """The EER on these trials, and that of each resample. Every method meets the same resamples."""
        if (key := (method, _mask_digest(kept))) not in self._paired:
            scores, genuine = self.scores[method][kept], self.genuine[kept]
            if (roc := Roc.of(scores, genuine)) is None:
                return None
            if self.people:
                rates = self._resample(self.scores[method], roc, kept).equal_error_rates()
            else:
                count = int(self._batches.max()) + 1
                rates = bootstrap.eers_over_batches(scores, roc, genuine, self._batches[kept], count, self.seed)
            self._paired[key] = roc.equal_error.rate, rates
        return self._paired[key]

    @cached_property
    def _batches(self) -> Ints:
        return bootstrap.dealt_into_batches([*self.scores.values()][:2], self.genuine, self.seed)

    def _resample(self, scores: Floats, roc: Roc, kept: Bools) -> bootstrap.Resamples:
        at = slice(None) if kept.all() else kept
        people = self.people[at] if self.people else None
        return bootstrap.resample([(scores[at], roc)], self.genuine[at], people, self.seed)[0]


def _mask_digest(trials: Bools) -> bytes:
    return hashlib.sha1(np.packbits(trials).data, usedforsecurity=False).digest()


def _with_accuracy(row: Measures, trials: TrialTable, trained: Trained) -> Measures:
    folds, is_right = np.asarray(trials.fold), (trials.scores[row.method] >= 0) == trials.genuine
    rates = np.bincount(folds, is_right) / np.bincount(folds)
    error = float(rates.std(ddof=1) / np.sqrt(len(rates))) if len(rates) > 1 else None
    return replace(row, trained=trained, accuracy=float(rates.mean()), standard_error=error)


def _people(trials: TrialTable) -> People | None:
    if trials.claimed is None or trials.real is None:
        return None
    return People(trials.claimed, trials.real, int(max(trials.claimed.max(initial=0), trials.real.max(initial=0))) + 1)


def _interval(value: float, resampled: Floats, genuine: int, least: float = 0) -> tuple[float | None, float | None]:
    return interval(value, resampled, least) if genuine >= FEWEST_GENUINE else (None, None)


def _tippett(curve: Curve) -> Tippett:
    return Tippett(curve.thresholds / np.log(10), 1 - curve.frr, curve.far)


def _notes(rows: tuple[Measures, ...], trials: TrialTable, has_people: bool) -> tuple[str, ...]:
    measured = [row for row in rows if not row.is_gap]
    if not has_people:
        notes = [
            f"Intervals are 95%, from {bootstrap.RESAMPLES} resamples of the trials, since the people are not named; "
            "they are too narrow if trials share people.",
            "Without people there is no HTER, and calibration is fitted on the other half of the trials, "
            "so Cllr may be too low.",
        ]
    else:
        has_folds = trials.fold is not None and len(np.unique(trials.fold)) > 1
        others = "the people outside each fold" if has_folds else "the other half of the people, both ways round"
        notes = [
            f"Intervals are 95%, from {bootstrap.RESAMPLES} resamples of the people.",
            f"HTER's threshold and Cllr's calibration are fixed on {others}.",
        ]
        if any(bootstrap.is_thinned(row.genuine, row.impostor) for row in measured):
            notes.insert(1, f"They rest on at most {bootstrap.MOST_TRIALS:,} trials of each kind, which widens them.")
    if any(row.cllr is None for row in measured):
        notes.append("Where HTER, Cllr and the Tippett plot are missing, there are too few people or trials to split.")
    if trials.yaw is not None and measured and not any(row.cmc for row in measured):
        notes.append("There is no rank 1, since no client's probe meets another person's gallery.")
    if any(row.is_thin for row in measured):
        notes.append(f"Intervals are left out below {FEWEST_GENUINE} genuine trials, where a rate tells little.")
    if any(row.high == 0 for row in measured):
        notes.append("Where no trial is in error, resampling finds none either: the true rate may be above 0.")
    return tuple(notes)
