"""Held-out measures: trials are split into sides, and each is judged by a threshold or calibration from the rest."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import isotonic_regression

from faceviz.engine.arrays import Bools, Floats, Ints
from faceviz.engine.evaluation.bootstrap import People
from faceviz.engine.evaluation.calibration import fit_calibration
from faceviz.engine.evaluation.roc import Roc

# Each side's own scores, with those of the other sides.
Splits = Sequence[tuple[Roc, Roc]]

_MOST_EDGES = 50_000


def sides_by_people(people: People, genuine: Bools, fold: Ints | None, seed: int) -> Ints:
    """A side (trials,) for each trial, such that no person is on two; -1 for a trial that would join two sides.

    The sides are the folds. With one fold, people are dealt into two sides. An impostor in several folds is dealt one.
    """
    folds = np.unique(fold) if fold is not None else np.zeros(1, int)
    is_client = np.zeros(people.count, bool)
    is_client[people.claimed[genuine]] = True
    shuffled = np.random.default_rng(seed).permutation(people.count)
    home: Ints = np.empty(people.count, np.int16)
    home[shuffled[np.argsort(is_client[shuffled], kind="stable")]] = np.arange(people.count) % max(len(folds), 2)
    if fold is None or len(folds) < 2:
        side = home[people.claimed]
        return np.where(side == home[people.real], side, -1)
    side = folds.searchsorted(fold)
    met = np.zeros((people.count, len(folds)), bool)
    met[people.real, side] = True
    home = np.where(met.sum(axis=1) == 1, met.argmax(axis=1), home)
    home[people.claimed] = side
    return np.where((home[people.claimed] == side) & (home[people.real] == side), side, -1)


def sides_by_trials(genuine: Bools, seed: int) -> Ints:
    random = np.random.default_rng(seed)
    sides = np.empty(len(genuine), np.int8)
    for kind in (genuine, ~genuine):
        sides[kind] = random.permutation(np.resize(np.array([0, 1] * 512, np.int8), kind.sum()))
    return sides


def split(scores: Floats, genuine: Bools, sides: Ints) -> Splits:
    """Each side's ROC, paired with the other sides' pooled. Empty unless two sides have both kinds of trial."""
    found = (Roc.of(scores[sides == side], genuine[sides == side]) for side in range(sides.max(initial=-1) + 1))
    rocs = [roc for roc in found if roc]
    return [(roc, _pool([other for other in rocs if other is not roc])) for roc in rocs] if len(rocs) > 1 else []


def half_total_error(splits: Splits) -> float:
    """The mean of FAR and FRR, with each side judged at the others' equal-error threshold."""
    rates = [own.rates_at(others.equal_error.threshold) for own, others in splits]
    far = sum(rate.false_accepts for rate in rates) / sum(len(own.impostor) for own, _ in splits)
    frr = sum(rate.false_rejects for rate in rates) / sum(len(own.genuine) for own, _ in splits)
    return (far + frr) / 2


def calibrate(splits: Splits) -> Roc:
    """Natural log likelihood ratios: each side's scores, through a logistic regression fitted on the others."""
    ratios = [_log_ratios(own, others) for own, others in splits]
    return _pool(ratios)


def cllr(log_ratios: Roc) -> float:
    """The log-likelihood-ratio cost in bits: 0 is perfect, and 1 is no better than always answering "inconclusive"."""
    costs = np.logaddexp(0, -log_ratios.genuine).mean() + np.logaddexp(0, log_ratios.impostor).mean()
    return float(costs / (2 * np.log(2)))


def min_cllr(roc: Roc) -> float:
    """Cllr after the best calibration that keeps the scores' order, by pooling adjacent violators."""
    marks = roc.bin_edges(_MOST_EDGES)
    edges = np.union1d(marks, np.nextafter(marks, np.inf))
    genuine, impostor = (
        np.diff(scores.searchsorted(edges), prepend=0, append=len(scores)) / len(scores)
        for scores in (roc.genuine, roc.impostor)
    )
    filled = genuine + impostor > 0
    genuine, impostor = genuine[filled], impostor[filled]
    posterior = isotonic_regression(genuine / (genuine + impostor), weights=genuine + impostor).x
    costs = [(genuine, posterior), (impostor, 1 - posterior)]
    return abs(float(sum(share[share > 0] @ np.log2(belief[share > 0]) for share, belief in costs))) / 2


def _log_ratios(own: Roc, others: Roc) -> Roc:
    line = fit_calibration([(others.genuine, others.impostor)])
    order = slice(None, None, -1 if line.slope < 0 else 1)
    return Roc(line.log_ratios(own.genuine[order]), line.log_ratios(own.impostor[order]))


def _pool(rocs: list[Roc]) -> Roc:
    if len(rocs) == 1:
        return rocs[0]
    pooled = Roc(np.concatenate([roc.genuine for roc in rocs]), np.concatenate([roc.impostor for roc in rocs]))
    pooled.genuine.sort()
    pooled.impostor.sort()
    return pooled
