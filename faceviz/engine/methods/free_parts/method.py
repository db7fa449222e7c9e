"""Lucey and Chen's rules as methods: by the paper's recipe, and tuned. Each preset has world models of its own."""

import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, TypeAlias

import numpy as np

from faceviz.engine.arrays import Arrays, Bools, Floats, Ints
from faceviz.engine.evaluation.pose_protocol import TrialPairs, galleries
from faceviz.engine.faces.crops import CropKind, CropRecipe
from faceviz.engine.gmm.em import AdaptationRecipe
from faceviz.engine.gmm.mixture import Mixture
from faceviz.engine.methods.base import Cropped, Label, Method, OnCurve, Plan, Style, TrainingSet
from faceviz.engine.methods.free_parts.many_trials import score_trials
from faceviz.engine.methods.free_parts.patches import PatchGrid, PatchRecipe, patch_features
from faceviz.engine.methods.free_parts.posterior_and_delta import PatchEvidence
from faceviz.engine.methods.free_parts.rules import RULES
from faceviz.engine.methods.free_parts.stored import read_worlds, worlds_members
from faceviz.engine.methods.free_parts.training import (
    COHORT,
    EM_ITERATIONS,
    TUNED_CROP,
    adapted_worlds,
    both_ways,
    photos_for_world,
    rows_turned_right,
    train_world,
    tuned_recipe,
    with_cohort,
)
from faceviz.engine.methods.free_parts.worlds import Client, Recipe, Worlds, t_normalised
from faceviz.engine.methods.setting import Setting
from faceviz.engine.schemas import Json
from faceviz.errors import InputError
from faceviz.pools.tasks import OnFraction

# Crops, and their poses.
_Sample: TypeAlias = tuple[list[Floats], Floats]

_SETTINGS = (
    Setting("patch_size", 16, "A patch's side in pixels", least=4, most=48, step=2),
    Setting("overlap", 0.75, "The share of a patch that its neighbour covers too", most=0.9, step=0.05),
    Setting("coefficients", 35, "DCT coefficients kept of each patch, coarsest first", least=1, most=256),
    Setting("components", 32, "Gaussians in each pose's world model", least=1, most=512, step=4),
    Setting("relevance", 16.0, "Higher keeps the client's model nearer to the world model", most=10_000, step=2),
)
_TEMPLATES_AT_ONCE = 256
_STYLES = {
    "gm": Style("blue", "o", (1, 1.3)),
    "am": Style("green", "s", (2.5, 1.3), hollow=True),
    "wiam": Style("orange", "D"),
    "wugm": Style("pink", "^", (5, 1.3, 1, 1.3), hollow=True),
    "igm": Style("slate", "v", (6, 2.5), hollow=True),
}


@dataclass(frozen=True, eq=False)
class Patches:
    """A face's crop (H, W) in grey levels, its features (patches, d), and the pose of its nearest world model."""

    crop: Floats
    features: Floats
    pose: float
    _derived: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def remembered(self, name: str, depends_on: object, compute: Callable[[], Any]) -> Any:
        """Compute a result once and keep it, so that dragging one face does not repeat the work on the others."""
        if name not in self._derived or self._derived[name][0] != depends_on:
            self._derived[name] = depends_on, compute()
        return self._derived[name][1]


def pair_evidence(
    worlds: Worlds, enrolled: Sequence[Patches], probe: Patches, oracle: Patches | None = None
) -> tuple[Client, PatchEvidence]:
    """Enrol one client from all the `enrolled` photos, at the first one's pose. Returns it and the probe's evidence."""
    client = enrolled[0].remembered(
        f"client of {len(enrolled)}",
        (list(map(weakref.ref, enrolled)), probe.pose),
        lambda: worlds.enrol(np.concatenate([each.features for each in enrolled]), enrolled[0].pose, probe.pose),
    )
    turned = None
    if oracle:
        turned = oracle.remembered("turned", probe.pose, lambda: worlds.enrol(oracle.features, probe.pose))
    return client, worlds.evidence(client, probe.features, probe.pose, turned)


def rule_scores(worlds: Worlds, evidence: PatchEvidence, probe: Patches, used: Bools | None = None) -> dict[str, float]:
    mask = None if used is None else used.tobytes()
    cohort = probe.remembered("cohort", mask, lambda: worlds.cohort_scores(probe.features, probe.pose, used))
    raw = {key: rule.score(evidence, used) for key, rule in RULES.items() if rule.applies_to(evidence)}
    return {key: float(t_normalised(score, cohort[key]) if key in cohort else score) for key, score in raw.items()}


class Preset(Method[Worlds, Patches]):
    """The rules under one recipe. Its scores' keys end in its `suffix`, and their titles start with its `prefix`."""

    suffix: ClassVar[str] = ""
    prefix: ClassVar[str] = ""
    scoring_settings = ("relevance",)

    def with_settings(self, trained: Worlds, data: TrainingSet) -> Worlds:
        adaptation = replace(trained.recipe.adaptation, relevance=float(data.settings.relevance))
        worlds = replace(trained, recipe=replace(trained.recipe, adaptation=adaptation))
        return _t_normalised(worlds, _cohort(data, worlds.recipe)) if trained.cohort else worlds

    def to_stored(self, trained: Worlds) -> tuple[Json, Arrays]:
        return worlds_members(trained)

    def from_stored(self, entry: Json, arrays: Arrays) -> Worlds:
        return read_worlds(entry, arrays)

    def crops_of(self, trained: Worlds) -> Sequence[CropKind]:
        return [trained.recipe.crop]

    def describe(self, trained: Worlds, face: Cropped) -> Patches:
        crop = face.crops[trained.recipe.crop].astype(np.float32, copy=False)
        return Patches(crop, patch_features(crop, trained.recipe.patches), trained.nearest_pose(face.pose))

    def score(self, trained: Worlds, galleries: Sequence[Patches], probe: Patches) -> dict[str, float]:
        scores = rule_scores(trained, pair_evidence(trained, galleries, probe)[1], probe)
        return {label.key: scores[label.rule] for label in self.labels if label.rule in scores}

    def template(self, trained: Worlds, description: Patches) -> Floats:
        """The client (1, K, 2 + 2d), in rows of its pose, weight, means and variances.

        Under weighted adaptation there is a client for each of the probe's poses.
        """
        towards = list(trained.by_pose) if trained.recipe.adaptation.weighted else [None]
        clients = (trained.enrol(description.features, description.pose, pose).mixture for pose in towards)
        rows = np.array([np.column_stack([each.weights, each.means, each.variances]) for each in clients])
        return np.insert(rows, 0, description.pose, axis=2)

    def score_templates(
        self, trained: Worlds, templates: Floats, probe: Patches, on_fraction: OnFraction
    ) -> dict[str, Floats]:
        clients = templates[:, list(trained.by_pose).index(probe.pose) if trained.recipe.adaptation.weighted else 0]
        worlds = {pose: world.log_density(probe.features) for pose, world in trained.by_pose.items()}
        rows = trained.by_pose[probe.pose].expansion(probe.features).keeping()
        scores = {label.rule: np.empty(len(clients)) for label in self.labels if not label.needs_oracle}
        for start in range(0, len(clients), _TEMPLATES_AT_ONCE):
            on_fraction(start / len(clients))
            block = clients[start : start + _TEMPLATES_AT_ONCE]
            mixtures = (Mixture(each[:, 1], *np.hsplit(each[:, 2:], 2)) for each in block)
            log_client = np.array([mixture.log_density(rows) for mixture in mixtures])
            evidence = PatchEvidence(log_client, np.array([worlds[at] for at in block[:, 0, 0]]), worlds[probe.pose])
            for rule, values in scores.items():
                values[start : start + len(block)] = RULES[rule].score(evidence)
        cohort = trained.cohort_scores(probe.features, probe.pose)
        return {
            rule + self.suffix: t_normalised(values, cohort[rule]) if cohort else values
            for rule, values in scores.items()
        }

    def score_trials(
        self,
        trained: Worlds,
        faces: Sequence[Cropped],
        pairs: TrialPairs,
        in_full: Ints,
        on_fraction: OnFraction,
        known: Mapping[str, Floats],
    ) -> dict[str, Floats]:
        if not any(label.needs_oracle for label in self.labels):
            pairs = replace(pairs, oracle=np.full_like(pairs.oracle, -1))
        crops, yaws = [face.crops[trained.recipe.crop] for face in faces], [face.pose for face in faces]
        scores = score_trials(trained, crops, yaws, pairs, on_fraction)
        return {rule + self.suffix: values for rule, values in scores.items()}


class Published(Preset):
    key, title, meaning = "free_parts", "As published", "The five rules by the paper's own recipe"
    crops, is_optional = (CropRecipe(),), False
    settings = (
        *_SETTINGS,
        Setting("weighted_adaptation", False, "Weight the gallery's patches by the probe's world model (section 6)"),
        Setting("t_norm", False, "Standardise each score by the probe's scores against other people", title="T-norm"),
    )

    @property
    def labels(self) -> Sequence[Label]:
        return [
            Label(key, rule.name, self.key, rule.title, _STYLES.get(key), key, rule.needs_oracle)
            for key, rule in RULES.items()
        ]

    def plan(self, data: TrainingSet) -> Plan[Worlds]:
        settings = data.settings
        samples = _samples(data, recipe_of(settings))

        def finish(mixtures: list[Mixture]) -> Worlds:
            worlds = both_ways(recipe_of(settings), dict(zip(samples, mixtures, strict=True)))
            return _t_normalised(worlds, _cohort(data, recipe_of(settings))) if settings.t_norm else worlds

        tasks = [
            (partial(_fit_world, sample, turn, settings, data.on_curve), len(sample[1]) * (2 if turn else 4))
            for turn, sample in samples.items()
        ]
        return Plan(tasks, finish)


class Tuned(Preset):
    key, title, suffix, prefix = "tuned", "Tuned", "_tuned", "tuned "
    meaning = "A wider crop, a mirrored gallery, world models adapted from a common one, and T-norm"
    crops, settings = (TUNED_CROP,), _SETTINGS
    switch = Setting("tuned", True, "Train the rules' tuned preset beside the paper's", title="The tuned preset")

    @property
    def labels(self) -> Sequence[Label]:
        """The label of its best rule, the only one that is shown beside the published rules."""
        return [Label("wiam_tuned", "tuned WIAM", self.key, self.meaning, Style("rust", "X", (10, 1.3)), "wiam")]

    def plan(self, data: TrainingSet) -> Plan[Worlds] | None:
        if len(galleries(data.table)) < COHORT[0]:
            return None
        recipe = tuned_recipe(recipe_of(data.settings))
        task = partial(_fit_tuned, _samples(data, recipe), _cohort(data, recipe), data.settings)
        return Plan([(task, len(data.faces))])


def recipe_of(settings: Any) -> Recipe:
    stride = max(round(settings.patch_size * (1 - settings.overlap)), 1)
    return Recipe(
        patches=PatchRecipe(settings.patch_size, stride, settings.coefficients),
        adaptation=AdaptationRecipe(settings.relevance, weighted=settings.weighted_adaptation),
    )


def _samples(data: TrainingSet, recipe: Recipe) -> dict[float, _Sample]:
    """The photos for each turn's world model."""
    crops, poses = [face.crops[recipe.crop] for face in data.faces], data.table.pose
    grid, turns = PatchGrid.over(crops[0], recipe.patches), sorted({abs(pose) for pose in data.poses})
    chosen = {turn: photos_for_world(poses, turn, grid, data.settings.seed) for turn in turns}
    return {turn: ([crops[photo] for photo in photos], poses[photos]) for turn, photos in chosen.items()}


def _cohort(data: TrainingSet, recipe: Recipe) -> list[Floats]:
    photos = np.random.default_rng(data.settings.seed).permutation(list(galleries(data.table).values()))
    return [data.faces[photo].crops[recipe.crop] for photo in photos[: COHORT[-1]]]


def _fit_world(sample: _Sample, turn: float, settings: Any, on_curve: OnCurve | None, report: OnFraction) -> Mixture:
    def on_iteration(course: list[float]) -> None:
        report(len(course) / EM_ITERATIONS)
        if on_curve:
            on_curve(f"World {'±' * bool(round(turn))}{round(turn)}°", tuple(course))

    rows = rows_turned_right(*sample, recipe_of(settings).patches, settings.components)
    return train_world(rows, settings.components, settings.seed, on_iteration)


def _fit_tuned(samples: dict[float, _Sample], cohort: list[Floats], settings: Any, report: OnFraction) -> Worlds:
    recipe = tuned_recipe(recipe_of(settings))
    rows = {turn: rows_turned_right(*sample, recipe.patches, settings.components) for turn, sample in samples.items()}
    return with_cohort(both_ways(recipe, adapted_worlds(rows, settings.components, settings.seed, report)), cohort)


def _t_normalised(worlds: Worlds, cohort: list[Floats]) -> Worlds:
    from threadpoolctl import threadpool_limits

    if len(cohort) not in COHORT:
        raise InputError(
            f"T-norm needs frontal photos of at least {COHORT[0]} training people, and has {len(cohort)}. "
            "Add people, or turn it off."
        )
    with threadpool_limits(1):
        return with_cohort(worlds, cohort)
