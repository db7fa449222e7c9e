"""Adding the scores of a user's rules to a pose evaluation, on the same trials and with the same models."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from faceviz.engine.arrays import Floats, Ints
from faceviz.engine.methods.free_parts.worlds import t_normalised
from faceviz.errors import InputError
from faceviz.pools.tasks import OnFraction, stage
from faceviz.progress import Progress
from faceviz.storage.cache import file_digest
from faceviz.storage.models.files import load_model, model_path
from faceviz.workflows.own_rule import OwnRule
from faceviz.workflows.study.results import Evaluation, Item
from faceviz.workflows.study.run.densities import Densities

_SHARE_OF_DENSITIES = 0.8


def with_own_rules(evaluation: Evaluation, rules: Sequence[OwnRule], progress: Progress) -> Evaluation:
    if not rules:
        return evaluation
    trials, faces, models = evaluation.trials, evaluation.faces, evaluation.fold_models
    if not (faces and faces.has_photos) or trials.gallery is None or trials.probe is None or trials.fold is None:
        raise InputError(
            f"Rule {rules[0].name!r}: needs patches, and {evaluation.study.source} has no photos. "
            "Evaluate a set of photos, or leave the rule out."
        )
    if not models:
        raise InputError(f"Rule {rules[0].name!r}: needs patches, which listed pairs lack. Choose another protocol.")
    scores = np.empty((len(rules), len(trials.genuine)))
    gallery, probe = np.searchsorted(faces.numbers, [trials.gallery, trials.probe])
    for fold, model in enumerate(models):
        at = trials.fold == fold
        on_fraction = stage(progress, "Scoring your rules", fold / len(models), (fold + 1) / len(models))
        scores[:, at] = _fold_scores(rules, model, faces.usable, gallery[at], probe[at], on_fraction)
    names = tuple(rule.name for rule in rules)
    return replace(
        evaluation,
        trials=replace(trials, scores={**trials.scores, **dict(zip(names, scores, strict=True))}),
        method_names={**evaluation.method_names, **{name: name for name in names}},
        own_rules=(*evaluation.own_rules, *names),
    )


def _fold_scores(
    rules: Sequence[OwnRule], model: str, items: Sequence[Item], gallery: Ints, probe: Ints, on_fraction: OnFraction
) -> Floats:
    """The scores are (rules, trials). Under T-norm every probe also meets the cohort, as for the built-in rules."""
    worlds = load_model(model).worlds
    cohort = len(worlds.cohort)
    probes, probe_number = np.unique(probe, return_inverse=True)
    galleries = np.append(gallery, np.tile(-1 - np.arange(cohort), len(probes)))
    met = np.append(probe, np.repeat(probes, cohort))
    crops, yaws = [item.crops[worlds.recipe.crop] for item in items], [item.pose for item in items]
    densities = Densities(worlds, file_digest(model_path(model)), crops, yaws, galleries, met)
    densities.fill_cache(lambda fraction: on_fraction(_SHARE_OF_DENSITIES * fraction))
    raw, done = np.empty((len(rules), len(galleries))), 0
    for block, evidence in densities:
        raw[:, block] = [rule.score(evidence) for rule in rules]
        done += len(block)
        on_fraction(_SHARE_OF_DENSITIES + (1 - _SHARE_OF_DENSITIES) * done / len(galleries))
    if not cohort:
        return raw
    for rule, values in zip(rules, raw, strict=True):
        if np.isinf(values).any():
            raise InputError(f"Rule {rule.name!r}: gave an infinite score, which T-norm cannot scale. Keep it finite.")
    scores, of_cohort = np.split(raw, [len(gallery)], axis=1)
    of_cohort = of_cohort.reshape(len(rules), len(probes), cohort)
    return np.array([t_normalised(own, others[probe_number]) for own, others in zip(scores, of_cohort, strict=True)])
