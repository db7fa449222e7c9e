"""Training a whole system from crops of known people."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints, Pixels
from faceviz.engine.evaluation.pairs import Pairs, deal_folds, draw_pairs
from faceviz.engine.joint_bayes.baselines import BASELINES
from faceviz.engine.joint_bayes.crop import FACE, Template
from faceviz.engine.joint_bayes.descriptors import DESCRIPTORS, learn_codebook
from faceviz.engine.joint_bayes.fitting import EmRecipe, Fit, fit_joint_model
from faceviz.engine.joint_bayes.fusion import calibrated_weights
from faceviz.engine.joint_bayes.reduction import Reducer, Reduction, affordable_dimensions
from faceviz.engine.joint_bayes.scatter import Scatter
from faceviz.engine.joint_bayes.sketches import fit_sketcher
from faceviz.engine.joint_bayes.system import Part, System

_CODEBOOK_FACES, _SKETCH_FACES = 300, 8000
_FEWEST_IN_A_CONDITION = 20
_FUSION_GROUPS, _FUSION_PAIRS = 6, 1000


@dataclass(frozen=True)
class SystemRecipe:
    template: Template = FACE
    descriptors: tuple[str, ...] = ("sift", "lbp", "le")
    dimensions: int = 300
    em: EmRecipe = field(default_factory=lambda: EmRecipe(iterations=20))


def train_system(
    crops: Pixels,
    labels: Ints,
    conditions: Ints,
    recipe: SystemRecipe,
    seed: int,
    progress: Callable[[str, float], None],
    on_fit: Callable[[str, Floats], None] = lambda _key, _course: None,
) -> System:
    """From crops (n, H, W) with their border, their people (n,), and how they were taken (n,).

    A condition is a collection or a pose. What sets the conditions' average faces apart is taken out of the
    descriptors, or two strangers from one studio would seem to share an identity.
    `on_fit` gets each descriptor's key and the course of its EM.
    """
    everyone, random = np.ones(len(crops), bool), np.random.default_rng(seed)
    descriptors = [DESCRIPTORS[key].on_region_grid() for key in recipe.descriptors]
    codebook = np.zeros((1, 1), np.float32)
    if any(descriptor.is_learned for descriptor in descriptors):
        codebook = learn_codebook(list(crops[random.permutation(len(crops))[:_CODEBOOK_FACES]]), seed)
    trials = _fusion_trials(labels, seed)

    def fit(reducer: Reducer, table: Floats, chosen: Bools) -> tuple[Reduction, Floats, Fit]:
        dimensions = affordable_dimensions(labels[chosen], recipe.dimensions)
        reduction = replace(reducer.fit(chosen, dimensions, seed), mean=table[chosen].mean(axis=0)).rounded()
        rows = reduction.apply(table)
        return (
            reduction,
            rows,
            fit_joint_model(Scatter.of(rows[chosen], labels[chosen]).about_origin(), recipe.em, seed),
        )

    fitted, held_out_scores = [], []
    for number, descriptor in enumerate(descriptors):
        table = np.empty((len(crops), len(descriptor.describe(crops[0], codebook))), np.float32)
        for row, crop in enumerate(crops):
            progress(f"Computing {descriptor.title}", (number + 0.5 * row / len(crops)) / (len(descriptors) + 1))
            table[row] = descriptor.describe(crop, codebook)
        reducer = Reducer(_without_conditions(table, conditions))
        scores: list[Floats] = [np.empty(0)]
        for done, (group, pairs) in enumerate(trials):
            progress(
                f"Training on {descriptor.title}", (number + 0.5 + 0.4 * done / len(trials)) / (len(descriptors) + 1)
            )
            _, rows, without = fit(reducer, table, ~group)
            scores.append(without.model.form.score_pairs(rows[pairs.first], rows[pairs.second]))
        held_out_scores.append(np.concatenate(scores))
        fitted.append(fit(reducer, table, everyone))
        on_fit(descriptor.key, fitted[-1][2].log_likelihoods)

    weights, bias = np.full(len(descriptors), 1 / len(descriptors)), 0.0
    if trials:
        same = np.concatenate([pairs.same for _, pairs in trials])
        weights, bias = calibrated_weights(np.column_stack(held_out_scores), same)
    parts = tuple(
        Part(descriptor, reduction, found.model, float(weight), found.log_likelihoods)
        for descriptor, (reduction, _, found), weight in zip(descriptors, fitted, weights, strict=True)
    )
    baselines = {}
    for done, (key, baseline) in enumerate(BASELINES.items()):
        progress(f"Training the baseline: {baseline.title}", (len(parts) + done / len(BASELINES)) / (len(parts) + 1))
        baselines[key] = baseline.fit(fitted[0][1], labels)
    drawn = random.permutation(len(crops))[:_SKETCH_FACES]
    coordinates = np.hstack([found.model.form.project(rows[drawn]) for _, rows, found in fitted])
    return System(recipe.template, codebook, parts, bias, baselines, fit_sketcher(crops[drawn], coordinates, seed))


def _without_conditions(table: Floats, conditions: Ints) -> Floats:
    names, counts = np.unique(conditions, return_counts=True)
    means = np.array([table[conditions == name].mean(axis=0) for name in names[counts >= _FEWEST_IN_A_CONDITION]])
    if len(means) < 2:
        return table
    axes = np.linalg.qr((means[1:] - means[0]).T).Q
    return table - table @ axes @ axes.T


def _fusion_trials(labels: Ints, seed: int) -> list[tuple[Bools, Pairs]]:
    """Groups of people to leave out in turn, with pairs among them, until those suffice. None, if people are few."""
    repeated = np.bincount(labels)[labels] > 1
    count = min(_FUSION_GROUPS, len(np.unique(labels[repeated])) // 2)
    trials: list[tuple[Bools, Pairs]] = []
    for group in deal_folds(labels, repeated, count, seed) if count > 2 else []:
        trials.append((group, draw_pairs(labels, group, _FUSION_PAIRS, seed)))
        if sum(len(pairs.same) for _, pairs in trials) >= _FUSION_PAIRS:
            break
    return trials
