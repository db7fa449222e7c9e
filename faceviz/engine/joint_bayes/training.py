"""Training a whole system from crops of known people."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from faceviz.engine.arrays import Bools, Floats, Ints, Pixels
from faceviz.engine.evaluation.pairs import Pairs, deal_folds, draw_pairs
from faceviz.engine.joint_bayes.baselines import BASELINES
from faceviz.engine.joint_bayes.crop import CHEEK, CHEEK_AND_MIDLINE, FACE, MIDLINE, View
from faceviz.engine.joint_bayes.descriptors import DESCRIPTORS, learn_codebook
from faceviz.engine.joint_bayes.fitting import EmRecipe, Fit, fit_joint_model
from faceviz.engine.joint_bayes.fusion import calibrated_weights
from faceviz.engine.joint_bayes.reduction import Reducer, Reduction
from faceviz.engine.joint_bayes.scatter import Scatter
from faceviz.engine.joint_bayes.sizing import sized
from faceviz.engine.joint_bayes.sketches import fit_pixel_decoder
from faceviz.engine.joint_bayes.system import CROSS_POSE, KEY, TURNS, Part, System, turn_weights

_CODEBOOK_FACES, _SKETCH_FACES = 300, 8000
_FEWEST_IN_A_CONDITION = 20
_FEWEST_TO_SKETCH, _FRONTAL_SPREAD = 4, 20.0
_FUSION_GROUPS, _FUSION_PAIRS = 6, 1000


@dataclass(frozen=True)
class SystemRecipe:
    """A system's recipe, with a part for each descriptor of each view."""

    descriptors: tuple[str, ...] = ("sift", "lbp", "le")
    dimensions: int = 300
    em: EmRecipe = field(default_factory=lambda: EmRecipe(iterations=20))
    key: str = KEY
    views: Mapping[str, View] = field(default_factory=lambda: {"face": FACE})
    canvas: View = FACE

    def across_poses(self) -> "SystemRecipe":
        return replace(self, key=CROSS_POSE, views={"cheek": CHEEK, "midline": MIDLINE}, canvas=CHEEK_AND_MIDLINE)


@dataclass(frozen=True, eq=False)
class Faces:
    """Crops (n, H, W) by view, with their border; their people, their yaws and how they were taken, each (n,).

    A condition is a collection or a pose. What sets the conditions' average faces apart is taken out of the
    descriptors, or two strangers from one studio would seem to share an identity.
    """

    crops: Mapping[View, Pixels]
    labels: Ints
    yaws: Floats
    conditions: Ints


def train_system(
    faces: Faces,
    recipe: SystemRecipe,
    seed: int,
    on_fraction: Callable[[float], None],
    on_fit: Callable[[str, Floats], None] = lambda _title, _course: None,
) -> System:
    """Train every part and fuse them. `on_fit` gets each part's title and the course of its EM."""
    labels, across_poses = faces.labels, recipe.key == CROSS_POSE
    everyone, random = np.ones(len(labels), bool), np.random.default_rng(seed)
    descriptors = [DESCRIPTORS[key].on_region_grid(coarse=across_poses) for key in recipe.descriptors]
    first_crops, codebook = faces.crops[next(iter(recipe.views.values()))], np.zeros((1, 1), np.float32)
    if any(descriptor.is_learned for descriptor in descriptors):
        codebook = learn_codebook(list(first_crops[random.permutation(len(labels))[:_CODEBOOK_FACES]]), seed)
    trials = _fusion_trials(labels, seed)

    def fit(reducer: Reducer, table: Floats, chosen: Bools) -> tuple[Reduction, Floats, Fit]:
        dimensions, em = sized(labels[chosen], recipe.dimensions, recipe.em)
        reduction = replace(reducer.fit(chosen, dimensions, seed), mean=table[chosen].mean(axis=0)).rounded()
        rows = reduction.apply(table)
        return (reduction, rows, fit_joint_model(Scatter.of(rows[chosen], labels[chosen]).about_origin(), em, seed))

    plan = list(itertools.product(recipe.views.items(), descriptors))
    turns, steps = np.array([turn_weights(yaw) for yaw in faces.yaws], np.float32), len(plan) + 1
    parts, all_rows, held_out_scores = [], [], []
    for number, ((name, view), descriptor) in enumerate(plan):
        crops = faces.crops[view]
        table = np.empty((len(crops), len(descriptor.describe(crops[0], codebook))), np.float32)
        for row, crop in enumerate(crops):
            on_fraction((number + 0.5 * row / len(crops)) / steps)
            table[row] = descriptor.describe(crop, codebook)
        pose_means = _pose_means(table, turns) if across_poses else np.zeros((len(TURNS), table.shape[1]), np.float32)
        table -= turns @ pose_means
        reducer = Reducer(_without_conditions(table, faces.conditions))
        scores: list[Floats] = [np.empty(0)]
        for done, (group, pairs) in enumerate(trials):
            on_fraction((number + 0.5 + 0.4 * done / len(trials)) / steps)
            _, rows, without = fit(reducer, table, ~group)
            scores.append(without.model.form.score_pairs(rows[pairs.first], rows[pairs.second]))
        held_out_scores.append(np.concatenate(scores))
        reduction, rows, found = fit(reducer, table, everyone)
        title = f"{descriptor.title}, {name}" if len(recipe.views) > 1 else descriptor.title
        parts.append(
            Part(title, view, descriptor, pose_means, reduction, found.model, 1 / len(plan), found.log_likelihoods)
        )
        all_rows.append(rows)
        on_fit(title, found.log_likelihoods)

    bias = 0.0
    if trials:
        same = np.concatenate([pairs.same for _, pairs in trials])
        weights, bias = calibrated_weights(np.column_stack(held_out_scores), same)
        parts = [replace(part, weight=float(weight)) for part, weight in zip(parts, weights, strict=True)]
    baselines = {}
    for done, (key, baseline) in enumerate(() if across_poses else BASELINES.items()):
        on_fraction((len(parts) + done / len(BASELINES)) / steps)
        baselines[key] = baseline.fit(all_rows[0], labels)
    # Across poses the coordinates have no yaw left in them, so sketches are of frontal faces.
    is_frontal = np.abs(faces.yaws) <= np.sort(np.abs(faces.yaws))[:_FEWEST_TO_SKETCH][-1] + _FRONTAL_SPREAD
    drawn = random.permutation(np.flatnonzero(is_frontal if across_poses else everyone))[:_SKETCH_FACES]
    coordinates = np.hstack([part.model.form.project(rows[drawn]) for part, rows in zip(parts, all_rows, strict=True)])
    sketcher = fit_pixel_decoder(first_crops[drawn], coordinates, seed)
    return System(recipe.key, recipe.canvas, codebook, tuple(parts), bias, baselines, sketcher)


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


def _fusion_trials(labels: Ints, seed: int) -> list[tuple[Bools, Pairs]]:
    """Groups of people to leave out in turn, with pairs among them, until those suffice. Empty if people are few."""
    repeated = np.bincount(labels)[labels] > 1
    count = min(_FUSION_GROUPS, len(np.unique(labels[repeated])) // 2)
    trials: list[tuple[Bools, Pairs]] = []
    for group in deal_folds(labels, repeated, count, seed) if count > 2 else []:
        trials.append((group, draw_pairs(labels, group, _FUSION_PAIRS, seed)))
        if sum(len(pairs.same) for _, pairs in trials) >= _FUSION_PAIRS:
            break
    return trials
