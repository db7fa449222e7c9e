"""Accuracy on pairs: the default system, and the second paper's experiments."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.joint_bayes.baselines import BASELINES
from faceviz.engine.joint_bayes.descriptors import DESCRIPTORS, learn_codebook
from faceviz.engine.joint_bayes.fitting import STARTS, EmRecipe, fit_joint_model
from faceviz.engine.joint_bayes.model import PairForm
from faceviz.engine.joint_bayes.scatter import Scatter
from faceviz.engine.joint_bayes.scorers import Cosine, Scorer
from faceviz.engine.joint_bayes.sizing import affordable_dimensions
from faceviz.engine.joint_bayes.ten_fold import Outcome, Plan, Scores, Trainer, fuse, judge, make_plan, score_plan
from faceviz.engine.joint_bayes.vectors import standardised
from faceviz.errors import InputError
from faceviz.progress import Progress
from faceviz.storage.cache import cached, code_digest
from faceviz.workflows.pair_sets import PairSet

_EM = EmRecipe(iterations=20)
# The second is what the paper used for its Table 2.
_DIMENSIONS, _EXPERIMENT_DIMENSIONS = 350, 200
_CODEBOOK_FACES = 300
_PEOPLE_FRACTIONS = (0.125, 0.25, 0.5)


@dataclass(frozen=True, eq=False)
class PairResult:
    """`people` is the most that any fold trained on."""

    method: str
    people: int
    outcome: Outcome


def evaluate_pairs(data: PairSet, experiment: str, seed: int, progress: Progress) -> list[PairResult]:
    run = _embeddings if data.is_embeddings and experiment == "fusion" else EXPERIMENTS[experiment]
    return list(run(_Run(data, seed, progress)))


def results_as_json(results: list[PairResult], data: PairSet) -> dict[str, Any]:
    return {
        "results": [
            {
                "method": result.method,
                "accuracy": result.outcome.accuracy,
                "standard_error": result.outcome.standard_error,
                "eer": result.outcome.eer,
                "training_people": result.people,
            }
            for result in results
        ],
        "skipped": [{"path": path, "reason": reason} for path, reason in data.skipped],
        "warnings": data.warnings,
    }


class _Run:
    def __init__(self, data: PairSet, seed: int, progress: Progress) -> None:
        self.data, self.seed, self._progress = data, seed, progress
        self._describe = functools.lru_cache(maxsize=1)(self._descriptors)

    def plan(self, people: int | None = None) -> Plan:
        return make_plan(self.data.labels, self.data.folds, self.seed, people)

    def score(self, plan: Plan, descriptor: str, train: Trainer, dimensions: int = _DIMENSIONS) -> dict[str, Scores]:
        dimensions = min(affordable_dimensions(plan.labels[each.training], dimensions) for each in plan.calibrations)
        doing = "Training" if self.data.is_embeddings else f"Training on {DESCRIPTORS[descriptor].title}"
        return score_plan(plan, self._describe(descriptor), dimensions, train, lambda part: self._progress(doing, part))

    def _descriptors(self, key: str) -> Floats:
        if self.data.is_embeddings:
            return standardised(self.data.faces)[0]
        descriptor, crops = DESCRIPTORS[key], self.data.faces
        codebook = self._codebook() if descriptor.is_learned else np.zeros(1, np.float32)

        def compute() -> Floats:
            table = np.empty((len(crops), len(descriptor.describe(crops[0], codebook))), np.float16)
            for row, crop in enumerate(crops):
                self._progress(f"Computing {descriptor.title}", row / len(crops))
                table[row] = descriptor.describe(crop, codebook)
            return table

        return cached(compute, key, code_digest("engine/joint_bayes/descriptors.py"), codebook, crops).astype(
            np.float32
        )

    def _codebook(self) -> Floats:
        rows = np.flatnonzero(self.data.unpaired)
        if not len(rows):
            raise InputError(
                "Everyone is in a test pair, so nobody is left to learn a codebook from. Add photos of other people."
            )
        return learn_codebook(list(self.data.faces[np.random.default_rng(0).permutation(rows)[:_CODEBOOK_FACES]]), 0)


def _form(rows: Floats, labels: Ints) -> PairForm:
    return fit_joint_model(Scatter.of(rows, labels), _EM, seed=0).model.form


def _results(plan: Plan, scores: dict[str, Scores]) -> Iterator[PairResult]:
    people = max(len(np.unique(plan.labels[test.training])) for test in plan.tests)
    return (PairResult(method, people, judge(plan, each)) for method, each in scores.items())


def _fusion(run: _Run) -> Iterator[PairResult]:
    """Table 3: each descriptor, the paper's four fused, and all fused."""
    plan = run.plan()
    parts = {key: run.score(plan, key, lambda *data: {"": _form(*data)})[""] for key in DESCRIPTORS}
    papers = [part for key, part in parts.items() if not DESCRIPTORS[key].is_learned]
    fused = {"joint_bayes": fuse(plan, list(parts.values())), "joint_bayes_without_le": fuse(plan, papers)}
    return _results(plan, fused | {f"joint_bayes_{key}": part for key, part in parts.items()})


def _embeddings(run: _Run) -> Iterator[PairResult]:
    """With nothing to fuse, the baselines stand beside Joint Bayesian. Cosine sees the embeddings as they are."""

    def train(rows: Floats, labels: Ints) -> dict[str, Scorer]:
        return {"joint_bayes": _form(rows, labels)} | {key: each.fit(rows, labels) for key, each in BASELINES.items()}

    plan, rows = run.plan(), run.data.faces
    tests, calibrations = (
        [Cosine().score_pairs(rows[each.pairs.first], rows[each.pairs.second]) for each in scorings]
        for scorings in (plan.tests, plan.calibrations)
    )
    return _results(plan, run.score(plan, "", train) | {"cosine": Scores(tests, calibrations)})


def _initialisation(run: _Run) -> Iterator[PairResult]:
    """Table 1, for both kinds of EM."""

    def train(rows: Floats, labels: Ints) -> dict[str, Scorer]:
        recipes = {"no_em": replace(_EM, iterations=0)}
        for name, recipe in (("exact", _EM), ("paper", EmRecipe(iterations=10, exact=False))):
            recipes |= {f"{name}_em_from_{start}": replace(recipe, start=start) for start in STARTS}
        scatter = Scatter.of(rows, labels)
        return {key: fit_joint_model(scatter, recipe, run.seed).model.form for key, recipe in recipes.items()}

    plan = run.plan()
    return _results(plan, run.score(plan, "lbp", train, _EXPERIMENT_DIMENSIONS))


def _matrices(run: _Run) -> Iterator[PairResult]:
    """Table 2."""

    def train(rows: Floats, labels: Ints) -> dict[str, Scorer]:
        return dict(_form(rows, labels).variants())

    plan = run.plan()
    return _results(plan, run.score(plan, "sift", train, _EXPERIMENT_DIMENSIONS))


def _baselines(run: _Run) -> Iterator[PairResult]:
    """Figures 4 and 5."""

    def train(rows: Floats, labels: Ints) -> dict[str, Scorer]:
        others = {key: baseline.fit(rows, labels) for key, baseline in BASELINES.items()}
        return {"joint_bayes" if run.data.is_embeddings else "joint_bayes_lbp": _form(rows, labels), **others}

    whole = run.plan()
    everyone = min(len(np.unique(whole.labels[test.training])) for test in whole.tests)
    smaller = (run.plan(round(fraction * everyone)) for fraction in _PEOPLE_FRACTIONS)
    for plan in (*filter(_can_train, smaller), whole):
        yield from _results(plan, run.score(plan, "lbp", train, _EXPERIMENT_DIMENSIONS))


def _can_train(plan: Plan) -> bool:
    """Whether every model would have two people, and someone photographed twice."""
    groups = (plan.labels[each.training] for each in (*plan.tests, *plan.calibrations))
    return all(2 <= len(np.unique(labels)) < len(labels) for labels in groups)


EXPERIMENTS = {"fusion": _fusion, "initialisation": _initialisation, "matrices": _matrices, "baselines": _baselines}
