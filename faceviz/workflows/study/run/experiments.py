"""The second paper's experiments, and one with Fisher vectors: what is trained in each fold of listed pairs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Protocol, TypeAlias

import numpy as np

from faceviz.engine.arrays import Floats, Ints, Pixels
from faceviz.engine.evaluation.pairs import Fold, Plan, Scores, Scoring, make_plan, margins
from faceviz.engine.methods.descriptors.fisher_vectors import affordable_components, fisher_vectors, learn_vocabulary
from faceviz.engine.methods.descriptors.histograms import DESCRIPTORS, learn_codebook
from faceviz.engine.methods.descriptors.views import HEAD
from faceviz.engine.methods.embeddings.training import standardised
from faceviz.engine.methods.joint_bayes.baselines import BASELINES, Scorer
from faceviz.engine.methods.joint_bayes.em import STARTS, EmRecipe, fit_joint_model
from faceviz.engine.methods.joint_bayes.model import VARIANTS, PairForm
from faceviz.engine.methods.joint_bayes.reduction import (
    GramReducer,
    Reducer,
    affordable_dimensions,
    at_unit_length,
    can_learn_variation,
    gram_matrix,
)
from faceviz.engine.methods.joint_bayes.scatter import Scatter
from faceviz.engine.methods.joint_bayes.system import FISHER, KEY, TITLE, TITLES
from faceviz.engine.methods.joint_bayes.training import svm_weights
from faceviz.errors import InputError
from faceviz.pools.tasks import OnFraction, run_tasks, run_watched
from faceviz.progress import Progress
from faceviz.storage.cache import cached
from faceviz.workflows.study.results import Item, Trained, content_digest
from faceviz.workflows.study.settings import Settings

# A plan, and the scores of each method under it.
_Steps: TypeAlias = Iterator[tuple[Plan, dict[str, Scores]]]

_EM = EmRecipe(iterations=20)
# The most PCA dimensions, for fusion and for the paper's other experiments. Its Table 2 used 200.
_DIMENSIONS, _EXPERIMENT_DIMENSIONS = 350, 200
_CODEBOOK_FACES, _CROPS_PER_TASK = 300, 100
_FISHER_COMPONENTS, _FISHER_STRIDE, _FISHER_WHITENING = 512, 3, 0.25
_FISHER_SIZES = (200, 350, 600)
_PEOPLE_FRACTIONS = (0.125, 0.25, 0.5)
_TITLES = {
    **TITLES,
    f"{KEY}_without_le": "four-descriptor fusion",
    **{f"{KEY}_{key}": f"{TITLE}, {descriptor.title}" for key, descriptor in DESCRIPTORS.items()},
    **{key: baseline.title for key, baseline in BASELINES.items()},
    **VARIANTS,
}


class _PairScorer(Protocol):
    def score_pairs(self, first: Floats, second: Floats) -> Floats: ...


# Trains on rows (n, d) and their people, and gives scorers by method key.
Trainer: TypeAlias = Callable[[Floats, Ints], Mapping[str, _PairScorer]]


def title_of(key: str, trained: Trained) -> str:
    title = _TITLES.get(trained.method) or trained.method.replace("_em", " EM").replace("_", " ")
    return title if key == trained.method else f"{title}, {trained.people:,} people"


@dataclass(frozen=True, eq=False)
class Experiments:
    """The experiments, one Python method each. The setting `experiment` names the one to run."""

    items: Sequence[Item]
    labels: Ints
    folds: list[Fold]
    settings: Settings
    progress: Progress

    def run(self) -> tuple[dict[str, list[Floats]], dict[str, Trained]]:
        """Each fold's scores minus its threshold, and what was trained, both by the key of the score."""
        steps, by_fold, trained = list(getattr(self, self.settings.experiment)()), {}, {}
        for plan, methods in steps:
            people = max(plan.training_people)
            for method, scores in methods.items():
                key = method if plan is steps[-1][0] else f"{method}@{people}"
                by_fold[key], trained[key] = margins(plan, scores), Trained(method, people)
        return by_fold, trained

    def fusion(self) -> _Steps:
        """Table 3: each descriptor alone, the paper's four fused, and all fused. For embeddings, the baselines."""
        plan = self._plan()
        if not self.items[0].crops:
            plan = plan.with_one_model_per_fold()
            yield plan, self._score(plan, self._rows(""), _trained_baselines, _DIMENSIONS)
            return
        parts = {
            key: self._score(plan, self._rows(key), lambda *data: {KEY: _form(*data)}, _DIMENSIONS)[KEY]
            for key in DESCRIPTORS
        }
        papers = [part for key, part in parts.items() if not DESCRIPTORS[key].is_learned]
        fused = {KEY: fuse(plan, list(parts.values())), f"{KEY}_without_le": fuse(plan, papers)}
        yield plan, fused | {f"{KEY}_{key}": part for key, part in parts.items()}

    def fisher(self) -> _Steps:
        """Fisher vectors alone. Fusing them with the weaker descriptors does not help."""
        if not self.items[0].crops:
            raise InputError("experiment fisher: needs photos, and these are embeddings. Choose another experiment.")
        plan = self._plan()
        vectors = GramReducer(self._fisher_gram(), _FISHER_WHITENING)
        yield plan, self._score(plan, vectors, _at_each_size, _FISHER_SIZES[-1])

    def initialisation(self) -> _Steps:
        """Table 1: each way to start EM, with the exact update and with the paper's."""
        plan = self._plan()
        yield plan, self._score(plan, self._rows("lbp"), partial(_from_each_start, self.settings.seed))

    def matrices(self) -> _Steps:
        """Table 2: the variants of A and G."""
        plan = self._plan()
        yield plan, self._score(plan, self._rows("sift"), lambda *data: _form(*data).variants())

    def baselines(self) -> _Steps:
        """Figures 4 and 5: the baselines, trained on growing shares of the people."""
        whole, rows = self._plan(), self._rows("lbp")
        train = partial(_with_baselines, f"{KEY}_lbp" if self.items[0].crops else KEY)
        smaller = (self._plan(round(fraction * min(whole.training_people))) for fraction in _PEOPLE_FRACTIONS)
        for plan in (*filter(_can_train, smaller), whole):
            yield plan, self._score(plan, rows, train)

    def _plan(self, people: int | None = None) -> Plan:
        return make_plan(self.labels, self.folds, self.settings.seed, people)

    def _score(
        self, plan: Plan, rows: Floats | GramReducer, train: Trainer, most: int = _EXPERIMENT_DIMENSIONS
    ) -> dict[str, Scores]:
        dimensions = min(affordable_dimensions(plan.labels[each.training], most) for each in plan.calibrations)
        return score_plan(plan, rows, dimensions, train, partial(self.progress, "Training the folds"))

    def _rows(self, key: str) -> Floats:
        """Returns the embeddings, or this descriptor of the photos."""
        if not self.items[0].crops:
            return standardised(np.array([item.vector for item in self.items]))[0]
        descriptor, crops = DESCRIPTORS[key], [item.crops[HEAD] for item in self.items]
        codebook = self._codebook(crops) if descriptor.is_learned else np.zeros(1, np.float32)

        def compute() -> Floats:
            starts = range(0, len(crops), _CROPS_PER_TASK)
            tasks = [partial(_describe, key, crops[at : at + _CROPS_PER_TASK], codebook) for at in starts]
            return np.vstack(list(run_tasks(tasks, partial(self.progress, f"Computing {descriptor.title}"))))

        return cached(compute, key, codebook, content_digest(self.items, with_crops=True)).astype(np.float32)

    def _fisher_gram(self) -> Floats:
        """The Gram matrix (inner products) of all the photos' Fisher vectors, which is all that PCA needs."""
        crops, untested = [item.crops[HEAD] for item in self.items], self._untested()

        def compute() -> Floats:
            doing = partial(self.progress, "Computing Fisher vectors")
            components = affordable_components(len(untested), _FISHER_COMPONENTS)
            sample = [crops[row] for row in untested], np.zeros(len(untested)), components, _FISHER_STRIDE, 0
            (vocabulary,) = run_watched([partial(learn_vocabulary, *sample)], [1.0], lambda _: doing(0.0))
            starts = range(0, len(crops), _CROPS_PER_TASK)
            tasks = [partial(fisher_vectors, vocabulary, crops[at : at + _CROPS_PER_TASK]) for at in starts]
            rows = np.empty((len(crops), 2 * vocabulary.world.means.size), np.float16)
            for at, block in zip(starts, run_tasks(tasks, doing), strict=True):
                rows[at : at + len(block)] = block
            return gram_matrix(rows, partial(self.progress, "Multiplying Fisher vectors"))

        return cached(compute, FISHER, untested, content_digest(self.items, with_crops=True))

    def _codebook(self, crops: list[Pixels]) -> Floats:
        return learn_codebook([crops[row] for row in self._untested()[:_CODEBOOK_FACES]], 0)

    def _untested(self) -> Ints:
        """The rows, shuffled, of the people who are in no test pair."""
        paired = [self.labels[rows] for fold in self.folds for rows in (fold.pairs.first, fold.pairs.second)]
        rows = np.flatnonzero(~np.isin(self.labels, np.concatenate(paired)))
        if not len(rows):
            raise InputError(
                "Everyone is in a test pair, so nobody is left to learn a codebook from. Add photos of other people."
            )
        return np.random.default_rng(0).permutation(rows)


def score_plan(
    plan: Plan, descriptors: Floats | GramReducer, dimensions: int, train: Trainer, on_fraction: OnFraction
) -> dict[str, Scores]:
    """Train and score all of a plan's pairs, by method key. Pairs with the same training rows share one task."""
    reducer = descriptors if isinstance(descriptors, GramReducer) else Reducer(descriptors).shared()
    groups = plan.by_training()

    def score(scorings: list[Scoring], report: OnFraction) -> list[dict[str, Floats]]:
        training = scorings[0].training
        rows = reducer.reduced(training, dimensions)
        report(0.5)
        scorers = train(rows[training], plan.labels[training])
        report(1.0)
        sides = ((rows[each.pairs.first], rows[each.pairs.second]) for each in scorings)
        return [{key: scorer.score_pairs(*both) for key, scorer in scorers.items()} for both in sides]

    scored = run_watched([partial(score, group) for group in groups], [1.0] * len(groups), on_fraction)
    found = dict(zip(chain(*groups), chain(*scored), strict=True))
    return {key: {scoring: found[scoring][key] for scoring in found} for key in found[plan.tests[0]]}


def fuse(plan: Plan, parts: Sequence[Scores]) -> Scores:
    """Fuse several scores with a linear SVM for each fold, fitted on that fold's calibration scores."""
    fused: Scores = {}
    for test, calibration in zip(plan.tests, plan.calibrations, strict=True):
        columns = {scoring: np.column_stack([part[scoring] for part in parts]) for scoring in (test, calibration)}
        weights, bias = svm_weights(columns[calibration], calibration.pairs.same)
        fused |= {scoring: scores @ weights + bias for scoring, scores in columns.items()}
    return fused


def _describe(key: str, crops: list[Pixels], codebook: Floats) -> Floats:
    return np.array([DESCRIPTORS[key].describe(crop, codebook) for crop in crops], np.float16)


def _form(rows: Floats, labels: Ints) -> PairForm:
    return fit_joint_model(Scatter.of(rows, labels), _EM, seed=0).model.form


@dataclass(frozen=True)
class _NestedModels:
    """Sums the scores of several models, each keyed by the number of leading dimensions that it sees."""

    forms: dict[int, PairForm]

    def score_pairs(self, first: Floats, second: Floats) -> Floats:
        sides = {size: [at_unit_length(rows[:, :size]) for rows in (first, second)] for size in self.forms}
        return np.sum([form.score_pairs(*sides[size]) for size, form in self.forms.items()], axis=0)


def _at_each_size(rows: Floats, labels: Ints) -> dict[str, _NestedModels]:
    return {FISHER: _NestedModels({size: _form(at_unit_length(rows[:, :size]), labels) for size in _FISHER_SIZES})}


def _with_baselines(key: str, rows: Floats, labels: Ints) -> dict[str, Scorer]:
    return {key: _form(rows, labels)} | {name: baseline.fit(rows, labels) for name, baseline in BASELINES.items()}


def _trained_baselines(rows: Floats, labels: Ints) -> dict[str, Scorer]:
    """Fit every baseline but cosine, which is scored as a method of its own on the unreduced embeddings."""
    return {name: baseline.fit(rows, labels) for name, baseline in BASELINES.items() if name != "cosine"}


def _from_each_start(seed: int, rows: Floats, labels: Ints) -> dict[str, Scorer]:
    recipes = {"no_em": replace(_EM, iterations=0)}
    for name, recipe in (("exact", _EM), ("paper", EmRecipe(iterations=10, exact=False))):
        recipes |= {f"{name}_em_from_{start}": replace(recipe, start=start) for start in STARTS}
    scatter = Scatter.of(rows, labels)
    return {key: fit_joint_model(scatter, recipe, seed).model.form for key, recipe in recipes.items()}


def _can_train(plan: Plan) -> bool:
    """Whether every model would have two people, and someone photographed twice."""
    groups = (plan.labels[each.training] for each in (*plan.tests, *plan.calibrations))
    return all(map(can_learn_variation, groups))
