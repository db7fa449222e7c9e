"""Errors by group. A system has one threshold for everyone, so the groups' errors are counted at a shared one."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.evaluation.bootstrap import FEWEST_GENUINE, Estimate, People, interval, resample, share
from faceviz.engine.evaluation.pose_protocol import TrialPairs
from faceviz.engine.evaluation.roc import Roc
from faceviz.engine.evaluation.trials import TrialTable, finite_scores
from faceviz.pools.tasks import stage
from faceviz.progress import Progress
from faceviz.storage.models.files import load_model
from faceviz.workflows.study.results import Evaluation
from faceviz.workflows.study.run.audit import VERDICT, called_same
from faceviz.workflows.study.run.references import signatures_of


class GroupRow(NamedTuple):
    """One method's errors for one group and yaw, at a `threshold` that all groups share. A missing measure is None.

    For a finished model, `genuine_same` and `impostor_same` are the shares that the method's own verdict calls `same`.
    The row of the method VERDICT has those of the pair's verdict, and no threshold.
    """

    method: str
    yaw: float | None
    group: str
    people: int | None
    genuine: int
    impostor: int
    threshold: float | None = None
    eer: Estimate | None = None
    frr: Estimate | None = None
    far: Estimate | None = None
    genuine_same: Estimate | None = None
    impostor_same: Estimate | None = None

    def as_json(self) -> dict[str, Any]:
        entry = self._asdict()
        for name in ("eer", "frr", "far", "genuine_same", "impostor_same"):
            entry |= Estimate.columns(name, entry.pop(name))
        return entry


def measure_groups(
    evaluation: Evaluation, thresholds: Mapping[tuple[str, float | None], float | None], progress: Progress
) -> Iterator[GroupRow]:
    """Yield a row for each group, method and yaw that has trials. `thresholds` are keyed by method and yaw."""
    trials, groups, seed = evaluation.trials, evaluation.groups, evaluation.study.settings.seed
    if groups is None:
        return
    called = _verdicts(evaluation, np.flatnonzero(groups.of_trial >= 0), progress)
    verdict_rows = {(VERDICT, yaw): None for _, yaw in thresholds} if called else {}
    for number, group in enumerate(groups.names):
        progress("Measuring the groups", number / len(groups.names))
        inside = np.flatnonzero(groups.of_trial == number)
        for (method, yaw), threshold in {**thresholds, **verdict_rows}.items():
            at = inside if trials.yaw is None else inside[trials.yaw[inside] == yaw]
            if method != VERDICT or not called:
                at = at[~np.isnan(trials.scores[method][at])] if threshold is not None else at[:0]
            if not len(at):
                continue
            genuine, people = trials.genuine[at], _people(trials, at)
            count = len(np.unique(people.real)) if people else None
            row = GroupRow(method, yaw, group, count, int(genuine.sum()), int((~genuine).sum()), threshold)
            if threshold is not None:
                scores = finite_scores(trials.scores[method])[at]
                frr, far = _shares((scores >= threshold) != genuine, genuine, people, seed)
                row = row._replace(eer=_eer(scores, genuine, people, seed), frr=frr, far=far)
            if method in called:
                genuine_same, impostor_same = _shares(called[method][at], genuine, people, seed)
                row = row._replace(genuine_same=genuine_same, impostor_same=impostor_same)
            yield row


def _verdicts(evaluation: Evaluation, chosen: Ints, progress: Progress) -> dict[str, Bools]:
    """Which trials are called `same`, by method, if a finished model scored photos. Only the chosen are judged."""
    trials, faces, name = evaluation.trials, evaluation.faces, evaluation.study.model
    if not (name and faces and faces.has_photos) or trials.gallery is None or trials.probe is None:
        return {}
    model, pairs = load_model(name), TrialPairs(trials.gallery[chosen], trials.probe[chosen], chosen * 0 - 1)
    signing, judging = (stage(progress, "Judging the trials", *ends) for ends in ((0, 0.6), (0.6, 1)))
    photos, control = np.union1d(pairs.gallery, pairs.probe), model.control
    signatures = signatures_of(control, faces.items, photos, signing) if control else None
    scores = {key: values[chosen] for key, values in trials.scores.items()}
    called = {}
    for key, values in called_same(model, faces.items, signatures, pairs, scores, judging).items():
        called[key] = np.zeros(len(trials.genuine), bool)
        called[key][chosen] = values
    return called


def _people(trials: TrialTable, at: Ints) -> People | None:
    return None if trials.claimed is None or trials.real is None else People.of(trials.claimed[at], trials.real[at])


def _shares(happened: Bools, genuine: Bools, people: People | None, seed: int) -> Iterator[Estimate | None]:
    """The rate of `happened` among genuine trials, then impostors. Without `people`, the intervals are binomial."""
    from scipy.stats import binomtest

    for kind in (genuine, ~genuine):
        if not kind.any():
            yield None
        elif people:
            yield share(happened[kind], People.of(people.claimed[kind], people.real[kind]), seed)
        else:
            test = binomtest(int(happened[kind].sum()), int(kind.sum()))
            yield Estimate(float(test.statistic), *map(float, test.proportion_ci()))


def _eer(scores: Floats, genuine: Bools, people: People | None, seed: int) -> Estimate | None:
    if (roc := Roc.of(scores, genuine)) is None:
        return None
    rate = roc.equal_error.rate
    # Without an error there is nothing to resample, and an interval of 0 to 0 would mislead.
    if genuine.sum() < FEWEST_GENUINE or not rate:
        return Estimate(rate, None, None)
    (drawn,) = resample([(scores, roc)], genuine, people, seed)
    return Estimate(rate, *interval(rate, drawn.equal_error_rates()))
