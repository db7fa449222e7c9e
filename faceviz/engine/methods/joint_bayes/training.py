"""Training a whole system from crops of known people."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints, Pixels
from faceviz.engine.evaluation.pairs import Pairs, deal_folds, draw_pairs
from faceviz.engine.methods.descriptors.fisher_vectors import Vocabulary, affordable_components, learn_vocabulary
from faceviz.engine.methods.descriptors.histograms import DESCRIPTORS, Descriptor, learn_codebook
from faceviz.engine.methods.descriptors.views import BROW_TO_CHIN, CHEEK, CHEEK_AND_MIDLINE, FACE, MIDLINE, View
from faceviz.engine.methods.joint_bayes.baselines import BASELINES
from faceviz.engine.methods.joint_bayes.em import EmRecipe, Fit, fit_joint_model
from faceviz.engine.methods.joint_bayes.face_sketches import fit_pixel_decoder
from faceviz.engine.methods.joint_bayes.reduction import Reducer, Reduction, sized
from faceviz.engine.methods.joint_bayes.scatter import Scatter
from faceviz.engine.methods.joint_bayes.system import CROSS_POSE, FISHER, KEY, TURNS, Part, System, turn_weights
from faceviz.pools.tasks import OnFraction

_CODEBOOK_FACES, _SKETCH_FACES = 300, 8000
_FEWEST_IN_A_CONDITION = 20
_FEWEST_TO_SKETCH, _FRONTAL_SPREAD = 4, 20.0
_FUSION_GROUPS, _FUSION_PAIRS = 6, 1000
_FISHER_STRIDE = 4


@dataclass(frozen=True)
class SystemRecipe:
    """A system's recipe, with a part for each descriptor of each view.

    With `components`, the one descriptor is a Fisher vector. `whitening` and `levels` are those of the reductions.
    """

    descriptors: tuple[str, ...] = ("sift", "lbp", "le")
    dimensions: int = 300
    em: EmRecipe = field(default_factory=lambda: EmRecipe(iterations=20))
    key: str = KEY
    views: Mapping[str, View] = field(default_factory=lambda: {"face": FACE})
    canvas: View = FACE
    components: int = 0
    whitening: float = 0.5
    levels: int = Reduction.levels

    def across_poses(self) -> "SystemRecipe":
        return replace(self, key=CROSS_POSE, views={"cheek": CHEEK, "midline": MIDLINE}, canvas=CHEEK_AND_MIDLINE)

    def of_fisher_vectors(self, components: int = 256) -> "SystemRecipe":
        """The recipe for Fisher vectors. Small variances are mostly noise there, so it whitens little and shrinks."""
        views, em = {"head": CHEEK_AND_MIDLINE, "face": BROW_TO_CHIN}, replace(self.em, shrinkage=0.3)
        return SystemRecipe((), self.dimensions, em, FISHER, views, CHEEK_AND_MIDLINE, components, 0.125, 15)


@dataclass(frozen=True, eq=False)
class Faces:
    """Crops (n, H, W) by view, with their border; their people, their yaws and how they were taken, each (n,).

    A condition is a collection or a pose. What sets the conditions' average faces apart is taken out of the
    descriptors, or two strangers from one studio would seem to share an identity.

    The faces `apart` (n,) are a collection that would swamp the rest if pooled. They get a model of their own.
    """

    crops: Mapping[View, Pixels]
    labels: Ints
    yaws: Floats
    conditions: Ints
    apart: Bools | None = None


def train_system(
    faces: Faces,
    recipe: SystemRecipe,
    seed: int,
    on_fraction: OnFraction,
    on_fit: Callable[[str, Floats], None] = lambda _title, _course: None,
) -> System:
    """Train every part and fuse them. `on_fit` gets each part's title and the course of its EM."""
    labels, across_poses, random = faces.labels, recipe.key != KEY, np.random.default_rng(seed)
    pooled = np.ones(len(labels), bool) if faces.apart is None else ~faces.apart
    grids = [DESCRIPTORS[key].on_region_grid(coarse=across_poses) for key in recipe.descriptors]
    first_crops, codebook = faces.crops[next(iter(recipe.views.values()))], np.zeros((1, 1), np.float32)
    if any(descriptor.is_learned for descriptor in grids):
        codebook = learn_codebook(list(first_crops[random.permutation(len(labels))[:_CODEBOOK_FACES]]), seed)
    trials = _fusion_trials(labels, pooled, seed)
    kinds: Sequence[Descriptor | None] = [None] if recipe.components else grids
    plan = [(name, view, grid) for name, view in recipe.views.items() for grid in kinds]

    def stage(number: int, start: float, end: float) -> OnFraction:
        return lambda done: on_fraction((number + start + done * (end - start)) / (len(plan) + 1))

    fitted: list[_Fitted] = []
    for number, (name, view, grid) in enumerate(plan):
        crops = faces.crops[view]
        descriptor = grid or _vocabulary(crops[pooled], faces.yaws[pooled], recipe, seed, stage(number, 0, 0.1))
        table = _table(descriptor, crops, faces.yaws, codebook, stage(number, 0.1, 0.5))
        turns = np.array([turn_weights(yaw) for yaw in faces.yaws], np.float32)
        pose_means = _pose_means(table, turns) if across_poses else np.zeros((len(TURNS), table.shape[1]), np.float32)
        table -= turns @ pose_means
        fitter = _Fitter(table, Reducer(_without_conditions(table, faces.conditions)), labels, recipe, seed)
        title = f"{descriptor.title}, {name}" if len(recipe.views) > 1 else descriptor.title
        sources = {title: pooled}
        if faces.apart is not None and number == len(plan) - 1:
            sources[f"{title}, second set"] = faces.apart
        for step, (title, chosen) in enumerate(sources.items()):
            report = stage(number, 0.5 + 0.5 * step / len(sources), 0.5 + 0.5 * (step + 1) / len(sources))
            held_out, (reduction, rows, found) = fitter.held_out_scores(chosen, trials, report), fitter.fit(chosen)
            course = found.log_likelihoods
            part = Part(title, view, descriptor, pose_means, reduction, found.model, 1 / len(plan), course)
            fitted.append(_Fitted(part, rows, held_out))
            on_fit(title, course)

    parts, bias = [each.part for each in fitted], 0.0
    if trials:
        same = np.concatenate([pairs.same for _, pairs in trials])
        weights, bias = calibrated_weights(np.column_stack([each.held_out for each in fitted]), same)
        parts = [replace(part, weight=float(weight)) for part, weight in zip(parts, weights, strict=True)]
    baselines = {}
    for done, (key, baseline) in enumerate(() if across_poses else BASELINES.items()):
        stage(len(plan), 0, 1)(done / len(BASELINES))
        baselines[key] = baseline.fit(fitted[0].rows, labels)
    # Across poses the coordinates have no yaw left in them, so sketches are of frontal faces.
    is_frontal = np.abs(faces.yaws) <= np.sort(np.abs(faces.yaws))[:_FEWEST_TO_SKETCH][-1] + _FRONTAL_SPREAD
    drawn = random.permutation(np.flatnonzero(is_frontal | (not across_poses)))[:_SKETCH_FACES]
    coordinates = np.hstack([each.part.model.form.project(each.rows[drawn]) for each in fitted])
    sketcher = fit_pixel_decoder(first_crops[drawn], coordinates, seed)
    return System(recipe.key, recipe.canvas, codebook, tuple(parts), bias, baselines, sketcher)


class _Fitted(NamedTuple):
    """A part, every face's reduced row (n, k), and its scores of the fusion's pairs when trained without them."""

    part: Part
    rows: Floats
    held_out: Floats


@dataclass(frozen=True, eq=False)
class _Fitter:
    """Fits a reduction and a model to chosen rows of one table of descriptors (n, D)."""

    table: Floats
    reducer: Reducer
    labels: Ints
    recipe: SystemRecipe
    seed: int

    def fit(self, chosen: Bools) -> tuple[Reduction, Floats, Fit]:
        labels, recipe = self.labels[chosen], self.recipe
        dimensions, em = sized(labels, recipe.dimensions, recipe.em)
        matrix = self.reducer.fit(chosen, dimensions, self.seed, recipe.whitening).matrix
        reduction = Reduction(self.table[chosen].mean(axis=0), matrix, recipe.levels).rounded()
        rows = reduction.apply(self.table)
        return reduction, rows, fit_joint_model(Scatter.of(rows[chosen], labels).about_origin(), em, self.seed)

    def held_out_scores(self, chosen: Bools, trials: list[tuple[Bools, Pairs]], on_fraction: OnFraction) -> Floats:
        scores: list[Floats] = [np.empty(0)]
        for done, (group, pairs) in enumerate(trials):
            on_fraction(done / (len(trials) + 1))
            _, rows, without = self.fit(chosen & ~group)
            scores.append(without.model.form.score_pairs(rows[pairs.first], rows[pairs.second]))
        return np.concatenate(scores)


def _vocabulary(crops: Pixels, yaws: Floats, recipe: SystemRecipe, seed: int, on_fraction: OnFraction) -> Vocabulary:
    components = affordable_components(len(crops), recipe.components)
    return learn_vocabulary(list(crops), yaws, components, _FISHER_STRIDE, seed, on_fraction)


def _table(
    descriptor: Descriptor | Vocabulary, crops: Pixels, yaws: Floats, codebook: Floats, on_fraction: OnFraction
) -> Floats:
    table = np.empty((len(crops), len(descriptor.see(crops[0], yaws[0], codebook).vector)), np.float32)
    for row, (crop, yaw) in enumerate(zip(crops, yaws, strict=True)):
        on_fraction(row / len(crops))
        table[row] = descriptor.see(crop, yaw, codebook).vector
    return table


def _pose_means(table: Floats, turns: Floats) -> Floats:
    """What each turn adds to the mean, by least squares. A slight ridge leaves a turn without photos at zero."""
    gram = turns.T @ turns + 0.1 * np.eye(len(TURNS))
    return np.linalg.solve(gram, turns.T @ (table - table.mean(axis=0))).astype(np.float32)


def _without_conditions(table: Floats, conditions: Ints) -> Floats:
    names, counts = np.unique(conditions, return_counts=True)
    means = np.array([table[conditions == name].mean(axis=0) for name in names[counts >= _FEWEST_IN_A_CONDITION]])
    if len(means) < 2:
        return table
    axes = np.linalg.qr((means[1:] - means[0]).T).Q
    return table - table @ axes @ axes.T


def _fusion_trials(labels: Ints, among: Bools, seed: int) -> list[tuple[Bools, Pairs]]:
    """Groups of people to leave out in turn, with pairs among them, until those suffice. Empty if people are few."""
    repeated = among & (np.bincount(labels, among)[labels] > 1)
    count = min(_FUSION_GROUPS, len(np.unique(labels[repeated])) // 2)
    trials: list[tuple[Bools, Pairs]] = []
    for group in deal_folds(labels, repeated, count, seed) if count > 2 else []:
        trials.append((group, draw_pairs(labels, group & among, _FUSION_PAIRS, seed)))
        if sum(len(pairs.same) for _, pairs in trials) >= _FUSION_PAIRS:
            break
    return trials


def svm_weights(scores: Floats, same: Bools) -> tuple[Floats, float]:
    """A linear SVM's weights (parts,) and bias, from pairs' scores (pairs, parts)."""
    from sklearn.svm import LinearSVC

    centre, deviations = scores.mean(axis=0), np.maximum(scores.std(axis=0), 1e-12)
    # The parts are strongly correlated: a small C keeps their weights near each other.
    svm = LinearSVC(C=1e-3, dual=False).fit((scores - centre) / deviations, same)
    weights = svm.coef_[0] / deviations
    return weights, float(svm.intercept_[0] - centre @ weights)


def calibrated_weights(scores: Floats, same: Bools) -> tuple[Floats, float]:
    """The SVM's weights and bias, stretched and shifted so that the fused score is again a log-likelihood ratio."""
    from sklearn.linear_model import LogisticRegression

    weights, _ = svm_weights(scores, same)
    weights /= max(float((scores @ weights).std()), 1e-12)
    logistic = LogisticRegression(class_weight="balanced").fit((scores @ weights)[:, None], same)
    return weights * logistic.coef_[0, 0], float(logistic.intercept_[0])
